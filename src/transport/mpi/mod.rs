//! The MPI calls, each checked. Raw handles are used because the `mpi` crate's own types free
//! communicators that they did not create, and panic where halox must return a status.

#[cfg(not(feature = "mpi"))]
mod absent;
mod attribute;
mod collective;
mod comm;
mod file;
mod mixing;
mod pending;
mod token;
mod typed;

pub use attribute::{at_finalize, Cache};
pub use collective::{thread_level, Shares};
pub use comm::{Comm, Fold};
pub use file::File;
pub use pending::{Pending, Shared};
pub use token::Tokens;
pub use typed::{test_raw, Datatype};

pub use sys::{MPI_Comm as RawComm, MPI_Request as RawRequest};

use crate::error::{ensure, error, Error, Result};
#[cfg(not(feature = "mpi"))]
use absent as sys;
#[cfg(feature = "mpi")]
use mpi_sys as sys;
use std::ffi::{c_int, CStr};
use std::sync::atomic::{AtomicBool, Ordering};

/// Set when `MPI_Finalize` begins. From then on, halox makes no MPI call.
static ENDED: AtomicBool = AtomicBool::new(false);

#[inline]
pub fn has_ended() -> bool {
    ENDED.load(Ordering::Relaxed)
}

#[inline]
pub fn check_not_ended() -> Result<()> {
    ensure!(!has_ended(), State, "MPI_Finalize has been called; objects can only be destroyed now");
    Ok(())
}

pub fn check_running() -> Result<()> {
    ensure!(cfg!(feature = "mpi"), State, "halox was built without MPI");
    let (mut started, mut ended) = (0, 0);
    call!(MPI_Initialized(&mut started))?;
    call!(MPI_Finalized(&mut ended))?;
    ensure!(started != 0, State, "MPI_Init has not been called");
    ensure!(ended == 0, State, "MPI_Finalize has been called");
    check_not_ended()
}

/// The communicator that a Fortran handle stands for.
pub fn from_fortran(handle: i32) -> Result<RawComm> {
    mixing::check_library()?;
    check_running()?;
    // SAFETY: any integer may be converted; a bad one gives an invalid handle.
    Ok(unsafe { sys::RSMPI_Comm_f2c(handle as _) })
}

/// Asks through an extension that Open MPI and MPICH have, and other MPIs may lack.
pub fn takes_cuda_pointers() -> bool {
    // SAFETY: a plain lookup.
    let query = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"MPIX_Query_cuda_support".as_ptr()) };
    // SAFETY: that is the function's signature, and null becomes `None`.
    let query = unsafe { std::mem::transmute::<*mut libc::c_void, Option<extern "C" fn() -> c_int>>(query) };
    check_running().is_ok() && query.is_some_and(|query| query() != 0)
}

pub fn is_open_mpi() -> Result<bool> {
    let (mut text, mut len) = ([0u8; sys::MPI_MAX_LIBRARY_VERSION_STRING as usize], 0);
    call!(MPI_Get_library_version(text.as_mut_ptr().cast(), &mut len))?;
    Ok(text.starts_with(b"Open MPI"))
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
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        // SAFETY: see above.
        let code = unsafe { $crate::transport::mpi::sys::$function($($argument),*) };
        if code == 0 { Ok(()) } else { Err($crate::transport::mpi::failure(stringify!($function), code)) }
    }};
}
use call;

/// Reads one of MPI's predefined handles.
macro_rules! constant {
    ($name:ident) => {{
        #[allow(unused_unsafe)]
        // SAFETY: these statics are constants of the C shim.
        let value = unsafe { $crate::transport::mpi::sys::$name };
        value
    }};
}
use constant;

#[cold]
fn failure(function: &str, code: c_int) -> Error {
    let (mut text, mut len, mut class) = ([0u8; sys::MPI_MAX_ERROR_STRING as usize + 1], 0, 0);
    // SAFETY: the text has the room that MPI asks for.
    unsafe {
        sys::MPI_Error_class(code, &mut class);
        sys::MPI_Error_string(code, text.as_mut_ptr().cast(), &mut len);
    }
    if class == sys::MPI_ERR_TRUNCATE as c_int {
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
