//! The Gaussian pyramid.
//!
//! Octave 0 is the picture doubled, and each later octave takes every second pixel of the one
//! before. Layer l of any octave has σ = 1.6 · 2^(l/3) in that octave's pixels.

use setkern_geometry::Keypoint;

use crate::blur::blur_into;
use crate::plane::{LANES, Plane, View, storage_len};

/// Layers per doubling of σ.
pub(super) const INTERVALS: usize = 3;
/// Layers per octave: enough for a difference above and below each interval.
pub(super) const LAYERS: usize = INTERVALS + 3;
/// Extrema are not sought this close to an octave's edge.
pub(super) const BORDER: usize = 5;
const BASE_SIGMA: f64 = 1.6;
/// The half pixel of blur that a picture is taken to have, after doubling.
const DOUBLED_SIGMA: f64 = 1.0;
/// Where octave pixel 0 lies in the picture: doubling puts two centres at ∓¼ of each old one.
const ORIGIN: f64 = -0.25;

/// σ of a layer, in its octave's pixels.
pub(super) fn sigma(layer: f64) -> f64 {
    BASE_SIGMA * (layer / INTERVALS as f64).exp2()
}

/// A keypoint given in an octave's pixels, in the picture's.
pub(super) fn to_picture(octave: usize, k: Keypoint) -> Keypoint {
    let pixel = pixel_size(octave);
    Keypoint::new(k.x * pixel + ORIGIN, k.y * pixel + ORIGIN).with_scale(k.scale * pixel)
}

fn pixel_size(octave: usize) -> f64 {
    f64::from(1u32 << octave) / 2.0
}

pub(super) struct Pyramid {
    /// All layers in one block, which an allocator can reuse for the next picture.
    values: Vec<f32>,
    octaves: Vec<Octave>,
}

struct Octave {
    start: usize,
    size: [usize; 2],
}

impl Octave {
    fn offset(&self, layer: usize) -> usize {
        self.start + layer * storage_len(self.size)
    }
}

impl Pyramid {
    pub fn new(picture: View<'_>) -> Self {
        let halved = |size: &[usize; 2]| {
            Some(size.map(|len| len / 2)).filter(|half| half[0].min(half[1]) > 2 * BORDER)
        };
        let sizes = std::iter::successors(Some(picture.size().map(|len| 2 * len)), halved);
        let total: usize = sizes.clone().map(|size| LAYERS * storage_len(size)).sum();
        let values = vec![0.0; total + LANES];
        let mut start = values.as_ptr().align_offset(4 * LANES).min(LANES);
        let place = |size| {
            let octave = Octave { start, size };
            start = octave.offset(LAYERS);
            octave
        };
        let mut pyramid = Self { values, octaves: sizes.map(place).collect() };
        for octave in 0..pyramid.octaves() {
            match octave {
                0 => pyramid.start_from(picture),
                _ => pyramid.start_from_previous(octave),
            }
            for layer in 1..LAYERS {
                let (before, after) = (sigma(layer as f64 - 1.0), sigma(layer as f64));
                let (source, target) = pyramid.pair([octave, layer - 1], [octave, layer]);
                blur_into(source, (after * after - before * before).sqrt(), target.values);
            }
        }
        pyramid
    }

    pub fn octaves(&self) -> usize {
        self.octaves.len()
    }

    pub fn layer(&self, octave: usize, layer: usize) -> View<'_> {
        let octave = &self.octaves[octave];
        Plane::over(&self.values[octave.offset(layer)..octave.offset(layer + 1)], octave.size)
    }

    /// The layer whose σ is nearest to the keypoint's scale, and the keypoint in its pixels.
    pub fn locate(&self, k: Keypoint) -> (View<'_>, Keypoint) {
        let level =
            (INTERVALS as f64 * (k.scale / pixel_size(0) / BASE_SIGMA).log2()).round() as usize;
        let octave = (level.saturating_sub(1) / INTERVALS).min(self.octaves() - 1);
        let layer = (level - octave * INTERVALS).min(LAYERS - 1);
        let pixel = pixel_size(octave);
        let local = Keypoint::new((k.x - ORIGIN) / pixel, (k.y - ORIGIN) / pixel);
        (self.layer(octave, layer), local.with_scale(k.scale / pixel).with_angle(k.angle))
    }

    /// One layer to read and a later one to write, each given as [octave, layer].
    fn pair(&mut self, from: [usize; 2], to: [usize; 2]) -> (View<'_>, Plane<&mut [f32]>) {
        let (source, target) = (&self.octaves[from[0]], &self.octaves[to[0]]);
        let (before, after) = self.values.split_at_mut(target.offset(to[1]));
        (
            Plane::over(&before[source.offset(from[1])..], source.size),
            Plane::over(after, target.size),
        )
    }

    fn start_from(&mut self, picture: View<'_>) {
        // Layer 1 holds the doubled picture until its own turn comes.
        let first = &self.octaves[0];
        let (base, spare) = self.values[first.start..].split_at_mut(storage_len(first.size));
        let mut doubled = Plane::over(spare, first.size);
        double(picture, &mut doubled);
        blur_into(doubled.view(), (BASE_SIGMA.powi(2) - DOUBLED_SIGMA.powi(2)).sqrt(), base);
    }

    fn start_from_previous(&mut self, octave: usize) {
        let (source, mut target) = self.pair([octave - 1, INTERVALS], [octave, 0]);
        for y in 0..target.height {
            let couples = source.row(2 * y).as_chunks::<2>().0;
            for (value, couple) in target.row_mut(y).iter_mut().zip(couples) {
                *value = couple[0];
            }
        }
    }
}

/// Bilinear enlargement by two.
fn double(source: View<'_>, target: &mut Plane<&mut [f32]>) {
    let mix = |near: f32, far: f32| 0.75 * near + 0.25 * far;
    let width = source.width;
    let mut line = vec![0.0; width + 2];
    for y in 0..target.height {
        let far =
            if y % 2 == 0 { (y / 2).saturating_sub(1) } else { (y / 2 + 1).min(source.height - 1) };
        for ((value, &a), &b) in line[1..].iter_mut().zip(source.row(y / 2)).zip(source.row(far)) {
            *value = mix(a, b);
        }
        (line[0], line[width + 1]) = (line[1], line[width]);
        let around = line.iter().zip(&line[1..]).zip(&line[2..]);
        for (couple, ((&left, &centre), &right)) in
            target.row_mut(y).as_chunks_mut().0.iter_mut().zip(around)
        {
            *couple = [mix(centre, left), mix(centre, right)];
        }
    }
}
