//! Upright SIFT descriptors on a grid.
//!
//! With no turn, a cell's weights are a product of one factor in x and one in y. So gradients are
//! binned once for the whole picture, then pooled down the columns and along the rows.

use setkern_geometry::Keypoint;

use super::descriptor::{CELL_PER_SIGMA, CELLS, DIM, DIRECTIONS, normalize};
use crate::blur::blurred;
use crate::gradient::{decay, polar, split};
use crate::grid::Grid;
use crate::plane::View;
use crate::simd::vectorized;

/// σ of the smoothing, in working pixels.
const SMOOTHING: f64 = 1.0;

type Histogram = [f32; DIRECTIONS];

/// At most `max_points` grid points and their descriptors, whose cells are one step wide.
pub(crate) fn dense_sift(picture: View<'_>, max_points: usize) -> (Vec<Keypoint>, Vec<f32>) {
    let grid = Grid::of_patches(picture.size(), max_points);
    let cell = grid.step;
    let smooth = blurred(picture, SMOOTHING);
    (grid.keypoints(cell / CELL_PER_SIGMA), describe_grid(smooth.view(), &grid, cell))
}

fn describe_grid(plane: View<'_>, grid: &Grid, cell: f64) -> Vec<f32> {
    let across: Vec<_> =
        grid.xs.iter().map(|&x| Footprint::of_cells(x, cell, plane.width)).collect();
    let down: Vec<_> =
        grid.ys.iter().map(|&y| Footprint::of_cells(y, cell, plane.height)).collect();
    let mut descriptors = vec![[0.0; DIM]; across.len() * down.len()];
    vectorized(
        #[inline(always)]
        || {
            let pixels = bin_gradients(plane);
            let mut strip = vec![[0.0; DIRECTIONS]; plane.width];
            for (descriptors, rows) in descriptors.chunks_exact_mut(across.len()).zip(&down) {
                for (r, row) in rows.iter().enumerate() {
                    row.pool_rows(pixels.as_flattened(), strip.as_flattened_mut());
                    for (descriptor, columns) in descriptors.iter_mut().zip(&across) {
                        let cells = &mut descriptor.as_chunks_mut().0[r * CELLS..];
                        for (histogram, column) in cells.iter_mut().zip(columns) {
                            *histogram = column.pool(&strip);
                        }
                    }
                }
                for descriptor in descriptors {
                    normalize(descriptor, cell);
                }
            }
        },
    );
    descriptors.into_flattened()
}

/// Each pixel's gradient, shared between its two nearest directions; none on the outermost pixels.
#[inline(always)]
fn bin_gradients(plane: View<'_>) -> Vec<Histogram> {
    let mut pixels = vec![[0.0; DIRECTIONS]; plane.width * plane.height];
    let Some(len) = plane.width.checked_sub(2) else { return pixels };
    let (mut bins, mut near, mut far) = (vec![0; len], vec![0.0; len], vec![0.0; len]);
    for y in 1..plane.height - 1 {
        let (left, right) = (&plane.row(y)[..len], &plane.row(y)[2..][..len]);
        let (up, down) = (&plane.row(y - 1)[1..][..len], &plane.row(y + 1)[1..][..len]);
        for x in 0..len {
            let (length, turn) = polar(right[x] - left[x], down[x] - up[x]);
            let (bin, past) = split((1.0 - turn) * DIRECTIONS as f32);
            (bins[x], near[x], far[x]) = (bin, length * (1.0 - past), length * past);
        }
        for (x, pixel) in pixels[y * plane.width + 1..][..len].iter_mut().enumerate() {
            pixel[bins[x] as usize % DIRECTIONS] = near[x];
            pixel[(bins[x] as usize + 1) % DIRECTIONS] = far[x];
        }
    }
    pixels
}

/// The pixels of one axis that vote for one row or column of cells.
struct Footprint {
    first: usize,
    weights: Vec<f32>,
}

impl Footprint {
    fn of_cells(centre: f64, cell: f64, len: usize) -> [Self; CELLS] {
        [-1.5, -0.5, 0.5, 1.5].map(|middle: f64| {
            let first = ((centre + (middle - 1.0) * cell + 1.0) as usize).min(len);
            let end = ((centre + (middle + 1.0) * cell + 1.0) as usize).min(len);
            let weight = |pixel: usize| {
                let u = (pixel as f32 - centre as f32) / cell as f32;
                (1.0 - (u - middle as f32).abs()).max(0.0) * decay(u * u * 0.125)
            };
            Self { first, weights: (first..end).map(weight).collect() }
        })
    }

    /// The weighted sum of rows, each as long as `sum`.
    #[inline(always)]
    fn pool_rows(&self, rows: &[f32], sum: &mut [f32]) {
        sum.fill(0.0);
        for (row, weight) in
            rows[self.first * sum.len()..].chunks_exact(sum.len()).zip(&self.weights)
        {
            for (sum, value) in sum.iter_mut().zip(row) {
                *sum += weight * value;
            }
        }
    }

    #[inline(always)]
    fn pool(&self, pixels: &[Histogram]) -> Histogram {
        let mut sum = [0.0; DIRECTIONS];
        for (pixel, weight) in pixels[self.first..].iter().zip(&self.weights) {
            for d in 0..DIRECTIONS {
                sum[d] += weight * pixel[d];
            }
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::super::descriptor::describe;
    use super::super::window::Samples;
    use super::*;
    use crate::plane::Plane;

    #[test]
    fn pooling_equals_describing_point_by_point() {
        let mut plane = Plane::zeros([61, 45]);
        for (i, value) in plane.values.iter_mut().enumerate() {
            *value = (i * i % 251) as f32;
        }
        let (grid, cell) = (Grid::of_patches(plane.size(), 12), 5.3);
        let pooled = describe_grid(plane.view(), &grid, cell);
        for (point, pooled) in
            grid.keypoints(cell / CELL_PER_SIGMA).into_iter().zip(pooled.chunks(DIM))
        {
            let single = describe(plane.view(), point, &mut Samples::default());
            assert!(single.iter().zip(pooled).all(|(a, b)| (a - b).abs() < 1e-4), "{point:?}");
        }
    }
}
