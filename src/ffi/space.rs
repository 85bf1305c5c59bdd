//! GPUs and other memory spaces

use super::context::hx_context;
use super::convert::{self, borrow, check_reserved, or_default};
use super::element::hx_type;
use super::status::{guard, hx_status};
use crate::error::{ensure, error, Result};
use crate::{BoxesKernel, CombineKernel, Context, Gpu, GpuKind, GpuOptions, MemorySpace, MoveKernel};
use std::ffi::{c_int, c_void};
use std::rc::Rc;

/// Memory that the host cannot touch, such as a GPU's. While a space exists, the exchanges of borders, grids,
/// transfers, halos, irregular plans and communication plans on its context and its blocks recognise arrays that lie in it.
/// Their work follows what is queued on the space's stream at the begin, and precedes what is queued after
/// the wait.
pub struct hx_space {
    context: Context,
    space: Rc<dyn MemorySpace>,
    gpu: Option<Rc<Gpu>>,
}

impl hx_space {
    fn new(context: &Context, space: Rc<dyn MemorySpace>, gpu: Option<Rc<Gpu>>) -> Self {
        context.add_space(space.clone());
        Self { context: context.clone(), space, gpu }
    }
}

impl Drop for hx_space {
    fn drop(&mut self) {
        self.context.remove_space(&self.space);
    }
}

/// For CUDA and for HIP.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct hx_cuda_options {
    /// Above 0: MPI takes device pointers. Below 0: it does not. 0 asks `HALOX_GPU_AWARE_MPI`, and then MPI.
    pub gpu_aware_mpi: i64,
    /// Not 0: a begin does not wait for the packing. Nothing is sent until the next test or wait on the context, so the
    /// program must not wait for a neighbour in any other way before that, as in a barrier.
    pub early_return: i64,
    /// Not 0: kernels use ordinary host memory too, so an exchange of such arrays first waits for the stream.
    /// That of pinned memory always does.
    pub uses_host_memory: i64,
    pub reserved: [i64; 5],
}

/// A kernel that moves any boxes between any arrays. `halox::boxes::run` in `<halox/boxes.hpp>` is the work of each of
/// its `threads`. The pointers are into the space.
#[repr(C)]
pub struct hx_boxes {
    pub threads: i64,
    pub count: i64,
    pub table: *const i64,
    pub further_arrays: *const *mut c_void,
    pub arrays: [*mut c_void; 64],
}
const _: () = assert!(size_of::<hx_boxes>() == size_of::<BoxesKernel>());

/// A kernel that copies element `from_indexes[i]` of `from` to element `to_indexes[i]` of `to`, for each i
/// below `count`. A null list means i itself. All pointers are into the space; arrays need not be aligned.
#[repr(C)]
pub struct hx_move {
    pub count: i64,
    pub element_bytes: i64,
    pub from: *const c_void,
    pub from_indexes: *const i64,
    pub to: *mut c_void,
    pub to_indexes: *const i64,
}

/// In `hx_combine`: replace each number with its first value, and add the others in turn.
pub const HX_SUM_OF_VALUES: c_int = 4;
/// In `hx_combine`: change the sign of each number. There are no values.
pub const HX_NEGATE: c_int = 5;
const _: () = assert!(
    crate::Combination::SumOfValues.code() == HX_SUM_OF_VALUES
        && crate::Combination::Negate.code() == HX_NEGATE
);

/// A kernel that changes element `targets[i]` of `to`, for each i below `count`, number by number. Its values
/// are the elements `positions[starts[i]]` to `positions[starts[i + 1] - 1]` of `from`, to be taken in that
/// order. No target occurs twice.
#[repr(C)]
pub struct hx_combine {
    pub count: i64,
    pub element_bytes: i64,
    /// Never a complex type: those count as pairs of real numbers.
    pub r#type: hx_type,
    /// `HX_SUM`, `HX_MIN`, `HX_MAX`, `HX_SUM_OF_VALUES` or `HX_NEGATE`.
    pub op: c_int,
    pub from: *const c_void,
    pub starts: *const i64,
    pub positions: *const i64,
    pub to: *mut c_void,
    pub targets: *const i64,
}

