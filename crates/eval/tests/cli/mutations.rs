//! Cut and mutated models, fits, shards, checkpoints and configurations: an error or a result,
//! never a panic.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use setkern_eval::classifier::Model;
use setkern_io::Archive;
use setkern_pipeline::{Checkpoint, Corpus, Fit, Options, Run, merge};

use crate::sandbox::Sandbox;

const MODELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/models");

fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{:.2000}", failure.to_string()));
}

/// `good`, cut short or with a few bytes replaced. Half of the changes fall near the start.
fn spoilt(good: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let patch =
        prop::collection::vec(prop_oneof![any::<u8>(), select(&b"0129-.,e=[]\"\n"[..])], 0..4);
    (any::<Index>(), any::<bool>(), prop::option::weighted(0.8, (0..4usize, patch))).prop_map(
        move |(at, early, edit)| {
            let mut bytes = good.clone();
            let at = at.index(if early { good.len().min(400) } else { good.len() });
            match edit {
                Some((length, patch)) => drop(bytes.splice(at..good.len().min(at + length), patch)),
                None => bytes.truncate(at),
            }
            bytes
        },
    )
}

/// The JSON pointers of all values, with only the first few items of each array.
fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    found.push(at.to_owned());
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| pointers(field, &format!("{at}/{key}"), found))
        }
        Value::Array(items) => {
            let shown = if items.iter().all(Value::is_number) { 1 } else { 10 };
            items
                .iter()
                .take(shown)
                .enumerate()
                .for_each(|(index, item)| pointers(item, &format!("{at}/{index}"), found));
        }
        _ => {}
    }
}

/// The checksum hides changes from the parsers behind it, so this writes a new one: it gives
/// `test` copies of `good` in which one value of the entry `name` is wrong.
fn resealed(good: &Path, kind: &str, name: &str, cases: u32, test: impl Fn(&Path)) {
    let sandbox = Sandbox::new();
    let mut places = Vec::new();
    let read = || Archive::read(good, kind, 1).unwrap();
    let entry: Value = read().get(name).unwrap();
    pointers(&entry, "", &mut places);
    let wrong = [json!(0), json!(1), json!(7), json!(-1.5), json!(null), json!([]), json!("x")];
    for_all(
        cases,
        (select(places), prop::option::weighted(0.8, select(wrong.to_vec()))),
        |(place, wrong)| {
            let mut archive = read();
            let mut entry = entry.clone();
            match (entry.pointer_mut(&place).unwrap(), wrong) {
                (value, Some(wrong)) => *value = wrong,
                (Value::Array(items), None) => drop(items.pop()),
                (value, None) => *value = json!({}),
            }
            archive.put(name, &entry).unwrap();
            let mut bytes = Vec::new();
            archive.write_to(&mut bytes, kind, 1).unwrap();
            sandbox.put("file", bytes);
            test(&sandbox.path("file"));
        },
    );
}

fn three_digits() -> (Sandbox, Corpus) {
    let sandbox = Sandbox::new();
    sandbox.put_digits("data", 0..1);
    let corpus = sandbox.corpus("data");
    (sandbox, corpus)
}

const FITTED: &str = "--features colour --max-points 9 --kernel pyramid";

fn fitted_options() -> Options {
    let words = Vec::from_iter(FITTED.split(' '));
    words
        .chunks(2)
        .fold(Options::default(), |options, pair| options.with(&pair[0][2..], pair[1]).unwrap())
}

