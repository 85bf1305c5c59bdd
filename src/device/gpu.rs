//! NVIDIA's and AMD's GPUs as memory spaces.
//!
//! # Safety
//! The driver's calls get locals, handles that this module made, or pointers that the trait's caller
//! vouches for. That is the reason for each `unsafe` here.
#![allow(clippy::undocumented_unsafe_blocks)]

use super::driver::{Driver, Handle, Outcome, Residence, NOT_READY};
use super::{hiprtc, BoxesKernel, CombineKernel, MemorySpace, MoveKernel};
use crate::error::{ensure, error, Result};
use crate::transport::mpi::{takes_pointers_of, GpuQuery};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ptr::{from_ref, null_mut};

const PTX: &str = concat!(include_str!("kernels.ptx"), "\0");
const THREADS: usize = 256;
const MOST_BLOCKS: usize = 1 << 20;
const EVENT_WITHOUT_TIMING: u32 = 2;

/// Whose GPU it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GpuKind {
    /// NVIDIA's.
    Cuda,
    /// AMD's.
    Hip,
}

/// How a [`Gpu`] works. Start from the default.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GpuOptions {
    /// Whether MPI takes its pointers. `None` asks MPI.
    pub is_known_to_mpi: Option<bool>,
    /// A begin does not wait for the packing. Nothing is sent until the next test or wait on the context, so the
    /// program must not wait for a neighbour in any other way before that.
    pub returns_early: bool,
    /// Kernels use ordinary host memory too, so an exchange of such arrays first waits for the stream.
    pub uses_host_memory: bool,
}

/// The events of marks that are not known to have been reached.
#[derive(Default)]
struct Marks {
    reached: u64,
    pending: VecDeque<Handle>,
    spare: Vec<Handle>,
}

/// The memory of one GPU. With CUDA it works in the primary context, which is the one that the runtime uses.
pub struct Gpu {
    driver: &'static Driver,
    device: i32,
    context: Handle,
    module: Handle,
    /// Those for boxes, moves and combinations.
    kernels: [Handle; 3],
    stream: Cell<Handle>,
    marks: RefCell<Marks>,
    options: GpuOptions,
    process: u32,
}

impl Gpu {
    /// NVIDIA GPU number `ordinal`, on its default stream. `is_known_to_mpi` says whether MPI takes its pointers;
    /// `None` asks MPI.
    pub fn new(ordinal: i32, is_known_to_mpi: Option<bool>) -> Result<Self> {
        Self::with_options(GpuKind::Cuda, ordinal, GpuOptions { is_known_to_mpi, ..GpuOptions::default() })
    }

    /// GPU number `ordinal` of either kind, on its default stream.
    pub fn with_options(kind: GpuKind, ordinal: i32, mut options: GpuOptions) -> Result<Self> {
        let (driver, mut device, mut context) = (Driver::of(kind)?, 0, null_mut());
        unsafe { driver.init(0) }.check()?;
        let found = unsafe { driver.device(&mut device, ordinal) }.check();
        found.map_err(|cause| error!(Device, "there is no GPU number {ordinal}: {cause}"))?;
        let query = match kind {
            GpuKind::Cuda => {
                unsafe { driver.retain(&mut context, device) }.check()?;
                GpuQuery { mpich_kind: 0, open_mpi_function: "MPIX_Query_cuda_support" }
            }
            GpuKind::Hip => GpuQuery { mpich_kind: 2, open_mpi_function: "MPIX_Query_rocm_support" },
        };
        options.is_known_to_mpi.get_or_insert_with(|| takes_pointers_of(&query));
        let (mut module, mut kernels, stream) = (null_mut(), [null_mut(); 3], Cell::new(null_mut()));
        let mut gpu = Self {
            driver,
            device,
            context,
            module,
            kernels,
            stream,
            marks: RefCell::default(),
            options,
            process: std::process::id(),
        };
        let loaded = gpu.within(|| {
            let code = (kind == GpuKind::Hip).then(|| hiprtc::code_for(device)).transpose()?;
            unsafe { driver.load_module(&mut module, code.as_deref().unwrap_or(PTX.as_bytes()).as_ptr()) }
                .check()?;
            let mut named = kernels.iter_mut().zip([c"halox_boxes", c"halox_move", c"halox_combine"]);
            named.try_for_each(|(kernel, name)| {
                unsafe { driver.kernel(kernel, module, name.as_ptr()) }.check()
            })
        });
        (gpu.module, gpu.kernels) = (module, kernels);
        loaded.map(|()| gpu)
    }

