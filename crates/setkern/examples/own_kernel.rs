//! A set kernel of your own, and a fair comparison with the built-in ones, on MNIST digits.
//!
//! `docs/tutorials/own-kernel.md` explains it step by step.
//!
//! `cargo run --release -p setkern --example own_kernel -- IDX-FILE`

use std::env;
use std::error::Error;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern::eval::classifier::labels_from;
use setkern::io::{Dataset, Item, OpenOptions};
use setkern::kernels::{self, Scratch};
use setkern::prelude::*;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// The digits that choose each kernel's options. The others judge it.
const CHOOSING: usize = 200;
const DIGITS: usize = 700;
const POINTS: usize = 16;

/// Two points are alike if their descriptors are near and they lie at the same place.
struct SamePlace {
    beta: f64,
    /// In pixels.
    sigma: f64,
}

impl FittedKernel<Constellation> for SamePlace {
    /// For each point, the vector z on which the kernel is exp(−‖z − z′‖²).
    type Prepared = Vec<Vec<f32>>;

    fn prepare(
        &self,
        set: &Constellation,
        _: &mut Scratch,
    ) -> Result<Self::Prepared, kernels::Error> {
        let vector = |(index, point): (usize, &Keypoint)| {
            let counts = set.descriptor(index);
            let scale = self.beta as f32 * counts.iter().sum::<f32>().max(f32::EPSILON);
            let look = counts.iter().map(|count| (count / scale).sqrt());
            let place = [point.x, point.y].map(|pixels| (pixels / self.sigma) as f32);
            look.chain(place).collect()
        };
        Ok(set.keypoints().iter().enumerate().map(vector).collect())
    }

    fn compare(
        &self,
        a: &Self::Prepared,
        b: &Self::Prepared,
        _: &mut Scratch,
    ) -> Result<f64, kernels::Error> {
        let gaussian = |x: &[f32], y: &[f32]| {
            let squared: f32 = x.iter().zip(y).map(|(x, y)| (x - y).powi(2)).sum();
            f64::from(-squared).exp()
        };
        Ok(a.iter().flat_map(|x| b.iter().map(move |y| gaussian(x, y))).sum())
    }
}

/// One kernel with one choice of its options.
#[derive(Debug, Clone, Copy)]
enum Setting {
    SamePlace { beta: f64, sigma: f64 },
    Sum { beta: f64 },
    Cdk { beta: f64, alpha: f64 },
}

impl Setting {
    /// Nine settings for each of the three kernels.
    fn grids() -> [Vec<Self>; 3] {
        let pairs = |firsts: [f64; 3], seconds: [f64; 3]| {
            firsts.into_iter().flat_map(move |first| seconds.map(|second| (first, second)))
        };
        let own = pairs([0.2, 0.4, 0.8], [2.0, 8.0, 32.0]);
        let sum = [0.03, 0.05, 0.07, 0.1, 0.14, 0.2, 0.3, 0.5, 0.8];
        let cdk = pairs([0.1, 0.2, 0.4], [0.3, 0.6, 1.2]);
        [
            own.map(|(beta, sigma)| Self::SamePlace { beta, sigma }).collect(),
            sum.map(|beta| Self::Sum { beta }).into(),
            cdk.map(|(beta, alpha)| Self::Cdk { beta, alpha }).collect(),
        ]
    }

    fn gram(self, sets: &[Constellation]) -> Result<Gram> {
        let gram = match self {
            Self::SamePlace { beta, sigma } => SamePlace { beta, sigma }.gram(sets)?,
            Self::Sum { beta } => Sum::builder().beta(beta).build()?.fit(sets)?.gram(sets)?,
            Self::Cdk { beta, alpha } => {
                let upright = Partition::default().with_frame(Frame::Upright);
                let cdk = Cdk::builder().beta(beta).alpha(alpha).partition(upright).build()?;
                cdk.fit(sets)?.gram(sets)?
            }
        };
        Ok(gram.normalized())
    }

