//! Stands an `MPI_Request` in for work that MPI does not do.
//!
//! A token is a generalized request that is complete from the start. halox resolves it from its value and
//! reuses it without MPI ever seeing it again. If a program gives it to `MPI_Wait` or its kin instead,
//! MPI calls back, and the work is finished there.

use super::{blank, call, constant, sys, RawRequest};
use crate::error::{error, warn, Result};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::ffi::{c_int, c_void};
use std::sync::{Mutex, MutexGuard, Once};

/// Something to finish, and the function that does.
type Work = (*mut c_void, unsafe fn(*mut c_void) -> Result<()>);

struct Slot {
    request: RawRequest,
    work: Option<Work>,
}

/// The tokens of the process.
pub struct Tokens {
    slots: Vec<Slot>,
    by_value: FxHashMap<usize, usize>,
    idle: Vec<usize>,
    /// Slots whose request MPI has freed.
    vacant: Vec<usize>,
}

// SAFETY: the pointers are only handed back to the thread that presents their token.
unsafe impl Send for Tokens {}

static TOKENS: Mutex<Tokens> = Mutex::new(Tokens {
    slots: Vec::new(),
    by_value: FxHashMap::with_hasher(FxBuildHasher),
    idle: Vec::new(),
    vacant: Vec::new(),
});

fn tokens() -> MutexGuard<'static, Tokens> {
    crate::diagnosis::lock(&TOKENS)
}

#[allow(clippy::unnecessary_cast)] // What a handle holds depends on the build.
fn value(request: RawRequest) -> usize {
    request.0 as usize
}

impl Tokens {
    /// A token for `work`, which `finish` completes and frees if the token ends up with MPI.
    #[inline]
    pub fn issue(work: *mut c_void, finish: unsafe fn(*mut c_void) -> Result<()>) -> Result<RawRequest> {
        loop {
            let mut all = tokens();
            if let Some(slot) = all.idle.pop() {
                all.slots[slot].work = Some((work, finish));
                return Ok(all.slots[slot].request);
            }
            drop(all);
            mint()?;
        }
    }

    /// Takes back a token and returns its work, or `None` if `request` is not a token at all.
    #[inline]
    pub fn redeem(request: RawRequest) -> Result<Option<*mut c_void>> {
        let mut all = tokens();
        let Some(&slot) = all.by_value.get(&value(request)) else { return Ok(None) };
        let (work, _) = all.slots[slot]
            .work
            .take()
            .ok_or_else(|| error!(State, "the request has been waited for already"))?;
        all.idle.push(slot);
        Ok(Some(work))
    }

    /// The value of a request that is finished.
    pub fn null() -> RawRequest {
        constant!(RSMPI_REQUEST_NULL)
    }
}

#[cold]
fn mint() -> Result<()> {
    let slot = {
        let mut all = tokens();
        all.vacant.pop().unwrap_or_else(|| {
            all.slots.push(Slot { request: blank(), work: None });
            all.slots.len() - 1
        })
    };
    let (mut request, state) = (blank(), std::ptr::without_provenance_mut(slot));
    call!(MPI_Grequest_start(Some(query), Some(free), Some(cancel), state, &mut request))?;
    call!(MPI_Grequest_complete(request))?;
    let mut all = tokens();
    all.slots[slot].request = request;
    all.by_value.insert(value(request), slot);
    all.idle.push(slot);
    Ok(())
}

fn finish_for_mpi(slot: usize) -> c_int {
    static TELL: Once = Once::new();
    let Some((work, finish)) = tokens().slots[slot].work.take() else { return 0 };
    TELL.call_once(|| {
        warn(
            "a request of a border exchange was passed to MPI, which then blocks until the ghosts are there; \
             use BorderExchange::wait, or ask for real requests with the mpi_requests option",
        );
    });
    // SAFETY: `issue` was given this function for this pointer.
    let outcome = std::panic::catch_unwind(|| unsafe { finish(work) });
    match outcome.unwrap_or_else(|_| Err(error!(Internal, "a wait panicked"))) {
        Ok(()) => 0,
        Err(error) => {
            warn(error);
            constant!(MPI_ERR_OTHER) as c_int
        }
    }
}

unsafe extern "C" fn query(slot: *mut c_void, status: *mut sys::MPI_Status) -> c_int {
    sys::MPI_Status_set_elements(status, constant!(RSMPI_UINT8_T), 0);
    sys::MPI_Status_set_cancelled(status, 0);
    finish_for_mpi(slot.addr())
}

unsafe extern "C" fn free(slot: *mut c_void) -> c_int {
    let code = finish_for_mpi(slot.addr());
    let mut all = tokens();
    let freed = value(all.slots[slot.addr()].request);
    all.by_value.remove(&freed);
    all.idle.retain(|&idle| idle != slot.addr());
    all.vacant.push(slot.addr());
    code
}

unsafe extern "C" fn cancel(_: *mut c_void, _: c_int) -> c_int {
    0
}

/// Gives the unused tokens back to MPI before it ends.
pub(super) fn release_idle() {
    let idle = std::mem::take(&mut tokens().idle);
    for slot in idle {
        let request = tokens().slots[slot].request;
        super::Pending(request).let_go();
    }
}