    /// Orders later work on `stream`, after waiting for the GPU. The present stream may have been destroyed.
    ///
    /// # Safety
    /// `stream` must be null or a stream of this GPU that lasts while exchanges use it.
    pub unsafe fn set_stream(&self, stream: *mut c_void) -> Result<()> {
        if self.stream.get() != stream {
            self.call(|driver| driver.wait_for_device())?;
            self.stream.set(stream);
        }
        Ok(())
    }

    /// Runs `work` with this GPU as the current one, and leaves the caller's as it was.
    fn within(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let (driver, mut current) = (self.driver, 0);
        if driver.kind == GpuKind::Cuda {
            unsafe { driver.push(self.context) }.check()?;
            return work().and(unsafe { driver.pop(&mut null_mut()) }.check());
        }
        unsafe { driver.current_device(&mut current) }.check()?;
        if current == self.device {
            return work();
        }
        unsafe { driver.set_device(self.device) }.check()?;
        work().and(unsafe { driver.set_device(current) }.check())
    }

    fn call(&self, call: impl FnOnce(&'static Driver) -> Outcome) -> Result<()> {
        self.within(|| call(self.driver).check())
    }

    unsafe fn launch(&self, kernel: usize, threads: usize, arguments: &[*const c_void]) -> Result<()> {
        let (kernel, blocks, stream) =
            (self.kernels[kernel], threads.div_ceil(THREADS).min(MOST_BLOCKS) as u32, self.stream.get());
        self.call(|driver| {
            driver.launch(
                kernel,
                blocks,
                1,
                1,
                THREADS as u32,
                1,
                1,
                0,
                stream,
                arguments.as_ptr(),
                null_mut(),
            )
        })
    }

    /// For the kernels whose arguments all have eight bytes.
    unsafe fn launch_with<const N: usize>(
        &self,
        kernel: usize,
        threads: usize,
        arguments: [usize; N],
    ) -> Result<()> {
        self.launch(kernel, threads, &arguments.each_ref().map(|argument| from_ref(argument).cast()))
    }

    /// Asks about the events up to `mark`. The GPU must be the current one.
    fn catch_up(&self, marks: &mut Marks, mark: u64) -> Result<()> {
        while let Some(&event) = marks.pending.front().filter(|_| marks.reached < mark) {
            match unsafe { self.driver.query_event(event) } {
                Outcome { code: NOT_READY, .. } => break,
                outcome => outcome.check()?,
            }
            marks.spare.extend(marks.pending.pop_front());
            marks.reached += 1;
        }
        Ok(())
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // A child of `fork` cannot use its parent's GPU.
        if self.process != std::process::id() {
            return;
        }
        // At the program's end the driver may have gone first, and then there is nothing left to release.
        let Marks { pending, spare, .. } = self.marks.take();
        for event in pending.into_iter().chain(spare) {
            let _ = self.call(|driver| unsafe { driver.destroy_event(event) });
        }
        if !self.module.is_null() {
            let _ = self.call(|driver| unsafe { driver.unload_module(self.module) });
        }
        if !self.context.is_null() {
            let _ = unsafe { self.driver.release(self.device) };
        }
    }
}

// Each method is the driver's call of the same meaning, or a kernel of kernels.cu.
unsafe impl MemorySpace for Gpu {
    fn contains(&self, address: *const u8) -> bool {
        matches!(self.driver.residence_of(address), Residence::Gpu(device) | Residence::Managed(device) if device == self.device)
    }

