//! Warnings about options under which a kernel tells sets apart badly or not at all.

use setkern_kernels::Gram;

use crate::items::Set;
use crate::{Options, Run};

/// `cdk-paper` divides all sets by one norm, which a few of them can take for themselves.
pub(super) fn warn_of_underflow(part: &Options, sets: &[Set], raw: &Gram, run: Run<'_>) {
    let lost = sets.iter().zip(raw.own_values()).filter(|(set, own)| set.len() > 0 && **own == 0.0);
    let lost = lost.count();
    if lost > 0 && part.method().in_passes.is_some() && part.iterations != Some(0) {
        run.warn_of_options(&format!(
            "cdk-paper underflows to 0 on {lost} of {} sets, which then look like empty ones; lower --alpha or raise --beta",
            raw.rows()
        ));
    }
}

/// Warns when no set resembles another, or all look the same: an SVM learns little from either.
pub fn warn_if_degenerate(gram: &Gram, run: Run<'_>) {
    if let Some(message) = degeneracy(gram) {
        run.warn_of_options(message);
    }
}

/// What [`warn_if_degenerate`] would say.
pub fn degeneracy(gram: &Gram) -> Option<&'static str> {
    let (lonely, least) = gram.contrast()?;
    if lonely >= 0.8 {
        Some(
            "the Gram matrix is nearly the identity: no set resembles any other; raise --beta or --lambda, or lower --alpha",
        )
    } else if least > 0.99999 {
        Some("the Gram matrix is nearly constant: all sets look the same; lower --beta or --lambda")
    } else {
        None
    }
}
