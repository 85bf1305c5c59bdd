//! Requests
//!
//! Each `exchange` function has a `begin` twin that gives a request. The publisher alone keeps its own.

use super::convert::{borrow_mut, output};
use super::status::{guard, hx_status};
use crate::diagnosis::handles;
use crate::error::{ErrorKind, Result};
use crate::Request;
use std::cell::RefCell;
use std::ffi::c_int;

/// An exchange that has begun. Requests may be finished in any order, and outlive their object.
pub struct hx_request(Option<Request>);

thread_local! {
    /// Finished handles, kept so that a steady exchange allocates nothing.
    #[allow(clippy::vec_box)]
    static SPARE: RefCell<Vec<Box<hx_request>>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub(super) fn wrap(request: Request) -> *mut hx_request {
    let spare = SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten();
    let mut handle = spare.unwrap_or_else(|| Box::new(hx_request(None)));
    handle.0 = Some(request);
    handles::created(Box::into_raw(handle))
}

#[inline]
unsafe fn release(handle: *mut hx_request) -> Result<()> {
    handles::destroyed(handle)?;
    let mut handle = Box::from_raw(handle);
    handle.0 = None;
    // While the thread ends there is no pool, and the handle is simply freed.
    let _ = SPARE.try_with(|spare| spare.borrow_mut().push(handle));
    Ok(())
}

/// The body of every begin function.
#[inline]
pub(super) unsafe fn begin(
    request: *mut *mut hx_request,
    start: impl FnOnce() -> Result<Request>,
) -> hx_status {
    guard(|| output(request, "the output for the request")?.set(wrap(start()?)))
}

/// Tries to finish a request. It is freed and nulled unless there is a point in trying again.
#[inline]
unsafe fn finish(
    handle: &mut *mut hx_request,
    attempt: impl FnOnce(&mut Request) -> Result<bool>,
) -> Result<bool> {
    let Some(hx_request(Some(request))) = handle.as_mut() else { return Ok(true) };
    let outcome = attempt(request);
    if outcome.as_ref().map_or_else(|error| error.kind() != ErrorKind::Timeout, |&done| done) {
        release(std::mem::take(handle))?;
    }
    outcome
}

#[inline]
pub(super) unsafe fn wait(handle: &mut *mut hx_request) -> Result<()> {
    finish(handle, |request| request.wait().map(|()| true)).map(drop)
}

/// Waits for the exchange, frees the request and sets it to null. A null request is finished already.
/// After `HX_ERROR_TIMEOUT` the request remains, to be waited for again or destroyed.
#[no_mangle]
pub unsafe extern "C" fn hx_request_wait(request: *mut *mut hx_request) -> hx_status {
    guard(|| wait(borrow_mut(request, "the address of the request")?))
}

/// Like `hx_request_wait` if the exchange has ended, and `done` is 1. Otherwise `done` is 0. It never blocks.
#[no_mangle]
pub unsafe extern "C" fn hx_request_test(request: *mut *mut hx_request, done: *mut c_int) -> hx_status {
    guard(|| {
        output(done, "done")?
            .set(finish(borrow_mut(request, "the address of the request")?, Request::test)?.into())
    })
}

/// Gives an exchange up. Neighbours still get their data, and the caller's arrays are not touched again.
/// An array from `hx_field_allocate` is the exception: neighbours may still use it, so it can only be freed.
#[no_mangle]
pub unsafe extern "C" fn hx_request_destroy(request: *mut hx_request) -> hx_status {
    guard(|| {
        if !request.is_null() {
            release(request)?;
        }
        Ok(())
    })
}
