//! `setkern eer`.

use setkern_eval::Roc;
use setkern_io::ScoreOptions;
use setkern_pipeline::Monitor;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::Input;
use crate::input::config;
use crate::output;

#[derive(clap::Args)]
#[command(arg = config::flag_without_kernel())]
#[command(after_help = "\
Examples:
  printf 'label,score\\n1,0.9\\n0,0.4\\n1,0.3\\n0,0.1\\n' > scores.csv && setkern eer scores.csv
  setkern eer pairs.csv --label-column same --score-column distance --lower-is-better")]
pub struct Args {
    /// A table with a column of true labels and a column of scores, such as label,score
    scores: Input,
    /// The column of true labels: its heading, or its number counted from 1
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// The column of scores: its heading, or its number counted from 1
    #[arg(long, value_name = "NAME")]
    score_column: Option<String>,
    /// The label of the positives, if it is not 1, true, genuine, target or the like
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    positive: Option<String>,
    /// Positives have the lower scores, as with distances
    #[arg(long)]
    lower_is_better: bool,
    /// Print JSON, with rates as fractions
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let mut options = ScoreOptions::default().with_lower_is_better(args.lower_is_better);
    options.label_column.clone_from(&args.label_column);
    options.score_column.clone_from(&args.score_column);
    options.positive.clone_from(&args.positive);
    let file = setkern_io::read_scores_with(&args.scores, &options)?;
    file.warnings.iter().for_each(|warning| context.terminal.warn(warning));
    let roc = Roc::new(&file.scores, &file.positive)
        .map_err(|cause| Failure::input(format!("{}: {cause}", args.scores.display())))?;
    let eer = roc.eer();
    if eer.rate > 0.5 {
        let advice = match args.lower_is_better {
            true => "if higher scores are better, leave out --lower-is-better",
            false => "if the scores are distances, add --lower-is-better",
        };
        let path = args.scores.display();
        context.terminal.warn(&format!("{path}: an EER above 50% is worse than chance; {advice}"));
    }
    let threshold = if args.lower_is_better { 0.0 - eer.threshold } else { eer.threshold };
    let positives = file.positive.iter().filter(|&&positive| positive).count();
    let negatives = file.positive.len() - positives;
    if args.json {
        return output::print_json(&serde_json::json!({
            "eer": eer.rate,
            "threshold": threshold,
            "auc": roc.auc(),
            "average_precision": roc.average_precision(),
            "positives": positives,
            "negatives": negatives,
        }));
    }
    output::print(|out| {
        writeln!(out, "EER                {:.4}%", 100.0 * eer.rate)?;
        writeln!(out, "threshold          {}", output::number(threshold))?;
        writeln!(out, "AUC                {:.6}", roc.auc())?;
        writeln!(out, "average precision  {:.6}", roc.average_precision())?;
        writeln!(out, "items              {positives} positive, {negatives} negative")
    })
}
