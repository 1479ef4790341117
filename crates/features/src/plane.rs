//! One channel of floats, laid out for vector code.

/// The widest vector, in floats. Rows are padded to a multiple of it, and one more follows the
/// last row, so a vector may be read from any pixel on.
pub(crate) const LANES: usize = 16;

/// A grey picture that owns or borrows its storage. The padding holds arbitrary finite values.
#[derive(Clone, Copy)]
pub(crate) struct Plane<S = Vec<f32>> {
    pub width: usize,
    pub height: usize,
    pub stride: usize,
    pub values: S,
}

/// A borrowed plane.
pub(crate) type View<'a> = Plane<&'a [f32]>;

/// How many floats a plane of this size takes.
pub(crate) fn storage_len([width, height]: [usize; 2]) -> usize {
    width.next_multiple_of(LANES) * height + LANES
}

impl Plane {
    pub fn zeros(size: [usize; 2]) -> Self {
        Self::over(vec![0.0; storage_len(size)], size)
    }
}

impl<S: AsRef<[f32]>> Plane<S> {
    /// A plane in `values`, which holds at least [`storage_len`] floats.
    pub fn over(values: S, [width, height]: [usize; 2]) -> Self {
        Self { width, height, stride: width.next_multiple_of(LANES), values }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    pub fn view(&self) -> View<'_> {
        Plane::over(self.values.as_ref(), self.size())
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values.as_ref()[y * self.stride..][..self.width]
    }

    #[inline(always)]
    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.values.as_ref()[y * self.stride + x]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        (0..self.height).map(|y| self.row(y))
    }
}

impl<S: AsMut<[f32]>> Plane<S> {
    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [f32] {
        &mut self.values.as_mut()[y * self.stride..][..self.width]
    }
}
