//! The fast kernels against the literal ones.

use rand::RngExt;
use setkern_geometry::{Constellation, Frame, Keypoint, Partition};
use setkern_kernels::{
    AdjacencyStack, Base, Block, DescriptorNorm, Distance, Error, FittedKernel, Float, Graph,
    PointSet, SetKernel,
};

use crate::literal::{Edge, Literal};
use crate::options::{BASES, KINDS, Kind, NORMS, Options};
use crate::samples::{assert_close, assert_within, constellations, redescribed, rng};

fn block<T: Float, S: PointSet>(
    options: &Options,
    kind: Kind,
    sets: &[S],
) -> impl Fn(&S, &S) -> Vec<f64> + use<T, S> {
    let sum = options.sum().build().unwrap().fit(sets).unwrap();
    let cdk = match kind {
        Kind::Cdk => Some(options.cdk().build().unwrap().fit(sets).unwrap()),
        Kind::CdkPaper => Some(options.paper().build().unwrap().fit_f64(sets).unwrap()),
        _ => None,
    };
    move |a, b| {
        let block: Result<Block<T>, _> = cdk.as_ref().map_or(sum.block(a, b), |k| k.block(a, b));
        block.unwrap().entries().map(Into::into).collect()
    }
}

/// Compares `gram`, and the blocks in both precisions. Entries that are tiny beside the largest
/// may be off by a rounding error of that one.
fn agree<S: PointSet>(literal: &Literal, kind: Kind, sets: &[S]) {
    let (options, k) = (&literal.options, literal.iterates(kind).pop().unwrap());
    let (case, gram) = ((kind, options), literal.gram(kind, &k));
    let largest = k.values.iter().fold(0.0, |largest, v| v.abs().max(largest));
    let signed = k.values.iter().any(|&value| value < 0.0);
    let floor = largest * if signed { 1e-6 } else { 1e-30 };
    assert_within(options.gram(kind, sets).values(), &gram, 1e-4, floor, case);
    if kind == Kind::Match {
        return;
    }
    let (single, double) =
        (block::<f32, S>(options, kind, sets), block::<f64, S>(options, kind, sets));
    for (a, p) in sets.iter().zip(&literal.spans) {
        for (b, q) in sets.iter().zip(&literal.spans) {
            assert_within(&single(a, b), &k.part(p, q), 1e-4, floor, ("f32", case));
            assert_within(&double(a, b), &k.part(p, q), 1e-10, 1e-8 * floor, ("f64", case));
        }
    }
}

fn all_agree(sets: &[Constellation], options: &Options) {
    let literal = Literal::new(sets, options);
    KINDS.into_iter().for_each(|kind| agree(&literal, kind, sets));
}

#[test]
fn every_base_norm_distance_and_iteration() {
    let mut sets = constellations(1, &[7, 18, 0, 1], 5);
    sets[1] = redescribed(&sets[1], |point, v| [0.0, 0.5].get(point).copied().unwrap_or(v));
    let partition = Partition::new(4, 2).unwrap();
    for (base, norm) in BASES.iter().flat_map(|base| NORMS.map(|norm| (base, norm))) {
        for distance in [Distance::Squared, Distance::Euclidean] {
            for iterations in 0..=3 {
                let base = base.clone();
                let options =
                    Options { base, norm, distance, iterations, partition, ..Options::default() };
                all_agree(&sets, &options);
            }
        }
    }
}

#[test]
fn sizes_on_either_side_of_the_vector_widths() {
    let sets = constellations(2, &[15, 16, 17, 33, 131], 19);
    for (base, iterations) in [(Base::Linear, 1), (Base::Hi, 2), (Base::Chi2, 1)] {
        all_agree(&sets, &Options { base, iterations, ..Options::default() });
    }
}

#[test]
fn upright_partitions_with_and_without_mirrored_cells() {
    let mut sets = constellations(3, &[21, 9, 40], 4);
    let grid = (0..25).map(|i| Keypoint::new(f64::from(i % 5), f64::from(i / 5))).collect();
    sets.push(Constellation::new(grid, sets[2].descriptors()[..100].to_vec(), 4).unwrap());
    for sectors in [1, 2, 3, 4, 8] {
        let partition = Partition::new(sectors, 2).unwrap().with_frame(Frame::Upright);
        all_agree(&sets, &Options { partition, iterations: 2, ..Options::default() });
    }
}

#[test]
fn a_small_pixel_radius_leaves_points_without_context() {
    let partition = Partition::paper().with_radius_px(14.0).unwrap();
    let options = Options { partition, iterations: 2, ..Options::default() };
    all_agree(&constellations(4, &[20, 30, 2], 4), &options);
}

