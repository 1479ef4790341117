//! The candidates that tuning chooses among.

use setkern_pipeline::{Corpus, Options};

use crate::study::error::Result;

/// The values tried for options that are not given: the kernel's own grid, each with three costs.
fn grid(options: &Options, corpus: Option<&Corpus>) -> Result<Vec<(&'static str, Vec<String>)>> {
    let mut axes = options.tuning_grid(corpus)?;
    axes.push(("cost", ["10", "1", "100"].map(String::from).into()));
    axes.retain(|&(name, _)| options.get(name).is_none());
    Ok(axes)
}

/// Groups unresolved options into one row for each feature and kernel, and widens each by a
/// built-in grid over the options it leaves unset, around their defaults for `corpus`.
pub fn tuning_rows(combinations: &[Options], corpus: Option<&Corpus>) -> Result<Vec<Vec<Options>>> {
    let key = |options: &Options| {
        let all = options.parts.iter().chain([options]);
        (options.is_auto(), Vec::from_iter(all.map(|one| (one.features, one.kernel))))
    };
    let mut rows: Vec<Vec<Options>> = Vec::new();
    for options in combinations {
        let mut candidates = vec![options.clone()];
        for (name, values) in grid(options, corpus)? {
            let widened = candidates.iter().flat_map(|candidate| {
                values.iter().map(|value| candidate.clone().with(name, value))
            });
            candidates = widened.collect::<std::result::Result<_, _>>()?;
        }
        match rows.iter_mut().find(|row| key(&row[0]) == key(options)) {
            Some(row) => row.extend(candidates),
            None => rows.push(candidates),
        }
    }
    Ok(rows)
}
