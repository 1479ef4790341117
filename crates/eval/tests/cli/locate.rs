//! `match --locate`.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use setkern_io::Picture;

use crate::sandbox::{Sandbox, assert_close, assert_mentions, real, table};

/// Greys that change smoothly between random values, six pixels apart.
fn texture(seed: u64) -> impl Fn(f64, f64) -> f64 {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let knots = Vec::from_iter((0..64 * 64).map(|_| rng.random_range(0.0..255.0)));
    move |x, y| {
        let [x, y] = [x, y].map(|v| (v / 6.0).rem_euclid(64.0));
        let knot = |i: usize, j: usize| knots[(y as usize + j) % 64 * 64 + (x as usize + i) % 64];
        let along = |j| knot(0, j) * (1.0 - x.fract()) + knot(1, j) * x.fract();
        along(0) * (1.0 - y.fract()) + along(1) * y.fract()
    }
}

fn png(width: usize, height: usize, grey: impl Fn(f64, f64) -> f64) -> Vec<u8> {
    let pixels = (0..width * height).map(|p| grey((p % width) as f64, (p / width) as f64) as u8);
    Picture::grey(width, height, pixels.collect()).unwrap().to_png().unwrap()
}

/// Where a pixel of `part.png` lies in `whole.png`: turned, squeezed and moved.
fn truth(x: f64, y: f64) -> [f64; 2] {
    [0.9 * x - 0.5 * y + 130.0, 0.7 * x + 0.7 * y + 40.0]
}

fn with_pictures() -> Sandbox {
    let sandbox = Sandbox::new();
    let grey = texture(0);
    sandbox.put("whole.png", png(300, 220, &grey));
    sandbox.put("part.png", png(100, 80, |x, y| grey(truth(x, y)[0], truth(x, y)[1])));
    sandbox.put("other.png", png(100, 80, texture(1)));
    sandbox
}

fn entries(rows: &Value) -> Vec<f64> {
    rows.as_array().unwrap().iter().flat_map(|row| row.as_array().unwrap()).map(real).collect()
}

#[track_caller]
fn assert_placed(answer: &Value) {
    let corners = [truth(-0.5, -0.5), truth(99.5, -0.5), truth(99.5, 79.5), truth(-0.5, 79.5)];
    assert_eq!(answer["found"], true);
    assert_close(&entries(&answer["outline"]), corners.as_flattened(), 1.0);
}

#[test]
fn a_part_is_found_with_its_map_its_links_and_a_drawing() {
    let sandbox = with_pictures();
    let line = "match part.png whole.png --locate";
    let answer = sandbox.json(&format!("{line} --links kept.csv -o found.svg"));
    assert_placed(&answer);
    assert_eq!(answer["map"], "affine");
    let expected = [0.9, -0.5, 130.0, 0.7, 0.7, 40.0, 0.0, 0.0, 1.0];
    assert_close(&entries(&answer["transform"]), &expected, 0.3);

    let rows = table(&sandbox.text("kept.csv"));
    assert_eq!(rows[0], ["a", "b", "xa", "ya", "xb", "yb", "score"]);
    assert!(rows.len() > 20 && answer["links"] == rows.len() - 1);
    for row in &rows[1..] {
        let [xa, ya, xb, yb] = [2, 3, 4, 5].map(|at| row[at].parse().unwrap());
        assert_close(&[xb, yb], &truth(xa, ya), 3.5);
    }
    assert_mentions(
        &sandbox.text("found.svg"),
        &["A found in B", "<polygon", "part.png", "affine"],
    );
    let plain = sandbox.ok(line);
    assert!(plain.out.starts_with("found\n") && plain.err.is_empty());
    assert_mentions(&plain.out, &["outline", "transform", "affine"]);
    assert_eq!(sandbox.json(&format!("{line} --auto --threads 3")), answer);
}

#[test]
fn the_map_and_the_points_can_be_chosen() {
    let sandbox = with_pictures();
    let locate = |flags: &str| sandbox.json(&format!("match part.png whole.png --locate {flags}"));
    let bent = locate("--map homography --seed 4");
    assert_placed(&bent);
    assert_eq!(bent["map"], "homography");
    assert_eq!(locate("--max-points 30")["points"], json!([30, 30]));
    assert!(real(&locate("--max-error 0.3")["links"]) < real(&bent["links"]));
    assert_placed(&locate("--iterations 0"));
    sandbox.put("c.toml", "map = 'homography'\nseed = 4\nauto = true\nnetwork = 'any'");
    assert_eq!(locate("--config c.toml"), bent);
}

