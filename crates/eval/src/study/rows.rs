//! Describing the rows of a comparison: their labels, options and parts.

use setkern_pipeline::{Combine, Options};
use setkern_report::Part;

use super::weighing::Weight;

fn kernel_name(options: &Options) -> String {
    let Some(combine) = options.combine else {
        return options.get("kernel").unwrap_or_else(|| "precomputed".into());
    };
    let part = |part: &Options| match part.get("features") {
        Some(features) => format!("{}({features})", kernel_name(part)),
        None => kernel_name(part),
    };
    options.parts.iter().map(part).collect::<Vec<_>>().join(if combine == Combine::Sum {
        " + "
    } else {
        " × "
    })
}

/// The names of the options that differ among the candidates of some row.
pub fn varied_options(rows: &[Vec<Options>]) -> Vec<String> {
    let differs = |name: &&str| {
        rows.iter().any(|row| row.iter().any(|options| options.get(name) != row[0].get(name)))
    };
    Options::SPECS.iter().map(|spec| spec.name).filter(differs).map(str::to_owned).collect()
}

/// What tells the rows apart: column names, and each row's cells. The columns are the features,
/// the kernel, and every option of `varied` that some row has.
pub fn row_labels(rows: &[&Options], varied: &[String]) -> (Vec<String>, Vec<Vec<String>>) {
    let mut plans =
        rows.iter().filter(|options| options.is_auto()).map(|options| kernel_name(options));
    let is_one_plan = plans.next().is_none_or(|first| plans.all(|plan| plan == first));
    let cell = |options: &Options, name: &str| match name {
        "kernel" if options.is_auto() && is_one_plan => Some("auto".into()),
        "kernel" if options.is_auto() => Some(format!("auto: {}", kernel_name(options))),
        "kernel" => Some(kernel_name(options)),
        "features" => options.get(name),
        "auto" => None,
        _ => options.get(name).or_else(|| options.parts.iter().find_map(|part| part.get(name))),
    };
    let mut names: Vec<&str> = Vec::new();
    for name in ["features", "kernel"].into_iter().chain(varied.iter().map(String::as_str)) {
        if !names.contains(&name) && rows.iter().any(|options| cell(options, name).is_some()) {
            names.push(name);
        }
    }
    let cells = rows.iter().map(|options| {
        names.iter().map(|name| cell(options, name).unwrap_or_else(|| "-".into())).collect()
    });
    (names.iter().map(|name| name.replace('_', "-")).collect(), cells.collect())
}

/// The [`row_labels`] as one phrase a row, for a report.
pub(crate) fn row_phrases(rows: &[&Options], varied: &[String]) -> Vec<String> {
    let (names, cells) = row_labels(rows, varied);
    let word = |(name, cell): (&String, String)| {
        if name == "features" || name == "kernel" { cell } else { format!("{name} {cell}") }
    };
    let phrase = |cells: Vec<String>| {
        let words = names.iter().zip(cells).filter(|(_, cell)| cell != "-").map(word);
        Vec::from_iter(words).join(", ")
    };
    cells.into_iter().map(phrase).collect()
}

/// The options that are set, as their flags name them.
pub(crate) fn as_flags(options: &Options) -> Vec<(String, String)> {
    options.entries().into_iter().map(|(name, value)| (name.replace('_', "-"), value)).collect()
}

/// The parts of an `auto` row for a report, with the two `figures` of each that was tested alone.
pub(crate) fn report_parts(
    weights: &[Weight],
    figures: impl Iterator<Item = [f64; 2]>,
) -> Vec<Part> {
    let figures = figures.map(Some).chain(std::iter::repeat(None));
    let part = |(weight, alone): (&Weight, _)| {
        let mut part = Part::new(&weight.name, weight.share);
        part.alone = alone;
        part
    };
    weights.iter().zip(figures).map(part).collect()
}

/// A report's note on rows that were tuned.
pub(crate) const TUNED: &str = "Each split tuned its options on its own training part. Rows show the options chosen most often.";
