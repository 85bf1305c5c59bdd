//! Borders for programs that keep `MPI_Request`s

use super::border::hx_border;
use super::convert::{borrow, buffer, natural};
use super::request::{hx_request, hx_request_destroy, wait, wrap};
use super::status::{guard, hx_status};
use crate::error::{ensure, Result};
use crate::exchange::Patience;
use crate::transport::mpi::{self, RawRequest as MPI_Request, Requests, Tokens};
use crate::Request;
use std::ffi::c_void;

/// `hx_border_begin` for programs that keep `MPI_Request`s, to be finished by `hx_request_wait_mpi`.
/// `count` is that of `hx_border_count_mpi_requests`. Without the `mpi_requests` option they are tokens,
/// and MPI's calls, if given one, block until the exchange has ended and print a warning.
#[no_mangle]
pub unsafe extern "C" fn hx_border_begin_mpi(
    border: *mut hx_border,
    array: *mut f32,
    count: i64,
    requests: *mut MPI_Request,
) -> hx_status {
    guard(|| {
        let border = &borrow(border, "the border exchange")?.0;
        let (array, (needed, real)) = (buffer(array, border.array_len(), "array")?, border.mpi_requests());
        ensure!(count == needed as i64, Argument, "count is {count}, expected {needed}");
        let mut requests = listed(requests, needed)?;
        match needed {
            _ if real => border.begin_typed(array, &mut requests),
            1 => token(border.begin(array)?).map(|token| requests.set(0, token)),
            _ => border.begin(array)?.wait(),
        }
    })
}

#[inline]
unsafe fn listed(requests: *mut MPI_Request, count: usize) -> Result<Requests> {
    // MPICH's are no more aligned than that.
    Requests::new(buffer(requests.cast::<i32>(), count, "requests")?.cast(), count)
}

/// An `MPI_Request` that stands for `request`.
#[inline]
fn token(request: Request) -> Result<MPI_Request> {
    issue(wrap(request))
}

#[inline]
fn issue(handle: *mut hx_request) -> Result<MPI_Request> {
    unsafe fn finish_for_good(handle: *mut c_void) -> Result<()> {
        let mut handle = handle.cast();
        let outcome = wait(&mut handle);
        hx_request_destroy(handle);
        outcome
    }
    Tokens::issue(handle.cast(), finish_for_good)
}

/// Waits for the requests of any number of `hx_border_begin_mpi` calls, and sets them to `MPI_REQUEST_NULL`.
/// They may be copies, and may be mixed with MPI's own requests.
#[no_mangle]
pub unsafe extern "C" fn hx_request_wait_mpi(count: i64, requests: *mut MPI_Request) -> hx_status {
    guard(|| {
        let mut requests = listed(requests, natural(count, "count")?)?;
        for index in 0..requests.len() {
            let mut request = requests.get(index);
            if let Some(handle) = Tokens::redeem(request)? {
                let mut handle = handle.cast();
                let outcome = wait(&mut handle);
                requests.set(index, if handle.is_null() { Tokens::null() } else { issue(handle)? });
                outcome?;
            } else {
                mpi::check_running()?;
                let mut tested = Ok(false);
                Patience::until(|| {
                    tested = mpi::test_raw(&mut request);
                    tested != Ok(false)
                });
                requests.set(index, request);
                tested?;
            }
        }
        Ok(())
    })
}
