//! Calibration recovers known probabilities and survives degenerate scores.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_eval::{Calibration, Labels};

use crate::{assert_close, assert_refused};

fn one_tag(tagged: impl IntoIterator<Item = bool>) -> Labels {
    let items = tagged.into_iter().map(|tagged| if tagged { vec![0] } else { vec![] });
    Labels::multi(vec!["tag".into()], items.collect()).unwrap()
}

#[test]
fn recovers_the_probabilities_that_made_the_labels() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let truth = |f: f64| 1.0 / (1.0 + (1.0 - 2.0 * f).exp());
    let scores: Vec<f64> = (0..20_000).map(|_| rng.random_range(-2.0..3.0)).collect();
    let tagged: Vec<bool> = scores.iter().map(|&f| rng.random_bool(truth(f))).collect();
    let sigmoid = Calibration::fit(&scores, &one_tag(tagged.clone())).unwrap();
    let pairs: Vec<f64> = scores.iter().flat_map(|&f| [0.5, f]).collect();
    let softmax = Calibration::fit(
        &pairs,
        &Labels::from_ids(&Vec::from_iter(tagged.into_iter().map(i64::from))),
    )
    .unwrap();
    for f in [-1.0, 0.0, 0.7, 2.0] {
        assert_close(&sigmoid.probabilities(&[f]).unwrap(), &[truth(f)], 0.015);
        assert_close(
            &softmax.probabilities(&[0.5, f]).unwrap(),
            &[1.0 - truth(f), truth(f)],
            0.015,
        );
    }
}

#[test]
fn separable_or_constant_scores_give_the_softened_targets() {
    let labels = one_tag([true, true, false, false]);
    for size in [1e-100, 1.0, 1e100] {
        let sigmoid = Calibration::fit(&[size, size, -size, -size], &labels).unwrap();
        assert_close(&sigmoid.probabilities(&[size]).unwrap(), &[0.75], 1e-6);
        let softmax =
            Calibration::fit(&[size, 0.0, 0.0, size], &Labels::from_ids(&[0, 1])).unwrap();
        assert_close(&softmax.probabilities(&[size, 0.0]).unwrap(), &[0.75, 0.25], 1e-6);
    }
    let absent = Calibration::fit(&[-1.0; 8], &one_tag([false; 8])).unwrap();
    assert_close(&absent.probabilities(&[-1.0]).unwrap(), &[0.1], 1e-6);
}

#[test]
fn keeps_the_ranking_even_of_misleading_scores() {
    let calibration = Calibration::fit(&[0.0, 1.0, 1.0, 0.0], &Labels::from_ids(&[0, 1])).unwrap();
    let p = calibration.probabilities(&[0.2, 0.1]).unwrap();
    assert!(p[0] > p[1] && p[0] < 0.51);
    assert_refused(calibration.probabilities(&[0.0]), "expected 2");
    assert_refused(calibration.probabilities(&[0.0, f64::NAN]), "NaN");
}

#[test]
fn survives_storage_unless_damaged() {
    let calibration = Calibration::fit(&[1.0, -1.0], &one_tag([true, false])).unwrap();
    let load = serde_json::from_str::<Calibration>;
    let stored = serde_json::to_string(&calibration).unwrap();
    assert_eq!(load(&stored).unwrap(), calibration);
    assert!(load(r#"{"softmax": {"classes": 2, "slope": 1.0}}"#).is_ok());
    for damaged in [
        r#"{"softmax": {"classes": 2, "slope": -1.0}}"#,
        r#"{"sigmoids": []}"#,
        r#"{"sigmoids": [[1.0]]}"#,
    ] {
        assert!(load(damaged).is_err(), "{damaged}");
    }
}

#[test]
fn a_tag_that_scores_below_chance_gets_its_prior() {
    let misled = Calibration::fit(&[-1.0, 1.0, 0.9, 0.8], &one_tag([true, false, false, false]));
    let misled = misled.unwrap();
    for score in [-1.0, 1.0] {
        assert_close(&misled.probabilities(&[score]).unwrap(), &[1.0 / 3.0], 1e-12);
    }
}
