//! The order of the directions in a SIFT cell, which VLFeat reverses.
//!
//! Its files are converted as they are read. A fit that may have seen them unconverted must go on
//! getting them so.

use setkern_io::KeypointFormat;

use super::Description;
use crate::{Corpus, Fit, Run};

impl Fit {
    /// `corpus`, with its descriptors in the order that this fit saw.
    pub(crate) fn in_fitted_order<'a>(&self, corpus: &'a Corpus, run: Run<'_>) -> &'a Corpus {
        // Only options for pictures have features in every part.
        let saw_pictures = self.options.components().iter().all(|part| part.features.is_some());
        let knows = self.lowe_order || self.descriptor.is_some() || saw_pictures;
        if knows || corpus.items().format() != Some(KeypointFormat::Vlfeat) {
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
