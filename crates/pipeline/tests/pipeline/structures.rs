//! Graphs and molecules on the route that all items take.

use std::sync::Mutex;

use setkern_geometry::nalgebra::{Point2, Point3};
use setkern_geometry::{Element, LabelledGraph, Molecule};
use setkern_io::{Archive, Items};
use setkern_kernels::{Cdk, FittedKernel, Nodes, Observer, SetKernel};
use setkern_pipeline::{
    Corpus, DistributedFit, Fit, Monitor, Options, Run, StoredSets, batches, grams,
};

use crate::options::options;

fn ring(nodes: usize) -> LabelledGraph {
    let edges = (0..nodes as u32).map(|i| [i, (i + 1) % nodes as u32]).collect();
    let places = (0..nodes).map(|i| Point2::new((i as f64).cos(), (2.0 * i as f64).sin()));
    let graph = LabelledGraph::new(nodes, edges).unwrap().with_directed(nodes == 5);
    graph
        .with_node_labels((0..nodes).map(|i| (i * nodes % 4).to_string()))
        .and_then(|graph| graph.with_edge_labels((0..nodes).map(|i| ["-", "="][i % 2])))
        .and_then(|graph| graph.with_attributes((0..2 * nodes).map(|i| i as f32).collect(), 2))
        .and_then(|graph| graph.with_positions(places.collect()))
        .unwrap()
}

fn rings() -> [LabelledGraph; 6] {
    [3, 0, 5, 6, 1, 9].map(ring)
}

fn graphs() -> Corpus {
    Corpus::new(Items::from_graphs(rings()))
}

fn molecules(have_elements: bool) -> Corpus {
    let chain = |atoms: usize| {
        let places = (0..atoms).map(|i| Point3::new(i as f64, (i * atoms % 3) as f64, 0.5));
        let elements = (0..atoms).map(|i| Element::from_number(6 + i as u8 % 2).unwrap());
        match have_elements {
            true => Molecule::new(places.collect(), elements.collect()),
            false => Molecule::from_descriptors(places.collect(), vec![0.5; 2 * atoms], 2),
        }
    };
    Corpus::new(Items::from_molecules([2, 0, 5, 3].map(|atoms| chain(atoms).unwrap())))
}

#[test]
fn the_defaults_for_graphs_are_those_of_the_kernels_crate() {
    let (corpus, run) = (graphs(), Run::default());
    let fit = Fit::new(&options("gram-norm=none"), &corpus, run).unwrap();
    let sets = Nodes::new(2).unwrap().fit(&rings()).unwrap().encode_all(&rings()).unwrap();
    let expected = Cdk::for_graphs().build().unwrap().fit(&sets).unwrap().gram(&sets).unwrap();
    assert_eq!(fit.gram(&corpus, run).unwrap(), expected);
    assert_eq!(fit.options().sectors, None);
    assert_eq!(&corpus.resolve(fit.options()).unwrap(), fit.options());

    let placed = Fit::new(&options("gram-norm=none bands=1"), &corpus, run).unwrap();
    assert_eq!(placed.options().sectors, Some(8));
    assert_ne!(placed.gram(&corpus, run).unwrap(), expected);
}

#[test]
fn stored_fits_and_sets_give_the_same_matrix() {
    let kernels = ["hops=3", "sectors=4", "kernel=sum", "kernel=match", "kernel=pyramid"];
    let more = ["kernel=cdk-paper", "kernel=wl", "kernel=wl-oa", "kernel=sum rank=4"];
    let on_graphs = kernels.into_iter().chain(more).map(|text| (text, graphs()));
    let run = Run::default();
    for (text, corpus) in on_graphs.chain([true, false].map(|has| ("cutoff=4", molecules(has)))) {
        let fit = Fit::new(&options(text), &corpus, run).unwrap();
        let mut archive = Archive::default();
        fit.store(&mut archive).unwrap();
        StoredSets::new(&fit, &corpus, run).unwrap().store(&mut archive).unwrap();
        let again = StoredSets::load(&archive).unwrap();
        let again = again.gram(&Fit::load(&archive).unwrap(), &corpus, run).unwrap();
        assert_eq!(again, fit.gram_against(&corpus, &corpus, run).unwrap(), "{text}");

        if let Some(shared) = DistributedFit::new(&options(text), &corpus, run).unwrap().fit() {
            assert_eq!(shared.gram_against(&corpus, &corpus, run).unwrap(), again, "{text}");
        }
    }
}

