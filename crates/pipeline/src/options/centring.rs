//! The options of centring, and the defaults of a kernel that serves as a similarity.

use setkern_kernels::GramNorm;

use super::{Combine, Options};
use crate::Corpus;
use crate::error::Result;

/// The default of `centre_items`.
pub(super) const CENTRE_ITEMS: usize = 1000;
/// A sample of this size ranks as well as all items, and every query is compared with it.
const ENOUGH_TO_RANK: usize = 128;
/// The centroid of fewer items says more about each of them than about their kind.
const LEAST_TO_CENTRE: usize = 5;

impl Options {
    /// Whether one part is centred.
    pub(crate) fn is_centred(&self) -> bool {
        matches!(self.gram_norm, Some(GramNorm::Centred | GramNorm::CosineCentred))
    }

    /// How many of `fitted` items one resolved part is centred on.
    pub(crate) fn centre_size(&self, fitted: usize) -> usize {
        let most = self.centre_items.filter(|&most| most > 0).unwrap_or(fitted);
        if self.is_centred() { most.min(fitted) } else { 0 }
    }
}

impl Corpus {
    /// [`planned`](Self::planned), for values that are ranked or thresholded as they are, with no
    /// SVM to discount the items that resemble everything. Parts that have no Gram norm get
    /// `cosine-centred`, and `auto` never picks landmarks. The weights of a sum add up to 1, so that
    /// an item has the same similarity with itself as under one part.
    #[doc(hidden)]
    pub fn planned_as_similarity(&self, options: &Options) -> Result<Options> {
        let mut planned = self.planned_for(options, 0)?;
        let total: f64 = planned.parts.iter().map(|part| part.weight.unwrap_or(1.0)).sum();
        let is_valid = planned.parts.iter().all(|part| part.weight.is_none_or(|own| own >= 0.0));
        if planned.combine != Some(Combine::Product)
            && is_valid
            && total.is_normal()
            && (total - 1.0).abs() > 1e-12
        {
            let share = |part: &mut Options| part.weight = Some(part.weight.unwrap_or(1.0) / total);
            planned.parts.iter_mut().for_each(share);
        }
        if options.gram_norm.is_some() {
            return Ok(planned);
        }
        if self.len() < LEAST_TO_CENTRE {
            planned.gram_norm = Some(GramNorm::Cosine);
            return Ok(planned);
        }
        if !planned.parts.iter().any(Options::is_centred) {
            planned.centre_items.get_or_insert(ENOUGH_TO_RANK);
        }
        planned.gram_norm = Some(GramNorm::CosineCentred);
        Ok(planned)
    }
}
