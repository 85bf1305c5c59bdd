//! A file that is open through MPI-IO.

use super::{blank, call, constant, count, sys, Comm};
use crate::error::{ensure, Result};
use std::ffi::{c_int, CStr};

pub struct File(sys::MPI_File);

impl File {
    /// Collective. The file must exist.
    pub fn open(comm: &Comm, path: &CStr, writing: bool) -> Result<Self> {
        let mode = if writing { constant!(MPI_MODE_WRONLY) } else { constant!(MPI_MODE_RDONLY) };
        let (mut raw, mut theirs, no_file) = (blank(), blank(), constant!(RSMPI_FILE_NULL));
        // A failure goes to the handler of the null file, which the program may have made fatal.
        call!(MPI_File_get_errhandler(no_file, &mut theirs))?;
        call!(MPI_File_set_errhandler(no_file, constant!(RSMPI_ERRORS_RETURN)))?;
        let opened = call!(MPI_File_open(
            comm.raw(),
            path.as_ptr(),
            mode as c_int,
            constant!(RSMPI_INFO_NULL),
            &mut raw
        ));
        call!(MPI_File_set_errhandler(no_file, theirs))?;
        call!(MPI_Errhandler_free(&mut theirs)).and(opened)?;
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
