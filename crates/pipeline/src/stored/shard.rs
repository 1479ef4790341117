//! One Gram matrix split among the workers of a job array.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use setkern_io::{Archive, listed};
use setkern_kernels::{Assembly, Gram};

use crate::error::{Error, Result};
use crate::matrix::{Combination, Matrix, Means};
use crate::{Corpus, Fit, Options, Run};

const KIND: &str = "shard";
const VERSION: u32 = 1;
/// The tensors of own values.
const SIDES: [&str; 2] = ["rows", "columns"];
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
    pub(crate) const WHOLE: Self = Self { index: 1, count: 1 };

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

    pub(crate) fn rows(&self, rows: usize, square: bool) -> Range<usize> {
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
        let matrix = Matrix::of_items(rows, columns);
        let mut archive = Archive::default();
        for part in 0..fit.parts.len() {
            let stripe = matrix.stripe(std::slice::from_ref(fit), part, *self, run)?;
            archive.extend(&format!("values.{part}"), &stripe.values.layers[0]);
            for (side, own) in SIDES.iter().zip(stripe.values.own.iter().flatten()) {
                archive.extend(&format!("{side}.{part}"), own);
            }
            if let Some(Means { rows, columns, all }) = stripe.means {
                archive.put(&format!("means.{part}"), &(rows, columns, all))?;
            }
        }
        let data = [rows].into_iter().chain(columns).map(|corpus| Ok(corpus.digest()?.to_string()));
        let header = Header {
            shard: *self,
            rows: rows.len(),
            columns: columns.map(Corpus::len),
            options: fit.options().essential(),
            data: data.collect::<Result<_>>()?,
            fit: fit.digest()?,
            note: note.to_owned(),
        };
        archive.put("header", &header)?;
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
    merge_within(paths, Run::default())
}

/// [`merge`], under the memory limit of `run`.
pub fn merge_within(paths: &[impl AsRef<Path>], run: Run<'_>) -> Result<Merged> {
    let read = |path: &Path| -> Result<(Archive, Header)> {
        let archive = Archive::read(path, KIND, VERSION)?;
        Ok(archive.get("header").map(|header| (archive, header))?)
    };
    let leader =
        paths.first().ok_or_else(|| Error::options("there are no shards to merge"))?.as_ref();
    let first = read(leader)?.1;
    let mut found = BTreeMap::new();
    let mut faults = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let header = read(path)?.1;
        if let Some(why) = mismatch(&first, &header) {
            faults.push(format!("{} does not match {}: {why}", path.display(), leader.display()));
        } else if let Some(earlier) = found.insert(header.shard.index, path) {
            let both = format!("{} and {}", earlier.display(), path.display());
            faults.push(format!("{both} are both shard {}", String::from(header.shard)));
        }
    }
    let count = first.shard.count;
    let missing = (1..=count).filter(|index| !found.contains_key(index));
    let missing = Vec::from_iter(missing.map(|index| format!("{index}/{count}")));
    faults.extend((!missing.is_empty()).then(|| format!("missing: shard {}", listed(&missing))));
    if !faults.is_empty() {
        let faults = faults.join("\n  ");
        return Err(Error::Mismatch(format!("the shards cannot be merged:\n  {faults}")));
    }

    let mut total = Combination::new(&first.options);
    for (part, options) in first.options.components().iter().enumerate() {
        let mut means = options.is_centred().then(Means::default);
        run.check_matrix(first.rows, first.columns.unwrap_or(first.rows))?;
        let mut matrix = Assembly::new(0..first.rows, first.columns, 1);
        for (&index, path) in &found {
            let archive = read(path)?.0;
            let rows = Shard { index, count }.rows(first.rows, first.columns.is_none());
            let columns = 0..first.columns.unwrap_or(rows.end);
            matrix
                .place(0, rows, columns, archive.tensor(&format!("values.{part}"))?.into_iter())
                .ok_or_else(|| archive.damaged("it has the wrong number of values"))?;
            for (side, own) in SIDES.iter().zip(matrix.own.iter_mut().flatten()) {
                own.extend(archive.tensor::<f64>(&format!("{side}.{part}"))?);
            }
            if let Some(means) = &mut means {
                let (rows, columns, all): (Vec<f64>, Vec<f64>, _) =
                    archive.get(&format!("means.{part}"))?;
                means.rows.extend(rows);
                means.columns.extend(columns);
                means.all = all;
            }
        }
        total.add(matrix.into_grams()?.remove(0), means.as_ref())?;
    }
    Ok(Merged { gram: total.finish([&[]; 2])?, note: first.note })
}

fn mismatch(first: &Header, other: &Header) -> Option<String> {
    if other.shard.count != first.shard.count {
        Some(format!("it is one of {} shards, not of {}", other.shard.count, first.shard.count))
    } else if (&other.data, other.rows, other.columns) != (&first.data, first.rows, first.columns) {
        Some("it was made from other data".into())
    } else if let Some(difference) = other.options.difference(&first.options) {
        Some(format!("it was made with other options ({difference})"))
    } else {
        (other.fit != first.fit)
            .then(|| "it was made with another fit; give all shards the same --fit".into())
    }
}
