//! What a few of the items look like.

use rayon::prelude::*;
use setkern_features::{Extractor, is_figure};
use setkern_io::{Item, ItemKind, Picture};

use crate::Corpus;
use crate::items::image;
use crate::methods::Traits;

/// The items that are looked at. They are evenly spaced, and so spread over the class folders.
const SAMPLE: usize = 24;
/// A picture is coloured if one pixel in a hundred has channels that differ by more than this.
const CHROMA: u8 = 16;

#[derive(Debug, Clone, Copy)]
pub(super) enum Survey {
    Pictures {
        /// Whether any has colours.
        coloured: bool,
        /// Whether a third or more show a figure on a plain ground.
        figures: bool,
        /// Whether SIFT finds anything.
        keypoints: bool,
    },
    Keypoints {
        /// Whether descriptors have negative values.
        signed: bool,
    },
    /// Sets that come with their adjacency.
    Adjacent,
    Graphs(Traits),
    Molecules,
}

/// What one picture shows.
struct Look {
    is_coloured: bool,
    is_figure: bool,
    has_keypoints: bool,
}

fn is_coloured(picture: &Picture) -> bool {
    let pixels = picture.pixels().chunks_exact(picture.channels());
    let chroma = |pixel: &[u8]| Some(pixel.iter().max()? - pixel.iter().min()?);
    100 * pixels.filter(|pixel| chroma(pixel) > Some(CHROMA)).count()
        > picture.width() * picture.height()
}

/// What `look` sees in each sampled item. One that cannot be read gets its error later.
fn sampled<T: Send>(corpus: &Corpus, look: impl Fn(Item) -> Option<T> + Sync) -> Vec<T> {
    let count = SAMPLE.min(corpus.len());
    let item = |k: usize| corpus.items().load((2 * k + 1) * corpus.len() / (2 * count)).ok();
    (0..count).into_par_iter().filter_map(|k| look(item(k)?)).collect()
}

impl Survey {
    pub(super) fn of(corpus: &Corpus) -> Self {
        match corpus.items().kind() {
            ItemKind::Graphs => Self::Graphs(Traits::of(corpus)),
            ItemKind::Molecules => Self::Molecules,
            ItemKind::Pictures => {
                let seen = sampled(corpus, |item| {
                    let Item::Picture(picture) = item else { return None };
                    let small = picture.thumbnail(256);
                    let is_coloured = is_coloured(&small);
                    let image = image(small).ok()?;
                    let strongest = Extractor::default().with_max_points(Some(1)).extract(&image);
                    Some(Look {
                        is_coloured,
                        is_figure: is_figure(&image),
                        has_keypoints: !strongest.is_empty(),
                    })
                });
                Self::Pictures {
                    coloured: seen.iter().any(|look| look.is_coloured),
                    figures: 3 * seen.iter().filter(|look| look.is_figure).count() >= seen.len(),
                    keypoints: seen.iter().any(|look| look.has_keypoints),
                }
            }
            _ if corpus.graph(0).is_some() => Self::Adjacent,
            _ => {
                let signs = sampled(corpus, |item| {
                    let Item::Points(set) = item else { return None };
                    Some(set.descriptors().iter().any(|&value| value < 0.0))
                });
                Self::Keypoints { signed: signs.contains(&true) }
            }
        }
    }
}
