//! `setkern match`.

mod every_point;
mod locate;
mod table;

use std::path::Path;

use setkern_io::ItemKind;
use setkern_pipeline::Corpus;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::{Input, Output};
use crate::input::data::ItemFlags;
use crate::input::flags::{Flags, PointKernels};
use crate::input::loaded::Loaded;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Rule {
    /// Each point of A takes its best match in B
    Best,
    /// No point is used twice, and the sum of the kernel is greatest
    OneToOne,
}

#[derive(clap::Args)]
#[command(after_help = "\
Prints CSV: a and b (the points or nodes, from 0), their coordinates, and the kernel's value.
The coordinates are empty where nodes have none.

With --locate it says whether A is in B, and where; \"not found\" also exits with 0. It then has
defaults of its own: --max-points 20000 --alpha 0.05 --beta 0.1 --iterations 3 --neighbours 24
--sectors 16.

Examples:
  setkern match logo.png street.jpg --locate -o found.svg
  setkern match left.jpg right.jpg -o links.svg
  setkern match part.npz whole.npz --radius-px 40 --assignment one-to-one
  setkern match MUTAG MUTAG --item-a 0 --item-b 7 -o nodes.svg")]
pub struct Args {
    /// An image, a keypoint file or a graph; with --item-a, a data set of them
    a: Input,
    /// Another
    b: Input,
    /// The item of A to take, by name, if A holds several
    #[arg(long, value_name = "NAME")]
    item_a: Option<String>,
    /// Likewise for B
    #[arg(long, value_name = "NAME")]
    item_b: Option<String>,
    /// Draw the links and the kernel's heat map, context-free beside context-dependent; with
    /// --locate, A's outline in B
    #[arg(short, long, value_name = "F.svg")]
    output: Option<Output>,
    /// How links are chosen
    #[arg(long, value_name = "NAME", default_value = "best")]
    assignment: Rule,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Find A in B: keep the links that agree with one map, or answer "not found"
    #[arg(long, conflicts_with = "assignment", help_heading = "Locating")]
    locate: bool,
    #[command(flatten)]
    locating: locate::Flags,
    #[command(flatten)]
    items: ItemFlags,
    #[command(flatten)]
    flags: Flags<PointKernels>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let options = match args.locate {
        true => args.flags.without("network").single(&context.config)?,
        false => args.flags.single(&context.config)?,
    };
    if let Some(path) = args.output.as_ref().filter(|path| {
        path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg"))
    }) {
        return Err(Failure::usage(format!(
            "-o draws an SVG, so {} should end in .svg; the result goes to standard output",
            path.display()
        )));
    }
    let first = load(&args.a, ("--item-a", args.item_a.as_deref()), args, context)?;
    let second = load(&args.b, ("--item-b", args.item_b.as_deref()), args, context)?;
    if args.locate {
        locate::run(args, options, [&first, &second], context)
    } else {
        every_point::run(args, options, [&first, &second], context)
    }
}

/// One side, as a corpus of one item. `choice` is the flag that names that item, and its value.
fn load(
    path: &Path,
    choice: (&str, Option<&str>),
    args: &Args,
    context: &Context,
) -> Result<Corpus> {
    let loaded =
        Loaded::open(path, &args.items.options().with_labels_optional(true), None, context)?;
    let items = &loaded.data.items;
    match choice {
        _ if items.kind() == ItemKind::Molecules && args.locate => Err(Failure::input(format!(
            "{} holds molecules, but --locate fits a map of the plane, to images or keypoints",
            path.display()
        ))),
        _ if items.kind() == ItemKind::Molecules => Err(Failure::input(format!(
            "{} holds molecules, but match takes images, keypoints or graphs",
            path.display()
        ))),
        (_, Some(name)) => loaded.item(name),
        _ if items.len() == 1 => Ok(loaded.corpus()),
        (flag, None) => Err(Failure::input(format!(
            "{} has {} items, but match takes one on each side; name it with {flag}{}",
            path.display(),
            items.len(),
            items.names().first().map(|name| format!(", as in {flag} {name}")).unwrap_or_default()
        ))),
    }
}
