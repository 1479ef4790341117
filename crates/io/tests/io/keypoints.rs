use setkern_geometry::{Constellation, Keypoint};
use setkern_io::KeypointFormat::{self, Colmap, Lowe, Oxford, Vlfeat};
use setkern_io::{
    Dataset, Error, Labels, OpenOptions, limits, read_keypoint_text, write_keypoints,
};
use zip::CompressionMethod::{Deflated, Stored};

use crate::samples::{Folder, assert_refused, floats, npy, npz, open, points, scan};

fn read_text(format: KeypointFormat, text: &str) -> Result<Constellation, Error> {
    read_keypoint_text(Folder::new().put("a.key", text), format)
}

fn read_npz(arrays: &[(&str, Vec<u8>)]) -> Result<Dataset, Error> {
    open(Folder::new().put("sets.npz", npz(Deflated, arrays)))
}

#[test]
fn all_text_formats_meet_one_convention() {
    let point = Keypoint::new(10.0, 20.0).with_scale(2.0);
    let cases = [
        (Lowe, "1 3\n20 10 2 -0.5\n 7 8\n 9\n", 0.5),
        (Colmap, "1 3\r\n10.5 20.5 2 0.5 7 8 9\r\n", 0.5),
        (Vlfeat, "10 20 2 0.5 7 8 9 \n\n", 0.5),
        (Vlfeat, "x,y,sigma,angle,a,b,c\n10,20,2,0.5,7,8,9\n", 0.5),
        (Vlfeat, "10; 20; 2,0; 0,5; 7; 8; 9\n", 0.5),
        (Oxford, "3\n1\n10 20 1 0 0.0625 7 8 9\n", 0.0),
    ];
    for (format, text, angle) in cases {
        let expected = Constellation::new(vec![point.with_angle(angle)], vec![7.0, 8.0, 9.0], 3);
        assert_eq!(read_text(format, text).unwrap(), expected.unwrap(), "{format}");
        assert_eq!(format.name().parse::<KeypointFormat>().unwrap(), format);
    }
}

#[test]
fn vlfeat_s_directions_are_put_in_lowe_s_order() {
    let values: String = (0..128).map(|value| format!(" {value}")).collect();
    let written = Vec::from_iter((0..128u8).map(f32::from));
    let converted = read_text(Vlfeat, &format!("1 2 1 0{values}")).unwrap();
    assert_eq!(converted.descriptors()[..10], [0., 7., 6., 5., 4., 3., 2., 1., 8., 15.]);
    assert_eq!(converted.descriptors()[120..], [120., 127., 126., 125., 124., 123., 122., 121.]);
    for format in [Lowe, Colmap] {
        let set = read_text(format, &format!("1 128\n1 2 1 0{values}")).unwrap();
        assert_eq!(set.descriptors(), written);
    }
}

#[test]
fn faulty_text_is_explained() {
    let (most_points, longest) = (limits::POINTS_PER_SET, limits::DESCRIPTOR_LENGTH);
    let cases = [
        (Oxford, "1.0\n1\n10 20 1 0 1\n", "no descriptors"),
        (Oxford, "1 2\n", "promises 2 points"),
        (Vlfeat, "1 2 1 0 7 8\n1 2 1 0 7\n", "line 2: has 5 values"),
        (Vlfeat, "#DIV/0!,2,1,0,7\n1,2,1,0,7\n", "line 1: \"#DIV/0!\" is not"),
        (Vlfeat, "about 1,2,1,0,7\n1,2,1,0,7\n", "no descriptors"),
        (Vlfeat, "1 2 1 0 nan\n", "line 1: \"nan\" is NaN"),
        (Vlfeat, "1 2 1 0 1e39\n", "too large for single precision"),
        (Vlfeat, "1 2 1 270 7\n", "degrees"),
        (Lowe, "2 1\n1 2 1 0 7\n", "promises 2 points"),
        (Lowe, "1 1\n1 2 1 0 7 8\n", "goes on past"),
        (Lowe, "1 2 1 0 7\n", "check --format"),
        (Lowe, "4000000000 128\n", &most_points.to_string()),
        (Colmap, "1 4000000000\n", &longest.to_string()),
    ];
    for (format, text, phrase) in cases {
        assert_refused(read_text(format, text), &["a.key", phrase]);
    }
}

#[test]
fn a_folder_of_text_needs_its_format_and_one_descriptor_length() {
    let folder = Folder::new();
    folder.put("a/1.sift", "1 2 1 0 0 0\n");
    folder.put("a/2.sift", "");
    folder.put("b/3.sift", "1 2 1 0 7 8 9\n");
    let last = folder.put("b/4.sift", "1 2 1 0 7 8\n");
    folder.put("b/about.txt", "made with vl_sift");
    assert_refused(folder.open(), &["--format"]);
    assert_refused(open(&last), &["--format"]);

    let options = OpenOptions::default().with_format(Vlfeat);
    let data = Dataset::open(folder.path(), &options).unwrap();
    assert_eq!(data.labels.unwrap().counts(), [2, 2]);
    assert_eq!(points(&data.items, 1), Constellation::empty(2));
    assert_eq!(scan(&data.items).good, [0, 1, 3]);
    assert_refused(scan(&data.items).all_good(), &["b/3.sift", "length 3", "length 2"]);
    assert_eq!(points(&Dataset::open(&last, &options).unwrap().items, 0), points(&data.items, 3));

    folder.put("labels.csv", "file,label\n1.jpg,x\n2.jpg,y\n3.jpg,y\n4.jpg,y");
    assert_eq!(Dataset::open(folder.path(), &options).unwrap().labels.unwrap().counts(), [1, 3]);
}

