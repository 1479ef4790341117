//! Points as 8-bit vectors, laid out for dot products with 16 points at once.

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
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Packed {
    len: usize,
    /// Lines in a panel.
    depth: usize,
    lines: Vec<Line>,
    pub(super) biases: Vec<Biases>,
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
        Self { len, depth, lines, biases }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn width(&self) -> usize {
        4 * self.depth
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.lines[..]) + size_of_val(&self.biases[..])
    }

    /// The bytes that each further point of `width` values takes.
    pub(crate) fn bytes_per_point(width: usize) -> usize {
        width + size_of::<Biases>() / PANEL
    }

    pub(crate) fn vector(&self, point: usize) -> impl Iterator<Item = i8> {
        self.panel(point / PANEL).iter().flat_map(move |line| line.0[point % PANEL])
    }

    pub(crate) fn remainder(&self, point: usize) -> u32 {
        self.biases[point / PANEL].plain[point % PANEL].unsigned_abs()
            - half_square(self.vector(point))
    }

    #[inline(always)]
    pub(super) fn panel(&self, index: usize) -> &[Line] {
        &self.lines[index * self.depth..][..self.depth]
    }
}