/// A program's own memory space. Copies and kernels are queued on one stream, and may run later.
/// Those that return an int return 0 on success. They must not call halox.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct hx_space_callbacks {
    /// Returns whether `address` lies in the space.
    pub contains: Option<unsafe extern "C" fn(user: *mut c_void, address: *const c_void) -> c_int>,
    /// Returns memory in the space or, with `on_host`, on the host, aligned to 16 bytes. Null if there is none.
    pub allocate: Option<unsafe extern "C" fn(user: *mut c_void, bytes: i64, on_host: c_int) -> *mut c_void>,
    pub release: Option<unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, on_host: c_int)>,
    /// Copies from the space to the host, or back.
    pub copy: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            from: *const c_void,
            to: *mut c_void,
            bytes: i64,
            to_host: c_int,
        ) -> c_int,
    >,
    pub launch_move: Option<unsafe extern "C" fn(user: *mut c_void, kernel: *const hx_move) -> c_int>,
    /// May be null. Reverse exchanges, shared sums and odd mirrors need it.
    pub launch_combine: Option<unsafe extern "C" fn(user: *mut c_void, kernel: *const hx_combine) -> c_int>,
    /// Waits for all queued work.
    pub synchronize: Option<unsafe extern "C" fn(user: *mut c_void) -> c_int>,
    /// Not 0: MPI takes the space's pointers.
    pub known_to_mpi: i64,
    /// May be null. With it, an exchange of any number of arrays takes two launches, and no index for each element.
    pub launch_boxes: Option<unsafe extern "C" fn(user: *mut c_void, kernel: *const hx_boxes) -> c_int>,
    pub reserved: [i64; 7],
}

struct Callbacks(hx_space_callbacks, *mut c_void);

fn outcome(name: &str, code: Option<c_int>) -> Result<()> {
    let code = code.ok_or_else(|| error!(Device, "the memory space has no {name} callback"))?;
    ensure!(code == 0, Device, "the memory space's {name} callback returned {code}");
    Ok(())
}

// SAFETY: the program vouches for its callbacks, which is the reason for each `unsafe` below too.
#[allow(clippy::undocumented_unsafe_blocks)]
unsafe impl MemorySpace for Callbacks {
    fn contains(&self, address: *const u8) -> bool {
        self.0.contains.is_some_and(|contains| unsafe { contains(self.1, address.cast()) } != 0)
    }

    fn is_known_to_mpi(&self) -> bool {
        self.0.known_to_mpi != 0
    }

    fn allocate(&self, bytes: usize, on_host: bool) -> Result<*mut u8> {
        let memory =
            self.0.allocate.map(|allocate| unsafe { allocate(self.1, bytes as i64, on_host.into()) });
        let place = if on_host { "host" } else { "device" };
        memory
            .filter(|memory| !memory.is_null())
            .map(<*mut c_void>::cast)
            .ok_or_else(|| error!(Memory, "the memory space cannot allocate {bytes} bytes of {place} memory"))
    }

    unsafe fn free(&self, memory: *mut u8, on_host: bool) {
        self.0.release.into_iter().for_each(|release| release(self.1, memory.cast(), on_host.into()));
    }

    unsafe fn copy(&self, from: *const u8, to: *mut u8, bytes: usize, to_host: bool) -> Result<()> {
        outcome(
            "copy",
            self.0.copy.map(|copy| copy(self.1, from.cast(), to.cast(), bytes as i64, to_host.into())),
        )
    }

    unsafe fn launch_move(&self, kernel: MoveKernel) -> Result<()> {
        let MoveKernel { count, size, from, from_indexes, to, to_indexes } = kernel;
        let kernel = hx_move {
            count: count as i64,
            element_bytes: size as i64,
            from: from.cast(),
            from_indexes,
            to: to.cast(),
            to_indexes,
        };
        outcome("launch_move", self.0.launch_move.map(|launch| launch(self.1, &kernel)))
    }

