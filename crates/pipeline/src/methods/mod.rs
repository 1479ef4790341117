//! A file for each kernel: the options that it reads, its defaults, tuning grid, cost and fit.

mod comparer;
mod graphs;
mod landmarks;
mod points;
pub(crate) mod rank;

use serde::{Deserialize, Serialize};
use setkern_features::Features;
use setkern_kernels::{Base, CdkPaper, DescriptorNorm, Landmarks, Rank};

pub(crate) use cdk::PARTITION;
use comparer::Between;
pub(crate) use comparer::{Comparer, Learner, Part, Tiler};
pub(crate) use graphs::Traits;

use crate::Options;
use crate::error::{Error, Result};
use crate::items::{Description, Kind, Set};
use crate::memory::{Needs, Shape};

macro_rules! methods {
    ($($(#[$about:meta])* $kind:ident = $name:literal in $file:ident,)*) => {
        $(mod $file;)*

        /// A set kernel.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum KernelKind {
            $(#[doc = concat!("`", $name, "`.")] $(#[$about])* #[serde(rename = $name)] $kind,)*
        }

        pub(crate) const NAMES: &[&str] = &[$($name),*];
        const KINDS: &[KernelKind] = &[$(KernelKind::$kind),*];
        const METHODS: &[Method] = &[$($file::METHOD),*];
    };
}

// New kernels go last, because callers can see a variant's number.
methods! {
    #[default] Cdk = "cdk" in cdk,
    CdkPaper = "cdk-paper" in cdk_paper,
    Sum = "sum" in sum,
    Match = "match" in best_match,
    Pyramid = "pyramid" in pyramid,
    Nested = "nested" in nested,
    Wl = "wl" in wl,
    WlOa = "wl-oa" in wl_oa,
    Soap = "soap" in soap,
}

/// All that the pipeline knows of one kernel. Each function takes the options of that kernel alone.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    /// The kinds of item that it compares. Options that name no features mean the first.
    pub(crate) compares: &'static [Kind],
    /// Whether an option has an effect, other than those of all kernels.
    pub(crate) reads: fn(&Options, &str) -> bool,
    /// The defaults for unresolved options. Those that it does not read are dropped.
    pub(crate) defaults: fn(&Options) -> Options,
    /// What tuning tries: 18 settings with the defaults among them, so that no kernel wins by a
    /// longer search. Here `features` is also set for keypoints whose descriptor is known.
    pub(crate) grid: fn(&Options, Traits) -> Vec<Axis>,
    /// How pictures and keypoints become the sets that it takes.
    pub(crate) description: fn(&Options) -> Result<Description>,
    /// Checks the options and builds the kernel.
    learner: fn(&Options) -> Result<Learner>,
    /// Its approximation on so many landmarks.
    landmarks: fn(&Options, usize) -> Result<Landmarks>,
    /// Its approximation through so many directions.
    rank: fn(&Options, usize) -> Result<Rank>,
    /// Whether its values depend on the sets that it is fitted to.
    pub(crate) learns: fn(&Options) -> bool,
    /// The kernel, if fitting it is a series of passes over all pairs, which workers can share.
    pub(crate) in_passes: Option<fn(&Options) -> Result<CdkPaper>>,
    /// A warning, if its options plainly do not suit these sets.
    pub(crate) doubt: fn(&Options, &[Set]) -> Option<String>,
    /// Its memory model.
    pub(crate) needs: fn(&Options, Shape) -> Needs,
    pub(crate) cost: fn(&Options) -> Cost,
}

/// What the estimate of a job's time starts from.
pub(crate) struct Cost {
    /// Passes over all pairs of sets that fitting takes.
    pub(crate) passes: f64,
    /// About how long a pair of points takes, in steps of the default `cdk`.
    pub(crate) steps: f64,
}

/// An option, and the values to try.
pub(crate) type Axis = (&'static str, Vec<String>);

fn among(name: &'static str, values: &[&str]) -> Axis {
    (name, values.iter().map(|&value| value.into()).collect())
}

/// Multiples of the default, to two digits.
fn around(name: &'static str, default: Option<f64>, factors: &[f64]) -> Axis {
    let value = |factor: &f64| format!("{:.1e}", default.unwrap_or(1.0) * factor);
    (name, factors.iter().map(value).collect())
}

impl Options {
    pub(crate) fn method(&self) -> &'static Method {
        &METHODS[self.kernel_kind() as usize]
    }

    /// The kernels that compare this part's kind of item.
    fn suitable(&self) -> impl Iterator<Item = KernelKind> {
        KINDS.iter().copied().filter(|&kind| METHODS[kind as usize].compares.contains(&self.kind()))
    }

    pub(crate) fn kernel_kind(&self) -> KernelKind {
        // One point has no context.
        let of_whole = self.is_whole().then_some(KernelKind::Sum);
        self.kernel.or(of_whole).or_else(|| self.suitable().next()).unwrap_or_default()
    }

    /// Whether one part describes each item by one vector.
    pub(crate) fn is_whole(&self) -> bool {
        self.features.is_some_and(Features::is_whole)
    }

    pub(crate) fn check_kind(&self) -> Result<()> {
        if self.method().compares.contains(&self.kind()) {
            return Ok(());
        }
        let own = NAMES[self.kernel_kind() as usize];
        let others = Vec::from_iter(self.suitable().map(|kind| NAMES[kind as usize])).join(", ");
        let items = self.kind().name();
        Err(Error::Options(format!(
            "{own} does not compare {items}; for those, the kernels are: {others}"
        )))
    }

    /// The kernel or the approximation that one resolved part asks for.
    pub(crate) fn learner(&self) -> Result<Learner> {
        if matches!(self.base, Some(Base::Custom(_))) {
            return Err(Error::options(
                "options cannot hold a custom base kernel; use the kernels crate directly",
            ));
        }
        self.partition()?;
        self.nodes()?;
        let part = self.after_encoding()?;
        let built = match (self.landmarks.filter(|&count| count > 0), self.directions()) {
            (Some(count), _) => landmarks::learner(&part, count),
            (None, Some(directions)) => rank::learner(&part, directions),
            (None, None) => (self.method().learner)(&part),
        };
        built.map_err(Error::options)
    }

    /// The options for the kernel proper. Whitening has normalised the descriptors already.
    pub(crate) fn after_encoding(&self) -> Result<Self> {
        if !self.whitens() {
            return Ok(self.clone());
        }
        if self.reads("base") && matches!(self.base, Some(Base::Hi | Base::Chi2)) {
            return Err(Error::options(
                "whitened descriptors have negative values, which the hi and chi2 bases cannot compare; choose another base",
            ));
        }
        Ok(Self { descriptor_norm: Some(DescriptorNorm::None), ..self.clone() })
    }

    pub(crate) fn directions(&self) -> Option<usize> {
        self.rank.filter(|&directions| directions > 0)
    }

    /// Whether one part has `rank` or `landmarks`.
    pub(crate) fn is_approximate(&self) -> bool {
        self.is_embedded() || self.directions().is_some()
    }
}
