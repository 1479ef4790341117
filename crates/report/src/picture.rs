//! Encoded pictures, embedded as data URIs.

use std::{fmt, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::error::{Error, require};
use crate::markup::Rect;

/// Asks for square pixels, in both the SVG 1.1 and the CSS spelling.
pub(crate) const CRISP: &str =
    r#" image-rendering="optimizeSpeed" style="image-rendering:pixelated""#;

/// A PNG or JPEG picture. It is embedded as it is, so shrink it first. Clones share the bytes.
///
/// ```
/// use setkern_report::{KeypointFigure, Picture, Point, Scene};
///
/// # let mut bytes = Vec::new();
/// # png::Encoder::new(&mut bytes, 2, 2).write_header()?.write_image_data(&[0, 80, 160, 240])?;
/// // `bytes` are those of a PNG file of 2 × 2 pixels.
/// let scene = Scene::new("tiny.png", vec![Point::new(0.0, 1.0)], Some(Picture::new(bytes, 2, 2)?));
/// assert!(KeypointFigure::new(scene, None).to_svg()?.contains("data:image/png;base64,"));
///
/// assert!(Picture::new(b"GIF89a".to_vec(), 2, 2).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`new`](Self::new) gives its errors. The picture is never decoded, and takes four thirds of its
/// bytes in the output.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Picture {
    bytes: Arc<[u8]>,
    format: &'static str,
    size: (u32, u32),
    original: (u32, u32),
}

impl Picture {
    /// A picture from the bytes of a PNG or JPEG file of `width` × `height` pixels.
    ///
    /// # Errors
    /// If the bytes start as neither format does, or a side is 0.
    pub fn new(bytes: impl Into<Arc<[u8]>>, width: u32, height: u32) -> Result<Self, Error> {
        let bytes = bytes.into();
        let png = bytes.starts_with(b"\x89PNG\r\n\x1a\n");
        require(png || bytes.starts_with(b"\xff\xd8\xff"), "a picture", "a PNG or JPEG file")?;
        let format = if png { "png" } else { "jpeg" };
        let size = (width, height);
        Self { bytes, format, size, original: size }.with_original_size(width, height)
    }

    /// Marks this as a resized copy of a `width` × `height` picture, in whose pixels the points lie.
    ///
    /// # Errors
    /// If a side is 0.
    pub fn with_original_size(mut self, width: u32, height: u32) -> Result<Self, Error> {
        require(width > 0 && height > 0, "a picture's size", "at least 1 × 1")?;
        self.original = (width, height);
        Ok(self)
    }

    /// What the picture covers in the points' coordinates, where pixel centres are at integers.
    pub(crate) fn extent(&self) -> Rect {
        Rect::new(-0.5, -0.5, self.original.0.into(), self.original.1.into())
    }

    pub(crate) fn encoded_len(&self) -> usize {
        self.bytes.len()
    }

    /// An `<image>` that fills the unit square, for `<use>` to place at about `shown_width` pixels.
    pub(crate) fn definition(&self, id: &str, shown_width: f64) -> String {
        let crisp = if shown_width >= 2.5 * f64::from(self.size.0) { CRISP } else { "" };
        let uri = data_uri(self.format, &self.bytes);
        format!(
            r#"<image id="{id}" width="1" height="1" preserveAspectRatio="none"{crisp} href="{uri}"/>"#
        )
    }

    /// A name that depends on the bytes alone, so that figures can share a page.
    pub(crate) fn id(&self) -> String {
        let fnv = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        format!("p{:x}", self.bytes.iter().fold(0xcbf2_9ce4_8422_2325, fnv))
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Picture")
            .field("format", &self.format)
            .field("size", &self.size)
            .field("original", &self.original)
            .finish_non_exhaustive()
    }
}

/// Shows the picture defined as `id` in `area`.
pub(crate) fn placed(id: &str, area: Rect) -> String {
    let Rect { x, y, width, height } = area;
    format!(r##"<use href="#{id}" transform="matrix({width:.2} 0 0 {height:.2} {x:.2} {y:.2})"/>"##)
}

pub(crate) fn data_uri(format: &str, bytes: &[u8]) -> String {
    format!("data:image/{format};base64,{}", STANDARD.encode(bytes))
}
