//! The parts that `auto` picks from, and the data that each suits.

use super::survey::Survey;
use crate::Options;
use crate::error::Result;

/// A part, as names and values of options.
type Recipe = &'static [(&'static str, &'static str)];

const KEYPOINTS: Recipe = &[("features", "sift"), ("kernel", "cdk")];
// On whole scenes keypoints say the least and cost the most.
const FEWER_KEYPOINTS: Recipe = &[("features", "sift"), ("max_points", "100"), ("kernel", "cdk")];
// The next two share their descriptors.
const TEXTURE: Recipe = &[("features", "dense-sift"), ("kernel", "sum"), ("whiten", "true")];
const LAYOUT: Recipe = &[("features", "dense-sift"), ("kernel", "nested"), ("codebook", "512")];
const COLOUR: Recipe = &[("features", "colour"), ("kernel", "nested")];
// For shapes that stand upright, and for those at any angle.
const UPRIGHT_SHAPE: Recipe = &[("features", "shape-context"), ("kernel", "cdk")];
const TURNED_SHAPE: Recipe =
    &[("features", "shape-context"), ("kernel", "cdk"), ("frame", "point"), ("alpha", "0.6")];
// `nested` has no form on landmarks, so there these stand in for it.
const LAYOUT_BY_CONTEXT: Recipe =
    &[("features", "dense-sift"), ("max_points", "64"), ("kernel", "cdk")];
const COLOUR_BY_SUM: Recipe = &[("features", "colour"), ("kernel", "sum"), ("beta", "0.01")];

const CONTEXT: Recipe = &[("kernel", "cdk")];
const UPRIGHT_CONTEXT: Recipe = &[("kernel", "cdk"), ("frame", "upright")];
const NO_CONTEXT: Recipe = &[("kernel", "sum")];
const WORDS: Recipe = &[("kernel", "nested")];

// A wide Gaussian suits noisy attributes, and a narrow one exact labels.
const WIDE: Recipe = &[("kernel", "cdk"), ("beta", "2"), ("hops", "1"), ("gram_norm", "brownian")];
const NARROW: Recipe = &[("kernel", "cdk"), ("beta", "0.15"), ("gram_norm", "brownian")];
const SUBTREES: Recipe = &[("kernel", "wl-oa")];

/// The parts for the surveyed items, each with whether it suits them.
pub(super) fn candidates(survey: Survey, on_landmarks: bool) -> Result<Vec<(Options, bool)>> {
    let recipes: Vec<(Recipe, bool)> = match survey {
        Survey::Pictures { coloured, figures, keypoints } => vec![
            (if figures { KEYPOINTS } else { FEWER_KEYPOINTS }, keypoints),
            (TEXTURE, true),
            (if on_landmarks { LAYOUT_BY_CONTEXT } else { LAYOUT }, true),
            (if on_landmarks { COLOUR_BY_SUM } else { COLOUR }, coloured),
            (UPRIGHT_SHAPE, figures),
            (TURNED_SHAPE, figures),
        ],
        Survey::Keypoints { .. } => {
            vec![
                (CONTEXT, true),
                (UPRIGHT_CONTEXT, true),
                (NO_CONTEXT, true),
                (WORDS, !on_landmarks),
            ]
        }
        Survey::Adjacent => vec![(CONTEXT, true), (NO_CONTEXT, true)],
        Survey::Graphs(_) => vec![(CONTEXT, true), (WIDE, true), (NARROW, true), (SUBTREES, true)],
        Survey::Molecules => vec![(&[("kernel", "soap")], true)],
    };
    let part = |(recipe, suits): (Recipe, bool)| {
        let set = |part: Options, &(name, value): &(&str, &str)| part.with(name, value);
        let part = recipe.iter().try_fold(Options::default(), set)?;
        let part = match survey {
            Survey::Keypoints { signed: true } => part.with("descriptor_norm", "l2")?,
            // Attributes may mislead, so one `cdk` does without them.
            Survey::Graphs(traits) if traits.attributes && recipe == NARROW => {
                part.with("attribute_weight", "0")?
            }
            _ => part,
        };
        Ok((part, suits))
    };
    recipes.into_iter().map(part).collect()
}
