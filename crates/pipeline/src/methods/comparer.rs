//! Kernels of any type, before and after fitting.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use setkern_kernels::{Block, Error, FittedKernel, Memory, Observer, SetKernel, TileStore};

use crate::Run;
use crate::items::{Operands, Set, Typed, typed};

type Result<T, E = Error> = std::result::Result<T, E>;

/// A fitted kernel of a concrete type, as one part of a [`Fit`](crate::Fit).
pub(crate) trait Part:
    FittedKernel<<Self as Part>::Set> + Serialize + DeserializeOwned + Debug + Send + 'static
{
    /// Its key in stored fits.
    const TAG: &str;
    /// What it compares.
    type Set: Typed;
    /// Its values between the points of two sets, if it has any.
    const BLOCK: Option<Between<Self>> = None;

    /// Turns sets of the kind that it was fitted on into those that it compares and stores.
    fn reduce(&self, sets: Vec<Set>) -> Result<Vec<Set>> {
        Ok(sets)
    }

    /// Each point of `a`'s share of its value with `b`, if that is a sum over points.
    fn by_point(&self, a: &Self::Set, b: &Self::Set) -> Result<Option<Vec<f64>>> {
        let Some(block) = Self::BLOCK.map(|block| block(self, a, b)).transpose()? else {
            return Ok(None);
        };
        Ok(Some((0..block.rows()).map(|point| block.row(point).iter().sum()).collect()))
    }
}

pub(crate) type Between<K> = fn(&K, &<K as Part>::Set, &<K as Part>::Set) -> Result<Block<f64>>;

/// Gives each pair of sets a value, or one for each kernel of a sweep.
pub(crate) trait Tiler {
    fn tiles(&self, of: Operands<'_>, to: &mut dyn TileStore, run: Run<'_>) -> Result<()>;
    fn own_values(&self, sets: &[Set]) -> Result<Vec<f64>>;
}

/// Any [`Part`], with its type erased.
pub(crate) trait Comparer: Tiler + Any + Debug + Send + Sync {
    fn reduce(&self, sets: Vec<Set>) -> Result<Vec<Set>>;
    fn block(&self, pair: &[Set]) -> Result<Block<f64>>;
    fn by_point(&self, pair: &[Set; 2]) -> Result<Option<Vec<f64>>>;
    fn seconds_per_pair(&self, sets: &[Set]) -> Result<f64>;
    fn stored(&self) -> Value;
}

impl<K: Part> Tiler for K {
    fn tiles(&self, of: Operands<'_>, to: &mut dyn TileStore, run: Run<'_>) -> Result<()> {
        of.with_pairs(|pairs| FittedKernel::tiles(self, pairs, to, run.monitor))
    }

    fn own_values(&self, sets: &[Set]) -> Result<Vec<f64>> {
        FittedKernel::own_values(self, &typed(sets)?)
    }
}

impl<K: Part> Comparer for K {
    fn reduce(&self, sets: Vec<Set>) -> Result<Vec<Set>> {
        Part::reduce(self, sets)
    }

    fn block(&self, pair: &[Set]) -> Result<Block<f64>> {
        let block = K::BLOCK.ok_or(Error::Unsupported("this kernel compares only whole sets"))?;
        typed(pair).and_then(|pair| block(self, &pair[0], &pair[1]))
    }

    fn by_point(&self, pair: &[Set; 2]) -> Result<Option<Vec<f64>>> {
        typed(pair).and_then(|pair| Part::by_point(self, &pair[0], &pair[1]))
    }

    fn seconds_per_pair(&self, sets: &[Set]) -> Result<f64> {
        setkern_kernels::seconds_per_pair(self, &typed(sets)?)
    }

    fn stored(&self) -> Value {
        Value::from_iter([(K::TAG, json!(self))])
    }
}

type Fitter = dyn Fn(&[Set], &dyn Observer) -> Result<Arc<dyn Comparer>>;
type Sizer = dyn Fn(usize, usize, usize) -> Memory;

/// A kernel whose options have been checked. It is fitted to sets, or loaded from a stored fit.
pub(crate) struct Learner {
    /// How many sets fitting needs, if a random sample will do.
    pub(crate) sample_size: Option<usize>,
    /// An approximation's needs, from the descriptors' length, the cells and the largest set.
    pub(crate) memory: Option<Box<Sizer>>,
    pub(crate) fit: Box<Fitter>,
    pub(crate) load: fn(Value) -> serde_json::Result<Arc<dyn Comparer>>,
}

impl Learner {
    pub(crate) fn approximate(
        self,
        sample_size: usize,
        memory: impl Fn(usize, usize, usize) -> Memory + 'static,
    ) -> Self {
        Self { sample_size: Some(sample_size), memory: Some(Box::new(memory)), ..self }
    }

    pub(crate) fn of<K: Part>(kernel: impl SetKernel<K::Set, Fitted = K> + 'static) -> Self {
        Self::on::<K::Set, K>(kernel)
    }

    /// For a kernel that is fitted on another kind of set than it compares.
    pub(crate) fn on<S: Typed, K: Part>(kernel: impl SetKernel<S, Fitted = K> + 'static) -> Self {
        Self {
            sample_size: None,
            memory: None,
            fit: Box::new(move |sets, to| Ok(Arc::new(kernel.fit_observed(&typed(sets)?, to)?))),
            load: |mut stored| {
                let own = stored.get_mut(K::TAG).map(Value::take).unwrap_or_default();
                Ok(Arc::new(serde_json::from_value::<K>(own)?))
            },
        }
    }
}
