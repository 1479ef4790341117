//! The two SVMs, the problem that both solve, and the kernel as they see it.

pub(crate) mod kernel;
pub(crate) mod linear;
pub(crate) mod margin;
pub(crate) mod smo;
