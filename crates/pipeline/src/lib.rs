//! From options and images to Gram matrices and embeddings.
