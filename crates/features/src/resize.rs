//! Separable resampling. Both pictures cover the same rectangle, so the centre of new pixel i lies
//! at (i + ½) · old / new − ½ in the old one.

/// Where a coordinate on an axis of `from` pixels lies when the axis has `to` pixels.
pub(crate) fn rescale(coordinate: f64, from: usize, to: usize) -> f64 {
    if from == to { coordinate } else { (coordinate + 0.5) * to as f64 / from as f64 - 0.5 }
}

/// Hands each row of the resampled picture to `sink`, as interleaved values from 0 to 255.
pub(crate) fn resample(
    bytes: &[u8],
    channels: usize,
    from: [usize; 2],
    to: [usize; 2],
    mut sink: impl FnMut(usize, &[f32]),
) {
    let (across, down) = (Taps::new(from[0], to[0]), Taps::new(from[1], to[1]));
    let mut blend = vec![0.0; from[0] * channels];
    let mut row = vec![0.0; to[0] * channels];
    for (y, taps) in down.iter().enumerate() {
        blend.fill(0.0);
        for &(source, weight) in taps {
            let source = &bytes[source * blend.len()..][..blend.len()];
            for (sum, &byte) in blend.iter_mut().zip(source) {
                *sum += weight * f32::from(byte);
            }
        }
        if from == to {
            sink(y, &blend);
            continue;
        }
        for (pixel, taps) in row.chunks_exact_mut(channels).zip(across.iter()) {
            for (channel, value) in pixel.iter_mut().enumerate() {
                let sum: f32 = taps.iter().map(|&(x, w)| w * blend[x * channels + channel]).sum();
                *value = sum.clamp(0.0, 255.0);
            }
        }
        sink(y, &row);
    }
}

/// For each new pixel of one axis, the old pixels that it mixes and their weights.
struct Taps {
    offsets: Vec<usize>,
    taps: Vec<(usize, f32)>,
}

impl Taps {
    fn new(from: usize, to: usize) -> Self {
        let (mut offsets, mut taps) = (vec![0], Vec::new());
        for i in 0..to {
            if to <= from {
                // Lengths in units of 1/to of an old pixel are whole numbers.
                let (from, to, i) = (from as u64, to as u64, i as u64);
                let (start, end) = (i * from, (i + 1) * from);
                taps.extend((start / to..end.div_ceil(to)).map(|old| {
                    let overlap = end.min((old + 1) * to) - start.max(old * to);
                    (old as usize, (overlap as f64 / from as f64) as f32)
                }));
            } else {
                let centre = rescale(i as f64, to, from);
                taps.extend([-1.0, 0.0, 1.0, 2.0].map(|offset| {
                    let old = centre.floor() + offset;
                    ((old as usize).min(from - 1), catmull_rom((old - centre).abs()) as f32)
                }));
            }
            offsets.push(taps.len());
        }
        Self { offsets, taps }
    }

    fn iter(&self) -> impl Iterator<Item = &[(usize, f32)]> {
        self.offsets.windows(2).map(|span| &self.taps[span[0]..span[1]])
    }
}

fn catmull_rom(t: f64) -> f64 {
    if t < 1.0 { (1.5 * t - 2.5) * t * t + 1.0 } else { ((-0.5 * t + 2.5) * t - 4.0) * t + 2.0 }
}
