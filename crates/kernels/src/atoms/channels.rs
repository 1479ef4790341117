//! From a point's element or descriptor to its sparse row f of channels.

use std::collections::BTreeSet;

use faer::{Mat, Side};
use serde::{Deserialize, Serialize};
use setkern_geometry::Molecule;

use crate::error::{Error, Result, expect};
use crate::{Observer, observer};

/// The most values other than 0 that a row may have without being projected.
const DENSEST: usize = 8;
/// The directions of a projection are fitted to at most this many rows.
const SAMPLE: usize = 1024;

/// A point's channels, each with its weight.
pub(super) type Row = Vec<(u32, f64)>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Channels {
    /// One for each atomic number.
    Elements,
    /// One for each value of a descriptor of this length, or a single one if that is 0.
    Values(usize),
    /// One for each of these orthonormal directions among the descriptors.
    Directions(Vec<Vec<f64>>),
}

fn descriptors(molecule: &Molecule) -> impl Iterator<Item = &[f32]> {
    (0..molecule.len()).map(|point| molecule.descriptor(point))
}

fn is_dense(molecule: &Molecule) -> bool {
    descriptors(molecule).any(|row| row.iter().filter(|&&value| value != 0.0).count() > DENSEST)
}

fn sparse(values: impl Iterator<Item = f64>) -> Row {
    (0..).zip(values).filter(|&(_, value)| value != 0.0).collect()
}

impl Channels {
    pub fn fit(molecules: &[&Molecule], observer: &dyn Observer) -> Result<Self> {
        let channels = match molecules.iter().find(|molecule| !molecule.is_empty()) {
            Some(first) if first.elements().is_none() => Self::Values(first.dim()),
            _ => Self::Elements,
        };
        for (index, molecule) in molecules.iter().enumerate() {
            channels.check(molecule).map_err(|cause| cause.in_set(index))?;
        }
        if !molecules.iter().any(|molecule| is_dense(molecule)) {
            return Ok(channels);
        }
        observer.start("Projecting descriptors", 1);
        let rows = || molecules.iter().flat_map(|molecule| descriptors(molecule));
        let sample: Vec<&[f32]> = rows().step_by(rows().count().div_ceil(SAMPLE)).collect();
        let directions = leading_directions(&sample)?;
        observer::advance(observer, 1)?;
        Ok(Self::Directions(directions))
    }

    /// How many channels `molecule` is likely to use, whatever the fit.
    pub fn count_in(molecule: &Molecule) -> usize {
        match molecule.elements() {
            Some(elements) => BTreeSet::from_iter(elements).len(),
            None if is_dense(molecule) => DENSEST,
            None => {
                let used = |&k: &usize| descriptors(molecule).any(|row| row[k] != 0.0);
                (0..molecule.dim()).filter(used).count().max(1)
            }
        }
    }

    fn check(&self, molecule: &Molecule) -> Result<()> {
        let width = |width| expect("values in a descriptor", width, molecule.dim());
        match (self, molecule.elements()) {
            _ if molecule.is_empty() => Ok(()),
            (Self::Elements, Some(_)) => Ok(()),
            (Self::Values(dim), None) => width(*dim),
            (Self::Directions(all), None) => all.iter().try_for_each(|one| width(one.len())),
            _ => Err(Error::Unsupported(
                "points with elements cannot be compared with points that have descriptors",
            )),
        }
    }

    /// The row of each point.
    pub fn rows(&self, molecule: &Molecule) -> Result<Vec<Row>> {
        self.check(molecule)?;
        let row = |point: usize| {
            let values = || molecule.descriptor(point).iter().map(|&value| f64::from(value));
            let along = |direction: &Vec<f64>| values().zip(direction).map(|(v, d)| v * d).sum();
            match (self, molecule.elements()) {
                (_, Some(elements)) => vec![(elements[point].number().into(), 1.0)],
                (Self::Directions(directions), _) => sparse(directions.iter().map(along)),
                (Self::Values(0), _) => vec![(0, 1.0)],
                _ => sparse(values()),
            }
        };
        Ok((0..molecule.len()).map(row).collect())
    }
}

/// The leading right singular vectors of the rows in `sample`, which has at least one.
fn leading_directions(sample: &[&[f32]]) -> Result<Vec<Vec<f64>>> {
    let columns = Mat::from_fn(sample[0].len(), sample.len(), |k, t| f64::from(sample[t][k]));
    // Going by the products of the rows keeps the cost linear in their length.
    let eigen = (columns.transpose() * &columns).self_adjoint_eigen(Side::Lower).map_err(|_| {
        Error::Unsupported("the descriptors' principal directions did not converge")
    })?;
    let count = DENSEST.min(sample.len());
    let leading = eigen.U().reverse_cols().subcols(0, count);
    let directions = (&columns * leading).qr().compute_thin_Q();
    Ok(directions.col_iter().map(|direction| direction.iter().copied().collect()).collect())
}
