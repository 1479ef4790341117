//! Dividing a weighted sum of kernel values among the parts, and among an item's points.
//!
//! Most parts are sums over points, K(S, T) = Σ_{x ∈ S} k(x, T), and the cosine only scales that.
//! So Σ_T a_T K(S, T) has a term for each point. Centring subtracts each point's mean value with the
//! references, and adds a constant that belongs to no point. The `brownian` norm is not linear, so
//! there the points share a pair's value in proportion to their k(x, T).

use rayon::prelude::*;
use setkern_kernels::{Gram, GramNorm};

use super::{Matrix, Side, Stripe, normalised};
use crate::error::{Error, Result};
use crate::items::Set;
use crate::stored::PartSets;
use crate::{Combine, Corpus, Fit, Options, Run, Shard, StoredSets};

/// One part's term in a decision value.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Attribution {
    /// The part, as [`Options::part_names`] has it.
    pub part: String,
    /// The whole term.
    pub total: f64,
    /// The term of each point or node. Empty if the part compares whole items.
    pub points: Vec<f64>,
    /// Where each of those points lies. Empty for the nodes of a graph.
    pub places: Vec<[f64; 2]>,
    /// What belongs to no point: the constant of centring, or all of a part without points.
    pub rest: f64,
}

impl Attribution {
    fn whole(part: String, total: f64) -> Self {
        Self { part, total, points: Vec::new(), places: Vec::new(), rest: total }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn reciprocal_root(square: f64) -> f64 {
    if square > 0.0 { square.sqrt().recip() } else { 0.0 }
}

/// One part's values between one item and the stored sets.
struct Row<'a> {
    fit: &'a Fit,
    part: usize,
    set: &'a Set,
    own: f64,
    mean: f64,
    raw: &'a [f64],
    normalised: &'a [f64],
    stored: &'a PartSets,
}

impl Row<'_> {
    /// Σ a_T K(S, T) as factors of the unnormalised values with the stored sets and then with the
    /// references, and a constant.
    fn linear(&self, coefficients: &[f64]) -> (Vec<f64>, f64) {
        let Some(centre) = &self.fit.parts[self.part].centre else {
            let mut constant = 0.0;
            let factor = |((raw, normalised), a): ((&f64, &f64), &f64)| {
                let factor = a * normalised / raw;
                constant += if factor.is_finite() { 0.0 } else { a * normalised };
                if factor.is_finite() { factor } else { 0.0 }
            };
            let factors = self.raw.iter().zip(self.normalised).zip(coefficients).map(factor);
            return (factors.collect(), constant);
        };
        let is_unit = self.fit.part(self.part).gram_norm == Some(GramNorm::CosineCentred);
        let scale = |own: f64| if is_unit { reciprocal_root(own) } else { 1.0 };
        let centred = |own: f64, mean| {
            reciprocal_root(Gram::centred_own_value(own * scale(own).powi(2), mean, centre.mean))
        };
        let mut factors = Vec::new();
        let mut sum = 0.0;
        let mut constant = 0.0;
        for ((&own, &mean), a) in self.stored.own.iter().zip(&self.stored.means).zip(coefficients) {
            let a = a * centred(self.own, self.mean) * centred(own, mean);
            factors.push(a * scale(self.own) * scale(own));
            sum += a;
            constant += a * (centre.mean - mean);
        }
        let references = &centre.references.own;
        let each = -sum * scale(self.own) / references.len() as f64;
        factors.extend(references.iter().map(|&own| each * scale(own)));
        (factors, constant)
    }

