//! What halox uses of each family's `mpi.h`, under the names of `mpi-sys`.

use super::super::loaded::Family;
use super::{Handle, MPI_File, MPI_Status};
use crate::error::Result;
use std::ffi::c_int;

macro_rules! constants {
    (
        handles { $($handle:ident: $type:ident = $symbol:literal, $in_mpich:literal, $in_standard:literal;)+ }
        numbers { $($number:ident = $values:expr;)+ }
    ) => {
        #[derive(Clone, Copy)]
        pub struct Constants {
            $(pub $handle: $type,)+
            $(pub $number: c_int,)+
            pub RSMPI_STATUS_IGNORE: *mut MPI_Status,
        }

        impl Constants {
            /// Until an MPI is found.
            pub(super) const NONE: Self =
                Self { $($handle: $type(0),)+ $($number: 0,)+ RSMPI_STATUS_IGNORE: std::ptr::null_mut() };

            pub(super) fn of(family: Family, address: impl Fn(&str) -> Result<usize>) -> Result<Self> {
                Ok(Self {
                    $($handle: $type(match family {
                        Family::OpenMpi => address($symbol)?,
                        Family::Mpich => Handle::of_integer($in_mpich).0,
                        Family::Standard => $in_standard,
                    }),)+
                    $($number: $values[family as usize],)+
                    RSMPI_STATUS_IGNORE: std::ptr::without_provenance_mut((family == Family::Mpich).into()),
                })
            }
        }

        /// Each constant's name, and its value in C.
        #[cfg(test)]
        fn in_c(family: Family) -> Vec<(&'static str, String)> {
            let of = |values: [String; 3]| values[family as usize].clone();
            vec![
                $((stringify!($handle), of([format!("&{}", $symbol), $in_mpich.to_string(), $in_standard.to_string()])),)+
                $((stringify!($number), of($values.map(|value: c_int| value.to_string()))),)+
                ("RSMPI_STATUS_IGNORE", u8::from(family == Family::Mpich).to_string()),
            ]
        }
    };
}

// The columns are Open MPI, MPICH and the standard.
constants! {
    handles {
        RSMPI_COMM_NULL: Handle = "ompi_mpi_comm_null", 0x04000000, 0x100;
        RSMPI_COMM_SELF: Handle = "ompi_mpi_comm_self", 0x44000001, 0x102;
        RSMPI_COMM_WORLD: Handle = "ompi_mpi_comm_world", 0x44000000, 0x101;
        RSMPI_REQUEST_NULL: Handle = "ompi_request_null", 0x2c000000, 0x180;
        RSMPI_INFO_NULL: Handle = "ompi_mpi_info_null", 0x1c000000, 0x130;
        RSMPI_FILE_NULL: MPI_File = "ompi_mpi_file_null", 0, 0x118;
        RSMPI_ERRORS_RETURN: Handle = "ompi_mpi_errors_return", 0x54000001, 0x143;
        RSMPI_ERRORS_ARE_FATAL: Handle = "ompi_mpi_errors_are_fatal", 0x54000000, 0x141;
        RSMPI_BAND: Handle = "ompi_mpi_op_band", 0x58000006, 0x28;
        RSMPI_BXOR: Handle = "ompi_mpi_op_bxor", 0x5800000a, 0x2a;
        RSMPI_MIN: Handle = "ompi_mpi_op_min", 0x58000002, 0x22;
        RSMPI_MAX: Handle = "ompi_mpi_op_max", 0x58000001, 0x23;
        RSMPI_SUM: Handle = "ompi_mpi_op_sum", 0x58000003, 0x21;
        RSMPI_INT8_T: Handle = "ompi_mpi_int8_t", 0x4c000137, 0x240;
        RSMPI_UINT8_T: Handle = "ompi_mpi_uint8_t", 0x4c00013b, 0x241;
        RSMPI_INT16_T: Handle = "ompi_mpi_int16_t", 0x4c000238, 0x248;
        RSMPI_UINT16_T: Handle = "ompi_mpi_uint16_t", 0x4c00023c, 0x249;
        RSMPI_INT32_T: Handle = "ompi_mpi_int32_t", 0x4c000439, 0x250;
        RSMPI_UINT32_T: Handle = "ompi_mpi_uint32_t", 0x4c00043d, 0x251;
        RSMPI_INT64_T: Handle = "ompi_mpi_int64_t", 0x4c00083a, 0x258;
        RSMPI_UINT64_T: Handle = "ompi_mpi_uint64_t", 0x4c00083e, 0x259;
        RSMPI_FLOAT: Handle = "ompi_mpi_float", 0x4c00040a, 0x210;
        RSMPI_DOUBLE: Handle = "ompi_mpi_double", 0x4c00080b, 0x214;
        RSMPI_FLOAT_COMPLEX: Handle = "ompi_mpi_c_float_complex", 0x4c000840, 0x212;
        RSMPI_DOUBLE_COMPLEX: Handle = "ompi_mpi_c_double_complex", 0x4c001041, 0x216;
    }
    numbers {
        RSMPI_ANY_SOURCE = [-1, -2, -1];
        RSMPI_ANY_TAG = [-1, -1, -2];
        RSMPI_COMM_TYPE_SHARED = [0, 1, 221];
        RSMPI_CART = [1, 2, 211];
        RSMPI_THREAD_FUNNELED = [1, 1, 1024];
        RSMPI_THREAD_SERIALIZED = [2, 2, 2048];
        RSMPI_THREAD_MULTIPLE = [3, 3, 4096];
        MPI_ERR_TRUNCATE = [15, 14, 15];
        MPI_ERR_OTHER = [16, 15, 16];
        MPI_MODE_WRONLY = [4, 4, 256];
        MPI_MODE_RDONLY = [2, 2, 16];
    }
}

