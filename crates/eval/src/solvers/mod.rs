//! The two SVMs, the problem that both solve, and how they are watched.

pub(crate) mod kernel;
pub(crate) mod linear;
pub(crate) mod margin;
pub(crate) mod observer;
pub(crate) mod smo;
