//! A communicator that halox owns.

use super::{blank, call, constant, count, Pending, RawComm, Shared};
use crate::element::Scalar;
use crate::error::{ensure, Result};
use bytemuck::Pod;
use std::cell::Cell;
use std::ffi::c_int;

/// How words are reduced over all ranks.
#[derive(Clone, Copy)]
pub enum Fold {
    And,
    Min,
    Sum,
    Xor,
}

pub struct Comm {
    raw: Cell<RawComm>,
    rank: usize,
    size: usize,
    is_kept: bool,
}

// SAFETY: a handle means the same on every thread that may call MPI.
unsafe impl Send for Comm {}

impl Comm {
    /// Refuses what cannot carry a context, before MPI's error handler gets to abort over it.
    pub fn check(raw: RawComm) -> Result<()> {
        super::check_running()?;
        ensure!(raw != constant!(RSMPI_COMM_NULL) && raw != blank(), Argument, "the communicator is null");
        let mut inter = 0;
        call!(MPI_Comm_test_inter(raw, &mut inter))?;
        ensure!(inter == 0, Argument, "the communicator is an intercommunicator, expected one group");
        Ok(())
    }

    /// Collective. `raw` must have passed [`Self::check`].
    pub fn duplicate(raw: RawComm) -> Result<Self> {
        super::mixing::check_launcher();
        let mut copy = blank();
        call!(MPI_Comm_dup(raw, &mut copy))?;
        Self::adopt(copy)
    }

    fn adopt(raw: RawComm) -> Result<Self> {
        let (mut rank, mut size) = (0, 0);
        call!(MPI_Comm_set_errhandler(raw, constant!(RSMPI_ERRORS_RETURN)))?;
        call!(MPI_Comm_rank(raw, &mut rank))?;
        call!(MPI_Comm_size(raw, &mut size))?;
        Ok(Self { raw: Cell::new(raw), rank: rank as usize, size: size as usize, is_kept: false })
    }

    /// Collective. A duplicate for the application, with the error handler that it expects.
    pub fn for_application(&self) -> Result<Self> {
        let copy = Self::duplicate(self.raw())?;
        call!(MPI_Comm_set_errhandler(copy.raw(), constant!(RSMPI_ERRORS_ARE_FATAL)))?;
        Ok(copy)
    }

    /// Collective. Ranks of one colour stay together, in their present order.
    pub fn split(&self, colour: usize) -> Result<Self> {
        let mut part = blank();
        call!(MPI_Comm_split(self.raw(), count(colour)?, 0, &mut part))?;
        Self::adopt(part)
    }

    /// Collective. The ranks that can share memory with this one, in their present order.
    pub fn split_by_node(&self) -> Result<Self> {
        let (mut part, kind) = (blank(), constant!(RSMPI_COMM_TYPE_SHARED));
        call!(MPI_Comm_split_type(self.raw(), kind, 0, constant!(RSMPI_INFO_NULL), &mut part))?;
        Self::adopt(part)
    }

