//! What is refused, and the checks that several kinds of set share.

use nalgebra::Point;

/// Squared distances between points below this magnitude stay finite.
const LARGEST_COORDINATE: f64 = 1e100;

/// Why a constellation, a graph, a molecule or a partition was refused.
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
    #[error("{name} must be {expected}, not {}", format!("{value:?}").trim_end_matches(".0"))]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// Its range, in words.
        expected: &'static str,
        /// The value given.
        value: f64,
    },
    /// An edge ends at a node that the graph does not have.
    #[error("edge {edge} ends at node {node}, but the graph has {len} nodes, numbered from 0")]
    NoSuchNode {
        /// Index of the edge.
        edge: usize,
        /// The node that it names.
        node: usize,
        /// Number of nodes in the graph.
        len: usize,
    },
    /// A list does not have one entry for each point, node or edge.
    #[error("there must be {expected} {what}, not {found}")]
    Count {
        /// What the list holds.
        what: &'static str,
        /// The length it needs.
        expected: usize,
        /// The length it has.
        found: usize,
    },
    /// The text names no element.
    #[error("{0:?} is neither an element's symbol nor an atomic number up to 118")]
    UnknownElement(String),
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    if value > 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::Parameter { name, expected: "positive and finite", value })
    }
}

pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Count { what, expected, found }) }
}

/// Checks one point's coordinates and the like, each given with its name.
pub(crate) fn check_fields(
    point: usize,
    fields: impl IntoIterator<Item = (&'static str, f64)>,
) -> Result<(), Error> {
    let bad = fields.into_iter().find(|(_, v)| v.is_nan() || v.abs() > LARGEST_COORDINATE);
    bad.map_or(Ok(()), |(field, _)| Err(Error::NotFinite { point, field }))
}

pub(crate) fn check_positions<const D: usize>(positions: &[Point<f64, D>]) -> Result<(), Error> {
    positions.iter().enumerate().try_for_each(|(point, position)| {
        check_fields(point, ["x", "y", "z"].into_iter().zip(position.iter().copied()))
    })
}

/// Checks that `values` are a finite row of length `dim` for each point.
pub(crate) fn check_rows(
    field: &'static str,
    points: usize,
    values: &[f32],
    dim: usize,
) -> Result<(), Error> {
    if points.checked_mul(dim) != Some(values.len()) {
        return Err(Error::DescriptorCount { points, dim, values: values.len() });
    }
    let bad = values.iter().position(|v| !v.is_finite());
    bad.map_or(Ok(()), |at| Err(Error::NotFinite { point: at / dim, field }))
}

/// Checks that a set of `len` points has all of `points`.
pub(crate) fn check_points(points: &[usize], len: usize) -> Result<(), Error> {
    let bad = points.iter().find(|&&point| point >= len);
    bad.map_or(Ok(()), |&point| Err(Error::NoSuchPoint { point, len }))
}
