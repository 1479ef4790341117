//! The one set of options behind the command line, configuration files and Rust callers.

mod centring;
mod naming;
mod resolve;
mod similarity;
mod text;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use setkern_features::Features;
use setkern_geometry::{Angles, Frame};
use setkern_kernels::{Base, ContextNorm, DescriptorNorm, Distance, GramNorm, Levels, Psi, Repair};

pub(crate) use resolve::is_learning;
pub use text::suggestion;

use crate::methods::{self, KernelKind};

/// How the [`parts`](Options::parts) of a combined kernel are joined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Combine {
    /// Σ weight · K.
    Sum,
    /// Π K^weight, with whole weights so that it stays positive semidefinite.
    Product,
}

/// What the SVMs pay for a decision value f on an item whose target is y = ±1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SvmLoss {
    /// max(0, 1 − y f): the usual SVM.
    Hinge,
    /// (y − f)² / 2: the least-squares SVM, in which every training item has a say.
    Squared,
}

/// What an option's value looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueKind {
    /// A finite number.
    Real,
    /// A whole number, not negative.
    Count,
    /// `true` or `false`.
    Flag,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// A name, taken as it is.
    Text,
}

/// The first step of the pipeline that reads an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Stage {
    Points,
    PointKernel,
    SetKernel,
    Combination,
    /// Learning from labels. It leaves the matrix as it is, so no fit or checkpoint depends on it.
    Learning,
}

/// The description of one option, for front ends.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Spec {
    /// The field's name; flags write `-` for `_`.
    pub name: &'static str,
    /// A heading that related options share.
    pub group: &'static str,
    #[doc(hidden)]
    pub stage: Stage,
    /// What it takes.
    pub kind: ValueKind,
    /// What it does, and its default.
    pub help: &'static str,
}

macro_rules! options {
    ($($group:literal $stage:ident { $($name:ident: $kind:ty = $value:expr, $help:literal;)* })*) => {
        /// What to extract, which kernel to compute and how to train on it.
        ///
        /// `None` asks for the default, which may depend on the kernel: see
        /// [`resolved`](Self::resolved).
        ///
        /// ```
        /// use setkern_pipeline::Options;
        ///
        /// let options = Options::default().with("kernel", "cdk")?.with("beta", "0.5")?;
        /// assert_eq!(options.beta, Some(0.5));
        /// assert!(options.alpha.is_none() && options.resolved(true)?.alpha.is_some());
        ///
        /// let misspelt = options.with("betta", "1").unwrap_err();
        /// assert!(misspelt.to_string().contains("did you mean"));
        /// # Ok::<(), setkern_pipeline::Error>(())
        /// ```
        ///
        /// # Errors
        /// [`with`](Self::with) refuses an unknown name, and a value of the wrong kind. Values
        /// out of range, and options that do not go together, are refused when they are resolved
        /// or fitted.
        #[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct Options {
            $($(
                #[doc = $help]
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $name: Option<$kind>,
            )*)*
            /// The kernels to combine. Each takes the options it does not set from here.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub parts: Vec<Options>,
        }

        impl Options {
            /// Every option but [`parts`](Self::parts).
            pub const SPECS: &[Spec] = &[$($(Spec { name: stringify!($name), group: $group, stage: Stage::$stage, kind: $value, help: $help },)*)*];

            fn assign(&mut self, name: &str, value: Value) -> serde_json::Result<()> {
                match name {
                    $($(stringify!($name) => self.$name = serde_json::from_value(value)?,)*)*
                    _ => {}
                }
                Ok(())
            }

            /// These options, with those of `other` where these have none.
            pub(crate) fn or(mut self, other: &Self) -> Self {
                $($(self.$name = self.$name.or_else(|| other.$name.clone());)*)*
                self
            }

            pub(crate) fn retaining(mut self, keep: impl Fn(&str) -> bool) -> Self {
                $($(self.$name = self.$name.filter(|_| keep(stringify!($name)));)*)*
                self
            }
        }
    };
}

use ValueKind::{Choice, Count, Flag, Real, Text};

