//! Refusing what will not fit in memory, before the system ends the process for it.

use sysinfo::System;

use crate::Options;
use crate::error::{Error, Result, bytes};
use crate::items::Set;

/// Below this, asking the system is not worth its time.
const SURELY_FITS: u64 = 64 << 20;

pub(crate) fn available() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let limits = system.cgroup_limits();
    let contained =
        limits.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    // Zero means that the platform does not tell.
    Some(system.available_memory().min(contained)).filter(|&free| free > 0).unwrap_or(u64::MAX)
}

pub(crate) fn require(needed: u64, what: String, advice: &'static str) -> Result<()> {
    let available = if needed < SURELY_FITS { u64::MAX } else { available() };
    if needed > available {
        return Err(Error::Memory { what, needed, available, advice });
    }
    Ok(())
}

/// Room for `len` values, or a refusal where an allocation would end the process.
pub(crate) fn reserve<T>(len: usize, what: String, advice: &'static str) -> Result<Vec<T>> {
    let needed = (len as u64).saturating_mul(size_of::<T>() as u64);
    require(needed, what.clone(), advice)?;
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
pub fn check_memory(rows: usize, columns: usize) -> Result<()> {
    let what = format!("a Gram matrix of {rows} × {columns}");
    let advice = "use --landmarks 4096, which needs no Gram matrix in eval and train, or --limit";
    reserve::<f64>(rows.saturating_mul(columns), what, advice).map(drop)
}

/// Bytes of the blocks, or of the adjacency, that the largest set needs on all threads.
pub(crate) fn working_bytes(part: &Options, sets: &[Set]) -> u64 {
    let largest = sets.iter().map(Set::len).max().unwrap_or(0) as u64;
    let threads = rayon::current_num_threads().min(sets.len()) as u64;
    (part.method().cost)(part).bytes * largest * largest * threads
}

pub(crate) fn check_sets(part: &Options, sets: &[Set], names: &[String]) -> Result<()> {
    let Some((name, set)) = names.iter().zip(sets).max_by_key(|entry| entry.1.len()) else {
        return Ok(());
    };
    let what = format!("comparing item {name}, which has {} points,", set.len());
    require(working_bytes(part, sets), what, "use --max-points, or fewer --threads")
}
