//! What the centred Gram norms imply for a part.

use setkern_kernels::GramNorm;

use super::Options;

/// The default of `centre_items`.
pub(super) const CENTRE_ITEMS: usize = 1000;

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
