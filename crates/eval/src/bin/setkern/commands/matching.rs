//! `setkern match`.

use std::path::Path;
use std::sync::Arc;

use setkern_eval::study::graph_scene;
use setkern_geometry::{Constellation, LabelledGraph};
use setkern_io::{ItemKind, Items};
use setkern_kernels::{Assignment, Base, Block, Correspondence};
use setkern_pipeline::{Corpus, KernelKind, Options, Run, graph_block, point_block_within};
use setkern_report::{Link, MatchFigure, MatchPanel, PointKernel, Scene};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::{Input, Output};
use crate::input::data::{ItemFlags, Loaded};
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
Prints CSV: a and b (the points or nodes, from 0), their coordinates, and the kernel's value.
The coordinates are empty where nodes have none.

Examples:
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
    /// Draw the links and the kernel's heat map, context-free beside context-dependent
    #[arg(short, long, value_name = "F.svg")]
    output: Option<Output>,
    /// How links are chosen
    #[arg(long, value_name = "NAME", default_value = "best")]
    assignment: Rule,
    #[command(flatten)]
    items: ItemFlags,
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
    let first = load(&args.a, ("--item-a", args.item_a.as_deref()), args, context)?;
    let second = load(&args.b, ("--item-b", args.item_b.as_deref()), args, context)?;
    let pair = Pair::new([&first, &second], &options, context.run())?;
    let options = if let Pair::Graphs(_) = pair { first.with_features(&options) } else { options };
    let either = if second.items().are_pictures() { &second } else { &first };
    args.flags.warn_of_unread(terminal, std::slice::from_ref(&options), either);
    let assignment = match args.assignment {
        Rule::Best => Assignment::Best,
        Rule::OneToOne => Assignment::OneToOne,
    };
    let solve = |options: &Options| -> Result<(Block<f64>, Vec<Correspondence>)> {
        let block = pair.block(options, context.run())?;
        let links = assignment.correspondences(&block)?;
        Ok((block, links))
    };
    let chosen = solve(&options)?;
    terminal.clear();
    let row = |link: &Correspondence| {
        let places = [pair.place(0, link.from), pair.place(1, link.to)];
        let coordinates =
            places.into_iter().flat_map(|at| at.map(|at| at.map(number)).unwrap_or_default());
        let points = [link.from, link.to].map(|point| point.to_string());
        points.into_iter().chain(coordinates).chain([number(link.value)]).collect()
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
        MatchFigure::new(pair.scene(0, first.items())?, pair.scene(1, second.items())?, panels);
    output::write_text(path, &figure.to_svg()?)?;
    terminal.confirm(&format!("wrote {}", path.display()));
    Ok(())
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

enum Pair {
    Points([Arc<Constellation>; 2]),
    Graphs([Arc<LabelledGraph>; 2]),
}

impl Pair {
    fn new([a, b]: [&Corpus; 2], options: &Options, run: Run<'_>) -> Result<Self> {
        let is_graph = |side: &Corpus| side.items().kind() == ItemKind::Graphs;
        // An .npz with edges holds keypoints too, which the features of pictures select.
        let features = options.get("features").filter(|features| features != "nodes");
        if is_graph(a) && is_graph(b) && features.is_none() {
            return Ok(Self::Graphs([a.items().graph(0)?, b.items().graph(0)?]));
        }
        let points = |side: &Corpus| match side.items().as_keypoints() {
            None if is_graph(a) && is_graph(b) => Err(Failure::usage(
                "graphs have no keypoints; leave out --features, or give --features nodes",
            )),
            None if is_graph(side) => Err(Failure::input(format!(
                "A holds {} and B holds {}; a graph can be matched only with another",
                a.items().kind(),
                b.items().kind()
            ))),
            keypoints => {
                let corpus = Corpus::new(keypoints.unwrap_or_else(|| side.items().clone()));
                Ok(corpus.constellations(options, run)?.swap_remove(0))
            }
        };
        Ok(Self::Points([points(a)?, points(b)?]))
    }

    fn block(&self, options: &Options, run: Run<'_>) -> Result<Block<f64>> {
        Ok(match self {
            Self::Points([a, b]) => point_block_within(options, a, b, run)?,
            Self::Graphs([a, b]) => graph_block(options, a, b, run)?,
        })
    }

    fn place(&self, side: usize, point: usize) -> Option<[f64; 2]> {
        match self {
            Self::Points(sets) => sets[side].keypoints().get(point).map(|at| [at.x, at.y]),
            Self::Graphs(graphs) => graphs[side].positions()?.get(point).map(|at| [at.x, at.y]),
        }
    }

    fn scene(&self, side: usize, item: &Items) -> Result<Scene> {
        match self {
            Self::Points(sets) => scene(item, &sets[side]),
            Self::Graphs(graphs) => Ok(graph_scene(&item.names()[0], &graphs[side])?),
        }
    }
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
