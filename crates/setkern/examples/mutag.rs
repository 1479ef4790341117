//! Classifies the graphs of a TUDataset folder, such as the molecules of MUTAG.
//!
//! The kernels keep their defaults for graphs, and the SVM its own: nothing is tuned.
//!
//! `cargo run --release -p setkern --example mutag -- FOLDER`

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use setkern::eval::classifier::labels_from;
use setkern::io::{Dataset, OpenOptions};
use setkern::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const REPEATS: u64 = 10;

/// Prints and returns the mean accuracy over several draws of ten folds.
fn report(name: &str, gram: Gram, labels: &Labels) -> Result<f64> {
    // Unlike the cosine, this norm keeps a molecule's size.
    let gram = gram.brownian();
    let mut accuracy = 0.0;
    for seed in 0..REPEATS {
        let folds = Folds::stratified(10).with_seed(seed);
        accuracy +=
            cross_validate(&gram, labels, folds, Svm::default())?.accuracy() / REPEATS as f64;
    }
    println!("{name:<16} accuracy {:.1}%", 100.0 * accuracy);
    Ok(accuracy)
}

fn classify(folder: &Path) -> Result<()> {
    let data = Dataset::open(folder, &OpenOptions::default())?;
    let labels = labels_from(data.classes()?)?;
    let graphs = (0..data.items.len()).map(|index| Ok(data.items.graph(index)?));
    let graphs = graphs.collect::<Result<Vec<_>>>()?;
    let majority = labels.counts().into_iter().max().unwrap_or(0) as f64 / labels.len() as f64;
    println!("{} graphs, ten folds, {REPEATS} repeats", graphs.len());
    println!("{:<16} accuracy {:.1}%", "majority class", 100.0 * majority);

    report("wl", Wl::new(3)?.gram(&graphs)?, &labels)?;
    let sets = Nodes::new(2)?.fit(&graphs)?.encode_all(&graphs)?;
    let accuracy = report("cdk", Cdk::for_graphs().build()?.fit(&sets)?.gram(&sets)?, &labels)?;
    assert!(accuracy > majority, "cdk does not beat the majority class");
    Ok(())
}

fn main() -> ExitCode {
    let usage = "give the folder of a TUDataset, the one that holds NAME_A.txt, as the argument";
    match env::args_os().nth(1).map_or(Err(usage.into()), |folder| classify(Path::new(&folder))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