    fn outcome(self, sets: &[Constellation], labels: &Labels) -> Result<Outcome> {
        Ok(cross_validate(self.gram(sets)?, labels, Folds::stratified(5), Svm::default())?)
    }
}

/// Prints a row for each kernel, and returns the outcomes in that order.
fn contest(title: &str, sets: &[Constellation], labels: &Labels) -> Result<Vec<Outcome>> {
    let (choosing, judging) = sets.split_at(CHOOSING);
    let choosing_labels = labels.select(&Vec::from_iter(0..CHOOSING))?;
    let judging_labels = labels.select(&Vec::from_iter(CHOOSING..sets.len()))?;

    println!("{title:<38} EER %  less the first [95%]");
    let mut outcomes: Vec<Outcome> = Vec::new();
    for grid in Setting::grids() {
        let mut best = (f64::INFINITY, grid[0]);
        for setting in grid {
            let eer = setting.outcome(choosing, &choosing_labels)?.eer();
            if eer < best.0 {
                best = (eer, setting);
            }
        }
        let outcome = best.1.outcome(judging, &judging_labels)?;
        print!("{:<38} {:5.2}", format!("{:?}", best.1), 100.0 * outcome.eer());
        if let Some(first) = outcomes.first() {
            let gap = outcome.difference_from(first)?.eer;
            let [estimate, low, high] = [gap.estimate, gap.low, gap.high].map(|rate| 100.0 * rate);
            print!("  {estimate:+.2} [{low:+.2}, {high:+.2}]");
        }
        println!();
        outcomes.push(outcome);
    }
    Ok(outcomes)
}

fn outlines(data: &Dataset) -> Result<Vec<Constellation>> {
    let extractor = Extractor::new(Features::ShapeContext).with_max_points(Some(POINTS));
    let outline = |index| {
        let Item::Picture(digit) = data.items.load(index)? else { Err("not a picture")? };
        let image = Image::from_gray8(digit.width(), digit.height(), digit.into_pixels())?;
        Ok(extractor.extract(&image))
    };
    (0..DIGITS).map(outline).collect()
}

/// The set as it would be if its digit lay anywhere in a frame twice as wide.
fn moved(set: &Constellation, rng: &mut ChaCha8Rng) -> Result<Constellation> {
    let [right, down] = [(); 2].map(|()| rng.random_range(0.0..28.0));
    let shift = |old: &Keypoint| Keypoint::new(old.x + right, old.y + down).with_angle(old.angle);
    let points = set.keypoints().iter().map(shift).collect();
    Ok(Constellation::new(points, set.descriptors().to_vec(), set.dim())?)
}

fn compare_on(digits: &Path) -> Result<()> {
    let data = Dataset::open(digits, &OpenOptions::default())?;
    if data.items.len() < DIGITS {
        return Err(format!("this example needs {DIGITS} digits").into());
    }
    let labels = labels_from(data.classes()?)?;
    let sets = outlines(&data)?;

    let gram = SamePlace { beta: 0.2, sigma: 8.0 }.gram(&sets[..CHOOSING])?.normalized();
    assert!(gram.definiteness()?.is_positive_definite());

    let centred = contest("centred digits", &sets, &labels)?;
    println!();
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let scattered = sets.iter().map(|set| moved(set, rng)).collect::<Result<Vec<_>>>()?;
    let scattered = contest("digits moved at random", &scattered, &labels)?;

    // It beats `Sum` where the digits are centred, and loses to `Cdk` where they are not.
    assert!(centred[0].difference_from(&centred[1])?.eer.high < 0.0);
    assert!(scattered[0].difference_from(&scattered[2])?.eer.low > 0.0);
    Ok(())
}

fn main() -> Result<()> {
    let digits = env::args_os().nth(1).ok_or("give an IDX file of digits as the argument")?;
    compare_on(Path::new(&digits))
}

#[test]
fn runs() {
    let digits = "../eval/src/bin/setkern/digits/images-idx3-ubyte.gz";
    compare_on(&Path::new(env!("CARGO_MANIFEST_DIR")).join(digits)).unwrap();
}