    fn may_use(&self, address: *const u8) -> Result<bool> {
        match self.driver.residence_of(address) {
            Residence::Gpu(other) => Err(error!(
                Argument,
                "an array lies on GPU {other}, but the memory space is that of GPU {}", self.device
            )),
            Residence::Host => Ok(self.options.uses_host_memory),
            Residence::Pinned | Residence::Managed(_) => Ok(true),
        }
    }

    fn is_known_to_mpi(&self) -> bool {
        self.options.is_known_to_mpi == Some(true)
    }

    fn returns_early(&self) -> bool {
        self.options.returns_early
    }

    fn allocate(&self, bytes: usize, on_host: bool) -> Result<*mut u8> {
        let (mut memory, place) = (null_mut(), if on_host { "pinned host" } else { "device" });
        let allocated = self.call(|driver| match on_host {
            true => unsafe { driver.allocate_pinned(&mut memory, bytes, 0) },
            false => unsafe { driver.allocate(&mut memory, bytes) },
        });
        allocated
            .map(|()| memory)
            .map_err(|error| error.about(format_args!("cannot allocate {bytes} bytes of {place} memory")))
    }

    unsafe fn free(&self, memory: *mut u8, on_host: bool) {
        // A refusal only means that the driver keeps the memory.
        let _ = self.call(|driver| if on_host { driver.free_pinned(memory) } else { driver.free(memory) });
    }

    unsafe fn copy(&self, from: *const u8, to: *mut u8, bytes: usize, to_host: bool) -> Result<()> {
        let copy = if to_host { Driver::download } else { Driver::upload };
        self.call(|driver| copy(driver, to, from, bytes, self.stream.get()))
    }

    fn takes_boxes(&self) -> bool {
        true
    }

    unsafe fn launch_boxes(&self, kernel: &BoxesKernel) -> Result<()> {
        self.launch(0, kernel.threads, &[from_ref(kernel).cast()])
    }

    unsafe fn launch_move(&self, kernel: MoveKernel) -> Result<()> {
        let MoveKernel { count, size, from, from_indexes, to, to_indexes } = kernel;
        let word = 1 << (size | from.addr() | to.addr() | 16).trailing_zeros();
        self.launch_with(
            1,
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
        let (r#type, how) = (real.code() as usize, combination.code() as usize);
        let arguments =
            [count, size, r#type, how, from as _, starts as _, positions as _, to as _, targets as _];
        self.launch_with(2, count * (size / real.size()), arguments)
    }

    fn synchronize(&self) -> Result<()> {
        self.call(|driver| unsafe { driver.wait_for_stream(self.stream.get()) })
    }

    fn mark(&self) -> Result<u64> {
        let (marks, driver) = (&mut *self.marks.borrow_mut(), self.driver);
        self.within(|| {
            if marks.spare.is_empty() {
                self.catch_up(marks, u64::MAX)?;
            }
            if marks.spare.is_empty() {
                let mut event = null_mut();
                unsafe { driver.create_event(&mut event, EVENT_WITHOUT_TIMING) }.check()?;
                marks.spare.push(event);
            }
            unsafe { driver.record_event(marks.spare[marks.spare.len() - 1], self.stream.get()) }.check()?;
            marks.pending.extend(marks.spare.pop());
            Ok(())
        })?;
        Ok(marks.reached + marks.pending.len() as u64)
    }

    fn has_reached(&self, mark: u64) -> Result<bool> {
        let marks = &mut *self.marks.borrow_mut();
        if marks.reached < mark {
            self.within(|| self.catch_up(marks, mark))?;
        }
        Ok(marks.reached >= mark)
    }
}
