//! What every fitted kernel promises.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::Serialize;
use serde::de::DeserializeOwned;
use setkern_geometry::Constellation;
use setkern_kernels::{
    Base, Cdk, CdkPaper, ContextNorm, Error, FittedKernel, Grid, Histograms, Landmarks, Levels,
    Match, Mix, Nested, NestedWords, Normalized, Observer, Pairs, Psi, Pyramid, Rank, SetKernel,
    Sum,
};

use crate::nested::{PSIS, histograms};
use crate::samples::{assert_within, constellations, redescribed};

/// Sets that begin with an empty one and one of zeros.
pub trait Sample: Sized + Sync + Clone {
    fn sample() -> Vec<Self>;
    fn reversed(&self) -> Self;
}

impl Sample for Constellation {
    fn sample() -> Vec<Self> {
        let mut sets = constellations(20, &[0, 4, 1, 9, 23, 17, 40, 12], 10);
        sets[1] = redescribed(&sets[1], |_, _| 0.0);
        sets[5] = redescribed(&sets[5], |point, v| if point < 3 { 0.0 } else { v });
        sets.push(sets[3].clone());
        sets
    }

    fn reversed(&self) -> Self {
        self.select(&(0..self.len()).rev().collect::<Vec<_>>()).unwrap()
    }
}

impl Sample for Histograms {
    fn sample() -> Vec<Self> {
        let mut sets = vec![Self::default(), Self::new([(0, 0, 0.0), (3, 1, 0.0)]).unwrap()];
        sets.extend([1, 9, 23, 17, 40, 12].map(|size| histograms(size as u64, size, 16)));
        sets
    }

    fn reversed(&self) -> Self {
        Self::new(self.entries().collect::<Vec<_>>().into_iter().rev()).unwrap()
    }
}

/// Counts the work, and cancels once `patience` units are done.
#[derive(Default)]
struct Watch {
    announced: AtomicU64,
    done: AtomicU64,
    patience: Option<u64>,
}

impl Observer for Watch {
    fn start(&self, _: &str, total: u64) {
        self.announced.fetch_add(total, Relaxed);
    }

    fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.patience.is_some_and(|patience| self.done.load(Relaxed) >= patience)
    }
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[derive(PartialEq)]
pub enum Claim {
    Semidefinite,
    Nothing,
}

pub fn contract<S: Sample, K: SetKernel<S> + Sync>(kernel: K, claim: Claim)
where
    K::Fitted: Serialize + DeserializeOwned + Send,
{
    let sets = S::sample();
    let [(fitted, gram), (other_fitted, other_gram)] = [1, 3].map(|threads| {
        on_threads(threads, || {
            let fitted = kernel.fit(&sets).unwrap();
            let gram = fitted.gram(&sets).unwrap();
            (fitted, gram)
        })
    });
    let stored = serde_json::to_string(&fitted).unwrap();
    assert!(stored == serde_json::to_string(&other_fitted).unwrap(), "fit depends on threads");
    assert_eq!(gram, other_gram, "the matrix depends on threads");
    let restored: K::Fitted = serde_json::from_str(&stored).unwrap();
    assert_eq!(restored.gram(&sets).unwrap(), gram, "after serde");

    let floor = 1e-9 * gram.own_values().iter().fold(0.0, |a: f64, &b| a.max(b));
    let both_ways = fitted.gram_against(&sets, &sets).unwrap();
    assert_within(both_ways.values(), gram.values(), 1e-4, floor, "symmetry");
    let reversed: Vec<S> = sets.iter().map(S::reversed).collect();
    let reordered = fitted.gram_against(&reversed, &sets).unwrap();
    assert_within(reordered.values(), gram.values(), 1e-4, floor, "point order");
    for (i, j) in (0..sets.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        assert_eq!(fitted.value(&sets[i], &sets[j]).unwrap(), gram[(i, j)], "alone: {i}, {j}");
    }
    assert_eq!(fitted.own_values(&sets).unwrap(), gram.own_values());
    assert_eq!(fitted.gram(&sets[..0]).unwrap().rows(), 0);
    assert_eq!(fitted.gram_against(&sets, &sets[..0]).unwrap().rows(), sets.len());

    let cosines = gram.clone().normalized();
    assert!((0..sets.len()).all(|i| cosines[(i, i)] == 1.0));
    assert!(cosines.values().iter().all(|value| value.is_finite()));
    assert!(cosines[(4, 6)] > 0.0 && cosines[(4, 6)] < 1.0, "it tells no sets apart");
    if claim == Claim::Semidefinite {
        for matrix in [&gram, &cosines] {
            let verdict = matrix.definiteness().unwrap();
            assert!(verdict.is_positive_semidefinite(), "{verdict:?}");
        }
    }

    let watch = Watch::default();
    kernel.fit_observed(&sets, &watch).unwrap();
    let fitting = watch.done.load(Relaxed);
    fitted.gram_observed(Pairs::within(&sets), &watch).unwrap();
    assert_eq!(watch.done.load(Relaxed), watch.announced.load(Relaxed), "progress");
    let impatient = || Watch { patience: Some(1), ..Watch::default() };
    let stopped = fitted.gram_observed(Pairs::within(&sets), &impatient());
    assert!(matches!(stopped, Err(Error::Cancelled)));
    let stopped = kernel.fit_observed(&sets, &impatient());
    assert_eq!(matches!(stopped, Err(Error::Cancelled)), fitting > 0, "cancelling the fit");
}

