//! Bad input gets an error that names what is wrong; awkward input works.

use setkern_geometry::Constellation;
use setkern_kernels::{
    AdjacencyStack, Base, Cdk, CdkPaper, ContextNorm, Distance, Error, FittedKernel, Graph, Grid,
    Histograms, LabelTree, Landmarks, Levels, Mix, Nested, Psi, Pyramid, Rank, SetKernel, Sum,
};

use crate::options::{BASES, KINDS, Kind, Options};
use crate::samples::{constellations, redescribed};

#[track_caller]
pub fn says<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn histogram_bases_name_the_negative_descriptor() {
    let mut sets = constellations(60, &[4, 5], 3);
    sets[1] = redescribed(&sets[1], |point, v| if point == 2 { -1.0 } else { v });
    for base in [Base::Hi, Base::Chi2] {
        let options = Options { base, ..Options::default() };
        for kind in KINDS {
            says(options.try_gram(kind, &sets), "set 1: the descriptor of point 2 has a negative");
        }
    }
}

/// A word is a mean, in which a negative value can hide.
#[test]
fn histogram_bases_refuse_negative_descriptors_behind_a_codebook() -> Result<(), Error> {
    let sets = constellations(60, &[9, 9], 3);
    let negative = [redescribed(&sets[1], |point, v| if point == 2 { -1.0 } else { v })];
    let unfitted = Sum::builder().base(Base::Hi).codebook(3).build()?;
    says(unfitted.fit(&negative), "set 0: the descriptor of point 2 has a negative");
    let kernel = unfitted.fit(&sets)?;
    says(kernel.gram(&negative), "set 0: the descriptor of point 2 has a negative");
    says(kernel.block::<f64>(&sets[0], &negative[0]), "point 2 has a negative");
    Ok(())
}

#[test]
fn descriptors_must_have_one_length() -> Result<(), Error> {
    let sets = [constellations(61, &[4], 3), constellations(61, &[4], 5)].concat();
    for base in BASES {
        let options = Options { base, ..Options::default() };
        for kind in KINDS {
            says(
                options.try_gram(kind, &sets),
                "set 1: expected 3 values in a descriptor, found 5",
            );
        }
    }
    let (first, words) = (&sets[..1], "expected 3 values in a descriptor, found 5");
    says(Pyramid::default().fit(&sets), words);
    says(Pyramid::default().fit(first)?.gram(&sets), words);
    says(Cdk::builder().codebook(2).build()?.fit(first)?.gram(&sets), words);
    says(Landmarks::for_sum(&Sum::default(), 2)?.fit(first)?.embed(&sets), words);
    says(Rank::for_cdk(&Cdk::default(), 2)?.fit(&sets), words);
    says(Rank::for_cdk(&Cdk::default(), 2)?.fit(first)?.gram(&sets), words);
    Ok(())
}

#[test]
fn empty_sets_fit_any_length() {
    let sets =
        [Constellation::empty(0), constellations(62, &[4], 3).remove(0), Constellation::empty(7)];
    for base in BASES {
        let options = Options { base, iterations: 2, ..Options::default() };
        for kind in KINDS {
            let gram = options.gram(kind, &sets);
            assert!(gram[(1, 1)] > 0.0 && gram.row(0) == [0.0; 3] && gram.row(2) == [0.0; 3]);
            assert_eq!(options.gram(kind, &sets[..1]).values(), [0.0]);
        }
    }
    says(Pyramid::default().fit(&sets[..1]), "no described points");
}

#[test]
fn graphs_must_be_well_formed_and_have_equally_many_cells() -> Result<(), Error> {
    let graph = |cells, values: &[f32]| {
        Graph::new(AdjacencyStack::from_edges(2, cells, [(0, 0, 1)])?, values.to_vec(), 1)
    };
    says(graph(1, &[1.0]), "expected 2 descriptor values");
    says(graph(1, &[1.0, f32::NAN]), "point 1 is NaN");
    let graphs = [graph(1, &[1.0, 2.0])?, graph(2, &[1.0, 2.0])?];
    says(Options::default().try_gram(Kind::Cdk, &graphs), "cells");
    Ok(())
}

