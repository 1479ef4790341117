//! The solvers, metrics, splits, protocol and calibration, through the public interface.

mod calibration;
mod clusters;
mod difference;
mod linear;
mod metrics;
mod observer;
mod protocol;
mod smo;
mod splits;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (k, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance, "value {k} is {a}, not {b}");
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, setkern_eval::Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
