//! The pretrained networks that describe pictures, each opened once.

use std::sync::{Arc, Mutex, PoisonError};

use setkern_features::{Features, Image};

use crate::error::{Cause, Error, Result};
use crate::{Corpus, Options, Run};

pub(crate) const DEFAULT_NETWORK: &str = "facebook/dinov2-small";

/// What the pipeline needs of a network, so that it builds without one.
pub(crate) trait Network: std::fmt::Debug + Send + Sync {
    fn digest(&self) -> &str;
    /// A name under which it opens from any working directory, if the given one will not do.
    fn lasting_name(&self) -> Option<String>;
    fn token(&self, image: &Image) -> Result<Vec<f32>, Cause>;
}

#[cfg(feature = "network")]
impl Network for setkern_network::Network {
    fn digest(&self) -> &str {
        self.digest()
    }

    fn lasting_name(&self) -> Option<String> {
        self.folder()?.to_str().map(str::to_owned)
    }

    fn token(&self, image: &Image) -> Result<Vec<f32>, Cause> {
        Ok(self.token(image)?)
    }
}

#[cfg(feature = "network")]
impl setkern_network::Download for Run<'_> {
    fn start(&self, file: &str, bytes: u64) {
        self.monitor.start(&format!("fetching {file}"), bytes);
    }

    fn advance(&self, bytes: u64) {
        self.monitor.advance(bytes);
    }
}

#[cfg(feature = "network")]
fn open(name: &str, run: Run<'_>) -> Result<Arc<dyn Network>> {
    match setkern_network::Network::open_observed(name, &run) {
        Ok(network) => Ok(Arc::new(network)),
        Err(cause) => Err(Error::Network(cause.to_string())),
    }
}

#[cfg(not(feature = "network"))]
fn open(name: &str, _: Run<'_>) -> Result<Arc<dyn Network>> {
    Err(Error::Network(format!(
        "this program cannot run the network {name}; build it with setkern's cargo feature 'network'"
    )))
}

type Named = (String, Arc<dyn Network>);

/// The networks that have been opened, by name. Clones share them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Networks(Arc<Mutex<Vec<Named>>>);

impl Networks {
    pub(crate) fn get(&self, name: &str, run: Run<'_>) -> Result<Arc<dyn Network>> {
        let opened = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = opened().iter().find(|known| known.0 == name) {
            return Ok(Arc::clone(known));
        }
        let network = open(name, run)?;
        let names = network.lasting_name().into_iter().chain([name.to_owned()]);
        opened().extend(names.map(|name| (name, Arc::clone(&network))));
        Ok(network)
    }
}

impl Corpus {
    /// The network of a resolved part, if it has one, with the weights that the part asks for.
    pub(crate) fn network(&self, part: &Options, run: Run<'_>) -> Result<Option<Arc<dyn Network>>> {
        let name = part.network.as_ref().filter(|_| part.features == Some(Features::Network));
        let Some(name) = name.filter(|_| self.items().are_pictures()) else { return Ok(None) };
        let network = self.networks.get(name, run)?;
        match &part.network_digest {
            Some(wanted) if !wanted.eq_ignore_ascii_case(network.digest()) => {
                Err(Error::Network(format!(
                    "the network {name} has other weights than the kernel was set up with: their SHA-256 is {}, not {wanted}; give the folder that holds those weights as --network FOLDER, or train again",
                    network.digest()
                )))
            }
            _ => Ok(Some(network)),
        }
    }

    /// [`resolve`](Self::resolve), with the digest of each network's weights, which it opens.
    #[doc(hidden)]
    pub fn pin(&self, options: &Options, run: Run<'_>) -> Result<Options> {
        let mut options = self.resolve(options)?;
        for part in options.components_mut() {
            if let Some(network) = self.network(part, run)? {
                part.network = network.lasting_name().or(part.network.take());
                part.network_digest = Some(network.digest().to_owned());
            }
        }
        Ok(options)
    }
}
