//! Telling a figure from its ground by grey level.

use crate::plane::View;

/// The share of the variance that the split must explain in a plain picture.
const SEPARATION: f64 = 0.75;
/// The share of the ground that must lie close to its median in a plain picture.
const EVENNESS: f64 = 0.8;
/// "Close", as a share of the difference between the means of figure and ground.
const CLOSE: f64 = 0.1;

/// A split of the grey levels in two.
pub(super) struct Silhouette {
    /// Halfway between the two parts' means.
    pub level: f32,
    /// 1 if the figure is the brighter part, −1 if it is the darker.
    pub polarity: f32,
    /// Whether this is a distinct figure on an even ground, and not a photograph of a scene.
    pub is_plain: bool,
}

impl Silhouette {
    /// Otsu's split, or none if the picture has one grey level.
    pub fn of(picture: View<'_>) -> Option<Self> {
        let mut histogram = [0.0; 256];
        for row in picture.rows() {
            // Runs spare a plain ground from adding to one counter pixel after pixel.
            for run in row.chunk_by(|a, b| a == b) {
                histogram[usize::from((run[0] + 0.5) as u8)] += run.len() as f64;
            }
        }
        let moment = |power| (0..256).map(|i| histogram[i] * (i as f64).powi(power)).sum::<f64>();
        let (count, sum) = (moment(0), moment(1));
        let variance = moment(2) / count - (sum / count).powi(2);

        let (mut dark, mut dark_sum) = (0.0, 0.0);
        let mut best = (0.0, 0, [0.0; 2]);
        for (grey, pixels) in histogram.iter().enumerate() {
            dark += pixels;
            dark_sum += pixels * grey as f64;
            if dark > 0.0 && dark < count {
                let means = [dark_sum / dark, (sum - dark_sum) / (count - dark)];
                let between = dark * (count - dark) * ((means[1] - means[0]) / count).powi(2);
                if between > best.0 {
                    best = (between, grey + 1, means);
                }
            }
        }
        let (between, first_bright, [low, high]) = best;
        if between == 0.0 {
            return None;
        }

        let level = ((low + high) / 2.0) as f32;
        let (darker, brighter) = histogram.split_at(first_bright);
        let ground_is_dark = match border_balance(picture, level) {
            0 => 2.0 * darker.iter().sum::<f64>() >= count,
            balance => balance < 0,
        };
        let ground = if ground_is_dark { darker } else { brighter };
        let is_plain =
            between >= SEPARATION * variance && evenness(ground, CLOSE * (high - low)) >= EVENNESS;
        Some(Self { level, polarity: if ground_is_dark { 1.0 } else { -1.0 }, is_plain })
    }
}

/// The border's bright pixels less its dark ones.
fn border_balance(picture: View<'_>, level: f32) -> isize {
    let sides = picture.rows().flat_map(|row| [&row[0], &row[row.len() - 1]]);
    let border = sides.chain(picture.row(0)).chain(picture.row(picture.height - 1));
    border.map(|&grey| if grey > level { 1 } else { -1 }).sum()
}

/// The share of a histogram within `close` of its median.
fn evenness(histogram: &[f64], close: f64) -> f64 {
    let total: f64 = histogram.iter().sum();
    let mut below = 0.0;
    let median = histogram.iter().take_while(|&&pixels| {
        below += pixels;
        2.0 * below < total
    });
    let median = median.count();
    let near =
        histogram.iter().enumerate().filter(|(grey, _)| grey.abs_diff(median) as f64 <= close);
    near.map(|(_, pixels)| pixels).sum::<f64>() / total
}
