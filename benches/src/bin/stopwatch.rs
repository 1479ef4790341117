//! Times one stage without its reading and writing, for `compare.py`, and prints JSON.
//!
//! `RAYON_NUM_THREADS` sets the number of threads.

use std::sync::Arc;
use std::time::Instant;

use setkern::eval::classifier::labels_from;
use setkern::features::ScaleSpace;
use setkern::io::{Dataset, OpenOptions};
use setkern::kernels::Rank;
use setkern::pipeline::{Corpus, Fit, Options, Run};
use setkern::prelude::*;
use setkern_benches::{Result, best_rate, constellation, grey, integer_peak};

const USAGE: &str = "usage: stopwatch gram F.npz OUT.npy [NAME=VALUE]... | bytes POINTS | smo GRAM.npy LABELS | sift FOLDER";

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

/// A kernel's fit and matrix, partitions and all. Each setting is `NAME=VALUE`.
fn gram(keypoints: &str, output: &str, settings: &[&str]) -> Result<String> {
    let corpus = Corpus::new(Dataset::open(keypoints, &OpenOptions::default())?.items);
    let mut options = Options::default();
    for setting in settings {
        let (name, value) = setting.split_once('=').ok_or("a setting is NAME=VALUE")?;
        options = options.with(name, value)?;
    }
    let run = Run::default();
    corpus.extract(&options, run)?;
    let (gram, seconds) = timed(|| Ok(Fit::new(&options, &corpus, run)?.gram(&corpus, run)?))?;
    setkern::io::write_matrix(output, gram.rows(), gram.rows(), gram.values(), None)?;
    Ok(format!(r#"{{"seconds": {seconds}}}"#))
}

/// The multiply-adds a second of the 8-bit loop on two sets of `points` points, and the processor's peak.
fn bytes(points: usize) -> Result<String> {
    const RANK: usize = 128;
    let sets = [0, 1].map(|seed| constellation(points, seed));
    let kernel = Rank::for_sum(&Sum::default(), RANK)?.fit(&sets)?;
    let a = Arc::new(kernel.shorten(&sets[0])?);
    let b = Arc::new(kernel.shorten(&sets[1])?);
    let rate = best_rate(points * points * RANK, || kernel.value(&a, &b));
    let peak = integer_peak().map_or("null".into(), |peak| peak.to_string());
    Ok(format!(r#"{{"loop": {rate}, "peak": {peak}}}"#))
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
        ["gram", keypoints, output, ref settings @ ..] => gram(keypoints, output, settings),
        ["bytes", points] => bytes(points.parse()?),
        ["smo", matrix, labels] => smo(matrix, labels),
        ["sift", folder] => sift(folder),
        _ => Err(USAGE.into()),
    };
    println!("{}", line?);
    Ok(())
}