#[test]
fn signed_descriptors_and_a_custom_base() {
    let sets = constellations(5, &[12, 20], 6);
    let sets: Vec<_> = sets.iter().map(|set| redescribed(set, |_, v| v - 0.4)).collect();
    let cauchy = |f: &[f64], g: &[f64]| {
        f.iter().zip(g).map(|(a, b)| 1.0 / (1.0 + (a - b).powi(2))).product()
    };
    for base in [Base::Linear, Base::Gaussian, Base::Ncc, Base::custom(cauchy)] {
        for iterations in 0..=2 {
            all_agree(&sets, &Options { base: base.clone(), iterations, ..Options::default() });
        }
    }
}

#[test]
fn points_without_descriptor_values() {
    let sets = constellations(5, &[12, 20], 0);
    for base in [Base::Poly, Base::Gaussian, Base::Ncc] {
        all_agree(&sets, &Options { base, ..Options::default() });
    }
    for base in [Base::Linear, Base::Hi, Base::Chi2] {
        let literal = Literal::new(&sets, &Options { base, ..Options::default() });
        agree(&literal, Kind::Sum, &sets);
        agree(&literal, Kind::Cdk, &sets);
    }
}

#[test]
fn weighted_graphs_with_loops() {
    let rng = &mut rng(6);
    for (sizes, degree) in [(vec![6, 19, 0, 35], 4), (vec![260, 10], 100)] {
        let (mut graphs, mut all_edges) = (Vec::new(), Vec::new());
        for set in constellations(6, &sizes, 4) {
            let n = set.len();
            let edge = |at| {
                (at % 3, rng.random_range(0..n), rng.random_range(0..n), rng.random_range(0.1..2.0))
            };
            let edges: Vec<Edge> = (0..degree * n).map(edge).collect();
            let stack = AdjacencyStack::from_weighted_edges(n, 3, edges.clone()).unwrap();
            graphs.push(Graph::new(stack, set.descriptors().to_vec(), 4).unwrap());
            all_edges.push(edges);
        }
        for iterations in [1, 2] {
            let options = Options { iterations, ..Options::default() };
            let literal = Literal::with_edges(&graphs, &all_edges, &options);
            agree(&literal, Kind::Cdk, &graphs);
            agree(&literal, Kind::CdkPaper, &graphs);
        }
    }
}

/// With 256 points or more and short descriptors, the context comes from explicit vectors.
#[test]
fn large_sets_also_against_small_ones() {
    let sets = constellations(7, &[270, 11, 0, 1], 3);
    for (frame, iterations) in [(Frame::Point, 1), (Frame::Upright, 1), (Frame::Point, 2)] {
        let partition = Partition::new(4, 1).unwrap().with_frame(frame);
        let literal = Literal::new(&sets, &Options { partition, iterations, ..Options::default() });
        agree(&literal, Kind::Cdk, &sets);
        agree(&literal, Kind::CdkPaper, &sets);
    }
}

#[test]
fn raw_descriptors_with_a_large_offset() {
    for offset in [1.0, 3.0, 10.0, 30.0, 1e4] {
        let sets = constellations(8, &[14, 20], 6);
        let sets: Vec<_> = sets.iter().map(|set| redescribed(set, |_, v| v + offset)).collect();
        for base in BASES {
            for distance in [Distance::Squared, Distance::Euclidean] {
                let (base, norm) = (base.clone(), DescriptorNorm::None);
                all_agree(&sets, &Options { base, norm, distance, ..Options::default() });
            }
        }
    }
}

#[test]
fn an_extreme_ratio_of_alpha_to_beta_is_finite_or_refused() {
    let (sets, unseen) = (constellations(9, &[9, 14, 5], 4), constellations(10, &[60], 4));
    for iterations in 1..=3 {
        let options = Options { alpha: 1000.0, beta: 0.001, iterations, ..Options::default() };
        let (unit, paper) = (options.gram(Kind::Cdk, &sets), options.gram(Kind::CdkPaper, &sets));
        assert!(unit.values().iter().all(|value| (0.0..=14.0).contains(value)), "{unit:?}");
        assert!(unit.own_values().iter().all(|&own| own > 1.0), "{unit:?}");
        assert_close(&[paper.values().iter().sum()], &[1.0], 1e-4, &paper);
        match options.paper().build().unwrap().fit(&sets).unwrap().gram(&unseen) {
            Ok(gram) => assert!(gram[(0, 0)].is_finite()),
            Err(error) => assert!(matches!(error, Error::Overflow { .. }), "{error}"),
        }
    }
}
