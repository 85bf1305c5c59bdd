//! Errors and the version

use crate::error::{error, Error, ErrorKind, Result};
use std::cell::RefCell;
use std::ffi::{c_char, CString};
use std::panic::{catch_unwind, AssertUnwindSafe};

/// How a call went. After a failure, `hx_last_error` has the cause.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum hx_status {
    HX_OK = 0,
    /// An argument is missing, out of range or contradicts another.
    HX_ERROR_ARGUMENT = 1,
    /// Ranks disagree about something that they must share.
    HX_ERROR_MISMATCH = 2,
    /// The call is not possible now, such as an exchange before its plan or after `MPI_Finalize`.
    HX_ERROR_STATE = 3,
    /// Memory ran out.
    HX_ERROR_MEMORY = 4,
    /// MPI reported a failure.
    HX_ERROR_MPI = 5,
    /// A wait outlasted the time-out.
    HX_ERROR_TIMEOUT = 6,
    /// A file is missing, damaged or cannot be written.
    HX_ERROR_FILE = 7,
    /// A GPU or another memory space failed.
    HX_ERROR_DEVICE = 8,
    /// A fault in halox itself.
    HX_ERROR_INTERNAL = 9,
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function. Nothing unwinds past it.
#[inline]
pub(super) fn guard(body: impl FnOnce() -> Result<()>) -> hx_status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => hx_status::HX_OK,
        Ok(Err(error)) => report(&error),
        Err(panic) => {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            report(&error!(Internal, "a fault in halox: {}", text.unwrap_or("unknown")))
        }
    }
}

#[cold]
fn report(error: &Error) -> hx_status {
    let message = CString::new(error.message().replace('\0', "\\0")).unwrap_or_default();
    // The storage is gone while the thread ends, and then nobody can ask for the message.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    match error.kind() {
        ErrorKind::Argument => hx_status::HX_ERROR_ARGUMENT,
        ErrorKind::Mismatch => hx_status::HX_ERROR_MISMATCH,
        ErrorKind::State => hx_status::HX_ERROR_STATE,
        ErrorKind::Memory => hx_status::HX_ERROR_MEMORY,
        ErrorKind::Mpi => hx_status::HX_ERROR_MPI,
        ErrorKind::Timeout => hx_status::HX_ERROR_TIMEOUT,
        ErrorKind::File => hx_status::HX_ERROR_FILE,
        ErrorKind::Device => hx_status::HX_ERROR_DEVICE,
        ErrorKind::Internal => hx_status::HX_ERROR_INTERNAL,
    }
}

/// The message of the calling thread's latest failure, or "". It is valid until the thread's next failure.
#[no_mangle]
pub extern "C" fn hx_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "1.2.3".
#[no_mangle]
pub extern "C" fn hx_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
