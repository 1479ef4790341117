//! Unstratified folds.

use setkern_eval::regression::{Error, PlainFolds};

#[test]
fn folds_are_even_seeded_and_test_each_item_once() {
    let splits = PlainFolds::new(5).splits(23).unwrap();
    assert!(splits.iter().all(|s| (4..=5).contains(&s.test.len())));
    assert!(splits.iter().all(|s| s.train.len() + s.test.len() == 23));
    let mut tested: Vec<usize> = splits.iter().flat_map(|s| s.test.clone()).collect();
    tested.sort_unstable();
    assert_eq!(tested, Vec::from_iter(0..23));
    assert_eq!(splits, PlainFolds::new(5).with_seed(0).splits(23).unwrap());
    assert_ne!(splits, PlainFolds::new(5).with_seed(1).splits(23).unwrap());
}

#[test]
fn groups_stay_together() {
    let groups: Vec<usize> = (0..60usize).map(|item| (item * 7 % 60).isqrt()).collect();
    for split in PlainFolds::new(3).with_groups(&groups).splits(60).unwrap() {
        assert!((18..=22).contains(&split.test.len()));
        assert!(split.test.iter().all(|&i| split.train.iter().all(|&j| groups[i] != groups[j])));
    }
}

#[test]
fn impossible_folds_are_refused() {
    let few = PlainFolds::new(3).with_groups([1, 1, 2]).splits(3);
    assert_eq!(few, Err(Error::FewerThanFolds { size: 2, unit: "group", folds: 3 }));
    assert!(PlainFolds::new(1).splits(9).is_err());
    assert!(PlainFolds::new(usize::MAX).splits(9).is_err());
    assert!(PlainFolds::new(2).with_groups([1, 2]).splits(3).is_err());
}
