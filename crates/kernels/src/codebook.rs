//! Visual words: the clustering of the paper's section 4.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, expect, within};
use crate::kmeans::{self, Centres};
use crate::sampling::{Sample, seeded};
use crate::{DescriptorNorm, Descriptors, Observer, PointSet};

const ROUNDS: usize = 15;

/// Typical descriptors, by which others can be replaced.
///
/// Clusters are found among normalised descriptors. A word is the mean of its cluster's *raw*
/// descriptors, so that any base kernel can take it in a descriptor's place, and a descriptor
/// becomes the word that is nearest once both are normalised.
///
/// ```
/// use setkern_geometry::{Constellation, Keypoint};
/// use setkern_kernels::{Codebook, DescriptorNorm, Descriptors};
///
/// let set = Constellation::new(vec![Keypoint::new(0.0, 0.0); 4], vec![0.0, 2.0, 100.0, 102.0], 1)?;
/// let codebook = Codebook::fit(&[set], 2, DescriptorNorm::None, 0, &())?;
/// assert_eq!(codebook.quantize(Descriptors::new(&[90.0, 5.0], 1))?, [101.0, 1.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// It refuses a number of words outside 1 to 65,536, fitted sets without any point, descriptors of
/// different lengths, and those that the norm cannot take.
///
/// # Cost
/// A descriptor takes O(words · dim) time to assign. Each round of the fit assigns a sample of at
/// most 150,000.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Words", into = "Words")]
pub struct Codebook {
    words: Words,
    centres: Centres,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Words {
    norm: DescriptorNorm,
    dim: usize,
    values: Vec<f32>,
}

impl TryFrom<Words> for Codebook {
    type Error = Error;

    fn try_from(words: Words) -> Result<Self> {
        let rows = Descriptors::new(&words.values, words.dim);
        expect(
            "values in the codebook",
            rows.len().max(1).saturating_mul(words.dim.max(1)),
            words.values.len(),
        )?;
        within("descriptor length", words.dim as f64, 1.0, f64::MAX)?;
        let normalized: Vec<f32> = words.norm.block(rows)?.entries().collect();
        Ok(Self { centres: Centres::new(&normalized, words.dim), words })
    }
}

impl From<Codebook> for Words {
    fn from(codebook: Codebook) -> Self {
        codebook.words
    }
}

impl PartialEq for Codebook {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl Codebook {
    /// Finds up to `words` words by seeded k-means++ on a sample of the points of `sets`; fewer if
    /// there are not that many distinct descriptors.
    pub fn fit<S: PointSet>(
        sets: &[S],
        words: usize,
        norm: DescriptorNorm,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        within("codebook", words as f64, 1.0, 65_536.0)?;
        let rng = &mut seeded(seed);
        let Sample { dim, raw, normalized } =
            Sample::draw(sets, (100 * words).clamp(20_000, 150_000), norm, rng)?;
        observer.start("codebook", ROUNDS as u64);
        let clusters = kmeans::cluster(&normalized, dim, words, ROUNDS, rng, observer)?;
        Words { norm, dim, values: kmeans::means(&raw, dim, &clusters) }.try_into()
    }

    /// The words, as raw descriptors.
    pub fn words(&self) -> Descriptors<'_> {
        Descriptors::new(&self.words.values, self.words.dim)
    }

    /// The index of each descriptor's word.
    pub fn assign(&self, set: Descriptors<'_>) -> Result<Vec<u32>> {
        set.expect_dim(self.words.dim)?;
        Ok(self.centres.nearest(&self.words.norm.block(set)?.entries().collect::<Vec<f32>>()))
    }

    /// Each descriptor's word, row after row.
    pub fn quantize(&self, set: Descriptors<'_>) -> Result<Vec<f32>> {
        Ok(self
            .assign(set)?
            .into_iter()
            .flat_map(|word| self.words().row(word as usize))
            .copied()
            .collect())
    }
}
