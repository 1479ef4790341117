//! A kd-tree over the distinct places of a set's points, so that a crowd at one place costs a
//! search no more than a single point does.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};

pub(crate) struct Sites<const D: usize> {
    tree: ImmutableKdTree<f64, D>,
    places: Vec<[f64; D]>,
    /// The points, place after place, and where each place's points start.
    points: Vec<u32>,
    starts: Vec<usize>,
}

impl<const D: usize> Sites<D> {
    /// There must be at least one position, and all must be finite.
    pub fn new(positions: impl Iterator<Item = [f64; D]>) -> Self {
        // Adding 0 turns −0 into 0, after which equal positions have equal bits.
        let mut sorted: Vec<_> = positions.map(|p| p.map(|v| v + 0.0)).zip(0u32..).collect();
        sorted.sort_unstable_by_key(|&(position, point)| (position.map(f64::to_bits), point));
        let mut places = Vec::new();
        let mut starts = vec![0];
        for crowd in sorted.chunk_by(|a, b| a.0 == b.0) {
            starts.push(starts[places.len()] + crowd.len());
            places.push(crowd[0].0);
        }
        // Only the immutable tree copes with many points on one coordinate.
        let tree = ImmutableKdTree::new_from_slice(&places).expect("the coordinates are finite");
        Self { tree, places, points: sorted.iter().map(|&(_, point)| point).collect(), starts }
    }

    fn points_at(&self, site: u32) -> &[u32] {
        &self.points[self.starts[site as usize]..self.starts[site as usize + 1]]
    }

    /// Calls `visit` with each place up to `reach` from `centre`, and the points there.
    pub fn within(&self, centre: &[f64; D], reach: f64, mut visit: impl FnMut(&[f64; D], &[u32])) {
        let squared = reach.powi(2).clamp(f64::MIN_POSITIVE, f64::MAX);
        let query = self.tree.query(centre).within::<SquaredEuclidean<f64>>(squared).unsorted();
        query.visit(|hit| visit(&self.places[hit.item as usize], self.points_at(hit.item)));
    }

    /// The distance to the `k`-th nearest point among those not at `centre`, or `None` where
    /// there is none or it would hardly narrow a search.
    pub fn kth_distance(&self, centre: &[f64; D], k: usize) -> Option<f64> {
        // To keep half of the points or more, it is quicker to sift them all.
        if k >= self.points.len() / 2 {
            return None;
        }
        let wanted = NonZero::new(self.places.len().min(k + 1))?;
        let nearest = self.tree.query(centre).nearest_n::<SquaredEuclidean<f64>>(wanted).execute();
        let mut passed = 0;
        let kth = nearest.iter().filter(|hit| hit.distance > 0.0).find(|hit| {
            passed += self.points_at(hit.item).len();
            passed >= k
        });
        kth.map(|hit| hit.distance.sqrt())
    }
}
