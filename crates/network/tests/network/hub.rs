//! Downloads from a mock hub.
//!
//! The environment decides where they come from and go to, so each runs in a process of its own.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use setkern_network::{Download, Network};
use tempfile::{TempDir, tempdir};

use crate::fixtures::{CONFIG, WEIGHTS, tiny};
use crate::mock::{COMMIT, Mock, TOKEN, closed_port};

const NAME: &str = "SETKERN_TEST_NETWORK";
const OPENED: &str = "opened, in a folder: false";

#[derive(Default)]
struct Counter(Cell<u64>);

impl Download for Counter {
    fn start(&self, file: &str, bytes: u64) {
        eprintln!("start {file} {bytes}");
    }

    fn advance(&self, bytes: u64) {
        self.0.set(self.0.get() + bytes);
    }
}

/// The process that [`User::open`] starts. Otherwise it does nothing.
#[test]
fn child() {
    let Ok(name) = env::var(NAME) else { return };
    let counter = Counter::default();
    match Network::open_observed(&name, &counter) {
        Ok(network) => eprintln!("opened, in a folder: {}", network.folder().is_some()),
        Err(error) => eprintln!("{error:?}\n{error}"),
    }
    eprintln!("received {} bytes", counter.0.get());
}

/// Somebody with an empty home folder and a hub.
struct User {
    home: TempDir,
    hub: Mock,
}

impl User {
    fn new() -> Self {
        Self { home: tempdir().unwrap(), hub: Mock::start() }
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.home.path().join(relative)
    }

    /// What [`child`] reports, when it runs in the home folder with these variables.
    fn open(&self, name: &str, variables: &[(&str, &str)]) -> String {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["hub::child", "--exact", "--nocapture"]).current_dir(&self.home);
        for (variable, _) in env::vars_os() {
            let upper = variable.to_string_lossy().to_uppercase();
            if upper.starts_with("HF_") || upper.starts_with("XDG_") || upper.ends_with("_PROXY") {
                command.env_remove(variable);
            }
        }
        command.envs([("HOME", self.home.path()), ("USERPROFILE", self.home.path())]);
        command.envs([(NAME, name), ("HF_ENDPOINT", &self.hub.endpoint)]);
        let output = command.envs(variables.iter().copied()).output().unwrap();
        let report = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{report}");
        report
    }
}

#[track_caller]
fn assert_has(report: &str, words: &str) {
    assert!(report.contains(words), "{report}");
}

#[track_caller]
fn assert_fails(report: &str, variant: &str, words: &str) {
    assert_has(report, &format!("{variant} {{"));
    assert_has(report, words);
    assert_has(report, "--network FOLDER");
}

fn count_files(folder: &Path) -> usize {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| if path.is_dir() { count_files(&path) } else { 1 }).sum()
}

#[test]
fn a_download_is_observed_and_then_needs_no_connection() {
    let user = User::new();
    let bytes = tiny(WEIGHTS).len();
    let first = user.open("mock/tiny", &[]);
    assert_eq!(first, format!("start {WEIGHTS} {bytes}\n{OPENED}\nreceived {bytes} bytes\n"));

    let model = user.path(".cache/huggingface/hub/models--mock--tiny");
    assert_eq!(fs::read_to_string(model.join("refs/main")).unwrap(), COMMIT);
    for file in [CONFIG, WEIGHTS] {
        assert_eq!(fs::read(model.join("snapshots").join(COMMIT).join(file)).unwrap(), tiny(file));
    }
    assert_eq!(count_files(&model), 3);

    user.hub.requests();
    for variables in [&[][..], &[("HF_ENDPOINT", &*closed_port())], &[("HF_HUB_OFFLINE", "1")]] {
        assert_eq!(user.open("mock/tiny", variables), format!("{OPENED}\nreceived 0 bytes\n"));
    }
    assert!(user.hub.requests().is_empty());
}

#[test]
fn several_processes_can_download_at_once() {
    let user = User::new();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_has(&user.open("mock/tiny", &[]), OPENED));
        }
    });
    assert_eq!(count_files(user.home.path()), 3);
}

