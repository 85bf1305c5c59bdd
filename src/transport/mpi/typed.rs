//! Messages that MPI gathers and scatters by itself, for programs that wait with MPI's own calls.

use super::{blank, call, constant, count, has_ended, sys, Comm, Pending, RawRequest};
use crate::error::Result;
use crate::plan::Selection;
use std::ffi::c_int;

/// A selection as an MPI datatype.
pub struct Datatype(sys::MPI_Datatype);

impl Datatype {
    pub fn new(selection: &Selection, size: usize) -> Result<Self> {
        const LONGEST: usize = 1 << 30;
        let (mut lengths, mut offsets) = (Vec::new(), Vec::<sys::MPI_Aint>::new());
        for run in selection.each_run() {
            let end = (run.start + run.len) * size;
            for start in (run.start * size..end).step_by(LONGEST) {
                crate::size::reserve(&mut lengths, 1).and(crate::size::reserve(&mut offsets, 1))?;
                lengths.push(LONGEST.min(end - start) as c_int);
                offsets.push(start as _);
            }
        }
        let (mut raw, byte) = (blank(), constant!(RSMPI_UINT8_T));
        call!(MPI_Type_create_hindexed(
            count(lengths.len())?,
            lengths.as_ptr(),
            offsets.as_ptr(),
            byte,
            &mut raw
        ))?;
        call!(MPI_Type_commit(&mut raw))?;
        Ok(Self(raw))
    }
}

impl Drop for Datatype {
    fn drop(&mut self) {
        if !has_ended() {
            // Destroying cannot fail, so a refusal only means that MPI keeps the type.
            let _ = call!(MPI_Type_free(&mut self.0));
        }
    }
}

impl Comm {
    /// Starts a receive into, and a send from, `array`.
    ///
    /// # Safety
    /// `array` must hold both selections until the requests are done.
    pub unsafe fn swap_typed(
        &self,
        array: *mut u8,
        types: &[Datatype; 2],
        rank: usize,
        tag: u16,
    ) -> Result<[RawRequest; 2]> {
        let (mut requests, rank) = ([blank(); 2], rank as c_int);
        call!(MPI_Irecv(array.cast(), 1, types[0].0, rank, tag.into(), self.raw(), &mut requests[0]))?;
        call!(MPI_Isend(array.cast(), 1, types[1].0, rank, tag.into(), self.raw(), &mut requests[1]))?;
        Ok(requests)
    }
}

/// Tests a request that the application holds, and nulls it when it is done.
pub fn test_raw(request: &mut RawRequest) -> Result<bool> {
    let mut pending = Pending(*request);
    let done = pending.is_done();
    *request = pending.0;
    done
}
