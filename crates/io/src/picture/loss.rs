//! Content that pictures may have lost in being read, and the warnings about it.

use crate::error::brief;

/// What one picture may have lost.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Losses {
    /// The smallest and largest sample, if they fill little of their type's range or leave it.
    pub(super) range: Option<[f32; 2]>,
    /// It is light on transparent, and fades into a white background.
    pub(super) is_faded: bool,
    /// It has content, but is transparent everywhere.
    pub(super) is_hidden: bool,
    /// Further pages or slices of its size follow in its file.
    pub(super) is_stack: bool,
}

impl Losses {
    /// One warning for each cause, however many of the named pictures it affects.
    pub(crate) fn warnings(pictures: &[(&str, Self)]) -> Vec<String> {
        let affected = |has: fn(&Self) -> bool| {
            let mut names = pictures.iter().filter(|(_, losses)| has(losses)).map(|(name, _)| name);
            let first = names.next()?;
            Some(match names.count() {
                0 => first.to_string(),
                more => format!("{first} and {more} more"),
            })
        };
        let ranges = pictures.iter().filter_map(|(_, losses)| losses.range);
        let range = ranges.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
        let warnings = [
            affected(|losses| losses.range.is_some()).zip(range).map(range_warning),
            affected(|losses| losses.is_faded).map(|names| {
                format!(
                    "{names}: light content on a transparent background fades when it is laid \
                     over white; give --background black, or white to keep it so"
                )
            }),
            affected(|losses| losses.is_hidden).map(|names| {
                format!(
                    "{names}: every pixel is transparent or nearly so, and the picture is blank; to \
                     leave the alpha channel out, give --background none"
                )
            }),
            affected(|losses| losses.is_stack).map(|names| {
                format!(
                    "{names}: only the first of several pages is read; to use the others, save \
                     each in a file of its own"
                )
            }),
        ];
        warnings.into_iter().flatten().collect()
    }
}

fn range_warning((names, [low, high]): (String, [f32; 2])) -> String {
    let bits = [8, 10, 12, 14, 16].into_iter().find(|bits| high < (1 << bits) as f32);
    let fixed = match bits {
        _ if high >= 256.0 && low > high / 2.0 => {
            format!("--pixel-range {},{}", brief(low), brief(high))
        }
        Some(bits) if low >= 0.0 && high >= 16.0 => {
            format!("--pixel-range 0,{} if this is {bits}-bit data", (1 << bits) - 1)
        }
        _ => "--pixel-range BLACK,WHITE for files of more than 8 bits".into(),
    };
    let [low, high] = [low, high].map(brief);
    format!(
        "{names}: the samples run from {low} to {high}, which does not suit the bit depth of the \
         file, so detail is lost; give {fixed}, or --pixel-range own to stretch each picture"
    )
}
