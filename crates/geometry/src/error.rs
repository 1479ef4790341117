/// Why a constellation or a partition was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The descriptors do not fill a `points` × `dim` matrix.
    #[error("{points} points with {dim} values each need {} values, not {values}", points.saturating_mul(*dim))]
    DescriptorCount {
        /// Number of keypoints.
        points: usize,
        /// Length of one descriptor.
        dim: usize,
        /// Number of values given.
        values: usize,
    },
    /// A coordinate, angle, scale or descriptor value is NaN, infinite or too large to square.
    #[error("point {point} has a NaN, infinite or absurdly large {field}")]
    NotFinite {
        /// Index of the point.
        point: usize,
        /// Which part of it.
        field: &'static str,
    },
    /// A point index is past the end of the set.
    #[error("there is no point {point} in a set of {len}")]
    NoSuchPoint {
        /// The index asked for.
        point: usize,
        /// Number of points in the set.
        len: usize,
    },
    /// A parameter is out of its range.
    #[error("{name} must be {expected}, not {value}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// Its range, in words.
        expected: &'static str,
        /// The value given.
        value: f64,
    },
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    if value > 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::Parameter { name, expected: "positive and finite", value })
    }
}
