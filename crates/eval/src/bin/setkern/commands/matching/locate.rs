//! `match --locate`: where A lies in B.

use std::io::{self, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use setkern_geometry::{MapKind, Placement};
use setkern_kernels::Correspondence;
use setkern_pipeline::{Corpus, Location, Locator, Monitor, Options};
use setkern_report::{Link, LocationFigure};

use super::Args;
use super::table::LinkTable;
use crate::context::Context;
use crate::failure::Result;
use crate::files::Output;
use crate::output::scene::scene;
use crate::output::{self, rounded};

#[derive(clap::Args)]
#[group(id = "locating", requires = "locate", multiple = true)]
#[command(next_help_heading = "Locating")]
pub struct Flags {
    /// The kind of map from A to B (default: the simplest that explains the links)
    #[arg(long, value_name = "NAME", value_parser = map_kinds())]
    map: Option<MapKind>,
    /// How far a kept link may be off, in B's pixels (default: 3, but from 0.15% to 2% of B's
    /// diagonal)
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    max_error: Option<f64>,
    /// Write the kept links, as plain match prints its own
    #[arg(long, value_name = "F.csv")]
    links: Option<Output>,
    /// Changes nothing: --locate always picks its own settings
    #[arg(long)]
    auto: bool,
    /// Taken only to say why it has no effect.
    #[arg(long, hide = true)]
    rank: Option<usize>,
}

fn map_kinds() -> impl TypedValueParser<Value = MapKind> {
    PossibleValuesParser::new(MapKind::ALL.iter().map(|kind| kind.name()))
        .try_map(|name| serde_json::from_value::<MapKind>(name.into()))
}

pub fn run(args: &Args, options: Options, sides: [&Corpus; 2], context: &Context) -> Result<()> {
    let terminal = &context.terminal;
    let flags = &args.locating;
    warn_of_idle(args, sides, terminal);
    let locator = Locator::new(options).with_map(flags.map).with_max_error(flags.max_error);
    let location = locator.locate(sides[0], sides[1], context.run())?;
    terminal.clear();
    if args.json {
        output::print_json(&to_json(&location))?;
    } else {
        output::print(|out| summarise(out, &location))?;
    }
    if let Some(path) = &flags.links {
        let places = |link: &Correspondence| {
            let [a, b] = location.points.each_ref().map(|set| set.keypoints());
            [a[link.from], b[link.to]].map(|point| Some([point.x, point.y]))
        };
        LinkTable::new(&location.links, places).write(Some(path))?;
        terminal.confirm(&format!("wrote {}", path.display()));
    }
    if let Some(path) = &args.output {
        output::write_text(path, &figure(&location, sides)?.to_svg()?, terminal)?;
    }
    Ok(())
}

fn warn_of_idle(args: &Args, sides: [&Corpus; 2], monitor: &dyn Monitor) {
    let why = "with --locate: a network gives one vector for a whole picture, and no points";
    args.flags.warn_of_idle(monitor, why, |name| name != "network");
    args.flags
        .warn_of_idle(monitor, "with --locate", |name| name == "network" || Locator::reads(name));
    let has_picture = sides.iter().any(|side| side.items().are_pictures());
    args.flags.warn_of_idle(monitor, "on keypoint files", |name| has_picture || name != "upright");
    if args.locating.rank.is_some() {
        monitor.warn("--rank has no effect with --locate: it speeds up comparing many sets, and here are only two");
    }
}

fn outline(found: &Placement) -> [[f64; 2]; 4] {
    found.outline.map(|corner| [corner.x, corner.y])
}

fn rows(found: &Placement) -> [[f64; 3]; 3] {
    found.transform.transpose().into()
}

fn to_json(location: &Location) -> Value {
    let found = location.placement.as_ref();
    json!({
        "found": found.is_some(),
        "links": location.links.len(),
        "map": found.map(|found| found.kind),
        "transform": found.map(rows),
        "outline": found.map(outline),
        "error": found.map(|found| found.error),
        "evidence": found.map(|found| found.evidence),
        "points": location.points.each_ref().map(|set| set.len()),
    })
}

/// The kind of map and how well the links fit it.
fn quality(found: &Placement) -> String {
    let error = format!("{:.1e}", found.error).parse().unwrap_or(found.error);
    format!("{}, error {}, evidence {:.0}", found.kind, rounded(error), found.evidence)
}

fn summarise(out: &mut dyn Write, location: &Location) -> io::Result<()> {
    let [in_a, in_b] = location.points.each_ref().map(|set| set.len());
    let Some(found) = &location.placement else {
        return writeln!(out, "not found\npoints     {in_a} in A, {in_b} in B");
    };
    writeln!(out, "found\npoints     {in_a} in A, {in_b} in B")?;
    writeln!(out, "links      {}\nmap        {}", location.links.len(), quality(found))?;
    let corners = outline(found).map(|[x, y]| format!("({}, {})", rounded(x), rounded(y)));
    writeln!(out, "outline    {}", corners.join(" "))?;
    for (label, row) in ["transform", "", ""].into_iter().zip(rows(found)) {
        // Adding 0 turns −0 into 0.
        let [x, y, shift] = row.map(|entry| rounded(entry + 0.0));
        writeln!(out, "{label:10} {x:13} {y:13} {shift}")?;
    }
    Ok(())
}

fn figure(location: &Location, sides: [&Corpus; 2]) -> Result<LocationFigure> {
    let [first, second] = [0, 1].map(|at| scene(sides[at].items(), &location.points[at]));
    let figure = LocationFigure::new(first?, second?);
    let Some(found) = &location.placement else { return Ok(figure) };
    let corners = location.points[0].corners().map(|corner| [corner.x, corner.y]);
    let links = location.links.iter().map(|link| Link::new(link.from, link.to, link.value));
    let mut figure = figure.found([corners, outline(found)], links.collect());
    figure.caption = quality(found);
    Ok(figure)
}
