//! Samples as a file holds them, and their reduction to an opaque 8-bit picture.

use image::DynamicImage;

use super::{Background, Losses, Picture, PictureOptions, PixelRange};
use crate::Error;

/// Interleaved grey or RGB samples, each pixel's followed by its alpha if `channels` is even.
pub(super) struct Raster {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) channels: usize,
    pub(super) samples: Samples,
    /// Whether the colours have been multiplied by alpha.
    pub(super) is_premultiplied: bool,
}

pub(super) enum Samples {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    /// Of any other type, with the value that it has for white.
    Reals(Vec<f32>, f32),
}

impl From<DynamicImage> for Raster {
    fn from(image: DynamicImage) -> Self {
        let [width, height] = [image.width(), image.height()].map(|side| side as usize);
        let channels = image.color().channel_count();
        let samples = match image.color().bytes_per_pixel() / channels {
            1 => Samples::Bytes(image.into_bytes()),
            2 => Samples::Words(bytemuck::pod_collect_to_vec(image.as_bytes())),
            _ => Samples::Reals(bytemuck::pod_collect_to_vec(image.as_bytes()), 1.0),
        };
        Self { width, height, channels: channels.into(), samples, is_premultiplied: false }
    }
}

impl Raster {
    pub(super) fn flatten(self, options: &PictureOptions) -> Result<(Picture, Losses), Error> {
        let Self { width, height, channels, samples, is_premultiplied } = self;
        let layout = Layout { channels, is_premultiplied };
        let range = options.pixel_range;
        let (mut pixels, doubt) = match samples {
            Samples::Bytes(bytes) if range == Some(PixelRange::OWN) => {
                layout.reduce(&bytes, 255.0, range)
            }
            Samples::Bytes(bytes) => {
                let doubt = layout.faint_bytes(&bytes);
                (bytes, doubt)
            }
            Samples::Words(words) => layout.reduce(&words, u16::MAX.into(), range),
            Samples::Reals(reals, white) => layout.reduce(&reals, white, range),
        };
        let mut losses = Losses { range: doubt.filter(|_| range.is_none()), ..Losses::default() };
        if layout.colours() < channels {
            let over = |background| layout.over(&pixels, background);
            let opaque = over(options.background.unwrap_or(Background::White));
            let alphas = || pixels.iter().skip(channels - 1).step_by(channels);
            if options.background.is_none() && alphas().any(|&alpha| alpha < 255) {
                let contrast = |pixels: &[u8]| variance(pixels, layout.colours());
                losses.is_faded = 16.0 * contrast(&opaque) < contrast(&over(Background::Black));
                losses.is_hidden = alphas().all(|&alpha| alpha < 16)
                    && (alphas().any(|&alpha| alpha > 0)
                        || contrast(&over(Background::None)) > 0.0);
                losses.is_faded &= !losses.is_hidden;
            }
            pixels = opaque;
        }
        Ok((Picture::new(width, height, layout.colours(), pixels)?.grey_if_colourless(), losses))
    }
}

#[derive(Clone, Copy)]
struct Layout {
    channels: usize,
    is_premultiplied: bool,
}

impl Layout {
    fn colours(self) -> usize {
        if self.channels < 3 { 1 } else { 3 }
    }

    /// The finite samples other than alpha.
    fn shades<T: Copy + Into<f32>>(self, samples: &[T]) -> impl Iterator<Item = f32> {
        let colours = samples.chunks_exact(self.channels).flat_map(move |p| &p[..self.colours()]);
        colours.map(|&sample| sample.into()).filter(|sample| sample.is_finite())
    }

    /// The smallest and largest shade, if they differ.
    fn extremes<T: Copy + Into<f32>>(self, samples: &[T]) -> Option<[f32; 2]> {
        let widen = |[low, high]: [f32; 2], shade: f32| [low.min(shade), high.max(shade)];
        let [low, high] = self.shades(samples).fold([f32::MAX, f32::MIN], widen);
        (low < high).then_some([low, high])
    }

    /// The extremes of a picture that is all but black, as a mask of zeros and ones is.
    fn faint_bytes(self, bytes: &[u8]) -> Option<[f32; 2]> {
        self.shades(bytes).all(|shade| shade < 16.0).then(|| self.extremes(bytes)).flatten()
    }

    /// The samples in 8 bits, and any [doubt](Self::doubt) of their range.
    fn reduce<T: Copy + Into<f32>>(
        self,
        samples: &[T],
        white: f32,
        range: Option<PixelRange>,
    ) -> (Vec<u8>, Option<[f32; 2]>) {
        let extremes = self.extremes(samples);
        let full = [0.0, f64::from(white)];
        let bounds = match range {
            Some(PixelRange(bounds)) => bounds.or(extremes.map(|own| own.map(f64::from))),
            None => None,
        };
        let bounds = bounds.unwrap_or(full);
        let level = |(channel, &sample): (usize, &T)| {
            let [black, white] = if channel < self.colours() { bounds } else { full };
            let share = (f64::from(sample.into()) - black) / (white - black);
            // `min` makes NaN white, as browsers show it.
            (255.0 * share.min(1.0) as f32).round() as u8
        };
        let levels = (0..self.channels).cycle().zip(samples).map(level).collect();
        (levels, extremes.and_then(|extremes| self.doubt(samples, white, extremes)))
    }

    /// The extremes, if the shades span under a sixteenth of the range from 0 to `white`, or more
    /// than one in twenty lies well outside it, or they keep to its lowest quarter. A few hot pixels
    /// may stand above that.
    fn doubt<T: Copy + Into<f32>>(
        self,
        samples: &[T],
        white: f32,
        [low, high]: [f32; 2],
    ) -> Option<[f32; 2]> {
        let all = samples.len() / self.channels * self.colours();
        let count = |test: &dyn Fn(f32) -> bool| {
            self.shades(samples).filter(|shade| test(shade / white)).count()
        };
        if high < white / 4.0
            || high - low < white / 16.0
            || 20 * count(&|share| !(-0.01..1.01).contains(&share)) > all
        {
            return Some([low, high]);
        }
        let is_dim = 100 * count(&|share| share >= 0.25) < all
            && 2 * count(&|share| share > 0.0 && share < 1.0 / 16.0) > all;
        is_dim.then(|| {
            [low, self.shades(samples).filter(|&shade| shade < white / 4.0).fold(low, f32::max)]
        })
    }

    fn over(self, pixels: &[u8], background: Background) -> Vec<u8> {
        let blend = |value: u8, alpha: u8| {
            let Some(level) = background.level() else { return value };
            let own = u32::from(value) * if self.is_premultiplied { 255 } else { alpha.into() };
            ((own + u32::from(level) * u32::from(255 - alpha) + 127) / 255).min(255) as u8
        };
        let colours = self.colours();
        let pixels = pixels.chunks_exact(self.channels);
        pixels.flat_map(|p| p[..colours].iter().map(|&value| blend(value, p[colours]))).collect()
    }
}

/// Summed over the channels.
fn variance(pixels: &[u8], channels: usize) -> f64 {
    let count = (pixels.len() / channels) as f64;
    let of_channel = |channel: usize| {
        let values = || pixels.iter().skip(channel).step_by(channels).map(|&v| f64::from(v));
        let mean = values().sum::<f64>() / count;
        values().map(|value| (value - mean).powi(2)).sum::<f64>() / count
    };
    (0..channels).map(of_channel).sum()
}
