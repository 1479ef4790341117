//! The keypoint text files of Lowe's program, COLMAP, VLFeat and the Oxford detectors.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use setkern_geometry::{Constellation, Keypoint};

use super::{SIFT_LENGTH, find_degrees, with_directions_reversed};
use crate::error::quoted;
use crate::numbers::{Numbers, is_number};
use crate::table::{is_spreadsheet_error, words};
use crate::{Error, limits, read_text};

/// The layout of a keypoint text file. It is never guessed: `lowe` and `colmap` look alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeypointFormat {
    /// `N D`, then row, column, scale, counter-clockwise angle and descriptor, over any lines.
    Lowe,
    /// `N D`, then lines of x, y, scale, angle and descriptor. The first pixel is at (0.5, 0.5).
    Colmap,
    /// Lines of x, y, σ, angle and descriptor. SIFT's directions are put in Lowe's order.
    Vlfeat,
    /// `D`, `N`, then lines of u, v, a, b, c and descriptor. The scale is the radius of the circle
    /// with the ellipse's area, and the angle is 0.
    Oxford,
}

impl KeypointFormat {
    /// Every format.
    pub const ALL: &'static [Self] = &[Self::Lowe, Self::Colmap, Self::Vlfeat, Self::Oxford];

    /// The name that `--format` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lowe => "lowe",
            Self::Colmap => "colmap",
            Self::Vlfeat => "vlfeat",
            Self::Oxford => "oxford",
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Lowe => "key",
            Self::Colmap => "txt",
            Self::Vlfeat | Self::Oxford => "sift",
        }
    }

    /// Numbers in a record before its descriptor.
    fn geometry_len(self) -> usize {
        if self == Self::Oxford { 5 } else { 4 }
    }

    fn keypoint(self, record: &[f64]) -> Result<Keypoint, &'static str> {
        let [p, q, scale, angle] = [record[0], record[1], record[2], record[3]];
        Ok(match self {
            Self::Lowe => Keypoint::new(q, p).with_scale(scale).with_angle(-angle),
            Self::Colmap => Keypoint::new(p - 0.5, q - 0.5).with_scale(scale).with_angle(angle),
            Self::Vlfeat => Keypoint::new(p, q).with_scale(scale).with_angle(angle),
            Self::Oxford => match record[2] * record[4] - record[3] * record[3] {
                determinant if determinant > 0.0 => {
                    Keypoint::new(p, q).with_scale(determinant.powf(-0.25))
                }
                _ => return Err("a, b and c do not describe an ellipse; check --format"),
            },
        })
    }
}

impl fmt::Display for KeypointFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for KeypointFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().find(|format| format.name().eq_ignore_ascii_case(name));
        let cause = "is not a keypoint format; use lowe, colmap, vlfeat or oxford";
        found.copied().ok_or_else(|| Error::invalid(quoted(name), cause))
    }
}

/// Reads one keypoint text file and converts it to [`Keypoint`]'s conventions.
pub fn read_keypoint_text(
    path: impl AsRef<Path>,
    format: KeypointFormat,
) -> Result<Constellation, Error> {
    let path = path.as_ref();
    let text = read_text(path)?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !is_blank_or_comment(line));
    let titles = lines.clone().position(|(_, line)| !is_title(line)).unwrap_or(0);
    let mut lines = lines.skip(titles);
    let (promised, dim) = match format {
        KeypointFormat::Vlfeat => match lines.clone().next() {
            Some((_, line)) => (None, words(line).count().saturating_sub(4)),
            None => return Ok(Constellation::empty(SIFT_LENGTH)),
        },
        _ => read_header(path, format, &mut lines).map(|(points, dim)| (Some(points), dim))?,
    };
    let points = promised.unwrap_or_else(|| lines.clone().count());
    limits::check(path.display(), "points in a set", points as u64, limits::POINTS_PER_SET)?;
    limits::check(path.display(), "values in a descriptor", dim as u64, limits::DESCRIPTOR_LENGTH)?;
    let no_descriptors = || {
        let cause = format!(
            "as a {format} file it has keypoints but no descriptors; compute them first \
             (Oxford's tool is compute_descriptors), or check --format"
        );
        Error::in_file(path, cause)
    };
    if dim == 0 && points > 0 {
        return Err(no_descriptors());
    }

    let record_len = format.geometry_len() + dim;
    let (mut keypoints, mut descriptors, mut record) = (Vec::new(), Vec::new(), Vec::new());
    let mut numbers = Numbers::new(path);
    let mut cells = Vec::new();
    for (number, line) in lines {
        let at_line = |cause: String| Error::at_line(path, number, cause);
        cells.clear();
        cells.extend(words(line));
        let found = cells.len();
        if format == KeypointFormat::Oxford && dim == 1 && found == 5 {
            return Err(no_descriptors());
        }
        if format != KeypointFormat::Lowe && found != record_len {
            return Err(at_line(format!(
                "has {found} values, but a {format} record with a descriptor of length {dim} has \
                 {record_len}; descriptors must be of equal length, or --format is wrong"
            )));
        }
        for word in &cells {
            if keypoints.len() == points {
                return Err(at_line(format!(
                    "goes on past the {points} points with descriptors of length {dim} that the \
                     header promises"
                )));
            }
            record.push(numbers.single(word, number)?);
            if record.len() == record_len {
                keypoints.push(format.keypoint(&record).map_err(|cause| at_line(cause.into()))?);
                descriptors.extend(record.drain(..).skip(format.geometry_len()).map(|v| v as f32));
            }
        }
    }
    numbers.finish()?;
    if keypoints.len() < points {
        let cause = format!(
            "its header promises {points} points with descriptors of length {dim}, but it holds \
             only {}; it is truncated, or --format is wrong",
            keypoints.len()
        );
        return Err(Error::in_file(path, cause));
    }
    if let Some((point, cause)) = find_degrees(keypoints.iter().map(|k| k.angle)) {
        return Err(Error::in_file(path, format_args!("point {point} {cause}")));
    }
    let set = Constellation::new(keypoints, descriptors, dim);
    let set = set.map_err(|cause| Error::in_file(path, cause))?;
    Ok(if format == KeypointFormat::Vlfeat { with_directions_reversed(set) } else { set })
}

fn is_blank_or_comment(line: &str) -> bool {
    words(line).next().is_none_or(|word| word.starts_with('#') && !is_spreadsheet_error(word))
}

/// A record with a faulty value must not pass for one.
fn is_title(line: &str) -> bool {
    words(line).all(|word| word.starts_with(char::is_alphabetic) && !is_number(word))
}

/// The number of points and the length of a descriptor.
fn read_header<'a>(
    path: &Path,
    format: KeypointFormat,
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<(usize, usize), Error> {
    let is_oxford = format == KeypointFormat::Oxford;
    let header = lines.take(if is_oxford { 2 } else { 1 });
    let count = |word: &str| {
        word.parse::<f64>().ok().filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| n as usize)
    };
    let counts: Vec<_> = header.flat_map(|(_, line)| words(line)).map(count).collect();
    match counts[..] {
        [Some(dim), Some(points)] if is_oxford => Ok((points, dim)),
        [Some(points), Some(dim)] => Ok((points, dim)),
        _ => {
            let expected = match is_oxford {
                true => "a line with the descriptor length and a line with the number of points",
                false => "a line with the number of points and the descriptor length",
            };
            Err(Error::in_file(
                path,
                format!("a {format} file starts with {expected}; check --format"),
            ))
        }
    }
}
