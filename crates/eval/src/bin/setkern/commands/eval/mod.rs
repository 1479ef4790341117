//! `setkern eval`.

mod given;

use setkern_eval::{classifier, regressor, verification};
use setkern_io::ItemKind;
use setkern_pipeline::{Corpus, Monitor, Options};

use given::Given;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::Input;
use crate::input::data::{DATA, DataFlags};
use crate::input::flags::{Flags, Learning};
use crate::long_job::CheckpointFlags;
use crate::output::results::{Classes, Pairs, ResultFlags, Values};
use crate::output::terminal::Terminal;
use crate::plan::PlanFlags;
use crate::task::{Classification, Regression, Task, TaskFlag, Verification};

/// From this accuracy on, `--auto` is not suggested.
const GOOD_ACCURACY: f64 = 0.9;

#[derive(clap::Args)]
#[command(after_help = "\
A comma list as a value gives a row for each combination, on the same folds.

Examples:
  setkern eval photos --auto --network facebook/dinov2-small --train-per-class 5 --repeats 5
  setkern eval faces --kernel sum,cdk-paper,cdk
  setkern eval faces --pairs --auto --report pairs.html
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
    /// Tell same from different in pairs of items, whose classes the fit has not seen. The folds
    /// divide the classes
    #[arg(long, help_heading = "Protocol", conflicts_with_all = ["regress", "train_per_class", "groups"])]
    pairs: bool,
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
    match (args.task.regress, args.pairs) {
        (true, _) => regress(args, context),
        (_, true) => verify(args, context),
        _ => classify(args, context),
    }
}

fn verify(args: &Args, context: &Context) -> Result<()> {
    use verification::Experiment;
    let given = Given::load::<Verification>(args, context)?;
    let Given { examples, test, seed, .. } = &given;
    let experiment = match test {
        Some(test) => Experiment::train_and_test(examples, test).map_err(args.blame())?,
        None => {
            let default = || Experiment::default_folds(examples);
            Experiment::by_class(
                examples,
                args.folds.map_or_else(default, |folds| folds as usize),
                *seed,
            )?
        }
    };
    given.conduct::<Verification>(args, experiment.design(), context, |rows, run, present| {
        present(&Pairs { experiment: &experiment, trials: &experiment.run(rows, run)? })
    })
}

fn classify(args: &Args, context: &Context) -> Result<()> {
    use classifier::Experiment;
    let given = Given::load::<Classification>(args, context)?;
    let Given { examples, test, seed, .. } = &given;
    let experiment = match (test, args.train_per_class) {
        (Some(test), _) => Experiment::train_and_test(examples, test).map_err(args.blame())?,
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

    /// Names the training and the test data in an error about how they go together.
    fn blame(&self) -> impl Fn(classifier::Error) -> Failure {
        let test = self.test.as_ref().map(|path| format!(" with --test {}", path.display()));
        let both = format!("{}{}", self.data.display(), test.unwrap_or_default());
        move |cause| Failure::input(format!("{both}: {cause}"))
    }

    /// The rows of the table, each with the options that it chooses among.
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
