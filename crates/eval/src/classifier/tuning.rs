//! The candidates that tuning chooses among.

use setkern_pipeline::{Corpus, KernelKind, Options};

use super::error::Result;

/// An option, and the values to try.
type Axis = (&'static str, Vec<String>);

fn among(name: &'static str, values: &[&str]) -> Axis {
    (name, values.iter().map(|&value| value.into()).collect())
}

/// Multiples of the default, to two digits.
fn around(name: &'static str, default: Option<f64>, factors: &[f64]) -> Axis {
    let value = |factor: &f64| format!("{:.1e}", default.unwrap_or(1.0) * factor);
    (name, factors.iter().map(value).collect())
}

/// The values tried for options that are not given: 18 kernels and 3 costs, whatever the kernel,
/// so that none wins by a longer search. The defaults are always among them.
fn grid(options: &Options, corpus: Option<&Corpus>) -> Result<Vec<Axis>> {
    let defaults =
        corpus.map_or_else(|| options.resolved(true), |corpus| corpus.resolve(options))?;
    let features = options.features.or(corpus.and_then(Corpus::features));
    let mut axes = match defaults.kernel {
        Some(KernelKind::Cdk | KernelKind::CdkPaper) => vec![
            around("beta", defaults.beta, &[1.0, 0.5, 1.5]),
            around("alpha", defaults.alpha, &[1.0, 1.0 / 3.0, 2.0]),
            // The points of a grid all face one way, so their two frames are the same.
            if features.is_some_and(|features| !features.is_oriented()) {
                around("radius", defaults.radius, &[1.0, 0.5])
            } else {
                among("frame", &["point", "upright"])
            },
        ],
        Some(KernelKind::Sum | KernelKind::Match) => vec![
            around("beta", defaults.beta, &[1.0, 0.15, 0.25, 0.35, 0.5, 0.7, 1.5, 2.5, 5.0]),
            among("distance", &["squared", "euclidean"]),
        ],
        Some(KernelKind::Pyramid) => vec![
            among("depth", &["4", "3", "5"]),
            among("branching", &["8", "4", "6"]),
            among("descriptor_norm", &[&defaults.get("descriptor_norm").unwrap_or_default(), "l2"]),
        ],
        Some(KernelKind::Nested) => vec![
            among("epsilon", &["0.5", "0.25", "0.75"]),
            among("lambda", &["1", "0.5", "2"]),
            among("psi", &["h2", "chi2"]),
        ],
        _ => Vec::new(),
    };
    axes.push(among("cost", &["10", "1", "100"]));
    axes.retain(|&(name, _)| {
        // Landmarks need the squared distance, and a radius in pixels excludes the other.
        let is_fixed = name == "distance" && options.is_embedded()
            || name == "radius" && options.radius_px.is_some();
        options.reads(name) && options.get(name).is_none() && !is_fixed
    });
    Ok(axes)
}

/// Groups unresolved options into one row for each feature and kernel, and widens each by a
/// built-in grid over the options it leaves unset, around their defaults for `corpus`.
pub fn tuning_rows(combinations: &[Options], corpus: Option<&Corpus>) -> Result<Vec<Vec<Options>>> {
    let mut rows: Vec<Vec<Options>> = Vec::new();
    for options in combinations {
        let mut candidates = vec![options.clone()];
        for (name, values) in grid(options, corpus)? {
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
