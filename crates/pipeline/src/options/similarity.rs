//! The defaults of a kernel that serves as a similarity.

use setkern_kernels::GramNorm;

use super::{Combine, Options};
use crate::Corpus;
use crate::error::Result;

/// A sample of this size ranks as well as all items, and every query is compared with it.
const ENOUGH_TO_RANK: usize = 128;
/// The centroid of fewer items says more about each of them than about their kind.
const LEAST_TO_CENTRE: usize = 5;

impl Corpus {
    /// [`planned`](Self::planned), for values that are ranked or thresholded as they are, with no
    /// SVM to discount the items that resemble everything. Parts that have no Gram norm get
    /// `cosine-centred`, and `auto` never picks landmarks. The weights of a sum add up to 1, so that
    /// an item has the same similarity with itself as under one part.
    #[doc(hidden)]
    pub fn planned_as_similarity(&self, options: &Options) -> Result<Options> {
        let mut planned = self.planned_for(options, 0)?;
        let total: f64 = planned.parts.iter().map(Options::weight).sum();
        let is_valid = planned.parts.iter().all(|part| part.weight.is_none_or(|own| own >= 0.0));
        if planned.combine != Some(Combine::Product)
            && is_valid
            && total.is_normal()
            && (total - 1.0).abs() > 1e-12
        {
            let share = |part: &mut Options| part.weight = Some(part.weight() / total);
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
