//! Memory that the host cannot touch. It is packed where it lies, and only packed bytes cross over.

mod buffers;
mod driver;
mod gpu;
mod hiprtc;
mod lists;
mod program;
mod staging;
mod table;

pub(crate) use buffers::{Device, Lease};
pub use gpu::{Gpu, GpuKind, GpuOptions};
pub(crate) use program::{Areas, Program};
pub(crate) use staging::Staging;

use crate::element::{Element, Op};
use crate::error::{error, Result};

/// So many arrays' addresses are arguments of a [`BoxesKernel`].
pub const NEAR_ARRAYS: usize = 64;

/// Moves any boxes between any arrays, as its table says. `include/halox/boxes.hpp` has the work of each thread.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[non_exhaustive]
pub struct BoxesKernel {
    /// How many threads there are to be.
    pub threads: usize,
    /// The number of boxes.
    pub count: usize,
    /// In the space.
    pub table: *const i64,
    /// In the space: the addresses of any arrays after the first 64.
    pub further_arrays: *const *mut u8,
    /// Those of the first.
    pub arrays: [*mut u8; NEAR_ARRAYS],
}

/// Copies element `from_indexes[i]` of `from` to element `to_indexes[i]` of `to`, for each i below `count`.
/// A null list means i itself. All pointers are into the space, and need not be aligned.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct MoveKernel {
    pub count: usize,
    /// The bytes of an element.
    pub size: usize,
    pub from: *const u8,
    pub from_indexes: *const i64,
    pub to: *mut u8,
    pub to_indexes: *const i64,
}

/// What a [`CombineKernel`] does to each number of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combination {
    /// Combines it with each of its values in turn.
    With(Op),
    /// Replaces it with its first value, and adds the others in turn.
    SumOfValues,
    /// Changes its sign. There are no values.
    Negate,
}

impl Combination {
    /// Its number in the C interface and in the kernels.
    pub(crate) const fn code(self) -> i32 {
        match self {
            Self::With(Op::Sum) => 1,
            Self::With(Op::Min) => 2,
            Self::With(Op::Max) => 3,
            Self::SumOfValues => 4,
            Self::Negate => 5,
        }
    }
}

/// Changes element `targets[i]` of `to`, for each i below `count`. Its values are the elements
/// `positions[starts[i]]` up to `positions[starts[i + 1] - 1]` of `from`. No target occurs twice.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct CombineKernel {
    pub count: usize,
    pub element: Element,
    pub combination: Combination,
    pub from: *const u8,
    pub starts: *const i64,
    pub positions: *const i64,
    pub to: *mut u8,
    pub targets: *const i64,
}

/// A kind of memory, and a stream on which work runs in order, possibly later.
///
/// # Safety
/// Allocations must be as long as asked for, and each method must do what it says and no more.
#[allow(clippy::missing_safety_doc)]
pub unsafe trait MemorySpace {
    /// Whether `address` lies in this space.
    fn contains(&self, address: *const u8) -> bool;

    /// Whether MPI takes this space's pointers.
    fn is_known_to_mpi(&self) -> bool;

    /// Memory in the space or, `on_host`, host memory that is fast to copy to and from. Aligned to 16 bytes.
    fn allocate(&self, bytes: usize, on_host: bool) -> Result<*mut u8>;

    /// Frees an allocation that no queued work uses.
    unsafe fn free(&self, memory: *mut u8, on_host: bool);

    /// Queues a copy from the space to the host, or back.
    unsafe fn copy(&self, from: *const u8, to: *mut u8, bytes: usize, to_host: bool) -> Result<()>;

    /// Queues the kernel.
    unsafe fn launch_move(&self, kernel: MoveKernel) -> Result<()>;

    /// Queues the kernel.
    unsafe fn launch_combine(&self, kernel: CombineKernel) -> Result<()>;

    /// Waits for all queued work.
    fn synchronize(&self) -> Result<()>;

    /// Whether it has [`Self::launch_boxes`]. Without that, each array takes launches of its own, and an index for
    /// each element.
    fn takes_boxes(&self) -> bool {
        false
    }

    /// Queues the kernel.
    unsafe fn launch_boxes(&self, _kernel: &BoxesKernel) -> Result<()> {
        Err(error!(Device, "the memory space takes no boxes"))
    }

    /// Returns a number for the work that has been queued so far.
    fn mark(&self) -> Result<u64> {
        Ok(0)
    }

    /// Whether the work before a [mark](Self::mark) has ended. It should not wait, but by default it does.
    fn has_reached(&self, _mark: u64) -> Result<bool> {
        self.synchronize().map(|()| true)
    }

    /// Whether a begin returns before its arrays are packed, and leaves the sending to the next test or wait.
    fn returns_early(&self) -> bool {
        false
    }

    /// For an `address` that lies in no space: whether queued work may be using it. It fails if the host must not.
    fn may_use(&self, _address: *const u8) -> Result<bool> {
        Ok(false)
    }
}
