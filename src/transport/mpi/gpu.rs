//! Whether MPI takes pointers into a GPU's memory, asked through extensions that it may lack.

use super::loaded::Scopes;
use super::{check_running, library_version};
use std::ffi::{c_int, c_void};
use std::mem::transmute;

/// How each MPI calls a kind of GPU.
pub struct GpuQuery {
    pub mpich_kind: c_int,
    pub open_mpi_function: &'static str,
}

pub fn takes_pointers_of(gpu: &GpuQuery) -> bool {
    if check_running().is_err() {
        return false;
    }
    let (scopes, mut answer) = (Scopes::new(), 0);
    // MPICH has Open MPI's query too, but that one aborts in version 3.4.
    if let Some(query) = scopes.symbol("MPIX_GPU_query_support") {
        // SAFETY: that is the function's signature.
        let query =
            unsafe { transmute::<*mut c_void, extern "C" fn(c_int, &mut c_int) -> c_int>(query.as_ptr()) };
        return query(gpu.mpich_kind, &mut answer) == 0 && answer != 0;
    }
    // Before version 5, Open MPI tells how it was built, whether or not its transport can take such pointers.
    let is_trusted = library_version().is_ok_and(|text| {
        let major =
            text.strip_prefix("Open MPI v").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
        major.is_some_and(|major| major >= 5)
    });
    let query = scopes.symbol(gpu.open_mpi_function).filter(|_| is_trusted);
    // SAFETY: that is the function's signature.
    query.is_some_and(
        |query| unsafe { transmute::<*mut c_void, extern "C" fn() -> c_int>(query.as_ptr()) }() != 0,
    )
}
