//! Classifies the graphs of a TUDataset folder, such as the molecules of MUTAG.
//!
//! A node's label is its descriptor, and each kind of edge is a cell. The kernels and the SVM keep
//! their defaults: nothing is tuned.
//!
//! `cargo run --release -p setkern --example mutag -- FOLDER`

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use setkern::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const REPEATS: u64 = 10;

/// The integers in the folder's file whose name ends in `_{part}.txt`, if there is one.
fn integers(folder: &Path, part: &str) -> Result<Option<Vec<i64>>> {
    let files = fs::read_dir(folder).map_err(|cause| format!("{}: {cause}", folder.display()))?;
    let mut paths = files.flatten().map(|file| file.path());
    let Some(path) = paths.find(|path| path.to_string_lossy().ends_with(&format!("_{part}.txt")))
    else {
        return Ok(None);
    };
    let text = fs::read_to_string(&path)?;
    let words = text.split([',', ' ', '\r', '\n']).filter(|word| !word.is_empty());
    let parse = |word: &str| {
        word.parse().map_err(|_| format!("{}: {word:?} is not an integer", path.display()).into())
    };
    words.map(parse).collect::<Result<_>>().map(Some)
}

/// Each value's rank among the distinct values, and how many of those there are.
fn ranks(values: &[i64]) -> (Vec<usize>, usize) {
    let distinct = Vec::from_iter(BTreeSet::from_iter(values));
    (values.iter().map(|v| distinct.partition_point(|&d| d < v)).collect(), distinct.len())
}

fn read(folder: &Path) -> Result<(Vec<Graph>, Labels)> {
    let required = |part| -> Result<Vec<i64>> {
        Ok(integers(folder, part)?.ok_or(format!("{} has no *_{part}.txt", folder.display()))?)
    };
    let (ends, classes) = (required("A")?, required("graph_labels")?);
    let (owners, count) = ranks(&required("graph_indicator")?);
    let (kinds, dim) = ranks(&integers(folder, "node_labels")?.unwrap_or(vec![0; owners.len()]));
    let (bonds, cells) =
        ranks(&integers(folder, "edge_labels")?.unwrap_or(vec![0; ends.len() / 2]));
    if (kinds.len(), 2 * bonds.len(), classes.len()) != (owners.len(), ends.len(), count) {
        return Err("the files disagree on the number of nodes, edges or graphs".into());
    }

    let (mut descriptors, mut places) = (vec![Vec::new(); count], Vec::new());
    for (&graph, kind) in owners.iter().zip(kinds) {
        places.push((graph, descriptors[graph].len() / dim));
        descriptors[graph].extend((0..dim).map(|k| f32::from(k == kind)));
    }
    let place = |id: i64| places.get(usize::try_from(id).ok()?.checked_sub(1)?);
    let mut edges = vec![Vec::new(); count];
    for (pair, cell) in ends.chunks(2).zip(bonds) {
        match (place(pair[0]), place(pair[1])) {
            (Some(from), Some(to)) if from.0 == to.0 => edges[from.0].push((cell, from.1, to.1)),
            _ => return Err(format!("the edge {pair:?} lies in no graph").into()),
        }
    }
    let graph = |(values, edges): (Vec<f32>, _)| {
        Ok(Graph::new(AdjacencyStack::from_edges(values.len() / dim, cells, edges)?, values, dim)?)
    };
    let graphs = descriptors.into_iter().zip(edges).map(graph).collect::<Result<_>>()?;
    Ok((graphs, Labels::from_ids(&classes)))
}

/// Prints and returns the mean accuracy over several draws of ten folds.
fn report(name: &str, gram: Gram, labels: &Labels) -> Result<f64> {
    let (gram, mut accuracy, mut eer) = (gram.normalized(), 0.0, 0.0);
    for seed in 0..REPEATS {
        let folds = Folds::stratified(10).with_seed(seed);
        let outcome = cross_validate(&gram, labels, folds, Svm::default())?;
        accuracy += outcome.accuracy() / REPEATS as f64;
        eer += outcome.eer() / REPEATS as f64;
    }
    println!("{name:<16} accuracy {:.1}%  EER {:.1}%", 100.0 * accuracy, 100.0 * eer);
    Ok(accuracy)
}

fn classify(folder: &Path) -> Result<()> {
    let (graphs, labels) = read(folder)?;
    let majority = labels.counts().into_iter().max().unwrap_or(0) as f64 / labels.len() as f64;
    println!("{} graphs, ten folds, {REPEATS} repeats", graphs.len());
    println!("{:<16} accuracy {:.1}%", "majority class", 100.0 * majority);
    report("sum", Sum::default().fit(&graphs)?.gram(&graphs)?, &labels)?;
    let accuracy = report("cdk", Cdk::default().fit(&graphs)?.gram(&graphs)?, &labels)?;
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
