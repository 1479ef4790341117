//! The one route to a matrix: rows × columns, to tiles, to each part's values, which are then
//! normalised and combined.

mod attribution;
mod centre;
mod combination;
mod degeneracy;
mod embedding;
mod estimate;
mod separate;
mod strangers;
mod sweep;

use setkern_kernels::{Assembly, Gram, TileStore};

pub use attribution::Attribution;
pub(crate) use centre::{Centre, Means, normalised};
pub(crate) use combination::Combination;
pub use degeneracy::{degeneracy, warn_if_degenerate};
pub use estimate::Estimate;
pub use separate::{Joined, Separate};
pub use sweep::{batches, grams};

use crate::error::{Error, Result};
use crate::items::{Operands, Set};
use crate::memory::Work;
use crate::methods::Tiler;
use crate::stored::checkpoint::{self, Kept};
use crate::{Corpus, Fit, Run, Shard, StoredSets};

/// The rows or the columns of a matrix.
#[derive(Debug, Clone, Copy)]
pub enum Side<'a> {
    /// Items, whose sets are still to be made.
    Items(&'a Corpus),
    /// Sets that were made for the fit that compares them.
    Stored(&'a StoredSets),
}

impl<'a> Side<'a> {
    fn names(self) -> &'a [String] {
        if let Self::Items(corpus) = self { corpus.items().names() } else { &[] }
    }

    /// Stored sets have none, so their matrices are not checkpointed.
    fn digest(self) -> Result<Option<String>> {
        Ok(if let Self::Items(corpus) = self { Some(corpus.digest()?.to_string()) } else { None })
    }

    fn sets(self, fit: &Fit, part: usize, run: Run<'_>) -> Result<Vec<Set>> {
        match self {
            Self::Items(corpus) => fit.sets(part, corpus, run),
            Self::Stored(sets) if sets.parts.len() == fit.parts.len() => {
                fit.parts[part].restore(sets.parts[part].sets.clone())
            }
            Self::Stored(_) => Err(foreign()),
        }
    }
}

fn foreign() -> Error {
    Error::Mismatch("the stored sets belong to another fit".into())
}

/// A shard's rows of one part.
pub(crate) struct Stripe {
    /// Unnormalised, in a layer for each fit.
    pub(crate) values: Assembly,
    /// If the part is centred: the shard's share of the means, divided as the own values are.
    pub(crate) means: Option<Means>,
    /// Those of all rows.
    pub(crate) sets: Vec<Set>,
}

/// `rows` among themselves, or against `columns`.
pub(crate) struct Matrix<'a> {
    pub(crate) rows: Side<'a>,
    pub(crate) columns: Option<Side<'a>>,
}

impl<'a> Matrix<'a> {
    pub(crate) fn of_items(rows: &'a Corpus, columns: Option<&'a Corpus>) -> Self {
        Self { rows: Side::Items(rows), columns: columns.map(Side::Items) }
    }

    fn names(&self) -> [&'a [String]; 2] {
        [self.rows, self.columns.unwrap_or(self.rows)].map(Side::names)
    }

