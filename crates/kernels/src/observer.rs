//! Progress and cancellation.

use crate::error::{Error, Result};

/// Watches a long call. `()` ignores everything.
pub trait Observer: Sync {
    /// A stage of `total` units of work begins, and the one before has ended.
    fn start(&self, _stage: &str, _total: u64) {}

    /// `units` more are done. Called from any thread.
    fn advance(&self, _units: u64) {}

    /// Return `true` to end the call with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

pub(crate) fn advance(observer: &dyn Observer, units: usize) -> Result<()> {
    observer.advance(units as u64);
    if observer.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}
