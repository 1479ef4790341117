//! The context-free *minor* kernel between points: K⁰ and D for all pairs of two sets.

mod base;
mod descriptor;
mod operand;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use setkern_sparse::Block;

pub use base::{Base, BaseKernel};
pub use descriptor::{DescriptorNorm, Distance};
pub(crate) use operand::Operand;

use crate::error::{Error, Result, expect};
use crate::simd::{self, Float, Overlap};
use crate::{Codebook, Descriptors};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Minor {
    pub(crate) base: Base,
    pub(crate) beta: f64,
    pub(crate) distance: Distance,
    pub(crate) norm: DescriptorNorm,
    pub(crate) codebook: Option<Arc<Codebook>>,
    #[serde(skip)]
    tables: OnceLock<Arc<Tables<f32>>>,
}

/// K⁰ and D between all words of a codebook.
#[derive(Debug, Default)]
pub struct Tables<T> {
    pub(crate) base: Block<T>,
    distance: Block<T>,
}

/// One set's descriptors, ready to be compared.
#[derive(Debug)]
pub enum Points<T> {
    Vectors(Box<Vectors<T>>),
    Words(Vec<u32>, Arc<Tables<T>>),
}

#[derive(Debug)]
pub struct Vectors<T> {
    pub(crate) normalized: Operand<T>,
    /// What the base kernel reads, if not the normalised descriptors.
    special: Option<Operand<T>>,
}

impl<T: Float> Points<T> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Vectors(vectors) => vectors.normalized.rows.rows(),
            Self::Words(words, _) => words.len(),
        }
    }
}

impl Minor {
    pub(crate) fn new(
        base: Base,
        beta: f64,
        distance: Distance,
        norm: DescriptorNorm,
        codebook: Option<Codebook>,
    ) -> Self {
        Self {
            base,
            beta,
            distance,
            norm,
            codebook: codebook.map(Arc::new),
            tables: OnceLock::new(),
        }
    }

    /// Bytes that the prepared descriptors take, in both orientations.
    pub(crate) fn footprint(&self, set: Descriptors<'_>) -> usize {
        let copies = if self.base.follows_from_inner_product() { 2 } else { 4 };
        let per_point =
            if self.codebook.is_some() { 4 } else { 4 * copies * set.dim().next_multiple_of(16) };
        (set.len() + 8) * per_point
    }

    /// Prepares a set for the `f32` path, where a codebook's tables are used.
    pub(crate) fn prepare_fast(&self, set: Descriptors<'_>) -> Result<Points<f32>> {
        let Some(codebook) = &self.codebook else { return self.prepare(set) };
        self.base.check(set)?;
        if self.tables.get().is_none() {
            let words = self.vectors(codebook.words())?;
            let mut tables = Tables::default();
            self.blocks(&words, &words, Some(&mut tables.base), &mut tables.distance)?;
            self.tables.get_or_init(|| Arc::new(tables));
        }
        let tables = self.tables.get().expect("set just above");
        Ok(Points::Words(codebook.assign(set)?, Arc::clone(tables)))
    }

    /// Prepares a set as explicit vectors, quantised if there is a codebook.
    pub(crate) fn prepare<T: Float>(&self, set: Descriptors<'_>) -> Result<Points<T>> {
        match &self.codebook {
            Some(codebook) => {
                self.base.check(set)?;
                self.vectors(Descriptors::new(&codebook.quantize(set)?, set.dim()))
            }
            None => self.vectors(set),
        }
    }

    fn vectors<T: Float>(&self, set: Descriptors<'_>) -> Result<Points<T>> {
        let normalized = Operand::new(self.norm.block(set)?);
        let special = self.base.operand(set, self.norm)?;
        Ok(Points::Vectors(Box::new(Vectors { normalized, special })))
    }

    /// K⁰ between two sets that are compared only once.
    pub(crate) fn between<T: Float>(
        &self,
        a: Descriptors<'_>,
        b: Descriptors<'_>,
    ) -> Result<Block<T>> {
        let mut block = Block::default();
        self.base_block(&self.prepare(a)?, &self.prepare(b)?, &mut block)?;
        Ok(block)
    }

