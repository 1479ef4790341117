//! The (θ, ρ) partition of a point's neighbourhood: equations 1 and 2 of Sahbi, Audibert and
//! Keriven.
//!
//! With ε the radius and δ = 10⁻⁶, x′ is a neighbour of x when 0 < r ≤ ε(1 + δ), r = ‖x′ − x‖.
//! Its band is min(⌊r/ε · bands + δ⌋, bands − 1). With a ∈ [0, 2π) the direction of x′ − x in
//! the chosen [`Frame`], its sector is given under [`Angles`]. The δ keeps the points of a regular
//! grid, which often lie exactly on a boundary, on the same side of it whatever the rounding.

use serde::{Deserialize, Serialize};

use crate::compass::Compass;
use crate::error::{Error, positive};
use crate::{Constellation, Keypoint};

pub(crate) const DELTA: f64 = 1e-6;

/// How directions map to sectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Angles {
    /// Sectors go round the full circle, the first centred ahead:
    /// ⌊a/2π · sectors + ½ + δ⌋ mod sectors.
    #[default]
    Signed,
    /// Left and right are one, as in the paper's equation 2:
    /// min(⌊min(a, 2π − a)/π · sectors + δ⌋, sectors − 1).
    Unsigned,
}

/// What directions are measured from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Frame {
    /// Each point's own orientation, which makes the partition rotation invariant.
    #[default]
    Point,
    /// The +x axis.
    Upright,
}

/// The radius ε of a neighbourhood.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Radius {
    /// A multiple of the set's [`spread`](Constellation::spread), which is scale invariant.
    Relative(f64),
    /// Pixels. Use it when one set shows only a part of the other.
    Pixels(f64),
}

/// How the disc around each point is cut into sectors and bands.
///
/// x′ is a neighbour of x when 0 < ‖x′ − x‖ ≤ ε, so points at one location are not neighbours.
/// The default is 8 signed sectors × 2 bands in each point's frame, with a relative radius of 2.
///
/// ```
/// use setkern_geometry::{Constellation, Frame, Keypoint, Partition};
///
/// // The first point faces down, and the second lies straight below it.
/// let facing_down = Keypoint::new(0.0, 0.0).with_angle(std::f64::consts::FRAC_PI_2);
/// let set = Constellation::new(vec![facing_down, Keypoint::new(0.0, 1.0)], Vec::new(), 0)?;
/// let partition = Partition::new(4, 1)?.with_radius_px(2.0)?;
///
/// // That is ahead in the point's own frame, and a quarter turn on from the +x axis.
/// assert_eq!(partition.neighbours_by_cell(&set)[partition.cell(0, 0)].of(0), [1]);
/// let upright = partition.with_frame(Frame::Upright);
/// assert_eq!(upright.neighbours_by_cell(&set)[upright.cell(1, 0)].of(0), [1]);
/// # Ok::<(), setkern_geometry::Error>(())
/// ```
///
/// # Errors
/// It refuses a count of sectors or bands outside 1 to 64, a radius that is not positive and
/// finite, and a limit of 0 neighbours.
///
/// # Cost
/// It holds only its settings. [`neighbours_by_cell`](Self::neighbours_by_cell) searches a kd-tree,
/// in about the time that it takes to list the neighbours. At the default radius most pairs of points
/// are neighbours, so give a large set a smaller one, or [a limit](Self::with_neighbours).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Partition {
    sectors: usize,
    bands: usize,
    radius: Radius,
    angles: Angles,
    frame: Frame,
    neighbours: Option<usize>,
}

#[derive(Deserialize)]
struct Unchecked {
    sectors: usize,
    bands: usize,
    radius: Radius,
    angles: Angles,
    frame: Frame,
    neighbours: Option<usize>,
}

impl TryFrom<Unchecked> for Partition {
    type Error = Error;

