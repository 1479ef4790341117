//! Stacks acting on dense blocks.

use proptest::prelude::*;
use setkern_sparse::{Block, Direction, Plan, Sandwich, Scratch};

use crate::samples::{Both, Dense, close, dense, fans, seeded, stacks, wavy};

fn check_sandwich((p, dense_p): Both, (q, dense_q): Both) -> Result<(), TestCaseError> {
    let (n, m) = (p.nodes(), q.nodes());
    let k = dense(&wavy::<f64>(n, m));
    let expected = dense_p.iter().zip(&dense_q).fold(Dense::zeros(n, m), |sum, (p, q)| {
        sum + p * &k * q.transpose() + p.transpose() * &k * q
    });
    prop_assert!(close(&dense(&p.sandwich(&wavy::<f64>(n, m), &q).unwrap()), &expected, 1e-13));

    // Scratch that another product has used must not matter.
    let (p, q) = (Plan::new(p).unwrap(), Plan::new(q).unwrap());
    let (mut out, mut scratch) = (Block::default(), Scratch::default());
    q.sandwich(&wavy::<f32>(m, m), &q, &mut out, &mut scratch).unwrap();
    p.sandwich(&wavy::<f32>(n, m), &q, &mut out, &mut scratch).unwrap();
    prop_assert!(close(&dense(&out), &expected, 1e-5));
    prop_assert!((0..n).all(|i| out.padded_row(i)[m..].iter().all(|&v| v == 0.0)));
    Ok(())
}

fn check_operator((p, dense_p): Both, (q, dense_q): Both) -> Result<(), TestCaseError> {
    let (n, m) = (p.nodes(), q.nodes());
    let (p, q) = (Plan::new(p).unwrap(), Plan::new(q).unwrap());
    let both = Sandwich::new(&p, &q).unwrap();
    let [outward, inward] =
        [Direction::Out, Direction::In].map(|way| Sandwich::one_way(&p, &q, way).unwrap());
    let k = wavy::<f64>(n, m);
    let g = Block::from_fn(n, m, |i, j| ((i * 5 + j * j) as f64).cos());
    let image = |operator: Sandwich, block: &Block<f64>| dense(&operator.apply(block).unwrap());

    let terms = dense_p.iter().zip(&dense_q).map(|(p, q)| p * dense(&k) * q.transpose());
    let expected = terms.fold(Dense::zeros(n, m), |sum, term| sum + term);
    prop_assert!(close(&image(outward, &k), &expected, 1e-13));
    prop_assert!(close(&image(both, &k), &(expected + image(inward, &k)), 1e-13));
    for operator in [both, outward, inward] {
        prop_assert_eq!(operator.shape(), (n, m));
        let forward = image(operator, &k);
        let gap = dense(&g).dot(&forward) - image(operator.adjoint(), &g).dot(&dense(&k));
        prop_assert!(gap.abs() <= 1e-12 * (1.0 + forward.norm() * dense(&g).norm()));
    }

    let (mut out, mut scratch) = (Block::default(), Scratch::default());
    both.apply_into(&wavy::<f32>(n, m), &mut out, &mut scratch).unwrap();
    prop_assert_eq!(&out, &p.stack().sandwich(&wavy::<f32>(n, m), q.stack()).unwrap());
    inward.apply_into(&wavy::<f32>(n, m), &mut out, &mut scratch).unwrap();
    prop_assert!(close(&dense(&out), &image(inward, &k), 1e-5));
    Ok(())
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn sandwich((p, q) in (1..9usize).prop_flat_map(|c| (stacks(c, 50), stacks(c, 170)))) {
        check_sandwich(p, q)?;
    }

    #[test]
    fn sandwich_with_twins_and_shared_sums((p, q) in (1..40usize).prop_flat_map(|c| (fans(c), fans(c)))) {
        check_sandwich(p, q)?;
    }

    #[test]
    fn products((stack, cells) in stacks(2, 40), columns in 0..100usize) {
        let x = wavy::<f32>(stack.nodes(), columns);
        let mut out = Block::default();
        stack.multiply(1, Direction::Out, &x, &mut out).unwrap();
        prop_assert!(close(&dense(&out), &(&cells[1] * dense(&x)), 1e-5));
        stack.multiply(0, Direction::In, &x, &mut out).unwrap();
        prop_assert!(close(&dense(&out), &(cells[0].transpose() * dense(&x)), 1e-5));
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn operators_and_adjoints((p, q) in (1..5usize).prop_flat_map(|c| (stacks(c, 20), stacks(c, 40)))) {
        check_operator(p, q)?;
    }

    #[test]
    fn operators_with_twins_and_shared_sums((p, q) in (1..20usize).prop_flat_map(|c| (fans(c), fans(c)))) {
        check_operator(p, q)?;
    }
}
