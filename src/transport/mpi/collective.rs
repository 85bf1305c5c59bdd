//! MPI's own blocking collectives, on buffers of any length.

use super::{call, constant, count, sys, Comm};
use crate::element::{Op, Scalar};
use crate::error::Result;
use std::ffi::c_int;

/// The longest piece of a buffer that is handed over at once, in bytes.
const PIECE: usize = 1 << 30;

fn datatype(scalar: Scalar) -> sys::MPI_Datatype {
    match scalar {
        Scalar::Byte | Scalar::U8 => constant!(RSMPI_UINT8_T),
        Scalar::I8 => constant!(RSMPI_INT8_T),
        Scalar::I16 => constant!(RSMPI_INT16_T),
        Scalar::U16 => constant!(RSMPI_UINT16_T),
        Scalar::I32 => constant!(RSMPI_INT32_T),
        Scalar::U32 => constant!(RSMPI_UINT32_T),
        Scalar::I64 => constant!(RSMPI_INT64_T),
        Scalar::U64 => constant!(RSMPI_UINT64_T),
        Scalar::F32 => constant!(RSMPI_FLOAT),
        Scalar::F64 => constant!(RSMPI_DOUBLE),
        Scalar::Complex32 => constant!(RSMPI_FLOAT_COMPLEX),
        Scalar::Complex64 => constant!(RSMPI_DOUBLE_COMPLEX),
    }
}

/// Each rank's count and offset in the root's buffer. Both lists are empty on other ranks.
pub struct Shares {
    counts: Vec<c_int>,
    offsets: Vec<c_int>,
}

impl Shares {
    pub fn new(sizes: &[usize]) -> Result<Self> {
        let mut offsets = vec![0];
        for &size in sizes {
            offsets.push(count(size.saturating_add(offsets[offsets.len() - 1] as usize))?);
        }
        Ok(Self { counts: offsets.windows(2).map(|pair| pair[1] - pair[0]).collect(), offsets })
    }
}

/// All are collective. Buffers are bytes that hold whole scalars; the callers have checked their lengths.
impl Comm {
    pub fn barrier(&self) -> Result<()> {
        call!(MPI_Barrier(self.raw()))
    }

    pub fn broadcast(&self, data: &mut [u8], root: usize) -> Result<()> {
        let byte = datatype(Scalar::Byte);
        data.chunks_mut(PIECE).try_for_each(|piece| {
            call!(MPI_Bcast(piece.as_mut_ptr().cast(), count(piece.len())?, byte, root as c_int, self.raw()))
        })
    }

    /// MPI's own arithmetic, which is not right for every type.
    pub fn all_reduce(&self, scalar: Scalar, op: Op, mine: &[u8], all: &mut [u8]) -> Result<()> {
        let op = match op {
            Op::Sum => constant!(RSMPI_SUM),
            Op::Min => constant!(RSMPI_MIN),
            Op::Max => constant!(RSMPI_MAX),
        };
        mine.chunks(PIECE).zip(all.chunks_mut(PIECE)).try_for_each(|(mine, all)| {
            let len = count(mine.len() / scalar.size())?;
            call!(MPI_Allreduce(
                mine.as_ptr().cast(),
                all.as_mut_ptr().cast(),
                len,
                datatype(scalar),
                op,
                self.raw()
            ))
        })
    }

    /// Sets in `either` the bits that any rank has set in `mine`.
    pub fn join_bits<const N: usize>(&self, mine: &[u64; N], either: &mut [u64; N]) -> Result<()> {
        let (unset, word, and) = (mine.map(|word| !word), datatype(Scalar::U64), constant!(RSMPI_BAND));
        call!(MPI_Allreduce(
            unset.as_ptr().cast(),
            either.as_mut_ptr().cast(),
            count(N)?,
            word,
            and,
            self.raw()
        ))?;
        *either = either.map(|word| !word);
        Ok(())
    }

    /// Gathers on `root`, or on all ranks.
    pub fn gather(&self, scalar: Scalar, mine: &[u8], all: &mut [u8], root: Option<usize>) -> Result<()> {
        let (len, kind, from, to) = (
            count(mine.len() / scalar.size())?,
            datatype(scalar),
            mine.as_ptr().cast(),
            all.as_mut_ptr().cast(),
        );
        match root {
            Some(root) => call!(MPI_Gather(from, len, kind, to, len, kind, root as c_int, self.raw())),
            None => call!(MPI_Allgather(from, len, kind, to, len, kind, self.raw())),
        }
    }

    pub fn scatter(&self, scalar: Scalar, all: &[u8], mine: &mut [u8], root: usize) -> Result<()> {
        let (len, kind) = (count(mine.len() / scalar.size())?, datatype(scalar));
        call!(MPI_Scatter(
            all.as_ptr().cast(),
            len,
            kind,
            mine.as_mut_ptr().cast(),
            len,
            kind,
            root as c_int,
            self.raw()
        ))
    }

    pub fn gather_shares(
        &self,
        scalar: Scalar,
        mine: &[u8],
        all: &mut [u8],
        shares: &Shares,
        root: usize,
    ) -> Result<()> {
        let (len, kind, counts, offsets) = (
            count(mine.len() / scalar.size())?,
            datatype(scalar),
            shares.counts.as_ptr(),
            shares.offsets.as_ptr(),
        );
        call!(MPI_Gatherv(
            mine.as_ptr().cast(),
            len,
            kind,
            all.as_mut_ptr().cast(),
            counts,
            offsets,
            kind,
            root as c_int,
            self.raw()
        ))
    }

    pub fn scatter_shares(
        &self,
        scalar: Scalar,
        all: &[u8],
        mine: &mut [u8],
        shares: &Shares,
        root: usize,
    ) -> Result<()> {
        let (len, kind, counts, offsets) = (
            count(mine.len() / scalar.size())?,
            datatype(scalar),
            shares.counts.as_ptr(),
            shares.offsets.as_ptr(),
        );
        call!(MPI_Scatterv(
            all.as_ptr().cast(),
            counts,
            offsets,
            kind,
            mine.as_mut_ptr().cast(),
            len,
            kind,
            root as c_int,
            self.raw()
        ))
    }

    pub fn all_to_all(&self, scalar: Scalar, send: &[u8], receive: &mut [u8]) -> Result<()> {
        let (len, kind) = (count(send.len() / scalar.size() / self.size())?, datatype(scalar));
        call!(MPI_Alltoall(
            send.as_ptr().cast(),
            len,
            kind,
            receive.as_mut_ptr().cast(),
            len,
            kind,
            self.raw()
        ))
    }
}

/// 0 for `MPI_THREAD_SINGLE`, up to 3 for `MPI_THREAD_MULTIPLE`.
pub fn thread_level() -> Result<usize> {
    let mut level = 0;
    call!(MPI_Query_thread(&mut level))?;
    let above_single = [
        constant!(RSMPI_THREAD_FUNNELED),
        constant!(RSMPI_THREAD_SERIALIZED),
        constant!(RSMPI_THREAD_MULTIPLE),
    ];
    Ok(above_single.into_iter().filter(|&least| level >= least).count())
}
