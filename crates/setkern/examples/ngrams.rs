//! Nested n-gram histograms of sequences.
//!
//! Every sequence holds the same two motifs in random letters, and its class says which comes
//! first. One histogram of the whole sequence cannot see that. The nested kernel averages over all
//! partitions into halves, quarters and eighths, so nobody has to choose the right scale.
//!
//! `cargo run --release -p setkern --example ngrams`

use std::error::Error;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern::prelude::*;

const LETTERS: &[u8] = b"ACGT";
const MOTIFS: [&[u8]; 2] = [b"GATTAGATTA", b"CCGCTCCGCT"];
const LENGTH: usize = 128;
const N: usize = 3;
/// Halves, quarters and eighths.
const DEPTH: usize = 3;

fn sequence(class: usize, rng: &mut ChaCha8Rng) -> Vec<u8> {
    let mut letters: Vec<u8> = (0..LENGTH).map(|_| LETTERS[rng.random_range(0..4)]).collect();
    for half in 0..2 {
        let motif = MOTIFS[half ^ class];
        let start = half * LENGTH / 2 + rng.random_range(0..=LENGTH / 2 - motif.len());
        letters[start..][..motif.len()].copy_from_slice(motif);
    }
    letters
}

/// An n-gram is a bin, and the eighth of the sequence in which it starts is its label.
fn ngrams(letters: &[u8]) -> Result<Histograms, setkern::kernels::Error> {
    let digit = |letter: &u8| LETTERS.partition_point(|other| other < letter);
    Histograms::new(letters.windows(N).enumerate().map(|(start, gram)| {
        let bin = gram.iter().fold(0, |bin, letter| bin * LETTERS.len() + digit(letter));
        ((start << DEPTH) / letters.len(), bin, 1.0)
    }))
}

fn main() -> Result<(), Box<dyn Error>> {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let classes: Vec<usize> = (0..200).map(|i| i % 2).collect();
    let sets = classes.iter().map(|&class| ngrams(&sequence(class, rng)));
    let sets = sets.collect::<Result<Vec<_>, _>>()?;
    let labels = Labels::from_names(&classes.iter().map(usize::to_string).collect::<Vec<_>>());

    let mut accuracies = Vec::new();
    for (epsilon, meaning) in [(0.0, "the whole sequence"), (0.5, "nested"), (1.0, "eighths")] {
        let kernel = Nested::new(LabelTree::uniform(2, DEPTH, epsilon)?, Psi::H2, 1.0)?;
        let gram = kernel.gram(&sets)?;
        let accuracy =
            cross_validate(&gram, &labels, Folds::stratified(5), Svm::default())?.accuracy();
        println!("ε = {epsilon:.1}  accuracy {:5.1}%  {meaning}", 100.0 * accuracy);
        accuracies.push(accuracy);
    }
    assert!(accuracies[1] > 0.85 && accuracies[1] > accuracies[0].max(accuracies[2]));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
