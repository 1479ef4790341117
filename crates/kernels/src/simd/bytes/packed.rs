//! Points as 8-bit vectors, laid out for dot products with 16 points at once.

use std::sync::OnceLock;

/// Points in a panel.
pub(crate) const PANEL: usize = 16;

/// The largest remainder. It also fills the last panel, where it makes every term zero.
pub(crate) const FAR: u32 = 1 << 29;

/// Four consecutive values of each point of a panel: one cache line.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C, align(64))]
pub(super) struct Line(pub(super) [[i8; 4]; PANEL]);

/// What a panel's points add to an exponent, whoever they are compared with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Biases {
    /// −h, for the h of the [module](super).
    pub(super) plain: [i32; PANEL],
    /// −h − 128 Σq, which undoes a shift of the other point's values to unsigned bytes.
    pub(super) shifted: [i32; PANEL],
}

/// Points, each a vector q of integers from −127 to 127 and a remainder from 0 to [`FAR`].
#[derive(Debug, Clone)]
pub(crate) struct Packed {
    len: usize,
    /// Lines in a panel.
    depth: usize,
    pub(super) lines: Vec<Line>,
    shifted: OnceLock<Vec<Line>>,
    pub(super) biases: Vec<Biases>,
}

impl PartialEq for Packed {
    fn eq(&self, other: &Self) -> bool {
        let shape = |points: &Self| (points.len, points.depth);
        shape(self) == shape(other) && self.lines == other.lines && self.biases == other.biases
    }
}

fn half_square(vector: impl Iterator<Item = i8>) -> u32 {
    vector.map(|value| u32::from(value.unsigned_abs()).pow(2)).sum::<u32>().div_ceil(2)
}

impl Packed {
    /// The most values in a vector. It keeps every exponent within 32 bits.
    pub(crate) const MAX_WIDTH: usize = 1024;

    /// `vectors` has a row for each remainder, of a `width` that is a positive multiple of 4.
    pub(crate) fn new(vectors: &[i8], width: usize, remainders: &[u32]) -> Self {
        let len = remainders.len();
        let depth = width / 4;
        let far = [-(FAR as i32); PANEL];
        let mut lines = vec![Line::default(); len.div_ceil(PANEL) * depth];
        let mut biases = vec![Biases { plain: far, shifted: far }; len.div_ceil(PANEL)];
        for (point, (vector, remainder)) in vectors.chunks_exact(width).zip(remainders).enumerate()
        {
            let (panel, place) = (point / PANEL, point % PANEL);
            for (line, &quad) in lines[panel * depth..].iter_mut().zip(vector.as_chunks().0) {
                line.0[place] = quad;
            }
            let plain = -((half_square(vector.iter().copied()) + remainder) as i32);
            let sum: i32 = vector.iter().map(|&value| i32::from(value)).sum();
            biases[panel].plain[place] = plain;
            biases[panel].shifted[place] = plain - 128 * sum;
        }
        Self { len, depth, lines, shifted: OnceLock::new(), biases }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn width(&self) -> usize {
        4 * self.depth
    }

    /// The bytes that it takes, once it has been [shifted](Self::shifted) too.
    pub(crate) fn bytes(&self) -> usize {
        2 * size_of_val(&self.lines[..]) + size_of_val(&self.biases[..])
    }

    /// The bytes that each further point of `width` values takes.
    pub(crate) fn bytes_per_point(width: usize) -> usize {
        2 * width + size_of::<Biases>() / PANEL
    }

    pub(crate) fn vector(&self, point: usize) -> impl Iterator<Item = i8> {
        self.panel(point / PANEL).iter().flat_map(move |line| line.0[point % PANEL])
    }

    pub(crate) fn remainder(&self, point: usize) -> u32 {
        self.biases[point / PANEL].plain[point % PANEL].unsigned_abs()
            - half_square(self.vector(point))
    }

    /// The lines with 128 added to each value, to be read as unsigned bytes. They are kept, since
    /// shifting them for each pair of sets takes a tenth of the time.
    pub(super) fn shifted(&self) -> &[Line] {
        let shift = |line: &Line| Line(line.0.map(|quad| quad.map(|value| value ^ i8::MIN)));
        self.shifted.get_or_init(|| self.lines.iter().map(shift).collect())
    }

    #[inline(always)]
    pub(super) fn panel(&self, index: usize) -> &[Line] {
        &self.lines[index * self.depth..][..self.depth]
    }
}
