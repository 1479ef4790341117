//! The best hits of a query, and how good its whole ranking is.

use std::cmp::Ordering;

use crate::{Labels, Roc};

/// An item of the gallery that resembles a query.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Its place in the gallery.
    pub item: usize,
    /// The kernel's value: under the default norm at most 1, and about 0 for unrelated items.
    pub similarity: f64,
}

/// How well searches found the items that share a class with their query.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Precision {
    /// The mean over the queries of [`Roc::average_precision`] on the whole gallery.
    pub mean_average_precision: f64,
    /// The share of queries whose first hit is right.
    pub precision_at_1: f64,
    /// The queries that count: those with at least one right answer in the gallery.
    pub judged: usize,
}

/// Best first, and equal ones in the gallery's order.
fn order(a: &Hit, b: &Hit) -> Ordering {
    b.similarity.total_cmp(&a.similarity).then(a.item.cmp(&b.item))
}

/// Keeps the `top` best of `hits` and `more`, in order.
pub(super) fn keep_best(hits: &mut Vec<Hit>, more: impl Iterator<Item = Hit>, top: usize) {
    let worst = hits.last().copied().filter(|_| hits.len() == top);
    hits.extend(more.filter(|hit| worst.is_none_or(|worst| order(hit, &worst).is_lt())));
    if hits.len() > top {
        hits.select_nth_unstable_by(top, order);
        hits.truncate(top);
        hits.shrink_to_fit();
    }
    hits.sort_unstable_by(order);
}

/// Which items of a gallery are right for each query.
pub(super) struct Relevance<'a> {
    gallery: &'a Labels,
    /// Each query's classes, as the gallery numbers them.
    wanted: Vec<Vec<usize>>,
}

impl<'a> Relevance<'a> {
    /// Classes are matched by name. `None` unless some class is on both sides.
    pub(super) fn new(gallery: &'a Labels, queries: &Labels) -> Option<Self> {
        let numbers: std::collections::HashMap<_, _> = gallery.classes().iter().zip(0..).collect();
        let known = |&class: &usize| numbers.get(&queries.classes()[class]).copied();
        let of_query = |query| Vec::from_iter(queries.of(query).iter().filter_map(known));
        let wanted = Vec::from_iter((0..queries.len()).map(of_query));
        wanted.iter().any(|classes| !classes.is_empty()).then_some(Self { gallery, wanted })
    }

    pub(super) fn is_right(&self, query: usize, item: usize) -> bool {
        self.wanted[query].iter().any(|&class| self.gallery.has(item, class))
    }

    /// The average precision and the precision at 1 of all of a query's hits, if any is right.
    pub(super) fn judge(&self, query: usize, hits: &[Hit]) -> Option<[f64; 2]> {
        let truths = Vec::from_iter(hits.iter().map(|hit| self.is_right(query, hit.item)));
        let first = hits.iter().copied().min_by(order).filter(|_| truths.contains(&true))?;
        let scores = Vec::from_iter(hits.iter().map(|hit| hit.similarity));
        // Where every item is right there is no curve.
        let average = Roc::new(&scores, &truths).map_or(1.0, |roc| roc.average_precision());
        Some([average, self.is_right(query, first.item).into()])
    }
}

impl Precision {
    pub(super) fn of(judged: &[[f64; 2]]) -> Option<Self> {
        let mean = |k: usize| judged.iter().map(|one| one[k]).sum::<f64>() / judged.len() as f64;
        (!judged.is_empty()).then(|| Self {
            mean_average_precision: mean(0),
            precision_at_1: mean(1),
            judged: judged.len(),
        })
    }
}

impl std::fmt::Display for Precision {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { mean_average_precision, precision_at_1, judged } = self;
        let queries = if *judged == 1 { "query" } else { "queries" };
        write!(
            out,
            "mean average precision {mean_average_precision:.4}, precision at 1 {precision_at_1:.4}, over {judged} {queries}"
        )
    }
}
