//! Compiles the kernels for an AMD GPU. A code object serves one architecture, so that happens at run time.

use super::driver::{function, load, Handle};
use crate::diagnosis::lock;
use crate::error::{ensure, Result};
use libloading::Library;
use once_cell::sync::OnceCell;
use std::collections::BTreeMap;
use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

const KERNELS: &str = concat!(include_str!("kernels.cu"), "\0");
const HEADER: &str = concat!(include_str!("../../include/halox/boxes.hpp"), "\0");

type Texts = *const *const u8;

/// The code for `device`, which must be the current one.
pub fn code_for(device: c_int) -> Result<Arc<[u8]>> {
    static COMPILER: OnceCell<Library> = OnceCell::new();
    static CODE: Mutex<BTreeMap<c_int, Arc<[u8]>>> = Mutex::new(BTreeMap::new());
    let mut known = lock(&CODE);
    if let Some(code) = known.get(&device) {
        return Ok(code.clone());
    }
    let compiler = COMPILER
        .get_or_try_init(|| load("HIP needs ROCm's compiler", &["libhiprtc.so.7", "libhiprtc.so.6"]))?;
    // SAFETY: it is that library.
    let code = unsafe { compile(compiler) }?;
    Ok(known.entry(device).or_insert(code.into()).clone())
}

unsafe fn compile(compiler: &Library) -> Result<Vec<u8>> {
    let create: unsafe extern "C" fn(&mut Handle, *const u8, *const u8, c_int, Texts, Texts) -> c_int =
        function(compiler, "hiprtcCreateProgram")?;
    let build: unsafe extern "C" fn(Handle, c_int, Texts) -> c_int =
        function(compiler, "hiprtcCompileProgram")?;
    let destroy: unsafe extern "C" fn(&mut Handle) -> c_int = function(compiler, "hiprtcDestroyProgram")?;
    let (mut program, header_name) = (null_mut(), c"halox/boxes.hpp".as_ptr().cast());
    let code = create(
        &mut program,
        KERNELS.as_ptr(),
        c"kernels.cu".as_ptr().cast(),
        1,
        &HEADER.as_ptr(),
        &header_name,
    );
    ensure!(code == 0, Device, "hiprtcCreateProgram failed with {code}");
    let fetch = |part: &str| {
        let measure: unsafe extern "C" fn(Handle, &mut usize) -> c_int =
            function(compiler, &format!("hiprtcGet{part}Size"))?;
        let get: unsafe extern "C" fn(Handle, *mut u8) -> c_int =
            function(compiler, &format!("hiprtcGet{part}"))?;
        let mut len = 0;
        ensure!(measure(program, &mut len) == 0, Device, "hiprtcGet{part}Size failed");
        let mut bytes = vec![0; len + 1];
        ensure!(get(program, bytes.as_mut_ptr()) == 0, Device, "hiprtcGet{part} failed");
        Ok(bytes)
    };
    let code = build(program, 1, &c"-O3".as_ptr().cast());
    let result = fetch(if code == 0 { "Code" } else { "ProgramLog" });
    destroy(&mut program);
    let result = result?;
    ensure!(
        code == 0,
        Device,
        "hiprtc failed with {code}: {}",
        String::from_utf8_lossy(&result).trim_end_matches(['\0', '\n'])
    );
    Ok(result)
}
