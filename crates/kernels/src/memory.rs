//! What an approximation allocates.

/// About how many bytes an approximation allocates, beside the sets themselves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// The peak of fitting, without what its threads take.
    pub fit: u64,
    /// What a thread takes while it works on the largest set, in fitting or after it.
    pub per_thread: u64,
    /// What is kept of each point afterwards.
    pub per_point: u64,
}
