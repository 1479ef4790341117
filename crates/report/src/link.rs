//! Links between the points of two scenes.

use crate::error::{Error, check_index};
use crate::scene::Scene;

/// A correspondence from a point of the first set to one of the second.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The index in the first set.
    pub from: usize,
    /// The index in the second set.
    pub to: usize,
    /// Larger is surer. Only the order within a panel matters.
    pub strength: f64,
}

impl Link {
    /// A link from its parts.
    pub fn new(from: usize, to: usize, strength: f64) -> Self {
        Self { from, to, strength }
    }
}

pub(crate) fn check_links(links: &[Link], first: &Scene, second: &Scene) -> Result<(), Error> {
    links.iter().try_for_each(|link| {
        check_index("a link's point in the first set", link.from, first.points.len())?;
        check_index("a link's point in the second set", link.to, second.points.len())
    })
}

/// A strength that is NaN counts as the weakest.
pub(crate) fn strongest_first(links: &[Link]) -> Vec<&Link> {
    let strength = |link: &Link| link.strength.max(f64::NEG_INFINITY);
    let mut ranked = Vec::from_iter(links);
    ranked.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    ranked
}
