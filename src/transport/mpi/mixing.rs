//! Notices a program that mixes two MPIs, which would otherwise crash or run as many jobs of one rank.

use super::{call, constant, RawComm};
use crate::error::{ensure, warn, Result};
use std::sync::Once;

/// Open MPI's handles are pointers. MPICH and its descendants use integers.
const IS_OPEN_MPI: bool = size_of::<RawComm>() > size_of::<i32>();

// The header refers to the symbol for the program's own MPI, so the wrong library fails to link, with a
// name that says why. Only the assembler can choose a symbol's name by a constant.
#[cfg(feature = "mpi")]
std::arch::global_asm!(
    ".macro halox_mark name",
    ".pushsection .rodata.halox_mark,\"a\"",
    ".globl \\name",
    ".type \\name,%object",
    ".size \\name,1",
    "\\name: .byte 0",
    ".popsection",
    ".endm",
    ".if {is_open_mpi}",
    "halox_mark hx_needs_halox_built_for_open_mpi_not_mpich",
    ".else",
    "halox_mark hx_needs_halox_built_for_mpich_not_open_mpi",
    ".endif",
    is_open_mpi = const IS_OPEN_MPI as u8,
);

/// Fails if the process has loaded the other MPI too. It makes no MPI call, since that could reach either.
pub fn check_library() -> Result<()> {
    let (ours, other, its_symbol) = match IS_OPEN_MPI {
        true => ("Open MPI", "MPICH", c"MPIR_Dup_fn"),
        false => ("MPICH", "Open MPI", c"ompi_mpi_comm_world"),
    };
    // SAFETY: a plain lookup.
    let found = unsafe { libc::dlsym(libc::RTLD_DEFAULT, its_symbol.as_ptr()) };
    ensure!(found.is_null(), State, "halox was built for {ours}, but the program is linked with {other}");
    Ok(())
}

/// Warns, once, if a launcher has started several processes and MPI knows of only one.
pub fn check_launcher() {
    static CHECK: Once = Once::new();
    CHECK.call_once(|| {
        let mut world = 0;
        let is_alone = call!(MPI_Comm_size(constant!(RSMPI_COMM_WORLD), &mut world)).is_ok() && world == 1;
        for (variable, launcher) in [("OMPI_COMM_WORLD_SIZE", "Open MPI"), ("PMI_SIZE", "MPICH")] {
            let started =
                std::env::var(variable).ok().and_then(|size| size.parse::<usize>().ok()).unwrap_or(1);
            if is_alone && started > 1 {
                warn(format_args!(
                    "the launcher ({launcher}'s) started {started} processes, but MPI_COMM_WORLD has size 1; \
                     use the mpiexec of the MPI that the program was built with"
                ));
            }
        }
    });
}
