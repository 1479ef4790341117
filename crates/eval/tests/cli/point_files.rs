//! Keypoints from other people's extractors.

use crate::samples::{array, doubles, savez};
use crate::sandbox::{Sandbox, assert_close, assert_mentions};

const XY: [f64; 12] = [0.0, 0.0, 4.0, 1.0, 2.0, 5.0, 1.0, 1.0, 6.0, 2.0, 3.0, 9.0];
const DESCRIPTORS: [f64; 12] = [1.0, 2.0, 0.0, 0.0, 4.0, 1.0, 2.0, 2.0, 1.0, 0.0, 0.0, 4.0];

/// Two sets of three points, called `a` and `b`. The second point's descriptor is zero.
fn two_sets(changes: &[(&str, Vec<u8>)]) -> Sandbox {
    let mut arrays = vec![
        ("offsets", array("|u1", &[3], [0, 3, 6])),
        ("xy", doubles(&[6, 2], XY)),
        ("descriptors", doubles(&[6, 2], DESCRIPTORS)),
        ("names", array("|S1", &[2], *b"ab")),
    ];
    arrays.retain(|(name, _)| changes.iter().all(|change| change.0 != *name));
    let sandbox = Sandbox::new();
    sandbox.put("sets.npz", savez(&[&arrays, changes].concat()));
    sandbox
}

#[test]
fn any_dtype_and_order_gives_the_right_kernel() {
    let linear = "sets.npz --kernel sum --base linear --descriptor-norm none --gram-norm none";
    let by_column = || (0..12).map(|at| DESCRIPTORS[at % 6 * 2 + at / 6]);
    let half = |value: f64| [0, [0, 0x3c, 0x40, 0, 0x44][value as usize]];
    for descriptors in [
        doubles(&[6, 2], DESCRIPTORS),
        array(">f4F", &[6, 2], by_column().flat_map(|value| (value as f32).to_be_bytes())),
        array("<f2", &[6, 2], DESCRIPTORS.into_iter().flat_map(half)),
        array(
            ">i2",
            &[6, 2],
            DESCRIPTORS.into_iter().flat_map(|value| (value as i16).to_be_bytes()),
        ),
        array("|u1F", &[6, 2], by_column().map(|value| value as u8)),
    ] {
        // The descriptors of the sets sum to (5, 3) and (3, 6).
        assert_eq!(
            two_sets(&[("descriptors", descriptors)]).gram(linear).values,
            [34.0, 33.0, 33.0, 45.0]
        );
    }
}

#[test]
fn a_zero_descriptor_is_valid_with_every_base() {
    let sandbox = two_sets(&[]);
    for base in ["linear", "poly", "gaussian", "ncc", "hi", "chi2"] {
        for kernel in ["cdk", "cdk-paper", "sum"] {
            let gram = sandbox.gram(&format!("sets.npz --kernel {kernel} --base {base}"));
            assert!(gram.values[1] > 0.0 && gram.values[1] <= 1.0, "{kernel} on {base}");
        }
    }
}

#[test]
fn faults_name_the_set_and_the_cause() {
    let with = |mut values: [f64; 12], value| {
        values[9] = value;
        doubles(&[6, 2], values)
    };
    let cases: [(&str, Vec<u8>, &[&str]); 7] = [
        ("angle", doubles(&[6], [0.0, 1.0, 2.0, 90.0, 180.0, 270.0]), &["(b)", "degrees"]),
        ("xy", with(XY, f64::NAN), &["(b)", "finite"]),
        ("descriptors", with(DESCRIPTORS, f64::INFINITY), &["(b)", "finite"]),
        ("descriptors", with(DESCRIPTORS, -1.0), &["b: ", "negative"]),
        ("descriptors", array("|O", &[6, 2], [0x80]), &["descriptors", "pickled"]),
        ("descriptors", doubles(&[6, 60_000], [1.0]), &["descriptors", "promises"]),
        ("offsets", array("|u1", &[3], [0, 3, 7]), &["offsets[2]", "6"]),
    ];
    for (name, array, phrases) in cases {
        two_sets(&[(name, array)]).refuses(1, "gram sets.npz --base hi -o k.npy", phrases);
    }
}

#[test]
fn the_text_formats_agree_and_are_never_guessed() {
    let angles = [0.5, 1.0, -2.0, 3.0, 0.0, 1.5];
    let sandbox = two_sets(&[("angle", doubles(&[6], angles))]);
    type Start = fn(f64, f64, f64) -> String;
    let formats: [(&str, &str, &str, Start); 4] = [
        ("lowe", "key", "3 2\n", |x, y, angle| format!("{y} {x} 1 {}\n", -angle)),
        ("colmap", "txt", "3 2\n", |x, y, angle| format!("{} {} 1 {angle}", x + 0.5, y + 0.5)),
        ("vlfeat", "sift", "", |x, y, angle| format!("{x} {y} 1 {angle}")),
        ("oxford", "sift", "2\n3\n", |x, y, _| format!("{x} {y} 1 0 1")),
    ];
    for (format, extension, header, start) in formats {
        for set in 0..2 {
            let record = |at: usize| {
                let start = start(XY[2 * at], XY[2 * at + 1], angles[at]);
                format!("{start} {} {}\n", DESCRIPTORS[2 * at], DESCRIPTORS[2 * at + 1])
            };
            let records = String::from_iter((3 * set..3 * set + 3).map(record));
            sandbox.put(&format!("{format}/{set}.{extension}"), format!("{header}{records}"));
        }
        let frame = if format == "oxford" { "upright" } else { "point" };
        let expected = sandbox.gram(&format!("sets.npz --frame {frame}"));
        assert_close(
            &sandbox.gram(&format!("{format} --format {format} --frame point")).values,
            &expected.values,
            1e-9,
        );
    }
    sandbox.refuses(1, "gram lowe -o k.npy", &["--format"]);
    sandbox.put("vlfeat/long.sift", "1 1 1 0 7 8 9\n");
    sandbox.refuses(
        1,
        "gram vlfeat --format vlfeat -o k.npy",
        &["long.sift", "length 3", "length 2"],
    );
}

#[test]
fn a_model_of_keypoints_takes_only_keypoints_like_them() {
    let sandbox = two_sets(&[("labels", array("|u1", &[2], [3, 5]))]);
    assert_mentions(&sandbox.ok("train sets.npz -o model").err, &["no probabilities"]);
    assert_mentions(&sandbox.ok("predict model sets.npz").out, &["a,3,", "b,5,"]);
    sandbox.refuses(1, "predict model sets.npz --probabilities", &["no probabilities"]);
    sandbox.put("long.sift", "1 1 1 0 7 8 9\n");
    sandbox.refuses(1, "predict model long.sift --format vlfeat", &["long.sift", "3", "2"]);
    sandbox.put_class("new", 0, 0..1);
    sandbox.refuses(1, "predict model new", &["0.png", "is a picture"]);
}
