//! Kernels between sets of located features, from pixels to SVM to equal error rate.
//!
//! This crate re-exports the others, each of which also works alone.
//!
//! | module | does |
//! |---|---|
//! | [`features`] | pixels to keypoints and descriptors |
//! | [`geometry`] | constellations, graphs and molecules, and the (θ, ρ) partition around each point |
//! | [`sparse`] | algebra on a stack of adjacency matrices |
//! | [`kernels`] | the set kernels, Gram matrices, embeddings and the definiteness check |
//! | [`eval`] | SVMs, ridge regression, equal error rates, folds, experiments and stored models |
//! | [`io`] | data sets and file formats |
//! | [`pipeline`] | the command line's options, from items to Gram matrices |
//! | [`report`] | SVG figures and HTML reports |
//! | `network` | pictures to vectors by a pretrained network; only with the cargo feature of that name |
//!
//! Two classes of sets hold the same descriptors and differ only in their arrangement, so the
//! context-free kernel is at chance and the context-dependent one is not:
//!
//! ```
//! use setkern::prelude::*;
//!
//! let row = |i: usize| {
//!     let order = if i < 10 { [0, 1, 2] } else { [1, 0, 2] };
//!     let points = (0..3).map(|k| Keypoint::new((k * (i + 1)) as f64, 0.0)).collect();
//!     let colours = order.iter().flat_map(|&c| (0..3).map(move |k| f32::from(k == c))).collect();
//!     Constellation::new(points, colours, 3)
//! };
//! let sets = (0..20).map(row).collect::<Result<Vec<_>, _>>()?;
//! let labels = Labels::from_names(&[["rgb"; 10], ["grb"; 10]].concat());
//! let eer = |gram: Gram| {
//!     cross_validate(gram.normalized(), &labels, Folds::stratified(5), Svm::default()).map(|o| o.eer())
//! };
//!
//! let cdk = Cdk::builder().beta(0.2).alpha(0.6).partition(Partition::new(8, 2)?).build()?;
//! assert_eq!(eer(cdk.fit(&sets)?.gram(&sets)?)?, 0.0);
//! assert_eq!(eer(Sum::default().fit(&sets)?.gram(&sets)?)?, 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use setkern_eval as eval;
pub use setkern_features as features;
pub use setkern_geometry as geometry;
pub use setkern_io as io;
pub use setkern_kernels as kernels;
#[cfg(feature = "network")]
pub use setkern_network as network;
pub use setkern_pipeline as pipeline;
pub use setkern_report as report;
pub use setkern_sparse as sparse;

/// The names that most programs need.
pub mod prelude {
    pub use crate::eval::{
        Folds, HoldOut, Labels, LinearSvm, Outcome, Svm, cross_validate, cross_validate_linear,
    };
    pub use crate::features::{Extractor, Features, Image};
    pub use crate::geometry::{
        Angles, Constellation, Frame, Keypoint, LabelledGraph, Molecule, Partition,
    };
    pub use crate::kernels::{
        Assignment, Base, Cdk, CdkPaper, DescriptorNorm, Distance, FittedKernel, Gram, Graph, Grid,
        Histograms, LabelTree, Landmarks, Match, Mix, Nested, NestedWords, Nodes, Normalized,
        PointSet, Psi, Pyramid, Rank, SetKernel, Soap, Sum, Wl, WlOa,
    };
    pub use crate::sparse::{AdjacencyStack, Block};
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