#[test]
fn what_is_absent_blank_or_tiny_is_not_found_and_that_is_no_error() {
    let sandbox = with_pictures();
    sandbox.put("blank.png", png(50, 50, |_, _| 9.0));
    sandbox.put("dot.png", png(1, 1, |_, _| 9.0));
    sandbox.put("thread.png", png(1, 9000, texture(2)));
    for pair in
        ["other.png whole.png", "blank.png whole.png", "part.png dot.png", "thread.png part.png"]
    {
        let answer = sandbox.json(&format!("match {pair} --locate -o f.svg --links kept.csv"));
        let keys = ["found", "links", "transform", "outline"].map(|key| answer[key].clone());
        assert_eq!(json!(keys), json!([false, 0, null, null]), "{pair}");
        assert_eq!(table(&sandbox.text("kept.csv")).len(), 1);
        let drawing = sandbox.text("f.svg");
        assert!(drawing.contains("not found") && !drawing.contains("<polygon"));
    }
    let printed = sandbox.ok("match blank.png whole.png --locate");
    assert!(printed.out.starts_with("not found\n"));
    assert_mentions(&printed.err, &["no keypoints", "blank.png"]);
}

#[test]
fn a_whole_is_placed_around_its_part() {
    let answer = with_pictures().json("match whole.png part.png --locate");
    let corners = entries(&answer["outline"]);
    let back = Vec::from_iter(corners.chunks(2).flat_map(|at| truth(at[0], at[1])));
    assert_close(&back, &[-0.5, -0.5, 299.5, -0.5, 299.5, 219.5, -0.5, 219.5], 3.0);
}

#[test]
fn repeated_texture_gives_one_of_its_places() {
    let sandbox = Sandbox::new();
    let grey = texture(3);
    sandbox.put("tile.png", png(60, 60, &grey));
    sandbox.put("floor.png", png(300, 240, |x, y| grey(x % 60.0, y % 60.0)));
    let outline = entries(&sandbox.json("match tile.png floor.png --locate")["outline"]);
    let [x, y] = [0, 1].map(|axis| (outline[axis] / 60.0).round() * 60.0 - 0.5);
    assert_close(&outline, &[x, y, x + 60.0, y, x + 60.0, y + 60.0, x, y + 60.0], 1.5);
}

#[test]
fn keypoint_files_serve_on_either_side() {
    let sandbox = with_pictures();
    for name in ["part", "whole"] {
        sandbox.ok(&format!("extract {name}.png --max-points 0 -o {name}.npz"));
    }
    for pair in ["part.npz whole.npz", "part.png whole.npz", "part.npz whole.png"] {
        assert_placed(&sandbox.json(&format!("match {pair} --locate -o f.svg")));
    }
    sandbox.ok("extract part.png --features shape-context -o outline.npz");
    sandbox.refuses(2, "match outline.npz whole.npz --locate", &["shape-context", "anywhere"]);
    sandbox.put("short.sift", "1 1 1 0 7 8 9\n");
    let line = "match short.sift whole.png --format vlfeat --locate";
    sandbox.refuses(1, line, &["3 values", "128"]);
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_the_drawing() {
    let sandbox = with_pictures();
    sandbox.put("<b>&.png", sandbox.bytes("part.png"));
    sandbox.ok("match '<b>&.png' whole.png --locate -o f.svg");
    let drawing = sandbox.text("f.svg");
    assert!(drawing.contains("&lt;b&gt;&amp;.png") && !drawing.contains("<b>"));
}

#[test]
fn what_does_not_apply_is_explained() {
    let sandbox = with_pictures();
    let line = "match part.png whole.png";
    let printed = sandbox.ok(&format!("{line} --locate --rank 64 --network any --bands 3"));
    assert!(printed.out.starts_with("found"));
    assert_mentions(&printed.err, &["--rank has no", "--network has no", "--bands has no"]);
    for (flags, phrase) in [
        ("--map affine", "--locate"),
        ("--locate --assignment one-to-one", "--assignment"),
        ("--locate --features network", "one vector"),
        ("--locate --features dense-sift", "grid"),
        ("--locate --max-error 0", "max-error must be positive"),
        ("--locate --neighbours 0", "neighbours must be"),
    ] {
        sandbox.refuses(2, &format!("{line} {flags}"), &[phrase]);
    }
    sandbox.put("water.xyz", "1\n\nO 0 0 0\n");
    sandbox.refuses(1, "match water.xyz whole.png --locate", &["molecules", "plane"]);
    sandbox.put("g.graphml", "<graphml><graph><node id='a'/></graph></graphml>");
    sandbox.refuses(1, "match g.graphml g.graphml --locate", &["graphs", "plane"]);
}

#[test]
fn plain_match_gives_its_rows_as_json() {
    let sandbox = with_pictures();
    let line = "match part.png whole.png --max-points 9";
    let rows = table(&sandbox.ok(line).out);
    let answer = sandbox.json(line);
    assert_eq!(answer["links"], 9);
    for (key, cell) in rows[0].iter().zip(&rows[9]) {
        assert_eq!(real(&answer["rows"][8][key]), cell.parse::<f64>().unwrap());
    }
}
