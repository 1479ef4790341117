//! Sets of points in space.

use nalgebra::{Isometry3, Point3};

use crate::Element;
use crate::error::{Error, check_count, check_points, check_positions, check_rows};

/// Points in space, each with an element or else with a row of descriptors. All values are
/// finite. It may be empty, and points may coincide. It has no periodic cell.
///
/// Building one takes linear time, and refuses lists of different lengths and numbers that are not
/// finite.
///
/// ```
/// use setkern_geometry::Molecule;
/// use setkern_geometry::nalgebra::{Isometry3, Point3};
///
/// let positions = vec![Point3::origin(), Point3::new(1.13, 0.0, 0.0)];
/// let monoxide = Molecule::new(positions, vec!["C".parse()?, "O".parse()?])?;
/// let moved = monoxide.transformed(&Isometry3::translation(0.0, 2.0, 0.0))?;
/// assert_eq!(moved.positions()[1], Point3::new(1.13, 2.0, 0.0));
/// # Ok::<(), setkern_geometry::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Molecule {
    positions: Vec<Point3<f64>>,
    elements: Option<Vec<Element>>,
    descriptors: Vec<f32>,
    dim: usize,
}

impl Molecule {
    /// Joins atoms' positions to their elements.
    pub fn new(positions: Vec<Point3<f64>>, elements: Vec<Element>) -> Result<Self, Error> {
        check_count("elements", positions.len(), elements.len())?;
        check_positions(&positions)?;
        Ok(Self { positions, elements: Some(elements), descriptors: Vec::new(), dim: 0 })
    }

    /// Joins positions to descriptors, given as consecutive rows of `dim` values.
    pub fn from_descriptors(
        positions: Vec<Point3<f64>>,
        descriptors: Vec<f32>,
        dim: usize,
    ) -> Result<Self, Error> {
        check_rows("descriptor value", positions.len(), &descriptors, dim)?;
        check_positions(&positions)?;
        Ok(Self { positions, elements: None, descriptors, dim })
    }

    /// Number of points.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    /// Where the points lie, in order.
    pub fn positions(&self) -> &[Point3<f64>] {
        &self.positions
    }

    /// Each point's element, unless the points have descriptors instead.
    pub fn elements(&self) -> Option<&[Element]> {
        self.elements.as_deref()
    }

    /// Length of one descriptor, which is 0 where the points have elements.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// All descriptors, row after row.
    pub fn descriptors(&self) -> &[f32] {
        &self.descriptors
    }

    /// The descriptor of one point.
    ///
    /// # Panics
    /// If there are descriptors and `point` is not below [`len`](Self::len).
    pub fn descriptor(&self, point: usize) -> &[f32] {
        &self.descriptors[point * self.dim..][..self.dim]
    }

    /// The molecule turned and moved by `motion`.
    pub fn transformed(&self, motion: &Isometry3<f64>) -> Result<Self, Error> {
        let positions: Vec<_> = self.positions.iter().map(|position| motion * position).collect();
        check_positions(&positions)?;
        Ok(Self { positions, ..self.clone() })
    }

    /// The given points, in the given order.
    pub fn select(&self, points: &[usize]) -> Result<Self, Error> {
        check_points(points, self.len())?;
        Ok(Self {
            positions: points.iter().map(|&p| self.positions[p]).collect(),
            elements: self.elements().map(|all| points.iter().map(|&p| all[p]).collect()),
            descriptors: points.iter().flat_map(|&p| self.descriptor(p)).copied().collect(),
            dim: self.dim,
        })
    }

    /// About how much memory the molecule holds.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        size_of_val(self.positions())
            + self.elements().map_or(0, size_of_val)
            + size_of_val(self.descriptors())
    }
}
