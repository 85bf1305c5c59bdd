//! Requests in flight.

use super::{call, constant, RawRequest};
use crate::error::Result;
use std::mem::ManuallyDrop;

/// A request. Whoever holds it keeps its buffer alive.
pub struct Pending(pub(super) RawRequest);

// SAFETY: a handle means the same on every thread that may call MPI.
unsafe impl Send for Pending {}

impl Pending {
    #[inline]
    pub fn is_done(&mut self) -> Result<bool> {
        let mut done = 0;
        call!(MPI_Test(&mut self.0, &mut done, constant!(RSMPI_STATUS_IGNORE)))?;
        Ok(done != 0)
    }

    /// The same for a request that is forgotten once it is done or has failed.
    #[inline]
    pub fn finish(request: &mut Option<Self>) -> Result<bool> {
        let done = request.as_mut().map_or(Ok(true), Self::is_done);
        if !matches!(done, Ok(false)) {
            *request = None;
        }
        done
    }

    // The calls below follow a failure that is being reported already, or the end of the context.

    /// Makes a receive end soon, unless its message is under way.
    pub fn withdraw(&mut self) {
        let _ = call!(MPI_Cancel(&mut self.0));
    }

    pub fn wait(mut self) {
        let _ = call!(MPI_Wait(&mut self.0, constant!(RSMPI_STATUS_IGNORE)));
    }

    /// Withdraws a receive, and waits until MPI is done with its buffer.
    pub fn cancel(mut self) {
        self.withdraw();
        self.wait();
    }

    /// Lets a send or receive go on unobserved.
    pub fn let_go(mut self) {
        let _ = call!(MPI_Request_free(&mut self.0));
    }
}

/// A buffer that is shared with MPI until its request is done. If it is dropped before that, as after a
/// time-out, it is leaked: a collective cannot be cancelled.
pub struct Shared<T> {
    request: Pending,
    buffer: ManuallyDrop<Vec<T>>,
}

impl<T> Shared<T> {
    pub(super) fn new(request: Pending, buffer: Vec<T>) -> Self {
        Self { request, buffer: ManuallyDrop::new(buffer) }
    }

    /// The buffer, once MPI is done with it.
    pub fn finished(&mut self) -> Result<Option<Vec<T>>> {
        Ok(self.request.is_done()?.then(|| std::mem::take(&mut *self.buffer)))
    }
}
