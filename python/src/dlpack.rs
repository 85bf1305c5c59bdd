//! Borrowing a tensor by DLPack.

use crate::arrays::{Array, Kind, Loan};
use crate::errors::{bad_argument, require};
use pyo3::ffi::{PyCapsule_GetPointer, PyCapsule_IsValid};
use pyo3::prelude::*;
use std::ffi::c_void;

#[repr(C)]
struct Tensor {
    data: *mut u8,
    device: [i32; 2],
    axes: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: usize,
}

#[repr(C)]
struct Versioned {
    version: [u32; 2],
    owner: [*mut c_void; 2],
    flags: u64,
    tensor: Tensor,
}

const READ_ONLY: u64 = 1;
const COPIED: u64 = 2;

/// `refusal` is what the buffer protocol has said. The capsule is kept unconsumed, so it frees the tensor itself.
#[cold]
pub fn borrow(object: &Bound<PyAny>, refusal: PyErr) -> PyResult<Array> {
    let capsule = object.py().import("halox._tensors")?.call_method1("export", (object, refusal))?;
    // SAFETY: a capsule with such a name holds such a struct, whose lists have an entry for each axis.
    unsafe {
        let named = |name: &std::ffi::CStr| {
            let is_so = PyCapsule_IsValid(capsule.as_ptr(), name.as_ptr()) != 0;
            is_so.then(|| PyCapsule_GetPointer(capsule.as_ptr(), name.as_ptr()))
        };
        let (tensor, flags) = match (named(c"dltensor_versioned"), named(c"dltensor")) {
            (Some(versioned), _) => {
                let major = *versioned.cast::<u32>();
                require!(major == 1, "a tensor has version {major} of DLPack, expected 1");
                let versioned = &*versioned.cast::<Versioned>();
                (&versioned.tensor, versioned.flags)
            }
            (_, Some(plain)) => (&*plain.cast::<Tensor>(), 0),
            _ => return Err(bad_argument("__dlpack__ has not given a tensor".to_owned())),
        };
        require!(flags & COPIED == 0, "__dlpack__ has made a copy, in which the results would be lost");
        require!(tensor.lanes == 1 && tensor.bits % 8 == 0, "a tensor's items are not whole bytes");
        let class = *b"iufVVc?".get(usize::from(tensor.code)).unwrap_or(&b'V');
        let (start, kind) =
            (tensor.data.wrapping_add(tensor.byte_offset), Kind::new(class, usize::from(tensor.bits / 8)));
        let mut array =
            Array::new(start, kind, flags & READ_ONLY == 0, Loan::Tensor { _capsule: capsule.unbind() });
        array.set_axes(tensor.axes as usize, |axis| {
            let stride =
                (!tensor.strides.is_null()).then(|| *tensor.strides.add(axis) as isize * kind.bytes as isize);
            (*tensor.shape.add(axis) as usize, stride)
        })?;
        Ok(array)
    }
}
