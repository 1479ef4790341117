//! Labels, folds, hold-outs and samples.

use proptest::collection::vec;
use proptest::prelude::*;
use setkern_eval::{Folds, HoldOut, Labels, Split, Splitter, sample, stratified_sample};

use crate::{assert_refused, seeded};

/// Shuffled labels, 6 to 39 in each class.
fn labels() -> impl Strategy<Value = Labels> {
    let ids =
        |sizes: Vec<usize>| Vec::from_iter((0..).zip(sizes).flat_map(|(id, size)| vec![id; size]));
    vec(6..40_usize, 2..7).prop_map(ids).prop_shuffle().prop_map(|ids| Labels::from_ids(&ids))
}

fn sorted(items: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

fn assert_partition(splits: &[Split], items: usize) {
    assert_eq!(sorted(splits.iter().flat_map(|split| split.test.clone())), sorted(0..items));
    for Split { train, test } in splits {
        assert_eq!(sorted(train.iter().chain(test).copied()), sorted(0..items));
    }
}

fn counts(labels: &Labels, items: &[usize]) -> Vec<usize> {
    labels.select(items).unwrap().counts()
}

/// The largest difference between two folds' numbers of items of one class.
fn imbalance(labels: &Labels, splits: &[Split]) -> usize {
    let range = |class: usize| {
        let sizes = sorted(splits.iter().map(|split| counts(labels, &split.test)[class]));
        sizes[sizes.len() - 1] - sizes[0]
    };
    (0..labels.classes().len()).map(range).max().unwrap()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn folds_partition_and_stratify(labels in labels(), folds in 2..7_usize, seed: u64) {
        let splits = Folds::stratified(folds).with_seed(seed).splits(&labels)?;
        assert_partition(&splits, labels.len());
        prop_assert!(imbalance(&labels, &splits) <= 1);
        prop_assert!(splits.iter().all(|split| split.test.len().abs_diff(labels.len() / folds) <= 1));
        prop_assert_eq!(&splits, &Folds::stratified(folds).with_seed(seed).splits(&labels)?);
        prop_assert_ne!(&splits, &Folds::stratified(folds).with_seed(!seed).splits(&labels)?);
    }

    #[test]
    fn several_labels_are_stratified(items in vec(vec(0..5_usize, 0..3), 150..300), seed: u64) {
        let labels = Labels::multi((0..5).map(|class| class.to_string()).collect(), items)?;
        let splits = Folds::stratified(5).with_seed(seed).splits(&labels)?;
        assert_partition(&splits, labels.len());
        prop_assert!(imbalance(&labels, &splits) <= 2);
    }

    #[test]
    fn groups_stay_whole(labels in labels(), mixed: bool, seed: u64) {
        let key = |item: usize| (item / 2, if mixed { 0 } else { labels.of(item)[0] });
        let keys = || (0..labels.len()).map(key);
        let folds = Folds::stratified(3).with_seed(seed).with_groups(keys()).splits(&labels)?;
        assert_partition(&folds, labels.len());
        prop_assert!(imbalance(&labels, &folds) <= 3);
        let draws = HoldOut::train_per_class(2).with_seed(seed).with_groups(keys()).splits(&labels)?;
        for Split { train, test } in folds.iter().chain(&draws) {
            prop_assert!(train.iter().all(|&i| test.iter().all(|&j| key(i) != key(j))));
            prop_assert!(counts(&labels, train).iter().all(|&count| count >= 2));
            prop_assert!(!counts(&labels, test).contains(&0));
        }
    }

    #[test]
    fn hold_outs_take_the_number_asked(labels in labels(), each in 1..6_usize, seed: u64) {
        let splits = HoldOut::train_per_class(each).with_repeats(5).with_seed(seed).splits(&labels)?;
        prop_assert!(splits.len() == 5 && splits.iter().any(|split| *split != splits[0]));
        for Split { train, test } in &splits {
            prop_assert_eq!(counts(&labels, train), vec![each; labels.classes().len()]);
            prop_assert_eq!(sorted(train.iter().chain(test).copied()), sorted(0..labels.len()));
        }
    }

    #[test]
    fn samples_keep_order_and_proportions(labels in labels(), size in 0..120_usize, seed: u64) {
        let (chosen, plain) = (stratified_sample(&labels, size, seed), sample(labels.len(), size, seed));
        for items in [&chosen, &plain] {
            prop_assert!(items.len() == size.min(labels.len()) && items.is_sorted_by(|a, b| a < b));
        }
        for (count, all) in counts(&labels, &chosen).into_iter().zip(labels.counts()) {
            prop_assert!((count * labels.len()).abs_diff(all * chosen.len()) < labels.len());
        }
    }
}

#[test]
fn errors_name_the_class() {
    let labels = Labels::from_names(&["oak", "oak", "oak", "elm", "elm"]);
    assert_refused(Folds::stratified(3).splits(&labels), "\"elm\" has only 2 item");
    assert_refused(
        Folds::stratified(2).with_groups([0, 0, 0, 1, 2]).splits(&labels),
        "\"oak\" has only 1 group",
    );
    assert_refused(
        Folds::stratified(2).with_groups([0, 1]).splits(&labels),
        "expected 5 group names",
    );
    assert_refused(Folds::stratified(1).splits(&labels), "at least 2");
    assert_refused(HoldOut::train_per_class(2).splits(&labels), "\"elm\" has 2 item");
    assert_refused(HoldOut::train_per_class(0).splits(&labels), "not 0");
    assert_refused(
        Folds::stratified(2).splits(&labels.select(&[0, 1]).unwrap()),
        "in one class, \"oak\"",
    );
    assert_refused(Folds::stratified(2).splits(&Labels::from_ids(&[])), "no labelled items");
}

#[test]
fn labels_are_sorted_and_checked() {
    assert_eq!(
        Labels::from_names(&["b", "42", "7", "a", "-1"]).classes(),
        ["-1", "7", "42", "a", "b"]
    );
    assert_eq!(Labels::from_name_lists(&[["b", "a", "b"]]).of(0), [0, 1]);
    assert_refused(Labels::single(vec!["a".into()], &[1]), "no class 1");
    assert_refused(Labels::single(vec!["a".into(); 2], &[]), "two classes");
    assert_refused(Labels::from_ids(&[1]).select(&[1]), "no item 1");
}