#[derive(Default)]
struct Warnings(Mutex<String>);

impl Observer for Warnings {}

impl Monitor for Warnings {
    fn warn(&self, message: &str) {
        self.0.lock().unwrap().push_str(message);
    }
}

#[test]
fn items_of_unknown_elements_or_labels_are_named() {
    let warned = |text, old: &Corpus, new: Items| {
        let fit = Fit::new(&options(text), old, Run::default()).unwrap();
        let stored = StoredSets::new(&fit, old, Run::default()).unwrap();
        let warnings = Warnings::default();
        stored.gram(&fit, &Corpus::new(new), Run::new(&warnings)).unwrap();
        warnings.0.into_inner().unwrap()
    };
    let pair = |symbol: &str| {
        let elements = ["C", symbol].map(|symbol| symbol.parse().unwrap());
        Molecule::new(vec![Point3::origin(), Point3::new(1.0, 0.0, 0.0)], elements.into()).unwrap()
    };
    let message = warned("", &molecules(true), Items::from_molecules(["N", "F"].map(pair)));
    assert!(message.starts_with("1 of 2 molecules have an element") && message.ends_with(": 1"));

    let plain = LabelledGraph::new(2, vec![[0, 1]]).unwrap();
    let partly = plain.clone().with_node_labels(["0", "new"]).unwrap();
    let message = warned("kernel=wl", &graphs(), Items::from_graphs([plain, partly]));
    assert!(message.starts_with("1 of 2 graphs share no node label") && message.ends_with(": 0"));
}

#[test]
fn gram_norms_share_a_kernel_only_under_one_fit() {
    let (corpus, run) = (graphs(), Run::default());
    let texts = ["gram-norm=cosine", "beta=2", "gram-norm=brownian", "gram-norm=none"];
    let resolved = texts.map(|text| corpus.resolve(&options(text)).unwrap());
    assert_eq!(batches(&resolved, 36, run), [vec![0, 2, 3], vec![1]]);

    let few = corpus.select(&[0, 2]).unwrap();
    let fits = [(0, &corpus), (2, &corpus), (3, &few)]
        .map(|(k, fitted)| Fit::new(&resolved[k], fitted, run).unwrap());
    let alone = fits.each_ref().map(|fit| fit.gram(&corpus, run).unwrap());
    assert_eq!(grams(&fits, &corpus, None, run).unwrap(), alone);
}

#[test]
fn a_kernel_for_other_items_is_refused_by_name() {
    let refusal = |text, corpus: &Corpus| {
        Fit::new(&options(text), corpus, Run::default()).unwrap_err().to_string()
    };
    assert!(refusal("kernel=cdk", &molecules(true)).ends_with("the kernels are: soap"));
    assert!(refusal("kernel=nested", &graphs()).starts_with("nested does not compare graphs"));
    assert!(refusal("kernel=wl", &crate::jobs::corpus(2, 3)).contains("graphs are needed"));
    assert!(refusal("hops=0", &graphs()).contains("hops"));
}

#[test]
fn the_rivals_on_graphs_get_equal_searches() {
    let corpus = graphs();
    for kernel in ["cdk", "sum", "wl", "wl-oa"] {
        let options = Options::default().with("kernel", kernel).unwrap();
        let axes = options.tuning_grid(Some(&corpus)).unwrap();
        assert_eq!(axes.iter().map(|axis| axis.1.len()).product::<usize>(), 18, "{kernel}");
    }
}
