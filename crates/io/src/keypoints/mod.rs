//! Keypoint sets made by other programs, and ours for them.

mod arrays;
mod read_npz;
mod text;
mod write_npz;

use std::f64::consts::TAU;

use setkern_geometry::Constellation;

pub(crate) use arrays::{EdgeArrays, KeypointArrays};
pub(crate) use read_npz::read_npz;
pub use text::{KeypointFormat, read_keypoint_text};
pub use write_npz::write_keypoints;

/// The length of a SIFT descriptor: 4 × 4 cells of 8 directions.
const SIFT_LENGTH: usize = 128;

/// VLFeat counts the directions in a SIFT cell clockwise, where Lowe, OpenCV and COLMAP count them
/// anticlockwise. This converts either order to the other, and leaves other descriptors alone.
pub(crate) fn with_directions_reversed(set: Constellation) -> Constellation {
    if set.dim() != SIFT_LENGTH {
        return set;
    }
    let mut descriptors = set.descriptors().to_vec();
    descriptors.chunks_exact_mut(8).for_each(|cell| cell[1..].reverse());
    let reversed = Constellation::new(set.keypoints().to_vec(), descriptors, SIFT_LENGTH);
    let reversed = match set.image_size() {
        Some([width, height]) => reversed.and_then(|set| set.with_image_size(width, height)),
        None => reversed,
    };
    reversed.expect("the same values made a valid set")
}

/// The first angle that cannot be meant as radians, and the message for it. Two turns are allowed,
/// since a sum of two angles is often left unwrapped.
pub fn find_degrees(angles: impl Iterator<Item = f64>) -> Option<(usize, String)> {
    let mut angles = angles.enumerate();
    let (at, angle) = angles.find(|(_, angle)| angle.is_finite() && angle.abs() > 2.0 * TAU)?;
    let cause = format!(
        "has an angle of {}, which looks like degrees; angles must be in radians, so multiply \
         them by π/180",
        crate::brief(angle.abs() as f32)
    );
    Some((at, cause))
}
