//! `setkern._setkern`, the extension module under the Python package.
//!
//! It converts arrays and calls the pipeline that the binary runs. The public classes, with their
//! documentation, are in `python/setkern`; `_setkern.pyi` there lists what this module offers.
#![cfg(feature = "python")]

mod arrays;
mod batch;
mod dataset;
mod evaluation;
mod failure;
mod fit;
mod gallery;
mod inspect;
mod locate;
mod metrics;
mod model;
mod networkx;
mod options;
mod pairs;
mod pickle;
mod regressor;
mod ridge;
mod structures;
mod svm;
mod targets;
mod watch;

#[pyo3::pymodule]
mod _setkern {
    #[pymodule_export]
    use crate::batch::Batch;
    #[pymodule_export]
    use crate::dataset::{open_dataset, write_keypoints};
    #[pymodule_export]
    use crate::evaluation::evaluate;
    #[pymodule_export]
    use crate::fit::{Fit, Fitting};
    #[pymodule_export]
    use crate::gallery::Gallery;
    #[pymodule_export]
    use crate::inspect::{correspondences, definiteness, point_block, warn_if_degenerate};
    #[pymodule_export]
    use crate::locate::locate;
    #[pymodule_export]
    use crate::metrics::{difference, eer, mean_eer};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::networkx::read_keyed;
    #[pymodule_export]
    use crate::options::{option_help, parse_memory};
    #[pymodule_export]
    use crate::pairs::verify_pairs;
    #[pymodule_export]
    use crate::regressor::RegressionModel;
    #[pymodule_export]
    use crate::ridge::RidgeFit;
    #[pymodule_export]
    use crate::structures::as_labels;
    #[pymodule_export]
    use crate::svm::Machine;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
