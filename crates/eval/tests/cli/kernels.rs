//! Every descriptor with every kernel, extreme options, and threads.

use setkern_io::Picture;

use crate::samples::{DIGITS, digit};
use crate::sandbox::{Sandbox, assert_close, assert_mentions, real};

const FEATURES: [&str; 5] = ["sift", "dense-sift", "shape-context", "self-similarity", "colour"];
const KERNELS: [&str; 6] = ["cdk", "cdk-paper", "sum", "match", "pyramid", "nested"];

#[test]
fn every_descriptor_runs_with_every_kernel() {
    let sandbox = Sandbox::new();
    for (channel, class) in [0, 1, 7].into_iter().enumerate() {
        for index in 0..8 {
            let tint =
                |level: u8| [0, 1, 2].map(|own| if own == channel { level } else { level / 2 });
            let pixels = digit(class, index).into_pixels().into_iter().flat_map(tint).collect();
            sandbox.put(
                &format!("data/{class}/{index}.png"),
                Picture::rgb(28, 28, pixels).unwrap().to_png().unwrap(),
            );
        }
    }
    let lists = format!("--features {} --kernel {}", FEATURES.join(","), KERNELS.join(","));
    let rows = sandbox.results(&format!("data --folds 2 --max-points 36 {lists}"));
    assert_eq!(rows.len(), 30);
    for (row, at) in rows.iter().zip(0..) {
        let (features, kernel) = (FEATURES[at / 6], KERNELS[at % 6]);
        assert_eq!([&row["options"]["features"], &row["options"]["kernel"]], [features, kernel]);
        assert!(real(&row["auc"]) > 0.65, "{features} with {kernel}: {}", row["auc"]);
    }
}

#[test]
fn every_kernel_but_match_is_positive_semidefinite() {
    let sandbox = Sandbox::new();
    let data = format!("{DIGITS} --limit 100 --features sift --max-points 12");
    for kernel in KERNELS {
        let base = if kernel == "match" { "--base linear" } else { "" };
        sandbox.gram(&format!("{data} --kernel {kernel} {base}"));
        let verdict = &sandbox.json("check gram.npy")["verdict"];
        assert_eq!(verdict == "indefinite", kernel == "match", "{kernel} is {verdict}");
    }
}

#[test]
fn what_cannot_work_is_refused_with_the_reason() {
    let sandbox = Sandbox::with_digits();
    sandbox.ok("extract data -o sets.npz");
    let cases = [
        ("eval sets.npz --features colour --kernel nested", "needs pictures"),
        ("eval data --kernel match --landmarks 16", "only cdk and the gaussian sum"),
        ("eval data --kernel sum --base hi --landmarks 16", "gaussian"),
        ("eval data --iterations 2 --landmarks 16", "iteration"),
        ("eval data --landmarks 16 --repair clip", "needs no repair"),
        ("eval data --kernel pyramid --codebook 16", "its own vocabulary"),
        ("eval data --features colour --kernel nested --codebook 16", "512 fixed colours"),
        ("eval data --kernel nested --codebook 0", "needs a codebook"),
        ("eval data --kernel nested --branching 5", "4 or 9"),
        ("match data/0/0.png data/0/1.png --kernel pyramid", "whole sets"),
    ];
    for (line, reason) in cases {
        sandbox.refuses(2, line, &[reason]);
    }
}

#[test]
fn a_huge_alpha_over_a_tiny_beta_gives_finite_values_and_a_warning() {
    let sandbox = Sandbox::with_digits();
    let options = "data --features dense-sift --alpha 1000 --beta 0.001";
    for (kernel, warning) in [("cdk", "nearly the identity"), ("cdk-paper", "underflows")] {
        let printed = sandbox.ok(&format!("gram {options} --kernel {kernel} -o k.npy"));
        assert_mentions(&printed.err, &[warning, "--alpha"]);
        assert!(sandbox.matrix("k.npy").values.iter().all(|value| (0.0..=1.0).contains(value)));
    }
    let printed = sandbox.ok(&format!("eval {options} --kernel cdk,cdk-paper --report r.html"));
    assert!(!printed.out.contains("NaN"), "{}", printed.out);
    assert_mentions(&sandbox.text("r.html"), &["nearly the identity", "underflows"]);
}

#[test]
fn a_rectangle_holds_the_entries_of_the_square() {
    let sandbox = Sandbox::with_digits();
    let square = sandbox.gram("data --features dense-sift");
    let rectangle = sandbox.gram("data/0 --against data --features dense-sift");
    assert_eq!((rectangle.rows, rectangle.columns), (6, 18));
    assert_close(&rectangle.values, &square.values[..6 * 18], 1e-5);
}

#[test]
fn extracted_keypoints_give_the_kernel_of_their_pictures() {
    let sandbox = Sandbox::with_digits();
    sandbox.ok("extract data -o sets.npz --features shape-context --max-points 20");
    for kernel in ["cdk", "nested --codebook 8"] {
        assert_eq!(
            sandbox.scores(&format!("sets.npz --kernel {kernel}")),
            sandbox.scores(&format!(
                "data --features shape-context --max-points 20 --kernel {kernel}"
            ))
        );
    }
}

#[test]
fn one_thread_and_two_give_the_same_bits() {
    let sandbox = Sandbox::new();
    let data = format!("{DIGITS} --limit 50 --features shape-context --max-points 16");
    let others = ["cdk --landmarks 32", "cdk --codebook 16", "cdk --tolerance 0.01"];
    for kernel in KERNELS.iter().chain(&others) {
        let [one, two] = [1, 2].map(|threads| {
            let options = format!("{data} --kernel {kernel} --threads {threads}");
            sandbox.ok(&format!("train {options} -o model"));
            (sandbox.gram(&options), sandbox.scores(&options), sandbox.bytes("model"))
        });
        assert!(one == two, "{kernel}");
    }
}

#[test]
fn keypoints_of_another_descriptor_are_refused() {
    let sandbox = Sandbox::with_digits();
    sandbox.ok("extract data --features shape-context --max-points 16 -o shape.npz");
    sandbox.ok("extract data --features self-similarity --max-points 16 -o other.npz");
    let both = ["shape-context", "self-similarity"];
    sandbox.refuses(1, "gram other.npz --against shape.npz -o gram.npy", &both);
    for source in ["shape.npz", "shape.npz --landmarks 16", "data --features shape-context"] {
        sandbox.ok(&format!("train {source} --max-points 16 -o model"));
        sandbox.ok("predict model shape.npz");
        sandbox.refuses(1, "predict model other.npz", &both);
    }
}

#[test]
fn landmarks_that_no_point_is_near_get_a_warning() {
    let sandbox = Sandbox::with_digits();
    let options = "data --features dense-sift --alpha 1000 --beta 0.001 --landmarks 16";
    for line in [format!("eval {options}"), format!("gram {options} -o gram.npy")] {
        let warned = sandbox.ok(&line).err;
        assert_mentions(&warned, &["near any landmark", "raise --beta"]);
        assert!(!warned.contains("lower --beta"), "{warned}");
    }
}
