//! `setkern extract`.

use std::sync::Arc;

use setkern_eval::study::graph_scene;
use setkern_geometry::{Angles, Constellation, Frame};
use setkern_io::{ItemKind, Items, KeypointFormat};
use setkern_pipeline::{Corpus, Monitor, Options};
use setkern_report::KeypointFigure;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::files::{Input, Output};
use crate::input::data::{DATA, DataFlags};
use crate::input::flags::{Flags, Points};
use crate::output;
use crate::output::scene::scene;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  setkern extract photos -o photos.npz
  setkern extract leaf.png --features shape-context --draw leaf.svg
  setkern extract faces --draw face.svg --item s3/1.pgm --point 12 --radius 1
  setkern extract MUTAG --draw graph.svg --item 7")]
pub struct Args {
    #[arg(help = format!("{DATA}. Or one image"))]
    data: Input,
    /// The keypoint file to write, with raw descriptors, names and labels
    #[arg(short, long, value_name = "F.npz", required_unless_present = "draw")]
    output: Option<Output>,
    /// Draw one item's keypoints and one point's partition, or one graph
    #[arg(long, value_name = "F.svg", help_heading = "Drawing")]
    draw: Option<Output>,
    /// The item to draw, by name (default: the first)
    #[arg(long, value_name = "NAME", help_heading = "Drawing", requires = "draw")]
    item: Option<String>,
    /// The point whose partition to draw, from 0 (default: the one nearest the middle)
    #[arg(long, value_name = "N", help_heading = "Drawing", requires = "draw")]
    point: Option<usize>,
    #[command(flatten)]
    source: DataFlags,
    #[command(flatten)]
    flags: Flags<Points>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let Context { config, terminal, .. } = context;
    let options = args.flags.single(config)?;
    let loaded = args.source.load(&args.data, &options, context)?;
    args.flags.warn_of_unread(terminal, std::slice::from_ref(&options), &loaded.corpus());
    // An .npz with edges holds keypoints as well as graphs.
    let items = &loaded.data.items;
    let points = items.as_keypoints().or_else(|| items.are_pictures().then(|| items.clone()));
    let points = points.map(Corpus::new);
    if points.is_none() && (args.output.is_some() || items.kind() != ItemKind::Graphs) {
        return Err(Failure::input(format!(
            "{} holds {}, which have no keypoints to extract or draw; eval, train and gram take them as they are{}",
            args.data.display(),
            items.kind(),
            if items.kind() == ItemKind::Graphs { ", and --draw alone draws one" } else { "" }
        )));
    }
    if let Some(path) = &args.draw {
        let item = loaded.item(args.item.as_ref().unwrap_or(&items.names()[0]))?;
        let figure = match item.items().kind() {
            ItemKind::Graphs => graph_figure(args, item.items(), context)?,
            _ => keypoint_figure(args, &options, &item, context)?,
        };
        output::write_text(path, &figure.to_svg()?, terminal)?;
    }
    if let Some((path, corpus)) = args.output.as_ref().zip(points) {
        let shared = corpus.constellations(&options, context.run())?;
        let sets: Vec<Constellation> = shared.into_iter().map(Arc::unwrap_or_clone).collect();
        setkern_io::write_keypoints(
            path,
            &sets,
            Some(loaded.data.items.names()),
            loaded.data.labels.as_ref(),
            corpus
                .pin(&options, context.run())?
                .descriptor_name()
                .as_deref()
                .or(items.features())
                .or(items.format().map(KeypointFormat::name)),
        )?;
        terminal.confirm(&format!(
            "wrote {}: {} points in {} sets",
            path.display(),
            sets.iter().map(Constellation::len).sum::<usize>(),
            sets.len()
        ));
    }
    Ok(())
}

fn graph_figure(args: &Args, item: &Items, context: &Context) -> Result<KeypointFigure> {
    if args.point.is_some() {
        context.terminal.warn("--point has no effect on a graph");
    }
    Ok(KeypointFigure::new(graph_scene(&item.names()[0], &*item.graph(0)?)?, None))
}

fn keypoint_figure(
    args: &Args,
    options: &Options,
    corpus: &Corpus,
    context: &Context,
) -> Result<KeypointFigure> {
    let set = corpus.constellations(options, context.run())?.swap_remove(0);
    let partition = corpus.resolve(options)?.partition()?;
    let points = set.keypoints();
    if let Some(point) = args.point.filter(|&point| point >= set.len()) {
        return Err(Failure::input(format!(
            "{} has {} points, so there is no point {point}",
            corpus.items().names()[0],
            set.len()
        )));
    }
    let middle = points
        .iter()
        .fold([0.0; 2], |[x, y], point| [x + point.x, y + point.y])
        .map(|sum| sum / set.len() as f64);
    let offset = |at: &usize| (points[*at].x - middle[0]).hypot(points[*at].y - middle[1]);
    let centre =
        args.point.or_else(|| (0..set.len()).min_by(|a, b| offset(a).total_cmp(&offset(b))));
    let disc = centre.filter(|_| partition.radius_in(&set) > 0.0).map(|centre| {
        let mut disc = setkern_report::Partition::new(
            centre,
            partition.radius_in(&set),
            partition.sectors(),
            partition.bands(),
        );
        disc.ahead = if partition.frame() == Frame::Point { points[centre].angle } else { 0.0 };
        disc.signed = partition.angles() == Angles::Signed;
        for (cell, neighbours) in
            partition.neighbours_around(&set, &points[centre..=centre]).iter().enumerate()
        {
            disc.neighbours.extend(neighbours.of(0).iter().map(|&point| (point as usize, cell)));
        }
        disc
    });
    Ok(KeypointFigure::new(scene(corpus.items(), &set)?, disc))
}
