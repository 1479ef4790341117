//! The container of models, fits and shards: a safetensors file with one metadata key.
//!
//! The key `setkern` holds the JSON `{"format", "version", "sha256", "body"}`. Long arrays of
//! numbers are lifted out of the body into tensors, each leaving `{"$tensor": name}` behind. The
//! checksum covers the body's text and every tensor.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use crate::{Digest, Error, write_atomically};

const KEY: &str = "setkern";
const REFERENCE: &str = "$tensor";
/// Arrays at least this long become tensors.
const LONG: usize = 64;

const _: () = assert!(cfg!(target_endian = "little"), "tensors are stored as they lie in memory");

/// A number type that tensors can hold: `f32`, `f64` or `u64`.
pub trait Element: bytemuck::Pod + Stored {}

pub trait Stored {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($kind:ty => $dtype:ident),*) => {$(
        impl Element for $kind {}
        impl Stored for $kind {
            const DTYPE: Dtype = Dtype::$dtype;
        }
    )*};
}
elements!(f32 => F32, f64 => F64, u64 => U64);

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: String,
    version: u32,
    sha256: String,
    #[serde(borrow)]
    body: &'a RawValue,
}

/// What every version of the envelope has.
#[derive(Deserialize)]
struct Label {
    format: String,
    version: u64,
}

/// Named values and flat tensors in one checksummed file. Equal contents give equal bytes.
#[derive(Debug, Default)]
pub struct Archive {
    source: PathBuf,
    body: serde_json::Map<String, Value>,
    tensors: BTreeMap<String, (Dtype, Bytes)>,
}

/// A tensor's bytes. Those that were read stay in the file's buffer, since copying a large gallery
/// takes longer than searching it.
#[derive(Debug)]
enum Bytes {
    Own(Vec<u8>),
    InFile(Arc<Vec<u8>>, Range<usize>),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Own(bytes) => bytes,
            Self::InFile(file, range) => &file[range.clone()],
        }
    }
}

impl Archive {
    /// Stores a serialisable value, in place of any of that name.
    pub fn put(&mut self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        let mut value = serde_json::to_value(value).map_err(|cause| Error::invalid(name, cause))?;
        self.lift(name, &mut value);
        self.body.insert(name.to_owned(), value);
        Ok(())
    }

    /// Appends `values` to a tensor, which is created if need be. All of it must have one type.
    pub fn extend<T: Element>(&mut self, name: &str, values: &[T]) {
        let tensor =
            self.tensors.entry(name.to_owned()).or_insert((T::DTYPE, Bytes::Own(Vec::new())));
        match &mut tensor.1 {
            Bytes::Own(bytes) => bytes.extend_from_slice(bytemuck::cast_slice(values)),
            read => *read = Bytes::Own([&read[..], bytemuck::cast_slice(values)].concat()),
        }
    }

