//! `setkern train`.

use setkern_eval::study::{Design, varied_options};
use setkern_eval::{classifier, regressor};
use setkern_pipeline::{Corpus, Estimate, Monitor, Options, Run};

use crate::context::Context;
use crate::failure::Result;
use crate::files::{Input, Output};
use crate::input::data::{DATA, DataFlags};
use crate::input::flags::{Flags, Learning};
use crate::long_job::{CheckpointFlags, Job};
use crate::output::results::weight_lines;
use crate::output::rounded;
use crate::plan::PlanFlags;
use crate::task::{Classification, Regression, Task, TaskFlag};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  setkern train photos -o photos.model --auto
  setkern train photos -o photos.model --auto --network facebook/dinov2-small
  setkern train photos -o photos.model --features dense-sift --tune
  setkern train train-images-idx3-ubyte.gz -o digits.model --features dense-sift --landmarks 4096
  setkern train MUTAG -o mutag.model
  setkern train molecules.xyz --regress --target energy -o energy.model")]
pub struct Args {
    #[arg(help = DATA)]
    data: Input,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: Output,
    /// Keep related items together when folds are held out: file,group or one group a line
    #[arg(long, value_name = "F")]
    groups: Option<Input>,
    /// Choose among comma lists, and a built-in grid for options not given, by cross-validation
    #[arg(long)]
    tune: bool,
    /// Keep the names and small pictures of the training items in the model, for predict --explain
    #[arg(long, conflicts_with = "regress")]
    thumbnails: bool,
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
    let (planned, examples) = load::<Classification>(args, context)?;
    let corpus = examples.corpus().expect("loaded examples have items");
    let mut options = planned[0].clone();
    if args.thumbnails && options.is_embedded() {
        context.terminal.warn(
            "--thumbnails has no effect with landmarks, since the model keeps no training items",
        );
    }
    if args.tune {
        let seed = options.seed.unwrap_or_default();
        let experiment =
            most_folds(|folds| classifier::Experiment::cross_validation(&examples, folds, seed))?;
        let experiment = experiment.with_differences(false);
        options = tune::<Classification>(&planned, experiment.design(), context, |rows, run| {
            let judged = |classifier::Trial { options, outcome, .. }| {
                (options, [outcome.eer(), -outcome.accuracy()])
            };
            Ok(experiment.run(rows, run)?.into_iter().map(judged).collect())
        })?;
    }
    guard(args, &options, corpus, context, |run| {
        let mut model = classifier::Model::train(&options, &examples, run)?;
        if args.thumbnails && model.support_sets() > 0 {
            model = model.with_thumbnails(corpus.items(), corpus.items().names(), run)?;
        }
        model.save(&args.output)?;
        tell_weights(model.weights(), context);
        let kept = match model.support_sets() {
            0 => String::new(),
            count => format!(", keeping {count} of them"),
        };
        Ok(format!("{} classes from {} items{kept}", model.classes().len(), corpus.len()))
    })
}

fn regress(args: &Args, context: &Context) -> Result<()> {
    let (planned, examples) = load::<Regression>(args, context)?;
    let corpus = examples.corpus().expect("loaded examples have items");
    let mut options = planned[0].clone();
    if args.tune {
        let seed = options.seed.unwrap_or_default();
        let experiment =
            most_folds(|folds| regressor::Experiment::cross_validation(&examples, folds, seed))?;
        options = tune::<Regression>(&planned, experiment.design(), context, |rows, run| {
            let judged =
                |regressor::Trial { options, outcome, .. }| (options, [outcome.metrics.mae, 0.0]);
            Ok(experiment.run(rows, run)?.into_iter().map(judged).collect())
        })?;
    } else if args.groups.is_some() {
        context.terminal.warn("--groups has no effect on a regression without --tune");
    }
    guard(args, &options, corpus, context, |run| {
        let model = regressor::Model::train(&options, corpus, examples.targets(), run)?;
        model.save(&args.output)?;
        tell_weights(model.weights(), context);
        let error = model.left_out_error().map(rounded);
        let error = error.map(|error| format!(", with a leave-one-out MAE of {error}"));
        Ok(format!("a regression on {} items{}", corpus.len(), error.unwrap_or_default()))
    })
}

