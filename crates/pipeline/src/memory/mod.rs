//! Refusing what will not fit in memory, before the system ends the process for it.

mod system;
mod working;

pub(crate) use working::{Needs, Shape, Work, working_bytes};

use crate::error::{Error, Result, bytes};
use crate::items::{Kind, Set};
use crate::{Options, Run};

/// Below this, asking the system is not worth its time.
const SURELY_FITS: u64 = 16 << 20;

/// Reads a size such as `8G`, `500 MB` or `1.5GiB`.
pub fn parse_memory(text: &str) -> Result<u64> {
    parse_size::parse_size(text.trim()).ok().filter(|&size| size >= 1_000_000).ok_or_else(|| {
        Error::Options(format!("memory must be a size from 1M, such as 500M or 8G, not '{text}'"))
    })
}

impl Run<'_> {
    /// The bytes that this run may still take.
    #[doc(hidden)]
    pub fn available_memory(&self) -> u64 {
        system::available(self.memory)
    }

    /// Refuses `what`, if it needs more than there is.
    #[doc(hidden)]
    pub fn require(&self, needed: u64, what: String, advice: &'static str) -> Result<()> {
        let available = if needed < SURELY_FITS { u64::MAX } else { self.available_memory() };
        if needed > available {
            return Err(Error::Memory { what, needed, available, advice });
        }
        Ok(())
    }

    /// Room for `len` values, or a refusal where an allocation would end the process.
    pub(crate) fn reserve<T>(
        &self,
        len: usize,
        what: String,
        advice: &'static str,
    ) -> Result<Vec<T>> {
        let needed = (len as u64).saturating_mul(size_of::<T>() as u64);
        self.require(needed, what.clone(), advice)?;
        let mut values = Vec::new();
        values.try_reserve_exact(len).map_err(|_| {
            let size = bytes(needed);
            Error::Mismatch(format!(
                "{what} needs about {size} of memory, which the system refused; {advice}"
            ))
        })?;
        Ok(values)
    }

    /// Refuses at once if a Gram matrix of this shape cannot be held.
    #[doc(hidden)]
    pub fn check_matrix(&self, rows: usize, columns: usize) -> Result<()> {
        let what = format!("a Gram matrix of {rows} × {columns}");
        let advice = "use --limit; on pictures and keypoints, eval and train need no such matrix with --landmarks 4096";
        self.reserve::<f64>(rows.saturating_mul(columns), what, advice).map(drop)
    }

    /// Refuses `work` on sets that are too large for it, and names the largest.
    pub(crate) fn check_sets(
        &self,
        part: &Options,
        work: Work,
        sets: &[Set],
        names: &[String],
    ) -> Result<()> {
        let Some((at, set)) = sets.iter().enumerate().max_by_key(|entry| entry.1.len()) else {
            return Ok(());
        };
        let name = match names.get(at) {
            Some(name) if work == Work::Block => name.clone(),
            Some(name) => format!("item {name}"),
            None => "a stored set".into(),
        };
        let (points, dim) = set.shape();
        let (what, advice) = match part.kind() {
            Kind::Points => (
                format!("comparing {name}, which has {points} points of {dim} values,"),
                match part.is_embedded() {
                    true => "use fewer --landmarks, --max-points, or fewer --threads",
                    false => "use --max-points, or fewer --threads",
                },
            ),
            Kind::Graphs => (
                format!("comparing {name}, which has {points} nodes,"),
                "use fewer --threads, or compare whole graphs with --kernel wl",
            ),
            Kind::Molecules => (format!("comparing {} molecules", sets.len()), "use --limit"),
        };
        self.require(working_bytes(part, work, sets)?, what, advice)
    }
}
