//! A set's exact value with itself.
//!
//! For one pair, planning the exact kernel's sparse product costs more than it saves. The context
//! is formed densely instead, from the sums of neighbours whose lengths the lift needs anyway.

use setkern_sparse::Block;

use crate::Distance;
use crate::error::Result;
use crate::lift::{Ingredients, Lift, NEGLIGIBLE};
use crate::point::Operand;
use crate::simd::{self, Update};

/// The value, and the squared length of each point's sums of neighbours.
pub(super) fn own_value(lift: &Lift, set: &Ingredients) -> Result<(f64, Vec<f64>)> {
    let n = set.f.rows();
    let mut context = Block::zeros(n, n);
    set.terms(&set.f, |_, sums| simd::add_lower_products(sums, &mut context))?;
    let squares = Vec::from_iter((0..n).map(|x| f64::from(context[(x, x)])));

    let f = Operand::new(set.f.clone());
    let mut distance = Block::default();
    f.inner_products(&f, &mut distance);
    f.distances_from_inner_products(&f, Distance::Squared, lift.beta, &mut distance);
    // Each pair is summed once, and a point with itself gives exactly 1.
    (0..n).for_each(|x| distance.row_mut(x)[x..].fill(f32::INFINITY));

    let mut scales = vec![0.0; context.stride()];
    let mut flags = scales.clone();
    for (x, square) in squares.iter().enumerate() {
        if square.sqrt() > NEGLIGIBLE {
            scales[x] = square.sqrt().recip() as f32;
        } else {
            flags[x] = 1.0;
        }
    }
    let update = Update {
        beta: lift.beta,
        gain: lift.alpha() / lift.beta,
        centre: 1.0,
        ceiling: 1.0,
        scales: [&scales, &scales],
        flags: [&flags, &flags],
    };
    Ok((n as f64 + 2.0 * simd::update(&update, &distance, &mut context, false), squares))
}