    /// The finished matrix under one fit, or under each fit of a sweep.
    pub(crate) fn grams(&self, fits: &[Fit], run: Run<'_>) -> Result<Vec<Gram>> {
        let mut totals = Vec::from_iter(fits.iter().map(|fit| Combination::new(fit.options())));
        let is_one_kernel = fits[1..].iter().all(|fit| sweep::share_values(&fits[0], fit));
        let distinct = if is_one_kernel { &fits[..1] } else { fits };
        for part in 0..fits[0].parts.len() {
            let Stripe { values, means, sets } = self.stripe(distinct, part, Shard::WHOLE, run)?;
            let mut raws = values.into_grams()?;
            raws.extend((distinct.len()..fits.len()).map(|_| raws[0].clone()).collect::<Vec<_>>());
            for ((raw, total), fit) in raws.into_iter().zip(&mut totals).zip(fits) {
                if let Side::Items(_) = self.rows {
                    degeneracy::warn_of_underflow(fit.part(part), &sets, &raw, run);
                }
                total.add(raw, means.as_ref())?;
            }
        }
        let finish = |total: Combination<'_>| {
            // A matrix that vanishes is constant for a reason that has had its own warning.
            let is_judged =
                !total.vanishes() && matches!((self.rows, self.columns), (Side::Items(_), None));
            let gram = total.finish(self.names())?;
            if is_judged {
                warn_if_degenerate(&gram, run);
            }
            Ok(gram)
        };
        totals.into_iter().map(finish).collect()
    }

    /// A centred fit must come alone.
    pub(crate) fn stripe(
        &self,
        fits: &[Fit],
        part: usize,
        shard: Shard,
        run: Run<'_>,
    ) -> Result<Stripe> {
        let swept = (fits.len() > 1).then(|| sweep::sweep(fits)).transpose()?;
        let kernel: &dyn Tiler =
            if let Some(swept) = &swept { swept } else { &*fits[0].parts[part].kernel };
        let rows = self.rows.sets(&fits[0], part, run)?;
        let columns = self.columns.map(|side| side.sets(&fits[0], part, run)).transpose()?;
        if let (0, Side::Items(new), Some(Side::Stored(stored))) = (part, self.rows, self.columns) {
            strangers::warn(&rows, new.items().names(), &stored.parts[0].sets, run);
        }
        let range = shard.rows(rows.len(), columns.is_none());
        let width = columns.as_ref().map(Vec::len);
        run.check_matrix(range.len() * fits.len(), width.unwrap_or(range.end))?;
        let mut matrix = Assembly::new(range.clone(), width, fits.len());
        let centre = fits[0].parts[part].centre.as_deref();
        if let Some(centre) = centre.filter(|_| columns.is_none() && shard == Shard::WHOLE)
            && let Some(square) = centre.take_square(&rows)?
        {
            matrix.layers[0].copy_from_slice(square.values());
        }
        // Now that the matrix has taken its share, there must still be room to work in.
        let all = [&rows[..], columns.as_deref().unwrap_or_default()].concat();
        let names = if self.names()[0].is_empty() { Vec::new() } else { self.names().concat() };
        run.check_sets(fits[0].part(part), Work::Compare, &all, &names)?;
        let store: &mut dyn TileStore = if let Some(checkpoint) = run.checkpoint
            && let Some(data) = self.rows.digest()?
            && let against @ (None | Some(Some(_))) = self.columns.map(Side::digest).transpose()?
        {
            let key = |fit: &Fit| Ok((fit.digest()?, part, &data, &against, &range));
            let keys = fits.iter().map(|fit| key(fit).map(|key| checkpoint::key(&key)));
            &mut Kept { matrix: &mut matrix, checkpoint, keys: keys.collect::<Result<_>>()? }
                .resume(run)?
        } else {
            &mut matrix
        };
        let operands = Operands { rows: &rows, columns: columns.as_deref(), range };
        kernel.tiles(operands, store, run).map_err(Error::between(self.names()))?;

        let own = |side: Side<'_>, sets: &[Set]| {
            let share = shard.rows(sets.len(), false);
            if let Side::Stored(stored) = side {
                return Ok(stored.parts[part].own[share].to_vec());
            }
            kernel.own_values(&sets[share.clone()]).map_err(Error::within(&side.names()[share]))
        };
        let against = self.columns.zip(columns.as_deref());
        if let Some((side, columns)) = against {
            matrix.own = Some([own(self.rows, &rows)?, own(side, columns)?]);
        }
        let means = |centre: &Centre| {
            let of_side = |(side, sets): (Side<'_>, &[Set])| {
                let share = shard.rows(sets.len(), false);
                if let Side::Stored(stored) = side {
                    return stored.parts[part]
                        .means
                        .get(share)
                        .map(<[f64]>::to_vec)
                        .ok_or_else(foreign);
                }
                let names = &side.names()[share.clone()];
                centre.means(&fits[0].parts[part], fits[0].part(part), &sets[share], names, run)
            };
            let columns = against.map(of_side).transpose()?.unwrap_or_default();
            Ok::<_, Error>(Means { rows: of_side((self.rows, &rows))?, columns, all: centre.mean })
        };
        Ok(Stripe { values: matrix, means: centre.map(means).transpose()?, sets: rows })
    }
}

impl Fit {
    /// The Gram matrix of `rows` among themselves or against `columns`, normalised and combined as
    /// the options say. The entries are those of any larger matrix, bit for bit, if the columns
    /// come before the rows in it.
    #[doc(hidden)]
    pub fn matrix(&self, rows: Side<'_>, columns: Option<Side<'_>>, run: Run<'_>) -> Result<Gram> {
        Ok(Matrix { rows, columns }.grams(std::slice::from_ref(self), run)?.swap_remove(0))
    }

    /// The square Gram matrix of `corpus`, normalised as the options say.
    pub fn gram(&self, corpus: &Corpus, run: Run<'_>) -> Result<Gram> {
        self.matrix(Side::Items(corpus), None, run)
    }

    /// The Gram matrix of `rows` against `columns`, normalised as the options say.
    pub fn gram_against(&self, rows: &Corpus, columns: &Corpus, run: Run<'_>) -> Result<Gram> {
        self.matrix(Side::Items(rows), Some(Side::Items(columns)), run)
    }
}
