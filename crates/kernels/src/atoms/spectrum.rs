//! Each atom's power spectrum, and their sums over a molecule's atoms of each element.
//!
//! The spectrum is symmetric in its two (channel, shell) indices. Only one of two mirrored entries
//! is kept, times √2, which leaves all dot products as they are.

use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use setkern_geometry::{Molecule, Shells};
use setkern_sparse::CellSums;

use super::channels::Row;
use super::vector::{Key, Vector};
use crate::error::{Error, Result};

/// How many times an atom counts among its own neighbours. The spectrum then has large terms that
/// are linear in the other atoms, so distances lead and angles refine.
const OWN: f64 = 3.0;
/// Degree l is damped by exp(−BLUR · l(l + 1)), as if each direction were blurred.
const BLUR: f64 = 0.1;
/// The shells of every scale are padded to this many, for loops of a fixed length.
const LANES: usize = 8;
const MOST_VALUES: usize = 1 << 26;

struct Scale {
    /// A share of the cutoff.
    reach: f64,
    shells: usize,
    degree: usize,
    fade: u8,
    weight: f64,
}

const SCALES: [Scale; 3] = [
    Scale { reach: 0.4, shells: 8, degree: 3, fade: 1, weight: 1.0 },
    Scale { reach: 0.6, shells: 7, degree: 4, fade: 2, weight: 0.3 },
    Scale { reach: 1.0, shells: 6, degree: 2, fade: 3, weight: 0.005 },
];

/// The longest vector that a molecule with this many channels can have.
pub(super) fn most_values(channels: usize) -> usize {
    let of_centre: usize = SCALES.iter().map(|scale| scale.spectrum_len(channels)).sum();
    of_centre.saturating_mul(channels).min(MOST_VALUES)
}

fn check_len(values: usize) -> Result<()> {
    if values <= MOST_VALUES {
        return Ok(());
    }
    Err(Error::Unsupported(
        "it has too many kinds of point close together; merge some kinds or lower the cutoff",
    ))
}

impl Scale {
    /// The length of the spectrum of an atom with this many channels around it.
    fn spectrum_len(&self, channels: usize) -> usize {
        let side = (channels * self.shells).min(1 << 14);
        (self.degree + 1) * side * (side + 1) / 2
    }

    /// Appends the block of the channels whose sums are `a` and `b`, which may be the `same` one.
    fn push_block(&self, [a, b]: [&[f64]; 2], same: bool, damping: &[f64], out: &mut Vec<f64>) {
        let [a, b] = [a, b].map(|sums| sums.as_chunks::<LANES>().0);
        for (l, damping) in damping.iter().enumerate() {
            let orders = l * l..(l + 1) * (l + 1);
            for n in 0..self.shells {
                let mut row = [0.0; LANES];
                for (a, b) in a[orders.clone()].iter().zip(&b[orders.clone()]) {
                    row = std::array::from_fn(|k| row[k] + a[n] * b[k]);
                }
                if same {
                    out.push(damping * row[n]);
                }
                let mirrored = &row[if same { n + 1 } else { 0 }..self.shells];
                out.extend(mirrored.iter().map(|value| SQRT_2 * damping * value));
            }
        }
    }
}

/// The vector of `molecule`, whose points have the channels `rows`.
pub(super) fn vector(molecule: &Molecule, rows: &[Row], cutoff: f64) -> Result<Vector> {
    let mut blocks = BTreeMap::<Key, Vec<f64>>::new();
    let mut len = 0;
    let mut spectrum = Vec::new();
    let mut pairs = Vec::new();
    for (index, scale) in (0..).zip(&SCALES) {
        let shells = Shells::new(scale.reach * cutoff, scale.shells, scale.degree)?;
        let shells = shells.with_fade(scale.fade);
        let mut cells = shells.cells(molecule);
        let mut sums = CellSums::new((scale.degree + 1).pow(2), LANES);
        let damping = (0..=scale.degree).map(|l| (-BLUR * (l * (l + 1)) as f64).exp());
        let damping: Vec<f64> = damping.collect();

        for (atom, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_empty()) {
            sums.clear();
            let mut added = Ok(());
            cells.for_each_neighbour(atom, |other, radial, angular| {
                let times = if other == atom { OWN } else { 1.0 };
                let padded: [f64; LANES] =
                    std::array::from_fn(|n| radial.get(n).map_or(0.0, |weight| times * weight));
                added = added.clone().and(sums.add(angular, &padded, &rows[other]));
            });
            added?;
            check_len(scale.spectrum_len(sums.channels().len()))?;

            spectrum.clear();
            pairs.clear();
            for (skipped, (first, a)) in sums.channels().enumerate() {
                for (second, b) in sums.channels().skip(skipped) {
                    let start = spectrum.len();
                    scale.push_block([a, b], first == second, &damping, &mut spectrum);
                    pairs.push((first, second, start..spectrum.len()));
                }
            }
            let squared: f64 = spectrum.iter().map(|value| value * value).sum();
            // Signed descriptors at one place can cancel, and leave no direction.
            if !squared.is_normal() {
                continue;
            }
            let unit = (scale.weight / squared).sqrt();
            for &(centre, weight) in row {
                for (first, second, span) in &pairs {
                    let block =
                        blocks.entry([index, centre, *first, *second]).or_insert_with(|| {
                            len += span.len();
                            vec![0.0; span.len()]
                        });
                    let terms = block.iter_mut().zip(&spectrum[span.clone()]);
                    terms.for_each(|(sum, value)| *sum += weight * unit * value);
                }
                check_len(len)?;
            }
        }
    }
    Ok(Vector::rounded(&blocks))
}
