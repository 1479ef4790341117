//! `setkern eval`.

use std::path::Path;

use setkern_eval::study::Design;
use setkern_eval::{classifier, regressor};
use setkern_io::{Digest, ItemKind};
use setkern_kernels::GramNorm;
use setkern_pipeline::{Corpus, Monitor, Options, Run};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::Input;
use crate::input::data::{DATA, DataFlags, read_gram};
use crate::input::flags::{Flags, Learning, tuned_options};
use crate::long_job::{CheckpointFlags, Job};
use crate::output::results::{Classes, ResultFlags, Results, Values};
use crate::output::terminal::Terminal;
use crate::plan::PlanFlags;
use crate::task::{Classification, Matrix, Regression, Task, TaskFlag};

const GOOD_ACCURACY: f64 = 0.9;

#[derive(clap::Args)]
#[command(after_help = "\
A comma list as a value gives a row for each combination, on the same folds.

Examples:
  setkern eval photos --auto --network facebook/dinov2-small --train-per-class 5 --repeats 5
  setkern eval faces --kernel sum,cdk-paper,cdk
  setkern eval leaves --features shape-context --kernel sum,cdk --tune --report leaves.html
  setkern eval photos --features colour --kernel nested --epsilon 0,0.5,1
  setkern eval train-images-idx3-ubyte.gz --test t10k-images-idx3-ubyte.gz --features dense-sift --landmarks 4096
  setkern eval MUTAG --kernel wl,wl-oa,cdk --folds 10 --tune
  setkern eval molecules.xyz --regress --target energy --report energy.html
  setkern eval gram.npy --labels labels.txt --cost 1,10,100")]
pub struct Args {
    #[arg(help = format!("{DATA}. Or a Gram matrix (.npy, .csv) with --labels, one label or target a line"))]
    data: Input,
    /// Cross-validate in this many folds, stratified if there are classes (default: 5)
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
    /// The labels or targets of the test data, if they are not with it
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
    task: TaskFlag,
    #[command(flatten)]
    source: DataFlags,
    #[command(flatten)]
    flags: Flags<Learning>,
    #[command(flatten)]
    plan: PlanFlags,
    #[command(flatten)]
    checkpoint: CheckpointFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    if args.task.regress { regress(args, context) } else { classify(args, context) }
}

fn classify(args: &Args, context: &Context) -> Result<()> {
    use classifier::Experiment;
    let given = Given::load::<Classification>(args, context)?;
    let Given { examples, test, seed, .. } = &given;
    let experiment = match (test, args.train_per_class) {
        (Some(test), _) => Experiment::train_and_test(examples, test)?,
        (None, Some(count)) => {
            let repeats = args.repeats.unwrap_or(1) as usize;
            Experiment::hold_out(examples, count as usize, repeats, *seed)?
        }
        (None, None) => Experiment::cross_validation(examples, args.folds(), *seed)?,
    };
    let reports = args.results.wants_report();
    let experiment = experiment.with_heat_maps(reports).with_parts_alone(reports);
    given.conduct::<Classification>(args, experiment.design(), context, |rows, run, present| {
        let trials = &experiment.run(rows, run)?;
        present(&Classes { experiment: &experiment, trials })?;
        suggest_auto(trials, examples.corpus(), &context.terminal);
        Ok(())
    })
}

/// Mentions `--auto` after a run without it in which even the best row errs often.
fn suggest_auto(trials: &[classifier::Trial], corpus: Option<&Corpus>, terminal: &Terminal) {
    let is_poor = |trial: &classifier::Trial| {
        !trial.options.is_auto() && trial.outcome.accuracy() < GOOD_ACCURACY
    };
    let Some(corpus) = corpus.filter(|_| trials.iter().all(is_poor)) else { return };
    let advice = "the error is high; --auto combines several kernels and often does better";
    match corpus.items().kind() {
        ItemKind::Pictures if !trials.iter().any(|trial| trial.options.reads("network")) => {
            terminal.note(&format!("{advice}, above all with --network facebook/dinov2-small"))
        }
        ItemKind::Molecules => {}
        _ => terminal.note(advice),
    }
}

fn regress(args: &Args, context: &Context) -> Result<()> {
    use regressor::Experiment;
    if args.train_per_class.is_some() {
        return Err(Failure::usage(
            "--train-per-class needs classes; with --regress, use --folds or --test",
        ));
    }
    let given = Given::load::<Regression>(args, context)?;
    let experiment = match &given.test {
        Some(test) => Experiment::train_and_test(&given.examples, test)?,
        None => Experiment::cross_validation(&given.examples, args.folds(), given.seed)?,
    };
    let experiment = experiment.with_parts_alone(args.results.wants_report());
    given.conduct::<Regression>(args, experiment.design(), context, |rows, run, present| {
        present(&Values { experiment: &experiment, trials: &experiment.run(rows, run)? })
    })
}

impl Args {
    fn folds(&self) -> usize {
        self.folds.unwrap_or(5) as usize
    }

    fn rows<T: Task>(
        &self,
        given: &[Options],
        corpus: Option<&Corpus>,
    ) -> Result<Vec<Vec<Options>>> {
        if self.tune {
            T::tuning_rows(given, corpus)
        } else {
            Ok(given.iter().map(|options| vec![options.clone()]).collect())
        }
    }
}

/// The options and the data that the arguments name.
struct Given<E> {
    combinations: Vec<Options>,
    seed: u64,
    examples: E,
    test: Option<E>,
    /// Of the examples and then of the test items; none for a precomputed matrix.
    digests: Vec<Digest>,
}