    /// Sets `out` to K⁰, with zero padding.
    pub(crate) fn base_block<T: Float>(
        &self,
        a: &Points<T>,
        b: &Points<T>,
        out: &mut Block<T>,
    ) -> Result<()> {
        let (a, b) = match operands(a, b)? {
            Operands::Vectors(a, b) => (a, b),
            Operands::Words(rows, columns, tables) => {
                gather(&tables.base, rows, columns, 0.0, out);
                return Ok(());
            }
        };
        let (f, g) = (
            a.special.as_ref().unwrap_or(&a.normalized),
            b.special.as_ref().unwrap_or(&b.normalized),
        );
        match &self.base {
            _ if f.rows.rows() == 0 || g.rows.rows() == 0 => {
                out.reshape(f.rows.rows(), g.rows.rows())
            }
            Base::Hi => simd::overlaps(Overlap::Least, &f.rows, g.columns(), out),
            Base::Chi2 => simd::overlaps(Overlap::Harmonic, &f.rows, g.columns(), out),
            Base::Custom(kernel) => base::custom_block(kernel.as_ref(), &f.rows, &g.rows, out)?,
            _ => {
                f.inner_products(g, out);
                self.base_from_inner_products(f, g, out);
            }
        }
        Ok(())
    }

    /// Sets `distance` to D, with infinite padding, and `base` to K⁰, sharing their product.
    pub(crate) fn blocks<T: Float>(
        &self,
        a: &Points<T>,
        b: &Points<T>,
        base: Option<&mut Block<T>>,
        distance: &mut Block<T>,
    ) -> Result<()> {
        match operands(a, b)? {
            Operands::Words(rows, columns, tables) => {
                gather(&tables.distance, rows, columns, f64::INFINITY, distance)
            }
            Operands::Vectors(f, g) => {
                let (f, g) = (&f.normalized, &g.normalized);
                f.inner_products(g, distance);
                if self.base.follows_from_inner_product()
                    && let Some(base) = base
                {
                    base.clone_from(distance);
                    self.base_from_inner_products(f, g, base);
                    f.distances_from_inner_products(g, self.distance, self.beta, distance);
                    return Ok(());
                }
                f.distances_from_inner_products(g, self.distance, self.beta, distance);
            }
        }
        base.map_or(Ok(()), |base| self.base_block(a, b, base))
    }

    fn base_from_inner_products<T: Float>(
        &self,
        f: &Operand<T>,
        g: &Operand<T>,
        block: &mut Block<T>,
    ) {
        match self.base {
            Base::Poly => {
                let one = T::from_f64(1.0);
                for i in 0..block.rows() {
                    block.row_mut(i).iter_mut().for_each(|v| *v = (*v + one) * (*v + one));
                }
            }
            Base::Gaussian => {
                f.distances_from_inner_products(g, self.distance, self.beta, block);
                simd::decay(block, self.beta);
            }
            Base::Ncc => {
                simd::squared_distances(block, &f.squares, &g.squares);
                simd::decay(block, self.beta);
            }
            _ => {}
        }
    }
}

enum Operands<'a, T> {
    Vectors(&'a Vectors<T>, &'a Vectors<T>),
    Words(&'a [u32], &'a [u32], &'a Tables<T>),
}

fn operands<'a, T: Float>(a: &'a Points<T>, b: &'a Points<T>) -> Result<Operands<'a, T>> {
    match (a, b) {
        (Points::Vectors(f), Points::Vectors(g)) => {
            if a.len() > 0 && b.len() > 0 {
                expect(
                    "values in a descriptor",
                    g.normalized.rows.columns(),
                    f.normalized.rows.columns(),
                )?;
            }
            Ok(Operands::Vectors(f, g))
        }
        (Points::Words(rows, tables), Points::Words(columns, same))
            if Arc::ptr_eq(tables, same) =>
        {
            Ok(Operands::Words(rows, columns, tables))
        }
        _ => Err(Error::Unsupported("the two sets were prepared by different kernels")),
    }
}

fn gather<T: Float>(
    table: &Block<T>,
    rows: &[u32],
    columns: &[u32],
    padding: f64,
    out: &mut Block<T>,
) {
    out.reshape(rows.len(), columns.len());
    for (i, &word) in rows.iter().enumerate() {
        let (source, (target, rest)) =
            (table.row(word as usize), out.padded_row_mut(i).split_at_mut(columns.len()));
        for (entry, &other) in target.iter_mut().zip(columns) {
            *entry = source[other as usize];
        }
        rest.fill(T::from_f64(padding));
    }
}
