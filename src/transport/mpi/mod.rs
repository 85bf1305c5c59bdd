//! The MPI calls, each checked. Raw handles are used because the `mpi` crate's own types free
//! communicators that they did not create, and panic where halox must return a status.

mod attribute;
mod collective;
mod comm;
mod file;
mod gpu;
#[cfg(feature = "mpi")]
mod linked;
mod loaded;
// Its constants are tested in every build.
#[cfg(any(test, not(feature = "mpi")))]
#[cfg_attr(feature = "mpi", allow(unused))]
mod lookup;
mod mixing;
mod pending;
mod token;
mod typed;

pub use attribute::{at_finalize, Cache};
pub use collective::{thread_level, Shares};
pub use comm::{Comm, Fold};
pub use file::File;
pub use gpu::{takes_pointers_of, GpuQuery};
pub use pending::{Pending, Shared};
pub use token::Tokens;
pub use typed::{test_raw, Datatype, Requests};

pub use sys::{MPI_Comm as RawComm, MPI_Request as RawRequest};

use crate::error::{ensure, error, Error, Result};
#[cfg(feature = "mpi")]
use linked as sys;
#[cfg(not(feature = "mpi"))]
use lookup as sys;
use std::ffi::{c_int, CStr};
use std::sync::atomic::{AtomicBool, Ordering};
use sys::constant;

/// Whether this build can reach an MPI.
pub const IS_BUILT_IN: bool = cfg!(any(feature = "mpi", feature = "any-mpi"));

/// Set when `MPI_Finalize` begins, and in the child of a fork. From then on, halox makes no MPI call.
static ENDED: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);

#[inline]
pub fn has_ended() -> bool {
    ENDED.load(Ordering::Relaxed)
}

/// Whether this process is a child of the one that has the contexts.
pub fn is_forked() -> bool {
    FORKED.load(Ordering::Relaxed)
}

#[inline]
pub fn check_not_ended() -> Result<()> {
    if has_ended() {
        Err(ended())
    } else {
        Ok(())
    }
}

#[cold]
fn ended() -> Error {
    let cause =
        if is_forked() { "this process is the child of a fork" } else { "MPI_Finalize has been called" };
    error!(State, "{cause}; objects can only be destroyed now")
}

pub fn check_running() -> Result<()> {
    check_not_ended()?;
    sys::find()?;
    let (mut started, mut ended) = (0, 0);
    call!(MPI_Initialized(&mut started))?;
    call!(MPI_Finalized(&mut ended))?;
    check_lifetime(started, ended)
}

fn check_lifetime(started: c_int, ended: c_int) -> Result<()> {
    ensure!(started != 0, State, "MPI_Init has not been called; halox needs it even beside MPI's sessions");
    ensure!(ended == 0, State, "MPI_Finalize has been called");
    Ok(())
}

/// The communicator that a Fortran handle stands for.
pub fn from_fortran(handle: i32) -> Result<RawComm> {
    check_running()?;
    // SAFETY: any integer may be converted; a bad one gives an invalid handle.
    Ok(unsafe { sys::RSMPI_Comm_f2c(handle as _) })
}

fn library_version() -> Result<String> {
    let (mut text, mut len) = ([0u8; sys::MPI_MAX_LIBRARY_VERSION_STRING as usize + 1], 0);
    call!(MPI_Get_library_version(text.as_mut_ptr().cast(), &mut len))?;
    Ok(CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().into_owned())
}

pub fn is_open_mpi() -> Result<bool> {
    Ok(library_version()?.starts_with("Open MPI"))
}

pub fn world_rank() -> Result<usize> {
    let mut rank = 0;
    call!(MPI_Comm_rank(constant!(RSMPI_COMM_WORLD), &mut rank)).map(|()| rank as usize)
}

pub fn to_fortran(comm: RawComm) -> i32 {
    // SAFETY: callers pass live communicators.
    unsafe { sys::RSMPI_Comm_c2f(comm) as _ }
}

/// Makes an MPI call and turns its code into a `Result`. Its pointer arguments are references to locals,
/// or are vouched for by the `unsafe fn` around it.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        use $crate::transport::mpi::{failure, has_ended, sys};
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        // SAFETY: see above.
        let code = if has_ended() { -1 } else { unsafe { sys::$function($($argument),*) } };
        if code == 0 { Ok(()) } else { Err(failure(stringify!($function), code)) }
    }};
}
use call;

#[cold]
fn failure(function: &str, code: c_int) -> Error {
    if has_ended() {
        return ended();
    }
    let (mut text, mut len, mut class) = ([0u8; sys::MPI_MAX_ERROR_STRING as usize + 1], 0, 0);
    // SAFETY: the text has the room that MPI asks for.
    unsafe {
        sys::MPI_Error_class(code, &mut class);
        sys::MPI_Error_string(code, text.as_mut_ptr().cast(), &mut len);
    }
    if class == constant!(MPI_ERR_TRUNCATE) as c_int {
        return error!(Mismatch, "more bytes arrived than were expected");
    }
    error!(
        Mpi,
        "{function} failed: {}",
        CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy()
    )
}

/// A count as MPI takes it.
fn count(len: usize) -> Result<c_int> {
    c_int::try_from(len)
        .map_err(|_| error!(Argument, "a count is {len}, above MPI's limit of {}", c_int::MAX))
}

/// An output argument for MPI to fill.
fn blank<T: Copy>() -> T {
    // SAFETY: only used for MPI's handles and statuses, which are integers, pointers and structs of those.
    unsafe { std::mem::zeroed() }
}
