//! A kernel between sets of points in space, on the power spectrum of SOAP (Bartók, Kondor and
//! Csányi, 2013).

mod channels;
mod spectrum;
mod vector;

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};
use setkern_geometry::Molecule;

use self::channels::Channels;
use self::vector::Vector;
use crate::error::{Result, within};
use crate::gram::{Batched, batched_matrices};
use crate::{FittedKernel, Observer, Scratch, SetKernel};

/// The sum, over pairs of atoms of one element, of how alike their surroundings are.
///
/// [`Shells`](setkern_geometry::Shells) gives each neighbour j of atom i a weight in each cell
/// P_nlm. With fⱼ the one-hot element of j, and i itself counted three times, the atom's sums are
/// c_nlm = Σⱼ P_nlm(i, j) fⱼ. Its *power spectrum* is the matrices
///
/// p_nn′l = exp(−l(l + 1) / 10) · Σ_m c_nlm c_n′lm′,
///
/// which no rotation or reflection changes. With p̂ all of them together at unit length,
///
/// 𝒦(S, T) = Σ_scales weight · Σ_{x ∈ S} Σ_{y ∈ T} ⟨f_x, f_y⟩ ⟨p̂_x, p̂_y⟩.
///
/// | scale | reach, in cutoffs | shells | degree | fade | weight |
/// |---|---|---|---|---|---|
/// | bonds | 0.4 | 8 | 3 | 1 | 1 |
/// | second neighbours | 0.6 | 7 | 4 | 2 | 0.3 |
/// | surroundings | 1 | 6 | 2 | 3 | 0.005 |
///
/// The kernel is positive semidefinite, and adds up over atoms as energies do, so it wants no Gram
/// norm. Every element is a channel of its own, whether or not fitting has seen it.
///
/// Points that have descriptors take those as f, or a constant if they have length 0. Rows with
/// more than 8 values that are not 0 would make the spectrum huge. If the fitted sets have any,
/// all rows are projected on the 8 directions that keep most of the fitted rows' squared length.
///
/// ```
/// use setkern_geometry::Molecule;
/// use setkern_geometry::nalgebra::Point3;
/// use setkern_kernels::{FittedKernel, SetKernel, Soap};
///
/// // Water with its second hydrogen at some angle from the first.
/// let water = |degrees: f64| {
///     let (sin, cos) = degrees.to_radians().sin_cos();
///     let positions = [[0.0, 0.0, 0.0], [0.96, 0.0, 0.0], [0.96 * cos, 0.96 * sin, 0.0]];
///     Molecule::new(positions.map(Point3::from).into(), vec!["O".parse()?, "H".parse()?, "H".parse()?])
/// };
/// let molecules = [water(104.5)?, water(-104.5)?, water(110.0)?, water(180.0)?];
/// let gram = Soap::default().fit(&molecules)?.gram(&molecules)?.normalized();
/// assert!(gram[(0, 1)] > 1.0 - 1e-9 && gram[(0, 1)] > gram[(0, 2)] && gram[(0, 2)] > gram[(0, 3)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Cost
/// A molecule becomes one vector, in time linear in its pairs of atoms within the cutoff. The
/// vector has a block of up to 2.4 KB for each element and each pair of elements seen around it;
/// see [`FittedKernel::footprint`]. A pair of molecules then costs one dot product.
///
/// Each vector is rounded to steps of at most 2⁻²⁵ of its length. That makes the dot products exact
/// in `f64`, so a value is the same in any batch and a matrix is exactly positive semidefinite.
///
/// # Errors
/// It refuses a molecule whose points are not described as the fitted ones are, and one with so
/// many elements close together that its vector would have more than 2²⁶ values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Soap {
    cutoff: f64,
}

impl Default for Soap {
    fn default() -> Self {
        Self { cutoff: Self::CUTOFF }
    }
}

impl Soap {
    /// The default cutoff, which suits molecules measured in ångströms.
    pub const CUTOFF: f64 = 5.0;

    /// The kernel that looks as far as `cutoff`, from 10⁻¹⁰⁰ to 10¹⁰⁰ in the units of the positions.
    /// About four times the distance between neighbouring points is a good start.
    pub fn new(cutoff: f64) -> Result<Self> {
        within("cutoff", cutoff, 1e-100, 1e100)?;
        Ok(Self { cutoff })
    }

    /// About the most bytes that `molecule` takes once prepared: 1.2 k² (k + 1) KB for k elements.
    /// Preparing it takes three times that for a moment.
    #[doc(hidden)]
    pub fn footprint(molecule: &Molecule) -> usize {
        spectrum::most_values(Channels::count_in(molecule)) * size_of::<i32>()
    }
}

impl<S: Borrow<Molecule>> SetKernel<S> for Soap {
    type Fitted = FittedSoap;

    fn fit_observed(&self, sets: &[S], observer: &dyn Observer) -> Result<FittedSoap> {
        let molecules: Vec<&Molecule> = sets.iter().map(Borrow::borrow).collect();
        Ok(FittedSoap { cutoff: self.cutoff, channels: Channels::fit(&molecules, observer)? })
    }
}

/// A fitted [`Soap`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FittedSoap {
    cutoff: f64,
    channels: Channels,
}

impl<S: Borrow<Molecule>> FittedKernel<S> for FittedSoap {
    type Prepared = Vector;

    fn prepare(&self, set: &S, _: &mut Scratch) -> Result<Vector> {
        let molecule = set.borrow();
        spectrum::vector(molecule, &self.channels.rows(molecule)?, self.cutoff)
    }

    fn compare(&self, a: &Vector, b: &Vector, _: &mut Scratch) -> Result<f64> {
        Ok(a.dot(b))
    }

    fn footprint(&self, set: &S) -> usize {
        Soap::footprint(set.borrow())
    }

    batched_matrices!(S);
}

impl Batched<Vector> for FittedSoap {
    fn small(&self) -> usize {
        4 << 20
    }

    fn compare_all(
        &self,
        rows: &[Vector],
        columns: &[Vector],
        _: &mut Scratch,
        out: &mut [&mut [f64]],
    ) -> Result<()> {
        vector::products(rows, columns, out);
        Ok(())
    }
}
