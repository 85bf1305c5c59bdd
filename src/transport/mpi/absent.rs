//! Stands in for `mpi-sys` in a build without MPI. Every context is serial there, so none of this is
//! called; it lets the rest of the library compile unchanged.

#![allow(non_camel_case_types, non_snake_case, clippy::too_many_arguments)]

use std::ffi::{c_char, c_int, c_void};

#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Handle(pub c_int);

pub type MPI_Comm = Handle;
pub type MPI_Request = Handle;
pub type MPI_Datatype = Handle;
pub type MPI_File = Handle;
pub type MPI_Aint = isize;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct MPI_Status {
    pub MPI_SOURCE: c_int,
    pub MPI_TAG: c_int,
}

macro_rules! constants {
    ($type:ty = $value:expr; $($name:ident)+) => { $(pub const $name: $type = $value;)+ };
}

constants!(u32 = 1; MPI_MAX_LIBRARY_VERSION_STRING MPI_MAX_ERROR_STRING MPI_ERR_TRUNCATE MPI_ERR_OTHER
    MPI_MODE_WRONLY MPI_MODE_RDONLY);
constants!(c_int = 0; RSMPI_ANY_SOURCE RSMPI_ANY_TAG RSMPI_COMM_TYPE_SHARED RSMPI_CART RSMPI_THREAD_FUNNELED
    RSMPI_THREAD_SERIALIZED RSMPI_THREAD_MULTIPLE);
constants!(Status = std::ptr::null_mut(); RSMPI_STATUS_IGNORE);
constants!(Handle = Handle(0); RSMPI_COMM_NULL RSMPI_COMM_SELF RSMPI_COMM_WORLD RSMPI_REQUEST_NULL RSMPI_INFO_NULL
    RSMPI_ERRORS_RETURN RSMPI_ERRORS_ARE_FATAL RSMPI_BAND RSMPI_BXOR RSMPI_MIN RSMPI_MAX RSMPI_SUM RSMPI_INT8_T
    RSMPI_UINT8_T RSMPI_INT16_T RSMPI_UINT16_T RSMPI_INT32_T RSMPI_UINT32_T RSMPI_INT64_T RSMPI_UINT64_T
    RSMPI_FLOAT RSMPI_DOUBLE RSMPI_FLOAT_COMPLEX RSMPI_DOUBLE_COMPLEX);

type H = Handle;
type N = c_int;
type From = *const c_void;
type To = *mut c_void;
type NewH = *mut Handle;
type NewN = *mut c_int;
type List = *const c_int;
type Status = *mut MPI_Status;

macro_rules! failing {
    ($($name:ident($($parameter:ty),*);)+) => { $(pub unsafe fn $name($(_: $parameter),*) -> c_int { 1 })+ };
}

failing! {
    MPI_Initialized(NewN);
    MPI_Finalized(NewN);
    MPI_Query_thread(NewN);
    MPI_Get_library_version(*mut c_char, NewN);
    MPI_Error_class(N, NewN);
    MPI_Error_string(N, *mut c_char, NewN);
    RSMPI_Comm_c2f(H);
    MPI_Comm_test_inter(H, NewN);
    MPI_Comm_dup(H, NewH);
    MPI_Comm_split(H, N, N, NewH);
    MPI_Comm_split_type(H, N, N, H, NewH);
    MPI_Comm_free(NewH);
    MPI_Comm_rank(H, NewN);
    MPI_Comm_size(H, NewN);
    MPI_Comm_set_errhandler(H, H);
    MPI_Comm_create_keyval(Option<unsafe extern "C" fn(H, N, To, To, To, NewN) -> N>,
        Option<unsafe extern "C" fn(H, N, To, To) -> N>, NewN, To);
    MPI_Comm_get_attr(H, N, To, NewN);
    MPI_Comm_set_attr(H, N, To);
    MPI_Topo_test(H, NewN);
    MPI_Cartdim_get(H, NewN);
    MPI_Cart_get(H, N, NewN, NewN, NewN);
    MPI_Isend(From, N, H, N, N, H, NewH);
    MPI_Issend(From, N, H, N, N, H, NewH);
    MPI_Irecv(To, N, H, N, N, H, NewH);
    MPI_Iprobe(N, N, H, NewN, Status);
    MPI_Improbe(N, N, H, NewN, NewH, Status);
    MPI_Mrecv(To, N, H, NewH, Status);
    MPI_Test(NewH, NewN, Status);
    MPI_Wait(NewH, Status);
    MPI_Cancel(NewH);
    MPI_Request_free(NewH);
    MPI_Get_count(*const MPI_Status, H, NewN);
    MPI_Grequest_start(Option<unsafe extern "C" fn(To, Status) -> N>, Option<unsafe extern "C" fn(To) -> N>,
        Option<unsafe extern "C" fn(To, N) -> N>, To, NewH);
    MPI_Grequest_complete(H);
    MPI_Status_set_elements(Status, H, N);
    MPI_Status_set_cancelled(Status, N);
    MPI_Type_create_hvector(N, N, MPI_Aint, H, NewH);
    MPI_Type_create_struct(N, List, *const MPI_Aint, *const H, NewH);
    MPI_Type_commit(NewH);
    MPI_Type_free(NewH);
    MPI_Barrier(H);
    MPI_Bcast(To, N, H, N, H);
    MPI_Ibcast(To, N, H, N, H, NewH);
    MPI_Allreduce(From, To, N, H, H, H);
    MPI_Iallreduce(From, To, N, H, H, H, NewH);
    MPI_Gather(From, N, H, To, N, H, N, H);
    MPI_Scatter(From, N, H, To, N, H, N, H);
    MPI_Allgather(From, N, H, To, N, H, H);
    MPI_Alltoall(From, N, H, To, N, H, H);
    MPI_Gatherv(From, N, H, To, List, List, H, N, H);
    MPI_Scatterv(From, List, List, H, To, N, H, N, H);
    MPI_File_open(H, *const c_char, N, H, NewH);
    MPI_File_set_errhandler(H, H);
    MPI_File_write_at(H, i64, From, N, H, Status);
    MPI_File_read_at(H, i64, To, N, H, Status);
    MPI_File_close(NewH);
}

pub unsafe fn RSMPI_Comm_f2c(handle: c_int) -> Handle {
    Handle(handle)
}
