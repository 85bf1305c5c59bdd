//! NVIDIA GPUs, through the driver, which is loaded when it is first asked for.
//!
//! # Safety
//! The driver's calls get locals, handles that this module made, or pointers that the trait's caller
//! vouches for. That is the reason for the `unsafe` in `driver!`.

use super::{CombineKernel, MemorySpace, MoveKernel};
use crate::error::{ensure, error, Error, ErrorKind, Result};
use crate::transport::mpi;
use cudarc::driver::sys::{self, CUresult};
use std::cell::Cell;
use std::ffi::{c_void, CStr};
use std::ptr::null_mut;

const KERNELS: &str = concat!(include_str!("kernels.ptx"), "\0");
const THREADS: usize = 256;
const MOST_BLOCKS: usize = 1 << 16;

macro_rules! driver {
    ($function:ident($($argument:expr),*)) => {{
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        // SAFETY: see above.
        let code = unsafe { sys::$function($($argument),*) };
        check(stringify!($function), code)
    }};
}

fn check(function: &str, code: CUresult) -> Result<()> {
    let kind = if code == CUresult::CUDA_ERROR_OUT_OF_MEMORY { ErrorKind::Memory } else { ErrorKind::Device };
    if code == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    Err(Error::new(kind, format!("{function} failed with {code:?}")))
}

/// The memory of one GPU, in its primary context, which is the one that the CUDA runtime uses.
pub struct Cuda {
    device: sys::CUdevice,
    context: sys::CUcontext,
    module: sys::CUmodule,
    stream: Cell<sys::CUstream>,
    is_known_to_mpi: bool,
    mover: sys::CUfunction,
    combiner: sys::CUfunction,
}

impl Cuda {
    /// GPU number `ordinal`, on its default stream. `is_known_to_mpi` says whether MPI takes its pointers;
    /// `None` asks MPI.
    pub fn new(ordinal: i32, is_known_to_mpi: Option<bool>) -> Result<Self> {
        // SAFETY: it only tries to load the library.
        let has_driver = unsafe { sys::is_culib_present() };
        ensure!(has_driver, Device, "CUDA needs NVIDIA's driver, but libcuda.so.1 cannot be loaded");
        let (mut device, mut context) = (0, null_mut());
        driver!(cuInit(0))?;
        driver!(cuDeviceGet(&mut device, ordinal))
            .map_err(|cause| error!(Device, "there is no GPU number {ordinal}: {cause}"))?;
        driver!(cuDevicePrimaryCtxRetain(&mut context, device))?;
        let is_known_to_mpi = is_known_to_mpi.unwrap_or_else(|| {
            mpi::takes_pointers_of(&mpi::GpuQuery {
                mpich_kind: 0,
                open_mpi_function: "MPIX_Query_cuda_support",
            })
        });
        let mut cuda = Self {
            device,
            context,
            module: null_mut(),
            stream: Cell::new(null_mut()),
            is_known_to_mpi,
            mover: null_mut(),
            combiner: null_mut(),
        };
        let mut module = null_mut();
        cuda.within(|| driver!(cuModuleLoadData(&mut module, KERNELS.as_ptr().cast())))?;
        cuda.module = module;
        (cuda.mover, cuda.combiner) = (cuda.function(c"halox_move")?, cuda.function(c"halox_combine")?);
        Ok(cuda)
    }

    /// Orders later work on `stream`, after waiting for what has been queued on the present one.
    ///
    /// # Safety
    /// `stream` must be null or a `CUstream` of this GPU that lasts while it is in use.
    pub unsafe fn set_stream(&self, stream: *mut c_void) -> Result<()> {
        if self.stream.get() != stream.cast() {
            self.synchronize()?;
            self.stream.set(stream.cast());
        }
        Ok(())
    }

    /// Runs `work` in the GPU's context, and leaves the caller's as it was.
    fn within(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        driver!(cuCtxPushCurrent_v2(self.context))?;
        work().and(driver!(cuCtxPopCurrent_v2(&mut null_mut())))
    }

    fn function(&self, name: &CStr) -> Result<sys::CUfunction> {
        let mut function = null_mut();
        self.within(|| driver!(cuModuleGetFunction(&mut function, self.module, name.as_ptr())))
            .map(|()| function)
    }

