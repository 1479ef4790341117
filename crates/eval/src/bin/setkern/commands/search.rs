//! `setkern search`.

use std::path::Path;

use serde_json::json;
use setkern_eval::Labels;
use setkern_eval::classifier::labels_from;
use setkern_eval::search::{Found, Gallery, Queries};
use setkern_io::Items;
use setkern_pipeline::{Estimate, Monitor, Options};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::{Input, Output};
use crate::input::data::{DATA, DataFlags, Loaded};
use crate::input::flags::{Flags, SetKernels, as_similarity};
use crate::output::{self, number, text};
use crate::plan::PlanFlags;

/// The time of a larger gallery's search is foreseen from this many of its items.
const TIMED: usize = 2048;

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
    let (gallery, items, new) = match Gallery::is_archive(&args.gallery) {
        true => {
            let gallery = reopen(args, context)?;
            let new = args.load_queries(gallery.options(), context)?;
            (gallery, None, new)
        }
        false => {
            let options = args.flags.single(&context.config)?;
            let opened = Loaded::open(
                &args.gallery,
                &args.source.options().with_labels_optional(true),
                None,
                context,
            )?;
            let opened = opened.serving(std::slice::from_ref(&options), context)?;
            let loaded = args.source.narrowed(opened, options.seed, context)?;
            // Bad queries should not cost the long work.
            let new = args.load_queries(&options, context)?;
            let gallery = prepare(args, &options, &loaded, new.as_ref(), context)?;
            (gallery, Some(loaded.data.items), new)
        }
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
    if args.json {
        output::print_json(&as_json(&gallery, names, &found))?;
    }
    if args.output.is_some() || !(args.json || fills_stdout) {
        write_csv(args.output.as_deref(), &gallery, names, &found)?;
    }
    found.precision.inspect(|precision| context.terminal.note(&precision.to_string()));
    write_report(args, &gallery, (queries, &found), items.as_ref(), context)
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
        let mut options = self.source.plain().with_labels_optional(true);
        options.labels = self.query_labels.as_deref().map(Path::to_owned);
        let loaded = self.source.load_other(path, &options, std::slice::from_ref(kernel), context);
        loaded.map(Some).map_err(|cause| cause.renaming("--labels", "--query-labels"))
    }
}

fn reopen(args: &Args, context: &Context) -> Result<Gallery> {
    let unused = [
        (args.save.is_some(), "--save"),
        (args.plan.write_config.is_some(), "--write-config"),
        (args.source.labels.is_some(), "--labels"),
        (args.source.limit.is_some(), "--limit"),
    ];
    if let Some((_, flag)) = unused.iter().find(|entry| entry.0) {
        let path = args.gallery.display();
        return Err(Failure::usage(format!(
            "{flag} needs the items themselves, but {path} is a file that setkern saved"
        )));
    }
    let mut gallery = Gallery::load(&args.gallery)?;
    let has_network = gallery.options().reads("network");
    let configured = context.config.lists.iter().find(|list| list.0 == "network");
    if let Some(name) =
        args.flags.given("network").or(configured.map(|list| &list.1[0]).filter(|_| has_network))
    {
        let path = args.gallery.display();
        let blame = |cause| Failure::usage(format!("--network does not suit {path}: {cause}"));
        gallery = gallery.with_network(name).map_err(blame)?;
    }
    let why = "on a saved gallery, which keeps its own kernel";
    args.flags.warn_of_idle(&context.terminal, why, |name| name == "network");
    Ok(gallery)
}

fn prepare(
    args: &Args,
    options: &Options,
    loaded: &Loaded,
    new: Option<&Loaded>,
    context: &Context,
) -> Result<Gallery> {
    let Context { terminal, .. } = context;
    let corpus = loaded.corpus();
    args.flags.warn_of_unread(terminal, &[as_similarity(options, &corpus)?], &corpus);
    let options = corpus.planned_as_similarity(options)?;
    let planned = std::slice::from_ref(&options);
    args.plan.tell(planned, false, Some(&corpus), context)?;

    let count = corpus.len() as u64;
    let pairs = match new {
        Some(new) => count * new.data.items.len() as u64,
        None if args.only_saves() => 0,
        None => count * (count + 1) / 2,
    };
    let sample = (corpus.len() > TIMED).then(|| corpus.sample(TIMED / 16, 0)).transpose()?;
    let estimate =
        Estimate::new(&options, sample.as_ref().unwrap_or(&corpus), pairs, context.run())?;
    if estimate.is_long() && pairs > 0 {
        let hint = if estimate.rank_helps { "; --rank 128 is many times faster" } else { "" };
        terminal.note(&format!(
            "comparing {pairs} pairs of sets: estimated time {}{hint}",
            estimate.time()
        ));
    }

    let mut gallery = Gallery::new(&options, &corpus, context.run())?;
    if let Some(labels) = labels_of(loaded)? {
        gallery = gallery.with_labels(labels)?;
    }
    if let Some(path) = &args.save {
        if !args.no_thumbnails {
            gallery = gallery.with_thumbnails(corpus.items(), context.run())?;
        }
        gallery.save(path)?;
        terminal.confirm(&format!(
            "wrote {}: a gallery of {} items",
            path.display(),
            gallery.len()
        ));
    }
    Ok(gallery)
}

/// Each hit's query, rank, name and similarity.
fn rows<'a>(
    gallery: &'a Gallery,
    queries: &'a [String],
    found: &'a Found,
) -> impl Iterator<Item = (&'a String, usize, &'a String, f64)> {
    queries.iter().zip(&found.hits).flat_map(move |(query, hits)| {
        let ranked = hits.iter().zip(1..);
        ranked.map(move |(hit, rank)| (query, rank, &gallery.names()[hit.item], hit.similarity))
    })
}

fn write_csv(
    path: Option<&Path>,
    gallery: &Gallery,
    queries: &[String],
    found: &Found,
) -> Result<()> {
    let header = ["query", "rank", "name", "similarity"].map(String::from).to_vec();
    let rows = rows(gallery, queries, found).map(|(query, rank, name, similarity)| {
        vec![text(query), rank.to_string(), text(name), number(similarity)]
    });
    output::write_csv(path, [header].into_iter().chain(rows))
}

fn as_json(gallery: &Gallery, queries: &[String], found: &Found) -> serde_json::Value {
    let mut result = found.precision.map_or(json!({}), |precision| json!(precision));
    result["options"] = json!(gallery.options());
    result["hits"] = rows(gallery, queries, found)
        .map(|(query, rank, name, similarity)| json!({ "query": query, "rank": rank, "name": name, "similarity": similarity }))
        .collect();
    result
}

fn write_report(
    args: &Args,
    gallery: &Gallery,
    (queries, found): (Queries<'_>, &Found),
    items: Option<&Items>,
    context: &Context,
) -> Result<()> {
    let Some(path) = &args.report else { return Ok(()) };
    let mut report = gallery.report(queries, found, items)?;
    report.title = format!("Search in {}", output::title(&args.gallery));
    report.command = output::command_line();
    report.warnings.clone_from(&context.terminal.warnings());
    output::write_text(path, &report.to_html()?)?;
    context.terminal.confirm(&format!("wrote {}", path.display()));
    Ok(())
}