/// Where the source and the tag lie among a status's integers.
pub(super) fn place_in_status(family: Family) -> usize {
    if family == Family::Mpich {
        2
    } else {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::super::{MPI_MAX_ERROR_STRING, MPI_MAX_LIBRARY_VERSION_STRING};
    use super::*;
    use std::process::{Command, Stdio};

    /// A C program that compiles and runs only if its `mpi.h` has the values of its family.
    fn checks() -> String {
        let mut text =
            "#include <mpi.h>\n#include <assert.h>\n#include <stddef.h>\nint main(void) {\n".to_owned();
        for (family, condition) in [
            (Family::Standard, "#if defined(MPI_ABI_VERSION)"),
            (Family::OpenMpi, "#elif defined(OPEN_MPI)"),
            (Family::Mpich, "#else"),
        ] {
            text += &format!("{condition}\n");
            for (name, value) in in_c(family) {
                let name = name.trim_start_matches("RS");
                let name =
                    if name.ends_with("_COMPLEX") { name.replace("MPI_", "MPI_C_") } else { name.to_owned() };
                // Intel's is asked for at run time.
                let is_asked = family == Family::Standard && name == "MPI_ERRORS_RETURN";
                let or_intel = if is_asked { "|| (long)MPI_ERRORS_RETURN == 0x142" } else { "" };
                text += &format!("assert((long)({name}) == (long)({value}) {or_intel});\n");
            }
            let (source, width) = (4 * place_in_status(family), if family == Family::Mpich { 4 } else { 8 });
            text += &format!("assert(offsetof(MPI_Status, MPI_SOURCE) == {source});\n");
            text += &format!("assert(offsetof(MPI_Status, MPI_TAG) == {source} + 4);\n");
            for kind in ["Comm", "Request", "Datatype", "Op", "Info", "Errhandler", "Message"] {
                text += &format!("assert(sizeof(MPI_{kind}) == {width});\n");
            }
        }
        text + &format!(
            "#endif\nassert(sizeof(MPI_Status) <= {} && sizeof(MPI_File) == 8 && sizeof(MPI_Offset) == 8);\n\
             assert(MPI_MAX_ERROR_STRING <= {MPI_MAX_ERROR_STRING});\n\
             assert(MPI_MAX_LIBRARY_VERSION_STRING <= {MPI_MAX_LIBRARY_VERSION_STRING});\n}}\n",
            size_of::<MPI_Status>()
        )
    }

    /// `TEST_MPICC` may name further compiler commands, divided by colons.
    #[test]
    fn every_mpi_h_at_hand_has_these_values() {
        let folder = std::env::temp_dir().join(format!("halox-constants-{}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("checks.c"), checks()).unwrap();
        let succeeds = |command: &str, errors: Stdio| {
            Command::new("sh")
                .args(["-c", command])
                .current_dir(&folder)
                .stderr(errors)
                .status()
                .unwrap()
                .success()
        };
        let is_there = |mpicc: &&str| succeeds(&format!("{mpicc} -E checks.c >/dev/null"), Stdio::null());
        let named = std::env::var("TEST_MPICC").unwrap_or_default();
        let usual = ["mpicc", "mpicc.openmpi", "mpicc.mpich"].into_iter().filter(is_there);
        let all: Vec<_> = usual.chain(named.split_terminator(':')).collect();
        assert!(!all.is_empty() || !cfg!(feature = "mpi"), "there is no mpicc");
        for mpicc in all {
            assert!(
                succeeds(&format!("{mpicc} checks.c -o checks && ./checks"), Stdio::inherit()),
                "{mpicc}"
            );
        }
        std::fs::remove_dir_all(folder).unwrap();
    }
}