macro_rules! contracts {
    ($($name:ident: $claim:ident = $kernel:expr;)*) => {$(
        #[test]
        fn $name() -> Result<(), Error> {
            contract::<Constellation, _>($kernel, Claim::$claim);
            Ok(())
        }
    )*};
}

contracts! {
    sum: Semidefinite = Sum::default();
    sum_linear: Semidefinite = Sum::builder().base(Base::Linear).build()?;
    sum_codebook: Semidefinite = Sum::builder().codebook(12).build()?;
    best_match: Nothing = Match::default();
    best_match_codebook: Nothing = Match::builder().codebook(12).build()?;
    cdk: Semidefinite = Cdk::default();
    cdk_tolerance: Semidefinite = Cdk::builder().base(Base::Chi2).tolerance(0.01).build()?;
    cdk_codebook: Semidefinite = Cdk::builder().codebook(12).iterations(2).build()?;
    cdk_mean: Semidefinite = Cdk::builder().context_norm(ContextNorm::Mean).iterations(2).build()?;
    cdk_all_levels: Semidefinite = Cdk::builder().levels(Levels::All).iterations(2).build()?;
    cdk_paper: Semidefinite = CdkPaper::builder().iterations(2).build()?;
    cdk_paper_codebook: Semidefinite = CdkPaper::builder().codebook(12).build()?;
    pyramid: Semidefinite = Pyramid::default();
    nested_words: Semidefinite = NestedWords::new(Grid::new(4, 2)?, 0.5, Psi::H2, 1.0, 8)?;
    mix_sum: Semidefinite = Mix::sum(0.3, Cdk::default(), 0.7, Pyramid::default())?;
    mix_product: Semidefinite = Mix::product(Normalized(CdkPaper::default()), Sum::default());
    normalized: Semidefinite = Normalized(Cdk::default());
    landmarks_cdk: Semidefinite = Landmarks::for_cdk(&Cdk::default(), 40)?;
    landmarks_sum: Semidefinite = Landmarks::for_sum(&Sum::default(), 40)?;
    landmarks_rank: Semidefinite = Landmarks::for_cdk(&Cdk::default(), 40)?.with_rank(24)?;
    rank_cdk: Semidefinite = Rank::for_cdk(&Cdk::default(), 24)?;
    rank_sum: Semidefinite = Rank::for_sum(&Sum::default(), 6)?;
    rank_full: Semidefinite = Rank::for_sum(&Sum::default(), 128)?;
}

#[test]
fn nested_with_every_psi() {
    for psi in PSIS {
        let tree = Grid::new(4, 2).unwrap().tree(0.4).unwrap();
        contract::<Histograms, _>(Nested::new(tree, psi, 1.0).unwrap(), Claim::Semidefinite);
    }
}

/// Lifted points are longer than 256 here, so they go through the PCA.
#[test]
fn an_embedding_has_the_same_bits_alone_in_a_batch_and_on_any_threads() {
    let sizes: Vec<usize> = (0..110).map(|i| if i == 50 { 200 } else { i % 13 }).collect();
    let landmarks = [
        (Landmarks::for_cdk(&Cdk::default(), 50).unwrap(), 9),
        (Landmarks::for_sum(&Sum::default(), 50).unwrap(), 300),
        (Landmarks::for_cdk(&Cdk::default(), 50).unwrap().with_rank(30).unwrap(), 9),
    ];
    for (landmarks, dim) in landmarks {
        let sets = constellations(21, &sizes, dim);
        let [(embedding, batch), (_, other)] = [1, 3].map(|threads| {
            on_threads(threads, || {
                let embedding = landmarks.fit(&sets).unwrap();
                let batch = embedding.embed(&sets).unwrap();
                (embedding, batch)
            })
        });
        assert!(batch == other, "the vectors depend on threads");
        for (i, vector) in batch.chunks(embedding.dim()).enumerate() {
            assert_eq!(embedding.embed(&sets[i..=i]).unwrap(), vector, "set {i} of length {dim}");
            assert_eq!(vector.iter().all(|&value| value == 0.0), sets[i].is_empty());
        }
    }
}
