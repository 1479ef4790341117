//! The rank approximation, and the short sets that it keeps.

use std::sync::Arc;

use proptest::prelude::*;
use setkern_geometry::{Constellation, Partition};
use setkern_kernels::{
    AdjacencyStack, Cdk, DescriptorNorm, Error, FittedKernel, FittedRank, Gram, Graph, Landmarks,
    Rank, SetKernel, ShortSet, Sum,
};

use crate::approximations::relative_error;
use crate::refusals::says;
use crate::samples::{assert_close, constellations, redescribed, seeded};

fn shortened(kernel: &FittedRank, sets: &[Constellation]) -> Vec<Arc<ShortSet>> {
    sets.iter().map(|set| Arc::new(kernel.shorten(set).unwrap())).collect()
}

fn both(sets: &[Constellation], rank: usize) -> Result<[(Gram, Gram); 2], Error> {
    let cdk = Cdk::default();
    let sum = Sum::default();
    Ok([
        (Rank::for_cdk(&cdk, rank)?.fit(sets)?.gram(sets)?, cdk.fit(sets)?.gram(sets)?),
        (Rank::for_sum(&sum, rank)?.fit(sets)?.gram(sets)?, sum.fit(sets)?.gram(sets)?),
    ])
}

/// With 12 values, the ranks below 48 see only a part of each sum of neighbours.
#[test]
fn it_converges_to_the_exact_kernel_and_keeps_its_diagonal() -> Result<(), Error> {
    let sets = constellations(70, &[20, 1, 33, 2, 17, 25, 40, 9], 12);
    let mut errors = [f64::INFINITY; 2];
    for rank in [1, 7, 160] {
        for ((found, exact), error) in both(&sets, rank)?.iter().zip(&mut errors) {
            let next = relative_error(found, exact);
            assert!(next < *error, "{next} at rank {rank}, after {error}");
            *error = next;
            // Near full rank, rounding can lift the approximate own value above the exact one.
            let tolerance = if rank == 160 { 2e-3 } else { 1e-5 };
            assert_close(found.own_values(), exact.own_values(), tolerance, rank);
        }
    }
    assert!(errors.iter().all(|&error| error < 1e-3), "{errors:?}");
    Ok(())
}

/// Descriptors that span 5 of their 40 dimensions lose nothing when sums of them are narrowed.
#[test]
fn sets_that_were_not_fitted_are_as_exact_as_the_directions_allow() -> Result<(), Error> {
    let widen = |set: &Constellation| {
        let values = set.descriptors().iter().flat_map(|&value| [value; 8]);
        set.with_descriptors(values.collect(), 40).unwrap()
    };
    let sets = Vec::from_iter(constellations(71, &[30; 12], 5).iter().map(widen));
    let cdk = Cdk::builder().partition(Partition::new(4, 2)?).build()?;
    let (fitted, fresh) = sets.split_at(8);
    let found = Rank::for_cdk(&cdk, 88)?.fit(fitted)?.gram(fresh)?;
    assert_close(found.values(), cdk.fit(fitted)?.gram(fresh)?.values(), 5e-3, "fresh sets");
    Ok(())
}

#[test]
fn an_entry_is_the_same_wherever_it_stands() -> Result<(), Error> {
    let mut sets = constellations(72, &[18, 0, 70, 5], 9);
    sets.push(sets[2].select(&Vec::from_iter((0..70).rev()))?);
    let kernel = Rank::for_cdk(&Cdk::default(), 6)?.fit(&sets)?;
    let gram = kernel.gram(&sets)?;
    let short = shortened(&kernel, &sets);
    assert_eq!(kernel.gram(&short)?, gram);
    assert_eq!(kernel.gram_against(&short, &short)?, gram);
    assert!(short.iter().map(|set| set.own_value()).eq(gram.own_values().iter().copied()));
    assert_close(&[gram.normalized()[(2, 4)]], &[1.0], 1e-6, "a set and its reversal");
    Ok(())
}

#[test]
fn equal_descriptors_make_equal_sets_only_where_the_context_agrees() -> Result<(), Error> {
    let graph = |edge: (usize, usize, usize, f64)| {
        let stack = AdjacencyStack::from_weighted_edges(3, 2, [(0, 0, 1, 1.0), edge])?;
        Graph::new(stack, vec![1.0, 0.0, 0.0, 1.0, 1.0, 1.0], 2)
    };
    let edges = [(0, 1, 2, 1.0), (1, 1, 2, 1.0), (0, 2, 1, 1.0), (0, 1, 2, 3.0), (0, 0, 2, 1.0)];
    let graphs = edges.into_iter().map(graph).collect::<Result<Vec<_>, _>>()?;
    for (alpha, equal) in [(0.6, false), (0.0, true)] {
        let rank = Rank::for_cdk(&Cdk::builder().alpha(alpha).build()?, 1)?;
        let cosines = rank.fit(&graphs)?.gram(&graphs)?.normalized();
        assert!(cosines.row(0)[1..].iter().all(|&cosine| (cosine > 0.99) == equal), "{cosines:?}");
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(48))]

    /// Near copies at a full rank leave the diagonal no slack, and sets outside the fit are clipped.
    #[test]
    fn matrices_are_semidefinite(
        seed: u64,
        sizes in prop::collection::vec(0..12usize, 2..6),
        dim in 1..6usize,
        rank in 1..40usize,
        beta in prop::sample::select(vec![1e-9, 0.01, 0.2, 50.0, 1e9]),
        contextual: bool,
    ) {
        let mut sets = constellations(seed, &[&[3], &sizes[..]].concat(), dim);
        for nudge in [0.0, 1e-6, 1e-2] {
            sets.push(redescribed(&sets[2], |_, value| value + nudge));
        }
        let rank = if contextual {
            Rank::for_cdk(&Cdk::builder().beta(beta).build()?, rank)?
        } else {
            Rank::for_sum(&Sum::builder().beta(beta).build()?, rank)?
        };
        let verdict = rank.fit(&sets[..3])?.gram(&sets)?.normalized().definiteness()?;
        prop_assert!(verdict.is_positive_semidefinite(), "{verdict:?}");
    }
}

