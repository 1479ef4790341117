//! Sets that are kept for later: a model's support, a gallery, or one worker's group.

use setkern_io::Archive;

use super::packing::{Layout, pack, unpack};
use crate::error::{Error, Result};
use crate::items::Set;
use crate::{Corpus, Fit, Run};

/// Items reduced to what a [`Fit`] needs of them: their sets and own values, but no pictures.
#[derive(Debug, Clone)]
pub struct StoredSets {
    /// One for each part of the kernel; never empty.
    pub(crate) parts: Vec<PartSets>,
}

/// Some items as one part compares them.
#[derive(Debug, Clone)]
pub(crate) struct PartSets {
    pub(crate) sets: Vec<Set>,
    pub(crate) own: Vec<f64>,
    /// Each set's mean value with the references of a centred part; else empty.
    pub(crate) means: Vec<f64>,
}

impl PartSets {
    pub(super) fn store(&self, name: &str, archive: &mut Archive) -> Result<Layout> {
        archive.extend(&format!("{name}.own"), &self.own);
        if !self.means.is_empty() {
            archive.put(&format!("{name}.means"), &self.means)?;
        }
        pack(&self.sets, name, archive)
    }

    pub(super) fn load(name: &str, layout: &Layout, archive: &Archive) -> Result<Self> {
        let sets = unpack(name, layout, archive)?;
        let own = archive.tensor(&format!("{name}.own"))?;
        let means: Option<Vec<f64>> = archive.get(&format!("{name}.means"))?;
        if own.len() != sets.len() || means.as_ref().is_some_and(|all| all.len() != sets.len()) {
            return Err(archive.damaged("its sets are inconsistent").into());
        }
        Ok(Self { sets, own, means: means.unwrap_or_default() })
    }
}

impl StoredSets {
    /// The items of `corpus`, as `fit` compares them.
    pub fn new(fit: &Fit, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let names = corpus.items().names();
        let part = |part: usize| {
            let fitted = &fit.parts[part];
            let sets = fit.sets(part, corpus, run)?;
            let own = fitted.kernel.own_values(&sets).map_err(Error::within(names))?;
            let means = match &fitted.centre {
                Some(centre) => centre.means(fitted, fit.part(part), &sets, names, run)?,
                None => Vec::new(),
            };
            Ok(PartSets { sets, own, means })
        };
        Ok(Self { parts: (0..fit.parts.len()).map(part).collect::<Result<_>>()? })
    }

    /// Number of items.
    pub fn len(&self) -> usize {
        self.parts[0].own.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// About the bytes that they take in memory.
    #[doc(hidden)]
    pub fn bytes(&self) -> u64 {
        self.parts.iter().flat_map(|part| &part.sets).map(Set::bytes).sum()
    }

    /// The given items, in the given order. They share their data.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        if let Some(&index) = indices.iter().find(|&&index| index >= self.len()) {
            return Err(setkern_io::Error::NoSuchItem { index, len: self.len() }.into());
        }
        fn pick<T: Clone>(all: &[T], indices: &[usize]) -> Vec<T> {
            indices.iter().filter_map(|&index| all.get(index).cloned()).collect()
        }
        let part = |PartSets { sets, own, means }: &PartSets| PartSets {
            sets: pick(sets, indices),
            own: pick(own, indices),
            means: pick(means, indices),
        };
        Ok(Self { parts: self.parts.iter().map(part).collect() })
    }

    /// Adds more items, which were made with the same fit.
    #[doc(hidden)]
    pub fn append(&mut self, more: Self) {
        for (part, more) in self.parts.iter_mut().zip(more.parts) {
            part.sets.extend(more.sets);
            part.own.extend(more.own);
            part.means.extend(more.means);
        }
    }

    /// Adds the sets to `archive`, as tensors named `sets.<part>.<field>`.
    pub fn store(&self, archive: &mut Archive) -> Result<()> {
        let store =
            |(index, part): (usize, &PartSets)| part.store(&format!("sets.{index}"), archive);
        let layouts = self.parts.iter().enumerate().map(store).collect::<Result<Vec<_>>>()?;
        Ok(archive.put("sets", &layouts)?)
    }

    /// The sets that [`store`](Self::store) put in `archive`.
    pub fn load(archive: &Archive) -> Result<Self> {
        let load = |(index, layout)| PartSets::load(&format!("sets.{index}"), layout, archive);
        let layouts: Vec<Layout> = archive.get("sets")?;
        let parts = layouts.iter().enumerate().map(load).collect::<Result<Vec<_>>>()?;
        if parts.is_empty() || parts.iter().any(|part| part.own.len() != parts[0].own.len()) {
            return Err(archive.damaged("its sets are inconsistent").into());
        }
        Ok(Self { parts })
    }
}
