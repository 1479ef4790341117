//! Sums of Gaussians between 8-bit vectors, with the product, the exponential and the sum fused.
//!
//! A point is a vector q of bytes and a whole remainder. With h = ⌈½‖q‖²⌉ + remainder, two points
//! give the term exp(unit · (⟨q, q′⟩ − h − h′)). The bracket is an integer, never positive, and
//! the same on every processor. A tile of brackets stays in registers until it has been summed.

#[cfg(target_arch = "aarch64")]
mod neon;
mod packed;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::f64::consts::LOG2_E;
use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast, cast_slice};

use packed::{Biases, Line, PANEL};
pub(crate) use packed::{FAR, Packed};

/// The least unit, at which a remainder of [`FAR`] still makes a term zero.
pub(crate) const LEAST_UNIT: f64 = 128.0 / FAR as f64;

/// Rows in a tile.
const HEIGHT: usize = 4;
/// Tiles whose terms may share one `f32` sum.
const RUN: usize = 64;
/// A power of two up to this one counts as zero, so that no subnormal appears.
const FLOOR: f32 = -115.0;
/// The polynomial nearest to 2ˣ on [0, 1], within 10⁻⁷ of it, from its highest coefficient down.
const POWER: [f32; 6] =
    [0.001_867_131, 0.009_017_028, 0.055_799_916, 0.240_164_44, 0.693_151_3, 1.0];

/// Σ over all pairs of points of `a` and `b`, which have one width.
pub(crate) fn total(a: &Packed, b: &Packed, unit: f64) -> f64 {
    let mut totals = [0.0; PANEL];
    let take = |_, sums: [f32; PANEL]| {
        totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += f64::from(sum));
    };
    Isa::best().run(Sweep::new(a, b, unit, take));
    totals.iter().sum()
}

/// Adds to each column's entry of `out` its terms with all `rows`, which have the same width.
pub(crate) fn add_by_column(rows: &Packed, columns: &Packed, unit: f64, out: &mut [f32]) {
    let take = |panel: usize, sums: [f32; PANEL]| {
        out[panel * PANEL..].iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
    };
    Isa::best().run(Sweep::new(rows, columns, unit, take));
}

/// The pairs of points, padding included, that [`total`] works through.
pub(crate) fn work(a: &Packed, b: &Packed) -> u64 {
    a.len().next_multiple_of(HEIGHT) as u64 * b.len().next_multiple_of(PANEL) as u64
}

/// The instruction sets that have a version of the loop.
#[derive(Debug, Clone, Copy)]
enum Isa {
    #[cfg(target_arch = "x86_64")]
    Vnni(x86::Vnni),
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::DotProd),
    Portable,
}

impl Isa {
    /// Those of this processor, the fastest first.
    fn available() -> impl Iterator<Item = Self> {
        let all = [
            #[cfg(target_arch = "x86_64")]
            x86::Vnni::try_new().map(Self::Vnni),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            neon::DotProd::try_new().map(Self::Neon),
            Some(Self::Portable),
        ];
        all.into_iter().flatten()
    }

    fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    fn run(self, sweep: Sweep<'_, impl FnMut(usize, [f32; PANEL])>) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Vnni(isa) => isa.vectorize(Call(isa, sweep)),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(isa) => isa.vectorize(Call(isa, sweep)),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(isa) => isa.vectorize(Call(isa, sweep)),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(isa) => isa.vectorize(Call(isa, sweep)),
            Self::Portable => pulp::NullaryFnOnce::call(Call(Portable, sweep)),
        }
    }
}

/// Arithmetic on one point against a panel. Every method must be `#[inline(always)]`.
trait Dots: Copy {
    /// Whether the registers hold a tile of four panels, and not only of one.
    const WIDE: bool = false;
    /// Whether [`add_dots`](Self::add_dots) wants 128 added to each value of its `quad`.
    const SHIFTS: bool = false;
    /// An `i32` for each point of a panel.
    type Sums: Pod;
    type Loaded: Pod;

    #[inline(always)]
    fn load(self, line: &Line) -> Self::Loaded {
        cast(line.0)
    }

    /// Adds to each sum the dot product of `quad` with that point's four values.
    fn add_dots(self, sums: Self::Sums, line: Self::Loaded, quad: [i8; 4]) -> Self::Sums;

    #[inline(always)]
    fn start(self, columns: &[i32; PANEL], row: i32) -> Self::Sums {
        let mut sums = *columns;
        for sum in &mut sums {
            *sum = sum.wrapping_add(row);
        }
        cast(sums)
    }

