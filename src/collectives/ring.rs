//! Shifts round the ring of ranks, and swaps between two.

use crate::element::{Element, Scalar, Value};
use crate::error::{ensure, ErrorKind, Result};
use crate::exchange::{Context, Dealing, Request, Stretch, Waiting};
use bytemuck::{cast_slice, cast_slice_mut};

/// A rank, an array and its length in bytes.
type Side<P> = (usize, P, usize);

impl Context {
    /// The rank `steps` places up the ring, at most once round.
    pub fn neighbor(&self, steps: i64) -> Result<usize> {
        let size = self.size() as i64;
        ensure!(
            steps.unsigned_abs() <= size as u64,
            Argument,
            "the distance is {steps}, expected -{size} to {size}"
        );
        Ok((self.rank() as i64 + steps).rem_euclid(size) as usize)
    }

    /// Whom a shift sends to and receives from. Whole turns of the ring are allowed.
    fn shift_partners(&self, steps: i64) -> Result<(usize, usize)> {
        let steps = if steps % self.size() as i64 == 0 { 0 } else { steps };
        Ok((self.neighbor(steps)?, self.neighbor(-steps)?))
    }

    unsafe fn begin_pair(
        &self,
        how: (Dealing, Waiting),
        scalar: Scalar,
        send: Side<*const u8>,
        receive: Side<*mut u8>,
    ) -> Result<Request> {
        // A type of the caller's own need not consist of whole numbers.
        let is_whole = send.2.is_multiple_of(scalar.size()) && receive.2.is_multiple_of(scalar.size());
        let element = Element::new(if is_whole { scalar } else { Scalar::Byte }, 1)?;
        let whole =
            |rank, bytes: usize| std::iter::once(Stretch { rank, start: 0, len: bytes / element.size() });
        self.partners().begin(
            self,
            how,
            element,
            (whole(send.0, send.2), send.1),
            (whole(receive.0, receive.2), receive.1),
        )
    }

    /// Begins a shift in which all ranks have as much.
    ///
    /// # Safety
    /// `target` must be as long as `source`, and last as long as the request.
    pub(crate) unsafe fn begin_shift(
        &self,
        steps: i64,
        scalar: Scalar,
        source: &[u8],
        target: *mut u8,
    ) -> Result<Request> {
        let ((to, from), bytes) = (self.shift_partners(steps)?, source.len());
        self.begin_pair(
            (Dealing::Shift, Waiting::Later),
            scalar,
            (to, source.as_ptr(), bytes),
            (from, target, bytes),
        )
    }

    /// Sends `send` to the rank `steps` places up, and returns how many elements have come from the one
    /// as far down. If they do not fit into `receive`, that is an error on this rank alone.
    pub fn shift<T: Value>(&self, steps: i64, send: &[T], receive: &mut [T]) -> Result<usize> {
        self.shift_bytes(steps, Element::of::<T>(), cast_slice(send), cast_slice_mut(receive))
    }

    pub(crate) fn shift_bytes(
        &self,
        steps: i64,
        element: Element,
        send: &[u8],
        receive: &mut [u8],
    ) -> Result<usize> {
        let ((to, from), sent, mut coming) = (self.shift_partners(steps)?, send.len(), 0usize);
        let counts = (
            (to, (&raw const sent).cast(), size_of_val(&sent)),
            (from, (&raw mut coming).cast(), size_of_val(&sent)),
        );
        // SAFETY: both counts outlast the request.
        unsafe {
            self.begin_pair((Dealing::CountOfShift, Waiting::AtOnce), Scalar::U64, counts.0, counts.1)
        }?
        .wait()?;
        let (room, fits, size) = (receive.len(), coming <= receive.len(), element.size().max(1));
        // What does not fit is not expected, so the engine discards it as a mismatch.
        let (source, target) =
            ((to, send.as_ptr(), sent), (from, receive.as_mut_ptr(), if fits { coming } else { 0 }));
        // SAFETY: the target has room for what is expected, and both arrays outlast the request.
        match unsafe { self.begin_pair((Dealing::Shift, Waiting::AtOnce), element.scalar(), source, target) }?
            .wait()
        {
            Err(error) if !fits && error.kind() == ErrorKind::Mismatch => {}
            other => other?,
        }
        ensure!(
            fits,
            Argument,
            "rank {from} shifted {} elements, but the receive array has room for {}",
            coming / size,
            room / size
        );
        Ok(coming / size)
    }

    /// Swaps `data` with `partner`, who names this rank and has as much.
    pub fn swap<T: Value>(&self, partner: usize, data: &mut [T]) -> Result<()> {
        self.swap_bytes(partner, T::SCALAR, cast_slice_mut(data))
    }

    pub(crate) fn swap_bytes(&self, partner: usize, scalar: Scalar, data: &mut [u8]) -> Result<()> {
        if self.check_rank(partner as i64, "the partner")? == self.rank() {
            return Ok(());
        }
        let (start, bytes) = (data.as_mut_ptr(), data.len());
        // SAFETY: the data is packed before anything arrives, and is borrowed until the request is over.
        unsafe {
            self.begin_pair(
                (Dealing::Swap, Waiting::AtOnce),
                scalar,
                (partner, start, bytes),
                (partner, start, bytes),
            )
        }?
        .wait()
    }
}
