//! `setkern eer`.

use setkern_eval::Roc;

use crate::failure::{Failure, Result};
use crate::files::Input;
use crate::output;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  printf 'label,score\\n1,0.9\\n0,0.4\\n1,0.3\\n0,0.1\\n' > scores.csv && setkern eer scores.csv"
)]
pub struct Args {
    /// A label,score file; a higher score means more likely positive
    scores: Input,
    /// Print JSON, with rates as fractions
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let file = setkern_io::read_scores(&args.scores)?;
    let roc = Roc::new(&file.scores, &file.positive)
        .map_err(|cause| Failure::input(format!("{}: {cause}", args.scores.display())))?;
    let (eer, positives) = (roc.eer(), file.positive.iter().filter(|&&positive| positive).count());
    let negatives = file.positive.len() - positives;
    if args.json {
        return output::print_json(&serde_json::json!({
            "eer": eer.rate,
            "threshold": eer.threshold,
            "auc": roc.auc(),
            "average_precision": roc.average_precision(),
            "positives": positives,
            "negatives": negatives,
        }));
    }
    output::print(|out| {
        writeln!(out, "EER                {:.4}%", 100.0 * eer.rate)?;
        writeln!(out, "threshold          {}", output::number(eer.threshold))?;
        writeln!(out, "AUC                {:.6}", roc.auc())?;
        writeln!(out, "average precision  {:.6}", roc.average_precision())?;
        writeln!(out, "items              {positives} positive, {negatives} negative")
    })
}
