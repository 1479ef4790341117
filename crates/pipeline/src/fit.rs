//! A kernel fitted to items.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use setkern_features::EXTRACTOR_VERSION;
use setkern_io::Archive;
use setkern_kernels::{Diagnostics, Gram};

use crate::assembly::{self, Assembly};
use crate::error::{Error, Result};
use crate::fitted::Fitted;
use crate::options::Unfitted;
use crate::sets::Sets;
use crate::{Corpus, Options, Run, checkpoint, degeneracy, estimate, vectors};

const KIND: &str = "fit";
const VERSION: u32 = 1;

/// A kernel fitted to unlabelled items, with every option resolved. It compares any two items,
/// whatever else is in the batch.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Fit {
    pub(crate) options: Options,
    pub(crate) extractor_version: u32,
    pub(crate) kernels: Vec<Fitted>,
    /// The descriptor that the fitted keypoint file named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) descriptor: Option<String>,
}

#[derive(Deserialize)]
struct Unchecked {
    options: Options,
    extractor_version: u32,
    kernels: Vec<Fitted>,
    descriptor: Option<String>,
}

/// Only features that setkern extracts itself can change with its version.
fn check_extractor(options: &Options, version: u32) -> std::result::Result<(), String> {
    if version == EXTRACTOR_VERSION
        || options.components().iter().all(|part| part.features.is_none())
    {
        return Ok(());
    }
    Err(format!(
        "it was made with version {version} of the feature extractor, and this setkern has version {EXTRACTOR_VERSION}; use the setkern that made it, or make it again"
    ))
}

impl TryFrom<Unchecked> for Fit {
    type Error = String;

    fn try_from(
        Unchecked { options, extractor_version, kernels, descriptor }: Unchecked,
    ) -> std::result::Result<Self, String> {
        check_extractor(&options, extractor_version)?;
        if kernels.len() != options.components().len() {
            return Err("its kernels do not match its options".into());
        }
        Ok(Self { options, extractor_version, kernels, descriptor })
    }
}

impl Fit {
    /// Resolves `options` and fits their kernel to `corpus`, or takes that fit from the checkpoint.
    pub fn new(options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let options = corpus.resolve(options)?;
        let Some(checkpoint) = run.checkpoint.filter(|_| options.learns_from_sets()) else {
            return Self::compute(options, corpus, run);
        };
        let key = Self::key(&options, corpus)?;
        if let Some(bytes) = checkpoint.records(key).next() {
            let stored =
                Self::load(&Archive::from_bytes(&bytes?, checkpoint.path(), KIND, VERSION)?)?;
            return Ok(Self { options, ..stored });
        }
        let (fit, mut bytes) = (Self::compute(options, corpus, run)?, Vec::new());
        fit.archive()?
            .write_to(&mut bytes, KIND, VERSION)
            .map_err(|cause| checkpoint.write_error(cause))?;
        checkpoint.append(key, &bytes)?;
        Ok(fit)
    }

    fn compute(options: Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let fit_part = |part: &Options| {
            let (kernel, sample);
            kernel = part.unfitted()?;
            let (corpus, sets) = if let Unfitted::Landmarks(landmarks) = &kernel {
                sample = corpus.sample(landmarks.sample_size(), part.seed.unwrap_or_default())?;
                run.monitor.start("features of a sample", sample.len() as u64);
                (
                    &sample,
                    sample.describe(part.description()?, &Vec::from_iter(0..sample.len()), run)?,
                )
            } else {
                (corpus, corpus.sets(part, run)?)
            };
            estimate::check_blocks(part, &sets, corpus.items().names())?;
            Fitted::new(&kernel, &sets, run.monitor).map_err(|error| {
                Error::named(error, corpus.items().names(), corpus.items().names())
            })
        };
        let kernels = options.components().iter().map(fit_part).collect::<Result<_>>()?;
        let descriptor = corpus.items().features().map(str::to_owned);
        Ok(Self { options, extractor_version: EXTRACTOR_VERSION, kernels, descriptor })
    }

