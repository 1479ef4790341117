//! Training and using SVMs on a [`Space`].

use serde::{Deserialize, Serialize};
use setkern_kernels::{Gram, Repair};
use setkern_pipeline::{Options, Run, SvmLoss};

use crate::solvers::least_squares;
use crate::solvers::observer::complete;
use crate::study::error::{Error, Result};
use crate::study::space::{Scaling, Space};
use crate::{
    ClassWeights, Kernel, Labels, LinearModel, LinearSvm, Outcome, Precomputed, Relay, ScoredSplit,
    Split, Status, Svm, SvmModel, Vectors,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Machine {
    Kernel(SvmModel),
    Linear(LinearModel),
}

impl Space<'_> {
    /// Checks the values once, for many trainings.
    pub(super) fn trainer(&self) -> Result<Trainer<'_>> {
        Ok(match self {
            Self::Vectors(values, dim) => Trainer::Linear(Vectors::new(values, *dim)?),
            Self::Gram(gram, scaling) => {
                let checked = Precomputed::new(gram.values(), gram.rows())?;
                let mean = gram.own_values().iter().sum::<f64>() / gram.rows() as f64;
                let scales = *scaling == Scaling::Always && mean.is_normal();
                Trainer::Kernel(
                    gram,
                    if scales { checked.with_scale(mean.recip())? } else { checked.rescaled() },
                )
            }
        })
    }
}

pub(super) enum Trainer<'a> {
    Kernel(&'a Gram, Precomputed<'a>),
    Linear(Vectors<'a>),
}

impl Trainer<'_> {
    /// Refuses `at_once` trainings on `items` items each, if the copies of the matrix that they
    /// make do not fit in memory.
    pub(super) fn check_room(
        &self,
        options: &Options,
        items: usize,
        at_once: usize,
        run: Run<'_>,
    ) -> Result<()> {
        let (what, bytes_an_entry, advice) = match (self, options.repair, options.loss) {
            (Self::Linear(_), ..) => return Ok(()),
            (_, Some(Repair::Clip), _) => {
                ("repairing", 64, "use --repair shift, --limit, or fewer --threads")
            }
            (_, Some(_), _) => ("repairing", 32, "use --limit, or fewer --threads"),
            (_, _, Some(SvmLoss::Squared)) => {
                ("factoring", 5, "use --loss hinge, --limit, or fewer --threads")
            }
            _ => return Ok(()),
        };
        let at_once = at_once.min(rayon::current_num_threads());
        let needed = bytes_an_entry * (items as u64).pow(2) * at_once as u64;
        Ok(run.require(needed, format!("{what} a Gram matrix of {items} items"), advice)?)
    }

    /// `observer` must have been told of the work.
    pub(super) fn train(
        &self,
        options: &Options,
        labels: &Labels,
        train: &[usize],
        observer: &Relay<'_>,
    ) -> Result<Machine> {
        let weights = if options.balanced == Some(true) {
            ClassWeights::Balanced
        } else {
            ClassWeights::Equal
        };
        let cost = options.cost.unwrap_or(Svm::default().cost());
        let (gram, kernel) = match self {
            Self::Kernel(gram, kernel) => (gram, kernel),
            Self::Linear(vectors) => {
                let svm = LinearSvm::new(cost)?
                    .with_weights(weights)?
                    .with_seed(options.seed.unwrap_or_default());
                return Ok(Machine::Linear(svm.solve(*vectors, labels, train, observer)?));
            }
        };
        if options.loss == Some(SvmLoss::Squared) {
            let model = least_squares::solve(gram, cost, labels, train, observer)?;
            complete(observer, labels.classes().len());
            return model.map(Machine::Kernel).ok_or_else(|| {
                Error::Invalid("the Gram matrix is indefinite, so the squared loss has no minimum; use --loss hinge".into())
            });
        }
        let svm = Svm::new(cost)?.with_weights(weights)?;
        Ok(Machine::Kernel(match options.repair {
            Some(repair) => {
                solve_repaired(svm, gram, kernel.scale(), repair, labels, train, observer)?
            }
            None => svm.solve(kernel, labels, train, observer)?,
        }))
    }

    /// Decision values of items of this space.
    pub(super) fn score(&self, machine: &Machine, items: &[usize]) -> Result<Vec<f64>> {
        Ok(match (self, machine) {
            (Self::Kernel(_, kernel), Machine::Kernel(model)) => model.score(kernel, items)?,
            (Self::Linear(vectors), Machine::Linear(model)) => model.score(*vectors, items)?,
            _ => unreachable!("a trainer scores only its own machines"),
        })
    }

    pub(super) fn evaluate(
        &self,
        options: &Options,
        labels: &Labels,
        splits: Vec<Split>,
        observer: &Relay<'_>,
    ) -> Result<Outcome> {
        self.evaluate_with(options, labels, splits, observer, |_, _, _| ())
    }

    /// Also shows `visit` each split's machine and its scores.
    pub(super) fn evaluate_with(
        &self,
        options: &Options,
        labels: &Labels,
        splits: Vec<Split>,
        observer: &Relay<'_>,
        mut visit: impl FnMut(&Split, &Machine, &[f64]),
    ) -> Result<Outcome> {
        let scored = |split: Split| {
            let machine = self.train(options, labels, &split.train, observer)?;
            let scores = self.score(&machine, &split.test)?;
            visit(&split, &machine, &scores);
            Ok(ScoredSplit::new(split, scores))
        };
        Ok(Outcome::new(labels, splits.into_iter().map(scored).collect::<Result<_>>()?)?)
    }
}

