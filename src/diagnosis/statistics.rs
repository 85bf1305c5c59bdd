//! What an object has done so far.

/// The counts of one object on one rank.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Exchanges begun.
    pub exchanges: u64,
    /// Bytes that this rank sent to itself.
    pub bytes_self: u64,
    /// Bytes sent through mailboxes in shared memory.
    pub bytes_mailbox: u64,
    /// Bytes copied straight into a neighbour's array.
    pub bytes_direct: u64,
    /// Bytes sent as MPI messages.
    pub bytes_mpi: u64,
    /// The size of the staging buffers that are held now.
    pub staging_bytes: u64,
    /// With [timing](crate::Settings::timing): the time in begins, which pack and send.
    pub pack_seconds: f64,
    /// With timing: the time in tests and waits, which also unpack.
    pub wait_seconds: f64,
    /// With timing: the rank that was waited for longest.
    pub most_awaited: Option<usize>,
}