options! {
    "Automatic" SetKernel {
        auto: bool = Flag, "Combine the kernels that suit the data, or the given parts, with weights learned from the training labels";
    }
    "Features" Points {
        features: Features = Choice(&["sift", "dense-sift", "shape-context", "self-similarity", "colour", "nodes", "atoms", "network", "vectors"]),
            "What to extract from pictures; with keypoints, whose defaults to take (default: sift, graphs nodes, molecules atoms)";
        max_points: usize = Count,
            "Most points in a set, 0 for no limit; keypoint files keep their first (default: 200, shape-context 80, keypoint files all)";
        upright: bool = Flag, "Descriptors ignore the points' orientations";
        network: String = Text,
            "A DINOv2 network, by its name on the Hugging Face hub or as a folder; it joins auto, or works alone with features network (default: with features network, facebook/dinov2-small)";
        network_digest: String = Text, "Refuse a network whose weights have another SHA-256";
    }
    "Kernel" PointKernel {
        kernel: KernelKind = Choice(methods::NAMES), "The set kernel (default: cdk, molecules soap, network sum)";
        base: Base = Choice(&["linear", "poly", "gaussian", "ncc", "hi", "chi2"]),
            "The kernel between descriptors (default: cdk linear but on graphs, cdk-paper hi or whitened linear, else gaussian)";
        alpha: f64 = Real, "Weight of the context (default: 0.6, shape-context and colour 0.3, cdk-paper 0.1, whitened cdk 2, graphs 1.5)";
        beta: f64 = Real, "Width in exp(-D/beta) (default: 0.2, self-similarity 0.1, sum and match on shape-context 0.1, cdk on colour 0.03, cdk-paper 0.1, whitened 0.5, whitened cdk 0.67, graphs 0.5, network 4)";
        iterations: usize = Count, "Context updates, or wl's refinements; with a tolerance, the most (default: 1, graphs 3, with a tolerance 50)";
        tolerance: f64 = Real, "Iterate until the residual is at most this";
        context_norm: ContextNorm = Choice(&["point", "mean"]),
            "Bring each point's context to unit length, or measure it in units of the mean, which keeps the number of neighbours (default: point, graphs mean)";
        levels: Levels = Choice(&["last", "all"]), "Take cdk's last iteration, or the sum of all (default: last, graphs all)";
        distance: Distance = Choice(&["squared", "euclidean"]), "The distance D between descriptors (default: squared)";
        whiten: bool = Flag, "Even out the descriptors' 32 principal directions, fitted without labels";
        descriptor_norm: DescriptorNorm = Choice(&["root", "l2", "l1", "none"]),
            "How descriptors are normalised (default: root, colour and graphs none, network l2, cdk-paper l2)";
    }
    "Kernel" SetKernel {
        gram_norm: GramNorm = Choice(&["cosine", "none", "brownian", "centred", "cosine-centred"]),
            "How the Gram matrix is normalised; brownian keeps the size of a set; centred is the cosine about the mean of the fitted items, and cosine-centred takes a cosine before that too (default: cosine, molecules none, search and pairs cosine-centred)";
        centre_items: usize = Count,
            "Centre on a seeded sample of at most this many fitted items, 0 for all (default: 1000; 128 where search and pairs choose the norm)";
    }
    "Graphs and molecules" PointKernel {
        hops: usize = Count, "A node's context reaches this many edges (default: 2)";
        attribute_weight: f64 = Real, "Factor of the nodes' standardised attributes, 0 to leave them out (default: 1)";
        cutoff: f64 = Real, "An atom's context reaches this far, in the units of the positions (default: 5)";
    }
    "Context partition" Points {
        sectors: usize = Count, "Sectors around a point; graphs get a partition only if one of these options is given (default: 8)";
        bands: usize = Count, "Rings around a point (default: 2, cdk-paper 8)";
        radius: f64 = Real, "Radius, in root-mean-square distances of a set's points from their centroid (default: 2)";
        radius_px: f64 = Real, "Radius in pixels instead, for when one set shows only a part of the other";
        neighbours: usize = Count, "Keep only this many nearest neighbours, 0 for all (default: all)";
        angles: Angles = Choice(&["signed", "unsigned"]), "Whether left and right differ (default: signed, cdk-paper unsigned)";
        frame: Frame = Choice(&["point", "upright"]), "What directions are measured from (default: point, cdk on shape-context upright)";
    }
    "Nested and pyramid" SetKernel {
        depth: usize = Count, "Levels below the root (default: nested 2, pyramid 4)";
        branching: usize = Count, "Children of a node; for nested, 4 or 9 (default: nested 4, pyramid 8)";
        epsilon: f64 = Real, "Probability that nested splits a cell (default: 0.5)";
        lambda: f64 = Real, "Width in exp(-psi/lambda) (default: 1)";
        psi: Psi = Choice(&["h1", "h2", "tv", "chi2", "jensen"]), "The divergence between histograms (default: h2)";
    }
    "Approximation" SetKernel {
        codebook: usize = Count,
            "Replace descriptors by the nearest of N centres, 0 for none (default: none; nested on descriptors 256)";
        rank: usize = Count,
            "Compare points through N principal directions, such as 128: many times faster at nearly the same values; for cdk and the gaussian sum, 0 for exact (default: exact)";
        landmarks: usize = Count,
            "Make each set one vector of N values, in linear time; for cdk and the gaussian sum, 0 for exact (default: exact)";
    }
    "Combination" Combination {
        combine: Combine = Choice(&["sum", "product"]), "How the parts are joined (default: sum)";
        weight: f64 = Real, "A part's factor in a sum, or its whole power in a product (default: 1)";
    }
    "SVM" Learning {
        cost: f64 = Real, "The SVM's C (default: 10, nested 100)";
        loss: SvmLoss = Choice(&["hinge", "squared"]),
            "The usual SVM, or the least-squares one, which needs a matrix (default: hinge; squared for auto, where it applies)";
        balanced: bool = Flag, "Weigh each class's errors inversely to its size";
        repair: Repair = Choice(&["clip", "shift"]), "Make an indefinite training matrix positive semidefinite (default: leave it)";
    }
    "General" Points {
        seed: u64 = Count, "Seeds folds, samples and k-means (default: 0)";
    }
}

impl Options {
    /// The kernels that are computed: the parts, or these options alone.
    pub fn components(&self) -> &[Self] {
        if self.parts.is_empty() { std::slice::from_ref(self) } else { &self.parts }
    }

    /// One part's factor in a sum, or its power in a product.
    pub(crate) fn weight(&self) -> f64 {
        self.weight.unwrap_or(1.0)
    }

    pub(crate) fn components_mut(&mut self) -> &mut [Self] {
        if self.parts.is_empty() { std::slice::from_mut(self) } else { &mut self.parts }
    }
}