/// Trains `svm` on the repaired training part of `gram`, at this `scale`. The map that test rows
/// would need goes into the coefficients, so the model takes plain kernel values.
fn solve_repaired(
    svm: Svm,
    gram: &Gram,
    scale: f64,
    repair: Repair,
    labels: &Labels,
    train: &[usize],
    observer: &Relay<'_>,
) -> Result<SvmModel> {
    let n = train.len();
    let repaired = gram.select(train, train).repaired(repair)?;
    let mended = Precomputed::new(repaired.gram().values(), n)?.with_scale(scale)?;
    let model = svm.solve(&mended, &labels.select(train)?, &Vec::from_iter(0..n), observer)?;
    let mut dense = vec![0.0; model.classes() * n];
    for (row, coefficients) in
        dense.chunks_exact_mut(n).zip(model.coefficients().chunks(model.support().len().max(1)))
    {
        model
            .support()
            .iter()
            .zip(coefficients)
            .for_each(|(&at, &coefficient)| row[at] = coefficient);
        repaired.adapt(row)?;
    }
    let used: Vec<usize> =
        (0..n).filter(|&at| dense.chunks_exact(n).any(|row| row[at] != 0.0)).collect();
    let coefficients =
        dense.chunks_exact(n).flat_map(|row| used.iter().map(|&at| row[at])).collect();
    let support = used.iter().map(|&at| train[at]).collect();
    Ok(SvmModel::from_parts(
        support,
        coefficients,
        model.biases().to_vec(),
        model.statuses().to_vec(),
    )?)
}

impl Machine {
    pub(super) fn statuses(&self) -> &[Status] {
        match self {
            Self::Kernel(model) => model.statuses(),
            Self::Linear(model) => model.statuses(),
        }
    }

    /// The items that a kernel machine needs.
    pub(super) fn support(&self) -> &[usize] {
        if let Self::Kernel(model) = self { model.support() } else { &[] }
    }

    /// Decision values of new items, given their vectors or their kernel values against the
    /// training items.
    pub(super) fn score_all(&self, space: &Space<'_>) -> Result<Vec<f64>> {
        Ok(match (self, space) {
            (Self::Linear(model), Space::Vectors(values, dim)) => {
                model.decision_values_batch(Vectors::new(values, *dim)?)?
            }
            (Self::Kernel(model), Space::Gram(gram, _)) => {
                let rows = gram.select(&Vec::from_iter(0..gram.rows()), model.support());
                model.decision_values_batch(rows.values(), gram.rows())?
            }
            _ => unreachable!("a machine and its test items come from one fit"),
        })
    }
}
