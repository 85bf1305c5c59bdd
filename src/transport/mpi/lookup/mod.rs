//! The program's own MPI, looked up when it is first needed. It has the names of `mpi-sys`.
//!
//! Without the feature `any-mpi` nothing is looked up, and every call fails.

#![allow(non_camel_case_types, non_snake_case)]

mod constants;
mod functions;

pub use functions::*;

use super::loaded::{Family, Scopes};
use crate::error::{ensure, error, Result};
use constants::Constants;
use once_cell::sync::OnceCell;
use std::ffi::{c_char, c_int};
use std::mem::transmute;

#[cfg(all(feature = "any-mpi", not(feature = "mpi")))]
super::mixing::marks!(true, true, true);

/// A pointer, or MPICH's integer in the first bytes.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Handle(pub usize);

impl Handle {
    fn of_integer(integer: c_int) -> Self {
        Self(bytemuck::cast([integer, 0]))
    }

    fn integer(self) -> c_int {
        bytemuck::cast::<_, [c_int; 2]>(self.0)[0]
    }
}

pub type MPI_Comm = Handle;
pub type MPI_Request = Handle;
pub type MPI_Datatype = Handle;
pub type MPI_Aint = isize;

/// A pointer in every family.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct MPI_File(usize);

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct MPI_Status([c_int; 8]);

/// The most of any family.
pub const MPI_MAX_LIBRARY_VERSION_STRING: u32 = 8192;
pub const MPI_MAX_ERROR_STRING: u32 = 1024;

struct Mpi {
    family: Family,
    functions: Functions,
    constants: Constants,
    /// From a communicator to its Fortran handle, and back. MPICH needs none.
    conversions: Option<(extern "C" fn(Handle) -> c_int, extern "C" fn(c_int) -> Handle)>,
    /// They keep the library loaded.
    _scopes: Scopes,
}

// SAFETY: the only pointer is a constant that is never followed.
unsafe impl Send for Mpi {}
// SAFETY: the same.
unsafe impl Sync for Mpi {}

static FOUND: OnceCell<Mpi> = OnceCell::new();

impl Mpi {
    /// # Safety
    /// Symbols with MPI's names must be MPI's.
    unsafe fn look_up() -> Result<Self> {
        let scopes = Scopes::new();
        let family = scopes.family()?;
        let address = |name: &str| {
            let found = scopes.symbol(name).map(|symbol| symbol.as_ptr().expose_provenance());
            found.ok_or_else(|| {
                error!(State, "the program's MPI has the interface of {family}, but lacks {name}")
            })
        };
        let flag = |name| {
            let mut flag = 0;
            transmute::<usize, extern "C" fn(&mut c_int) -> c_int>(address(name)?)(&mut flag);
            Ok(flag)
        };
        super::check_lifetime(flag("MPI_Initialized")?, flag("MPI_Finalized")?)?;
        let conversions = match family {
            Family::OpenMpi => Some([address("MPI_Comm_c2f")?, address("MPI_Comm_f2c")?]),
            Family::Mpich => None,
            Family::Standard => Some([address("MPI_Comm_toint")?, address("MPI_Comm_fromint")?]),
        };
        let conversions = conversions.map(|[to, from]| {
            (
                transmute::<usize, extern "C" fn(Handle) -> c_int>(to),
                transmute::<usize, extern "C" fn(c_int) -> Handle>(from),
            )
        });
        let mut constants = Constants::of(family, address)?;
        if family == Family::Standard {
            mend_for_intel(&mut constants, address)?;
        }
        Ok(Self { family, functions: Functions::new(address)?, constants, conversions, _scopes: scopes })
    }

    #[inline]
    fn has_integer_handles(&self) -> bool {
        self.family == Family::Mpich
    }
}

/// Intel MPI 2021 has swapped two of the standard's error handlers. Files start out with the one that returns, which
/// shows whether a later version has mended that.
unsafe fn mend_for_intel(constants: &mut Constants, address: impl Fn(&str) -> Result<usize>) -> Result<()> {
    type Version = extern "C" fn(*mut c_char, &mut c_int) -> c_int;
    type FileHandler = extern "C" fn(MPI_File, &mut Handle) -> c_int;
    let (mut text, mut handler) = ([0u8; MPI_MAX_LIBRARY_VERSION_STRING as usize], Handle(0));
    transmute::<usize, Version>(address("MPI_Get_library_version")?)(text.as_mut_ptr().cast(), &mut 0);
    if text.starts_with(b"Intel") {
        transmute::<usize, FileHandler>(address("MPI_File_get_errhandler")?)(
            constants.RSMPI_FILE_NULL,
            &mut handler,
        );
        if handler != constants.RSMPI_ERRORS_RETURN {
            constants.RSMPI_ERRORS_RETURN = Handle(0x142);
        }
    }
    Ok(())
}

/// A failure is not remembered, since Python may import MPI after halox.
pub fn find() -> Result<()> {
    ensure!(cfg!(feature = "any-mpi"), State, "halox was built without MPI");
    // SAFETY: no other library uses those names.
    FOUND.get_or_try_init(|| unsafe { Mpi::look_up() }).map(drop)
}

#[inline]
pub fn constants() -> &'static Constants {
    FOUND.get().map_or(&Constants::NONE, |mpi| &mpi.constants)
}

/// Reads one of MPI's predefined handles or numbers.
macro_rules! constant {
    ($name:ident) => {
        $crate::transport::mpi::sys::constants().$name
    };
}
pub(super) use constant;

pub fn handle_bytes() -> usize {
    if FOUND.get().is_some_and(Mpi::has_integer_handles) {
        size_of::<c_int>()
    } else {
        size_of::<Handle>()
    }
}

pub fn source_and_tag(status: &MPI_Status) -> [c_int; 2] {
    let place = FOUND.get().map_or(0, |mpi| constants::place_in_status(mpi.family));
    [status.0[place], status.0[place + 1]]
}

pub unsafe fn RSMPI_Comm_c2f(comm: Handle) -> c_int {
    FOUND.get().and_then(|mpi| mpi.conversions).map_or(comm.integer(), |(convert, _)| convert(comm))
}

pub unsafe fn RSMPI_Comm_f2c(handle: c_int) -> Handle {
    FOUND
        .get()
        .and_then(|mpi| mpi.conversions)
        .map_or(Handle::of_integer(handle), |(_, convert)| convert(handle))
}
