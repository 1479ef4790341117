//! Neighbours by the length of the shortest path to them.

use std::ops::RangeInclusive;

use crate::{AdjacencyStack, Error};

impl AdjacencyStack {
    /// The 0/1 stack of `most` cells in which cell k joins each node to those that it reaches in
    /// k + 1 steps and no fewer. A step follows any entry that is not zero, in any cell.
    ///
    /// It searches breadth-first from every node, so it takes O(n e) time at worst, and the result
    /// may have n² edges.
    ///
    /// ```
    /// use setkern_sparse::AdjacencyStack;
    ///
    /// // The path 0 → 1 → 2 → 3, with a shortcut from 0 to 2.
    /// let path = AdjacencyStack::from_edges(4, 1, [(0, 0, 1), (0, 1, 2), (0, 2, 3), (0, 0, 2)])?;
    /// let two_steps = path.hops(2)?.select_cells(&[1])?;
    /// assert!(two_steps.entries().eq([(0, 0, 3, 1.0), (0, 1, 3, 1.0)]));
    /// # Ok::<(), setkern_sparse::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell comes to 2³² edges or more.
    pub fn hops(&self, most: u8) -> Result<Self, Error> {
        let mut next = vec![Vec::new(); self.nodes()];
        for (_, from, to, _) in self.entries().filter(|&(.., weight)| weight != 0.0) {
            next[from].push(to as u32);
        }
        let mut cells = vec![(Vec::new(), Vec::new()); most.into()];
        for_each_hop(&next, 1..=most, |source, hop, reached| {
            let (offsets, columns) = &mut cells[usize::from(hop - 1)];
            offsets.resize(source as usize + 1, columns.len());
            columns.extend_from_slice(reached);
            Ok::<_, Error>(())
        })?;
        for (offsets, columns) in &mut cells {
            offsets.resize(self.nodes() + 1, columns.len());
        }
        Self::from_csr(self.nodes(), cells)
    }
}

/// Searches breadth-first from each node in turn, where `next` lists each node's neighbours. For
/// each distance in `hops` at which there are nodes, `visit` gets the source, the distance and
/// those nodes in increasing order. Its first error ends the search.
pub fn for_each_hop<E>(
    next: &[Vec<u32>],
    hops: RangeInclusive<u8>,
    mut visit: impl FnMut(u32, u8, &[u32]) -> Result<(), E>,
) -> Result<(), E> {
    let mut last_reached_from = vec![u32::MAX; next.len()];
    let mut reached = Vec::new();
    for source in 0..next.len() as u32 {
        reached.clear();
        reached.push(source);
        last_reached_from[source as usize] = source;
        let mut frontier = 0..1;
        for hop in 1..=*hops.end() {
            for at in frontier.clone() {
                for &node in &next[reached[at] as usize] {
                    if std::mem::replace(&mut last_reached_from[node as usize], source) != source {
                        reached.push(node);
                    }
                }
            }
            frontier = frontier.end..reached.len();
            if frontier.is_empty() {
                break;
            }
            if hop >= *hops.start() {
                reached[frontier.clone()].sort_unstable();
                visit(source, hop, &reached[frontier.clone()])?;
            }
        }
    }
    Ok(())
}
