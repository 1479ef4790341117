//! Operations that make stacks from stacks.

mod arithmetic;
mod cells;
pub(crate) mod hops;
mod masks;
mod nodes;
mod scaling;

use crate::AdjacencyStack;
use crate::error::{Error, expect};

impl AdjacencyStack {
    /// Which cell of `other` goes with each of ours: the same one, or its only one.
    fn partner_in(&self, other: &Self) -> Result<impl Fn(usize) -> usize + use<>, Error> {
        expect("nodes", self.nodes(), other.nodes())?;
        let is_shared = other.cells() == 1;
        if !is_shared {
            expect("cells", self.cells(), other.cells())?;
        }
        Ok(move |cell| if is_shared { 0 } else { cell })
    }
}
