//! `setkern predict`.

use setkern_eval::regression::Metrics;
use setkern_eval::study::AnyModel;
use setkern_eval::{classifier, regressor};
use setkern_pipeline::{Corpus, Monitor, Options};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::{Input, Output};
use crate::input::config;
use crate::input::data::DataFlags;
use crate::input::loaded::Loaded;
use crate::output::{self, number, rounded, text};

#[derive(clap::Args)]
#[command(arg = config::flag_without_kernel())]
#[command(after_help = "\
Prints CSV: name, label, then a column for each class. Several labels are joined by ';'.
A regressor prints name and value.

Examples:
  setkern predict photos.model new-photos > labels.csv
  setkern predict photos.model holiday.jpg --top 3 --probabilities
  setkern predict leaves.model found --reject 0.05 --explain why.html
  setkern predict energy.model new-molecules.xyz")]
pub struct Args {
    /// A file written by train
    model: Input,
    /// One item or many, labelled or not, in any form that train takes
    data: Input,
    /// Write the CSV here instead of printing it
    #[arg(short, long, value_name = "F.csv")]
    output: Option<Output>,
    /// Give calibrated probabilities instead of decision values
    #[arg(long, alias = "probability")]
    probabilities: bool,
    /// Give the K best classes with their scores instead of a column for each class
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    /// Give an empty label to items unlike any class, and to about this share of those of known
    /// classes, such as 0.05
    #[arg(long, value_name = "RATE", allow_negative_numbers = true, value_parser = rate)]
    reject: Option<f64>,
    /// Write one self-contained page with each item's nearest training items, and what its points
    /// and the kernel's parts added to the decision
    #[arg(long, value_name = "F.html")]
    explain: Option<Output>,
    /// Where the model's network is now: a folder, or a name on the hub. Its weights must be the same
    #[arg(long, value_name = "NAME")]
    network: Option<String>,
    /// Insist that the model is a regressor, which its file says anyway
    #[arg(long, help_heading = "Data")]
    regress: bool,
    #[command(flatten)]
    source: DataFlags,
}

fn rate(text: &str) -> std::result::Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| (0.0..1.0).contains(rate));
    rate.ok_or("expected a fraction from 0 to below 1, such as 0.05")
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let usage = |cause: &str| Err(Failure::usage(format!("{} {cause}", args.model.display())));
    let mut model = AnyModel::load(&args.model)?;
    if let Some(name) = args.network.as_ref().or(context.config.network_for(model.options())) {
        model = model.with_network(name)?;
    }
    match model {
        AnyModel::Classifier(_) if args.regress => {
            usage("is a classifier; for numbers, train a model with --regress")
        }
        AnyModel::Regressor(_) if args.probabilities || args.top.is_some() => {
            usage("predicts numbers, so there are no classes for --probabilities or --top")
        }
        AnyModel::Regressor(_) if args.reject.is_some() || args.explain.is_some() => {
            usage("predicts numbers, so there are no classes for --reject or --explain")
        }
        AnyModel::Classifier(model) => classify(&model, args, context),
        AnyModel::Regressor(model) => regress(&model, args, context),
    }
}

fn load(args: &Args, kernel: &Options, regress: bool, context: &Context) -> Result<Loaded> {
    let options = args.source.options().with_labels_optional(true).with_regress(regress);
    args.source.load_with(&args.data, &options, kernel, None, context)
}

fn regress(model: &regressor::Model, args: &Args, context: &Context) -> Result<()> {
    let loaded = load(args, model.options(), true, context)?;
    let values = model.predict(&loaded.corpus(), context.run())?;
    context.terminal.clear();
    let header = vec!["name".to_owned(), "value".to_owned()];
    let rows = loaded.data.items.names().iter().zip(&values);
    let rows = rows.map(|(name, &value)| vec![text(name), number(value)]);
    output::write_csv(args.output.as_deref(), [header].into_iter().chain(rows))?;

    if let Some(truth) = &loaded.data.targets {
        let error = rounded(Metrics::new(truth, &values)?.mae);
        context.terminal.confirm(&format!("the MAE against the data's own targets is {error}"));
    }
    Ok(())
}