    /// A value stored by [`put`](Self::put).
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        let mut value = self.body.get(name).cloned().unwrap_or_default();
        self.lower(&mut value)?;
        serde_json::from_value(value).map_err(|cause| self.damaged(format_args!("{name}: {cause}")))
    }

    /// A tensor stored by [`extend`](Self::extend).
    pub fn tensor<T: Element>(&self, name: &str) -> Result<Vec<T>, Error> {
        self.view(name).map(Cow::into_owned)
    }

    /// The same, without a copy where its bytes are aligned.
    #[doc(hidden)]
    pub fn view<T: Element>(&self, name: &str) -> Result<Cow<'_, [T]>, Error> {
        match self.tensors.get(name) {
            Some((dtype, bytes)) if *dtype == T::DTYPE => Ok(bytemuck::try_cast_slice(bytes)
                .map_or_else(|_| bytemuck::pod_collect_to_vec(bytes).into(), Cow::Borrowed)),
            _ => Err(self.damaged(format_args!("it has no {:?} tensor {name}", T::DTYPE))),
        }
    }

    /// The file that it was read from.
    pub fn source(&self) -> &Path {
        &self.source
    }

    /// The error for contents that do not fit together.
    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(&self.source, format_args!("the file is damaged: {cause}"))
    }

    /// The checksum of the contents.
    pub fn digest(&self) -> Digest {
        self.checksum(&Value::Object(self.body.clone()).to_string())
    }

    /// Writes the file atomically. `kind` says what it is, such as `model`.
    pub fn write(&self, path: impl AsRef<Path>, kind: &str, version: u32) -> Result<(), Error> {
        write_atomically(path, |out| self.write_to(out, kind, version))
    }

    /// Writes the bytes of the file to `out`.
    pub fn write_to(
        &self,
        out: &mut dyn std::io::Write,
        kind: &str,
        version: u32,
    ) -> std::io::Result<()> {
        let body = serde_json::value::to_raw_value(&self.body)?;
        let sha256 = self.checksum(body.get()).to_string();
        let envelope = serde_json::to_string(&Envelope {
            format: format!("setkern-{kind}"),
            version,
            sha256,
            body: &body,
        })?;
        // Widest elements first, which keeps every tensor aligned.
        let mut order: Vec<_> = self.tensors.iter().collect();
        order.sort_by_key(|(_, (dtype, _))| std::cmp::Reverse(dtype.bitsize()));
        let mut end = 0;
        let infos = order.iter().map(|(name, (dtype, bytes))| {
            end += bytes.len();
            let shape = vec![bytes.len() * 8 / dtype.bitsize()];
            (
                (*name).clone(),
                TensorInfo { dtype: *dtype, shape, data_offsets: (end - bytes.len(), end) },
            )
        });
        let metadata =
            Metadata::new(Some(HashMap::from([(KEY.to_owned(), envelope)])), infos.collect());
        let mut header = serde_json::to_vec(&metadata.map_err(std::io::Error::other)?)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        out.write_all(&(header.len() as u64).to_le_bytes())?;
        out.write_all(&header)?;
        order.iter().try_for_each(|(_, (_, bytes))| out.write_all(bytes))
    }

    /// Reads a file of the given `kind`, in format `newest` or an earlier one.
    pub fn read(path: impl AsRef<Path>, kind: &str, newest: u32) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::from_vec(std::fs::read(path).map_err(Error::reading(path))?, path, kind, newest)
    }

    /// Whether `path` is a file that starts as every archive does. It leaves a pipe unread.
    #[doc(hidden)]
    pub fn is_at(path: &Path) -> bool {
        const START: &[u8] = br#"{"__metadata__":{"setkern":"#;
        let mut head = [0; size_of::<u64>() + START.len()];
        path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
            && head.ends_with(START)
    }

    /// Whether `bytes` claim to be a file of the given `kind`, in any version.
    #[doc(hidden)]
    pub fn is_of_kind(bytes: &[u8], kind: &str) -> bool {
        let label = SafeTensors::read_metadata(bytes).ok().and_then(|(_, metadata)| {
            serde_json::from_str::<Label>(metadata.metadata().as_ref()?.get(KEY)?).ok()
        });
        label.is_some_and(|label| label.format == format!("setkern-{kind}"))
    }

    /// Like [`read`](Self::read), from memory. Messages name `source`.
    pub fn from_bytes(bytes: &[u8], source: &Path, kind: &str, newest: u32) -> Result<Self, Error> {
        Self::from_vec(bytes.to_vec(), source, kind, newest)
    }

    /// Like [`from_bytes`](Self::from_bytes), without a copy.
    #[doc(hidden)]
    pub fn from_vec(file: Vec<u8>, source: &Path, kind: &str, newest: u32) -> Result<Self, Error> {
        let file = Arc::new(file);
        let mut archive = Self { source: source.to_owned(), ..Self::default() };
        let refuse = |cause: String| Error::in_file(source, cause);
        let unreadable = |cause: &dyn std::fmt::Display| {
            refuse(format!("not a setkern {kind}, or a damaged one: {cause}"))
        };
        let (header, metadata) =
            SafeTensors::read_metadata(&file).map_err(|cause| unreadable(&cause))?;
        let text = metadata
            .metadata()
            .as_ref()
            .and_then(|keys| keys.get(KEY))
            .ok_or_else(|| unreadable(&"it has no setkern metadata"))?;
        let Label { format, version } =
            serde_json::from_str(text).map_err(|cause| unreadable(&cause))?;
        if format != format!("setkern-{kind}") {
            return Err(refuse(format!(
                "expected a setkern {kind}, but the file's format is {format:?}"
            )));
        }
        if version > newest.into() {
            let cause = format!(
                "the {kind} has format version {version}, from a later setkern; this one reads up to version {newest}. Upgrade setkern"
            );
            return Err(refuse(cause));
        }
        let envelope: Envelope<'_> =
            serde_json::from_str(text).map_err(|cause| unreadable(&cause))?;
        // Reading the metadata has checked that the tensors fill the rest of the file.
        let first = size_of::<u64>() + header;
        for (name, &TensorInfo { dtype, data_offsets: (start, end), .. }) in metadata.tensors() {
            let bytes = Bytes::InFile(Arc::clone(&file), first + start..first + end);
            archive.tensors.insert(name, (dtype, bytes));
        }
        if version == 0 || archive.checksum(envelope.body.get()).to_string() != envelope.sha256 {
            return Err(archive.damaged("its checksum does not match"));
        }
        archive.body =
            serde_json::from_str(envelope.body.get()).map_err(|cause| unreadable(&cause))?;
        Ok(archive)
    }

    fn checksum(&self, body: &str) -> Digest {
        let mut hasher = Sha256::new_with_prefix(body);
        for (name, (dtype, bytes)) in &self.tensors {
            hasher.update(format!("\n{name} {dtype} {}\n", bytes.len()));
            hasher.update(&bytes[..]);
        }
        Digest(hasher.finalize().into())
    }

    fn lift(&mut self, path: &str, value: &mut Value) {
        match value {
            Value::Array(items)
                if items.len() >= LONG
                    && (items.iter().all(Value::is_u64) || items.iter().all(Value::is_f64)) =>
            {
                self.tensors.remove(path);
                let reals = || items.iter().filter_map(Value::as_f64);
                if items[0].is_u64() {
                    self.extend(path, &items.iter().filter_map(Value::as_u64).collect::<Vec<_>>());
                } else if reals().all(|real| f64::from(real as f32) == real) {
                    self.extend(path, &reals().map(|real| real as f32).collect::<Vec<_>>());
                } else {
                    self.extend(path, &reals().collect::<Vec<_>>());
                }
                *value = json!({ REFERENCE: path });
            }
            Value::Array(items) => {
                items
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, item)| self.lift(&format!("{path}.{index}"), item));
            }
            Value::Object(fields) => fields
                .iter_mut()
                .for_each(|(key, field)| self.lift(&format!("{path}.{key}"), field)),
            _ => {}
        }
    }

    fn lower(&self, value: &mut Value) -> Result<(), Error> {
        if let Some(name) = value.get(REFERENCE).and_then(Value::as_str) {
            *value = match self.tensors.get(name) {
                Some((Dtype::U64, _)) => self.tensor::<u64>(name)?.into(),
                Some((Dtype::F32, _)) => self.tensor::<f32>(name)?.into(),
                _ => self.tensor::<f64>(name)?.into(),
            };
            return Ok(());
        }
        match value {
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.lower(item)),
            Value::Object(fields) => fields.values_mut().try_for_each(|field| self.lower(field)),
            _ => Ok(()),
        }
    }
}
