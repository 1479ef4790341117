//! One Gram matrix split among the workers of a job array.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use setkern_io::{Archive, listed};
use setkern_kernels::Gram;

use crate::error::{Error, Result};
use crate::{Corpus, Fit, Options, Run, assembly, checkpoint, estimate};

const KIND: &str = "shard";
const VERSION: u32 = 1;
const MOST_SHARDS: usize = 1_000_000;

/// Shard I of N, counted from 1: a run of rows with about an N-th of the pairs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = Error;

    /// Reads `I/N`.
    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let (index, count) = numbers.ok_or_else(|| {
            Error::Options(format!("a shard is written I/N, such as 2/8, not '{text}'"))
        })?;
        Self::new(index, count)
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        format!("{}/{}", shard.index, shard.count)
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    shard: Shard,
    rows: usize,
    /// None for a square matrix.
    columns: Option<usize>,
    options: Options,
    data: Vec<String>,
    fit: String,
    note: String,
}

impl Shard {
    /// Shard `index` of `count`, with 1 ≤ `index` ≤ `count`.
    pub fn new(index: usize, count: usize) -> Result<Self> {
        if (1..=count).contains(&index) && count <= MOST_SHARDS {
            Ok(Self { index, count })
        } else {
            Err(Error::Options(format!(
                "shards are numbered from 1/N to N/N, with N at most {MOST_SHARDS}, so there is no {index}/{count}"
            )))
        }
    }

    /// N.
    pub fn count(&self) -> usize {
        self.count
    }

    fn rows(&self, rows: usize, square: bool) -> Range<usize> {
        let (rows, count) = (rows as u128, self.count as u128);
        let edge = |k: u128| if square { (rows * rows * k / count).isqrt() } else { rows * k / count } as usize;
        edge(self.index as u128 - 1)..edge(self.index as u128)
    }

    /// Computes this shard of the square matrix of `rows`, or of `rows` against `columns`, and
    /// writes it to `path`. All shards must use one fit: see [`Fit::shared`]. [`merge`] hands
    /// `note` back.
    pub fn write(
        &self,
        path: &Path,
        fit: &Fit,
        rows: &Corpus,
        columns: Option<&Corpus>,
        note: &str,
        run: Run<'_>,
    ) -> Result<()> {
        let (range, mut archive) = (self.rows(rows.len(), columns.is_none()), Archive::default());
        for index in 0..fit.kernels().len() {
            let row_sets = fit.sets(index, rows, run)?;
            let column_sets = columns.map(|columns| fit.sets(index, columns, run)).transpose()?;
            let against = columns.zip(column_sets.as_ref());
            archive.extend(
                &format!("values.{index}"),
                &fit.stripe(index, (rows, &row_sets), against, range.clone(), run)?,
            );
            if let Some((columns, column_sets)) = against {
                for (side, corpus, sets) in
                    [("rows", rows, &row_sets), ("columns", columns, column_sets)]
                {
                    let share = self.rows(corpus.len(), false);
                    let own = fit.own_values(
                        index,
                        &sets.select(&Vec::from_iter(share.clone())),
                        &corpus.items().names()[share],
                    )?;
                    archive.extend(&format!("{side}.{index}"), &own);
                }
            }
        }
        let data = [Some(rows), columns]
            .into_iter()
            .flatten()
            .map(|corpus| Ok(corpus.digest()?.to_string()))
            .collect::<Result<_>>()?;
        let (options, columns) = (fit.options().essential(), columns.map(Corpus::len));
        archive.put(
            "header",
            &Header {
                shard: *self,
                rows: rows.len(),
                columns,
                options,
                data,
                fit: fit.digest()?,
                note: note.to_owned(),
            },
        )?;
        Ok(archive.write(path, KIND, VERSION)?)
    }
}

/// The result of [`merge`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The whole matrix, with the same bits as if one worker had computed it.
    pub gram: Gram,
    /// What was given to [`Shard::write`].
    pub note: String,
}

/// Joins shard files, given in any order. Missing, repeated and mismatched ones are named.
pub fn merge(paths: &[impl AsRef<Path>]) -> Result<Merged> {
    let read = |path: &Path| -> Result<(Archive, Header)> {
        let archive = Archive::read(path, KIND, VERSION)?;
        let header = archive.get("header")?;
        Ok((archive, header))
    };
    let leader =
        paths.first().ok_or_else(|| Error::options("there are no shards to merge"))?.as_ref();
    let (first, mut found, mut faults) = (read(leader)?.1, BTreeMap::new(), Vec::new());
    for path in paths.iter().map(AsRef::as_ref) {
        let header = read(path)?.1;
        if let Some(why) = mismatch(&first, &header) {
            faults.push(format!("{} does not match {}: {why}", path.display(), leader.display()));
        } else if let Some(earlier) = found.insert(header.shard.index, path) {
            faults.push(format!(
                "{} and {} are both shard {}",
                earlier.display(),
                path.display(),
                String::from(header.shard)
            ));
        }
    }
    let count = first.shard.count;
    let missing: Vec<String> = (1..=count)
        .filter(|index| !found.contains_key(index))
        .map(|index| Shard { index, count }.into())
        .collect();
    faults.extend((!missing.is_empty()).then(|| format!("missing: shard {}", listed(&missing))));
    if !faults.is_empty() {
        return Err(Error::Mismatch(format!(
            "the shards cannot be merged:\n  {}",
            faults.join("\n  ")
        )));
    }

    let (rows, width) = (first.rows, first.columns.unwrap_or(first.rows));
    let gram = assembly::combine(&first.options, |part| {
        let (mut values, mut own_rows, mut own_columns) =
            (estimate::matrix(rows, width, 0.0)?, Vec::new(), Vec::new());
        for (&index, path) in &found {
            let (archive, range) =
                (read(path)?.0, Shard { index, count }.rows(rows, first.columns.is_none()));
            let (stripe, length) = (
                archive.tensor::<f64>(&format!("values.{part}"))?,
                first.columns.unwrap_or(range.end),
            );
            if stripe.len() != range.len() * length {
                return Err(archive.damaged("it has the wrong number of values").into());
            }
            for (i, row) in range.zip(stripe.chunks_exact(length.max(1))) {
                values[i * width..][..length].copy_from_slice(row);
            }
            if first.columns.is_some() {
                own_rows.extend(archive.tensor::<f64>(&format!("rows.{part}"))?);
                own_columns.extend(archive.tensor::<f64>(&format!("columns.{part}"))?);
            }
        }
        Ok(if first.columns.is_some() {
            Gram::from_rectangle(values, own_rows, own_columns)
        } else {
            Gram::from_lower(rows, values)
        }?)
    })?;
    Ok(Merged { gram, note: first.note })
}

fn mismatch(first: &Header, other: &Header) -> Option<String> {
    if other.shard.count != first.shard.count {
        Some(format!("it is one of {} shards, not of {}", other.shard.count, first.shard.count))
    } else if (&other.data, other.rows, other.columns) != (&first.data, first.rows, first.columns) {
        Some("it was made from other data".into())
    } else if let Some(difference) = checkpoint::difference(&other.options, &first.options) {
        Some(format!("it was made with other options ({difference})"))
    } else {
        (other.fit != first.fit)
            .then(|| "it was made with another fit; give all shards the same --fit".into())
    }
}
