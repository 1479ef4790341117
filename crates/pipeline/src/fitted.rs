//! Any one fitted kernel, behind one type.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use setkern_kernels::{
    Embedding, Error, FittedCdk, FittedKernel, FittedMatch, FittedNestedWords, FittedPyramid,
    FittedSum, Nested, Observer, Pairs, Scratch, SetKernel, TileStore,
};

use crate::options::Unfitted;
use crate::sets::Sets;

type Result<T> = std::result::Result<T, Error>;

const WRONG_SETS: Error = Error::Unsupported("the fitted kernel does not take this kind of set");

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Fitted {
    Cdk(FittedCdk),
    Sum(FittedSum),
    Match(FittedMatch),
    Pyramid(FittedPyramid),
    Nested(Nested),
    NestedWords(FittedNestedWords),
    /// Compares [`Sets::Vectors`].
    Embedding(Embedding),
}

/// Evaluates `$body` with the concrete kernel and slices of its kind of set.
macro_rules! dispatch {
    ($fitted:expr, $($sets:ident),+ => |$kernel:ident| $body:expr) => {
        match ($fitted, $($sets),+) {
            (Fitted::Cdk($kernel), $(Sets::Points($sets)),+) => $body,
            (Fitted::Sum($kernel), $(Sets::Points($sets)),+) => $body,
            (Fitted::Match($kernel), $(Sets::Points($sets)),+) => $body,
            (Fitted::Pyramid($kernel), $(Sets::Points($sets)),+) => $body,
            (Fitted::NestedWords($kernel), $(Sets::Points($sets)),+) => $body,
            (Fitted::Nested($kernel), $(Sets::Histograms($sets)),+) => $body,
            (Fitted::Embedding(_), $(Sets::Vectors($sets)),+) => {
                let $kernel = &InnerProduct;
                $body
            }
            _ => Err(WRONG_SETS),
        }
    };
}

impl Fitted {
    pub(crate) fn new(kernel: &Unfitted, sets: &Sets, observer: &dyn Observer) -> Result<Self> {
        Ok(match (kernel, sets) {
            (Unfitted::Cdk(kernel), Sets::Points(sets)) => {
                Self::Cdk(kernel.fit_observed(sets, observer)?)
            }
            (Unfitted::CdkPaper(kernel), Sets::Points(sets)) => {
                Self::Cdk(kernel.fit_observed(sets, observer)?)
            }
            (Unfitted::Sum(kernel), Sets::Points(sets)) => {
                Self::Sum(kernel.fit_observed(sets, observer)?)
            }
            (Unfitted::Match(kernel), Sets::Points(sets)) => {
                Self::Match(kernel.fit_observed(sets, observer)?)
            }
            (Unfitted::Pyramid(kernel), Sets::Points(sets)) => {
                Self::Pyramid(kernel.fit_observed(sets, observer)?)
            }
            (Unfitted::NestedWords(kernel), Sets::Points(sets)) => {
                Self::NestedWords(kernel.fit_observed(sets, observer)?)
            }
            (Unfitted::Landmarks(kernel), Sets::Points(sets)) => {
                Self::Embedding(kernel.fit_observed(sets, observer)?)
            }
            (Unfitted::Nested(kernel), Sets::Histograms(sets)) => {
                Self::Nested(kernel.fit_observed(sets, observer)?)
            }
            _ => return Err(WRONG_SETS),
        })
    }

    pub(crate) fn tiles(
        &self,
        rows: &Sets,
        columns: Option<&Sets>,
        range: Range<usize>,
        store: &mut dyn TileStore,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (square, columns) = (columns.is_none(), columns.unwrap_or(rows));
        dispatch!(self, rows, columns => |kernel| {
            let pairs = if square { Pairs::within(rows) } else { Pairs::between(rows, columns) };
            kernel.tiles(pairs.only_rows(range), store, observer)
        })
    }

    pub(crate) fn own_values(&self, sets: &Sets) -> Result<Vec<f64>> {
        dispatch!(self, sets => |kernel| kernel.own_values(sets))
    }

    /// The mean seconds that one thread takes over a pair of `sets`, from at most about a second's work.
    pub(crate) fn time_pairs(&self, sets: &Sets) -> Result<f64> {
        fn time<S, K: FittedKernel<S>>(kernel: &K, sets: &[S]) -> Result<f64> {
            let scratch = &mut Scratch::default();
            let prepared =
                sets.iter().map(|set| kernel.prepare(set, scratch)).collect::<Result<Vec<_>>>()?;
            let (begun, mut mean) = (Instant::now(), 0.0);
            // The first round also builds each set's layouts, so the second is the one to trust.
            for _ in 0..2 {
                let start = Instant::now();
                for (a, b) in prepared.iter().flat_map(|a| prepared.iter().map(move |b| (a, b))) {
                    kernel.compare(a, b, scratch)?;
                }
                mean = start.elapsed().as_secs_f64() / prepared.len().pow(2).max(1) as f64;
                if begun.elapsed().as_secs_f64() > 0.3 {
                    break;
                }
            }
            Ok(mean)
        }
        dispatch!(self, sets => |kernel| time(kernel, sets))
    }
}

struct InnerProduct;

impl FittedKernel<Arc<[f32]>> for InnerProduct {
    type Prepared = Arc<[f32]>;

    fn prepare(&self, vector: &Arc<[f32]>, _: &mut Scratch) -> Result<Arc<[f32]>> {
        Ok(Arc::clone(vector))
    }

    fn compare(&self, a: &Arc<[f32]>, b: &Arc<[f32]>, _: &mut Scratch) -> Result<f64> {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
        let sums = a
            .iter()
            .zip(b)
            .fold([0.0; 16], |sums, (a, b)| std::array::from_fn(|k| sums[k] + a[k] * b[k]));
        Ok(sums
            .into_iter()
            .chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b))
            .map(f64::from)
            .sum())
    }

    fn footprint(&self, vector: &Arc<[f32]>) -> usize {
        4 * vector.len()
    }
}
