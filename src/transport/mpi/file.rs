//! A file that is open through MPI-IO.

use super::{blank, call, constant, count, has_ended, sys, Comm};
use crate::error::{ensure, Result};
use std::ffi::{c_int, CStr};

pub struct File(sys::MPI_File);

impl File {
    /// Collective. The file must exist.
    pub fn open(comm: &Comm, path: &CStr, writing: bool) -> Result<Self> {
        let (mut raw, mode) = (blank(), if writing { sys::MPI_MODE_WRONLY } else { sys::MPI_MODE_RDONLY });
        call!(MPI_File_open(comm.raw(), path.as_ptr(), mode as c_int, constant!(RSMPI_INFO_NULL), &mut raw))?;
        call!(MPI_File_set_errhandler(raw, constant!(RSMPI_ERRORS_RETURN)))?;
        Ok(Self(raw))
    }

    pub fn write_at(&self, bytes: &[u8], offset: u64) -> Result<()> {
        let (mut status, byte) = (blank(), constant!(RSMPI_UINT8_T));
        call!(MPI_File_write_at(
            self.0,
            offset as _,
            bytes.as_ptr().cast(),
            count(bytes.len())?,
            byte,
            &mut status
        ))?;
        check_count(&status, bytes.len(), "written; the disk may be full")
    }

    pub fn read_at(&self, bytes: &mut [u8], offset: u64) -> Result<()> {
        let (mut status, byte) = (blank(), constant!(RSMPI_UINT8_T));
        call!(MPI_File_read_at(
            self.0,
            offset as _,
            bytes.as_mut_ptr().cast(),
            count(bytes.len())?,
            byte,
            &mut status
        ))?;
        check_count(&status, bytes.len(), "read")
    }

    /// Collective.
    pub fn close(mut self) -> Result<()> {
        ensure!(!has_ended(), State, "MPI has ended");
        call!(MPI_File_close(&mut self.0))
    }
}

/// Some implementations report a full disk only by the count.
fn check_count(status: &sys::MPI_Status, expected: usize, verb: &str) -> Result<()> {
    let mut moved = 0;
    call!(MPI_Get_count(status, constant!(RSMPI_UINT8_T), &mut moved))?;
    ensure!(moved as usize == expected, File, "only {} of {expected} bytes were {verb}", moved.max(0));
    Ok(())
}