type Present<'a> = &'a dyn Fn(&dyn Results) -> Result<()>;

impl<E> Given<E> {
    fn load<T: Task<Examples = E>>(args: &Args, context: &Context) -> Result<Self> {
        let terminal = &context.terminal;
        let combinations = T::combinations(&args.flags, context)?;
        args.results.check(args.rows::<T>(&combinations, None)?.len())?;
        let seed = combinations[0].seed;

        let mut target = None;
        let (examples, mut digests) = if is_matrix(&args.data) {
            args.flags.warn_of_idle(terminal, "on a precomputed Gram matrix", |name| {
                matches!(
                    name,
                    "auto" | "cost" | "loss" | "balanced" | "repair" | "seed" | "gram_norm"
                )
            });
            (matrix_examples::<T>(args, &combinations, terminal)?, Vec::new())
        } else {
            let groups = args.groups.as_deref();
            let loaded = args.source.load_examples(
                &args.data,
                T::REGRESS,
                groups,
                &combinations,
                context,
            )?;
            args.flags.warn_of_unread(terminal, &combinations, &loaded.corpus());
            target.clone_from(&loaded.data.target_name);
            (T::examples(&loaded)?, loaded.digests)
        };
        let mut test = None;
        if let Some(path) = &args.test {
            let mut options = args.source.plain().with_regress(T::REGRESS);
            options.labels = args.test_labels.as_deref().map(Path::to_owned);
            let loaded = args.source.load_other(path, &options, &combinations, context);
            let tested = loaded.as_ref().ok().and_then(|loaded| loaded.data.target_name.as_ref());
            if let Some((trained, tested)) = target.as_ref().zip(tested)
                && !trained.eq_ignore_ascii_case(tested)
            {
                terminal.warn(&format!(
                    "the training targets are '{trained}', but the test targets are '{tested}'; --target names the one to use"
                ));
            }
            let loaded = loaded.and_then(|loaded| Ok((T::examples(&loaded)?, loaded.digests)));
            let (examples, own) =
                loaded.map_err(|cause| cause.renaming("--labels", "--test-labels"))?;
            test = Some(examples);
            digests.extend(own);
        }
        Ok(Self { combinations, seed: seed.unwrap_or_default(), examples, test, digests })
    }

    /// Announces and guards `work`, which runs the rows and presents their results.
    fn conduct<T: Task>(
        &self,
        args: &Args,
        design: &Design<'_>,
        context: &Context,
        work: impl FnOnce(&[Vec<Options>], Run<'_>, Present<'_>) -> Result<()>,
    ) -> Result<()> {
        let Context { config, terminal, .. } = context;
        warn_of_leaks(design, &self.digests, terminal);
        let data = design.corpora();
        let planned = self.combinations.iter().map(|options| Ok(design.planned(options)?));
        let planned = planned.collect::<Result<Vec<_>>>()?;
        args.plan.tell(&planned, args.tune, data.first().copied(), context)?;
        let rows = args.rows::<T>(&planned, data.first().copied())?;
        let mut varied = args.flags.varied(config);
        varied.extend(tuned_options(&rows));
        let job = Job {
            estimate: design.estimate(&rows, context.run())?,
            output: None,
            options: &rows.concat(),
            data: &data,
        };
        let path = std::path::absolute(&args.data).unwrap_or_default();
        let title = path.file_name().unwrap_or_default().to_string_lossy();
        let present =
            |results: &dyn Results| args.results.present(&title, results, &varied, terminal);
        args.checkpoint.guard(job, context, |run| work(&rows, run, &present))
    }
}

fn is_matrix(path: &Path) -> bool {
    !path.is_dir()
        && path.extension().is_some_and(|extension| {
            extension.eq_ignore_ascii_case("npy") || extension.eq_ignore_ascii_case("csv")
        })
}

/// A user's matrix is taken as it is, unless `--gram-norm` is given.
fn matrix_examples<T: Task>(
    args: &Args,
    combinations: &[Options],
    terminal: &Terminal,
) -> Result<T::Examples> {
    let labels = args.source.labels.as_ref().ok_or_else(|| {
        let each = if T::REGRESS { "number" } else { "label" };
        Failure::usage(format!("a Gram matrix needs --labels F, with one {each} a line"))
    })?;
    let Options { gram_norm, seed, .. } = combinations[0];
    if combinations.iter().any(|options| options.gram_norm != gram_norm) {
        return Err(Failure::usage("--gram-norm takes one value for a precomputed matrix"));
    }
    let gram = read_gram(&args.data)?.with_norm(gram_norm.unwrap_or(GramNorm::None));
    let names: Vec<String> = (0..gram.rows()).map(|row| row.to_string()).collect();
    let groups =
        args.groups.as_ref().map(|path| setkern_io::read_groups(path, &names)).transpose()?;
    let matrix = Matrix { gram, groups, source: &args.source, seed: seed.unwrap_or_default() };
    T::rows(matrix, labels, terminal)
}

fn warn_of_leaks(design: &Design<'_>, digests: &[Digest], terminal: &Terminal) {
    let leaks = design.leaks(digests);
    if !leaks.is_empty() {
        let pair = |&(a, b): &(usize, usize)| format!("{} = {}", design.name(a), design.name(b));
        terminal.warn(&format!(
            "identical items are on both sides of a split, which flatters the result; remove the duplicates or join them with --groups: {}",
            setkern_io::listed(&leaks.iter().map(pair).collect::<Vec<_>>())
        ));
    }
}
