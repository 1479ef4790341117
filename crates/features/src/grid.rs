//! Regular grids of points.

use setkern_geometry::Keypoint;

/// The closest spacing of patch centres, in working pixels.
const FINEST_STEP: f64 = 8.0;

/// A square grid centred on a picture.
pub(crate) struct Grid {
    pub xs: Vec<f64>,
    pub ys: Vec<f64>,
    pub step: f64,
}

impl Grid {
    /// The finest grid of at most `max_points` patch centres that stay a step away from the border.
    /// An axis too short for that has one, in its middle.
    pub fn of_patches(size: [usize; 2], max_points: usize) -> Self {
        let (step, counts) = fit(size, FINEST_STEP, 1, max_points);
        let [xs, ys] = [0, 1].map(|axis| {
            let first = (size[axis] as f64 - 1.0 - (counts[axis] - 1) as f64 * step) / 2.0;
            (0..counts[axis]).map(|i| first + i as f64 * step).collect()
        });
        Self { xs, ys, step }
    }

    /// The points, row after row.
    pub fn keypoints(&self, scale: f64) -> Vec<Keypoint> {
        let row = |y| self.xs.iter().map(move |&x| Keypoint::new(x, y).with_scale(scale));
        self.ys.iter().copied().flat_map(row).collect()
    }
}

/// Widens `step` until the steps that fit along the two axes, less `spare` on each, multiply to at
/// most `max_points`. Returns the step and those two counts, which are at least 1.
pub(crate) fn fit(
    size: [usize; 2],
    mut step: f64,
    spare: usize,
    max_points: usize,
) -> (f64, [usize; 2]) {
    loop {
        let counts = size.map(|len| ((len as f64 / step) as usize).saturating_sub(spare).max(1));
        if counts[0] * counts[1] <= max_points.max(1) {
            return (step, counts);
        }
        step *= 1.01;
    }
}
