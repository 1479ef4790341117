//! Pictures whose range or background is in doubt: the warnings, and the options that settle them.

use image::{GrayAlphaImage, ImageBuffer, ImageFormat, Luma};
use setkern_io::{Background, Dataset, Item, OpenOptions, PictureOptions, PixelRange};

use crate::samples::{Folder, assert_refused, encoded, idx, scan};

/// The first picture's pixels, and the warnings, for a folder with each of `files` twice.
fn read(files: &[Vec<u8>], options: PictureOptions) -> (Vec<u8>, Vec<String>) {
    let folder = Folder::new();
    for (index, bytes) in files.iter().chain(files).enumerate() {
        folder.put(&format!("{index}.png"), bytes);
    }
    let data = Dataset::open(folder.path(), &OpenOptions::default().with_pictures(options));
    let items = data.unwrap().items.remembering(1000);
    let Item::Picture(picture) = items.load(0).unwrap() else { panic!("it is no picture") };
    (picture.into_pixels(), scan(&items).warnings)
}

fn deep(samples: [u16; 3]) -> Vec<u8> {
    encoded(ImageBuffer::<Luma<u16>, _>::from_raw(3, 1, samples.into()).unwrap(), ImageFormat::Png)
}

fn with_alpha(pixels: [[u8; 2]; 3]) -> Vec<u8> {
    encoded(GrayAlphaImage::from_raw(3, 1, pixels.concat()).unwrap(), ImageFormat::Png)
}

fn range(text: &str) -> PictureOptions {
    PictureOptions::default().with_pixel_range(text.parse().unwrap())
}

#[test]
fn twelve_bits_in_sixteen_get_one_warning_and_an_option() {
    let files = [deep([819, 1638, 4095]), deep([0, 30_000, 65_535])];
    let (pixels, warnings) = read(&files, PictureOptions::default());
    assert_eq!(pixels, [3, 6, 16]);
    let [warning] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(warning.starts_with("0.png and 1 more: the samples run from 819 to 4095"));
    assert!(warning.contains("--pixel-range 0,4095 if this is 12-bit data"));

    assert_eq!(read(&files, range("0,4095")), (vec![51, 102, 255], vec![]));
    assert_eq!(read(&files, range("own")), (vec![0, 64, 255], vec![]));
    assert_eq!(read(&files, range("0,65535")), (vec![3, 6, 16], vec![]));
    assert_eq!(read(&[deep([9; 3])], PictureOptions::default()), (vec![0; 3], vec![]));
}

#[test]
fn a_narrow_band_and_a_hot_pixel_get_a_warning_too() {
    let warning = |file| read(&[file], PictureOptions::default()).1.concat();
    assert!(warning(deep([29_300, 29_500, 29_800])).contains("--pixel-range 29300,29800"));
    let dim = |shade: fn(u32) -> u16| {
        let pixel = |x, _| Luma([if x == 0 { u16::MAX } else { shade(x) }]);
        encoded(ImageBuffer::from_fn(200, 1, pixel), ImageFormat::Png)
    };
    assert!(warning(dim(|x| 5 * x as u16)).contains("10-bit"));
    assert_eq!(warning(dim(|_| 0)), "");
    assert!(warning(with_alpha([[0, 0], [0, 1], [0, 1]])).contains("transparent or nearly so"));
}

#[test]
fn eight_bits_are_stretched_only_to_their_own_range() {
    let mask = [b"P5 3 1 255\n\0\x01\0".to_vec()];
    let (pixels, warnings) = read(&mask, PictureOptions::default());
    assert!(pixels == [0, 1, 0] && warnings[0].contains("--pixel-range own"));
    assert_eq!(read(&mask, range("own")).0, [0, 255, 0]);
    assert_eq!(read(&mask, range("0,4095")).0, [0, 1, 0]);
}

#[test]
fn a_light_drawing_on_transparent_gets_a_warning_and_an_option() {
    let over = |background| PictureOptions::default().with_background(background);
    let light = [with_alpha([[255, 0], [255, 51], [255, 255]])];
    let (pixels, warnings) = read(&light, PictureOptions::default());
    assert!(pixels == [255; 3] && warnings[0].contains("--background black"));
    assert_eq!(read(&light, over(Background::Black)), (vec![0, 51, 255], vec![]));
    assert_eq!(read(&light, over(Background::Grey)).0, [128, 153, 255]);
    assert_eq!(read(&light, over(Background::White)), (vec![255; 3], vec![]));

    let dark = [with_alpha([[0, 0], [0, 51], [0, 255]])];
    assert_eq!(read(&dark, PictureOptions::default()), (vec![255, 204, 0], vec![]));

    let hidden = [with_alpha([[10, 0], [99, 0], [200, 0]])];
    assert!(read(&hidden, PictureOptions::default()).1[0].contains("--background none"));
    assert_eq!(read(&hidden, over(Background::None)), (vec![10, 99, 200], vec![]));
}

#[test]
fn senseless_options_are_refused_or_mentioned() {
    for text in ["4095", "5,5", "9,1", "0,nan", "0,inf", "0,1,2"] {
        assert_refused(text.parse::<PixelRange>(), &["0,4095", "own"]);
    }
    assert_refused("pink".parse::<Background>(), &["pink", "black"]);
    assert_eq!("Gray".parse::<Background>().unwrap(), Background::Grey);

    let folder = Folder::new();
    let path = folder.put("images", idx(&[1, 1, 1], &[9]));
    let data = Dataset::open(path, &OpenOptions::default().with_pictures(range("own"))).unwrap();
    assert!(data.warnings[0].contains("only image files"));
}
