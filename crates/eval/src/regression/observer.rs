//! Progress and cancellation.

use super::error::{Error, Result};

/// Watches a regression. `()` ignores everything.
pub trait Observer: Sync {
    /// A stage of `total` units of work begins.
    fn start(&self, _stage: &str, _total: u64) {}

    /// `units` more are done.
    fn advance(&self, _units: u64) {}

    /// Return `true` to end the call with [`Error::Cancelled`]. Called often, from any thread.
    fn cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

pub(super) fn proceed(observer: &dyn Observer) -> Result<()> {
    if observer.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}

#[cfg(feature = "classifier")]
impl Observer for crate::Relay<'_> {
    fn start(&self, _: &str, total: u64) {
        crate::Observer::start(self, total);
    }

    fn advance(&self, units: u64) {
        crate::Observer::advance(self, units);
    }

    fn cancelled(&self) -> bool {
        crate::Observer::cancelled(self)
    }
}