    /// Like [`new`](Self::new), through a file: the fit is read from `path` if that exists, and
    /// else computed and saved there. A file made from other data or options is refused.
    pub fn shared(path: &Path, options: &Options, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let data = corpus.digest()?.to_string();
        if !path.exists() {
            setkern_io::check_writable(path)?;
            let mut archive = Self::new(options, corpus, run)?.archive()?;
            archive.put("data", &data)?;
            // Another worker may have finished meanwhile; then all use its fit.
            if !path.exists() {
                archive.write(path, KIND, VERSION)?;
            }
        }
        let archive = Archive::read(path, KIND, VERSION)?;
        let (fit, options) = (Self::load(&archive)?, corpus.resolve(options)?);
        let refuse = |cause: String| {
            Err(Error::Mismatch(format!(
                "the fit {} {cause}; delete it or name another",
                path.display()
            )))
        };
        if let Some(difference) =
            checkpoint::difference(&fit.options.essential(), &options.essential())
        {
            return refuse(format!("was made with other options ({difference})"));
        }
        if archive.get::<String>("data")? != data {
            return refuse("was made from other data".into());
        }
        Ok(fit)
    }

    /// A name for the file of a [`shared`](Self::shared) fit, on which all workers with the same
    /// data and options agree.
    pub fn file_name(options: &Options, corpus: &Corpus) -> Result<String> {
        Ok(format!(
            "setkern-{:.16}.fit",
            setkern_io::Digest(Self::key(options, corpus)?).to_string()
        ))
    }

    fn key(options: &Options, corpus: &Corpus) -> Result<checkpoint::Key> {
        let essential = corpus.resolve(options)?.essential();
        Ok(checkpoint::key(&(KIND, essential, corpus.digest()?.to_string())))
    }

    /// Adds the fit to `archive`, under the name `fit`.
    pub fn store(&self, archive: &mut Archive) -> Result<()> {
        Ok(archive.put(KIND, self)?)
    }

    /// The fit that [`store`](Self::store) put in `archive`. One that needs another version of
    /// the feature extractor is refused.
    pub fn load(archive: &Archive) -> Result<Self> {
        let stored: Unchecked = archive.get(KIND)?;
        check_extractor(&stored.options, stored.extractor_version)
            .map_err(|cause| Error::Mismatch(format!("{}: {cause}", archive.source().display())))?;
        Ok(stored.try_into().map_err(|cause| archive.damaged(cause))?)
    }

    /// The resolved options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The square Gram matrix of `corpus`, normalised as the options say.
    pub fn gram(&self, corpus: &Corpus, run: Run<'_>) -> Result<Gram> {
        // Such a matrix is constant for a reason that has had its own warning.
        let mut all_vanish = true;
        let part = |index| {
            let sets = self.sets(index, corpus, run)?;
            let values = self.stripe(index, (corpus, &sets), None, 0..corpus.len(), run)?;
            let raw = Gram::from_lower(corpus.len(), values)?;
            degeneracy::warn_of_underflow(&self.options.components()[index], &sets, &raw, run);
            all_vanish &= raw.own_values().iter().all(|&own| own == 0.0);
            Ok(raw)
        };
        let gram = assembly::combine(&self.options, part)?;
        if !all_vanish {
            degeneracy::warn_if_degenerate(&gram, run);
        }
        Ok(gram)
    }

    /// The Gram matrix of `rows` against `columns`, normalised as the options say.
    pub fn gram_against(&self, rows: &Corpus, columns: &Corpus, run: Run<'_>) -> Result<Gram> {
        assembly::combine(&self.options, |index| {
            let (row_sets, column_sets) =
                (self.sets(index, rows, run)?, self.sets(index, columns, run)?);
            let values = self.stripe(
                index,
                (rows, &row_sets),
                Some((columns, &column_sets)),
                0..rows.len(),
                run,
            )?;
            let own = |corpus: &Corpus, sets| self.own_values(index, sets, corpus.items().names());
            Ok(Gram::from_rectangle(values, own(rows, &row_sets)?, own(columns, &column_sets)?)?)
        })
    }

