//! SVMs, equal error rates and cross-validation, and the setkern command.
