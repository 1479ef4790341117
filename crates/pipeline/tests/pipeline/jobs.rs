use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_geometry::{Constellation, Keypoint};
use setkern_io::Items;
use setkern_kernels::{Cdk, FittedKernel, Observer, SetKernel};
use setkern_pipeline::{Checkpoint, Corpus, Estimate, Fit, Monitor, Run, batches, grams};

use crate::options::options;

pub fn sets(count: usize, points: usize) -> Vec<Constellation> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let set = |_| {
        let places = (0..points).map(|_| Keypoint::new(rng.random(), rng.random())).collect();
        Constellation::new(places, (0..4 * points).map(|_| rng.random()).collect(), 4).unwrap()
    };
    (0..count).map(set).collect()
}

pub fn corpus(count: usize, points: usize) -> Corpus {
    Corpus::new(Items::from_sets(sets(count, points)))
}

/// Cancels once it has seen this many units of work.
struct Patience(AtomicI64);

impl Observer for Patience {
    fn advance(&self, units: u64) {
        self.0.fetch_sub(units as i64, Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.0.load(Relaxed) <= 0
    }
}

impl Monitor for Patience {}

#[test]
fn the_default_kernel_is_the_kernels_crates() {
    let (sets, corpus, run) = (sets(5, 9), corpus(5, 9), Run::default());
    let direct = Cdk::builder().build().unwrap().fit(&sets).unwrap().gram(&sets).unwrap();
    let fit = Fit::new(&options(""), &corpus, run).unwrap();
    assert_eq!(fit.gram(&corpus, run).unwrap(), direct.normalized());
}

#[test]
fn a_sweep_gives_each_kernels_own_matrix() {
    let (corpus, run) = (corpus(7, 9), Run::default());
    let all = ["beta=0.1", "kernel=sum", "alpha=2 gram-norm=none", "sectors=3", "iterations=2"]
        .map(|text| options(text).resolved(false).unwrap());
    let batches = batches(&all, 49, run);
    assert_eq!(batches, [vec![0, 2, 4], vec![1], vec![3]]);
    let fits = Vec::from_iter(batches[0].iter().map(|&k| Fit::new(&all[k], &corpus, run).unwrap()));
    let few = corpus.select(&[5, 1]).unwrap();
    for (rows, columns) in [(&corpus, None), (&few, Some(&corpus))] {
        for (swept, fit) in grams(&fits, rows, columns, run).unwrap().iter().zip(&fits) {
            let alone = fit.gram_against(rows, &corpus, run).unwrap();
            assert_eq!(swept.values().len(), alone.values().len());
            assert!(
                swept.values().iter().zip(alone.values()).all(|(a, b)| (a / b - 1.0).abs() < 1e-4)
            );
        }
    }
}

/// How many kernel values the tiles of a checkpoint hold. The first record is the job.
fn values_in(checkpoint: &Checkpoint) -> usize {
    let file = std::fs::read(checkpoint.path()).unwrap();
    let mut rest = &file[b"setkern-checkpoint 1\n".len()..];
    let records = std::iter::from_fn(|| {
        let length = u64::from_le_bytes(*rest.get(32..)?.first_chunk()?) as usize;
        Some(&rest.split_off(..72 + length)?[40..40 + length])
    });
    let values = records.skip(1).flat_map(|record| &record.as_chunks().0[4..]);
    values.filter(|bytes| !f64::from_le_bytes(**bytes).is_nan()).count()
}

#[test]
fn a_cancelled_job_keeps_every_finished_pair_and_redoes_none() {
    let folder = tempfile::tempdir().unwrap();
    // Many tiles; less than one tile; and a sweep.
    let jobs = [(900, &["kernel=sum"][..]), (40, &["kernel=cdk"]), (40, &["alpha=1", "alpha=2"])];
    for (count, texts) in jobs {
        let corpus = corpus(count, 2);
        let all = Vec::from_iter(texts.iter().map(|text| options(text)));
        let fits =
            Vec::from_iter(all.iter().map(|one| Fit::new(one, &corpus, Run::default()).unwrap()));
        let attempt = |monitor: &dyn Monitor| {
            let checkpoint =
                Checkpoint::open(folder.path().join(texts[0]), &all, &[&corpus]).unwrap();
            let run = Run::new(monitor).with_checkpoint(Some(&checkpoint));
            (grams(&fits, &corpus, None, run), values_in(&checkpoint))
        };
        let pairs = count * (count + 1) / 2;
        let patience = Patience(AtomicI64::new(pairs as i64 / 4));
        let (stopped, kept) = attempt(&patience);
        assert_eq!(stopped.unwrap_err().to_string(), "cancelled");
        let done = (pairs as i64 / 4 - patience.0.load(Relaxed)) as usize;
        assert_eq!(kept, done * fits.len());
        // Every computed value is appended, so one computed twice would be counted twice.
        let (resumed, kept) = attempt(&());
        assert!(resumed.unwrap() == grams(&fits, &corpus, None, Run::default()).unwrap());
        assert_eq!(kept, pairs * fits.len());
    }
}

#[test]
fn a_cancelled_fit_goes_on_from_within_its_pass_to_the_same_bits() {
    let folder = tempfile::tempdir().unwrap();
    let corpus = corpus(40, 3);
    let all = [options("kernel=cdk-paper iterations=2")];
    let attempt = |units: i64| {
        let checkpoint = Checkpoint::open(folder.path().join("work"), &all, &[&corpus]).unwrap();
        let patience = Patience(AtomicI64::new(units));
        Fit::new(&all[0], &corpus, Run::new(&patience).with_checkpoint(Some(&checkpoint)))
    };
    // The three passes have 820 pairs each, and a pair counted twice or never would change a norm.
    for units in [300, 600, 1000, 2000] {
        let before = std::fs::read(folder.path().join("work")).unwrap_or_default();
        assert_eq!(attempt(units).unwrap_err().to_string(), "cancelled");
        assert!(std::fs::read(folder.path().join("work")).unwrap().len() > before.len() + 1000);
    }
    let stored = |fit: Fit| serde_json::to_string(&fit).unwrap();
    let whole = Fit::new(&all[0], &corpus, Run::default()).unwrap();
    assert_eq!(stored(attempt(i64::MAX).unwrap()), stored(whole));
}

#[test]
fn the_estimate_names_the_better_approximation_where_one_applies() {
    let corpus = corpus(4, 60);
    let estimate =
        |text, pairs| Estimate::new(&options(text), &corpus, pairs, Run::default()).unwrap();
    assert!(!estimate("kernel=cdk", 10).is_long());
    for (kernel, helps) in [("kernel=cdk", true), ("kernel=match", false)] {
        let huge = estimate(kernel, 1 << 40);
        assert!(huge.is_long() && huge.bytes > 8 << 40);
        assert_eq!(huge.to_string().contains("--landmarks"), helps, "{huge}");
        assert!(!huge.to_string().contains("--rank"), "{huge}");
    }
    assert!(estimate("kernel=cdk", 200_000).to_string().contains("--rank"));
    let short = estimate("rank=16", 1 << 40).to_string();
    assert!(short.contains("--landmarks") && !short.contains("exactly"), "{short}");
}