    /// Adds 2^(rate · sum) to its column's total, for each sum of a tile one panel wide.
    #[inline(always)]
    fn add_powers(self, totals: &mut [f32; PANEL], sums: [Self::Sums; HEIGHT], rate: f32) {
        // Adding 1.5 · 2²³ rounds to an integer n and leaves n + 127 in the low bits.
        const ROUNDER: f32 = 12_582_912.0 + 127.0;
        // One long loop without branches, which the compiler vectorises.
        let mut terms = [0.0; HEIGHT * PANEL];
        for (term, &sum) in terms.iter_mut().zip(cast_slice::<_, i32>(&sums)) {
            let x = sum as f32 * rate;
            let rounded = (x - 0.5) + ROUNDER;
            let fraction = x - (rounded - ROUNDER);
            let mut power = POWER[0];
            for coefficient in &POWER[1..] {
                power = power * fraction + coefficient;
            }
            let whole = f32::from_bits(rounded.to_bits() << 23);
            let counted = u32::from(x > FLOOR).wrapping_neg();
            *term = f32::from_bits((power * whole).to_bits() & counted);
        }
        for row in terms.as_chunks::<PANEL>().0 {
            for (total, term) in totals.iter_mut().zip(row) {
                *total += term;
            }
        }
    }
}

/// Plain arrays. No value moves between lanes, so the compiler vectorises them on any processor.
#[derive(Clone, Copy)]
struct Portable;

/// The low and the high byte of each 16-bit word, with their signs.
#[inline(always)]
fn split<const WORDS: usize>(words: [i16; WORDS]) -> [[i16; WORDS]; 2] {
    let mut bytes = [words; 2];
    for (k, word) in words.into_iter().enumerate() {
        bytes[0][k] = (word << 8) >> 8;
        bytes[1][k] = word >> 8;
    }
    bytes
}

impl Dots for Portable {
    type Sums = [i32; PANEL];
    type Loaded = [[i16; 2 * PANEL]; 2];

    #[inline(always)]
    fn load(self, line: &Line) -> Self::Loaded {
        split(cast(line.0))
    }

    #[inline(always)]
    fn add_dots(self, mut sums: Self::Sums, line: Self::Loaded, quad: [i8; 4]) -> Self::Sums {
        let row = split::<{ 2 * PANEL }>(cast([cast::<_, i32>(quad); PANEL]));
        // Two products fit 16 bits, since no value is −128.
        let mut pairs = [0; 2 * PANEL];
        for (k, pair) in pairs.iter_mut().enumerate() {
            let low = line[0][k].wrapping_mul(row[0][k]);
            *pair = low.wrapping_add(line[1][k].wrapping_mul(row[1][k]));
        }
        for (sum, both) in sums.iter_mut().zip(cast::<_, [i32; PANEL]>(pairs)) {
            *sum = sum.wrapping_add((both << 16) >> 16).wrapping_add(both >> 16);
        }
        sums
    }
}

/// All terms of `rows` against `columns`. `take` gets a panel of columns and each one's sum over
/// a run of rows.
struct Sweep<'a, F> {
    rows: &'a Packed,
    columns: &'a Packed,
    rate: f32,
    take: F,
}

impl<'a, F: FnMut(usize, [f32; PANEL])> Sweep<'a, F> {
    fn new(rows: &'a Packed, columns: &'a Packed, unit: f64, take: F) -> Self {
        Self { rows, columns, rate: (unit * LOG2_E).min(f32::MAX.into()) as f32, take }
    }

    /// The `tiles` of rows, whose values are `lines`, against `WIDTH` panels of columns from
    /// `first` on.
    #[inline(always)]
    fn strip<const WIDTH: usize, D: Dots>(
        &mut self,
        isa: D,
        lines: &[Line],
        tiles: Range<usize>,
        first: usize,
    ) {
        let depth = self.rows.width() / 4;
        let mut columns = [&[][..]; WIDTH];
        for (c, panel) in columns.iter_mut().enumerate() {
            *panel = &self.columns.panel(first + c)[..depth];
        }
        let column_biases = &self.columns.biases[first..][..WIDTH];
        let mut totals = [[0.0; PANEL]; WIDTH];
        for tile in tiles {
            let panel = tile / (PANEL / HEIGHT);
            let top = tile % (PANEL / HEIGHT) * HEIGHT;
            let rows = &lines[panel * depth..][..depth];
            let biases = &self.rows.biases[panel].plain;
            let mut sums = [[D::Sums::zeroed(); WIDTH]; HEIGHT];
            for r in 0..HEIGHT {
                for c in 0..WIDTH {
                    let Biases { plain, shifted } = &column_biases[c];
                    sums[r][c] =
                        isa.start(if D::SHIFTS { shifted } else { plain }, biases[top + r]);
                }
            }
            for k in 0..depth {
                for c in 0..WIDTH {
                    let line = isa.load(&columns[c][k]);
                    for (r, sums) in sums.iter_mut().enumerate() {
                        sums[c] = isa.add_dots(sums[c], line, rows[k].0[top + r]);
                    }
                }
            }
            for (c, totals) in totals.iter_mut().enumerate() {
                isa.add_powers(totals, [sums[0][c], sums[1][c], sums[2][c], sums[3][c]], self.rate);
            }
        }
        for (c, totals) in totals.into_iter().enumerate() {
            (self.take)(first + c, totals);
        }
    }
}