#[test]
fn variables_move_the_cache() {
    for (variables, cache) in [
        (&[("XDG_CACHE_HOME", "x")][..], "x/huggingface/hub"),
        (&[("XDG_CACHE_HOME", "x"), ("HF_HOME", "h")], "h/hub"),
        (&[("HF_HOME", "h"), ("HF_HUB_CACHE", "~/c")], "c"),
        (&[("HF_HOME", ""), ("HF_HUB_OFFLINE", "0")], ".cache/huggingface/hub"),
    ] {
        let user = User::new();
        assert_has(&user.open("mock/tiny", variables), OPENED);
        assert!(user.path(cache).join("models--mock--tiny").is_dir(), "{cache}");
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_reported() {
    let user = User::new();
    fs::write(user.path("file"), "").unwrap();
    assert_fails(&user.open("mock/tiny", &[("HF_HUB_CACHE", "file")]), "Cache", "HF_HUB_CACHE");
}

#[test]
fn a_token_comes_from_its_variable_or_its_file() {
    let user = User::new();
    assert_fails(&user.open("mock/private", &[]), "UnknownName", "HF_TOKEN");
    assert_has(&user.open("mock/private", &[("HF_TOKEN", TOKEN)]), OPENED);
    fs::write(user.path("token"), TOKEN).unwrap();
    assert_has(&user.open("mock/private", &[("HF_HOME", "."), ("HF_HUB_CACHE", "c")]), OPENED);
}

#[test]
fn redirections_are_followed() {
    assert_has(&User::new().open("mock/moved", &[]), OPENED);
}

#[test]
fn offline_means_no_request() {
    let user = User::new();
    let report = user.open("mock/tiny", &[("HF_HUB_OFFLINE", "True")]);
    assert_fails(&report, "Offline", "not in the cache");
    assert!(user.hub.requests().is_empty());
}

#[test]
fn no_connection_is_reported() {
    let user = User::new();
    for endpoint in [&*closed_port(), "not an address"] {
        let report = user.open("mock/tiny", &[("HF_ENDPOINT", endpoint)]);
        assert_fails(&report, "Connection", &format!("no connection to the hub at {endpoint}"));
    }
}

#[test]
fn failures_are_told_apart_and_leave_no_file() {
    let user = User::new();
    for (name, variant, words) in [
        ("mock/absent", "UnknownName", "check the name"),
        ("mock/empty", "MissingFile", "has no config.json"),
        ("mock/bare", "MissingFile", "has no model.safetensors"),
        ("mock/busy", "Connection", "status 503"),
        ("mock/portal", "Connection", "not a hub's"),
        ("mock/astray", "Connection", "not a hub's"),
        ("mock/broken", "Connection", "start model.safetensors"),
    ] {
        assert_fails(&user.open(name, &[]), variant, words);
    }
    let stalled = user.open("mock/stalled", &[("HF_HUB_DOWNLOAD_TIMEOUT", "1")]);
    assert_fails(&stalled, "Connection", "timeout");
    assert_eq!(count_files(user.home.path()), 0);
}

#[test]
fn another_kind_of_model_is_refused_before_its_weights() {
    let user = User::new();
    assert_fails(&user.open("mock/vit", &[]), "NotDinov2", "'vit'");
    assert!(user.hub.requests().iter().all(|path| path.ends_with(CONFIG)));
}

#[test]
fn a_missing_path_is_not_sought_on_the_hub() {
    let user = User::new();
    let absolute = user.path("absent");
    let names = ["", "dino", "./dino", "../no/dino", "~/dino", "dino/", "a/b/c", "my nets/dino"];
    for name in names.into_iter().chain(["dino/model.safetensors", absolute.to_str().unwrap()]) {
        assert_fails(&user.open(name, &[]), "NoFolder", "no such folder");
    }
    assert!(user.hub.requests().is_empty());
}

#[test]
fn a_folder_wins_over_the_hub() {
    let user = User::new();
    fs::create_dir_all(user.path("mock/tiny")).unwrap();
    for file in [CONFIG, WEIGHTS] {
        fs::write(user.path("mock/tiny").join(file), tiny(file)).unwrap();
    }
    assert_has(&user.open("mock/tiny", &[]), "opened, in a folder: true");
    assert!(user.hub.requests().is_empty());
}
