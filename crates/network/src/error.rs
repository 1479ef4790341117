//! The crate's error.

use std::io;
use std::path::PathBuf;

use crate::network::DEFAULT;

const BY_HAND: &str =
    "download config.json and model.safetensors into a folder and give it as --network FOLDER";

/// Why a network could not be opened or run. A `name` is the one given to
/// [`Network::open`](crate::Network::open).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name cannot be a hub's, and nothing is at that path.
    #[error(
        "no such folder: '{name}'; give a name on the hub, such as {}, or {}",
        DEFAULT,
        BY_HAND
    )]
    NoFolder {
        /// The network's name.
        name: String,
    },
    /// The name is that of a file, but not of one of a network's two files.
    #[error("'{name}' is a file, not a network's folder; {}", BY_HAND)]
    NotAFolder {
        /// The network's name.
        name: String,
    },
    /// The network is not in the cache, and `HF_HUB_OFFLINE` forbids a download.
    #[error("{name} is not in the cache, and HF_HUB_OFFLINE is set; unset it, or {}", BY_HAND)]
    Offline {
        /// The network's name.
        name: String,
    },
    /// The hub could not be reached, broke off, or did not answer as a hub does.
    #[error(
        "no connection to the hub at {endpoint} to fetch {name} ({reason}); try again, or {}",
        BY_HAND
    )]
    Connection {
        /// The network's name.
        name: String,
        /// The hub's address.
        endpoint: String,
        /// What went wrong.
        reason: String,
    },
    /// The hub has no such model, or does not show it to this user.
    #[error(
        "{name} is neither a folder nor a model that the hub offers (status {status}); check the \
         name, set HF_TOKEN if the model is private, or {}",
        BY_HAND
    )]
    UnknownName {
        /// The network's name.
        name: String,
        /// The HTTP status of the hub's answer.
        status: u16,
    },
    /// A download could not be stored.
    #[error(
        "cannot store {name} in the cache ({reason}); set HF_HUB_CACHE to a folder that can be \
         written, or {}",
        BY_HAND
    )]
    Cache {
        /// The network's name.
        name: String,
        /// What went wrong.
        reason: String,
    },
    /// The folder, or the model on the hub, lacks one of the two files.
    #[error("{name} has no {file}; for a model that has both, {}", BY_HAND)]
    MissingFile {
        /// The network's name.
        name: String,
        /// `config.json` or `model.safetensors`.
        file: &'static str,
    },
    /// A file or folder is there, but could not be read.
    #[error("cannot read {}: {reason}", path.display())]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        reason: io::Error,
    },
    /// The configuration is that of another kind of model.
    #[error(
        "{name} is not a DINOv2 model: its type is '{model_type}'; choose one such as {} by name, \
         or {}",
        DEFAULT,
        BY_HAND
    )]
    NotDinov2 {
        /// The network's name.
        name: String,
        /// The configuration's `model_type`, or `unknown`.
        model_type: String,
    },
    /// The configuration is malformed, or describes a network that cannot be run.
    #[error("the config.json of {name} cannot be used: {reason}; {}", BY_HAND)]
    Config {
        /// The network's name.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// The weights are damaged, or do not fit the configuration.
    #[error(
        "the weights in {} are damaged: {reason}; delete the file and fetch it again, or {}",
        path.display(),
        BY_HAND
    )]
    Weights {
        /// The file of weights.
        path: PathBuf,
        /// What is wrong with them.
        reason: String,
    },
    /// The network gave no finite token for a picture.
    #[error("the network failed on a picture: {reason}")]
    Run {
        /// What went wrong.
        reason: String,
    },
}