struct Call<'a, D, F>(D, Sweep<'a, F>);

impl<D: Dots, F: FnMut(usize, [f32; PANEL])> pulp::NullaryFnOnce for Call<'_, D, F> {
    type Output = ();

    #[inline(always)]
    fn call(self) {
        let Self(isa, mut sweep) = self;
        let lines = if D::SHIFTS { sweep.rows.shifted() } else { &sweep.rows.lines };
        let tiles = sweep.rows.len().div_ceil(HEIGHT);
        let panels = sweep.columns.len().div_ceil(PANEL);
        for start in (0..tiles).step_by(RUN) {
            let run = start..tiles.min(start + RUN);
            let mut first = 0;
            while first < panels {
                // Five are split as three and two: one alone would leave the multipliers idle.
                let width = match panels - first {
                    _ if !D::WIDE => 1,
                    5 => 3,
                    left => left.min(4),
                };
                match width {
                    1 => sweep.strip::<1, D>(isa, lines, run.clone(), first),
                    2 => sweep.strip::<2, D>(isa, lines, run.clone(), first),
                    3 => sweep.strip::<3, D>(isa, lines, run.clone(), first),
                    _ => sweep.strip::<4, D>(isa, lines, run.clone(), first),
                }
                first += width;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Each column's sum, from the formula.
    fn literal(rows: &Packed, columns: &Packed, unit: f64) -> Vec<f64> {
        let dot = |a: &Packed, x, b: &Packed, y| -> f64 {
            a.vector(x).zip(b.vector(y)).map(|(p, q)| f64::from(p) * f64::from(q)).sum()
        };
        let h = |set, x| (dot(set, x, set, x) / 2.0).ceil() + f64::from(set.remainder(x));
        let term = |x, y| (unit * (dot(rows, x, columns, y) - h(rows, x) - h(columns, y))).exp();
        (0..columns.len()).map(|y| (0..rows.len()).map(|x| term(x, y)).sum()).collect()
    }

    #[track_caller]
    fn assert_literal(rows: &Packed, columns: &Packed, unit: f64) {
        let mut expected = literal(rows, columns, unit);
        expected.resize(columns.len().next_multiple_of(PANEL), 0.0);
        for isa in Isa::available() {
            let mut found = vec![0.0; expected.len()];
            isa.run(Sweep::new(rows, columns, unit, |panel, sums: [f32; PANEL]| {
                found[panel * PANEL..].iter_mut().zip(sums).for_each(|(a, b)| *a += f64::from(b));
            }));
            for (&found, &expected) in found.iter().zip(&expected) {
                // Each exponent is rounded to `f32`, and so is each step of the sum.
                let exponent = expected.max(1e-40).ln().abs();
                let relative = 4e-7 + 2e-7 * exponent + 6e-8 * (rows.len() as f64).sqrt();
                assert!(
                    (found - expected).abs() <= relative * expected + 1e-32,
                    "{isa:?} gives {found:e}, not {expected:e}, for {} × {} points",
                    rows.len(),
                    columns.len()
                );
            }
        }
    }

    #[test]
    fn every_version_follows_the_formula_on_every_shape_of_tile() {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        for width in [4, 20, 128] {
            let mut points = |len: usize| {
                let vectors =
                    Vec::from_iter((0..len * width).map(|_| rng.random_range(-127..=127)));
                let remainders = Vec::from_iter((0..len).map(|_| rng.random_range(0..9000)));
                let packed = Packed::new(&vectors, width, &remainders);
                assert!((0..len).flat_map(|x| packed.vector(x)).eq(vectors));
                assert!((0..len).map(|x| packed.remainder(x)).eq(remainders));
                packed
            };
            for (rows, columns) in [(0, 3), (3, 0), (1, 1), (5, 32), (18, 33), (300, 70), (7, 150)]
            {
                assert_literal(&points(rows), &points(columns), 1e-3 / width as f64);
            }
        }
    }

    #[test]
    fn every_version_is_exact_at_the_ends_of_its_ranges() {
        let width = Packed::MAX_WIDTH;
        let vectors = [127, -127, 127, 0].map(|value| vec![value; width]).concat();
        let points = Packed::new(&vectors, width, &[0, 0, FAR, FAR]);
        for unit in [LEAST_UNIT, 1.0, 1e300] {
            assert_literal(&points, &points, unit);
        }
        let ladder = Packed::new(&[0; 4 * 9000], 4, &Vec::from_iter(0..9000));
        assert_literal(&Packed::new(&[0; 4], 4, &[0]), &ladder, 0.01);
    }
}
