//! The candidates that tuning chooses among.

use setkern_pipeline::{Kernel, Options};

use super::error::Result;

/// The values tried for options that are not given. The default comes first and wins ties.
fn grid(options: &Options) -> &'static [(&'static str, &'static [&'static str])] {
    const COST: (&str, &[&str]) = ("cost", &["10", "1", "100"]);
    match options.kernel.unwrap_or_default() {
        _ if !options.parts.is_empty() => &[COST],
        Kernel::Cdk => {
            &[("beta", &["0.2", "0.1", "0.33"]), ("alpha", &["0.6", "0.3", "1.3"]), COST]
        }
        Kernel::CdkPaper => &[("beta", &["0.1", "0.05", "0.2"]), COST],
        Kernel::Sum | Kernel::Match => &[("beta", &["0.2", "0.05", "0.1", "0.33", "0.5"]), COST],
        Kernel::Pyramid => &[("depth", &["4", "3", "5"]), COST],
        Kernel::Nested => &[
            ("epsilon", &["0.5", "0.25", "0.75"]),
            ("lambda", &["1", "0.5", "2"]),
            ("cost", &["100", "10"]),
        ],
        _ => &[COST],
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
