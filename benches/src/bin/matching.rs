//! Match accuracy with and without context on cmu-house-hotel and oxford-graf, as Markdown.
//!
//! `cargo run --release -p setkern-benches --bin matching -- DATA`

use std::collections::BTreeMap;
use std::path::Path;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use setkern::features::{ScaleSpace, shape_context};
use setkern::pipeline::{Options, point_block};
use setkern::prelude::*;
use setkern_benches::{Result, grey};

/// How far from its true place a match on the graffiti may lie, in pixels.
const TOLERANCE: f64 = 3.0;
/// σ of the SIFT descriptors at the landmarks, which have no scale of their own.
const LANDMARK_SCALE: f64 = 3.0;

/// Two sets, and for each point of the first the points of the second that are right.
struct Task(Constellation, Constellation, Vec<Vec<usize>>);

fn print_row(name: &str, tasks: &[Task]) -> Result<()> {
    let answerable =
        tasks.iter().flat_map(|task| &task.2).filter(|right| !right.is_empty()).count();
    print!("| {name} | {answerable} |");
    for assignment in [Assignment::Best, Assignment::OneToOne] {
        for kernel in ["sum", "cdk"] {
            let (options, mut correct) = (Options::default().with("kernel", kernel)?, 0);
            for Task(a, b, right) in tasks {
                let links = assignment.correspondences(&point_block(&options, a, b)?)?;
                correct += links.iter().filter(|link| right[link.from].contains(&link.to)).count();
            }
            print!(" {:.1} |", 100.0 * correct as f64 / answerable as f64);
        }
    }
    println!();
    Ok(())
}

/// Each frame's landmarks, in the order of their numbers.
fn landmarks(table: &Path) -> Result<BTreeMap<String, BTreeMap<usize, Keypoint>>> {
    let mut frames = BTreeMap::<_, BTreeMap<_, _>>::new();
    for line in setkern::io::read_text(table)?.lines().skip(1) {
        let [file, number, x, y, ..] = line.split(',').collect::<Vec<_>>()[..] else {
            return Err(format!("expected file,landmark,x,y in {line:?}").into());
        };
        let point = Keypoint::new(x.parse()?, y.parse()?).with_scale(LANDMARK_SCALE);
        frames.entry(file.to_owned()).or_default().insert(number.parse()?, point);
    }
    Ok(frames)
}

/// All pairs of frames 50 and 90 apart, the second frame's points shuffled.
fn sequence(folder: &Path, name: &str) -> Result<()> {
    let (mut shapes, mut sifts) = (Vec::new(), Vec::new());
    for (file, points) in landmarks(&folder.join(format!("{name}_landmarks.csv")))? {
        let points: Vec<Keypoint> = points.into_values().collect();
        shapes.push(shape_context(&points, Frame::Upright)?);
        sifts.push(ScaleSpace::new(&grey(&folder.join(file))?).describe(&points)?);
    }
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for (descriptor, frames) in [("shape context", &shapes), ("SIFT", &sifts)] {
        for gap in [50, 90] {
            let task = |(a, b): (&Constellation, &Constellation)| {
                let mut order = Vec::from_iter(0..b.len());
                order.shuffle(rng);
                let right = |from| (0..b.len()).filter(|&to| order[to] == from).collect();
                Ok(Task(a.clone(), b.select(&order)?, (0..a.len()).map(right).collect()))
            };
            let tasks = frames.iter().zip(frames.iter().skip(gap)).map(task);
            let title = format!("{name}, {descriptor}, {gap} frames apart");
            print_row(&title, &tasks.collect::<Result<Vec<_>>>()?)?;
        }
    }
    Ok(())
}

/// The first view against each other, judged by the given homography.
fn graffiti(folder: &Path) -> Result<()> {
    let view = |k| -> Result<_> {
        Ok(Extractor::default().extract(&grey(&folder.join(format!("img{k}.jpg")))?))
    };
    for k in 2..=6 {
        let text = setkern::io::read_text(folder.join(format!("H1to{k}p.txt")))?;
        let entries = text.split_whitespace().map(|entry| Ok(entry.parse()?));
        let h: [f64; 9] =
            entries.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| "expected 9 numbers")?;
        let (a, b) = (view(1)?, view(k)?);
        let right = |from: &Keypoint| {
            let [x, y, w] = [0, 3, 6].map(|r| h[r] * from.x + h[r + 1] * from.y + h[r + 2]);
            let near = |to: &Keypoint| (to.x - x / w).hypot(to.y - y / w) <= TOLERANCE;
            (0..b.len()).filter(|&to| near(&b.keypoints()[to])).collect()
        };
        let right = a.keypoints().iter().map(right).collect();
        print_row(&format!("graffiti, SIFT, views 1 and {k}"), &[Task(a, b, right)])?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let data = std::env::args().nth(1).ok_or("give the folder that holds the data sets")?;
    println!(
        "| pairs | points | `sum`, best | `cdk`, best | `sum`, one-to-one | `cdk`, one-to-one |"
    );
    println!("|---|---|---|---|---|---|");
    for name in ["house", "hotel"] {
        sequence(&Path::new(&data).join("cmu-house-hotel"), name)?;
    }
    graffiti(&Path::new(&data).join("oxford-graf"))
}
