//! Contexts
//!
//! Start with `hx_context_create`, at the end of this section.

use super::convert::{self, borrow, check_reserved, natural, or_default, output};
use super::status::{guard, hx_status};
use crate::error::{error, Result};
use crate::transport::mpi;
use crate::{Context, Settings, Statistics};
use std::ffi::{c_int, c_void};
use std::time::Duration;

/// A group of ranks on which objects are created. It has a duplicate of its communicator.
pub struct hx_context(pub(super) Context);

/// A zero field leaves the setting to the environment.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct hx_context_options {
    /// Seconds after which a wait returns `HX_ERROR_TIMEOUT`.
    pub timeout: f64,
    /// MPI messages are split into pieces of this many bytes, at most 2^30.
    pub split_bytes: i64,
    /// Not 0: ranks of one node use MPI messages too.
    pub no_shared_memory: i64,
    /// Not 0: objects measure the times in their statistics.
    pub timing: i64,
    pub reserved: [i64; 12],
}

impl hx_context_options {
    fn settings(self) -> Result<Settings> {
        check_reserved(&self.reserved, "the options")?;
        let mut settings = Settings::from_environment()?;
        settings.shared_memory &= self.no_shared_memory == 0;
        settings.timing = self.timing != 0;
        if self.timeout != 0.0 {
            let bad = |_| {
                error!(Argument, "the timeout is {}, expected a positive number of seconds", self.timeout)
            };
            settings.timeout = Some(Duration::try_from_secs_f64(self.timeout).map_err(bad)?);
        }
        if self.split_bytes != 0 {
            settings.split_bytes = natural(self.split_bytes, "split_bytes")?;
        }
        Ok(settings)
    }
}

/// What an object has done on this rank.
#[repr(C)]
pub struct hx_statistics {
    /// Exchanges begun.
    pub exchanges: i64,
    /// Bytes that the rank sent to itself.
    pub bytes_self: i64,
    /// Bytes sent through mailboxes in shared memory.
    pub bytes_mailbox: i64,
    /// Bytes copied straight into a neighbour's array.
    pub bytes_direct: i64,
    /// Bytes sent as MPI messages.
    pub bytes_mpi: i64,
    /// The size of the staging buffers that are held now.
    pub staging_bytes: i64,
    /// With the `timing` option or `HALOX_STATISTICS`: the time in begins, which pack and send.
    pub pack_seconds: f64,
    /// Likewise: the time in tests and waits, which also unpack.
    pub wait_seconds: f64,
    /// Likewise: the rank that was waited for longest, or -1.
    pub most_awaited: i64,
    pub reserved: [i64; 7],
}

impl From<Statistics> for hx_statistics {
    fn from(counts: Statistics) -> Self {
        Self {
            exchanges: counts.exchanges as i64,
            bytes_self: counts.bytes_self as i64,
            bytes_mailbox: counts.bytes_mailbox as i64,
            bytes_direct: counts.bytes_direct as i64,
            bytes_mpi: counts.bytes_mpi as i64,
            staging_bytes: counts.staging_bytes as i64,
            pack_seconds: counts.pack_seconds,
            wait_seconds: counts.wait_seconds,
            most_awaited: counts.most_awaited.map_or(-1, |rank| rank as i64),
            reserved: [0; 7],
        }
    }
}

/// `hx_context_create` for a communicator's Fortran handle. Collective. `options` may be null.
#[no_mangle]
pub unsafe extern "C" fn hx_context_create_fortran(
    comm: c_int,
    options: *const hx_context_options,
    context: *mut *mut hx_context,
) -> hx_status {
    convert::create(context, |checked| {
        Context::from_fortran(comm, checked.and(or_default(options).settings())).map(hx_context)
    })
}

/// `hx_context_attach` for a communicator's Fortran handle.
#[no_mangle]
pub unsafe extern "C" fn hx_context_attach_fortran(comm: c_int, context: *mut *mut hx_context) -> hx_status {
    convert::create(context, |checked| {
        if mpi::IS_BUILT_IN { Context::cached(mpi::from_fortran(comm)?, checked) } else { Context::serial() }
            .map(hx_context)
    })
}

/// Creates a context of one rank that never calls MPI, and works before `MPI_Init` too.
#[no_mangle]
pub unsafe extern "C" fn hx_context_create_serial(context: *mut *mut hx_context) -> hx_status {
    convert::create(context, |_| Context::serial().map(hx_context))
}

/// Destroys the handle. The context itself lasts as long as its objects.
#[no_mangle]
pub unsafe extern "C" fn hx_context_destroy(context: *mut hx_context) -> hx_status {
    convert::destroy(context)
}

/// This process's rank.
#[no_mangle]
pub unsafe extern "C" fn hx_context_rank(context: *const hx_context, rank: *mut c_int) -> hx_status {
    guard(|| output(rank, "rank")?.set(borrow(context, "the context")?.0.rank() as c_int))
}

/// The number of ranks.
#[no_mangle]
pub unsafe extern "C" fn hx_context_size(context: *const hx_context, size: *mut c_int) -> hx_status {
    guard(|| output(size, "size")?.set(borrow(context, "the context")?.0.size() as c_int))
}

/// One piece of a larger job.
pub type hx_task = Option<unsafe extern "C" fn(index: i64, job: *mut c_void)>;

/// Must call `task(index, job)` once for each index below `count`, on any threads, and return when all have
/// ended. A static schedule keeps memory near the threads that use it. Tasks never call MPI.
pub type hx_parallel_for =
    Option<unsafe extern "C" fn(count: i64, task: hx_task, job: *mut c_void, user: *mut c_void)>;

/// Lends halox the caller's threads for large packs, publishes and first touches, or takes them back if
/// `parallel_for` is null. It is called only from within halox calls, and is kept with `user`.
#[no_mangle]
pub unsafe extern "C" fn hx_context_set_parallel_for(
    context: *mut hx_context,
    parallel_for: hx_parallel_for,
    user: *mut c_void,
) -> hx_status {
    unsafe extern "C" fn run(index: i64, job: *mut c_void) {
        (*job.cast::<&(dyn Fn(usize) + Sync)>())(index as usize);
    }
    guard(|| {
        let context = &borrow(context, "the context")?.0;
        match parallel_for {
            Some(call) => context.set_parallel_for(move |count, mut task| {
                call(count as i64, Some(run), (&raw mut task).cast(), user)
            }),
            None => context.clear_parallel_for(),
        }
        Ok(())
    })
}

/// Returns other than 0 to end a wait.
pub type hx_interrupted = Option<unsafe extern "C" fn(user: *mut c_void) -> c_int>;

/// Has each wait ask `interrupted` about every 0.05 s, so that a signal can end it with `HX_ERROR_TIMEOUT` and all
/// that follows a time-out. Null ends that. It must not call halox, is kept with `user`, and serves the context's blocks too.
#[no_mangle]
pub unsafe extern "C" fn hx_context_set_interrupt(
    context: *mut hx_context,
    interrupted: hx_interrupted,
    user: *mut c_void,
) -> hx_status {
    guard(|| {
        let context = &borrow(context, "the context")?.0;
        match interrupted {
            Some(ask) => context.set_interrupt(move || ask(user) != 0),
            None => context.clear_interrupt(),
        }
        Ok(())
    })
}
