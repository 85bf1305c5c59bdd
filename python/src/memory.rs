//! halox's own memory, for NumPy to make arrays over.

use pyo3::ffi;
use pyo3::prelude::*;
use std::ffi::c_int;

#[pyclass(frozen, module = "halox._native")]
pub struct Memory {
    address: usize,
    len: usize,
    is_writable: bool,
    _owner: Box<dyn Send + Sync>,
}

impl Memory {
    /// # Safety
    /// The bytes must stay where they are as long as `owner` lives.
    pub unsafe fn new(bytes: *const [u8], is_writable: bool, owner: impl Send + Sync + 'static) -> Self {
        Self {
            address: bytes.cast::<u8>().expose_provenance(),
            len: bytes.len(),
            is_writable,
            _owner: Box::new(owner),
        }
    }
}

#[pymethods]
impl Memory {
    unsafe fn __getbuffer__(this: Bound<Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        let Self { address, len, is_writable, .. } = *this.get();
        let start = std::ptr::with_exposed_provenance_mut(address);
        match ffi::PyBuffer_FillInfo(view, this.as_ptr(), start, len as _, (!is_writable).into(), flags) {
            0 => Ok(()),
            _ => Err(PyErr::fetch(this.py())),
        }
    }
}
