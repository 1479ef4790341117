//! A TIFF's tags in memory, read or rewritten where the `tiff` crate would refuse or misread them.

use std::io::Cursor;

use tiff::TiffError;
use tiff::decoder::Decoder;
use tiff::tags::{ExtraSamples, PhotometricInterpretation, Tag, Type};

/// The most thumbnails that are passed over before the picture itself.
const MOST_THUMBNAILS: usize = 8;

/// The number of slices in a volume that is stored as one page.
const IMAGE_DEPTH: Tag = Tag::Unknown(32997);

/// What the rewritten file no longer says.
pub(super) struct Adapted {
    /// The colours of a file that is now marked as grey: all the reds, the greens, then the blues.
    pub(super) palette: Option<Vec<u16>>,
    /// Whether the fourth sample of RGB, now marked as alpha, means nothing.
    pub(super) has_padding: bool,
}

/// Whether the first page has several slices.
pub(super) fn is_volume(bytes: &mut [u8]) -> bool {
    let file = File::of(bytes);
    let directory = file.number(file.field(), file.field());
    directory.and_then(|directory| file.get(directory, IMAGE_DEPTH)).is_some_and(|depth| depth > 1)
}

pub(super) fn adapt(bytes: &mut [u8]) -> Result<Adapted, TiffError> {
    let mut decoder = Decoder::new(Cursor::new(&*bytes))?;
    let directory = first_whole_page(&mut decoder)?;
    let colours = decoder.find_tag_unsigned(Tag::PhotometricInterpretation)?;
    let is = |kind: PhotometricInterpretation| colours == Some(kind.to_u16());
    let has_palette = is(PhotometricInterpretation::RGBPalette);
    let palette = has_palette.then(|| decoder.get_tag_u16_vec(Tag::ColorMap)).transpose()?;
    // The decoder drops such a sample before it undoes the predictor, with the wrong stride.
    let has_padding = is(PhotometricInterpretation::RGB)
        && decoder.find_tag_unsigned(Tag::SamplesPerPixel)? == Some(4u16)
        && decoder.find_tag_unsigned_vec(Tag::ExtraSamples)?
            == Some(vec![ExtraSamples::Unspecified.to_u16()]);
    let reversed = reversed_chunks(&mut decoder)?;

    let mut file = File::of(bytes);
    let field = file.field();
    file.put(field, field, directory);
    if has_palette {
        let grey = PhotometricInterpretation::BlackIsZero.to_u16();
        file.set(directory, Tag::PhotometricInterpretation, grey);
    }
    if has_padding {
        file.set(directory, Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16());
    }
    let mut done = 0;
    for (start, length) in reversed {
        let [start, end] =
            [start, start.saturating_add(length)].map(|at| at.clamp(done, file.bytes.len()));
        file.bytes[start..end].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        done = end;
    }
    Ok(Adapted { palette, has_padding })
}

/// Moves on to the first page that is not marked as a thumbnail, if any, and returns its place.
fn first_whole_page(decoder: &mut Decoder<Cursor<&[u8]>>) -> Result<usize, TiffError> {
    for _ in 0..MOST_THUMBNAILS {
        let kind = decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType).ok().flatten();
        if kind.is_none_or(|flags| flags & 1 == 0) || !decoder.more_images() {
            break;
        }
        decoder.next_image()?;
    }
    Ok(decoder.ifd_pointer().map_or(0, |pointer| pointer.0 as usize))
}

/// The starts and lengths of the strips or tiles, in order, if their bytes have the lowest bit
/// first, as those of faxes and scanners do.
fn reversed_chunks(decoder: &mut Decoder<Cursor<&[u8]>>) -> Result<Vec<(usize, usize)>, TiffError> {
    let mut chunks = Vec::new();
    if decoder.find_tag_unsigned(Tag::FillOrder).ok().flatten() == Some(2u16) {
        for tags in
            [[Tag::StripOffsets, Tag::StripByteCounts], [Tag::TileOffsets, Tag::TileByteCounts]]
        {
            let [starts, lengths] = tags.map(|tag| decoder.find_tag_unsigned_vec::<usize>(tag));
            chunks.extend(starts?.into_iter().flatten().zip(lengths?.into_iter().flatten()));
        }
    }
    chunks.sort_unstable();
    Ok(chunks)
}

struct File<'a> {
    bytes: &'a mut [u8],
    is_big_tiff: bool,
}

impl<'a> File<'a> {
    fn of(bytes: &'a mut [u8]) -> Self {
        Self { is_big_tiff: bytes[2..4].contains(&43), bytes }
    }

    /// The bytes in an offset. The header's own offset also starts at this one.
    fn field(&self) -> usize {
        if self.is_big_tiff { 8 } else { 4 }
    }

    fn is_big_endian(&self) -> bool {
        self.bytes[0] == b'M'
    }

    fn number(&self, at: usize, width: usize) -> Option<usize> {
        let digits = self.bytes.get(at..)?.get(..width)?.iter();
        let push = |number: u64, &digit: &u8| number << 8 | u64::from(digit);
        let number =
            if self.is_big_endian() { digits.fold(0, push) } else { digits.rfold(0, push) };
        number.try_into().ok()
    }

    fn put(&mut self, at: usize, width: usize, value: usize) {
        let mut digits = (value as u64).to_le_bytes()[..width].to_vec();
        if self.is_big_endian() {
            digits.reverse();
        }
        self.bytes[at..at + width].copy_from_slice(&digits);
    }

    /// Where a tag's entry starts. A directory is a count and entries, each a tag, a type, a length
    /// and a value.
    fn entry(&self, directory: usize, tag: Tag) -> Option<usize> {
        let width = if self.is_big_tiff { 8 } else { 2 };
        let count = self.number(directory, width)?;
        let size = 4 + 2 * self.field();
        let whole = (directory + width..=self.bytes.len().checked_sub(size)?).step_by(size);
        whole.take(count).find(|&entry| self.number(entry, 2) == Some(tag.to_u16().into()))
    }

    /// The value of a tag that holds one short or long number.
    fn get(&self, directory: usize, tag: Tag) -> Option<usize> {
        let entry = self.entry(directory, tag)?;
        let is_short = self.number(entry + 2, 2) == Some(Type::SHORT.to_u16().into());
        self.number(entry + 4 + self.field(), if is_short { 2 } else { 4 })
    }

    fn set(&mut self, directory: usize, tag: Tag, value: u16) {
        if let Some(entry) = self.entry(directory, tag) {
            self.put(entry + 4 + self.field(), 2, value.into());
        }
    }
}
