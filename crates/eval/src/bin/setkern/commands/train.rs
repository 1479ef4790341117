//! `setkern train`.

use setkern_eval::classifier::{Examples, Experiment, Model, tuning_rows};
use setkern_pipeline::{Estimate, Monitor, Options};

use crate::context::Context;
use crate::failure::Result;
use crate::files::{Input, Output};
use crate::input::data::{DATA, DataFlags};
use crate::input::flags::{Flags, Learning, tuned_options};
use crate::long_job::{CheckpointFlags, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  setkern train photos -o photos.model
  setkern train photos -o photos.model --features dense-sift --tune
  setkern train train-images-idx3-ubyte.gz -o digits.model --features dense-sift --landmarks 4096")]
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
    #[command(flatten)]
    source: DataFlags,
    #[command(flatten)]
    flags: Flags<Learning>,
    #[command(flatten)]
    checkpoint: CheckpointFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let Context { config, terminal, .. } = context;
    let given =
        if args.tune { args.flags.combinations(config)? } else { vec![args.flags.single(config)?] };
    let loaded = args.source.load(&args.data, args.groups.as_deref(), given[0].seed, context)?;
    args.flags.warn_of_unread(terminal, &given, loaded.data.items.are_pictures());
    let examples = loaded.examples()?;
    let options = if args.tune { tune(&given, &examples, context)? } else { given[0].clone() };

    let (corpus, n) =
        (examples.corpus().expect("loaded examples have items"), examples.labels().len());
    if !options.is_embedded() {
        context.run().check_matrix(n, n)?;
    }
    let estimate = Some(Estimate::new(&options, corpus, (n * (n + 1) / 2) as u64, context.run())?);
    let job = Job {
        estimate,
        output: Some(&args.output),
        options: std::slice::from_ref(&options),
        data: &[corpus],
    };
    args.checkpoint.guard(job, context, |run| {
        let model = Model::train(&options, &examples, run)?;
        model.save(&args.output)?;
        let kept = if options.is_embedded() {
            String::new()
        } else {
            format!(", keeping {} of them", model.support_sets())
        };
        terminal.confirm(&format!(
            "wrote {}: {} classes from {n} items{kept}",
            args.output.display(),
            model.classes().len()
        ));
        Ok(())
    })
}

/// The candidate with the least EER in cross-validation on the training data.
fn tune(given: &[Options], examples: &Examples, context: &Context) -> Result<Options> {
    let terminal = &context.terminal;
    let (candidates, run) =
        (tuning_rows(given, examples.corpus())?.concat(), context.run().tentative());
    let attempt =
        |folds| Experiment::cross_validation(examples, folds, given[0].seed.unwrap_or_default());
    let experiment =
        attempt(4).or_else(|_| attempt(3)).or_else(|_| attempt(2))?.with_differences(false);
    let rows: Vec<_> = candidates.iter().map(|options| vec![options.clone()]).collect();
    if let Some(estimate) = experiment.estimate(&rows, run)?.filter(Estimate::is_long) {
        terminal.note(&format!("tuning, {estimate}"));
    }
    let trials = experiment.run(&rows, run)?;
    let loss = |row: usize| [trials[row].outcome.eer(), -trials[row].outcome.accuracy()];
    let best = &trials
        [(0..rows.len()).fold(0, |best, row| if loss(row) < loss(best) { row } else { best })];
    let flag =
        |name: String| Some(format!("--{} {}", name.replace('_', "-"), best.options.get(&name)?));
    terminal.note(&format!(
        "tuning chose {}",
        tuned_options(&[candidates]).filter_map(flag).collect::<Vec<_>>().join(" ")
    ));
    Ok(best.options.clone())
}
