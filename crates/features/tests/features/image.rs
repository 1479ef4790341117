use setkern_features::{Error, Image};

use crate::pictures::{coloured, drawn};

#[test]
fn wrong_sizes_are_refused() {
    assert_eq!(Image::from_gray8(0, 3, vec![]), Err(Error::ImageSize { width: 0, height: 3 }));
    assert!(matches!(Image::from_gray8(usize::MAX, 2, vec![]), Err(Error::ImageSize { .. })));
    assert!(matches!(
        Image::from_rgb8(2, 2, vec![0; 4]),
        Err(Error::BufferLength { bytes: 4, .. })
    ));
    assert!(matches!(coloured().resized(1 << 20, 1 << 20), Err(Error::ImageSize { .. })));
}

#[test]
fn grey_uses_the_television_weights() {
    let primaries = Image::from_rgb8(3, 1, vec![255, 0, 0, 0, 255, 0, 0, 0, 255]).unwrap();
    assert_eq!(*primaries.to_gray8(), [76, 150, 29]);
    let greys = Image::from_rgb8(256, 1, (0..=255).flat_map(|v| [v; 3]).collect()).unwrap();
    assert!(greys.to_gray8().iter().copied().eq(0..=255));
}

#[test]
fn shrinking_averages_areas() {
    let steps = Image::from_gray8(3, 1, vec![0, 90, 180]).unwrap();
    assert_eq!(steps.resized(2, 1).unwrap().bytes(), [30, 150]);
    let checks = drawn(600, 400, |x, y| (x + y) % 2.0 * 200.0);
    assert!(checks.resized(47, 31).unwrap().bytes().iter().all(|grey| grey.abs_diff(100) <= 1));
    assert_eq!(coloured().resized(151, 117).unwrap(), coloured());
}

#[test]
fn enlarging_keeps_a_ramp_straight() {
    let large = drawn(10, 1, |x, _| 8.0 * x).resized(40, 3).unwrap();
    assert!((6..34).all(|x| usize::from(large.bytes()[40 + x]) == 2 * x - 3));
}
