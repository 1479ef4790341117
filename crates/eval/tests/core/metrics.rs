//! ROC figures and accuracy against worked examples and their definitions.

use proptest::prelude::*;
use setkern_eval::{Confusion, Labels, Roc, accuracy, best_class};

use crate::{assert_close, assert_refused, seeded};

fn roc(positives: &[f64], negatives: &[f64]) -> Roc {
    let sides = [vec![true; positives.len()], vec![false; negatives.len()]].concat();
    Roc::new(&[positives, negatives].concat(), &sides).unwrap()
}

#[test]
fn equal_error_rates_of_worked_examples() {
    let examples: [(&[f64], &[f64], [f64; 2]); 8] = [
        (&[1.0, 1.0], &[1.0, 1.0], [0.5, 1.0]),
        (&[3.0], &[0.0, 1.0, 2.0, 4.0], [0.25, 3.25]),
        (&[2.0, 3.0, 5.0], &[1.0, 4.0], [0.5, 3.5]),
        (&[2.0, 2.0, 3.0], &[1.0, 2.0], [2.0 / 7.0, 17.0 / 7.0]),
        (&[1.0, 2.0], &[3.0, 4.0], [1.0, 2.5]),
        (&[3.0, 4.0], &[1.0, 2.0], [0.0, 2.5]),
        (&[0.0], &[-0.0], [0.5, 0.0]),
        (&[f64::INFINITY], &[f64::NEG_INFINITY], [0.0, 0.0]),
    ];
    for (positives, negatives, expected) in examples {
        let eer = roc(positives, negatives).eer();
        assert_close(&[eer.rate, eer.threshold], &expected, 1e-12);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn ties_count_alike_in_any_order(
        (items, shuffled) in prop::collection::vec((0..5_u8, any::<bool>()), 0..40).prop_flat_map(|mut items| {
            items.extend([(2, true), (2, false)]);
            (Just(items.clone()), Just(items).prop_shuffle())
        })
    ) {
        let side = |side| Vec::from_iter(items.iter().filter(|item| item.1 == side).map(|item| f64::from(item.0)));
        let (positives, negatives) = (side(true), side(false));
        let (scores, sides): (Vec<f64>, Vec<bool>) = shuffled.iter().map(|&(s, side)| (f64::from(s), side)).unzip();
        let curve = Roc::new(&scores, &sides)?;
        prop_assert_eq!(curve.eer(), roc(&positives, &negatives).eer());
        assert_close(&[curve.eer().rate + roc(&negatives, &positives).eer().rate], &[1.0], 1e-12);

        let from = |scores: &[f64], least: f64| scores.iter().filter(|&&s| s >= least).count() as f64;
        let wins: f64 = negatives.iter().map(|&s| (from(&positives, s) + from(&positives, s + 0.5)) / 2.0).sum();
        let precision: f64 = positives.iter().map(|&s| from(&positives, s) / from(&scores, s)).sum();
        let expected = [wins / (positives.len() * negatives.len()) as f64, precision / positives.len() as f64];
        assert_close(&[curve.auc(), curve.average_precision()], &expected, 1e-12);
    }
}

#[test]
fn a_curve_needs_numbers_and_both_sides() {
    assert_refused(Roc::new(&[0.0, f64::NAN], &[true, false]), "item 1 is NaN");
    assert_refused(Roc::new(&[0.0, 1.0], &[true, true]), "not 2 and 0");
    assert_refused(Roc::new(&[], &[]), "not 0 and 0");
    assert_refused(Roc::new(&[0.0], &[true, false]), "expected 1 labels");
}

#[test]
fn accuracy_of_single_and_multiple_labels() {
    let scores = [1.0, -1.0, -0.2, -0.5, 0.1, 0.3];
    let single = Labels::from_ids(&[7, 42, 42]);
    assert_eq!(accuracy(&scores, &single), Ok(2.0 / 3.0));
    assert_eq!(Confusion::new(&scores, &single).unwrap().counts(), [1, 0, 1, 1]);
    let multi = Labels::from_name_lists(&[vec!["sea"], vec![], vec!["sky"]]);
    assert_eq!(accuracy(&scores, &multi), Ok(5.0 / 6.0));
    assert_refused(Confusion::new(&scores, &multi), "single-label");
    assert_refused(accuracy(&scores[1..], &single), "3 × 2");
    assert_refused(accuracy(&[f64::NAN; 6], &single), "NaN");
    assert_eq!(best_class(&[f64::NAN, 2.0, 2.0]), Some(1));
}
