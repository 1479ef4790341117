//! A network's shape, as `transformers` writes it.

use std::io::{self, Read};

use serde::Deserialize;
use serde_json::Value;

use crate::error::Error;

pub(crate) const FILE: &str = "config.json";

/// The side, in pixels, that pictures are squeezed to if it is a whole number of patches.
const SIDE: usize = 224;
/// The longest configuration. A classifier's list of 22,000 classes takes under 2 MB.
const MAX_BYTES: u64 = 16 << 20;

/// The text of a configuration, cut off where it cannot be one.
pub(crate) fn read(source: impl Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    source.take(MAX_BYTES).read_to_end(&mut text)?;
    Ok(text)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ModelType {
    Dinov2,
    Dinov2WithRegisters,
}

/// The fields that decide what a network computes. Those that may be absent have the defaults of
/// `transformers`.
#[derive(Debug, Deserialize)]
pub(crate) struct Config {
    pub(crate) model_type: ModelType,
    pub(crate) hidden_size: usize,
    pub(crate) num_hidden_layers: usize,
    pub(crate) num_attention_heads: usize,
    pub(crate) patch_size: usize,
    image_size: usize,
    #[serde(default)]
    pub(crate) use_swiglu_ffn: bool,
    hidden_act: Option<String>,
    layer_norm_eps: Option<f32>,
    mlp_ratio: Option<f64>,
    num_channels: Option<usize>,
    num_register_tokens: Option<usize>,
    qkv_bias: Option<bool>,
}

impl Config {
    pub(crate) fn parse(name: &str, text: &[u8]) -> Result<Self, Error> {
        let unusable = |reason: String| Error::Config { name: name.into(), reason };
        let json: Value = serde_json::from_slice(text)
            .map_err(|error| unusable(format!("it is not JSON ({error})")))?;
        if ModelType::deserialize(&json["model_type"]).is_err() {
            let model_type = json["model_type"].as_str().unwrap_or("unknown").into();
            return Err(Error::NotDinov2 { name: name.into(), model_type });
        }
        // From the text again, so that an error has a line number.
        let config: Self =
            serde_json::from_slice(text).map_err(|error| unusable(error.to_string()))?;
        config.check().map_err(unusable)?;
        Ok(config)
    }

    /// The limits are far beyond the giant network's sizes. They bound the memory that a picture
    /// takes, which a small file of weights does not.
    fn check(&self) -> Result<(), String> {
        for (field, value, least, most) in [
            ("hidden_size", self.hidden_size, 1, 8192),
            ("num_hidden_layers", self.num_hidden_layers, 1, 256),
            ("num_attention_heads", self.num_attention_heads, 1, 64),
            ("patch_size", self.patch_size, 7, SIDE),
            ("image_size", self.image_size, self.patch_size, 4096),
            ("num_register_tokens", self.registers(), 0, 256),
        ] {
            if !(least..=most).contains(&value) {
                return Err(format!("{field} must be from {least} to {most}, not {value}"));
            }
        }
        if !self.hidden_size.is_multiple_of(self.num_attention_heads) {
            return Err("hidden_size must be a multiple of num_attention_heads".into());
        }
        if self.mlp_ratio() > 16.0 || self.inner_size() == 0 {
            return Err("mlp_ratio must leave at least one unit, and be at most 16".into());
        }
        if !(self.epsilon() > 0.0 && self.epsilon() <= 1.0) {
            return Err("layer_norm_eps must be above 0 and at most 1".into());
        }
        if let Some(channels) = self.num_channels.filter(|&channels| channels != 3) {
            return Err(format!("num_channels must be 3, not {channels}"));
        }
        match self.hidden_act.as_deref() {
            Some(other) if other != "gelu" && !self.use_swiglu_ffn => {
                Err(format!("hidden_act must be 'gelu', not '{other}'"))
            }
            _ => Ok(()),
        }
    }

    /// Patches along a side of the pictures that the network is given.
    pub(crate) fn grid(&self) -> usize {
        (SIDE + self.patch_size / 2) / self.patch_size
    }

    /// Pixels along a side of the pictures that the network is given.
    pub(crate) fn side(&self) -> usize {
        self.grid() * self.patch_size
    }

    /// Patches along a side of the stored position embeddings.
    pub(crate) fn stored_grid(&self) -> usize {
        self.image_size / self.patch_size
    }

    /// Units in a feed-forward layer. SwiGLU has two thirds as many, rounded up to a multiple of 8.
    pub(crate) fn inner_size(&self) -> usize {
        let units = (self.hidden_size as f64 * self.mlp_ratio()) as usize;
        if self.use_swiglu_ffn { (units * 2 / 3).next_multiple_of(8) } else { units }
    }

    pub(crate) fn registers(&self) -> usize {
        match self.model_type {
            ModelType::Dinov2 => 0,
            ModelType::Dinov2WithRegisters => self.num_register_tokens.unwrap_or(4),
        }
    }

    pub(crate) fn epsilon(&self) -> f32 {
        self.layer_norm_eps.unwrap_or(1e-6)
    }

    pub(crate) fn qkv_bias(&self) -> bool {
        self.qkv_bias.unwrap_or(true)
    }

    fn mlp_ratio(&self) -> f64 {
        self.mlp_ratio.unwrap_or(4.0)
    }
}
