//! What setkern 0.1.0 stored, printed and accepted, all of which must still hold.
//!
//! See `fixtures/release/README.md`. A failure here is a broken promise to users, so mend the
//! code and leave the fixtures as they are.

mod interface;
mod numbers;
mod stored;

use std::path::Path;

use serde_json::{Map, Value};

use crate::sandbox::{Sandbox, real};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/release");

/// A sandbox with a copy of all the fixtures.
fn released() -> Sandbox {
    fn copy(sandbox: &Sandbox, folder: &Path) {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                copy(sandbox, &path);
            } else {
                let name = path.strip_prefix(FOLDER).unwrap().to_str().unwrap();
                sandbox.put(name, std::fs::read(&path).unwrap());
            }
        }
    }
    let sandbox = Sandbox::new();
    copy(&sandbox, Path::new(FOLDER));
    sandbox
}

fn recorded(name: &str) -> String {
    let text = std::fs::read_to_string(format!("{FOLDER}/answers/{name}")).unwrap();
    assert!(text.lines().count() > 2, "{name} is empty");
    text
}

/// What the release answered, by the question.
fn answers(name: &str) -> Map<String, Value> {
    serde_json::from_str(&recorded(&format!("{name}.json"))).unwrap()
}

/// Each entry must agree to four digits, however small it is. Single precision and another
/// processor's order of summation leave five.
#[track_caller]
fn assert_same_matrix(found: &[f64], expected: &Value, job: &str) {
    let expected = Vec::from_iter(expected.as_array().unwrap().iter().map(real));
    assert_eq!(found.len(), expected.len(), "{job}");
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        let is_close = (found - expected).abs() <= 1e-4 * expected.abs();
        assert!(is_close, "{job}: entry {at} is {found}, but the release gave {expected}");
    }
}
