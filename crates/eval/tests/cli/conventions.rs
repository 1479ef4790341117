//! Files whose conventions differ from ours, and file systems that lack something.

use image::{GrayAlphaImage, ImageFormat};
use setkern_io::{Dataset, Item};

use crate::samples::{DIGITS, QUICK, digit};
use crate::sandbox::{Sandbox, assert_close, assert_mentions, numbers, table};

#[test]
fn deep_and_transparent_pictures_can_be_read_like_plain_ones() {
    let sandbox = Sandbox::new();
    for class in [0, 1, 7] {
        let picture = digit(class, 0);
        sandbox.put(&format!("plain/{class}.png"), picture.to_png().unwrap());
        let words = picture.pixels().iter().flat_map(|&v| (16 * u16::from(v)).to_be_bytes());
        let pgm = Vec::from_iter(b"P5 28 28 65535\n".iter().copied().chain(words));
        sandbox.put(&format!("deep/{class}.pgm"), pgm);
        let ink = picture.pixels().iter().flat_map(|&alpha| [255, alpha]).collect();
        let mut png = std::io::Cursor::new(Vec::new());
        GrayAlphaImage::from_raw(28, 28, ink)
            .unwrap()
            .write_to(&mut png, ImageFormat::Png)
            .unwrap();
        sandbox.put(&format!("light/{class}.png"), png.into_inner());
    }
    let expected = sandbox.gram(&format!("plain {QUICK}"));
    sandbox.put("data.toml", "pixel-range = [0, 4080]\nbackground = 'black'\n");
    for (folder, flag) in [("deep", "--pixel-range 0,4080"), ("light", "--background black")] {
        let name = flag.split(' ').next().unwrap();
        let warned = sandbox.ok(&format!("gram {folder} {QUICK} -o k.npy")).err;
        assert_mentions(&warned, &["and 2 more", name]);
        for flags in [flag, "--config data.toml"] {
            assert_eq!(sandbox.gram(&format!("{folder} {QUICK} {flags}")), expected);
        }
    }
    let matched = sandbox.ok("match deep/0.pgm plain/0.png --features dense-sift");
    assert_mentions(&matched.err, &["0.pgm", "12-bit"]);
    sandbox.refuses(2, "gram deep --pixel-range -1,-5 -o k.npy", &["0,4095"]);
}

/// Writes the sets of `data.npz` as VLFeat and as COLMAP would, in class folders.
fn export(sandbox: &Sandbox) {
    let items = Dataset::open(sandbox.path("data.npz"), &Default::default()).unwrap().items;
    for (index, name) in items.names().iter().enumerate() {
        let Item::Points(set) = items.load(index).unwrap() else { panic!("{name} is no set") };
        let lines = |shift: f64, order: [usize; 8]| -> String {
            let line = |(at, point): (usize, &setkern_geometry::Keypoint)| {
                let values = set.descriptor(at).chunks(8).flat_map(|cell| order.map(|k| cell[k]));
                let values: String = values.map(|value| format!(" {value}")).collect();
                format!("{} {} 1 {}{values}\n", point.x + shift, point.y + shift, point.angle)
            };
            set.keypoints().iter().enumerate().map(line).collect()
        };
        sandbox.put(&format!("vlfeat/{name}.sift"), lines(0.0, [0, 7, 6, 5, 4, 3, 2, 1]));
        let colmap = format!("{} 128\n{}", set.len(), lines(0.5, [0, 1, 2, 3, 4, 5, 6, 7]));
        sandbox.put(&format!("colmap/{name}.txt"), colmap);
    }
}

#[test]
fn a_model_takes_vlfeat_s_files_whatever_it_was_trained_on() {
    let sandbox = Sandbox::new();
    sandbox.put_digits("data", 0..2);
    sandbox.ok("extract data --features dense-sift -o data.npz");
    export(&sandbox);
    sandbox.ok("extract vlfeat --format vlfeat -o vlfeat.npz");
    let sources = ["data.npz", "vlfeat --format vlfeat", "colmap --format colmap", "vlfeat.npz"];
    for training in [&format!("data {QUICK}")[..], sources[0], sources[1], sources[2], sources[3]] {
        sandbox.ok(&format!("train {training} --kernel sum -o model"));
        let scores = sources.map(|source| {
            let printed = sandbox.ok(&format!("predict model {source}"));
            assert!(!printed.err.contains("VLFeat"), "{training}, {source}: {}", printed.err);
            numbers(&table(&printed.out)[1..])
        });
        scores.iter().for_each(|own| assert_close(own, &scores[0], 1e-4));
    }
}

#[test]
fn messages_name_the_file_and_the_item_briefly() {
    let sandbox = Sandbox::new();
    sandbox.put_digits("data", 0..2);
    sandbox.put_class("lone/7", 7, 2..4);
    sandbox.refuses(1, &format!("eval data --test lone {QUICK}"), &["lone", "test", "\"7\""]);
    sandbox.ok("extract data --features dense-sift -o long.npz");
    sandbox.put("short/0/a.sift", "1 1 1 0 7 8 9\n");
    sandbox.put("short/1/b.sift", "1 1 1 0 9 8 7\n");
    sandbox.ok("extract short --format vlfeat -o short.npz");
    sandbox.refuses(
        1,
        "eval long.npz --test short.npz",
        &["short.npz has", "3", "long.npz of 128"],
    );
    sandbox.ok("train short.npz -o model");
    sandbox.ok(&format!("extract {DIGITS} --features dense-sift --limit 10 -o digits.npz"));
    sandbox.refuses(1, "predict model digits.npz", &["item ", " of digits.npz", "128"]);
    sandbox.put("tiny.toml", "beta = 1e-300");
    for flags in ["--beta 1e-300", "--config tiny.toml", "--radius=-1e-300", "--alpha 1e300"] {
        let output = sandbox.command(&format!("gram data {flags} -o k.npy")).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains("300") && message.len() < 120, "{message}");
    }
}

/// A library that is loaded first stands in for the file system.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_file_system_may_be_unable_to_sync_but_must_not_fail_to() {
    let sandbox = Sandbox::new();
    sandbox.put_digits("data", 0..1);
    sandbox.put("sync.c", "#include <errno.h>\nint fsync(int f) { errno = CODE; return -1; }\n");
    for (code, is_saved) in [("ENOTSUP", true), ("EINVAL", true), ("ENOSYS", true), ("EIO", false)]
    {
        let output = sandbox.shell(&format!(
            "cc -shared -fPIC -DCODE={code} sync.c -o sync.so || exit 9
             LD_PRELOAD=$PWD/sync.so \"$0\" gram data {QUICK} -o {code}.npy"
        ));
        assert_eq!(output.status.code(), Some(i32::from(!is_saved)), "{code}");
        assert_eq!(sandbox.path(&format!("{code}.npy")).exists(), is_saved, "{code}");
    }
}
