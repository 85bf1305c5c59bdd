//! The MPI that halox was compiled for, through `mpi-sys`.

pub use mpi_sys::*;

use super::loaded::{Family, Scopes};
use crate::error::{error, Result};
use once_cell::sync::OnceCell;
use std::ffi::c_int;

/// Open MPI's handles are pointers. MPICH and its descendants use integers.
const FAMILY: Family =
    if size_of::<MPI_Comm>() > size_of::<c_int>() { Family::OpenMpi } else { Family::Mpich };

super::mixing::marks!(matches!(FAMILY, Family::OpenMpi), matches!(FAMILY, Family::Mpich), false);

/// Fails if the process has loaded another kind of MPI too. That comes before any MPI call, which could reach either.
pub fn find() -> Result<()> {
    static CHECKED: OnceCell<()> = OnceCell::new();
    let check = || {
        let mpis = Scopes::new().mpis();
        match mpis.iter().find(|found| found.family.is_some_and(|family| family != FAMILY)) {
            Some(other) => {
                Err(error!(State, "halox was built for {FAMILY}, but the program is linked with {other}"))
            }
            None => Ok(()),
        }
    };
    if CHECKED.get().is_none() {
        check()?;
        // Until ours has started, the program may yet load the one that it means.
        let mut started = 0;
        if super::call!(MPI_Initialized(&mut started)).is_ok() && started != 0 {
            let _ = CHECKED.set(());
        }
    }
    Ok(())
}

pub fn handle_bytes() -> usize {
    size_of::<MPI_Request>()
}

pub fn source_and_tag(status: &MPI_Status) -> [c_int; 2] {
    [status.MPI_SOURCE, status.MPI_TAG]
}

/// Reads one of MPI's predefined handles or numbers.
macro_rules! constant {
    ($name:ident) => {{
        #[allow(unused_unsafe)]
        // SAFETY: these statics are constants of the C shim.
        let value = unsafe { $crate::transport::mpi::sys::$name };
        value
    }};
}
pub(super) use constant;
