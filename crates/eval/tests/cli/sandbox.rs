//! A temporary folder to run the binary in.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use setkern_io::{Dataset, Matrix};
use setkern_pipeline::Corpus;

pub const BINARY: &str = env!("CARGO_BIN_EXE_setkern");

pub struct Sandbox(tempfile::TempDir);

/// What a command printed.
pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// The names at the top of the folder, sorted.
    pub fn listing(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The binary with the arguments in `line`, which is split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command
    }

    /// Runs a shell script in which `"$0"` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Output {
        Command::new("sh").args(["-c", script, BINARY]).current_dir(self.0.path()).output().unwrap()
    }

    #[track_caller]
    pub fn exits(&self, status: i32, line: &str) -> Printed {
        let output = self.command(line).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(status), "setkern {line}\n{out}{err}");
        Printed { out, err }
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Printed {
        self.exits(0, line)
    }

    /// Expects a refusal that has all the `phrases`, and no results.
    #[track_caller]
    pub fn refuses(&self, status: i32, line: &str, phrases: &[&str]) {
        let printed = self.exits(status, line);
        assert_mentions(&printed.err, phrases);
        assert_eq!(printed.out, "", "setkern {line}");
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json")).out).unwrap()
    }

    /// The rows of `eval`.
    #[track_caller]
    pub fn results(&self, arguments: &str) -> Vec<Value> {
        self.json(&format!("eval {arguments}"))["results"].as_array().unwrap().clone()
    }

    /// The matrix that `gram` writes.
    #[track_caller]
    pub fn gram(&self, arguments: &str) -> Matrix {
        self.ok(&format!("gram {arguments} -o gram.npy"));
        self.matrix("gram.npy")
    }

    pub fn matrix(&self, name: &str) -> Matrix {
        setkern_io::read_matrix(self.path(name)).unwrap()
    }

    /// The items of a data set, as the libraries take them.
    pub fn corpus(&self, name: &str) -> Corpus {
        Corpus::new(Dataset::open(self.path(name), &Default::default()).unwrap().items)
    }

    /// The score file that `eval` writes.
    #[track_caller]
    pub fn scores(&self, arguments: &str) -> Vec<Vec<String>> {
        self.ok(&format!("eval {arguments} --scores scores.csv"));
        table(&self.text("scores.csv"))
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, phrases: &[&str]) {
    let missing: Vec<_> = phrases.iter().filter(|phrase| !text.contains(**phrase)).collect();
    assert!(missing.is_empty(), "{missing:?} not in:\n{text:.3000}");
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "value {at} is {found}, not {expected}");
    }
}

/// All rows of CSV text, the header too. They must be equally long.
pub fn table(text: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.into_records().map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

/// The numbers of rows of scores or predictions, which follow two other columns.
pub fn numbers(rows: &[Vec<String>]) -> Vec<f64> {
    rows.iter().flat_map(|row| &row[2..]).map(|cell| cell.parse().unwrap()).collect()
}

#[track_caller]
pub fn real(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
