//! SIFT, shape context, self-similarity and colour features as constellations.
