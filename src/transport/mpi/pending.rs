//! Requests in flight.

use super::{blank, call, constant, RawRequest};
use crate::error::Result;
use std::mem::ManuallyDrop;

/// A request. Whoever holds it keeps its buffer alive.
pub struct Pending(pub(super) RawRequest);

impl Pending {
    #[inline]
    pub fn is_done(&mut self) -> Result<bool> {
        let mut done = 0;
        call!(MPI_Test(&mut self.0, &mut done, constant!(RSMPI_STATUS_IGNORE)))?;
        Ok(done != 0)
    }

    /// How many bytes have been received, once the receive is done.
    #[inline]
    pub fn received(&mut self) -> Result<Option<usize>> {
        let (mut done, mut status, mut len) = (0, blank(), 0);
        call!(MPI_Test(&mut self.0, &mut done, &mut status))?;
        if done == 0 {
            return Ok(None);
        }
        call!(MPI_Get_count(&status, constant!(RSMPI_UINT8_T), &mut len))?;
        Ok(Some(len as usize))
    }

    /// Withdraws a receive.
    pub fn cancel(mut self) {
        // This follows a failure that is being reported already.
        let _ = call!(MPI_Cancel(&mut self.0))
            .and_then(|()| call!(MPI_Wait(&mut self.0, constant!(RSMPI_STATUS_IGNORE))));
    }

    /// Lets a send or receive go on unobserved.
    pub fn let_go(mut self) {
        // Nobody is left to hear of a failure.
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
