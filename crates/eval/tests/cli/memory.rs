//! Jobs that fit in memory run, and those that do not are refused before they start.

use crate::samples::{array, doubles, savez};
use crate::sandbox::{Sandbox, assert_mentions};

/// Writes `sets.npz`: sets of the given sizes, with points spread over a square.
fn with_sets(sizes: &[usize], dim: usize) -> Sandbox {
    let points = sizes.iter().sum();
    let noise = |count: usize| (0..count).map(|at| (at as f64).powi(2).sin().abs());
    let offsets = (0..=sizes.len()).map(|end| sizes[..end].iter().sum::<usize>() as i64);
    let sandbox = Sandbox::new();
    let arrays = [
        ("offsets", array("<i8", &[sizes.len() + 1], offsets.flat_map(i64::to_le_bytes))),
        ("xy", doubles(&[points, 2], noise(2 * points))),
        ("descriptors", doubles(&[points, dim], noise(points * dim))),
    ];
    sandbox.put("sets.npz", savez(&arrays));
    sandbox
}

#[test]
fn one_large_set_is_counted_once_and_only_with_what_its_method_needs() {
    let sandbox = with_sets(&[[5000].as_slice(), &[10; 15]].concat(), 8);
    let gram = "gram sets.npz -o k.npy --threads 16";
    sandbox.ok(&format!("{gram} --memory 400M --kernel sum"));
    sandbox.ok(&format!("{gram} --memory 400M --landmarks 16 --neighbours 8"));
    sandbox.ok(&format!("{gram} --memory 90M --kernel sum --base linear"));
    let phrases = ["item 0", "5000 points", "--max-points"];
    sandbox.refuses(1, &format!("{gram} --memory 90M --kernel sum"), &phrases);
    sandbox.refuses(1, &format!("{gram} --memory 400M"), &phrases);
}

#[test]
fn matching_a_small_set_with_a_large_one_needs_no_block_of_the_large_with_itself() {
    let sandbox = with_sets(&[20_000], 8);
    sandbox.put("part.npz", with_sets(&[20], 8).bytes("sets.npz"));
    let command = "match part.npz sets.npz --neighbours 8 --threads 1 -o links.svg";
    let output = sandbox.shell(&format!("ulimit -v 900000; exec \"$0\" {command}"));
    assert!(output.status.success(), "{output:?}");
    sandbox.refuses(1, &format!("{command} --iterations 2 --memory 900M"), &["20000 points"]);
}

#[test]
fn a_limit_on_address_space_gives_a_refusal_and_no_abort() {
    let sandbox = with_sets(&[15_000, 5], 8);
    let output = sandbox
        .shell("ulimit -v 600000; exec \"$0\" gram sets.npz --kernel sum -o k.npy --threads 1");
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["15000 points", "MB of memory"]);
}

#[test]
fn the_limit_is_a_size_with_a_unit_and_may_stand_in_a_configuration() {
    let sandbox = with_sets(&[5000, 5], 8);
    for size in ["8", "lots", "-1G"] {
        sandbox.refuses(2, &format!("gram sets.npz -o k.npy --memory={size}"), &["such as 500M"]);
    }
    sandbox.put("small.toml", "memory = '0.05 GiB'\nkernel = 'sum'");
    sandbox.refuses(1, "gram sets.npz -o k.npy --config small.toml", &["of memory is available"]);
}

#[test]
fn the_spectra_of_molecules_count() {
    let sandbox = Sandbox::new();
    let molecule = "5\n\nH 0 0 0\nC 1 0 0\nN 0 1 0\nO 0 0 1\nS 1 1 1\n";
    sandbox.put("many.xyz", molecule.repeat(600));
    sandbox.refuses(1, "gram many.xyz -o k.npy --memory 80M", &["600 molecules", "--limit"]);
}

#[test]
fn the_copies_that_eigenvalues_need_are_counted() {
    let sandbox = with_sets(&[1; 2500], 2);
    sandbox.put("labels.txt", "a\nb\n".repeat(1250));
    sandbox.ok("gram sets.npz --kernel sum -o k.npy");
    sandbox.refuses(1, "check k.npy --memory 100M", &["eigenvalues", "2500 × 2500"]);
    let repairing = "--labels labels.txt --repair clip --memory 200M";
    sandbox.refuses(1, &format!("eval k.npy {repairing}"), &["repairing", "2000", "shift"]);
    sandbox.refuses(1, &format!("train sets.npz --kernel sum -o model {repairing}"), &["2500"]);
}
