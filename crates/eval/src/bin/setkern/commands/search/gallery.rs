//! The gallery that is searched: read from its file, or prepared from items and perhaps saved.

use setkern_eval::search::Gallery;
use setkern_pipeline::{Estimate, Monitor, Options};

use super::{Args, labels_of};
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::input::flags::as_similarity;
use crate::input::loaded::Loaded;

/// The time of a search among more items than this is foreseen from a sample.
const MOST_TIMED: usize = 2048;
/// The size of that sample.
const TIMED_SAMPLE: usize = 128;

pub fn reopen(args: &Args, context: &Context) -> Result<Gallery> {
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
    let configured = context.config.network_for(gallery.options());
    if let Some(name) = args.flags.given("network").or(configured) {
        let path = args.gallery.display();
        let blame = |cause| Failure::usage(format!("--network does not suit {path}: {cause}"));
        gallery = gallery.with_network(name).map_err(blame)?;
    }
    let why = "on a saved gallery, which keeps its own kernel";
    args.flags.warn_of_idle(&context.terminal, why, |name| name == "network");
    Ok(gallery)
}

/// `new` holds the queries, whose number decides how long the search will take.
pub fn prepare(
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
    let sample = (corpus.len() > MOST_TIMED).then(|| corpus.sample(TIMED_SAMPLE, 0)).transpose()?;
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