    unsafe fn launch_combine(&self, kernel: CombineKernel) -> Result<()> {
        let CombineKernel { count, element, combination, from, starts, positions, to, targets } = kernel;
        let (size, r#type, op) = (element.size() as i64, element.scalar().real().code(), combination.code());
        let kernel = hx_combine {
            count: count as i64,
            element_bytes: size,
            r#type,
            op,
            from: from.cast(),
            starts,
            positions,
            to: to.cast(),
            targets,
        };
        outcome("launch_combine", self.0.launch_combine.map(|launch| launch(self.1, &kernel)))
    }

    fn takes_boxes(&self) -> bool {
        self.0.launch_boxes.is_some()
    }

    unsafe fn launch_boxes(&self, kernel: &BoxesKernel) -> Result<()> {
        outcome(
            "launch_boxes",
            self.0.launch_boxes.map(|launch| launch(self.1, std::ptr::from_ref(kernel).cast())),
        )
    }

    fn synchronize(&self) -> Result<()> {
        outcome("synchronize", self.0.synchronize.map(|synchronize| unsafe { synchronize(self.1) }))
    }
}

/// Adds a program's own space to a context. The callbacks are copied. They are called with `user` until the
/// space has been destroyed and all exchanges that began in it have been waited for. If one was given up or
/// timed out, that is until the context and its objects have gone too. Memory that MPI still holds then is leaked.
#[no_mangle]
pub unsafe extern "C" fn hx_space_create(
    context: *const hx_context,
    callbacks: *const hx_space_callbacks,
    user: *mut c_void,
    space: *mut *mut hx_space,
) -> hx_status {
    convert::create(space, |_| {
        let given = *borrow(callbacks, "callbacks")?;
        check_reserved(&given.reserved, "the callbacks")?;
        let needed = [
            ("contains", given.contains.is_some()),
            ("allocate", given.allocate.is_some()),
            ("release", given.release.is_some()),
            ("copy", given.copy.is_some()),
            ("launch_move", given.launch_move.is_some()),
            ("synchronize", given.synchronize.is_some()),
        ];
        for (name, is_given) in needed {
            ensure!(is_given, Argument, "the {name} callback is null");
        }
        Ok(hx_space::new(&borrow(context, "the context")?.0, Rc::new(Callbacks(given, user)), None))
    })
}

unsafe fn add_gpu(
    context: *const hx_context,
    kind: GpuKind,
    device: c_int,
    options: *const hx_cuda_options,
) -> Result<hx_space> {
    let (context, given) = (&borrow(context, "the context")?.0, or_default(options));
    check_reserved(&given.reserved, "the options")?;
    let options = GpuOptions {
        is_known_to_mpi: (given.gpu_aware_mpi != 0).then_some(given.gpu_aware_mpi > 0),
        returns_early: given.early_return != 0,
        uses_host_memory: given.uses_host_memory != 0,
    };
    let gpu = context.open_gpu(kind, device, options)?;
    Ok(hx_space::new(context, gpu.clone(), Some(gpu)))
}

/// Adds the memory of NVIDIA GPU number `device` to a context, with work on its default stream.
/// It fails if there is no driver. `options` may be null.
#[no_mangle]
pub unsafe extern "C" fn hx_space_create_cuda(
    context: *const hx_context,
    device: c_int,
    options: *const hx_cuda_options,
    space: *mut *mut hx_space,
) -> hx_status {
    convert::create(space, |_| add_gpu(context, GpuKind::Cuda, device, options))
}

/// The same for an AMD GPU. It needs ROCm 6 or 7, and compiles halox's kernels at its first call.
#[no_mangle]
pub unsafe extern "C" fn hx_space_create_hip(
    context: *const hx_context,
    device: c_int,
    options: *const hx_cuda_options,
    space: *mut *mut hx_space,
) -> hx_status {
    convert::create(space, |_| add_gpu(context, GpuKind::Hip, device, options))
}

/// Orders a CUDA or HIP space's later work on `stream`, after waiting for the GPU. The stream may be destroyed while no
/// exchange is in flight, if the context's next call sets another or destroys the space.
#[no_mangle]
pub unsafe extern "C" fn hx_space_set_stream(space: *mut hx_space, stream: *mut c_void) -> hx_status {
    guard(|| {
        let gpu = borrow(space, "the space")?.gpu.as_ref();
        gpu.ok_or_else(|| error!(Argument, "only a CUDA space or a HIP space has a stream to set"))?
            .set_stream(stream)
    })
}

/// Removes the space from its context, and frees what halox has allocated in it after waiting for its own work there.
#[no_mangle]
pub unsafe extern "C" fn hx_space_destroy(space: *mut hx_space) -> hx_status {
    convert::destroy(space)
}
