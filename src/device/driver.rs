//! NVIDIA's driver and AMD's runtime, loaded when they are first asked for. Their calls differ in little but names.

use super::GpuKind;
use crate::error::{error, Error, ErrorKind, Result};
use libloading::Library;
use once_cell::sync::OnceCell;
use std::ffi::{c_char, c_int, c_uint, c_void, CStr};

pub type Handle = *mut c_void;

/// The same codes in both.
const OUT_OF_MEMORY: c_int = 2;
pub const NOT_READY: c_int = 600;

/// Loads the first of `names` that there is. It stays loaded.
pub fn load(what: &str, names: &[&str]) -> Result<Library> {
    let mut causes = Vec::new();
    for name in names {
        // SAFETY: these libraries are made to be loaded at any time.
        match unsafe { Library::new(*name) } {
            Ok(library) => return Ok(library),
            Err(cause) => {
                causes.push(std::error::Error::source(&cause).map_or(cause.to_string(), ToString::to_string))
            }
        }
    }
    Err(error!(Device, "{what}, but {} cannot be loaded: {}", names.join(" or "), causes.join("; ")))
}

/// # Safety
/// `F` must be the function's type.
pub unsafe fn function<F: Copy>(library: &Library, name: &str) -> Result<F> {
    library.get::<F>(name).map(|found| *found).map_err(|_| error!(Device, "the GPU's driver lacks {name}"))
}

/// Each line has a method, its names in CUDA and in HIP, and its arguments. A vendor may lack it.
macro_rules! calls {
    ($($method:ident $names:tt($($argument:ident: $type:ty),*);)*) => {
        pub struct Driver {
            pub kind: GpuKind,
            library: Library,
            $($method: Option<unsafe extern "C" fn($($type),*) -> c_int>,)*
        }

        impl Driver {
            unsafe fn bind(kind: GpuKind, library: Library) -> Result<Self> {
                let named = |names: [&'static str; 2]| Some(names[kind as usize]).filter(|name| !name.is_empty());
                $(let $method = named($names).map(|name| function(&library, name)).transpose()?;)*
                Ok(Self { kind, library, $($method),* })
            }

            $(
                #[allow(clippy::too_many_arguments)]
                pub unsafe fn $method(&'static self, $($argument: $type),*) -> Outcome {
                    let code = self.$method.expect("the vendor has this call")($($argument),*);
                    Outcome { code, function: $names[self.kind as usize], driver: self }
                }
            )*
        }
    };
}

calls! {
    init["cuInit", "hipInit"](flags: c_uint);
    device["cuDeviceGet", "hipDeviceGet"](device: &mut c_int, ordinal: c_int);
    retain["cuDevicePrimaryCtxRetain", ""](context: &mut Handle, device: c_int);
    release["cuDevicePrimaryCtxRelease_v2", ""](device: c_int);
    push["cuCtxPushCurrent_v2", ""](context: Handle);
    pop["cuCtxPopCurrent_v2", ""](context: &mut Handle);
    current_device["", "hipGetDevice"](device: &mut c_int);
    set_device["", "hipSetDevice"](device: c_int);
    load_module["cuModuleLoadData", "hipModuleLoadData"](module: &mut Handle, image: *const u8);
    unload_module["cuModuleUnload", "hipModuleUnload"](module: Handle);
    kernel["cuModuleGetFunction", "hipModuleGetFunction"](kernel: &mut Handle, module: Handle, name: *const c_char);
    launch["cuLaunchKernel", "hipModuleLaunchKernel"](
        kernel: Handle, blocks: c_uint, blocks_y: c_uint, blocks_z: c_uint, threads: c_uint, threads_y: c_uint,
        threads_z: c_uint, shared: c_uint, stream: Handle, arguments: *const *const c_void, extra: Handle);
    allocate["cuMemAlloc_v2", "hipMalloc"](memory: &mut *mut u8, bytes: usize);
    allocate_pinned["cuMemHostAlloc", "hipHostMalloc"](memory: &mut *mut u8, bytes: usize, flags: c_uint);
    free["cuMemFree_v2", "hipFree"](memory: *mut u8);
    free_pinned["cuMemFreeHost", "hipHostFree"](memory: *mut u8);
    download["cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync"](to: *mut u8, from: *const u8, bytes: usize, stream: Handle);
    upload["cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync"](to: *mut u8, from: *const u8, bytes: usize, stream: Handle);
    wait_for_stream["cuStreamSynchronize", "hipStreamSynchronize"](stream: Handle);
    wait_for_device["cuCtxSynchronize", "hipDeviceSynchronize"]();
    create_event["cuEventCreate", "hipEventCreateWithFlags"](event: &mut Handle, flags: c_uint);
    record_event["cuEventRecord", "hipEventRecord"](event: Handle, stream: Handle);
    query_event["cuEventQuery", "hipEventQuery"](event: Handle);
    destroy_event["cuEventDestroy_v2", "hipEventDestroy"](event: Handle);
    cuda_attributes["cuPointerGetAttributes", ""](count: c_uint, asked: &[c_int; 3], answers: &[*mut c_int; 3], address: *const u8);
    hip_attributes["", "hipPointerGetAttributes"](answers: &mut [i64; 16], address: *const u8);
}

/// What a call has returned. Drivers gain codes, so it is a plain number.
#[must_use]
pub struct Outcome {
    pub code: c_int,
    function: &'static str,
    driver: &'static Driver,
}

impl Outcome {
    pub fn check(self) -> Result<()> {
        let Self { code, function, driver } = self;
        if code == 0 {
            return Ok(());
        }
        let kind = if code == OUT_OF_MEMORY { ErrorKind::Memory } else { ErrorKind::Device };
        let name = driver.name_of(code).unwrap_or_else(|| "an unknown error".to_owned());
        Err(Error::new(kind, format!("{function} failed with {name} ({code})")))
    }
}

/// Where an address lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Residence {
    /// The driver does not know it.
    Host,
    /// On the host, but known to the driver, so that copies and kernels may use it.
    Pinned,
    Gpu(c_int),
    /// It migrates, so any GPU and the host can touch it.
    Managed(c_int),
}

