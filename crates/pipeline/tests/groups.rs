//! Work split into groups of items gives the bits of the whole.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_geometry::{Constellation, Keypoint, Partition};
use setkern_io::Items;
use setkern_kernels::{Graph, PointSet};
use setkern_pipeline::{Corpus, Fit, Fitting, Options, Reference, Run, node_block, point_block};

const GROUPS: [&[usize]; 3] = [&[0, 1, 2, 3], &[4], &[5, 6, 7]];

fn scattered() -> Vec<Constellation> {
    let rng = &mut ChaCha8Rng::seed_from_u64(6);
    let set = |size: usize| {
        let points = (0..size).map(|_| Keypoint::new(rng.random(), rng.random())).collect();
        Constellation::new(points, (0..4 * size).map(|_| rng.random()).collect(), 4).unwrap()
    };
    [9, 14, 0, 5, 20, 1, 11, 7].map(set).to_vec()
}

fn kernels() -> Vec<Options> {
    let mut kernels = Vec::from(
        [
            "kernel=cdk",
            "kernel=match",
            "kernel=pyramid branching=3 depth=2",
            "kernel=cdk-paper iterations=0",
            "kernel=cdk-paper iterations=3 gram-norm=none",
            "kernel=cdk-paper tolerance=0.001 codebook=12 gram-norm=none",
            "kernel=cdk-paper whiten=true",
            "kernel=cdk rank=8 whiten=true",
        ]
        .map(|text| {
            let pairs = text.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.fold(Options::default(), |all, (name, value)| all.with(name, value).unwrap())
        }),
    );
    let mut combined = Options::default();
    combined.parts = vec![kernels[4].clone(), kernels[0].clone(), kernels[5].clone()];
    kernels.push(combined);
    kernels
}

#[test]
fn a_shared_fit_and_its_tiles_equal_the_whole() {
    let (corpus, run) = (Corpus::new(Items::from_sets(scattered())), Run::default());
    let groups = GROUPS.map(|group| corpus.select(group).unwrap());
    for options in kernels() {
        let whole = Fit::new(&options, &corpus, run).unwrap().gram(&corpus, run).unwrap();
        let mut fitting = Fitting::new(&options, &corpus, run).unwrap();
        while fitting.fit().is_none() {
            let mut tallies = Vec::new();
            for (i, group) in groups.iter().enumerate().rev() {
                tallies.push(fitting.measure(group, None, run).unwrap());
                for earlier in groups[..i].iter().filter(|_| fitting.is_pairwise()) {
                    tallies.push(fitting.measure(group, Some(earlier), run).unwrap());
                }
            }
            fitting.advance(tallies);
        }
        let fit = fitting.fit().unwrap();
        let all = Reference::new(&fit, &corpus, run).unwrap();
        let sides = GROUPS.map(|group| all.select(group).unwrap());
        for (i, j) in (0..3).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let tile = sides[i].tile(&fit, (j < i).then_some(&sides[j]), run).unwrap();
            assert_eq!(tile.values(), whole.select(GROUPS[i], GROUPS[j]).values(), "{options:?}");
        }
        assert!(all.select(&[8]).is_err());
    }
}

#[test]
fn graphs_with_a_partitions_adjacency_equal_the_constellations() {
    let (sets, run) = (scattered(), Run::default());
    let corpus = Corpus::new(Items::from_sets(sets.clone()));
    for options in kernels().into_iter().filter(|options| options.parts.is_empty()) {
        let partition: Partition = options.resolved(false).unwrap().partition().unwrap();
        let graph = |set: &Constellation| {
            Graph::new(set.adjacency(&partition).unwrap(), set.descriptors().to_vec(), 4).unwrap()
        };
        let graphs: Vec<Graph> = sets.iter().map(graph).collect();
        let expected = Fit::new(&options, &corpus, run).unwrap().gram(&corpus, run).unwrap();
        let fit = Fit::of_graphs(&options, &graphs, run).unwrap();
        assert_eq!(fit.gram_of_graphs(&graphs, None, run).unwrap(), expected, "{options:?}");
        let corner = fit.gram_of_graphs(&graphs[5..], Some(&graphs[..4]), run).unwrap();
        assert_eq!(corner.values(), expected.select(GROUPS[2], GROUPS[0]).values());
        if options.reads("alpha") && options.rank.is_none() {
            let nodes = node_block(&options, &graphs[0], &graphs[1]).unwrap();
            let points = point_block(&options, &sets[0], &sets[1]).unwrap();
            assert!(nodes.entries().eq(points.entries()), "{options:?}");
        }
    }
}
