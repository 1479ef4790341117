use std::collections::BTreeMap;

use setkern_features::{Error, Extractor, Features, Image, colour_histograms};

use crate::pictures::{coloured, drawn};

#[test]
fn histograms_count_each_pixel_in_the_cell_of_its_centre() {
    let image = coloured();
    for side in [1, 2, 9, 81, 302] {
        let mut expected = BTreeMap::new();
        for (i, rgb) in image.bytes().chunks(3).enumerate() {
            let cell = |pixel: usize, len: usize| (2 * pixel + 1) * side / (2 * len);
            let colour = rgb.iter().fold(0, |sum, &level| 8 * sum + u16::from(level) / 32);
            *expected
                .entry(((cell(i / 151, 117) * side + cell(i % 151, 151)) as u32, colour))
                .or_insert(0) += 1;
        }
        let found = colour_histograms(&image, side).unwrap();
        assert!(found.iter().map(|c| ((c.cell, c.colour), c.count)).eq(expected), "side {side}");
    }
}

#[test]
fn grey_is_a_colour_and_absurd_grids_are_refused() {
    let pixel = drawn(1, 1, |_, _| 40.0);
    let found = colour_histograms(&pixel, 3).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|c| (c.cell, c.colour, c.count))), [(4, 73, 1)]);
    for side in [0, 4097, usize::MAX] {
        assert_eq!(colour_histograms(&pixel, side), Err(Error::GridSide { side }));
    }
}

#[test]
fn points_carry_the_mean_colour_of_their_tile() {
    let row = [255, 0, 0, 255, 0, 102, 0, 51, 0, 0, 51, 0];
    let image = Image::from_rgb8(4, 2, row.repeat(2)).unwrap();
    let set = Extractor::new(Features::Colour).with_max_points(Some(2)).extract(&image);
    assert_eq!(
        Vec::from_iter(set.keypoints().iter().map(|k| (k.x, k.y))),
        [(0.5, 0.5), (2.5, 0.5)]
    );
    assert_eq!(set.descriptors(), [1.0, 0.0, 0.2, 0.0, 0.2, 0.0]);
}