    /// Every argument of both kernels is eight bytes long.
    fn launch<const N: usize>(
        &self,
        function: sys::CUfunction,
        threads: usize,
        mut arguments: [usize; N],
    ) -> Result<()> {
        let mut addresses =
            arguments.each_mut().map(|argument| std::ptr::from_mut(argument).cast::<c_void>());
        let (blocks, stream) = (threads.div_ceil(THREADS).min(MOST_BLOCKS) as u32, self.stream.get());
        self.within(|| {
            driver!(cuLaunchKernel(
                function,
                blocks,
                1,
                1,
                THREADS as u32,
                1,
                1,
                0,
                stream,
                addresses.as_mut_ptr(),
                null_mut()
            ))
        })
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // At the program's end the driver may have gone first, and then there is nothing left to release.
        if !self.module.is_null() {
            let _ = self.within(|| driver!(cuModuleUnload(self.module)));
        }
        let _ = driver!(cuDevicePrimaryCtxRelease_v2(self.device));
    }
}

// SAFETY: each method is the driver's call of the same meaning, or a kernel of kernels.cu.
unsafe impl MemorySpace for Cuda {
    fn contains(&self, address: *const u8) -> bool {
        use sys::CUpointer_attribute::{
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        };
        let (mut asked, mut answers) =
            ([CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL], [0i32; 2]);
        let mut addresses = answers.each_mut().map(|answer| std::ptr::from_mut(answer).cast::<c_void>());
        // Unlike the call for one attribute, this one succeeds on ordinary host memory.
        let known = driver!(cuPointerGetAttributes(
            2,
            asked.as_mut_ptr(),
            addresses.as_mut_ptr(),
            address.addr() as _
        ));
        known.is_ok() && answers == [sys::CUmemorytype::CU_MEMORYTYPE_DEVICE as i32, self.device]
    }

    fn is_known_to_mpi(&self) -> bool {
        self.is_known_to_mpi
    }

    fn allocate(&self, bytes: usize, on_host: bool) -> Result<*mut u8> {
        let (mut host, mut device) = (null_mut(), 0);
        let place = if on_host { "pinned host" } else { "device" };
        self.within(|| {
            if on_host {
                driver!(cuMemAllocHost_v2(&mut host, bytes))
            } else {
                driver!(cuMemAlloc_v2(&mut device, bytes))
            }
        })
        .map_err(|error| error.about(format_args!("cannot allocate {bytes} bytes of {place} memory")))?;
        Ok(if on_host { host.cast() } else { device as *mut u8 })
    }

    unsafe fn free(&self, memory: *mut u8, on_host: bool) {
        // A refusal only means that the driver keeps the memory.
        let _ = self.within(|| {
            if on_host {
                driver!(cuMemFreeHost(memory.cast()))
            } else {
                driver!(cuMemFree_v2(memory as _))
            }
        });
    }

    unsafe fn copy(&self, from: *const u8, to: *mut u8, bytes: usize, to_host: bool) -> Result<()> {
        self.within(|| match to_host {
            true => driver!(cuMemcpyDtoHAsync_v2(to.cast(), from as _, bytes, self.stream.get())),
            false => driver!(cuMemcpyHtoDAsync_v2(to as _, from.cast(), bytes, self.stream.get())),
        })
    }

    unsafe fn launch_move(&self, kernel: MoveKernel) -> Result<()> {
        let MoveKernel { count, size, from, from_indexes, to, to_indexes } = kernel;
        let word = 1 << (size | from.addr() | to.addr() | 16).trailing_zeros();
        self.launch(
            self.mover,
            count * (size / word),
            [count, size, word, from as _, from_indexes as _, to as _, to_indexes as _],
        )
    }

    unsafe fn launch_combine(&self, kernel: CombineKernel) -> Result<()> {
        let CombineKernel { count, element, combination, from, starts, positions, to, targets } = kernel;
        let (real, size) = (element.scalar().real(), element.size());
        ensure!(
            to.addr().is_multiple_of(real.size()),
            Argument,
            "an array of {real:?} on the GPU is not aligned"
        );
        let arguments = [
            count,
            size,
            real.code() as _,
            combination.code() as _,
            from as _,
            starts as _,
            positions as _,
            to as _,
            targets as _,
        ];
        self.launch(self.combiner, count * (size / real.size()), arguments)
    }

    fn synchronize(&self) -> Result<()> {
        self.within(|| driver!(cuStreamSynchronize(self.stream.get())))
    }
}
