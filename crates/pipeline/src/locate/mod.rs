//! Finding one item in another: points, links by local context, then a robust fit.

mod points;

use setkern_features::Features;
use setkern_geometry::{Consensus, Constellation, MapKind, Placement};
use setkern_kernels::{Correspondence, LocalContext};

use self::points::Side;
use crate::error::{Error, Result};
use crate::{Corpus, Options, Run};

/// The options that have a say.
const READ: &[&str] = &[
    "features",
    "max_points",
    "upright",
    "descriptor_norm",
    "alpha",
    "beta",
    "iterations",
    "neighbours",
    "sectors",
    "frame",
    "seed",
];

/// About the bytes that linking takes for each point, besides a copy of its descriptor.
const BYTES_A_POINT: u64 = 1000;

/// Finds a picture or a keypoint set in another, as `setkern match --locate` does.
///
/// ```
/// use setkern_io::{Items, Picture};
/// use setkern_pipeline::{Corpus, Locator, Run};
///
/// // Squares of random greys, seen through a window.
/// let grey = |x: usize, y: usize| ((x / 6 * 7919 + y / 6 * 104_729).pow(2) % 251) as u8;
/// let window = |left: usize, top: usize, side: usize| {
///     let pixels = (0..side * side).map(|p| grey(left + p % side, top + p / side)).collect();
///     Picture::grey(side, side, pixels).map(|one| Corpus::new(Items::from_pictures(vec![one])))
/// };
/// let location = Locator::default().locate(&window(70, 40, 120)?, &window(0, 0, 240)?, Run::default())?;
///
/// let shift = location.placement.expect("the part is there").transform.column(2).xy();
/// assert_eq!([shift.x.round(), shift.y.round()], [70.0, 40.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Locator {
    /// Only those that it [`reads`](Self::reads) have an effect. Their defaults are its own: up to
    /// 20,000 SIFT points a picture, and those of [`LocalContext`].
    pub options: Options,
    /// The kind of map. By default it is the simplest that explains the links.
    pub map: Option<MapKind>,
    /// See [`Consensus::max_error`].
    pub max_error: Option<f64>,
}

/// The answer of a [`Locator`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Location {
    /// The points of the item that was sought, and of the one that was searched.
    pub points: [Constellation; 2],
    /// Where the first lies in the second, or `None` if it was not found.
    pub placement: Option<Placement>,
    /// The links that agree with the placement, surest first. [`Placement::kept`] holds their ranks
    /// among all that were proposed.
    pub links: Vec<Correspondence>,
}

impl Locator {
    /// A locator with these options, and the default map and error.
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Sets [`map`](Self::map).
    #[must_use]
    pub fn with_map(self, map: Option<MapKind>) -> Self {
        Self { map, ..self }
    }

    /// Sets [`max_error`](Self::max_error).
    #[must_use]
    pub fn with_max_error(self, max_error: Option<f64>) -> Self {
        Self { max_error, ..self }
    }

    /// Whether the option `name` has any effect on a locator.
    pub fn reads(name: &str) -> bool {
        READ.contains(&name.replace('-', "_").as_str())
    }

    /// Looks for the one item of `a` in the one item of `b`. Not finding it is no error.
    ///
    /// # Errors
    /// If an option is out of its range, a side is not one picture or keypoint set, the descriptors
    /// differ in length, or memory is short.
    pub fn locate(&self, a: &Corpus, b: &Corpus, run: Run<'_>) -> Result<Location> {
        let context = self.context()?;
        let consensus = self.consensus()?;
        let sides = [Side::new("A", a)?, Side::new("B", b)?];
        self.check_features([a, b])?;
        run.monitor.start("features", 2);
        let first = sides[0].points(&self.options, run)?;
        let second = sides[1].points(&self.options, run)?;
        if first.dim() != second.dim() && !first.is_empty() && !second.is_empty() {
            return Err(Error::Mismatch(format!(
                "A has descriptors of {} values and B of {}; extract both in the same way",
                first.dim(),
                second.dim()
            )));
        }
        let count = (first.len() + second.len()) as u64;
        let needed = count * (BYTES_A_POINT + 4 * first.dim() as u64);
        run.require(needed, format!("linking {count} points"), "use --max-points")?;

        let names = sides.map(|side| side.name);
        let proposed =
            context.links(&first, &second, run.monitor).map_err(Error::within(&names))?;
        let pairs = Vec::from_iter(proposed.iter().map(|link| (link.from, link.to)));
        let placement = consensus.place(&first, &second, &pairs).map_err(Error::options)?;
        let links =
            placement.iter().flat_map(|found| &found.kept).map(|&at| proposed[at]).collect();
        Ok(Location { points: [first, second], placement, links })
    }

    fn context(&self) -> Result<LocalContext> {
        let options = &self.options;
        if !options.parts.is_empty() {
            return Err(Error::options("locating takes one kind of point, not a combination"));
        }
        let mut context = LocalContext::default();
        context.alpha = options.alpha.unwrap_or(context.alpha);
        context.beta = options.beta.unwrap_or(context.beta);
        context.iterations = options.iterations.unwrap_or(context.iterations);
        context.neighbours = options.neighbours.unwrap_or(context.neighbours);
        context.sectors = options.sectors.unwrap_or(context.sectors);
        context.frame = options.frame.unwrap_or(context.frame);
        context.descriptor_norm = options.descriptor_norm.unwrap_or(context.descriptor_norm);
        context.check().map_err(Error::options)?;
        Ok(context)
    }

    fn consensus(&self) -> Result<Consensus> {
        let mut consensus = Consensus::default();
        consensus.kind = self.map;
        consensus.max_error = self.max_error;
        consensus.frame = self.options.frame.unwrap_or_default();
        consensus.seed = self.options.seed.unwrap_or_default();
        consensus.check().map_err(Error::options)?;
        Ok(consensus)
    }

    /// Checks the features that were asked for, or else those that a keypoint file names.
    fn check_features(&self, sides: [&Corpus; 2]) -> Result<()> {
        let named = sides.into_iter().find_map(Corpus::features);
        let features = self.options.features.or(named).unwrap_or_default();
        let why = match features {
            Features::Sift => return Ok(()),
            // Neighbours on an outline go wrong together, which the evidence would take for a find.
            Features::ShapeContext => "describes a whole outline, and would be found anywhere",
            Features::Network | Features::Vectors => "gives one vector for a whole item",
            Features::Nodes | Features::Atoms => "gives no points in a picture",
            _ => "lies on a grid, which does not follow what a picture shows",
        };
        Err(Error::Options(format!("locating needs the points of sift, but {features} {why}")))
    }
}
