//! NumPy arrays of numbers or strings, in any byte order and layout.

use std::fmt::Display;
use std::io::{self, BufWriter, Read, Write};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use crate::{Error, brief, limits};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own limit.
const HEADER_BYTES: u64 = 10_000;

/// An array whose header has been read and checked against the size of its file.
pub(crate) struct Array<R> {
    place: String,
    shape: Vec<usize>,
    fortran_order: bool,
    kind: TypeChar,
    big_endian: bool,
    /// Bytes in one value.
    width: usize,
    reader: R,
}

impl<R: Read> Array<R> {
    /// `size` is the most bytes that `reader` can give.
    pub(crate) fn open(place: String, mut reader: R, size: u64) -> Result<Self, Error> {
        let header = read_header(&place, &mut reader)?;
        let invalid = |cause: &str| Error::invalid(&place, cause);
        if header.uses_pickled_array() {
            return Err(invalid(
                "holds pickled Python objects, which are never loaded; save numbers or plain \
                 strings, as with numpy.array(values, dtype=str)",
            ));
        }
        let DType::Plain(dtype) = header.dtype() else {
            return Err(invalid("is a structured array; save a plain one"));
        };
        let (kind, width) = (dtype.type_char(), dtype.num_bytes().unwrap_or(0));
        if !matches!(
            (kind, width),
            (TypeChar::Bool, 1)
                | (TypeChar::Int | TypeChar::Uint, 1 | 2 | 4 | 8)
                | (TypeChar::Float, 2 | 4 | 8)
                | (TypeChar::ByteStr | TypeChar::UnicodeStr, 1..)
        ) {
            return Err(invalid(&format!("has dtype {dtype}; convert it with .astype(float)")));
        }
        let shape: Vec<_> = header.shape().iter().map(|&n| n as usize).collect();
        let bytes = header.len().saturating_mul(width as u64);
        if bytes > size {
            return Err(invalid(&format!(
                "its header promises shape {shape:?}, {bytes} bytes, but the file holds only \
                 {size}; it is truncated or damaged"
            )));
        }
        let fortran_order = header.order() == Order::Fortran;
        let big_endian = dtype.endianness() == Endianness::Big;
        Ok(Self { place, shape, fortran_order, kind, big_endian, width, reader })
    }

    pub(crate) fn place(&self) -> &str {
        &self.place
    }

    pub(crate) fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub(crate) fn is_text(&self) -> bool {
        matches!(self.kind, TypeChar::ByteStr | TypeChar::UnicodeStr)
    }

    fn invalid(&self, cause: impl Display) -> Error {
        Error::invalid(&self.place, cause)
    }

    pub(crate) fn wrong_shape(&self, expected: impl Display) -> Error {
        self.invalid(format_args!("has shape {:?}, but {expected} is expected", self.shape))
    }

    /// The values of an array of at most two axes, row after row.
    pub(crate) fn numbers<T: Copy>(mut self, cast: impl Fn(f64) -> T) -> Result<Vec<T>, Error> {
        if self.is_text() {
            return Err(self.invalid("holds strings, but numbers are expected"));
        }
        let len = self.len();
        let mut values = limits::reserve(&self.place, len as u64)?;
        let (kind, big_endian) = (self.kind, self.big_endian);
        let number = |bytes: &[u8]| cast(number(kind, big_endian, bytes));
        match self.shape[..] {
            [rows, columns] if self.fortran_order => {
                values.resize(len, cast(0.0));
                self.for_each(|at, bytes| values[at % rows * columns + at / rows] = number(bytes))?;
            }
            _ => self.for_each(|_, bytes| values.push(number(bytes)))?,
        }
        Ok(values)
    }

    /// The values of a vector as text, with whole numbers written as integers.
    pub(crate) fn strings(mut self) -> Result<Vec<String>, Error> {
        let mut values = limits::reserve(&self.place, self.len() as u64)?;
        let (kind, big_endian) = (self.kind, self.big_endian);
        let mut undecodable = None;
        self.for_each(|at, bytes| {
            if kind == TypeChar::ByteStr && str::from_utf8(bytes).is_err() {
                undecodable.get_or_insert(at);
            }
            let mut text: String = match kind {
                TypeChar::ByteStr => String::from_utf8_lossy(bytes).into(),
                TypeChar::UnicodeStr => bytes
                    .chunks_exact(4)
                    .map(|unit| char::from_u32(bits(big_endian, unit) as u32))
                    .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
                    .collect(),
                TypeChar::Int => signed(big_endian, bytes).to_string(),
                TypeChar::Uint => bits(big_endian, bytes).to_string(),
                _ => brief(number(kind, big_endian, bytes) + 0.0),
            };
            text.truncate(text.trim_end_matches('\0').len());
            values.push(text);
        })?;
        let Some(at) = undecodable else { return Ok(values) };
        Err(self.invalid(format_args!(
            "string {at} is not UTF-8; decode the array before saving it, with numpy.char.decode"
        )))
    }

    fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Visits the bytes of each value in the order of the file.
    fn for_each(&mut self, mut visit: impl FnMut(usize, &[u8])) -> Result<(), Error> {
        let (len, width) = (self.len(), self.width);
        let step = ((1 << 16) / width).max(1);
        let mut buffer = vec![0; step.min(len) * width];
        for start in (0..len).step_by(step) {
            let chunk = &mut buffer[..step.min(len - start) * width];
            self.reader.read_exact(chunk).map_err(|error| damaged(&self.place, error))?;
            chunk.chunks_exact(width).enumerate().for_each(|(at, bytes)| visit(start + at, bytes));
        }
        // Reading past the end makes a zip archive verify its checksum.
        self.reader.read(&mut [0]).map(drop).map_err(|error| damaged(&self.place, error))
    }
}

fn damaged(place: &str, error: impl Display) -> Error {
    Error::invalid(place, format_args!("is truncated or damaged ({error})"))
}

/// npyz trusts the header's length and shape, so both are checked before it sees them.
fn read_header(place: &str, reader: &mut impl Read) -> Result<NpyHeader, Error> {
    let mut bytes = Vec::new();
    let mut read = |bytes: &mut Vec<u8>, count: u64| {
        reader.by_ref().take(count).read_to_end(bytes).map_err(|error| damaged(place, error))
    };
    if read(&mut bytes, 8)? < 8 || !bytes.starts_with(MAGIC) {
        return Err(Error::invalid(place, "is not a .npy array; write it with numpy.save"));
    }
    let length_bytes = if bytes[6] == 1 { 2 } else { 4 };
    read(&mut bytes, length_bytes)?;
    let (length, start) = (bits(false, &bytes[8..]), bytes.len());
    limits::check(place, "header bytes", length, HEADER_BYTES)?;
    read(&mut bytes, length)?;

    // Python 2 wrote a shape of long integers as `(2L, 3L)`.
    for at in start + 1..bytes.len() {
        if bytes[at] == b'L' && bytes[at - 1].is_ascii_digit() {
            bytes[at] = b' ';
        }
    }
    let text = String::from_utf8_lossy(&bytes[start..]);
    if text.matches(['(', '[', '{']).count() > 2 {
        return Err(Error::invalid(place, "is a structured array; save a plain one"));
    }
    let sizes = text.split(['(', '[']).nth(1).and_then(|rest| rest.split([')', ']']).next());
    let mut count = 1u64;
    for size in sizes.unwrap_or("").split(',').map(str::trim).filter(|size| !size.is_empty()) {
        let size: u64 = size.parse().map_err(|_| damaged(place, "its shape cannot be read"))?;
        count = count.saturating_mul(size.max(1));
    }
    limits::check(place, "values", count, limits::ARRAY_VALUES)?;
    NpyHeader::from_reader(bytes.as_slice())
        .map_err(|_| damaged(place, "its header cannot be read"))
}

#[inline]
fn bits(big_endian: bool, bytes: &[u8]) -> u64 {
    let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    if big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
}

#[inline]
fn signed(big_endian: bool, bytes: &[u8]) -> i64 {
    let unused = 64 - 8 * bytes.len();
    (bits(big_endian, bytes) << unused) as i64 >> unused
}

#[inline]
fn number(kind: TypeChar, big_endian: bool, bytes: &[u8]) -> f64 {
    match (kind, bytes.len()) {
        (TypeChar::Float, 2) => half::f16::from_bits(bits(big_endian, bytes) as u16).into(),
        (TypeChar::Float, 4) => f32::from_bits(bits(big_endian, bytes) as u32).into(),
        (TypeChar::Float, _) => f64::from_bits(bits(big_endian, bytes)),
        (TypeChar::Int, _) => signed(big_endian, bytes) as f64,
        _ => bits(big_endian, bytes) as f64,
    }
}

/// Writes `values`, row after row, as an array of a NumPy type such as `<f8`.
pub(crate) fn write<T: npyz::Serialize>(
    sink: impl Write,
    dtype: &str,
    shape: &[usize],
    values: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let dtype = DType::Plain(dtype.parse().map_err(io::Error::other)?);
    let shape: Vec<_> = shape.iter().map(|&n| n as u64).collect();
    let sink = BufWriter::with_capacity(1 << 16, sink);
    let mut array = WriteOptions::new().dtype(dtype).shape(&shape).writer(sink).begin_nd()?;
    array.extend(values)?;
    array.finish()
}

pub(crate) fn write_strings(sink: impl Write, values: &[impl AsRef<str>]) -> io::Result<()> {
    let values = values.iter().map(AsRef::as_ref);
    let longest = values.clone().map(|text| text.chars().count()).fold(1, usize::max);
    write(sink, &format!("<U{longest}"), &[values.len()], values)
}
