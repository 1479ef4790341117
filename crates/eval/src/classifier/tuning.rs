//! The candidates that tuning chooses among.

use setkern_pipeline::{Kernel, Options};

use super::error::Result;

type Axis = (&'static str, &'static [&'static str]);

const WIDTHS: Axis = ("beta", &["0.2", "0.1", "0.33"]);
const COSTS: Axis = ("cost", &["10", "1", "100"]);

/// The values tried for options that are not given: 18 kernels and 3 costs, whatever the kernel,
/// so that none wins by a longer search.
fn grid(options: &Options) -> Vec<Axis> {
    // The points of a grid all face one way, so their two frames are the same.
    let geometry: Axis = match options.features {
        Some(features) if !features.is_oriented() && options.radius_px.is_none() => {
            ("radius", &["2", "1"])
        }
        _ => ("frame", &["point", "upright"]),
    };
    match options.kernel.unwrap_or_default() {
        _ if !options.parts.is_empty() => vec![COSTS],
        Kernel::Cdk => vec![WIDTHS, ("alpha", &["0.6", "0.3", "1.3"]), geometry, COSTS],
        Kernel::CdkPaper => vec![
            ("beta", &["0.1", "0.05", "0.2"]),
            ("alpha", &["0.1", "0.01", "1"]),
            geometry,
            COSTS,
        ],
        Kernel::Sum | Kernel::Match => vec![
            ("beta", &["0.2", "0.03", "0.05", "0.07", "0.1", "0.14", "0.33", "0.5", "1"]),
            // Landmarks need the squared distance.
            (
                "distance",
                if options.is_embedded() { &["squared"] } else { &["squared", "euclidean"] },
            ),
            COSTS,
        ],
        Kernel::Pyramid => vec![
            ("depth", &["4", "3", "5"]),
            ("branching", &["8", "4", "6"]),
            ("descriptor_norm", &["root", "l2"]),
            COSTS,
        ],
        Kernel::Nested => vec![
            ("epsilon", &["0.5", "0.25", "0.75"]),
            ("lambda", &["1", "0.5", "2"]),
            ("psi", &["h2", "chi2"]),
            ("cost", &["100", "10", "1"]),
        ],
        _ => vec![COSTS],
    }
}

/// Groups unresolved options into one row for each feature and kernel, and widens each by a
/// built-in grid over the options it leaves unset.
pub fn tuning_rows(combinations: &[Options]) -> Result<Vec<Vec<Options>>> {
    let mut rows: Vec<Vec<Options>> = Vec::new();
    for options in combinations {
        let mut candidates = vec![options.clone()];
        for (name, values) in grid(options)
            .iter()
            .filter(|(name, _)| options.reads(name) && options.get(name).is_none())
        {
            let widened = candidates.iter().flat_map(|candidate| {
                values.iter().map(|value| candidate.clone().with(name, value))
            });
            candidates = widened.collect::<std::result::Result<_, _>>()?;
        }
        match rows
            .iter_mut()
            .find(|row| (row[0].features, row[0].kernel) == (options.features, options.kernel))
        {
            Some(row) => row.extend(candidates),
            None => rows.push(candidates),
        }
    }
    Ok(rows)
}
