//! The same options give the same numbers.

use setkern_eval::classifier::tuning_rows;
use setkern_pipeline::Options;

use super::{answers, assert_same_matrix, recorded, released};

#[test]
fn every_kernel_and_descriptor_gives_its_released_matrix() {
    let sandbox = released();
    for (job, expected) in answers("matrices") {
        assert_same_matrix(&sandbox.gram(&job).values, &expected, &job);
    }
}

/// Stored files are keyed by these options as text, so not even the order may change.
#[test]
fn defaults_resolve_to_the_released_options() {
    let sandbox = released();
    for (job, expected) in answers("options") {
        let rows = sandbox.results(&format!("{job} --folds 3"));
        let found = Vec::from_iter(rows.iter().map(|row| row["options"].to_string()));
        let expected = Vec::from_iter(expected.as_array().unwrap().iter().map(|o| o.to_string()));
        assert_eq!(found, expected, "{job}");
    }
}

/// Every combination of words like `beta=0.2,0.1`, the first changing slowest.
fn combinations(start: Vec<Options>, words: &str) -> Vec<Options> {
    words.split_whitespace().fold(start, |so_far, word| {
        let (name, values) = word.split_once('=').unwrap();
        let widened = so_far
            .iter()
            .flat_map(|options| values.split(',').map(|value| options.clone().with(name, value)));
        widened.collect::<Result<_, _>>().unwrap()
    })
}

/// Of candidates that tie the first wins, so their order counts.
#[test]
fn tuning_tries_the_released_candidates_in_order() {
    for line in recorded("grids.txt").lines() {
        let (given, grid) = line.split_once(':').unwrap();
        for options in combinations(vec![Options::default()], given) {
            let found = tuning_rows(std::slice::from_ref(&options), None).unwrap();
            assert!(found == [combinations(vec![options], grid)], "{line}\nfound {found:?}");
        }
    }
}