fn classify(model: &classifier::Model, args: &Args, context: &Context) -> Result<()> {
    let terminal = &context.terminal;
    if args.probabilities {
        // A model without them says so before the long work.
        model.probabilities(&[])?;
    }
    if let Some(rate) = args.reject {
        let checked = model.check_rejection(rate, context.run());
        checked.map_err(|cause| Failure::input(format!("{}: {cause}", args.model.display())))?;
    }
    let loaded = load(args, model.options(), false, context)?;
    let corpus = loaded.corpus();
    let predictions = model.predict(&corpus, context.run())?;
    terminal.clear();

    let classes = model.classes();
    let scores = &predictions.scores;
    let mut decided: Vec<Vec<&str>> = scores
        .chunks(classes.len())
        .map(|row| model.decide(row).iter().map(|&class| classes[class].as_str()).collect())
        .collect();
    let refused = args.reject.map(|rate| predictions.refused(rate)).transpose()?;
    for (labels, _) in decided.iter_mut().zip(refused.iter().flatten()).filter(|item| *item.1) {
        labels.clear();
    }
    // The page may take the place of the table.
    if args.output.is_some()
        || !args.explain.as_ref().is_some_and(|path| setkern_io::is_stdout(path))
    {
        write_classes(args, classes, corpus.items().names(), &decided, &predictions)?;
    }
    if let Some(refused) = refused {
        let count = refused.iter().filter(|&&is_refused| is_refused).count();
        terminal.note(&format!(
            "{count} of {} items are unlike any class, and got no label",
            refused.len()
        ));
    }
    tell_agreement(&loaded, classes, &decided, context);
    explain(model, &corpus, args, context)
}

fn explain(
    model: &classifier::Model,
    corpus: &Corpus,
    args: &Args,
    context: &Context,
) -> Result<()> {
    let Some(path) = &args.explain else { return Ok(()) };
    let names = corpus.items().names();
    let mut report = model.explanation_report(corpus, names, args.reject, context.run())?;
    report.title = format!("Predictions of {}", output::title(&args.model));
    report.command = output::command_line();
    report.warnings.clone_from(&context.terminal.warnings());
    output::write_text(path, &report.to_html()?, &context.terminal)
}

fn write_classes(
    args: &Args,
    classes: &[String],
    names: &[String],
    decided: &[Vec<&str>],
    predictions: &classifier::Predictions<'_>,
) -> Result<()> {
    let shown =
        if args.probabilities { &predictions.probabilities()? } else { &predictions.scores };
    let top = args.top.map(|top| classes.len().min(top as usize));
    let measure = if args.probabilities { "probability" } else { "score" };
    let mut header = vec!["name".to_owned(), "label".to_owned()];
    match top {
        Some(top) => header.extend(
            (1..=top).flat_map(|rank| [format!("label_{rank}"), format!("{measure}_{rank}")]),
        ),
        None => header.extend(classes.iter().map(|class| text(class))),
    }
    let row = |((name, labels), values): ((&String, &Vec<&str>), &[f64])| {
        let mut row = vec![text(name), text(&labels.join(";"))];
        match top {
            Some(top) => {
                let mut order = Vec::from_iter(0..classes.len());
                order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
                row.extend(
                    order[..top]
                        .iter()
                        .flat_map(|&class| [text(&classes[class]), number(values[class])]),
                );
            }
            None => row.extend(values.iter().copied().map(number)),
        }
        row
    };
    let rows = names.iter().zip(decided).zip(shown.chunks(classes.len())).map(row);
    output::write_csv(args.output.as_deref(), [header].into_iter().chain(rows))
}

fn tell_agreement(loaded: &Loaded, classes: &[String], decided: &[Vec<&str>], context: &Context) {
    if let Some(truth) = loaded
        .data
        .labels
        .as_ref()
        .filter(|truth| truth.classes().iter().any(|class| classes.contains(class)))
    {
        let agrees = |(own, predicted): &(&Vec<usize>, &Vec<&str>)| {
            own.len() == predicted.len()
                && own.iter().all(|&class| predicted.contains(&truth.classes()[class].as_str()))
        };
        let right = truth.per_item().iter().zip(decided).filter(agrees).count();
        context.terminal.confirm(&format!(
            "{right} of {} predictions agree with the data's own labels ({:.2}%)",
            decided.len(),
            100.0 * right as f64 / decided.len() as f64
        ));
    }
}
