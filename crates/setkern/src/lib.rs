//! Kernels between sets of located features, from pixels to SVM to equal error rate.

pub use setkern_eval as eval;
pub use setkern_geometry as geometry;
pub use setkern_kernels as kernels;
pub use setkern_sparse as sparse;

/// The names that most programs need.
pub mod prelude {
    pub use crate::eval::{
        Folds, HoldOut, Labels, LinearSvm, Outcome, Svm, cross_validate, cross_validate_linear,
    };
    pub use crate::geometry::{Angles, Constellation, Frame, Keypoint, Partition};
    pub use crate::kernels::{
        Assignment, Base, Cdk, CdkPaper, DescriptorNorm, Distance, FittedKernel, Gram, Graph, Grid,
        Histograms, LabelTree, Landmarks, Match, Mix, Nested, NestedWords, Normalized, PointSet,
        Psi, Pyramid, SetKernel, Sum,
    };
    pub use crate::sparse::{AdjacencyStack, Block};
}
