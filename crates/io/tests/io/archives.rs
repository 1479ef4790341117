use std::path::Path;

use safetensors::{Dtype, SafeTensors};
use serde_json::{Value, json};
use setkern_io::{Archive, Error};

use crate::samples::assert_refused;

fn contents() -> Value {
    let long = |value: fn(u32) -> Value| Vec::from_iter((0..100).map(value));
    json!({
        "name": "oak",
        "short": [0.1, 2.0],
        "counts": long(|k| json!(u64::MAX - u64::from(k))),
        "nested": [{ "singles": long(|k| json!(k as f32 / 7.0)) }],
        "doubles": long(|k| json!(f64::from(k) / 7.0)),
        "signed": long(|k| json!(50 - i64::from(k))),
    })
}

fn sample(version: u32) -> Vec<u8> {
    let (mut archive, mut bytes) = (Archive::default(), Vec::new());
    archive.put("tree", &contents()).unwrap();
    archive.extend("a", &[1.0f32, 2.0]);
    archive.extend("a", &[3.0f32]);
    archive.extend::<f64>("empty", &[]);
    archive.write_to(&mut bytes, "sample", version).unwrap();
    bytes
}

fn read(bytes: &[u8], kind: &str) -> Result<Archive, Error> {
    Archive::from_bytes(bytes, Path::new("stored"), kind, 2)
}

#[test]
fn values_and_tensors_come_back_exactly() {
    let archive = read(&sample(1), "sample").unwrap();
    assert_eq!(archive.get::<Value>("tree").unwrap(), contents());
    assert_eq!(archive.tensor::<f32>("a").unwrap(), [1.0, 2.0, 3.0]);
    assert!(archive.tensor::<f64>("empty").unwrap().is_empty());
    assert_refused(archive.tensor::<f64>("a"), &["stored", "no F64 tensor a"]);
    assert_refused(archive.get::<String>("absent"), &["stored", "absent"]);
}

#[test]
fn putting_a_name_again_replaces_its_value() {
    let (mut twice, mut once) = (read(&sample(1), "sample").unwrap(), Archive::default());
    twice.put("tree", &contents()).unwrap();
    assert_eq!(twice.digest(), read(&sample(1), "sample").unwrap().digest());
    once.put("row", &vec![1u64; 70]).unwrap();
    once.put("row", &vec![0.5; 80]).unwrap();
    assert_eq!(once.get::<Vec<f64>>("row").unwrap(), [0.5; 80]);
}

#[test]
fn it_is_a_reproducible_safetensors_file() {
    let bytes = sample(1);
    assert_eq!(bytes, sample(1));
    let file = SafeTensors::deserialize(&bytes).unwrap();
    let dtypes = ["tree.counts", "tree.nested.0.singles", "tree.doubles"]
        .map(|name| file.tensor(name).unwrap().dtype());
    assert_eq!(dtypes, [Dtype::U64, Dtype::F32, Dtype::F64]);
}

#[test]
fn another_kind_and_a_later_version_are_told_from_damage() {
    assert!(read(&sample(2), "sample").is_ok());
    assert_refused(read(&sample(3), "sample"), &["version 3", "up to version 2"]);
    assert_refused(read(&sample(1), "model"), &["expected a setkern model", "setkern-sample"]);
    assert_refused(read(b"\x02\0\0\0\0\0\0\0{}", "model"), &["no setkern metadata"]);
}

#[test]
fn every_cut_and_every_flipped_bit_is_noticed() {
    let good = sample(2);
    for at in 0..good.len() {
        assert_refused(read(&good[..at], "sample"), &["stored", "damaged"]);
        let mut bytes = good.clone();
        bytes[at] ^= 1 << (at % 8);
        assert_refused(read(&bytes, "sample"), &["stored"]);
    }
}
