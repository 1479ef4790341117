//! What accompanies a long job.

use setkern_kernels::Observer;

use crate::Checkpoint;
use crate::error::Result;

/// An [`Observer`] that also takes messages for the user. `()` ignores everything.
pub trait Monitor: Observer {
    /// Something worth knowing, such as how long a job will take.
    fn note(&self, _message: &str) {}

    /// Something that may spoil the result.
    fn warn(&self, _message: &str) {}
}

impl Monitor for () {}

/// The monitor, the checkpoint and the memory limit of a job. The default is silent, keeps nothing,
/// and may take what the system has free.
///
/// ```
/// use setkern_io::{Items, Picture};
/// use setkern_kernels::Observer;
/// use setkern_pipeline::{Corpus, Fit, Monitor, Options, Run};
///
/// struct Impatient;
///
/// impl Observer for Impatient {
///     fn cancelled(&self) -> bool {
///         true
///     }
/// }
///
/// impl Monitor for Impatient {}
///
/// let ramp = Picture::grey(16, 16, (0..=255).collect())?;
/// let corpus = Corpus::new(Items::from_pictures(vec![ramp; 2]));
/// let options = Options::default().with("features", "dense-sift")?;
/// let job = |run: Run<'_>| Fit::new(&options, &corpus, run)?.gram(&corpus, run);
/// assert!(job(Run::new(&Impatient)).is_err());
/// assert!(job(Run::default()).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Run<'a> {
    /// Receives progress and messages, and may cancel.
    pub monitor: &'a dyn Monitor,
    /// Keeps fits and finished tiles.
    pub checkpoint: Option<&'a Checkpoint>,
    pub(crate) memory: Option<u64>,
    pub(crate) is_tentative: bool,
}

impl Default for Run<'_> {
    fn default() -> Self {
        Self::new(&())
    }
}

impl<'a> Run<'a> {
    /// A run that reports to `monitor`.
    pub fn new(monitor: &'a dyn Monitor) -> Self {
        Self { monitor, checkpoint: None, memory: None, is_tentative: false }
    }

    /// The same run with a checkpoint, or without.
    #[must_use]
    pub fn with_checkpoint(self, checkpoint: Option<&'a Checkpoint>) -> Self {
        Self { checkpoint, ..self }
    }

    /// The same run with the most bytes that the whole process should hold, in place of what the
    /// system reports as free. Work that is foreseen to need more is refused.
    #[must_use]
    pub fn with_memory(self, memory: Option<u64>) -> Self {
        Self { memory, ..self }
    }

    /// The same run for options that may well be discarded, as in tuning: it does not warn that
    /// they give a degenerate kernel.
    #[must_use]
    pub fn tentative(self) -> Self {
        Self { is_tentative: true, ..self }
    }

    pub(crate) fn warn_of_options(&self, message: &str) {
        if !self.is_tentative {
            self.monitor.warn(message);
        }
    }

    pub(crate) fn advance(&self, units: usize) -> Result<()> {
        self.monitor.advance(units as u64);
        if self.monitor.cancelled() {
            Err(setkern_kernels::Error::Cancelled.into())
        } else {
            Ok(())
        }
    }
}