    /// `sets` are the stored ones and then the references.
    fn attribute<const N: usize>(
        &self,
        name: &str,
        sets: &[Set],
        coefficients: &[Vec<f64>; N],
    ) -> Result<[Attribution; N], setkern_kernels::Error> {
        let mut terms = coefficients
            .each_ref()
            .map(|a| Attribution::whole(name.into(), dot(a, self.normalised)));
        if self.own == 0.0 || self.fit.part(self.part).is_whole() {
            return Ok(terms);
        }
        let linear = coefficients.each_ref().map(|a| self.linear(a));
        let counts = |&at: &usize| linear.iter().any(|(factors, _)| factors[at] != 0.0);
        let used = Vec::from_iter((0..sets.len()).filter(counts));
        let kernel = &self.fit.parts[self.part].kernel;
        let by_point = |&at: &usize| kernel.by_point(&[self.set.clone(), sets[at].clone()]);
        let Some(shares) = used.par_iter().map(by_point).collect::<Result<Option<Vec<_>>, _>>()?
        else {
            return Ok(terms);
        };
        for (term, (factors, constant)) in terms.iter_mut().zip(&linear) {
            term.points = vec![0.0; shares.first().map_or(0, Vec::len)];
            for (&at, shares) in used.iter().zip(&shares) {
                let points = term.points.iter_mut().zip(shares);
                points.for_each(|(point, share)| *point += factors[at] * share);
            }
            if !used.is_empty() {
                term.rest = *constant;
            }
        }
        Ok(terms)
    }
}

impl Fit {
    /// For each item S of `corpus`, the parts' terms in Σ a_T K(S, T) over the `stored` sets T, under
    /// each of its `N` lists of `coefficients`. A product of kernels counts as one part.
    #[doc(hidden)]
    pub fn attribute<const N: usize>(
        &self,
        corpus: &Corpus,
        stored: &StoredSets,
        coefficients: &[[&[f64]; N]],
        run: Run<'_>,
    ) -> Result<Vec<[Vec<Attribution>; N]>> {
        let matrix = Matrix { rows: Side::Items(corpus), columns: Some(Side::Stored(stored)) };
        let names = self.options.part_names();
        if self.options.combine == Some(Combine::Product) {
            let gram = self.matrix(matrix.rows, matrix.columns, run)?;
            let whole =
                |item, a| vec![Attribution::whole(names.join(" × "), dot(a, gram.row(item)))];
            let items = coefficients.iter().enumerate();
            return Ok(items.map(|(item, lists)| lists.map(|a| whole(item, a))).collect());
        }
        let mut all = vec![[const { Vec::new() }; N]; corpus.len()];
        for (part, options) in self.options.components().iter().enumerate() {
            let Stripe { values, means, sets } =
                matrix.stripe(std::slice::from_ref(self), part, Shard::WHOLE, run)?;
            let raw = values.into_grams()?.remove(0);
            let gram = normalised(options, raw.clone(), means.as_ref())?;
            let mut others = Side::Stored(stored).sets(self, part, run)?;
            if let Some(centre) = &self.parts[part].centre {
                others.extend(self.parts[part].restore(centre.references.sets.clone())?);
            }
            let described = corpus.sets(options, run)?;
            run.monitor.start("explaining", corpus.len() as u64);
            for (item, (terms, lists)) in all.iter_mut().zip(coefficients).enumerate() {
                let row = Row {
                    fit: self,
                    part,
                    set: &sets[item],
                    own: raw.own_values()[item],
                    mean: means.as_ref().map_or(0.0, |means| means.rows[item]),
                    raw: raw.row(item),
                    normalised: gram.row(item),
                    stored: &stored.parts[part],
                };
                let found =
                    row.attribute(&names[part], &others, &lists.map(|a| weighted(options, a)));
                let found =
                    found.map_err(|cause| Error::item(&corpus.items().names()[item], cause));
                for (terms, mut term) in terms.iter_mut().zip(found?) {
                    if let Set::Constellation(set) = &described[item] {
                        let points = set.keypoints().iter().take(term.points.len());
                        term.places = points.map(|at| [at.x, at.y]).collect();
                    }
                    terms.push(term);
                }
                run.advance(1)?;
            }
        }
        Ok(all)
    }

    /// The parts' terms in the inner product of an [embedded](Self::embed) `vector` with `weights`.
    #[doc(hidden)]
    pub fn attribute_vector(&self, vector: &[f32], weights: &[f32]) -> Vec<Attribution> {
        let term = |(name, span): (String, std::ops::Range<usize>)| {
            let products = vector.iter().zip(weights).take(span.end).skip(span.start);
            Attribution::whole(name, products.map(|(&a, &b)| f64::from(a) * f64::from(b)).sum())
        };
        self.options.part_names().into_iter().zip(self.spans()).map(term).collect()
    }
}

fn weighted(part: &Options, coefficients: &[f64]) -> Vec<f64> {
    coefficients.iter().map(|a| a * part.weight()).collect()
}
