//! Judging decision values: of one class, of all classes in all splits, and against a rival's.

pub(crate) mod accuracy;
pub(crate) mod difference;
pub(crate) mod outcome;
pub(crate) mod roc;