#[test]
fn options_out_of_range_are_named() -> Result<(), Error> {
    let tree = LabelTree::uniform(2, 1, 0.5)?;
    for bad in [f64::NAN, f64::INFINITY, -1.0] {
        says(Sum::builder().beta(bad).build(), "beta must be");
        says(Cdk::builder().alpha(bad).build(), "alpha must be");
        says(CdkPaper::builder().tolerance(bad).build(), "tolerance must be");
        says(Nested::new(tree.clone(), Psi::H2, bad), "lambda must be");
        says(LabelTree::uniform(2, 1, bad), "epsilon must be");
        says(Histograms::new([(0, 0, bad)]), "weight must be");
        says(Mix::sum(1.0, Sum::default(), bad, Sum::default()), "weight must be");
    }
    says(Cdk::builder().beta(0.0).build(), "beta must be");
    says(Cdk::builder().codebook(0).build(), "codebook must be");
    says(Grid::new(5, 1), "4 or 9");
    says(LabelTree::new(vec![1], vec![0.5; 2]), "parent");
    says(tree.clone().with_partition(&[0, 1]), "exactly once");
    let beyond = Histograms::new([(2, 0, 1.0)])?;
    says(Nested::new(tree, Psi::H2, 1.0)?.value(&beyond, &beyond), "labels");
    says(Landmarks::for_cdk(&Cdk::builder().iterations(2).build()?, 8), "one iteration");
    says(Landmarks::for_sum(&Sum::builder().distance(Distance::Euclidean).build()?, 8), "squared");
    Ok(())
}

#[test]
fn rank_says_what_it_needs() -> Result<(), Error> {
    for rank in [0, 1025] {
        says(Rank::for_cdk(&Cdk::default(), rank), "rank must be from 1 to 1024");
        says(Landmarks::for_cdk(&Cdk::default(), 8)?.with_rank(rank), "rank must be");
    }
    says(Rank::for_cdk(&Cdk::builder().iterations(2).build()?, 8), "one iteration");
    let mean = Cdk::builder().context_norm(ContextNorm::Mean).build()?;
    for variant in [mean, Cdk::builder().levels(Levels::All).build()?] {
        says(Rank::for_cdk(&variant, 8), "only with context-norm point and levels last");
        says(Landmarks::for_cdk(&variant, 8), "only with context-norm point and levels last");
    }
    says(Rank::for_cdk(&Cdk::builder().base(Base::Hi).build()?, 8), "linear base");
    says(Rank::for_cdk(&Cdk::builder().codebook(4).build()?, 8), "rank and a codebook");
    says(Rank::for_sum(&Sum::builder().base(Base::Linear).build()?, 8), "gaussian base");
    says(Rank::for_sum(&Sum::builder().distance(Distance::Euclidean).build()?, 8), "squared");
    Ok(())
}

#[test]
fn approximations_name_a_graph_with_another_number_of_cells() -> Result<(), Error> {
    let graph = |cells| {
        Graph::new(AdjacencyStack::from_edges(2, cells, [(0, 0, 1)])?, vec![1.0, 2.0, 3.0, 1.0], 2)
    };
    let landmarks = Landmarks::for_cdk(&Cdk::default(), 2)?;
    let rank = Rank::for_cdk(&Cdk::default(), 4)?;
    for odd in 0..4 {
        let graphs = (0..4).map(|at| graph(if at == odd { 3 } else { 1 }));
        let graphs = graphs.collect::<Result<Vec<_>, _>>()?;
        let words = &format!("set {odd}: expected 1 cells, found 3");
        let usual = [graph(1)?];
        for landmarks in [landmarks.clone(), landmarks.clone().with_rank(4)?] {
            says(landmarks.fit(&graphs), "cells, found");
            says(landmarks.fit(&usual)?.embed(&graphs), &format!("set {odd}: expected"));
        }
        says(rank.fit(&graphs), "cells, found");
        says(rank.fit(&usual)?.gram(&graphs), words);
    }
    Ok(())
}
