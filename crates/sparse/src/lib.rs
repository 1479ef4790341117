//! Algebra on stacks of CSR adjacency matrices, with a SIMD sandwich product.
