//! Times one stage without its reading and writing, for `compare.py`, and prints JSON.
//!
//! `RAYON_NUM_THREADS` sets the number of threads.

use std::time::Instant;

use setkern::eval::classifier::labels_from;
use setkern::features::ScaleSpace;
use setkern::io::{Dataset, OpenOptions};
use setkern::pipeline::{Corpus, Fit, Options, Run};
use setkern::prelude::*;
use setkern_benches::{Result, grey};

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

/// The default kernel, partitions and all.
fn gram(keypoints: &str, output: &str) -> Result<String> {
    let corpus = Corpus::new(Dataset::open(keypoints, &OpenOptions::default())?.items);
    let (options, run) = (Options::default(), Run::default());
    corpus.extract(&options, run)?;
    let (gram, seconds) = timed(|| Ok(Fit::new(&options, &corpus, run)?.gram(&corpus, run)?))?;
    setkern::io::write_matrix(output, gram.rows(), gram.rows(), gram.values(), None)?;
    Ok(format!(r#"{{"seconds": {seconds}}}"#))
}

/// One-versus-all training, with the check of the matrix.
fn smo(matrix: &str, labels: &str) -> Result<String> {
    let matrix = setkern::io::read_matrix(matrix)?;
    let labels = labels_from(&setkern::io::read_label_lines(labels, matrix.rows)?)?;
    let (model, seconds) = timed(|| {
        let kernel = setkern::eval::Precomputed::new(&matrix.values, matrix.rows)?;
        Ok(Svm::new(10.0)?.train(&kernel, &labels, &Vec::from_iter(0..matrix.rows))?)
    })?;
    let objective: f64 = model.statuses().iter().map(|status| status.objective).sum();
    Ok(format!(r#"{{"seconds": {seconds}, "objective": {objective}}}"#))
}

/// Detecting and describing every keypoint of decoded grey pictures, on one thread.
fn sift(folder: &str) -> Result<String> {
    let items = Dataset::open(folder, &OpenOptions::default())?.items;
    let paths = (0..items.len()).filter_map(|item| items.path(item));
    let images = paths.map(grey).collect::<Result<Vec<_>>>()?;
    let count = |image| {
        let space = ScaleSpace::new(image);
        Ok(space.describe(&space.detect(None))?.len())
    };
    let (keypoints, seconds) = timed(|| images.iter().map(count).sum::<Result<usize>>())?;
    Ok(format!(r#"{{"seconds": {seconds}, "keypoints": {keypoints}}}"#))
}

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let line = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["gram", keypoints, output] => gram(keypoints, output),
        ["smo", matrix, labels] => smo(matrix, labels),
        ["sift", folder] => sift(folder),
        _ => Err("usage: stopwatch gram F.npz OUT.npy | smo GRAM.npy LABELS | sift FOLDER".into()),
    };
    println!("{}", line?);
    Ok(())
}
