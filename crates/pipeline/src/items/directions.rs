//! The order of the directions in a SIFT cell, which VLFeat reverses.
//!
//! Its files are converted as they are read. A fit that may have seen them unconverted must go on
//! getting them so.

use super::Description;
use crate::{Corpus, Fit, Options, Run};

impl Corpus {
    /// Whether a fit to these items must note that they are in Lowe's order, because its `resolved`
    /// options and the name of a descriptor will not tell.
    pub(crate) fn vouches_for_order(&self, resolved: &Options) -> bool {
        let items = self.items();
        self.graphs.is_none()
            && is_silent(resolved)
            && items.features().is_none()
            && !items.is_anonymous()
    }
}

/// Only options for keypoint sets have a part without features.
fn is_silent(resolved: &Options) -> bool {
    resolved.components().iter().any(|part| part.features.is_none())
}

impl Fit {
    /// `corpus`, with its descriptors in the order that this fit saw.
    pub(crate) fn read<'a>(&self, corpus: &'a Corpus, run: Run<'_>) -> &'a Corpus {
        let knows = self.lowe_order || self.descriptor.is_some() || !is_silent(&self.options);
        if knows || corpus.items().format() != Some(setkern_io::KeypointFormat::Vlfeat) {
            return corpus;
        }
        corpus.unconverted.get_or_init(|| {
            run.monitor.warn(
                "the kernel does not say where its keypoints came from, so VLFeat's are taken as \
                 VLFeat wrote them; if it was set up on another program's, set it up again from their own files",
            );
            let mut twin = Corpus::new(corpus.items().unconverted());
            twin.blanks = corpus.blanks.clone();
            twin.cache().extend(corpus.cached(&Description::Vectors));
            Box::new(twin)
        })
    }
}
