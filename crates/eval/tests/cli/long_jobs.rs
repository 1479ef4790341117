//! Kills, full disks, checkpoints, and jobs that cannot fit in memory.
//!
//! Past `ulimit -f`, the system kills a process in the middle of its write. With the signal
//! ignored, the write fails instead, as on a full disk.

use std::os::unix::process::ExitStatusExt;

use crate::samples::{DIGITS, QUICK};
use crate::sandbox::{Sandbox, assert_mentions};

/// Enough sets for several tiles, each pair quick.
fn large_job() -> String {
    format!("{DIGITS} --features colour --max-points 4 --kernel cdk-paper --beta 0.3")
}

/// Runs the binary until the system kills it for writing more than `kilobytes` to one file.
fn killed_after(sandbox: &Sandbox, kilobytes: usize, line: &str) {
    let output =
        sandbox.shell(&format!("ulimit -c 0; ulimit -f {}; exec \"$0\" {line}", 2 * kilobytes));
    assert!(output.status.signal().is_some(), "{line}: {output:?}");
}

#[test]
fn a_kill_or_a_full_disk_keeps_the_older_file() {
    for (command, name) in [
        ("gram -o", "k.npy"),
        ("gram -o", "k.libsvm"),
        ("gram --shard 1/1 -o", "part"),
        ("extract -o", "sets.npz"),
        ("extract --draw", "points.svg"),
        ("train -o", "model"),
        ("eval --scores", "scores.csv"),
        ("eval --report", "report.html"),
    ] {
        let sandbox = Sandbox::with_digits();
        sandbox.put(name, "older");
        let before = sandbox.listing();
        let line = format!("{command} {name} data --features dense-sift");
        let full = sandbox.shell(&format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" {line}"));
        assert_eq!(full.status.code(), Some(1), "{line}");
        assert_mentions(&String::from_utf8_lossy(&full.stderr), &["cannot write", name]);
        assert_eq!((sandbox.text(name), sandbox.listing()), ("older".into(), before));
        killed_after(&sandbox, 1, &line);
        assert_eq!(sandbox.text(name), "older");
    }
}

#[test]
fn a_job_killed_in_mid_write_resumes_to_the_same_bits() {
    let sandbox = Sandbox::new();
    let job = large_job();
    let expected = sandbox.gram(&job);
    killed_after(&sandbox, 3900, &format!("gram {job} -o k.npy --checkpoint k.npy.checkpoint"));
    assert!(!sandbox.path("k.npy").exists());

    // A checkpoint beside the output is found without being named.
    let printed = sandbox.ok(&format!("gram {job} -o k.npy --threads 1"));
    assert_mentions(&printed.err, &["resuming from k.npy.checkpoint"]);
    assert!(sandbox.matrix("k.npy") == expected);
    assert_eq!(sandbox.listing(), ["gram.npy", "k.npy"]);
}

/// The output is a pipe that nobody reads, so the job cannot end before the signal comes.
#[test]
fn a_running_job_holds_its_checkpoint_until_it_is_killed() {
    let sandbox = Sandbox::with_digits();
    assert!(sandbox.shell("mkfifo pipe.npy").status.success());
    sandbox.refuses(1, "gram data -o k.npy --checkpoint pipe.npy", &["not a regular file"]);
    let job = format!("data {QUICK} --checkpoint work");
    let mut child = sandbox.command(&format!("gram {job} -o pipe.npy")).spawn().unwrap();
    while sandbox.path("work").metadata().map_or(0, |file| file.len()) < 18 * 18 * 8 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let rival = sandbox.command(&format!("gram {job} -o k.npy")).output().unwrap();
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(9));
    assert_mentions(&String::from_utf8_lossy(&rival.stderr), &["in use by another run"]);

    assert_mentions(&sandbox.ok(&format!("eval {job} --scores resumed.csv")).err, &["resuming"]);
    sandbox.scores(&format!("data {QUICK}"));
    assert_eq!(sandbox.text("resumed.csv"), sandbox.text("scores.csv"));
}

#[test]
fn a_checkpoint_of_another_job_is_refused_and_kept() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_digits("other", 1..7);
    let train = format!("train -o model {QUICK} --checkpoint");
    killed_after(&sandbox, 20, &format!("{train} work data"));
    let before = sandbox.bytes("work");
    sandbox.refuses(1, &format!("{train} work other"), &["work", "other data"]);
    sandbox.refuses(1, &format!("{train} work data --beta 1"), &["beta is 0.3 there and 1 here"]);
    assert_eq!(sandbox.bytes("work"), before);

    sandbox.put("notes.txt", "precious");
    sandbox.refuses(1, &format!("{train} notes.txt data"), &["other kind of file"]);
    assert_eq!(sandbox.text("notes.txt"), "precious");
    // The SVM's cost is no part of the kernel.
    assert_mentions(&sandbox.ok(&format!("{train} work data --cost 3")).err, &["resuming"]);
}

#[test]
fn a_job_that_cannot_fit_in_memory_is_refused_with_its_size() {
    let sandbox = Sandbox::new();
    let count = 500_000u32;
    let values = Vec::from_iter((0..count).map(|item| (item % 2) as u8));
    let [count, one] = [count, 1].map(u32::to_be_bytes);
    sandbox.put("images-idx3-ubyte", [&[0, 0, 8, 3], &count[..], &one, &one, &values].concat());
    sandbox.put("labels-idx1-ubyte", [&[0, 0, 8, 1], &count[..], &values].concat());
    for command in ["eval", "gram -o k.npy", "train -o model"] {
        let phrases = ["500000 × 500000", "2000.0 GB", "--landmarks"];
        sandbox.refuses(1, &format!("{command} images-idx3-ubyte"), &phrases);
    }
    sandbox.put("cloud/a.sift", String::from_iter((0..500_000).map(|x| format!("{x} 0 1 0 1\n"))));
    sandbox.refuses(
        1,
        "gram cloud --format vlfeat -o k.npy",
        &["a.sift", "500000 points", "--max-points"],
    );
}
