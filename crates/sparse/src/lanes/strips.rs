//! Transposing lines of 64 values, for the kernel that packs small graphs side by side.

use super::{Dispatch, LANES, Lanes, Routine};

const TILES: usize = 4;
type Strip = [f32; TILES * LANES];

/// Writes the 16 `lines` to the columns from `column` on, a multiple of 16, of the 64 lines of `out`.
pub fn transpose_strip(lines: &[Strip], out: &mut [Strip], column: usize) {
    f32::dispatch(Transpose { lines, out, column });
}

struct Transpose<'a> {
    lines: &'a [Strip],
    out: &'a mut [Strip],
    column: usize,
}

impl Routine<f32> for Transpose<'_> {
    #[inline(always)]
    fn run<L: Lanes<f32>>(self, lanes: L) {
        let lines = &self.lines[..LANES];
        let place = self.column / LANES % TILES;
        let squares = self.out[..TILES * LANES].as_chunks_mut::<LANES>().0;
        for (across, out) in squares.iter_mut().enumerate() {
            let [mut square, mut turned] = [[[0.0; LANES]; LANES]; 2];
            for (row, line) in square.iter_mut().zip(lines) {
                *row = line.as_chunks().0[across];
            }
            lanes.transpose(&square, &mut turned);
            for (line, row) in out.iter_mut().zip(&turned) {
                line.as_chunks_mut().0[place] = *row;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;

    #[test]
    fn lines_become_columns() {
        let lines: [Strip; 16] = from_fn(|i| from_fn(|j| (100 * i + j + 1) as f32));
        let mut out = [[0.0; 64]; 64];
        transpose_strip(&lines, &mut out, 32);
        let entry = |j: usize, i: usize| if (32..48).contains(&i) { lines[i - 32][j] } else { 0.0 };
        assert_eq!(out, from_fn(|j| from_fn(|i| entry(j, i))));
    }
}
