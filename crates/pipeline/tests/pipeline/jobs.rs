use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_geometry::{Constellation, Keypoint};
use setkern_io::Items;
use setkern_kernels::{Cdk, FittedKernel, Observer, SetKernel};
use setkern_pipeline::{Checkpoint, Corpus, Estimate, Fit, Monitor, Run, batches, grams};

use crate::options::options;

fn sets(count: usize, points: usize) -> Vec<Constellation> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let set = |_| {
        let places = (0..points).map(|_| Keypoint::new(rng.random(), rng.random())).collect();
        Constellation::new(places, (0..4 * points).map(|_| rng.random()).collect(), 4).unwrap()
    };
    (0..count).map(set).collect()
}

fn corpus(count: usize, points: usize) -> Corpus {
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
    let batches = batches(&all, 49);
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

#[test]
fn a_cancelled_job_resumes_without_redoing_its_tiles() {
    let (corpus, options, folder) =
        (corpus(900, 2), [options("kernel=sum")], tempfile::tempdir().unwrap());
    let fit = Fit::new(&options[0], &corpus, Run::default()).unwrap();
    let attempt = |name: &str, monitor: &dyn Monitor| {
        let checkpoint = Checkpoint::open(folder.path().join(name), &options, &[&corpus]).unwrap();
        let gram = fit.gram(&corpus, Run::new(monitor).with_checkpoint(Some(&checkpoint)));
        (gram, checkpoint.is_empty(), checkpoint.path().metadata().unwrap().len())
    };
    let (whole, _, whole_size) = attempt("whole", &());
    let (stopped, empty, size) = attempt("split", &Patience(AtomicI64::new(350_000)));
    assert_eq!(stopped.unwrap_err().to_string(), "cancelled");
    assert!(!empty && size < whole_size);
    // Every computed tile is appended, so one computed twice would lengthen the file.
    let (resumed, _, size) = attempt("split", &());
    assert!(resumed.unwrap() == whole.unwrap() && size == whole_size);
}

#[test]
fn the_estimate_names_landmarks_only_where_they_apply() {
    let corpus = corpus(4, 60);
    let estimate =
        |text, pairs| Estimate::new(&options(text), &corpus, pairs, Run::default()).unwrap();
    assert!(!estimate("kernel=cdk", 10).is_long());
    for (kernel, helps) in [("kernel=cdk", true), ("kernel=match", false)] {
        let huge = estimate(kernel, 1 << 40);
        assert!(huge.is_long() && huge.bytes > 8 << 40);
        assert_eq!(huge.to_string().contains("--landmarks"), helps, "{huge}");
    }
}
