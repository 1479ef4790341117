//! `setkern eval`.

use std::path::Path;

use setkern_eval::classifier::{Examples, Experiment, labels_from, tuning_rows};
use setkern_io::Digest;
use setkern_pipeline::{Monitor, Options, Run};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::Input;
use crate::input::data::{DATA, DataFlags, read_gram};
use crate::input::flags::{Flags, Learning, tuned_options};
use crate::long_job::{CheckpointFlags, Job};
use crate::output::results::ResultFlags;
use crate::output::terminal::Terminal;

#[derive(clap::Args)]
#[command(after_help = "\
A comma list as a value gives a row for each combination, on the same folds.

Examples:
  setkern eval faces --kernel sum,cdk-paper,cdk
  setkern eval leaves --features shape-context --kernel sum,cdk --tune --report leaves.html
  setkern eval photos --features colour --kernel nested --epsilon 0,0.5,1
  setkern eval train-images-idx3-ubyte.gz --test t10k-images-idx3-ubyte.gz --features dense-sift --landmarks 4096
  setkern eval gram.npy --labels labels.txt --cost 1,10,100")]
pub struct Args {
    #[arg(help = format!("{DATA}. Or a Gram matrix (.npy, .csv) with --labels, one label a line"))]
    data: Input,
    /// Cross-validate in this many stratified folds (default: 5)
    #[arg(long, value_name = "N", help_heading = "Protocol", value_parser = clap::value_parser!(u32).range(2..), conflicts_with_all = ["test", "train_per_class"])]
    folds: Option<u32>,
    /// Train on DATA and test on this instead
    #[arg(
        long,
        value_name = "DATA",
        help_heading = "Protocol",
        conflicts_with = "train_per_class"
    )]
    test: Option<Input>,
    /// The labels of the test data, if they are not with it
    #[arg(long, value_name = "F", help_heading = "Protocol", requires = "test")]
    test_labels: Option<Input>,
    /// Train on N random items of each class and test on the rest instead
    #[arg(long, value_name = "N", help_heading = "Protocol", value_parser = clap::value_parser!(u32).range(1..))]
    train_per_class: Option<u32>,
    /// How often to draw them (default: 1)
    #[arg(long, value_name = "N", help_heading = "Protocol", requires = "train_per_class", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    repeats: Option<u32>,
    /// Keep related items on one side of every split: file,group or one group a line
    #[arg(long, value_name = "F", help_heading = "Protocol")]
    groups: Option<Input>,
    /// Choose among the lists, and a built-in grid for options not given, by cross-validation on
    /// each training part; gives one row for each feature and kernel
    #[arg(long, help_heading = "Protocol")]
    tune: bool,
    #[command(flatten)]
    results: ResultFlags,
    #[command(flatten)]
    source: DataFlags,
    #[command(flatten)]
    flags: Flags<Learning>,
    #[command(flatten)]
    checkpoint: CheckpointFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let Context { config, terminal, .. } = context;
    let combinations = args.flags.combinations(config)?;
    let rows = |corpus| {
        if args.tune {
            tuning_rows(&combinations, corpus)
        } else {
            Ok(combinations.iter().map(|options| vec![options.clone()]).collect())
        }
    };
    args.results.check(rows(None)?.len())?;
    let seed = combinations[0].seed;

    let (examples, mut digests) = if is_matrix(&args.data) {
        args.flags.warn_of_idle(terminal, "on a precomputed Gram matrix", |name| {
            matches!(name, "cost" | "balanced" | "repair" | "seed" | "gram_norm")
        });
        (matrix_examples(args, &combinations, terminal)?, Vec::new())
    } else {
        let loaded = args.source.load(&args.data, args.groups.as_deref(), seed, context)?;
        args.flags.warn_of_unread(terminal, &combinations, loaded.data.items.are_pictures());
        (loaded.examples()?, loaded.digests)
    };
    let mut test = None;
    if let Some(path) = &args.test {
        let mut options = args.source.plain();
        options.labels = args.test_labels.as_deref().map(Path::to_owned);
        let loaded = args.source.load_other(path, &options, context)?;
        test = Some(loaded.examples_or_ask_for("--test-labels")?);
        digests.extend(loaded.digests);
    }

    let seed = seed.unwrap_or_default();
    let experiment = match (&test, args.train_per_class) {
        (Some(test), _) => Experiment::train_and_test(&examples, test)?,
        (None, Some(count)) => Experiment::hold_out(
            &examples,
            count as usize,
            args.repeats.unwrap_or(1) as usize,
            seed,
        )?,
        (None, None) => {
            Experiment::cross_validation(&examples, args.folds.unwrap_or(5) as usize, seed)?
        }
    };
    let experiment = experiment.with_heat_maps(args.results.wants_report());
    warn_of_leaks(&experiment, &digests, terminal);

    let rows = rows(examples.corpus())?;
    let mut varied = args.flags.varied(config);
    varied.extend(tuned_options(&rows));
    let data: Vec<_> = [Some(&examples), test.as_ref()]
        .into_iter()
        .flatten()
        .filter_map(Examples::corpus)
        .collect();
    let job = Job {
        estimate: experiment.estimate(&rows, context.run())?,
        output: None,
        options: &rows.concat(),
        data: &data,
    };
    args.checkpoint.guard(job, context, |run| {
        let trials = experiment.run(&rows, run)?;
        let title = std::path::absolute(&args.data)
            .ok()
            .and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        args.results.present(&title.unwrap_or_default(), &experiment, &trials, &varied, terminal)
    })
}

