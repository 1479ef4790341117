//! `setkern search`.

mod gallery;
mod hits;

use std::path::Path;

use setkern_eval::Labels;
use setkern_eval::classifier::labels_from;
use setkern_eval::search::Queries;
use setkern_pipeline::{Monitor, Options};

use hits::Hits;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::{Input, Output};
use crate::input::data::{DATA, DataFlags};
use crate::input::flags::{Flags, SetKernels};
use crate::input::loaded::Loaded;
use crate::output;
use crate::plan::PlanFlags;

#[derive(clap::Args)]
#[command(after_help = "\
Prints CSV: query, rank (from 1), name and similarity. If both sides have labels, a note gives the
mean average precision and the precision at 1.

Examples:
  setkern search photos holiday.jpg --auto --report hits.html
  setkern search photos --auto --top 1 --above 0.8
  setkern search photos --auto --network facebook/dinov2-small --save photos.gallery
  setkern search photos.gallery holiday.jpg --top 5")]
pub struct Args {
    #[arg(help = format!("{DATA}. Or a gallery that --save wrote"))]
    gallery: Input,
    /// One item or many to look for (default: each item of GALLERY, among the others)
    queries: Option<Input>,
    /// How many items to list for each query
    #[arg(long, value_name = "K", default_value = "10", value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    /// List only the items whose similarity is at least this
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = finite)]
    above: Option<f64>,
    /// Write the CSV here instead of printing it
    #[arg(short, long, value_name = "F.csv")]
    output: Option<Output>,
    /// Print JSON, with the hits and the precision, instead of the CSV
    #[arg(long)]
    json: bool,
    /// Write one self-contained page that shows each query beside its hits
    #[arg(long, value_name = "F.html")]
    report: Option<Output>,
    /// Store the prepared gallery, so that later searches are quick. Without QUERIES or another
    /// output, nothing is searched
    #[arg(long, value_name = "F")]
    save: Option<Output>,
    /// Leave the thumbnails for --report out of the stored gallery
    #[arg(long, requires = "save")]
    no_thumbnails: bool,
    /// The labels of QUERIES, if they are not with them
    #[arg(long, value_name = "F", requires = "queries")]
    query_labels: Option<Input>,
    #[command(flatten)]
    source: DataFlags,
    #[command(flatten)]
    flags: Flags<SetKernels>,
    #[command(flatten)]
    plan: PlanFlags,
}

fn finite(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("expected a finite number")
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let fills_stdout = args.report.as_ref().is_some_and(|path| setkern_io::is_stdout(path));
    if args.json && fills_stdout {
        return Err(Failure::usage("--json takes standard output; name a file for the report"));
    }
    let new;
    // A saved gallery has thumbnails in place of its items.
    let mut items = None;
    let gallery = if setkern_io::Archive::is_at(&args.gallery) {
        let gallery = gallery::reopen(args, context)?;
        new = args.load_queries(gallery.options(), context)?;
        gallery
    } else {
        let kernel = args.flags.single(&context.config)?;
        let options = args.source.options().with_labels_optional(true);
        let loaded =
            args.source.load_with(&args.gallery, &options, &kernel, kernel.seed, context)?;
        // Bad queries should not cost the long work.
        new = args.load_queries(&kernel, context)?;
        let gallery = gallery::prepare(args, &kernel, &loaded, new.as_ref(), context)?;
        items = Some(loaded.data.items);
        gallery
    };
    if args.only_saves() {
        return Ok(());
    }

    let corpus = new.as_ref().map(Loaded::corpus);
    let labels = new.as_ref().map(labels_of).transpose()?.flatten();
    let queries = match (&corpus, &labels) {
        (Some(corpus), Some(labels)) => Queries::labelled(corpus, labels)?,
        (Some(corpus), None) => Queries::new(corpus),
        (None, _) => Queries::OWN,
    };
    let mut found = gallery.search(queries, args.top as usize, context.run())?;
    if let Some(least) = args.above {
        found.hits.iter_mut().for_each(|hits| hits.retain(|hit| hit.similarity >= least));
    }
    context.terminal.clear();
    let names = corpus.as_ref().map_or(gallery.names(), |corpus| corpus.items().names());
    let hits = Hits { gallery: &gallery, queries: names, found: &found };
    if args.json {
        output::print_json(&hits.to_json())?;
    }
    if args.output.is_some() || !(args.json || fills_stdout) {
        hits.write_csv(args.output.as_deref())?;
    }
    found.precision.inspect(|precision| context.terminal.note(&precision.to_string()));

    let Some(path) = &args.report else { return Ok(()) };
    let mut report = gallery.report(queries, &found, items.as_ref())?;
    report.title = format!("Search in {}", output::title(&args.gallery));
    report.command = output::command_line();
    report.warnings.clone_from(&context.terminal.warnings());
    output::write_text(path, &report.to_html()?, &context.terminal)
}

fn labels_of(loaded: &Loaded) -> Result<Option<Labels>> {
    Ok(loaded.data.labels.as_ref().map(labels_from).transpose()?)
}

impl Args {
    fn only_saves(&self) -> bool {
        let has_output = self.json || self.output.is_some() || self.report.is_some();
        self.save.is_some() && self.queries.is_none() && !has_output
    }

    fn load_queries(&self, kernel: &Options, context: &Context) -> Result<Option<Loaded>> {
        let Some(path) = &self.queries else { return Ok(None) };
        let mut options = self.source.other_options().with_labels_optional(true);
        options.labels = self.query_labels.as_deref().map(Path::to_owned);
        let loaded = self.source.load_other(path, &options, std::slice::from_ref(kernel), context);
        loaded.map(Some).map_err(|cause| cause.renaming("--labels", "--query-labels"))
    }
}
