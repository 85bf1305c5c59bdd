//! Notices a program that mixes two MPIs, which would otherwise crash or run as many jobs of one rank.

use super::{call, constant};
use crate::error::warn;
use std::sync::Once;

/// Defines the marks of the families that the library serves. The header refers to that of the program's own MPI,
/// so the wrong library fails to link, with a name that says why. Only the assembler can choose by a constant.
macro_rules! marks {
    ($open_mpi:expr, $mpich:expr, $standard:expr) => {
        std::arch::global_asm!(
            ".macro halox_mark wanted name",
            ".if \\wanted",
            ".pushsection .rodata.halox_mark,\"a\"",
            ".globl \\name",
            ".type \\name,%object",
            ".size \\name,1",
            "\\name: .byte 0",
            ".popsection",
            ".endif",
            ".endm",
            "halox_mark {}, hx_needs_halox_built_for_open_mpi_not_mpich",
            "halox_mark {}, hx_needs_halox_built_for_mpich_not_open_mpi",
            "halox_mark {}, hx_needs_halox_built_for_any_mpi",
            const $open_mpi as u8,
            const $mpich as u8,
            const $standard as u8,
        );
    };
}
pub(super) use marks;

/// Warns, once, if a launcher has started several processes and MPI knows of only one.
pub fn check_launcher() {
    const MPIEXEC: &str = "use the mpiexec of the MPI that the program was built with";
    // Slurm comes last, since an mpiexec may have been started by it.
    const LAUNCHERS: [(&str, &str, &str); 3] = [
        ("OMPI_COMM_WORLD_SIZE", "Open MPI", MPIEXEC),
        ("PMI_SIZE", "MPICH", MPIEXEC),
        ("SLURM_STEP_NUM_TASKS", "Slurm", "give srun the --mpi option that suits the program's MPI"),
    ];
    static CHECK: Once = Once::new();
    CHECK.call_once(|| {
        let mut world = 0;
        let is_alone = call!(MPI_Comm_size(constant!(RSMPI_COMM_WORLD), &mut world)).is_ok() && world == 1;
        let launch = LAUNCHERS.into_iter().find_map(|(variable, launcher, advice)| {
            Some((std::env::var(variable).ok()?.parse::<usize>().ok()?, launcher, advice))
        });
        if let Some((started @ 2.., launcher, advice)) = launch.filter(|_| is_alone) {
            warn(format_args!(
                "the launcher ({launcher}'s) started {started} processes, but MPI_COMM_WORLD has size 1; {advice}"
            ));
        }
    });
}
