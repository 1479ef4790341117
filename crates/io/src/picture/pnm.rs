//! The one check that PNM files allow.

use image::codecs::pnm::{PnmDecoder, PnmSubtype, SampleEncoding};

/// Binary PNM has no checksum: its length is the only sign that its pixels have shifted.
pub(super) fn check_length(bytes: &[u8]) -> Result<(), String> {
    let (raster, header) = PnmDecoder::new(bytes).map_err(|e| e.to_string())?.into_inner();
    let (width, height) = (u64::from(header.width()), u64::from(header.height()));
    let sample = if header.maximal_sample() > 255 { 2 } else { 1 };
    let expected = match header.subtype() {
        PnmSubtype::Bitmap(SampleEncoding::Binary) => width.div_ceil(8) * height,
        PnmSubtype::Graymap(SampleEncoding::Binary) => width * height * sample,
        PnmSubtype::Pixmap(SampleEncoding::Binary) => width * height * sample * 3,
        _ if (raster.len() as u64) < width * height => width * height,
        _ => return Ok(()),
    };
    let Some(extra) = raster.get(expected as usize..) else {
        return Err(format!("the header promises {expected} bytes but {} follow", raster.len()));
    };
    let header_ends_in_cr = bytes[..bytes.len() - raster.len()].ends_with(b"\r");
    // Some writers end the file with a line break, or go on with a second image.
    let harmless = extra == b"\n" && !raster.ends_with(b"\r\n") || extra.starts_with(&bytes[..2]);
    if extra.is_empty() || harmless && !header_ends_in_cr {
        return Ok(());
    }
    Err(format!(
        "it is {} bytes longer than its header says, as after a CRLF line-ending conversion; \
         copy it again in binary mode",
        extra.len()
    ))
}
