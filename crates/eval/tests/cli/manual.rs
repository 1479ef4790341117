//! The README and the pages under `docs`: their commands run, and their links lead somewhere.
//!
//! Each page gets a fresh folder of small stand-ins for the data that the manual names. Its `sh`
//! and `console` blocks run there from top to bottom, if they call `setkern`. A `toml` block whose
//! first line is `# NAME` is saved under that name.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::samples::digit;
use crate::sandbox::Sandbox;
use crate::structures::{paths_and_stars, waters};

/// Programs that the manual calls beside `setkern`. Here they do nothing.
const OTHER_PROGRAMS: &str = "cargo() { :; }; alias svm-train=: svm-predict=:";

/// Words of sample output that depend on the data, and which a stand-in need not give.
const CHOICES: [&str; 2] = ["brownian", "cosine"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let files = |folder: &'static str| {
        let entries = fs::read_dir(root().join(folder)).unwrap();
        entries.map(move |entry| Path::new(folder).join(entry.unwrap().file_name()))
    };
    let all = files("docs").chain(files("docs/tutorials")).chain(["README.md".into()]);
    all.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// The lines outside the fenced blocks.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2).flat_map(str::lines)
}

fn words(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2).collect()
}

fn copy(sandbox: &Sandbox, from: &str, to: &str) {
    let Ok(entries) = fs::read_dir(root().join(from)) else {
        return sandbox.put(to, fs::read(root().join(from)).unwrap());
    };
    for name in entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()) {
        copy(sandbox, &format!("{from}/{name}"), &format!("{to}/{name}"));
    }
}

fn stand_ins() -> Sandbox {
    let sandbox = Sandbox::new();
    let pgm = |class, index| [b"P5 28 28 255\n", digit(class, index).pixels()].concat();
    for (person, class) in (1..).zip([0, 1, 4, 7]) {
        for index in 1..=7 {
            sandbox.put(&format!("faces/s{person}/{index}.pgm"), pgm(class, index));
        }
        sandbox.put(&format!("new/s{person}/8.pgm"), pgm(class, 8));
    }
    for (training, new) in [("photos", "new-photos"), ("leaves", "found")] {
        sandbox.put_digits(training, 0..7);
        sandbox.put_class(new, 7, 7..9);
    }
    for name in ["holiday.jpg", "street.jpg"] {
        sandbox.put(name, digit(0, 9).to_jpeg(90).unwrap());
    }
    sandbox.put("logo.png", digit(0, 9).to_png().unwrap());

    // Their classes say little of their shapes, so that errors are made as on real graphs.
    let mut graphs = paths_and_stars(32);
    for (index, graph) in graphs.iter_mut().enumerate() {
        graph.class = ["0", "1"][index.count_ones() as usize % 2];
    }
    for folder in ["MUTAG", "ENZYMES", "new-graphs"] {
        sandbox.put_tu(folder, &graphs);
    }
    for file in ["qm7.xyz", "molecules.xyz", "new.xyz"] {
        sandbox.put(file, waters(0..40));
    }

    copy(&sandbox, "docs/tutorials/data", ".");
    // A folder goes before the hub's model of the same name.
    copy(&sandbox, "crates/network/tests/fixtures/tiny", "facebook/dinov2-small");
    sandbox
}

/// Runs a block. In a `console` block, lines that start with `$` are the commands, and the words of
/// the others must be among those that the commands print.
fn run(sandbox: &Sandbox, language: &str, block: &str) -> Result<(), String> {
    let is_command = |line: &&str| language == "sh" || line.starts_with("$ ");
    let (commands, shown): (Vec<_>, Vec<_>) = block.lines().partition(is_command);
    let commands = Vec::from_iter(commands.iter().map(|line| line.trim_start_matches("$ ")));
    if !commands.iter().any(|line| line.starts_with("setkern ") || line.contains("do setkern ")) {
        return Ok(());
    }
    let output = sandbox.shell(&format!(
        "set -e; export HF_HUB_OFFLINE=1; binary=$0; setkern() {{ \"$binary\" \"$@\"; }}\n\
         {OTHER_PROGRAMS}\n{}",
        commands.join("\n")
    ));
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let shown = shown.join("\n");
    let found = words(&printed);
    let mut missing = words(&shown);
    missing.retain(|word| !found.contains(word) && !CHOICES.contains(word));
    match output.status.success() && missing.is_empty() {
        true => Ok(()),
        false => Err(format!("{block}{}, without {missing:?}:\n{printed}", output.status)),
    }
}

#[test]
fn the_commands_run_and_print_what_is_shown() {
    let fault = |path: &PathBuf| {
        let sandbox = stand_ins();
        let outcome = blocks(&read(path)).try_for_each(|(language, block)| {
            match (language, block.strip_prefix("# ").and_then(|rest| rest.lines().next())) {
                ("toml", Some(name)) => sandbox.put(name, block),
                ("sh" | "console", _) => run(&sandbox, language, block)?,
                _ => {}
            }
            Ok::<(), String>(())
        });
        outcome.err().map(|cause| format!("{}:\n{cause}", path.display()))
    };
    let faults: Vec<String> = pages().par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_flag_is_mentioned() {
    let flags = |text: &str| -> BTreeSet<String> {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '-');
        words.filter(|word| word.starts_with("--")).map(String::from).collect()
    };
    let sandbox = Sandbox::new();
    let overview = sandbox.ok("--help").out;
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let rows = listed.map_while(|line| line.strip_prefix("  "));
    let commands = rows.filter_map(|row| row.split(' ').next()).filter(|name| !name.is_empty());
    let help = commands.map(|command| sandbox.ok(&format!("help {command}")).out);
    let known = flags(&String::from_iter(help));
    let mentioned = flags(&String::from_iter(pages().iter().map(read)));
    assert!(known.contains("--kernel"));
    assert_eq!(Vec::from_iter(known.difference(&mentioned)), [""; 0]);
}

#[test]
fn every_link_has_its_file_and_its_heading() {
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        String::from_iter(kept).trim().to_lowercase().replace(' ', "-")
    };
    let leads_somewhere = |page: &Path, link: &str| {
        let (file, heading) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.into() } else { page.with_file_name(file) };
        let is_heading = |line: &str| line.starts_with('#') && anchor(line) == heading;
        root().join(&target).exists()
            && (heading.is_empty() || prose(&read(target)).any(is_heading))
    };
    let mut broken = Vec::new();
    for page in pages() {
        let text = read(&page);
        let links = prose(&text).flat_map(|line| line.split("](").skip(1));
        let links = links.filter_map(|rest| rest.split(')').next());
        let bad = links.filter(|link| !link.contains("://") && !leads_somewhere(&page, link));
        broken.extend(bad.map(|link| format!("{}: {link}", page.display())));
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_tutorials_rust_is_that_of_its_example() {
    let squeezed = |code: &str| String::from_iter(code.split_whitespace());
    let example = squeezed(&read("crates/setkern/examples/own_kernel.rs"));
    let page = read("docs/tutorials/own-kernel.md");
    for (_, code) in blocks(&page).filter(|block| block.0 == "rust") {
        assert!(example.contains(&squeezed(code)), "{code}");
    }
}