#[test]
fn an_npz_needs_only_three_arrays() {
    for method in [Stored, Deflated] {
        let data = open(Folder::new().put("sets.npz", npz(method, &[]))).unwrap();
        assert_eq!(data.items.names(), ["0", "1", "2"]);
        assert!(data.labels.is_none() && !data.items.are_pictures());
        assert_eq!(points(&data.items, 0).descriptors(), [10.0, 11.0, 20.0, 21.0]);
        assert_eq!(points(&data.items, 1), Constellation::empty(2));
        assert_eq!(points(&data.items, 2).keypoints(), [Keypoint::new(5.0, 6.0)]);
    }
}

#[test]
fn npz_labels_take_any_form() {
    let codes = b"427\x0042";
    let arrays = [
        npy("|i1", false, "3,", [42, 7, 42]),
        floats("3, 1", &[42.0, 7.0, 42.0]),
        npy("|S2", false, "3,", *codes),
        npy(">U2", false, "3,", codes.iter().flat_map(|&c| u32::from(c).to_be_bytes())),
    ];
    for array in arrays {
        let labels = read_npz(&[("labels", array)]).unwrap().labels.unwrap();
        assert_eq!(labels, Labels::from_names(["42", "7", "42"]));
    }
    let flags = npy("|b1", false, "3, 2", [1, 1, 0, 1, 0, 0]);
    let labels = read_npz(&[("labels", flags)]).unwrap().labels.unwrap();
    assert_eq!(labels, Labels::from_tags([vec!["0", "1"], vec!["1"], vec![]]));
}

#[test]
fn a_faulty_npz_names_the_array_or_the_set() {
    let cases = [
        ("xy", vec![], "no array `xy`"),
        ("xy", floats("2, 4", &[0.0; 8]), "points × 2"),
        ("xy", floats("900000000, 2", &[0.0; 6]), "promises"),
        ("offsets", floats("4,", &[0.0, 2.0, 1.0, 3.0]), "offsets[2] is 1"),
        ("offsets", floats("3,", &[0.0, 2.0, 4.0]), "end at 3"),
        ("descriptors", floats("2, 1", &[0.0; 2]), "each of the 3 points"),
        ("descriptors", npy("|O", false, "3,", [0x80]), "pickled"),
        ("angle", floats("3,", &[0.0, 1.0, 215.0]), "set 2: has an angle of 215"),
        ("labels", floats("2,", &[0.0, 1.0]), "each of 3 items"),
        ("labels", floats("3,", &[0.0, 1.0, f64::NAN]), "label 2 is NaN"),
        ("labels", floats("3, 2", &[0.0, 1.0, 2.0, 0.0, 0.0, 0.0]), "entry (1, 0) is 2"),
    ];
    for (name, array, phrase) in cases {
        assert_refused(read_npz(&[(name, array)]), &["sets.npz", phrase]);
    }

    let descriptors = ("descriptors", floats("3, 1", &[0.0, 0.0, f64::INFINITY]));
    let data = read_npz(&[descriptors, ("names", npy("|S1", false, "3,", *b"abc"))]).unwrap();
    assert_refused(scan(&data.items).all_good(), &["set 2 (c)", "infinite", "descriptor"]);
}

#[test]
fn a_written_npz_reads_back_exactly() {
    let point = Keypoint::new(0.1, -1e-7).with_angle(-2.9).with_scale(1.6);
    let first = Constellation::new(vec![point; 2], vec![0.1, 0.2, 0.0, 255.0], 2).unwrap();
    let sets = [first.with_image_size(92.0, 112.0).unwrap(), Constellation::empty(2)];
    let names = ["é/猫 1.jpg", "b"].map(String::from);
    let labellings = [
        None,
        Some(Labels::from_names(["42", "-7"])),
        Some(Labels::from_names(["007", "=1+1"])),
        Some(Labels::from_tags([vec!["sea", "sun"], vec![]])),
        Some(Labels::from_tags([vec!["sea"], vec![]])),
        Labels::from_names(["a", "b", "c"]).select(&[2, 0]).ok(),
    ];
    let folder = Folder::new();
    let path = folder.path().join("sets.npz");
    for labels in labellings {
        write_keypoints(&path, &sets, Some(&names), labels.as_ref(), None).unwrap();
        let data = open(&path).unwrap();
        assert_eq!([points(&data.items, 0), points(&data.items, 1)], sets);
        assert_eq!((data.items.names(), data.labels), (&names[..], labels));
    }
    assert_refused(
        write_keypoints(&path, &sets, Some(&names[..1]), None, None),
        &["1 names for 2 sets"],
    );
}