fn tell_weights(weights: &[classifier::Weight], context: &Context) {
    if !weights.is_empty() {
        context.terminal.note(&format!("auto learned these weights:\n{}", weight_lines(weights)));
    }
}

/// The planned combinations of options, which are several only for tuning, and the examples.
fn load<T: Task>(args: &Args, context: &Context) -> Result<(Vec<Options>, T::Examples)> {
    let mut given = T::combinations(&args.flags, context)?;
    if !args.tune {
        given = vec![args.flags.only(given, &context.config)?];
    }
    let groups = args.groups.as_deref();
    let loaded = args.source.load_examples(&args.data, T::REGRESS, groups, &given, context)?;
    let corpus = loaded.corpus();
    args.flags.warn_of_unread(&context.terminal, &given, &corpus);
    let planned =
        given.iter().map(|options| Ok(corpus.planned(options)?)).collect::<Result<Vec<_>>>()?;
    args.plan.tell(&planned, args.tune, Some(&corpus), context)?;
    Ok((planned, T::examples(&loaded)?))
}

/// Announces and guards `work`, which saves a model and describes it.
fn guard(
    args: &Args,
    options: &Options,
    corpus: &Corpus,
    context: &Context,
    work: impl FnOnce(Run<'_>) -> Result<String>,
) -> Result<()> {
    let n = corpus.len();
    if !options.is_embedded() {
        context.run().check_matrix(n, n)?;
    }
    let job = Job {
        estimate: Some(Estimate::new(options, corpus, (n * (n + 1) / 2) as u64, context.run())?),
        output: Some(&args.output),
        options: std::slice::from_ref(options),
        data: &[corpus],
    };
    let summary = args.checkpoint.guard(job, context, work)?;
    context.terminal.confirm(&format!("wrote {}: {summary}", args.output.display()));
    Ok(())
}

/// The first of 4, 3 and 2 folds that the data allows.
fn most_folds<T, E>(
    attempt: impl Fn(usize) -> std::result::Result<T, E>,
) -> std::result::Result<T, E> {
    attempt(4).or_else(|_| attempt(3)).or_else(|_| attempt(2))
}

/// The candidate with the least loss in cross-validation on the training data. `judge` gives each
/// row's resolved options and its loss, whose second number breaks ties.
fn tune<T: Task>(
    planned: &[Options],
    design: &Design<'_>,
    context: &Context,
    judge: impl FnOnce(&[Vec<Options>], Run<'_>) -> Result<Vec<(Options, [f64; 2])>>,
) -> Result<Options> {
    let terminal = &context.terminal;
    let candidates = T::tuning_rows(planned, design.corpora().first().copied())?.concat();
    let run = context.run().tentative();
    let rows: Vec<_> = candidates.iter().map(|options| vec![options.clone()]).collect();
    if let Some(estimate) = design.estimate(&rows, run)?.filter(Estimate::is_long) {
        terminal.note(&format!("tuning, {estimate}"));
    }
    let judged = judge(&rows, run)?.into_iter();
    let best = judged.reduce(|best, next| if next.1 < best.1 { next } else { best });
    let (best, _) = best.expect("there is a candidate");
    let flag = |name: String| Some(format!("--{} {}", name.replace('_', "-"), best.get(&name)?));
    let flags = Vec::from_iter(varied_options(&[candidates]).into_iter().filter_map(flag));
    terminal.note(&match flags.is_empty() {
        true => "there was nothing to tune".into(),
        false => format!("tuning chose {}", flags.join(" ")),
    });
    Ok(best)
}
