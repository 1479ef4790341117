//! Plain `match`: a link for every point, by the kernel between points.

use std::sync::Arc;

use setkern_eval::study::graph_scene;
use setkern_geometry::{Constellation, LabelledGraph};
use setkern_io::{ItemKind, Items};
use setkern_kernels::{Assignment, Base, Block, Correspondence};
use setkern_pipeline::{Corpus, KernelKind, Options, Run, graph_block, point_block_within};
use setkern_report::{Link, MatchFigure, MatchPanel, PointKernel, Scene};

use super::table::LinkTable;
use super::{Args, Rule};
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output;
use crate::output::scene::scene;

pub fn run(
    args: &Args,
    options: Options,
    [first, second]: [&Corpus; 2],
    context: &Context,
) -> Result<()> {
    let terminal = &context.terminal;
    let pair = Pair::new([first, second], &options, context.run())?;
    let options = if let Pair::Graphs(_) = pair { first.with_features(&options) } else { options };
    let either = if second.items().are_pictures() { second } else { first };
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
    let places = |link: &Correspondence| [pair.place(0, link.from), pair.place(1, link.to)];
    let table = LinkTable::new(&chosen.1, places);
    if args.json { output::print_json(&table.to_json()) } else { table.write(None) }?;

    let Some(path) = &args.output else { return Ok(()) };
    // The other panel: the Gaussian at the same β, or cdk if no context was asked for.
    let resolved = options.resolved(false)?;
    let contextual = options.reads("alpha");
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
    output::write_text(path, &figure.to_svg()?, terminal)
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
