//! Shifts round the ring of ranks, and swaps between two.

use crate::element::{Element, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Context, Request, Stretch};
use crate::size;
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
        operation: &'static str,
        send: Side<*const u8>,
        receive: Side<*mut u8>,
    ) -> Result<Request> {
        let whole = |rank, len| std::iter::once(Stretch { rank, start: 0, len });
        self.begin_with_partners(
            operation,
            Element::of::<u8>(),
            (whole(send.0, send.2), send.1),
            (whole(receive.0, receive.2), receive.1),
            false,
        )
    }

    /// Begins a shift in which all ranks have `bytes` bytes.
    ///
    /// # Safety
    /// Both arrays must be so long, and `target` must last as long as the request.
    pub(crate) unsafe fn begin_shift(
        &self,
        steps: i64,
        source: *const u8,
        target: *mut u8,
        bytes: usize,
    ) -> Result<Request> {
        let (to, from) = self.shift_partners(steps)?;
        self.begin_pair("shift", (to, source, bytes), (from, target, bytes))
    }

    /// Sends `send` to the rank `steps` places up, and returns how many elements have come from the one
    /// as far down. If they do not fit into `receive`, that is an error on this rank alone.
    pub fn shift<T: Value>(&self, steps: i64, send: &[T], receive: &mut [T]) -> Result<usize> {
        self.shift_bytes(steps, size_of::<T>(), cast_slice(send), cast_slice_mut(receive))
    }

    pub(crate) fn shift_bytes(
        &self,
        steps: i64,
        size: usize,
        send: &[u8],
        receive: &mut [u8],
    ) -> Result<usize> {
        let ((to, from), sent, mut coming) = (self.shift_partners(steps)?, send.len(), 0usize);
        // SAFETY: both counts outlast the request.
        unsafe {
            self.begin_shift(steps, (&raw const sent).cast(), (&raw mut coming).cast(), size_of::<usize>())
        }?
        .wait()?;
        let (room, fits) = (receive.len(), coming <= receive.len());
        let mut discarded = size::filled(0, if fits { 0 } else { coming })?;
        let target = if fits { receive.as_mut_ptr() } else { discarded.as_mut_ptr() };
        // SAFETY: the target has room for what is coming, and both arrays outlast the request.
        unsafe { self.begin_pair("shift", (to, send.as_ptr(), sent), (from, target, coming)) }?.wait()?;
        let size = size.max(1);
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
        if self.check_rank(partner as i64, "the partner")? == self.rank() {
            return Ok(());
        }
        let (start, bytes) = (data.as_mut_ptr().cast::<u8>(), size_of_val(data));
        // SAFETY: the data is packed before anything arrives, and is borrowed until the request is over.
        unsafe { self.begin_pair("swap", (partner, start, bytes), (partner, start, bytes)) }?.wait()
    }
}