    fn try_from(raw: Unchecked) -> Result<Self, Error> {
        let cut = Self::new(raw.sectors, raw.bands)?.with_angles(raw.angles).with_frame(raw.frame);
        let sized = match raw.radius {
            Radius::Relative(radius) => cut.with_radius(radius)?,
            Radius::Pixels(radius) => cut.with_radius_px(radius)?,
        };
        raw.neighbours.map_or(Ok(sized), |k| sized.with_neighbours(k))
    }
}

impl Default for Partition {
    fn default() -> Self {
        Self {
            sectors: 8,
            bands: 2,
            radius: Radius::Relative(2.0),
            angles: Angles::Signed,
            frame: Frame::Point,
            neighbours: None,
        }
    }
}

impl Partition {
    /// `sectors` × `bands` cells, each count from 1 to 64, with the other settings at their defaults.
    pub fn new(sectors: usize, bands: usize) -> Result<Self, Error> {
        for (name, count) in [("sectors", sectors), ("bands", bands)] {
            if !(1..=64).contains(&count) {
                return Err(Error::Parameter {
                    name,
                    expected: "from 1 to 64",
                    value: count as f64,
                });
            }
        }
        Ok(Self { sectors, bands, ..Self::default() })
    }

    /// The paper's setting: 8 unsigned sectors × 8 bands.
    pub fn paper() -> Self {
        Self { bands: 8, angles: Angles::Unsigned, ..Self::default() }
    }

    /// Sets ε to `radius` times each set's [`spread`](Constellation::spread).
    pub fn with_radius(self, radius: f64) -> Result<Self, Error> {
        Ok(Self { radius: Radius::Relative(positive("radius", radius)?), ..self })
    }

    /// Sets ε in pixels.
    pub fn with_radius_px(self, radius: f64) -> Result<Self, Error> {
        Ok(Self { radius: Radius::Pixels(positive("radius-px", radius)?), ..self })
    }

    /// Chooses signed or unsigned sectors.
    pub fn with_angles(self, angles: Angles) -> Self {
        Self { angles, ..self }
    }

    /// Chooses what directions are measured from.
    pub fn with_frame(self, frame: Frame) -> Self {
        Self { frame, ..self }
    }

    /// Keeps only the neighbours no farther than the `k`-th nearest. Ties, to within δ, all stay.
    pub fn with_neighbours(self, k: usize) -> Result<Self, Error> {
        positive("neighbours", k as f64)?;
        Ok(Self { neighbours: Some(k), ..self })
    }

    /// Number of sectors.
    pub fn sectors(&self) -> usize {
        self.sectors
    }

    /// Number of bands.
    pub fn bands(&self) -> usize {
        self.bands
    }

    /// The radius as it was given.
    pub fn radius(&self) -> Radius {
        self.radius
    }

    /// Whether sectors are signed.
    pub fn angles(&self) -> Angles {
        self.angles
    }

    /// What directions are measured from.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// The limit on the number of neighbours, if any.
    pub fn neighbours(&self) -> Option<usize> {
        self.neighbours
    }

    /// Number of cells.
    pub fn cells(&self) -> usize {
        self.sectors * self.bands
    }

    /// Index of the cell in a given sector and band.
    pub fn cell(&self, sector: usize, band: usize) -> usize {
        sector * self.bands + band
    }

    /// ε for one set, in pixels.
    pub fn radius_in(&self, set: &Constellation) -> f64 {
        match self.radius {
            Radius::Relative(radius) => radius * set.spread(),
            Radius::Pixels(radius) => radius,
        }
    }

    /// The sectors around `centre`.
    pub(crate) fn compass(&self, centre: &Keypoint) -> Compass {
        let ahead = match self.frame {
            Frame::Point => centre.angle,
            Frame::Upright => 0.0,
        };
        Compass::new(self.sectors, self.angles, ahead)
    }

    /// The band of a neighbour whose distance over ε is `reach`.
    pub(crate) fn band(&self, reach: f64) -> usize {
        ((reach * self.bands as f64 + DELTA) as usize).min(self.bands - 1)
    }
}
