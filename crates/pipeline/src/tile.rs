//! One tile of a Gram matrix, from the two groups of sets that it needs and no others.

use setkern_kernels::Gram;

use crate::assembly::{self, Assembly};
use crate::error::{Error, Result};
use crate::{Fit, Reference, Run};

impl Reference {
    /// The given items, in the given order. They share their data.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        if let Some(&index) = indices.iter().find(|&&index| index >= self.len()) {
            return Err(setkern_io::Error::NoSuchItem { index, len: self.len() }.into());
        }
        let parts = self.parts.iter().map(|(sets, own)| {
            (sets.select(indices), indices.iter().map(|&index| own[index]).collect())
        });
        Ok(Self { parts: parts.collect() })
    }

    /// The Gram matrix of these items among themselves or against `columns`, under the fit that
    /// both were made with. Its entries are those of the whole matrix, bit for bit, if `columns`
    /// come before these items in it.
    pub fn tile(&self, fit: &Fit, columns: Option<&Self>, run: Run<'_>) -> Result<Gram> {
        let (count, others) = (self.len(), columns.unwrap_or(self));
        if [self, others].iter().any(|side| side.parts.len() != fit.kernels().len()) {
            return Err(Error::Mismatch("the stored sets belong to another fit".into()));
        }
        assembly::combine(fit.options(), |index| {
            let ((rows, own_rows), (sets, own)) = (&self.parts[index], &others.parts[index]);
            let mut values = Assembly::new(0..count, columns.map(Self::len))?;
            let against = columns.map(|_| sets);
            fit.kernels()[index].tiles(rows, against, 0..count, &mut values, run.monitor)?;
            Ok(match columns {
                Some(_) => {
                    Gram::from_rectangle(values.into_values(), own_rows.clone(), own.clone())
                }
                None => Gram::from_lower(count, values.into_values()),
            }?)
        })
    }
}
