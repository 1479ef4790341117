//! The kd-tree search that sorts each point's neighbours into cells.

use crate::partition::DELTA;
use crate::sites::Sites;
use crate::{Constellation, Keypoint, Partition};

/// Every point's neighbours in one cell: the pattern of the adjacency matrix P_c, in CSR form.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Neighbours {
    offsets: Vec<usize>,
    indices: Vec<u32>,
}

impl Neighbours {
    /// The neighbours of `point`, in increasing order.
    ///
    /// # Panics
    /// If the set has no such point.
    pub fn of(&self, point: usize) -> &[u32] {
        &self.indices[self.offsets[point]..self.offsets[point + 1]]
    }

    /// The CSR row offsets and column indices.
    pub fn into_csr(self) -> (Vec<usize>, Vec<u32>) {
        (self.offsets, self.indices)
    }
}

impl Partition {
    /// The neighbours of every point, one entry per [`cell`](Self::cell).
    ///
    /// Takes O(n log n + e log n + n · cells) time for n points with e neighbours in all.
    /// With a limit on the [`neighbours`](Self::with_neighbours), e counts only those that are kept.
    pub fn neighbours_by_cell(&self, set: &Constellation) -> Vec<Neighbours> {
        self.neighbours_around(set, set.keypoints())
    }

    /// The same for some of the set's points alone, which become rows 0, 1 and so on.
    #[doc(hidden)]
    pub fn neighbours_around(&self, set: &Constellation, centres: &[Keypoint]) -> Vec<Neighbours> {
        let mut cells = vec![Neighbours { offsets: vec![0], indices: Vec::new() }; self.cells()];
        if set.is_empty() {
            return cells;
        }
        let keypoints = set.keypoints();
        let sites = Sites::new(keypoints.iter().map(|k| [k.x, k.y]));
        let radius = self.radius_in(set);
        let limit = radius * (1.0 + DELTA);

        // Each point's distance from the centre in hand if it is a neighbour, or else 0.
        let mut distances = vec![0.0; set.len()];
        let mut found = Vec::new();
        let mut placed = Vec::new();
        for centre in centres {
            let position = [centre.x, centre.y];
            let kth = self.neighbours().and_then(|k| sites.kth_distance(&position, k));
            let reach = kth.map_or(limit, |kth| limit.min(kth * (1.0 + DELTA)));
            // The tree rounds differently, so it is asked for a little more and the answer is filtered.
            sites.within(&position, reach * (1.0 + DELTA), |site, points| {
                if *site != position {
                    found.extend(points.iter().map(|&other| (other, 0.0)));
                }
            });
            let offset = |other: u32| keypoints[other as usize].position() - centre.position();
            found.retain_mut(|(other, r)| {
                *r = offset(*other).norm();
                *r > 0.0 && *r <= limit
            });
            if let Some(k) = self.neighbours().filter(|&k| k < found.len()) {
                let kth = found.select_nth_unstable_by(k - 1, |a, b| a.1.total_cmp(&b.1)).1.1;
                found.retain(|&(_, r)| r <= kth * (1.0 + DELTA));
            }
            // CSR rows are sorted. When most points were found, a scan orders them faster than a sort.
            if found.len() * 16 > set.len() {
                found.drain(..).for_each(|(other, r)| distances[other as usize] = r);
                let scanned = (0..).zip(distances.iter_mut().map(std::mem::take));
                found.extend(scanned.filter(|&(_, r)| r > 0.0));
            } else {
                found.sort_unstable_by_key(|&(other, _)| other);
            }
            // A loop of its own lets the processor work on several directions at once.
            let compass = self.compass(centre);
            let cell = |other, r| self.cell(compass.sector(offset(other)), self.band(r / radius));
            placed.extend(found.iter().map(|&(other, r)| cell(other, r)));
            for (cell, (other, _)) in placed.drain(..).zip(found.drain(..)) {
                cells[cell].indices.push(other);
            }
            cells.iter_mut().for_each(|cell| cell.offsets.push(cell.indices.len()));
        }
        cells.iter_mut().for_each(|cell| cell.indices.shrink_to_fit());
        cells
    }
}
