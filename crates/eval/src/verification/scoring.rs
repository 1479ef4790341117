//! The similarity of each fold's pairs.

use setkern_kernels::{Gram, GramNorm};
use setkern_pipeline::{Options, Run};

use super::outcome::roc;
use super::{Experiment, Pair};
use crate::Split;
use crate::study::candidate::{Candidate, Conclusion, Loss};
use crate::study::error::Result;
use crate::study::execution::{Learner, Stage, execute};
use crate::study::source::Source;
use crate::study::space::Space;
use crate::study::weighing::Truth;

pub(super) fn conclusions(
    experiment: &Experiment<'_>,
    rows: &[Vec<Options>],
    run: Run<'_>,
) -> Result<Vec<Conclusion<Vec<Pair>>>> {
    let design = &experiment.design;
    let mut resolved = design.resolve(rows)?;
    if let Source::Matrix(_) = design.source {
        // A user's matrix has no fit, so it is normalised here, on each training part.
        for (resolved, given) in resolved.iter_mut().zip(rows) {
            let normed = |given: &Options| {
                let mut options = resolved[0].clone();
                options.gram_norm = given.gram_norm;
                options
            };
            *resolved = given.iter().map(normed).collect();
        }
    }
    execute(design, experiment, &resolved, run)
}

/// The matrix of some `items` of a square one, under a norm that is fitted to `fitted`.
fn normalised(
    gram: &Gram,
    items: &[usize],
    fitted: &[usize],
    norm: GramNorm,
) -> Result<Space<'static>> {
    let select = |rows: &[usize], columns: &[usize]| match norm {
        GramNorm::CosineCentred => gram.select(rows, columns).normalized(),
        _ => gram.select(rows, columns),
    };
    if !matches!(norm, GramNorm::Centred | GramNorm::CosineCentred) {
        return Ok(Space::computed(select(items, items).with_norm(norm)));
    }
    let all = select(fitted, fitted).row_means().iter().sum::<f64>() / fitted.len() as f64;
    let means = select(items, fitted).row_means();
    Ok(Space::computed(select(items, items).centred_on(&means, &means, all)?))
}

impl Experiment<'_> {
    /// All pairs of `items`, which lie in `space` at these `places`.
    fn pairs(
        &self,
        fold: usize,
        items: &[usize],
        space: &Space<'_>,
        places: &[usize],
    ) -> Vec<Pair> {
        let pair = |(i, j): (usize, usize)| Pair {
            items: [items[i], items[j]],
            classes: [i, j].map(|at| self.labels.of(items[at])[0]),
            fold,
            similarity: space.value(places[j], places[i]),
        };
        (0..items.len()).flat_map(|i| (i + 1..items.len()).map(move |j| (i, j))).map(pair).collect()
    }

    fn tested(
        &self,
        stage: &Stage<'_>,
        fold: usize,
        options: &Options,
        tuned: bool,
    ) -> Result<(Vec<Pair>, Loss)> {
        let Split { train, test } = &self.design.splits[fold];
        let of_matrix = |items: &[usize], gram: &Gram| -> Result<Vec<Pair>> {
            let space =
                normalised(gram, items, train, options.gram_norm.unwrap_or(GramNorm::None))?;
            Ok(self.pairs(fold, items, &space, &Vec::from_iter(0..items.len())))
        };
        let mut loss = Loss::default();
        if tuned {
            let sample = self.truth().sample(train, options.seed.unwrap_or_default());
            let places = Vec::from_iter(sample.iter().map(|&item| stage.positions[item]));
            let pairs = match self.design.source {
                Source::Matrix(gram) => of_matrix(&sample, gram)?,
                Source::Items(_) => self.pairs(fold, &sample, stage.space, &places),
            };
            loss = roc(&pairs).map_or(loss, |roc| [roc.eer().rate, -roc.auc()]);
        }
        let pairs = match (self.design.source, stage.test) {
            (Source::Matrix(gram), _) => of_matrix(test, gram)?,
            (_, space) => {
                let space = space.expect("the kernel is fitted to each training part");
                self.pairs(fold, test, space, &Vec::from_iter(0..test.len()))
            }
        };
        Ok((pairs, loss))
    }
}

impl Learner for Experiment<'_> {
    type Tested = Vec<Pair>;

    fn truth(&self) -> Truth<'_> {
        Truth::Classes(&self.labels)
    }

    fn tests_parts(&self) -> bool {
        false
    }

    fn learn(
        &self,
        stage: &Stage<'_>,
        candidates: &mut [&mut Candidate<'_, Vec<Pair>>],
    ) -> Result<()> {
        candidates.iter_mut().try_for_each(|candidate| {
            let Candidate { options, tuned, .. } = **candidate;
            let tested = |fold| self.tested(stage, fold, options, tuned);
            candidate.test(|| stage.splits.clone().map(tested).collect())
        })
    }
}
