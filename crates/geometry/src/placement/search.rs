//! The random search: small maps around sure links, each grown as far as it will go.
//!
//! Right links lie together in both sets, so drawing a sample from one link's surroundings finds
//! them even where they are a hundredth of all. This joins the ideas of PROSAC, NAPSAC and locally
//! optimised RANSAC.

use super::draws::Draws;
use super::links::{Agreement, Link, Links};
use super::map::{Map, MapKind};

/// How many links are tried as the start of a map, from the surest down.
const ANCHORS: usize = 300;
/// Their companions come from this many of the surest links.
const POOL: usize = 4000;
const COMPANIONS: usize = 12;
/// Samples around each anchor.
const DRAWS: usize = 24;
const MOST_STEPS: usize = 20;
/// While a map grows, it takes links at this many times the greatest error.
const REACH: f64 = 2.0;
const WIDE_REACHES: [f64; 3] = [4.0, 8.0, 4.0];
/// With fewer links, a growing homography would bend toward wrong ones.
const LINKS_TO_BEND: usize = 12;
/// What each further parameter must gain in twice the log-likelihood. That is more than the usual
/// criteria ask, because the errors of keypoints have heavy tails.
const PARAMETER_COST: f64 = 6.0;

/// The map that most links agree with: of the given kind, or else of the simplest that serves.
pub(super) fn best(links: &Links, kind: Option<MapKind>, seed: u64) -> Option<Agreement> {
    let richest = kind.unwrap_or(MapKind::Homography);
    let draws = &mut Draws::new(seed);
    let mut best: Option<Agreement> = None;
    let mut is_explained = vec![false; links.all.len()];
    let mut tried = 0;
    for (at, anchor) in links.all.iter().enumerate().take(POOL) {
        if is_explained[at] {
            continue;
        }
        tried += 1;
        if tried > ANCHORS {
            break;
        }
        let Some(start) = local_map(links, anchor, richest, draws) else { continue };
        let grown = grow(links, start, richest, REACH);
        if grown.kept.len() >= LINKS_TO_BEND {
            grown.kept.iter().for_each(|&link| is_explained[link] = true);
        }
        if best.as_ref().is_none_or(|best| grown.score > best.score) {
            best = Some(grown);
        }
    }
    let best = extend(links, best?, richest);
    match kind {
        Some(kind) => settle(links, kind, &best),
        None => simplest(links, &best),
    }
}

/// The links nearest to `anchor` in both sets that it admits. The product of the two distances
/// orders them alike whatever the scale between the sets.
fn companions<'a>(links: &'a Links, anchor: &Link) -> Vec<&'a Link> {
    let apart = |link: &'a Link| {
        let from = (link.from - anchor.from).norm();
        let to = (link.to - anchor.to).norm();
        (from > 0.0 && to > links.max_error && anchor.admits(link)).then_some((from * to, link))
    };
    let mut near = Vec::from_iter(links.all.iter().take(POOL).filter_map(apart));
    if near.len() > COMPANIONS {
        near.select_nth_unstable_by(COMPANIONS, |a, b| a.0.total_cmp(&b.0));
    }
    near.into_iter().take(COMPANIONS).map(|(_, link)| link).collect()
}

/// The best of some maps through `anchor` and random companions, if a further companion agrees.
fn local_map(links: &Links, anchor: &Link, richest: MapKind, draws: &mut Draws) -> Option<Map> {
    let near = companions(links, anchor);
    let limit = links.max_error.powi(2);
    let mut best = (0.0, None);
    for draw in 0..DRAWS {
        let kind = if draw % 4 == 0 { MapKind::Similarity } else { richest.min(MapKind::Affine) };
        let drawn = kind.pairs() - 1;
        if near.len() <= drawn {
            continue;
        }
        let chosen = draws.distinct(near.len(), drawn).into_iter().map(|at| near[at]);
        let pairs = Vec::from_iter(chosen.chain([anchor]).map(|link| link.pair(1.0)));
        let Some(map) = links.fit(kind, &pairs).filter(|map| anchor.suits(map)) else { continue };
        let gain = |link: &&Link| {
            let gain = 1.0 - link.squared_error(&map) / limit;
            if gain > 0.0 && link.suits(&map) { gain } else { 0.0 }
        };
        let further = near.iter().map(gain).sum::<f64>() - drawn as f64;
        if further > best.0 + 1e-6 {
            best = (further, Some(map));
        }
    }
    best.1
}

/// A map that is right in one corner may miss the links elsewhere by more than the usual reach.
/// This casts wider, narrows again, and keeps whatever is better.
fn extend(links: &Links, mut best: Agreement, richest: MapKind) -> Agreement {
    for widest in WIDE_REACHES {
        let wide = grow(links, best.map, richest, widest);
        let next = grow(links, wide.map, richest, REACH);
        if next.score > best.score {
            best = next;
        }
    }
    best
}

/// Refits `start` to the links within `reach` of it for as long as that brings more.
fn grow(links: &Links, start: Map, richest: MapKind, reach: f64) -> Agreement {
    let mut wide = links.agreement(start, reach);
    for _ in 0..MOST_STEPS {
        let can_bend = wide.kept.len() >= LINKS_TO_BEND;
        let top = if can_bend { richest } else { richest.min(MapKind::Affine) };
        let mut kinds = MapKind::ALL.iter().rev().filter(|&&kind| kind <= top);
        let Some(map) = kinds.find_map(|&kind| links.refit(kind, &wide, reach)) else { break };
        let next = links.agreement(map, reach);
        let gain = next.score - wide.score;
        if gain > 0.0 {
            wide = next;
        }
        if gain < 0.1 {
            break;
        }
    }
    let narrow = links.agreement(wide.map, 1.0);
    links.refit(wide.map.kind, &narrow, 1.0).map_or(narrow, |map| links.agreement(map, 1.0))
}

/// A map of the given kind, refitted a few times from the links of `start`.
fn settle(links: &Links, kind: MapKind, start: &Agreement) -> Option<Agreement> {
    let step = |last: Agreement, _| Some(links.agreement(links.refit(kind, &last, 1.0)?, 1.0));
    (0..4).try_fold(start.clone(), step)
}

/// The kind whose errors on the links of `start` are least, after a price for each parameter.
fn simplest(links: &Links, start: &Agreement) -> Option<Agreement> {
    let limit = links.max_error.powi(2);
    let count = start.kept.len() as f64;
    let cost = |found: &Agreement| {
        let error = |&at: &usize| links.all[at].squared_error(&found.map).min(limit) / limit;
        // The floor keeps rounding errors from deciding between exact fits.
        let mean = start.kept.iter().map(error).sum::<f64>() / count + 1e-6;
        let parameters = 2.0 * found.map.kind.pairs() as f64;
        2.0 * count * mean.ln() + PARAMETER_COST * parameters
    };
    let allowed =
        |kind: &&MapKind| **kind == MapKind::Similarity || start.kept.len() >= 2 * kind.pairs() - 1;
    let settled =
        MapKind::ALL.iter().filter(allowed).filter_map(|&kind| settle(links, kind, start));
    settled.min_by(|a, b| cost(a).total_cmp(&cost(b)))
}
