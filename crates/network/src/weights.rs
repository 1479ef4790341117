//! Checked tensors from a safetensors file.

use candle_core::safetensors::{Load, SliceSafetensors};
use candle_core::{DType, Device, Tensor};

pub(crate) const FILE: &str = "model.safetensors";

/// What comes before the tensors' names: nothing, or the backbone's name in a model with a head.
const PREFIXES: [&str; 3] = ["", "dinov2.", "dinov2_with_registers."];

/// What is wrong with a file of weights.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Damage {
    #[error("the file is only a Git LFS pointer to them, which `git lfs pull` would replace")]
    Pointer,
    #[error("the file is cut short, or is not in the safetensors format ({0})")]
    Format(candle_core::Error),
    #[error("tensor {0} is missing")]
    Missing(String),
    #[error("tensor {name} has the shape {found:?}, but config.json calls for {expected:?}")]
    Shape { name: String, found: Vec<usize>, expected: Vec<usize> },
    #[error("tensor {name} holds {found}, not F16, BF16, F32 or F64")]
    Type { name: String, found: String },
    #[error("tensor {0} holds NaN or infinity")]
    NotFinite(String),
    #[error(transparent)]
    Runtime(#[from] candle_core::Error),
}

pub(crate) struct Weights<'a> {
    file: SliceSafetensors<'a>,
    prefix: &'static str,
}

impl<'a> Weights<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, Damage> {
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(Damage::Pointer);
        }
        let file = SliceSafetensors::new(bytes).map_err(Damage::Format)?;
        let is_used = |prefix: &&str| file.get(&format!("{prefix}embeddings.cls_token")).is_ok();
        let prefix = PREFIXES.into_iter().find(is_used).unwrap_or_default();
        Ok(Self { file, prefix })
    }

    /// A tensor that must have the given shape, as finite `f32`.
    pub(crate) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor, Damage> {
        let name = format!("{}{name}", self.prefix);
        let Ok(stored) = self.file.get(&name) else {
            return Err(Damage::Missing(name));
        };
        if stored.shape() != shape {
            let found = stored.shape().into();
            return Err(Damage::Shape { name, found, expected: shape.into() });
        }
        let dtype = DType::try_from(stored.dtype());
        if !matches!(dtype, Ok(DType::F16 | DType::BF16 | DType::F32 | DType::F64)) {
            return Err(Damage::Type { name, found: stored.dtype().to_string() });
        }
        let tensor = stored.load(&Device::Cpu)?.to_dtype(DType::F32)?;
        if !tensor.flatten_all()?.to_vec1::<f32>()?.iter().all(|value| value.is_finite()) {
            return Err(Damage::NotFinite(name));
        }
        Ok(tensor)
    }

    pub(crate) fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>, Damage> {
        Ok(self.tensor(name, &[length])?.to_vec1()?)
    }
}
