//! Networks in folders, whole and damaged.

use std::fs;

use serde_json::{Value, json};
use setkern_network::{Error, Network};
use sha2::{Digest, Sha256};
use tempfile::tempdir;

use crate::fixtures::{CONFIG, WEIGHTS, open, path, pattern, tiny};

fn open_files(files: &[(&str, &[u8])]) -> Result<Network, Error> {
    let folder = tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    open(folder.path())
}

fn with_weights(weights: &[u8]) -> Result<Network, Error> {
    open_files(&[(CONFIG, &tiny(CONFIG)), (WEIGHTS, weights)])
}

fn with_field(field: &str, value: Value) -> Result<Network, Error> {
    let mut config: Value = serde_json::from_slice(&tiny(CONFIG)).unwrap();
    config[field] = value;
    open_files(&[(CONFIG, config.to_string().as_bytes()), (WEIGHTS, &tiny(WEIGHTS))])
}

/// The tiny network's weights, after a change to one tensor's entry in the header or to its values.
fn edited(tensor: &str, edit: impl FnOnce(&mut Value, &mut [[u8; 4]])) -> Vec<u8> {
    let mut file = tiny(WEIGHTS);
    let (length, rest) = file.split_first_chunk_mut().unwrap();
    let (header, data) = rest.split_at_mut(u64::from_le_bytes(*length) as usize);
    let mut header: Value = serde_json::from_slice(header).unwrap();
    let [start, end] = serde_json::from_value(header[tensor]["data_offsets"].clone()).unwrap();
    edit(&mut header[tensor], data[start..end].as_chunks_mut().0);
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

#[track_caller]
fn assert_says(error: &Error, words: &str) {
    let message = error.to_string();
    assert!(message.contains(words), "{message}");
    assert!(message.ends_with("give it as --network FOLDER"), "{message}");
}

#[track_caller]
fn assert_damaged(result: Result<Network, Error>, words: &str) {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::Weights { .. }), "{error}");
    assert_says(&error, words);
}

#[test]
fn a_network_knows_its_folder_and_digest() {
    let folder = path("tiny").canonicalize().unwrap();
    let digest: String = Sha256::digest(tiny(WEIGHTS)).iter().map(|b| format!("{b:02x}")).collect();
    for name in ["", "/", "/model.safetensors", "/config.json"] {
        let network = Network::open(&format!("tests/fixtures/tiny{name}")).unwrap();
        assert_eq!(network.folder(), Some(&*folder));
        assert_eq!(network.digest(), digest);
        assert!(format!("{network:?}").len() < 500);
    }
}

#[test]
fn another_file_is_not_a_folder() {
    let error = open(path("tokens.json")).unwrap_err();
    assert!(matches!(error, Error::NotAFolder { .. }));
    assert_says(&error, "is a file");
}

#[test]
fn a_missing_file_is_named() {
    for (present, absent) in [(CONFIG, WEIGHTS), (WEIGHTS, CONFIG)] {
        let error = open_files(&[(present, &tiny(present))]).unwrap_err();
        assert!(matches!(error, Error::MissingFile { file, .. } if file == absent));
        assert_says(&error, &format!("has no {absent}"));
    }
}

#[test]
fn another_kind_of_model_is_refused() {
    for (model_type, words) in [(json!("vit"), "'vit'"), (json!(null), "'unknown'")] {
        let error = with_field("model_type", model_type).unwrap_err();
        assert!(matches!(error, Error::NotDinov2 { .. }));
        assert_says(&error, words);
    }
}

#[test]
fn absurd_configurations_are_refused() {
    for (field, values) in [
        ("hidden_size", json!([0, 17, 1_u64 << 40])),
        ("num_hidden_layers", json!([0, u64::MAX])),
        ("num_attention_heads", json!([0, 3, 4096])),
        ("patch_size", json!([0, 1, 1000])),
        ("image_size", json!([0, 13, u64::MAX])),
        ("mlp_ratio", json!([0, -4, 1e300])),
        ("layer_norm_eps", json!([0, -1, 1e30])),
        ("num_channels", json!([1])),
        ("hidden_act", json!(["relu"])),
    ] {
        for value in values.as_array().unwrap() {
            let error = with_field(field, value.clone()).unwrap_err();
            assert!(matches!(error, Error::Config { .. }), "{error}");
            assert_says(&error, field);
        }
    }
}

#[test]
fn malformed_configurations_are_refused() {
    assert_says(&open_files(&[(CONFIG, b"<html>")]).unwrap_err(), "not JSON");
    assert_says(&open_files(&[(CONFIG, b"[]")]).unwrap_err(), "not a DINOv2");
    let bare = open_files(&[(CONFIG, br#"{"model_type": "dinov2"}"#)]);
    assert_says(&bare.unwrap_err(), "missing field `hidden_size`");
    assert_says(&with_field("patch_size", json!(-14)).unwrap_err(), "-14");
}

#[test]
fn truncated_weights_are_refused() {
    let whole = tiny(WEIGHTS);
    for length in [0, 5, 100, whole.len() / 2, whole.len() - 1] {
        assert_damaged(with_weights(&whole[..length]), "cut short");
    }
    assert_damaged(with_weights(&[255; 64]), "not in the safetensors format");
}

#[test]
fn a_git_lfs_pointer_is_recognised() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 88249960\n";
    assert_damaged(with_weights(pointer), "Git LFS pointer");
}

#[test]
fn weights_must_fit_the_configuration() {
    assert_damaged(with_field("num_hidden_layers", json!(3)), "encoder.layer.2.norm1.weight is");
    assert_damaged(with_field("use_swiglu_ffn", json!(true)), "weights_in.weight is missing");
    assert_damaged(with_field("hidden_size", json!(8192)), "has the shape [1, 1, 16]");
    assert_damaged(with_field("image_size", json!(518)), "calls for [1, 1370, 16]");
}

#[test]
fn weights_must_be_finite_floats() {
    let integers = edited("layernorm.bias", |entry, _| entry["dtype"] = json!("I32"));
    assert_damaged(with_weights(&integers), "layernorm.bias holds I32");
    for bad in [f32::NAN, f32::NEG_INFINITY] {
        let weights = edited("layernorm.bias", |_, values| values[3] = bad.to_le_bytes());
        assert_damaged(with_weights(&weights), "layernorm.bias holds NaN or infinity");
    }
}

#[test]
fn an_overflow_is_an_error() {
    let huge = edited("encoder.layer.0.norm1.weight", |_, all| all.fill(f32::MAX.to_le_bytes()));
    let error = with_weights(&huge).unwrap().token(&pattern(30, 30, 3)).unwrap_err();
    assert!(matches!(error, Error::Run { .. }), "{error}");
}