    pub fn raw(&self) -> RawComm {
        self.raw.get()
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The size and periodicity of each dimension, if the communicator has a Cartesian topology.
    pub fn cartesian(&self) -> Result<Option<Vec<(usize, bool)>>> {
        let (mut kind, mut dimensions) = (0, 0);
        call!(MPI_Topo_test(self.raw(), &mut kind))?;
        if kind != constant!(RSMPI_CART) {
            return Ok(None);
        }
        call!(MPI_Cartdim_get(self.raw(), &mut dimensions))?;
        let [mut sizes, mut periodic, mut position] = [(); 3].map(|()| vec![0; dimensions as usize]);
        call!(MPI_Cart_get(
            self.raw(),
            dimensions,
            sizes.as_mut_ptr(),
            periodic.as_mut_ptr(),
            position.as_mut_ptr()
        ))?;
        Ok(Some(
            sizes.into_iter().zip(periodic).map(|(size, periodic)| (size as usize, periodic != 0)).collect(),
        ))
    }

    /// Moves the communicator out from behind a shared reference, which keeps only its rank and size.
    pub fn take(&self) -> Self {
        Self { raw: Cell::new(self.raw.replace(constant!(RSMPI_COMM_NULL))), ..*self }
    }

    /// From now on it is not freed.
    pub fn keep(&mut self) {
        self.is_kept = true;
    }

    /// The rank, tag and length of some message that nobody has asked for.
    pub fn probe(&self) -> Result<Option<(usize, u16, usize)>> {
        let (mut found, mut status, mut len) = (0, blank::<super::sys::MPI_Status>(), 0);
        call!(MPI_Iprobe(
            constant!(RSMPI_ANY_SOURCE),
            constant!(RSMPI_ANY_TAG),
            self.raw(),
            &mut found,
            &mut status
        ))?;
        if found == 0 {
            return Ok(None);
        }
        call!(MPI_Get_count(&status, constant!(RSMPI_UINT8_T), &mut len))?;
        let [source, tag] = super::sys::source_and_tag(&status);
        Ok(Some((source as usize, tag as u16, len as usize)))
    }

    /// # Safety
    /// `data` must stay valid for `len` bytes until the request is done.
    #[inline]
    pub unsafe fn send(&self, data: *const u8, len: usize, rank: usize, tag: u16) -> Result<Pending> {
        let (mut request, byte) = (blank(), constant!(RSMPI_UINT8_T));
        call!(MPI_Isend(
            data.cast(),
            count(len)?,
            byte,
            rank as c_int,
            tag.into(),
            self.raw(),
            &mut request
        ))?;
        Ok(Pending(request))
    }

    /// # Safety
    /// `data` must stay valid for `len` bytes until the request is done.
    #[inline]
    pub unsafe fn receive(&self, data: *mut u8, len: usize, rank: usize, tag: u16) -> Result<Pending> {
        let (mut request, byte) = (blank(), constant!(RSMPI_UINT8_T));
        call!(MPI_Irecv(
            data.cast(),
            count(len)?,
            byte,
            rank as c_int,
            tag.into(),
            self.raw(),
            &mut request
        ))?;
        Ok(Pending(request))
    }

    /// A send that is done only once the receiver has taken it.
    ///
    /// # Safety
    /// `data` must stay valid until the request is done.
    pub unsafe fn send_synchronously(&self, data: &[u8], rank: usize, tag: u16) -> Result<Pending> {
        let (mut request, byte, len) = (blank(), constant!(RSMPI_UINT8_T), count(data.len())?);
        call!(MPI_Issend(
            data.as_ptr().cast(),
            len,
            byte,
            rank as c_int,
            tag.into(),
            self.raw(),
            &mut request
        ))?;
        Ok(Pending(request))
    }

    /// Receives a message from anyone, if one is there, and returns its rank and length. No message with `tag`
    /// may be longer than `room`.
    pub fn receive_any(&self, tag: u16, room: &mut [u8]) -> Result<Option<(usize, usize)>> {
        let (mut found, mut message, mut status, mut len) =
            (0, blank(), blank::<super::sys::MPI_Status>(), 0);
        let (anyone, byte) = (constant!(RSMPI_ANY_SOURCE), constant!(RSMPI_UINT8_T));
        call!(MPI_Improbe(anyone, tag.into(), self.raw(), &mut found, &mut message, &mut status))?;
        if found == 0 {
            return Ok(None);
        }
        call!(MPI_Get_count(&status, byte, &mut len))?;
        let (rank, room) = (super::sys::source_and_tag(&status)[0] as usize, &mut room[..len as usize]);
        call!(MPI_Mrecv(room.as_mut_ptr().cast(), len, byte, &mut message, &mut status))?;
        Ok(Some((rank, len as usize)))
    }

    /// Collective. Everyone's `mine`, in rank order.
    pub fn all_gather<T: Pod>(&self, mine: &[T]) -> Result<Vec<T>> {
        let mut all = crate::size::filled("the ranks of a node", T::zeroed(), mine.len() * self.size)?;
        self.gather(Scalar::Byte, bytemuck::cast_slice(mine), bytemuck::cast_slice_mut(&mut all), None)?;
        Ok(all)
    }

    /// Collective. Starts folding the first half of `words` over all ranks into the second half.
    pub fn start_fold(&self, mut words: Vec<i64>, fold: Fold) -> Result<Shared<i64>> {
        let op = match fold {
            Fold::And => constant!(RSMPI_BAND),
            Fold::Min => constant!(RSMPI_MIN),
            Fold::Xor => constant!(RSMPI_BXOR),
            Fold::Sum => constant!(RSMPI_SUM),
        };
        let (mut request, word, half) = (blank(), constant!(RSMPI_INT64_T), words.len() / 2);
        let mine = words.as_mut_ptr();
        call!(MPI_Iallreduce(
            mine.cast(),
            mine.add(half).cast(),
            count(half)?,
            word,
            op,
            self.raw(),
            &mut request
        ))?;
        Ok(Shared::new(Pending(request), words))
    }

    /// Collective. Starts replacing `bytes` with those of `root`.
    pub fn start_broadcast(&self, mut bytes: Vec<u8>, root: usize) -> Result<Shared<u8>> {
        let (mut request, byte, len) = (blank(), constant!(RSMPI_UINT8_T), count(bytes.len())?);
        call!(MPI_Ibcast(bytes.as_mut_ptr().cast(), len, byte, root as c_int, self.raw(), &mut request))?;
        Ok(Shared::new(Pending(request), bytes))
    }
}

/// One with unmatched messages is left to `MPI_Finalize`: MPICH 5 would abort, and receiving them could wait
/// for their senders.
impl Drop for Comm {
    fn drop(&mut self) {
        let mut raw = self.raw();
        // The first probe may only fetch what the second finds.
        let has_unmatched = || (0..2).any(|_| matches!(self.probe(), Ok(Some(_))));
        if raw != constant!(RSMPI_COMM_NULL) && !self.is_kept && !has_unmatched() {
            // Destroying cannot fail, so a refusal only means that MPI keeps the communicator.
            let _ = call!(MPI_Comm_free(&mut raw));
        }
    }
}
