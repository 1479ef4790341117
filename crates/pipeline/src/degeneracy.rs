//! Warnings about options under which a kernel tells sets apart badly or not at all.

use setkern_kernels::Gram;

use crate::sets::Sets;
use crate::{KernelKind, Options, Run};

/// `cdk-paper` divides all sets by one norm, which a few of them can take for themselves.
pub(crate) fn warn_of_underflow(part: &Options, sets: &Sets, raw: &Gram, run: Run<'_>) {
    if part.kernel != Some(KernelKind::CdkPaper) || part.iterations == Some(0) {
        return;
    }
    let own = sets.sizes().into_iter().zip(raw.own_values());
    let lost = own.filter(|&(size, &own)| size > 0 && own == 0.0).count();
    if lost > 0 {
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
    if gram.rows() != gram.columns() {
        return None;
    }
    let lengths: Vec<f64> = gram.own_values().iter().map(|own| own.sqrt()).collect();
    let (mut lonely, mut least, mut count) = (0, f64::INFINITY, 0);
    for i in (0..gram.rows()).step_by(gram.rows() / 256 + 1).filter(|&i| lengths[i] > 0.0) {
        let others = (0..gram.rows()).filter(|&j| j != i && lengths[j] > 0.0);
        let cosines = others.map(|j| gram[(i, j)].abs() / lengths[i] / lengths[j]);
        let (low, high) = cosines.fold((f64::INFINITY, 0.0f64), |(low, high), cosine| {
            (low.min(cosine), high.max(cosine))
        });
        (lonely, least, count) = (lonely + usize::from(high < 0.01), least.min(low), count + 1);
    }
    if count > 2 && 10 * lonely >= 8 * count {
        Some(
            "the Gram matrix is nearly the identity: no set resembles any other; raise --beta or --lambda, or lower --alpha",
        )
    } else if count > 2 && least > 0.99999 {
        Some("the Gram matrix is nearly constant: all sets look the same; lower --beta or --lambda")
    } else {
        None
    }
}
