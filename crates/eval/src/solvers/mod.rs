//! The SVMs, the problem that the two with a hinge loss solve, and how they are watched.

pub(crate) mod kernel;
#[cfg(feature = "classifier")]
pub(crate) mod least_squares;
pub(crate) mod linear;
pub(crate) mod margin;
pub(crate) mod observer;
pub(crate) mod smo;