impl Driver {
    pub fn of(kind: GpuKind) -> Result<&'static Self> {
        static DRIVERS: [OnceCell<Driver>; 2] = [const { OnceCell::new() }; 2];
        DRIVERS[kind as usize].get_or_try_init(|| {
            let library = match kind {
                // A plain libcuda.so may be the toolkit's stub.
                GpuKind::Cuda => load("CUDA needs NVIDIA's driver", &["libcuda.so.1"]),
                GpuKind::Hip => load("HIP needs ROCm 6 or 7", &["libamdhip64.so.7", "libamdhip64.so.6"]),
            };
            // SAFETY: the list above has the functions' types.
            unsafe { Self::bind(kind, library?) }
        })
    }

    fn name_of(&self, code: c_int) -> Option<String> {
        let mut name = std::ptr::null();
        // SAFETY: those are the functions' types, and a name is a constant string.
        unsafe {
            match self.kind {
                GpuKind::Cuda => {
                    function::<extern "C" fn(c_int, &mut *const c_char) -> c_int>(
                        &self.library,
                        "cuGetErrorName",
                    )
                    .ok()?(code, &mut name);
                }
                GpuKind::Hip => {
                    name = function::<extern "C" fn(c_int) -> *const c_char>(&self.library, "hipGetErrorName")
                        .ok()?(code)
                }
            }
            (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
        }
    }

    pub fn residence_of(&'static self, address: *const u8) -> Residence {
        const MEMORY_TYPE: c_int = 2;
        const IS_MANAGED: c_int = 8;
        const DEVICE_ORDINAL: c_int = 9;
        // SAFETY: the answers have room. Both calls take any address.
        let [kind, device, is_managed] = unsafe {
            if self.kind == GpuKind::Hip {
                let mut answers = [0; 16];
                let is_known = self.hip_attributes(&mut answers, address).code == 0;
                // Its fields are the type, the device, two pointers, and whether it is managed.
                let fields: [c_int; 32] = bytemuck::cast(answers);
                [fields[0] * c_int::from(is_known), fields[1], fields[6]]
            } else {
                let mut answers = [0; 3];
                let (asked, places) =
                    ([MEMORY_TYPE, DEVICE_ORDINAL, IS_MANAGED], answers.each_mut().map(std::ptr::from_mut));
                let is_known = self.cuda_attributes(3, &asked, &places, address).code == 0;
                answers.map(|answer| answer * c_int::from(is_known))
            }
        };
        match kind {
            0 => Residence::Host,
            _ if is_managed != 0 => Residence::Managed(device),
            1 => Residence::Pinned,
            _ => Residence::Gpu(device),
        }
    }
}
