//! The functions of the MPI that was found. cmake/any-mpi.cmake reads their names here.

#![allow(clippy::too_many_arguments)]

use super::{Handle, MPI_Aint, MPI_File, MPI_Status, FOUND};
use crate::error::Result;
use std::ffi::{c_char, c_int, c_void};

type H = Handle;
type N = c_int;
type From = *const c_void;
type To = *mut c_void;
type NewH = *mut Handle;
type NewN = *mut c_int;
type List = *const c_int;
type Status = *mut MPI_Status;
type Callback<F> = Option<F>;

// halox's callbacks ignore the communicator, so its width does not matter.
type Duplicate = unsafe extern "C" fn(H, N, To, To, To, NewN) -> N;
type Delete = unsafe extern "C" fn(H, N, To, To) -> N;
type Query = unsafe extern "C" fn(To, Status) -> N;
type Free = unsafe extern "C" fn(To) -> N;
type Cancel = unsafe extern "C" fn(To, N) -> N;

/// An argument as MPICH takes it.
trait Narrow: Sized {
    type Narrow;
    fn narrow(self) -> Self::Narrow;
}

impl Narrow for Handle {
    type Narrow = c_int;
    fn narrow(self) -> c_int {
        self.integer()
    }
}

macro_rules! unchanged {
    ($($(<$generic:ident>)? for $type:ty),+) => {$(
        impl $(<$generic>)? Narrow for $type {
            type Narrow = Self;
            fn narrow(self) -> Self {
                self
            }
        }
    )+};
}
unchanged!(for c_int, for i64, for isize, for MPI_File, <T> for *const T, <T> for *mut T, <T> for Callback<T>);

macro_rules! functions {
    ($($name:ident($($parameter:ident: $type:ty),*);)+) => {
        /// Their addresses.
        pub(super) struct Functions {
            $($name: usize,)+
        }

        impl Functions {
            pub(super) fn new(address: impl Fn(&str) -> Result<usize>) -> Result<Self> {
                Ok(Self { $($name: address(stringify!($name))?,)+ })
            }
        }

        $(
            #[inline]
            pub unsafe fn $name($($parameter: $type),*) -> c_int {
                type Wide = unsafe extern "C" fn($($type),*) -> c_int;
                type Narrowed = unsafe extern "C" fn($(<$type as Narrow>::Narrow),*) -> c_int;
                let Some(mpi) = FOUND.get() else { return 1 };
                match mpi.has_integer_handles() {
                    true => std::mem::transmute::<usize, Narrowed>(mpi.functions.$name)($($parameter.narrow()),*),
                    false => std::mem::transmute::<usize, Wide>(mpi.functions.$name)($($parameter),*),
                }
            }
        )+
    };
}

functions! {
    MPI_Initialized(flag: NewN);
    MPI_Finalized(flag: NewN);
    MPI_Query_thread(level: NewN);
    MPI_Get_library_version(text: *mut c_char, len: NewN);
    MPI_Error_class(code: N, class: NewN);
    MPI_Error_string(code: N, text: *mut c_char, len: NewN);
    MPI_Errhandler_free(handler: NewH);
    MPI_Comm_test_inter(comm: H, flag: NewN);
    MPI_Comm_dup(comm: H, copy: NewH);
    MPI_Comm_split(comm: H, colour: N, key: N, part: NewH);
    MPI_Comm_split_type(comm: H, kind: N, key: N, info: H, part: NewH);
    MPI_Comm_free(comm: NewH);
    MPI_Comm_rank(comm: H, rank: NewN);
    MPI_Comm_size(comm: H, size: NewN);
    MPI_Comm_set_errhandler(comm: H, handler: H);
    MPI_Comm_create_keyval(copy: Callback<Duplicate>, delete: Callback<Delete>, key: NewN, state: To);
    MPI_Comm_get_attr(comm: H, key: N, value: To, found: NewN);
    MPI_Comm_set_attr(comm: H, key: N, value: To);
    MPI_Topo_test(comm: H, kind: NewN);
    MPI_Cartdim_get(comm: H, axes: NewN);
    MPI_Cart_get(comm: H, axes: N, sizes: NewN, periodic: NewN, position: NewN);
    MPI_Isend(from: From, len: N, kind: H, rank: N, tag: N, comm: H, request: NewH);
    MPI_Issend(from: From, len: N, kind: H, rank: N, tag: N, comm: H, request: NewH);
    MPI_Irecv(to: To, len: N, kind: H, rank: N, tag: N, comm: H, request: NewH);
    MPI_Iprobe(rank: N, tag: N, comm: H, found: NewN, status: Status);
    MPI_Improbe(rank: N, tag: N, comm: H, found: NewN, message: NewH, status: Status);
    MPI_Mrecv(to: To, len: N, kind: H, message: NewH, status: Status);
    MPI_Test(request: NewH, done: NewN, status: Status);
    MPI_Wait(request: NewH, status: Status);
    MPI_Cancel(request: NewH);
    MPI_Request_free(request: NewH);
    MPI_Get_count(status: *const MPI_Status, kind: H, len: NewN);
    MPI_Grequest_start(query: Callback<Query>, free: Callback<Free>, cancel: Callback<Cancel>, state: To, request: NewH);
    MPI_Grequest_complete(request: H);
    MPI_Status_set_elements(status: Status, kind: H, len: N);
    MPI_Status_set_cancelled(status: Status, flag: N);
    MPI_Type_create_hvector(blocks: N, each: N, stride: MPI_Aint, inner: H, kind: NewH);
    MPI_Type_create_struct(parts: N, lens: List, offsets: *const MPI_Aint, kinds: *const H, kind: NewH);
    MPI_Type_commit(kind: NewH);
    MPI_Type_free(kind: NewH);
    MPI_Barrier(comm: H);
    MPI_Bcast(data: To, len: N, kind: H, root: N, comm: H);
    MPI_Ibcast(data: To, len: N, kind: H, root: N, comm: H, request: NewH);
    MPI_Allreduce(from: From, to: To, len: N, kind: H, op: H, comm: H);
    MPI_Iallreduce(from: From, to: To, len: N, kind: H, op: H, comm: H, request: NewH);
    MPI_Gather(from: From, sent: N, sent_kind: H, to: To, len: N, kind: H, root: N, comm: H);
    MPI_Scatter(from: From, sent: N, sent_kind: H, to: To, len: N, kind: H, root: N, comm: H);
    MPI_Allgather(from: From, sent: N, sent_kind: H, to: To, len: N, kind: H, comm: H);
    MPI_Alltoall(from: From, sent: N, sent_kind: H, to: To, len: N, kind: H, comm: H);
    MPI_Gatherv(from: From, sent: N, sent_kind: H, to: To, lens: List, offsets: List, kind: H, root: N, comm: H);
    MPI_Scatterv(from: From, sent: List, offsets: List, sent_kind: H, to: To, len: N, kind: H, root: N, comm: H);
    MPI_File_open(comm: H, path: *const c_char, mode: N, info: H, file: *mut MPI_File);
    MPI_File_get_errhandler(file: MPI_File, handler: NewH);
    MPI_File_set_errhandler(file: MPI_File, handler: H);
    MPI_File_write_at(file: MPI_File, offset: i64, from: From, len: N, kind: H, status: Status);
    MPI_File_read_at(file: MPI_File, offset: i64, to: To, len: N, kind: H, status: Status);
    MPI_File_close(file: *mut MPI_File);
}
