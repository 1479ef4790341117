//! `setkern predict`.

use setkern_eval::classifier::Model;

use crate::context::Context;
use crate::failure::Result;
use crate::files::{Input, Output};
use crate::input::data::{DataFlags, Loaded};
use crate::output::{self, number, text};

#[derive(clap::Args)]
#[command(after_help = "\
Prints CSV: name, label, then a column for each class. Several labels are joined by ';'.

Examples:
  setkern predict photos.model new-photos > labels.csv
  setkern predict photos.model holiday.jpg --top 3 --probabilities")]
pub struct Args {
    /// A file written by train
    model: Input,
    /// One image or keypoint file, or a folder, IDX or .npz of them, labelled or not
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
    #[command(flatten)]
    source: DataFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let terminal = &context.terminal;
    let model = Model::load(&args.model)?;
    if args.probabilities {
        // A model without them says so before the long work.
        model.probabilities(&[])?;
    }
    let opened =
        Loaded::open(&args.data, &args.source.options().with_labels_optional(true), None, context)?;
    let loaded =
        opened.limited(args.source.limit, None)?.scanned(args.source.skip_bad, terminal)?;
    let scores = model.decision_values(&loaded.corpus(), context.run())?;
    terminal.clear();

    let classes = model.classes();
    let decided: Vec<Vec<&str>> = scores
        .chunks(classes.len())
        .map(|row| model.decide(row).iter().map(|&class| classes[class].as_str()).collect())
        .collect();
    let shown = if args.probabilities { model.probabilities(&scores)? } else { scores };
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
    let rows =
        loaded.data.items.names().iter().zip(&decided).zip(shown.chunks(classes.len())).map(row);
    output::write_csv(args.output.as_deref(), [header].into_iter().chain(rows))?;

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
        let right = truth.per_item().iter().zip(&decided).filter(agrees).count();
        terminal.confirm(&format!(
            "{right} of {} predictions agree with the data's own labels ({:.2}%)",
            decided.len(),
            100.0 * right as f64 / decided.len() as f64
        ));
    }
    Ok(())
}
