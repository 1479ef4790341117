//! Keypoint sets made by other programs, and ours for them.

mod arrays;
mod read_npz;
mod text;
mod write_npz;

use std::f64::consts::TAU;

pub(crate) use arrays::{EdgeArrays, KeypointArrays};
pub(crate) use read_npz::read_npz;
pub use text::{KeypointFormat, read_keypoint_text};
pub use write_npz::write_keypoints;

/// The first angle that cannot be meant as radians, and the message for it. Two turns are allowed,
/// since a sum of two angles is often left unwrapped.
pub fn find_degrees(angles: impl Iterator<Item = f64>) -> Option<(usize, String)> {
    let mut angles = angles.enumerate();
    let (at, angle) = angles.find(|(_, angle)| angle.is_finite() && angle.abs() > 2.0 * TAU)?;
    let cause = format!(
        "has an angle of {}, which looks like degrees; angles must be in radians, so multiply \
         them by π/180",
        angle.abs() as f32
    );
    Some((at, cause))
}
