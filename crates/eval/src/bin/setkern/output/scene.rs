//! An item and its points, as the figures take them.

use setkern_eval::study::thumbnail;
use setkern_geometry::Constellation;
use setkern_io::{Item, Items};
use setkern_report::{Point, Scene};

use crate::failure::Result;

/// `item` holds one picture or keypoint set, and `set` its points.
pub fn scene(item: &Items, set: &Constellation) -> Result<Scene> {
    let picture = match item.load(0)? {
        Item::Picture(picture) => Some(thumbnail(&picture, 800)?),
        Item::Points(_) => None,
    };
    // Three values of about 0 to 1 are shown as a colour, as in the paper's Fig. 1.
    let coloured =
        set.dim() == 3 && set.descriptors().iter().all(|value| (-0.5..=1.5).contains(value));
    let point = |(at, keypoint): (usize, &setkern_geometry::Keypoint)| {
        let mut point = Point::oriented(keypoint.x, keypoint.y, keypoint.angle, keypoint.scale);
        point.colour = coloured
            .then(|| std::array::from_fn(|channel| (255.0 * set.descriptor(at)[channel]) as u8));
        point
    };
    Ok(Scene::new(
        &item.names()[0],
        set.keypoints().iter().enumerate().map(point).collect(),
        picture,
    ))
}