#[test]
fn it_copes_with_one_point_equal_points_and_no_points() -> Result<(), Error> {
    let equal = |set: &Constellation| redescribed(set, |_, _| 1.0);
    let flat = Vec::from_iter(constellations(73, &[1, 1, 0], 1).iter().map(equal));
    for sets in [&constellations(73, &[1], 4)[..], &flat, &flat[2..], &[]] {
        for (found, exact) in both(sets, 128)? {
            assert_close(found.values(), exact.values(), 1e-5, sets.len());
        }
    }
    let blind = Rank::for_cdk(&Cdk::default(), 8)?.fit(&flat[2..])?;
    says(blind.gram(&flat), "set 0: rank was fitted to sets without points");
    Ok(())
}

#[test]
fn fitting_looks_at_no_more_sets_than_it_says() -> Result<(), Error> {
    struct Counted<'a>(Constellation, &'a std::sync::atomic::AtomicUsize);
    impl setkern_kernels::PointSet for Counted<'_> {
        fn descriptors(&self) -> setkern_kernels::Descriptors<'_> {
            setkern_kernels::PointSet::descriptors(&self.0)
        }

        fn adjacency(&self, partition: &Partition) -> Result<AdjacencyStack, Error> {
            self.1.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            self.0.adjacency(partition)
        }
    }
    let count = Default::default();
    let sets = constellations(74, &[2; 900], 3).into_iter().map(|set| Counted(set, &count));
    let rank = Rank::for_cdk(&Cdk::default(), 8)?;
    rank.fit(&Vec::from_iter(sets))?;
    assert!(count.into_inner() <= rank.sample_size() + 1 && rank.sample_size() < 900);
    Ok(())
}

#[test]
fn short_sets_come_back_from_their_words_and_damage_is_refused() -> Result<(), Error> {
    let sets = constellations(75, &[19, 0, 1], 6);
    let kernel = Rank::for_sum(&Sum::default(), 5)?.fit(&sets)?;
    let short = shortened(&kernel, &sets);
    let mut words = Vec::new();
    short.iter().for_each(|set| set.write(&mut words));
    assert_eq!(words.len(), 3 * 4 + (19 * 12usize).div_ceil(8) + 2);
    let mut rest = &words[..];
    for (set, original) in short.iter().zip(&sets) {
        assert_eq!(ShortSet::read(&mut rest)?, **set);
        assert_eq!(set.len(), original.len());
    }
    assert!(rest.is_empty());

    for end in 0..33 {
        says(ShortSet::read(&mut &words[..end]), "damaged");
    }
    let nan = f64::NAN.to_bits();
    for (at, word) in [(0, u64::MAX), (1, 0), (1, 6), (2, nan), (4, 1 << 31), (20, 0x80)] {
        let mut damaged = words.clone();
        damaged[at] = word;
        says(ShortSet::read(&mut &damaged[..]), "damaged");
    }
    let wider = Rank::for_sum(&Sum::default(), 9)?.fit(&sets)?;
    says(wider.gram(&short), "expected 12 values in a short vector, found 8");
    Ok(())
}

#[test]
fn a_damaged_fit_is_an_error() -> Result<(), Error> {
    let sets = constellations(76, &[5, 6], 3);
    let stored = serde_json::to_value(Rank::for_cdk(&Cdk::default(), 8)?.fit(&sets)?).unwrap();
    let damages = [
        ("/reduction/basis/count", serde_json::json!(0)),
        ("/reduction/axes/values", serde_json::json!([])),
        ("/reduction/rotation/count", serde_json::json!(u64::MAX)),
        ("/reduction/mean", serde_json::json!([1.0])),
        ("/reduction/step", serde_json::json!(0.0)),
        ("/lift/context", serde_json::Value::Null),
    ];
    for (pointer, value) in damages {
        let mut damaged = stored.clone();
        *damaged.pointer_mut(pointer).unwrap() = value;
        let kernel: FittedRank = serde_json::from_value(damaged).unwrap();
        assert!(kernel.gram(&sets).is_err(), "{pointer}");
    }
    Ok(())
}

#[test]
fn long_descriptors_take_little_memory() -> Result<(), Error> {
    let sets = constellations(77, &[3, 4], 1 << 15);
    let cdk = Cdk::builder().descriptor_norm(DescriptorNorm::L2).build()?;
    let exact = cdk.fit(&sets)?.gram(&sets)?;
    let landmarks = Landmarks::for_cdk(&cdk, 7)?;
    assert!(landmarks.memory(1 << 15, 16, 4).fit < 1 << 30);
    let embedding = landmarks.fit(&sets)?;
    assert!(serde_json::to_vec(&embedding).unwrap().len() < 10 << 20);
    assert_close(embedding.gram(&sets)?.values(), exact.values(), 0.02, "landmarks");
    Ok(())
}
