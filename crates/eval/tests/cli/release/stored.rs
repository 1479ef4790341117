//! Files that the release stored open whole, and their jobs can be finished.

use serde_json::Value;
use setkern_pipeline::{Checkpoint, Fit, Options, Run};
use sha2::{Digest, Sha256};

use super::{answers, assert_same_matrix, released};
use crate::sandbox::{Sandbox, assert_close, table};

/// Each job's name, arguments and matrix.
fn jobs(name: &str) -> impl Iterator<Item = (String, String, Value)> {
    answers(name)
        .into_iter()
        .map(|(name, job)| (name, job[0].as_str().unwrap().to_owned(), job[1].clone()))
}

fn fits(sandbox: &Sandbox) -> Vec<String> {
    sandbox.listing().into_iter().filter(|name| name.ends_with(".fit")).collect()
}

/// Shards merge only if their data, options and fit have the same digests.
#[test]
fn a_released_shard_merges_with_one_computed_now() {
    let sandbox = released();
    let released_fits = fits(&sandbox);
    for (name, job, expected) in jobs("shards") {
        sandbox.ok(&format!("gram {job} --shard 2/2 -o second"));
        assert_eq!(fits(&sandbox), released_fits, "{job} did not find its fit");
        sandbox.ok(&format!("merge {name}.shard second -o merged.npy"));
        assert_same_matrix(&sandbox.matrix("merged.npy").values, &expected, &job);
    }
}

#[test]
fn a_released_checkpoint_resumes_to_the_released_matrix() {
    let sandbox = released();
    for (name, job, expected) in jobs("checkpoints") {
        let found = sandbox.gram(&format!("{job} --checkpoint {name}.checkpoint"));
        assert_same_matrix(&found.values, &expected, &job);
    }
}

/// Halves the values of a checkpoint's last whole record, which is a tile, and seals it again.
fn halve_last_tile(file: &mut [u8]) {
    let mut last = 0..0;
    let mut start = file.iter().position(|&byte| byte == b'\n').unwrap() + 1;
    loop {
        let length = u64::from_le_bytes(file[start + 32..][..8].try_into().unwrap()) as usize;
        if start + 72 + length > file.len() {
            break;
        }
        last = start..start + 40 + length;
        start = last.end + 32;
    }
    // The key, the length and the tile's four corners come before its values.
    for bytes in file[last.start + 72..last.end].as_chunks_mut().0 {
        *bytes = (0.5 * f64::from_le_bytes(*bytes)).to_le_bytes();
    }
    let seal = Sha256::digest(&file[last.clone()]);
    file[last.end..][..32].copy_from_slice(&seal);
}

/// A job that started afresh would give the right matrix too, but not these planted values.
#[test]
fn the_tiles_of_a_released_checkpoint_are_not_computed_again() {
    let sandbox = released();
    for (name, job, _) in jobs("checkpoints") {
        let mut file = sandbox.bytes(&format!("{name}.checkpoint"));
        halve_last_tile(&mut file);
        sandbox.put("planted", file);
        let planted = sandbox.gram(&format!("{job} --checkpoint planted")).values[0];
        let honest = sandbox.gram(&format!("{job} --checkpoint {name}.checkpoint")).values[0];
        assert!(planted < 0.9999 * honest, "{job}: {planted} and {honest}");
    }
}

/// A fit that was computed again would be appended.
#[test]
fn the_fit_of_a_released_checkpoint_is_not_computed_again() {
    let sandbox = released();
    let columns = sandbox.corpus("many-idx3-ubyte");
    let rows = sandbox.corpus("pictures/discs/0.ppm");
    let mut options = Options::default();
    for (name, value) in [
        ("features", "colour"),
        ("max_points", "4"),
        ("kernel", "cdk-paper"),
        ("gram_norm", "none"),
    ] {
        options = options.with(name, value).unwrap();
    }
    let path = sandbox.path("cdk-paper.checkpoint");
    let checkpoint =
        Checkpoint::open(&path, std::slice::from_ref(&options), &[&columns, &rows]).unwrap();
    assert!(!checkpoint.is_empty());
    let size = path.metadata().unwrap().len();
    Fit::new(&options, &columns, Run::default().with_checkpoint(Some(&checkpoint))).unwrap();
    assert_eq!(path.metadata().unwrap().len(), size);
}

/// Among them are the predictions of a model that was trained on VLFeat's files.
#[test]
fn commands_print_their_released_tables() {
    let sandbox = released();
    for (line, expected) in answers("tables") {
        let found = table(&sandbox.ok(&line).out);
        let expected = table(expected.as_str().unwrap());
        assert_eq!((&found[0], found.len()), (&expected[0], expected.len()), "{line}");
        for (found, expected) in found.concat().iter().zip(&expected.concat()) {
            match (found.parse(), expected.parse()) {
                (Ok(found), Ok(expected)) => assert_close(&[found], &[expected], 1e-4),
                _ => assert_eq!(found, expected, "{line}"),
            }
        }
    }
}