fn is_matrix(path: &Path) -> bool {
    !path.is_dir()
        && path.extension().is_some_and(|extension| {
            extension.eq_ignore_ascii_case("npy") || extension.eq_ignore_ascii_case("csv")
        })
}

/// A user's matrix is taken as it is, unless `--gram-norm` is given.
fn matrix_examples(args: &Args, combinations: &[Options], terminal: &Terminal) -> Result<Examples> {
    let labels =
        args.source.labels.as_ref().ok_or_else(|| {
            Failure::usage("a Gram matrix needs --labels F, with one label a line")
        })?;
    if combinations.iter().any(|options| options.gram_norm != combinations[0].gram_norm) {
        return Err(Failure::usage("--gram-norm takes one value for a precomputed matrix"));
    }
    let mut gram = read_gram(&args.data)?
        .with_norm(combinations[0].gram_norm.unwrap_or(setkern_kernels::GramNorm::None));
    let lines = setkern_io::read_label_lines(labels, gram.rows())?;
    lines.doubts().iter().for_each(|doubt| terminal.warn(doubt));
    let names: Vec<String> = (0..gram.rows()).map(|row| row.to_string()).collect();
    let (mut labels, mut groups) = (
        labels_from(&lines)?,
        args.groups.as_ref().map(|path| setkern_io::read_groups(path, &names)).transpose()?,
    );
    if let Some(limit) = args.source.limit {
        let kept = setkern_eval::stratified_sample(
            &labels,
            limit as usize,
            combinations[0].seed.unwrap_or_default(),
        );
        (gram, labels) = (gram.select(&kept, &kept), labels.select(&kept)?);
        groups = groups.map(|groups| kept.iter().map(|&item| groups[item]).collect());
    }
    setkern_pipeline::warn_if_degenerate(&gram, Run::new(terminal));
    let examples = Examples::from_gram(gram, labels)?;
    Ok(if let Some(groups) = groups { examples.with_groups(groups)? } else { examples })
}

fn warn_of_leaks(experiment: &Experiment<'_>, digests: &[Digest], terminal: &Terminal) {
    let leaks = experiment.leaks(digests);
    if !leaks.is_empty() {
        let pair =
            |&(a, b): &(usize, usize)| format!("{} = {}", experiment.name(a), experiment.name(b));
        terminal.warn(&format!(
            "identical items are on both sides of a split, which flatters the result; remove the duplicates or join them with --groups: {}",
            setkern_io::listed(&leaks.iter().map(pair).collect::<Vec<_>>())
        ));
    }
}
