//! What every matrix gets from the route that they share.

use setkern_io::{Archive, Items};
use setkern_kernels::{AdjacencyStack, Graph};
use setkern_pipeline::{Corpus, Fit, Run, Shard, StoredSets, grams, merge};

use crate::jobs::{corpus, sets};
use crate::options::options;

#[test]
fn an_overflow_names_the_items_of_its_own_side() {
    let run = Run::default();
    let small = corpus(3, 4);
    let mixed = Corpus::new(Items::from_sets([sets(5, 4), sets(1, 90)].concat()));
    let fit = |text| Fit::new(&options(text), &small, run).unwrap();
    let fits = [fit("kernel=cdk-paper alpha=10"), fit("kernel=cdk-paper alpha=20")];
    for fits in [&fits[..], &fits[1..]] {
        let message = grams(fits, &mixed, Some(&small), run).unwrap_err().to_string();
        assert!(message.starts_with("item 5: its kernel value with"), "{message}");
        let message = grams(fits, &small, Some(&mixed), run).unwrap_err().to_string();
        assert!(message.contains("its kernel value with item 5 overflows"), "{message}");
    }
}

#[test]
fn a_product_that_overflows_is_an_error_also_when_merged() {
    let (corpus, run) = (corpus(2, 200), Run::default());
    let mut product = options("combine=product");
    product.parts = vec![options("kernel=sum base=poly gram-norm=none weight=64")];
    let fit = Fit::new(&product, &corpus, run).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let shard = folder.path().join("all");
    Shard::new(1, 1).unwrap().write(&shard, &fit, &corpus, None, "", run).unwrap();
    for error in [fit.gram(&corpus, run).unwrap_err(), merge(&[shard]).unwrap_err()] {
        assert!(error.to_string().contains("overflows on items 0 and 0"), "{error}");
    }
}

#[test]
fn graphs_are_sharded_and_stored_like_other_items() {
    let path = |nodes: usize| {
        let edges = (1..nodes).map(|node| (node % 2, node - 1, node, 1.0 + (nodes % 2) as f64));
        let stack = AdjacencyStack::from_weighted_edges(nodes, 2, edges).unwrap();
        Graph::new(stack, (0..2 * nodes).map(|at| (at % 3) as f32).collect(), 2).unwrap()
    };
    let (corpus, run) = (Corpus::of_graphs([4, 0, 7, 1, 5].map(path).into()), Run::default());
    let fit = Fit::new(&options("iterations=2"), &corpus, run).unwrap();
    let whole = fit.gram(&corpus, run).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let shards = [1, 2].map(|index| {
        let path = folder.path().join(index.to_string());
        Shard::new(index, 2).unwrap().write(&path, &fit, &corpus, None, "", run).unwrap();
        path
    });
    assert_eq!(merge(&shards).unwrap().gram, whole);
    assert_ne!(
        corpus.digest().unwrap(),
        corpus.select(&[0, 1, 2, 4, 3]).unwrap().digest().unwrap()
    );

    let mut archive = Archive::default();
    StoredSets::new(&fit, &corpus, run).unwrap().store(&mut archive).unwrap();
    let again = StoredSets::load(&archive).unwrap().tile(&fit, None, run).unwrap();
    assert!(again.values().iter().zip(whole.values()).all(|(a, b)| (a - b).abs() < 1e-6));
}
