//! One fitted part of a kernel, and how it turns items into the sets that it compares.

use std::any::Any;
use std::sync::Arc;

use serde_json::{Value, json};
use setkern_kernels::Block;

use crate::error::{Cause, Error, Result};
use crate::items::{Encoding, Set, encode};
use crate::matrix::Centre;
use crate::memory::Work;
use crate::methods::Comparer;
use crate::{Corpus, Options, Run};

/// Items whose descriptors are in memory at once, per thread.
const STREAM: usize = 192;
const ENCODING: &str = "encoding";

#[derive(Debug, Clone)]
pub(crate) struct FittedPart {
    pub(crate) encoding: Option<Arc<Encoding>>,
    pub(crate) kernel: Arc<dyn Comparer>,
    /// Under a centred Gram norm, once the whole fit is made. It is stored apart from the rest.
    pub(crate) centre: Option<Arc<Centre>>,
}

impl FittedPart {
    /// Fits a resolved part to all items, or to the sample that it asks for.
    pub(crate) fn new(part: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let Some(size) = part.learner()?.sample_size else {
            return Self::of_sets(part, corpus.sets(part, run)?, corpus.items().names(), run);
        };
        let sample = corpus.sample(size, part.seed.unwrap_or_default())?;
        run.monitor.start("features of a sample", sample.len() as u64);
        let all = Vec::from_iter(0..sample.len());
        let sets = sample.describe(&[&part.description()?], &all, run)?.swap_remove(0);
        Self::of_sets(part, sets, sample.items().names(), run)
    }

    pub(crate) fn of_sets(
        part: &Options,
        sets: Vec<Set>,
        names: &[String],
        run: Run<'_>,
    ) -> Result<Self> {
        Ok(Self::for_work(part, Work::Fit, sets, names, run)?.0)
    }

    /// The part fitted to `sets`, and those sets encoded, if there is memory for `work` on them.
    fn for_work(
        part: &Options,
        work: Work,
        sets: Vec<Set>,
        names: &[String],
        run: Run<'_>,
    ) -> Result<(Self, Vec<Set>)> {
        let encoding = Encoding::fit(part, &sets).map_err(Error::within(names))?;
        let sets = encode(encoding.as_ref(), sets).map_err(Error::within(names))?;
        run.check_sets(part, work, &sets, names)?;
        let kernel = (part.learner()?.fit)(&sets, run.monitor).map_err(Error::within(names))?;
        Ok((Self { encoding: encoding.map(Arc::new), kernel, centre: None }, sets))
    }

    /// The block of a `pair` of sets, fitted to them. Unlike a matrix, it may need neither set's
    /// block with itself.
    pub(crate) fn block(part: &Options, pair: Vec<Set>, run: Run<'_>) -> Result<Block<f64>> {
        let names = ["the first set", "the second set"].map(String::from);
        let (Self { kernel, .. }, pair) = Self::for_work(part, Work::Block, pair, &names, run)?;
        kernel.reduce(pair).and_then(|pair| kernel.block(&pair)).map_err(Error::within(&names))
    }

    /// The kernel, if it is a `K`.
    pub(crate) fn kernel<K: Any>(&self) -> Option<&K> {
        (&*self.kernel as &dyn Any).downcast_ref()
    }

    /// Described items as the kernel compares and stores them.
    pub(crate) fn convert(
        &self,
        part: &Options,
        sets: Vec<Set>,
        names: &[String],
        run: Run<'_>,
    ) -> Result<Vec<Set>> {
        let sets = encode(self.encoding.as_deref(), sets).map_err(Error::within(names))?;
        run.check_sets(part, Work::Compare, &sets, names)?;
        if let Some(doubt) = (part.method().doubt)(part, &sets) {
            run.warn_of_options(&doubt);
        }
        self.kernel.reduce(sets).map_err(Error::within(names))
    }

    /// Stored sets as the kernel compares them. Graphs are stored as they came, and a file may hold
    /// points that the kernel reduces.
    pub(crate) fn restore(&self, sets: Vec<Set>) -> Result<Vec<Set>> {
        let nodes = self.encoding.as_deref().filter(|one| matches!(one, Encoding::Nodes(_)));
        match sets.first() {
            Some(Set::Constellation(_)) => Ok(self.kernel.reduce(sets)?),
            _ => Ok(encode(nodes, sets)?),
        }
    }

    pub(crate) fn sets(&self, part: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Vec<Set>> {
        if !part.is_approximate() {
            return self.convert(part, corpus.sets(part, run)?, corpus.items().names(), run);
        }
        let mut all = Vec::new();
        Self::stream(&[(self, part)], corpus, run, |_, item, set| {
            // What the first set takes foretells the rest.
            if item == 0 {
                let what = format!("holding {} items as vectors", corpus.len());
                let advice = "use a lower --rank, fewer --landmarks, or --limit";
                run.require(set.bytes() * corpus.len() as u64, what, advice)?;
            }
            all.push(set);
            Ok(())
        })?;
        Ok(all)
    }

    /// Hands each part's index, item's index and set to `take`, a part's items in order. Features
    /// that the corpus does not have already are never all in memory.
    pub(crate) fn stream(
        parts: &[(&Self, &Options)],
        corpus: &Corpus,
        run: Run<'_>,
        mut take: impl FnMut(usize, usize, Set) -> Result<()>,
    ) -> Result<()> {
        let descriptions = parts.iter().map(|(_, part)| part.description());
        let descriptions = descriptions.collect::<Result<Vec<_>>>()?;
        let mut sizes = vec![Vec::new(); parts.len()];
        let mut lost = vec![0; parts.len()];
        let stage = if parts[0].1.is_embedded() { "embedding" } else { "short vectors" };
        run.monitor.start(stage, corpus.len() as u64);
        for chunk in Vec::from_iter(0..corpus.len()).chunks(STREAM * rayon::current_num_threads()) {
            let described =
                corpus.describe(&Vec::from_iter(&descriptions), chunk, Run::default())?;
            let names = &corpus.items().names()[chunk[0]..];
            for (index, (sets, (fitted, part))) in described.into_iter().zip(parts).enumerate() {
                sizes[index].extend(sets.iter().map(Set::len));
                for (&item, set) in chunk.iter().zip(fitted.convert(part, sets, names, run)?) {
                    let is_zero =
                        matches!(&set, Set::Vector(vector) if vector.iter().all(|v| v * v == 0.0));
                    lost[index] += usize::from(is_zero && sizes[index][item] > 0);
                    take(index, item, set)?;
                }
            }
            run.advance(chunk.len())?;
        }
        for ((description, sizes), lost) in descriptions.iter().zip(sizes).zip(lost) {
            if !corpus.has(description) {
                corpus.warn_of_empty(&sizes, run);
            }
            if lost > 0 {
                run.warn_of_options(&format!(
                    "{lost} of {} sets have no point near any landmark, and look like empty ones; raise --beta or lower --alpha",
                    corpus.len()
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn stored(&self) -> Value {
        let mut stored = self.kernel.stored();
        if let Some(encoding) = &self.encoding {
            stored[ENCODING] = json!(encoding);
        }
        stored
    }

    pub(crate) fn load(part: &Options, mut stored: Value) -> Result<Self, Cause> {
        let encoding = stored.get_mut(ENCODING).map(Value::take).unwrap_or_default();
        Ok(Self {
            encoding: serde_json::from_value(encoding)?,
            kernel: (part.learner()?.load)(stored)?,
            centre: None,
        })
    }
}
