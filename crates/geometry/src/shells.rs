//! The partition of a point's neighbourhood in space: smooth shells times spherical harmonics.

use nalgebra::Point3;

use crate::Molecule;
use crate::error::{Error, positive};
use crate::harmonics::Harmonics;
use crate::partition::DELTA;
use crate::sites::Sites;

/// A shell's standard deviation, in steps from one shell to the next.
const WIDTH: f64 = 0.7;
/// Within about this share of the cutoff, a neighbour's direction fades away.
const CORE: f64 = 0.05;

/// How the ball around each point is cut into cells with smooth, signed weights.
///
/// Shells take the place of a [`Partition`](crate::Partition)'s bands, and real spherical harmonics
/// that of its sectors. Let a neighbour lie in direction u, at x < 1 times the cutoff. With N
/// shells, its weight in cell (n, l, m) is Rₙ(x) A_lm(x, u), where
///
/// - Rₙ = exp(−½ ((N x² − n) / 0.7)²) · (1 − 3x² + 2x³)^fade, for n from 0 to N − 1;
/// - A_lm = (x² / (x² + 0.05²))^(l/2) · √4π Y_lm(u), for l up to the degree and |m| ≤ l.
///
/// The weights fall smoothly to 0 at the cutoff, and at x = 0 only l = 0 is left. So every point is
/// its own neighbour, and points that coincide need no special case.
///
/// ```
/// use setkern_geometry::nalgebra::Point3;
/// use setkern_geometry::{Molecule, Shells};
///
/// let positions = [0.0, 1.0, 9.0].map(|z| Point3::new(0.0, 0.0, z));
/// let molecule = Molecule::from_descriptors(positions.into(), Vec::new(), 0)?;
/// let shells = Shells::new(2.0, 4, 1)?;
///
/// // Seen from point 1, point 0 is in shell 1 and straight down: harmonic (1, 0) is negative.
/// let mut others = Vec::new();
/// shells.cells(&molecule).for_each_neighbour(1, |other, radial, angular| {
///     if other != 1 {
///         others.push(other);
///         assert!(radial[1] == 0.5 && angular[2] < -1.7);
///     }
/// });
/// assert_eq!(others, [0]);
/// # Ok::<(), setkern_geometry::Error>(())
/// ```
///
/// # Errors
/// It refuses a cutoff that is not positive and finite, and counts outside the limits of
/// [`new`](Self::new).
///
/// # Cost
/// [`cells`](Self::cells) builds a kd-tree. Each neighbour then takes O(shells + degree²) time.
#[derive(Debug, Clone, PartialEq)]
pub struct Shells {
    cutoff: f64,
    shells: usize,
    degree: usize,
    fade: u8,
    harmonics: Harmonics,
}

impl Shells {
    /// From 1 to 16 shells up to a positive `cutoff`, times the harmonics up to a `degree` of at
    /// most 16. The fade is 1.
    pub fn new(cutoff: f64, shells: usize, degree: usize) -> Result<Self, Error> {
        let cutoff = positive("cutoff", cutoff)?;
        let limits = [("shells", shells, 1, "from 1 to 16"), ("degree", degree, 0, "at most 16")];
        for (name, count, least, expected) in limits {
            if !(least..=16).contains(&count) {
                return Err(Error::Parameter { name, expected, value: count as f64 });
            }
        }
        Ok(Self { cutoff, shells, degree, fade: 1, harmonics: Harmonics::up_to(degree) })
    }

    /// Sets how steeply the weights fall with distance. At 0 they stop abruptly at the cutoff.
    pub fn with_fade(self, fade: u8) -> Self {
        Self { fade, ..self }
    }

    /// The cells of every point of `molecule`. It builds a kd-tree, in O(n log n) time.
    pub fn cells<'a>(&'a self, molecule: &'a Molecule) -> ShellCells<'a> {
        let positions = molecule.positions().iter().map(|&position| position.into());
        ShellCells {
            shells: self,
            molecule,
            sites: (!molecule.is_empty()).then(|| Sites::new(positions)),
            radial: vec![0.0; self.shells],
            angular: vec![0.0; (self.degree + 1).pow(2)],
        }
    }
}

/// The cells of one molecule. Their weights are computed as they are visited, and never stored.
pub struct ShellCells<'a> {
    shells: &'a Shells,
    molecule: &'a Molecule,
    sites: Option<Sites<3>>,
    radial: Vec<f64>,
    angular: Vec<f64>,
}

impl ShellCells<'_> {
    /// Calls `visit` with each neighbour of `point`, the point itself among them: with its index,
    /// its Rₙ for each shell, and its A_lm at index l² + l + m. A missing point has no neighbours.
    pub fn for_each_neighbour(
        &mut self,
        point: usize,
        mut visit: impl FnMut(usize, &[f64], &[f64]),
    ) {
        let Self { shells, molecule, sites, radial, angular } = self;
        let (Some(sites), Some(&centre)) = (sites, molecule.positions().get(point)) else {
            return;
        };
        sites.within(&centre.into(), shells.cutoff * (1.0 + DELTA), |&site, points| {
            let offset = (Point3::from(site) - centre) / shells.cutoff;
            let squared = offset.norm_squared();
            if squared >= 1.0 {
                return;
            }
            let envelope = (1.0 - squared * (3.0 - 2.0 * squared.sqrt())).powi(shells.fade.into());
            for (n, weight) in radial.iter_mut().enumerate() {
                let distance = (shells.shells as f64 * squared - n as f64) / WIDTH;
                *weight = envelope * (-0.5 * distance * distance).exp();
            }
            shells.harmonics.evaluate(offset / (squared + CORE * CORE).sqrt(), angular);
            points.iter().for_each(|&other| visit(other as usize, radial, angular));
        });
    }
}
