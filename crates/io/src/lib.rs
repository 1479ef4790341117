//! Image data sets, label files, keypoint files and matrices for setkern.
