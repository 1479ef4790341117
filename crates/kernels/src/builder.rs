//! Options of the kernels that are built from a kernel between points.

use std::marker::PhantomData;

use setkern_geometry::Partition;

use crate::error::{Result, within};
use crate::point::Minor;
use crate::{
    Base, Cdk, Codebook, ContextNorm, DescriptorNorm, Distance, Levels, Observer, PointSet,
};

const MOST_ITERATIONS: usize = 10_000;
/// The cap on iterations when only a tolerance is given.
const PATIENCE: usize = 50;

#[derive(Debug, Clone)]
pub struct Settings {
    pub(crate) base: Base,
    pub(crate) beta: f64,
    pub(crate) distance: Distance,
    pub(crate) norm: DescriptorNorm,
    pub(crate) codebook: Option<usize>,
    pub(crate) seed: u64,
    pub(crate) alpha: f64,
    pub(crate) partition: Partition,
    pub(crate) iterations: Option<usize>,
    pub(crate) tolerance: Option<f64>,
    pub(crate) context_norm: ContextNorm,
    pub(crate) levels: Levels,
}

impl Settings {
    pub(crate) fn with_base(base: Base) -> Self {
        Self {
            base,
            beta: 0.2,
            distance: Distance::Squared,
            norm: DescriptorNorm::Root,
            codebook: None,
            seed: 0,
            alpha: 0.6,
            partition: Partition::default(),
            iterations: None,
            tolerance: None,
            context_norm: ContextNorm::Point,
            levels: Levels::Last,
        }
    }

    pub(crate) fn iterations(&self) -> usize {
        self.iterations.unwrap_or(if self.tolerance.is_some() { PATIENCE } else { 1 })
    }

    pub(crate) fn fit_minor<S: PointSet>(
        &self,
        sets: &[S],
        observer: &dyn Observer,
    ) -> Result<Minor> {
        let fit = |words| {
            for (index, set) in sets.iter().enumerate() {
                self.base.check(set.descriptors()).map_err(|cause| cause.in_set(index))?;
            }
            Codebook::fit(sets, words, self.norm, self.seed, observer)
        };
        let codebook = self.codebook.map(fit).transpose()?;
        Ok(Minor::new(self.base.clone(), self.beta, self.distance, self.norm, codebook))
    }
}

pub trait Built {
    fn from_settings(settings: Settings) -> Self;
}

pub trait Contextual: Built {}

/// Gives a kernel that wraps [`Settings`] its builder and its defaults.
macro_rules! buildable {
    ($kernel:ident, $defaults:expr) => {
        impl $kernel {
            /// A builder that starts from the defaults.
            pub fn builder() -> $crate::Builder<Self> {
                $crate::Builder::new($defaults)
            }
        }

        impl Default for $kernel {
            fn default() -> Self {
                Self($defaults)
            }
        }

        impl $crate::builder::Built for $kernel {
            fn from_settings(settings: Settings) -> Self {
                Self(settings)
            }
        }
    };
}
pub(crate) use buildable;

/// Sets the options of [`Cdk`](crate::Cdk), [`CdkPaper`](crate::CdkPaper), [`Sum`](crate::Sum) or
/// [`Match`](crate::Match). Each kernel's page lists its defaults.
#[derive(Debug, Clone)]
#[must_use]
pub struct Builder<K> {
    settings: Settings,
    kernel: PhantomData<K>,
}

impl<K: Built> Builder<K> {
    pub(crate) fn new(settings: Settings) -> Self {
        Self { settings, kernel: PhantomData }
    }

    /// The kernel K⁰ between two descriptors.
    pub fn base(mut self, base: Base) -> Self {
        self.settings.base = base;
        self
    }

    /// The width β in exp(−D/β).
    pub fn beta(mut self, beta: f64) -> Self {
        self.settings.beta = beta;
        self
    }

    /// The distance D between descriptors.
    pub fn distance(mut self, distance: Distance) -> Self {
        self.settings.distance = distance;
        self
    }

    /// How descriptors are normalised.
    pub fn descriptor_norm(mut self, norm: DescriptorNorm) -> Self {
        self.settings.norm = norm;
        self
    }

    /// Replaces each descriptor by the nearest of `words` centres found by fitting, and reads K⁰
    /// and D from `words` × `words` tables. At most 4,096.
    pub fn codebook(mut self, words: usize) -> Self {
        self.settings.codebook = Some(words);
        self
    }

    /// Seeds the codebook's k-means, and the fit of a [`Rank`](crate::Rank) or of
    /// [`Landmarks`](crate::Landmarks) made from this kernel.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Checks the options.
    pub fn build(self) -> Result<K> {
        let settings = self.settings;
        within("beta", settings.beta, 1e-12, 1e12)?;
        within("alpha", settings.alpha, 0.0, 1e12)?;
        within("iterations", settings.iterations() as f64, 0.0, MOST_ITERATIONS as f64)?;
        within("tolerance", settings.tolerance.unwrap_or(0.0), 0.0, 2.0)?;
        within("codebook", settings.codebook.unwrap_or(1) as f64, 1.0, 4096.0)?;
        Ok(K::from_settings(settings))
    }
}

impl<K: Contextual> Builder<K> {
    /// The weight α of the context.
    pub fn alpha(mut self, alpha: f64) -> Self {
        self.settings.alpha = alpha;
        self
    }

    /// How each point's neighbourhood is cut into cells.
    pub fn partition(mut self, partition: Partition) -> Self {
        self.settings.partition = partition;
        self
    }

    /// How often the update is applied; with a [`tolerance`](Self::tolerance), at most how often.
    pub fn iterations(mut self, iterations: usize) -> Self {
        self.settings.iterations = Some(iterations);
        self
    }

    /// Lets fitting choose the first iteration whose [residual](crate::Diagnostics::residuals) on
    /// the fitted sets is at most `residual`, up to [`iterations`](Self::iterations) or 50. All
    /// pairs then use that one count, which keeps the kernel positive definite. In `f32`,
    /// residuals level off near 10⁻⁶.
    pub fn tolerance(mut self, residual: f64) -> Self {
        self.settings.tolerance = Some(residual);
        self
    }
}

impl Builder<Cdk> {
    /// How the context is kept bounded.
    pub fn context_norm(mut self, norm: ContextNorm) -> Self {
        self.settings.context_norm = norm;
        self
    }

    /// Which iterations make up the value.
    pub fn levels(mut self, levels: Levels) -> Self {
        self.settings.levels = levels;
        self
    }
}
