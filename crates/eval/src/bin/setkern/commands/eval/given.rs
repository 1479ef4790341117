//! Loading what `eval` was given, and the steps around its work that every task shares.

use std::path::Path;

use setkern_eval::study::{Design, varied_options};
use setkern_io::Digest;
use setkern_kernels::GramNorm;
use setkern_pipeline::{Monitor, Options, Run};

use super::Args;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::input::flags::as_similarity;
use crate::input::matrix::{Matrix, is_matrix, read_gram};
use crate::long_job::Job;
use crate::output::results::Results;
use crate::output::terminal::Terminal;
use crate::output::title;
use crate::task::Task;

/// The options and the data that the arguments name.
pub struct Given<E> {
    combinations: Vec<Options>,
    pub seed: u64,
    pub examples: E,
    pub test: Option<E>,
    /// Of the examples and then of the test items; none for a precomputed matrix.
    digests: Vec<Digest>,
}

type Present<'a> = &'a dyn Fn(&dyn Results) -> Result<()>;

impl<E> Given<E> {
    pub fn load<T: Task<Examples = E>>(args: &Args, context: &Context) -> Result<Self> {
        let terminal = &context.terminal;
        let combinations = T::combinations(&args.flags, context)?;
        args.results.check(args.rows::<T>(&combinations, None)?.len())?;
        let seed = combinations[0].seed;

        let mut target = None;
        let (examples, mut digests) = if is_matrix(&args.data) {
            args.flags.warn_of_idle(terminal, "on a precomputed Gram matrix", |name| {
                matches!(
                    name,
                    "auto" | "cost" | "loss" | "balanced" | "repair" | "seed" | "gram_norm"
                )
            });
            (load_matrix::<T>(args, &combinations, terminal)?, Vec::new())
        } else {
            let groups = args.groups.as_deref();
            let loaded = args.source.load_examples(
                &args.data,
                T::REGRESS,
                groups,
                &combinations,
                context,
            )?;
            let corpus = loaded.corpus();
            let normed = |options| as_similarity(options, &corpus);
            let judged = match args.pairs {
                true => combinations.iter().map(normed).collect::<Result<_>>()?,
                false => combinations.clone(),
            };
            args.flags.warn_of_unread(terminal, &judged, &corpus);
            target.clone_from(&loaded.data.target_name);
            (T::examples(&loaded)?, loaded.digests)
        };
        let mut test = None;
        if let Some(path) = &args.test {
            let loaded = load_test::<T>(path, target.as_deref(), args, &combinations, context);
            let (examples, own) =
                loaded.map_err(|cause| cause.renaming("--labels", "--test-labels"))?;
            test = Some(examples);
            digests.extend(own);
        }
        Ok(Self { combinations, seed: seed.unwrap_or_default(), examples, test, digests })
    }

    /// Announces and guards `work`, which runs the rows and presents their results.
    pub fn conduct<T: Task>(
        &self,
        args: &Args,
        design: &Design<'_>,
        context: &Context,
        work: impl FnOnce(&[Vec<Options>], Run<'_>, Present<'_>) -> Result<()>,
    ) -> Result<()> {
        let Context { config, terminal, .. } = context;
        design.warn_of_leaks(&self.digests, terminal);
        let data = design.corpora();
        let planned = self.combinations.iter().map(|options| Ok(design.planned(options)?));
        let planned = planned.collect::<Result<Vec<_>>>()?;
        args.plan.tell(&planned, args.tune, data.first().copied(), context)?;
        let rows = args.rows::<T>(&planned, data.first().copied())?;
        let mut varied = args.flags.varied(config);
        varied.extend(varied_options(&rows));
        let job = Job {
            estimate: design.estimate(&rows, context.run())?,
            output: None,
            options: &rows.concat(),
            data: &data,
        };
        let title = title(&args.data);
        let present =
            |results: &dyn Results| args.results.present(&title, results, &varied, terminal);
        args.checkpoint.guard(job, context, |run| work(&rows, run, &present))
    }
}

/// The examples of `--test` and their digests. `target` is the name of the training data's targets.
fn load_test<T: Task>(
    path: &Path,
    target: Option<&str>,
    args: &Args,
    combinations: &[Options],
    context: &Context,
) -> Result<(T::Examples, Vec<Digest>)> {
    let mut options = args.source.other_options().with_regress(T::REGRESS);
    options.labels = args.test_labels.as_deref().map(Path::to_owned);
    let loaded = args.source.load_other(path, &options, combinations, context)?;
    if let Some((trained, tested)) = target.zip(loaded.data.target_name.as_deref())
        && !trained.eq_ignore_ascii_case(tested)
    {
        context.terminal.warn(&format!(
            "the training targets are '{trained}', but the test targets are '{tested}'; --target names the one to use"
        ));
    }
    Ok((T::examples(&loaded)?, loaded.digests))
}

/// A user's matrix is taken as it is, unless `--gram-norm` is given.
fn load_matrix<T: Task>(
    args: &Args,
    combinations: &[Options],
    terminal: &Terminal,
) -> Result<T::Examples> {
    let labels = args.source.labels.as_ref().ok_or_else(|| {
        let each = if T::REGRESS { "number" } else { "label" };
        Failure::usage(format!("a Gram matrix needs --labels F, with one {each} a line"))
    })?;
    let Options { gram_norm, seed, .. } = combinations[0];
    // Pairs centre the matrix themselves, on each training part.
    let gram_norm = gram_norm.filter(|_| !args.pairs);
    if !args.pairs && combinations.iter().any(|options| options.gram_norm != gram_norm) {
        return Err(Failure::usage("--gram-norm takes one value for a precomputed matrix"));
    }
    let gram = read_gram(&args.data)?.with_norm(gram_norm.unwrap_or(GramNorm::None));
    let names: Vec<String> = (0..gram.rows()).map(|row| row.to_string()).collect();
    let groups =
        args.groups.as_ref().map(|path| setkern_io::read_groups(path, &names)).transpose()?;
    let matrix = Matrix { gram, groups, source: &args.source, seed: seed.unwrap_or_default() };
    T::matrix_examples(matrix, labels, terminal)
}
