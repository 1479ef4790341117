//! A network that is ready to run.

use std::fmt;
use std::path::{Path, PathBuf};

use setkern_features::Image;
use sha2::{Digest, Sha256};

use crate::config::Config;
use crate::error::Error;
use crate::hub::Download;
use crate::model::Model;
use crate::pixels::pixels;
use crate::source::Source;
use crate::weights::Weights;

/// The hub's name for the smallest DINOv2: 88 MB of weights, and tokens of 384 numbers.
pub const DEFAULT: &str = "facebook/dinov2-small";

/// A DINOv2 network of any size, with or without registers.
///
/// ```
/// use setkern_features::Image;
/// use setkern_network::Network;
///
/// // A tiny random network. For real work, open `setkern_network::DEFAULT`.
/// let network = Network::open("tests/fixtures/tiny")?;
///
/// // A grey picture counts as three equal channels.
/// let grey = Image::from_gray8(4, 4, vec![90; 16])?;
/// let rgb = Image::from_rgb8(4, 4, vec![90; 48])?;
/// assert_eq!(network.token(&grey)?, network.token(&rgb)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`open`](Self::open) and [`token`](Self::token) give its errors. Every picture is brought to one
/// size, so all cost about the same.
pub struct Network {
    config: Config,
    model: Model,
    digest: String,
    folder: Option<PathBuf>,
}

impl Network {
    /// Opens a folder that holds `config.json` and `model.safetensors`, or else the model that the
    /// hub calls `name`, which is downloaded unless it is in the cache. The path of either file
    /// stands for its folder.
    ///
    /// Weights take four bytes each in memory, and the file is held as well while it is read.
    ///
    /// # Errors
    ///
    /// If the files cannot be found or fetched, are not those of a DINOv2, or are damaged. The
    /// configuration is checked before the weights are downloaded.
    pub fn open(name: &str) -> Result<Self, Error> {
        Self::open_observed(name, &())
    }

    /// Like [`open`](Self::open), and tells `observer` how a download of the weights proceeds.
    pub fn open_observed(name: &str, observer: &dyn Download) -> Result<Self, Error> {
        let Source { config, weights: path, folder } = Source::find(name, observer)?;
        let bytes =
            std::fs::read(&path).map_err(|reason| Error::Read { path: path.clone(), reason })?;
        let model = Weights::parse(&bytes)
            .and_then(|weights| Model::load(&config, &weights))
            .map_err(|damage| Error::Weights { path, reason: damage.to_string() })?;
        let digest = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { config, model, digest, folder })
    }

    /// The SHA-256 of `model.safetensors`, in lower-case hexadecimal.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// The length of a token.
    pub fn dim(&self) -> usize {
        self.config.hidden_size
    }

    /// The absolute path of the folder that was opened, unless the network came from the hub or
    /// its cache.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// The class token after the last layer norm, which `transformers` calls `pooler_output`.
    ///
    /// The whole picture is squeezed to 224 × 224 pixels, or to the nearest multiple of the
    /// network's patch size. Nothing is cropped. A grey picture counts as three equal channels.
    ///
    /// The work stays in the caller's rayon pool, and the result is the same for any number of
    /// threads. Its last digits can differ between processors.
    ///
    /// # Errors
    ///
    /// If the weights are so large that the token overflows.
    pub fn token(&self, image: &Image) -> Result<Vec<f32>, Error> {
        let failed = |reason: &dyn fmt::Display| Error::Run { reason: reason.to_string() };
        let pixels = pixels(image, self.config.side()).map_err(|error| failed(&error))?;
        let token = self.model.class_token(pixels).map_err(|error| failed(&error))?;
        if !token.iter().all(|value| value.is_finite()) {
            return Err(failed(&"its token is not finite, so the weights must be damaged"));
        }
        Ok(token)
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network")
            .field("dim", &self.dim())
            .field("digest", &self.digest)
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}
