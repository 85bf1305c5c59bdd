//! Messages that MPI gathers and scatters by itself, for programs that wait with MPI's own calls.

use super::{blank, call, constant, count, sys, Comm, Pending, RawRequest};
use crate::error::Result;
use crate::plan::{Block, Dim, Selection};
use crate::size;
use std::ffi::c_int;

const WHAT: &str = "an MPI datatype";

/// Writes into an array of handles as MPI has it, whose entries may be narrower than ours.
unsafe fn put<T>(array: *mut T, index: usize, handle: T) {
    let width = sys::handle_bytes();
    array.cast::<u8>().add(index * width).copy_from_nonoverlapping((&raw const handle).cast(), width);
}

/// The application's array of `MPI_Request`s.
pub struct Requests(*mut RawRequest, usize);

impl Requests {
    /// # Safety
    /// `start` must hold `len` requests of the program's MPI while this lasts.
    pub unsafe fn new(start: *mut RawRequest, len: usize) -> Result<Self> {
        if len > 0 {
            sys::find()?;
        }
        Ok(Self(start, len))
    }

    pub fn len(&self) -> usize {
        self.1
    }

    pub fn get(&self, index: usize) -> RawRequest {
        let (mut request, width) = (blank::<RawRequest>(), sys::handle_bytes());
        assert!(index < self.1);
        // SAFETY: the array has that entry.
        unsafe {
            self.0.cast::<u8>().add(index * width).copy_to_nonoverlapping((&raw mut request).cast(), width)
        };
        request
    }

    pub fn set(&mut self, index: usize, request: RawRequest) {
        assert!(index < self.1);
        // SAFETY: the array has that entry.
        unsafe { put(self.0, index, request) };
    }
}

/// A selection as an MPI datatype.
pub struct Datatype(sys::MPI_Datatype);

impl Datatype {
    /// Its size follows the boxes of the selection and not their rows, since Open MPI crashes if it runs out
    /// of memory here.
    pub fn new(selection: &Selection, size: usize) -> Result<Self> {
        assert!(
            selection.runs().is_empty() && selection.indexes().is_empty(),
            "a grid's plan has boxes only"
        );
        let one_box = |block: &Block| {
            let row = Self::repeat(constant!(RSMPI_UINT8_T), block.run * size, 1)?;
            let nest = |inner: Self, dim: &Dim| Self::repeat(inner.0, dim.count, dim.from * size as isize);
            Ok(((block.from * size) as isize, block.dims.iter().try_fold(row, nest)?))
        };
        let mut whole = Self::join(&size::try_collect(WHAT, selection.blocks().iter().map(one_box))?)?;
        call!(MPI_Type_commit(&mut whole.0)).map(|()| whole)
    }

    /// `times` of `inner`, each `stride` bytes after the last.
    fn repeat(inner: sys::MPI_Datatype, times: usize, stride: isize) -> Result<Self> {
        const MOST: usize = 1 << 30;
        if times > MOST {
            let (most, rest) =
                (Self::repeat(inner, MOST, stride)?, Self::repeat(inner, times % MOST, stride)?);
            let whole = Self::repeat(most.0, times / MOST, MOST as isize * stride)?;
            return Self::join(&[(0, whole), ((times - times % MOST) as isize * stride, rest)]);
        }
        let mut raw = blank();
        let (blocks, each) = if stride == 1 { (1, times) } else { (times, 1) };
        call!(MPI_Type_create_hvector(blocks as c_int, each as c_int, stride as _, inner, &mut raw))?;
        Ok(Self(raw))
    }

    /// Each part at its offset.
    fn join(parts: &[(isize, Self)]) -> Result<Self> {
        let offsets = size::collect(WHAT, parts.iter().map(|part| part.0 as sys::MPI_Aint))?;
        let mut types = size::filled(WHAT, blank(), parts.len())?;
        for (index, (_, part)) in parts.iter().enumerate() {
            // SAFETY: no handle is wider than those of the list.
            unsafe { put(types.as_mut_ptr(), index, part.0) };
        }
        let (ones, mut raw) = (size::filled(WHAT, 1, parts.len())?, blank());
        call!(MPI_Type_create_struct(
            count(parts.len())?,
            ones.as_ptr(),
            offsets.as_ptr(),
            types.as_ptr(),
            &mut raw
        ))?;
        Ok(Self(raw))
    }
}

impl Drop for Datatype {
    fn drop(&mut self) {
        // Destroying cannot fail, so a refusal only means that MPI keeps the type.
        let _ = call!(MPI_Type_free(&mut self.0));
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
