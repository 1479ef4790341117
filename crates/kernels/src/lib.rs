//! Context-dependent, nested-histogram and other kernels between sets of located features.
