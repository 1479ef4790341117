//! `setkern match`.

use std::path::Path;
use std::sync::Arc;

use setkern_geometry::Constellation;
use setkern_io::{KeypointFormat, OpenOptions};
use setkern_kernels::{Assignment, Base, Block, Correspondence};
use setkern_pipeline::{Corpus, KernelKind, Options, point_block_within};
use setkern_report::{Link, MatchFigure, MatchPanel, PointKernel};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::{Input, Output};
use crate::input::data::{Loaded, format_parser};
use crate::input::flags::{Flags, PointKernels};
use crate::output::scene::scene;
use crate::output::{self, number};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Rule {
    /// Each point of A takes its best match in B
    Best,
    /// No point is used twice, and the sum of the kernel is greatest
    OneToOne,
}

#[derive(clap::Args)]
#[command(after_help = "\
Prints CSV: a and b (the points, from 0), their coordinates, and the kernel's value.

Examples:
  setkern match left.jpg right.jpg -o links.svg
  setkern match part.npz whole.npz --radius-px 40 --assignment one-to-one")]
pub struct Args {
    /// An image, a keypoint text file, or a keypoint .npz of one set
    a: Input,
    /// Another
    b: Input,
    /// Draw the links and the kernel's heat map, context-free beside context-dependent
    #[arg(short, long, value_name = "F.svg")]
    output: Option<Output>,
    /// How links are chosen
    #[arg(long, value_name = "NAME", default_value = "best")]
    assignment: Rule,
    /// The format of keypoint text files, which is never guessed
    #[arg(long, value_name = "NAME", value_parser = format_parser())]
    format: Option<KeypointFormat>,
    #[command(flatten)]
    flags: Flags<PointKernels>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let Context { config, terminal, .. } = context;
    let options = args.flags.single(config)?;
    if let Some(path) = args.output.as_ref().filter(|path| {
        path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg"))
    }) {
        return Err(Failure::usage(format!(
            "-o draws an SVG, so {} should end in .svg; the CSV goes to standard output",
            path.display()
        )));
    }
    let ((first, a), (second, b)) =
        (load(&args.a, args, &options, context)?, load(&args.b, args, &options, context)?);
    args.flags.warn_of_unread(
        terminal,
        std::slice::from_ref(&options),
        first.items().are_pictures() || second.items().are_pictures(),
    );
    let assignment = match args.assignment {
        Rule::Best => Assignment::Best,
        Rule::OneToOne => Assignment::OneToOne,
    };
    let solve = |options: &Options| -> Result<(Block<f64>, Vec<Correspondence>)> {
        let block = point_block_within(options, &a, &b, context.run())?;
        let links = assignment.correspondences(&block)?;
        Ok((block, links))
    };
    let chosen = solve(&options)?;
    terminal.clear();
    let row = |link: &Correspondence| {
        let (from, to) = (a.keypoints()[link.from], b.keypoints()[link.to]);
        [link.from, link.to]
            .map(|point| point.to_string())
            .into_iter()
            .chain([from.x, from.y, to.x, to.y, link.value].map(number))
            .collect()
    };
    let header = ["a", "b", "xa", "ya", "xb", "yb", "score"].map(String::from).to_vec();
    output::write_csv(None, [header].into_iter().chain(chosen.1.iter().map(row)))?;

    let Some(path) = &args.output else { return Ok(()) };
    // The other panel: the Gaussian at the same β, or cdk if no context was asked for.
    let (resolved, contextual) = (options.resolved(false)?, options.reads("alpha"));
    let mut other = resolved.clone();
    (other.kernel, other.base) = if contextual {
        (Some(KernelKind::Sum), Some(Base::Gaussian))
    } else {
        (Some(KernelKind::Cdk), None)
    };
    let mut panels = vec![panel(&other, &solve(&other)?)?, panel(&resolved, &chosen)?];
    panels.rotate_left(usize::from(!contextual));
    let figure =
        MatchFigure::new(scene(first.items(), 0, &a)?, scene(second.items(), 0, &b)?, panels);
    output::write_text(path, &figure.to_svg()?)?;
    terminal.confirm(&format!("wrote {}", path.display()));
    Ok(())
}

fn load(
    path: &Path,
    args: &Args,
    options: &Options,
    context: &Context,
) -> Result<(Corpus, Arc<Constellation>)> {
    let mut open = OpenOptions::default().with_labels_optional(true);
    open.format = args.format;
    let corpus = Loaded::open(path, &open, None, context)?.corpus();
    if corpus.len() != 1 {
        return Err(Failure::input(format!(
            "{} has {} items, but match takes one on each side",
            path.display(),
            corpus.len()
        )));
    }
    let set = corpus.constellations(options, context.run())?.swap_remove(0);
    Ok((corpus, set))
}

fn panel(
    options: &Options,
    (block, links): &(Block<f64>, Vec<Correspondence>),
) -> Result<MatchPanel> {
    let (kind, name) = if options.reads("alpha") {
        ("Context-dependent", "kernel")
    } else {
        ("Context-free", "base")
    };
    let title = format!("{kind}: {}", options.get(name).unwrap_or_default());
    let links = links.iter().map(|link| Link::new(link.from, link.to, link.value)).collect();
    let heat = (block.rows() * block.columns() > 0)
        .then(|| PointKernel::from_fn(block.rows(), block.columns(), |i, j| block[(i, j)]));
    Ok(MatchPanel::new(title, links, heat.transpose()?))
}