    /// ζ, conditions 4 and 5 and the residuals on `corpus`, if the kernel is one exact
    /// context-dependent kernel. It costs about one Gram matrix.
    pub fn diagnostics(&self, corpus: &Corpus, run: Run<'_>) -> Result<Option<Diagnostics>> {
        let [Fitted::Cdk(kernel)] = &self.kernels[..] else { return Ok(None) };
        let (sets, names) = (self.sets(0, corpus, run)?, corpus.items().names());
        kernel
            .diagnostics::<f32>(sets.points()?, run.monitor)
            .map(Some)
            .map_err(|error| Error::named(error, names, names))
    }

    pub(crate) fn kernels(&self) -> &[Fitted] {
        &self.kernels
    }

    fn archive(&self) -> Result<Archive> {
        let mut archive = Archive::default();
        self.store(&mut archive)?;
        Ok(archive)
    }

    /// A fingerprint of everything that decides the kernel's values.
    pub(crate) fn digest(&self) -> Result<String> {
        Ok(Self { options: self.options.essential(), ..self.clone() }
            .archive()?
            .digest()
            .to_string())
    }

    /// Refuses keypoints whose file names another descriptor than the kernel was set up for.
    pub(crate) fn check_descriptor(&self, part: &Options, corpus: &Corpus) -> Result<()> {
        let own = part.features.map(|features| features.name()).or(self.descriptor.as_deref());
        match own.zip(corpus.items().features()) {
            Some((own, theirs)) if own != theirs => Err(Error::Mismatch(format!(
                "these keypoints have {theirs} descriptors, but the kernel was set up for {own}; extract them with --features {own}"
            ))),
            _ => Ok(()),
        }
    }

    /// The items as part `index` compares them.
    pub(crate) fn sets(&self, index: usize, corpus: &Corpus, run: Run<'_>) -> Result<Sets> {
        let part = &self.options.components()[index];
        self.check_descriptor(part, corpus)?;
        if let Fitted::Embedding(embedding) = &self.kernels[index] {
            drop(vectors::reserve(corpus.len(), embedding.dim())?);
            let mut all = Vec::new();
            vectors::stream(embedding, part, corpus, run, |_, vector| all.push(vector.into()))?;
            return Ok(Sets::Vectors(all));
        }
        let sets = corpus.sets(part, run)?;
        estimate::check_blocks(part, &sets, corpus.items().names())?;
        Ok(sets)
    }

    pub(crate) fn own_values(
        &self,
        index: usize,
        sets: &Sets,
        names: &[String],
    ) -> Result<Vec<f64>> {
        self.kernels[index].own_values(sets).map_err(|error| Error::named(error, names, names))
    }

    /// Some rows of part `index`, unnormalised, through the checkpoint. Rows of a square matrix
    /// are `range.end` long and hold only the lower triangle.
    pub(crate) fn stripe(
        &self,
        index: usize,
        rows: (&Corpus, &Sets),
        columns: Option<(&Corpus, &Sets)>,
        range: Range<usize>,
        run: Run<'_>,
    ) -> Result<Vec<f64>> {
        let mut assembly = Assembly::new(range.clone(), columns.map(|(corpus, _)| corpus.len()))?;
        if let Some(checkpoint) = run.checkpoint {
            let against = columns
                .map(|(corpus, _)| corpus.digest())
                .transpose()?
                .map(|digest| digest.to_string());
            let key = checkpoint::key(&(
                self.digest()?,
                index,
                rows.0.digest()?.to_string(),
                against,
                &range,
            ));
            assembly.resume(checkpoint, key, run)?;
        }
        let names = [rows, columns.unwrap_or(rows)].map(|(corpus, _)| corpus.items().names());
        let done = self.kernels[index].tiles(
            rows.1,
            columns.map(|(_, sets)| sets),
            range,
            &mut assembly,
            run.monitor,
        );
        done.map_err(|error| Error::named(error, names[0], names[1]))?;
        Ok(assembly.into_values())
    }
}
