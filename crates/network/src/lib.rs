//! Pictures as vectors, by the pretrained network DINOv2 (Oquab and others, 2023).
//!
//! A [`Network`] comes from the Hugging Face hub, by name, or from a folder that holds
//! `config.json` and `model.safetensors` as `transformers` saves them. It runs on the processor.
//!
//! ```
//! use setkern_features::Image;
//! use setkern_network::Network;
//!
//! // A tiny random network. For real work, open `setkern_network::DEFAULT`.
//! let network = Network::open("tests/fixtures/tiny")?;
//!
//! let ramp = Image::from_gray8(16, 16, (0..=255).collect())?;
//! let black = Image::from_gray8(16, 16, vec![0; 256])?;
//! assert_eq!(network.token(&ramp)?.len(), network.dim());
//! assert_ne!(network.token(&ramp)?, network.token(&black)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Downloads go to the cache of Python's `huggingface_hub`, and a network that is there needs no
//! connection. Connections trust the system's certificates, or those that `SSL_CERT_FILE` and
//! `SSL_CERT_DIR` name, and go through the proxy in `HTTPS_PROXY` or `ALL_PROXY`.
//!
//! | variable | meaning | default |
//! |---|---|---|
//! | `HF_HOME` | the folder of the cache and of the `token` file | `huggingface` in `XDG_CACHE_HOME` or `~/.cache` |
//! | `HF_HUB_CACHE` | the cache | `hub` in `HF_HOME` |
//! | `HF_ENDPOINT` | the hub's address | `https://huggingface.co` |
//! | `HF_HUB_OFFLINE` | if `1`, `true`, `yes` or `on`, never connect | |
//! | `HF_TOKEN` | the access token | the `token` file's |
//! | `HF_HUB_DOWNLOAD_TIMEOUT` | how many seconds the hub may stay silent | 30 |

mod config;
mod error;
mod hub;
mod model;
mod network;
mod pixels;
mod source;
mod weights;

pub use error::Error;
pub use hub::Download;
pub use network::{DEFAULT, Network};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
