//! The released flags and JSON keys are all still there. More may have joined them.

use serde_json::{Value, json};

use super::{answers, recorded, released};
use crate::sandbox::{Sandbox, real};

/// The parser checks each flag and its value as it comes to it, and stops at `--help`.
#[test]
fn every_released_flag_and_choice_is_accepted() {
    let sandbox = Sandbox::new();
    for line in recorded("flags.txt").lines() {
        sandbox.ok(&format!("{line} --help"));
    }
    for wrong in ["eval --gone", "eval --kernel=gone", "eval --tune=2", "predict --kernel=cdk"] {
        sandbox.exits(2, &format!("{wrong} --help"));
    }
}

/// The first place where `found` lacks or contradicts `expected`, whose nulls stand for any value.
/// The SVMs stop at a tolerance, so their numbers are compared to three digits.
fn breach(found: &Value, expected: &Value) -> Option<String> {
    match (found, expected) {
        (_, Value::Null) => None,
        (Value::Object(found), Value::Object(expected)) => {
            expected.iter().find_map(|(key, expected)| match found.get(key) {
                Some(found) => Some(format!(".{key}{}", breach(found, expected)?)),
                None => Some(format!(".{key} is missing")),
            })
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            let mut pairs = found.iter().zip(expected).enumerate();
            pairs.find_map(|(at, pair)| Some(format!("[{at}]{}", breach(pair.0, pair.1)?)))
        }
        (Value::Number(_), Value::Number(number))
            if number.is_f64()
                && (real(found) - real(expected)).abs() <= 1e-3 * real(expected).abs() =>
        {
            None
        }
        _ => (found != expected).then(|| format!(" is {found}, but the release gave {expected}")),
    }
}

#[test]
fn json_output_has_every_released_key_and_value() {
    let sandbox = released();
    for (line, expected) in answers("reports") {
        assert_eq!(breach(&sandbox.json(&line), &expected), None, "{line}");
    }
}

#[test]
fn a_new_key_is_no_breach_but_a_lost_key_or_another_value_is() {
    let expected = json!({ "rows": [{ "eer": 0.5, "seconds": null }] });
    let check = |row| breach(&json!({ "rows": [row] }), &expected);
    assert_eq!(check(json!({ "eer": 0.5, "seconds": 2, "new": 1 })), None);
    assert_eq!(check(json!({ "eer": 0.5 })).unwrap(), ".rows[0].seconds is missing");
    assert!(check(json!({ "eer": 0.51, "seconds": 2 })).unwrap().starts_with(".rows[0].eer is"));
}