#[test]
fn models() {
    let (sandbox, corpus) = three_digits();
    let predict = |path: &Path| {
        let model = Model::load(path)?;
        let scores = model.decision_values(&corpus, Run::default())?;
        assert_eq!(scores.len(), 3 * model.classes().len());
        model.probabilities(&scores)
    };
    for name in ["kernels", "landmarks"] {
        let good = Path::new(MODELS).join(format!("{name}-v1.model"));
        let expected = predict(&good).unwrap();
        for_all(300, spoilt(std::fs::read(&good).unwrap()), |bytes| {
            sandbox.put("spoilt", bytes);
            match predict(&sandbox.path("spoilt")) {
                Ok(found) => assert_eq!(found, expected),
                Err(error) => assert!(error.to_string().contains("spoilt"), "{error}"),
            }
        });
        for entry in ["fit", "classifier", "sets"] {
            let cases = if entry == "fit" { 800 } else { 150 };
            resealed(&good, "model", entry, cases, |path| {
                assert!(predict(path).iter().flatten().all(|probability| !probability.is_nan()));
            });
        }
    }
}

#[test]
fn fits() {
    let (sandbox, corpus) = three_digits();
    let options = fitted_options();
    let run = Run::default();
    let expected = sandbox.gram(&format!("data {FITTED} --fit good")).values;
    let gram = |path: &Path| Fit::shared(path, &options, &corpus, run)?.gram(&corpus, run);
    for_all(300, spoilt(sandbox.bytes("good")), |bytes| {
        sandbox.put("spoilt", bytes);
        match gram(&sandbox.path("spoilt")) {
            Ok(gram) => assert_eq!(gram.values(), expected),
            Err(error) => assert!(error.to_string().contains("spoilt"), "{error}"),
        }
    });
    resealed(&sandbox.path("good"), "fit", "fit", 300, |path| {
        assert!(gram(path).iter().all(|gram| gram.rows() == 3))
    });
}

#[test]
fn shards() {
    let (sandbox, _) = three_digits();
    for data in ["data", "data/0 --against data"] {
        let expected = sandbox.gram(&format!("{data} {FITTED}")).values;
        sandbox.ok(&format!("gram {data} {FITTED} --shard 1/1 -o good"));
        for_all(200, spoilt(sandbox.bytes("good")), |bytes| {
            sandbox.put("spoilt", bytes);
            match merge(&[sandbox.path("spoilt")]) {
                Ok(merged) => assert_eq!(merged.gram.values(), expected),
                Err(error) => assert!(error.to_string().contains("spoilt"), "{error}"),
            }
        });
        resealed(&sandbox.path("good"), "shard", "header", 200, |path| {
            assert!(
                merge(&[path]).iter().all(|merged| merged.gram.values().len() == expected.len())
            );
        });
    }
}

/// Whatever survives of a checkpoint must lead to the right matrix.
#[test]
fn checkpoints() {
    let (sandbox, corpus) = three_digits();
    let options = [fitted_options()];
    let gram = || {
        let checkpoint = Checkpoint::open(sandbox.path("work"), &options, &[&corpus])?;
        let run = Run::default().with_checkpoint(Some(&checkpoint));
        Fit::new(&options[0], &corpus, run)?.gram(&corpus, run)
    };
    let expected = gram().unwrap();
    for_all(300, spoilt(sandbox.bytes("work")), |bytes| {
        sandbox.put("work", &bytes);
        match gram() {
            Ok(gram) => assert_eq!(gram, expected),
            Err(error) => assert!(!bytes.starts_with(b"setkern-checkpoint 1\n"), "{error}"),
        }
    });
}

#[test]
fn configurations() {
    let (sandbox, _) = three_digits();
    let good = "features = \"colour\"\nmax-points = 4\nlimit = 3\ncombine = \"product\"\n[[parts]]\nbeta = [0.5]\nsectors = 2\n[[parts]]\nkernel = \"nested\"\nweight = 2\n";
    sandbox.put("c.toml", good);
    sandbox.gram("data --config c.toml");
    for_all(200, spoilt(good.into()), |bytes| {
        sandbox.put("c.toml", bytes);
        let output = sandbox.command("gram data --config c.toml -o -").output().unwrap();
        match output.status.code() {
            Some(0) => assert!(!output.stdout.is_empty()),
            Some(1 | 2) => assert!(output.stderr.starts_with(b"error: ")),
            _ => panic!("{output:?}"),
        }
    });
}
