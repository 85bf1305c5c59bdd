//! Borrowing the memory of Python's arrays, and checking it.

use crate::dlpack;
use crate::errors::{bad_argument, require};
use arrayvec::ArrayVec;
use halox::raw::Rows;
use halox::{Element, Scalar};
use pyo3::ffi;
use pyo3::prelude::*;
use std::ffi::CStr;
use std::fmt;

pub const MOST_AXES: usize = 16;

/// The type of an array's items. What is no number of halox's travels as bytes.
#[derive(Clone, Copy, PartialEq)]
pub struct Kind {
    pub scalar: Scalar,
    pub bytes: usize,
    /// For those others: their letter in the buffer protocol.
    letter: u8,
}

impl Kind {
    /// `class` is NumPy's letter: i, u, f or c. Any other is kept.
    pub fn new(class: u8, bytes: usize) -> Self {
        use Scalar::*;
        let scalar = match (class, bytes) {
            (b'f', 8) => F64,
            (b'f', 4) => F32,
            (b'i', 1) => I8,
            (b'i', 2) => I16,
            (b'i', 4) => I32,
            (b'i', 8) => I64,
            (b'u', 1) => U8,
            (b'u', 2) => U16,
            (b'u', 4) => U32,
            (b'u', 8) => U64,
            (b'c', 8) => Complex32,
            (b'c', 16) => Complex64,
            _ => Byte,
        };
        Self { scalar, bytes, letter: if scalar == Byte { class } else { 0 } }
    }

    fn of_format(format: &[u8], bytes: usize) -> PyResult<Self> {
        const FOREIGN: &[u8] = if cfg!(target_endian = "little") { b">!" } else { b"<" };
        let is_foreign = format.first().is_some_and(|order| FOREIGN.contains(order));
        require!(!is_foreign, "an array has another byte order than this machine; convert it with astype");
        let class = match format
            .strip_prefix(b"<")
            .or(format.strip_prefix(b"="))
            .or(format.strip_prefix(b"@"))
            .unwrap_or(format)
        {
            b"d" | b"f" | b"e" | b"g" => b'f',
            b"b" | b"h" | b"i" | b"l" | b"q" | b"n" => b'i',
            b"B" | b"H" | b"I" | b"L" | b"Q" | b"N" => b'u',
            [b'Z', _] => b'c',
            b"?" => b'?',
            other => {
                // A record's names stand between colons.
                let has_objects =
                    other.split(|&letter| letter == b':').step_by(2).any(|types| types.contains(&b'O'));
                require!(!has_objects, "an array holds Python objects, which cannot travel between ranks");
                b'V'
            }
        };
        Ok(Self::new(class, bytes))
    }

    pub fn element(self, items: usize) -> halox::Result<Element> {
        Element::new(self.scalar, items.saturating_mul(self.bytes / self.scalar.size()))
    }

    fn alignment(self) -> usize {
        self.scalar.size() / if matches!(self.scalar, Scalar::Complex32 | Scalar::Complex64) { 2 } else { 1 }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = 8 * self.bytes;
        match (self.scalar, self.letter) {
            (Scalar::F32 | Scalar::F64, _) | (_, b'f') => write!(f, "float{bits}"),
            (Scalar::Complex32 | Scalar::Complex64, _) | (_, b'c') => write!(f, "complex{bits}"),
            (_, b'?') => f.write_str("bool"),
            (Scalar::Byte, _) => write!(f, "items of {} bytes", self.bytes),
            (integer, _) => integer.fmt(f),
        }
    }
}

/// A buffer, which must not move while it is held.
pub struct View(ffi::Py_buffer);

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: it is filled or empty, and views are only dropped with the GIL.
        unsafe { ffi::PyBuffer_Release(&mut self.0) };
    }
}

impl View {
    pub fn new() -> Self {
        Self(ffi::Py_buffer::new())
    }

    /// Borrows `object` if it is plainly what [`Array::check_like`] wants, and can be written. That is quicker than an
    /// [`Array`], which says why not.
    #[inline]
    pub fn start_of(
        &mut self,
        object: &Bound<PyAny>,
        (kind, shape): (Kind, &[usize]),
        is_fortran: bool,
    ) -> Option<*mut u8> {
        let order = if is_fortran { ffi::PyBUF_F_CONTIGUOUS } else { ffi::PyBUF_C_CONTIGUOUS };
        // SAFETY: if the call succeeds, the view has a format and a length for each axis.
        unsafe {
            if ffi::PyObject_GetBuffer(
                object.as_ptr(),
                &mut self.0,
                order | ffi::PyBUF_FORMAT | ffi::PyBUF_WRITABLE,
            ) != 0
            {
                ffi::PyErr_Clear();
                return None;
            }
            let ffi::Py_buffer { buf, itemsize, ndim, format, shape: lengths, .. } = self.0;
            let is_like = ndim as usize == shape.len()
                && shape.iter().enumerate().all(|(axis, &len)| *lengths.add(axis) as usize == len)
                && Kind::of_format(CStr::from_ptr(format).to_bytes(), itemsize as usize)
                    .is_ok_and(|found| found == kind);
            (is_like && buf.addr().is_multiple_of(kind.alignment())).then_some(buf.cast())
        }
    }
}

/// What keeps an array's memory in place.
pub enum Loan {
    Buffer { _view: Box<View> },
    Tensor { _capsule: Py<PyAny> },
}

/// An array that is borrowed. It is never a copy.
pub struct Array {
    pub start: *mut u8,
    pub kind: Kind,
    pub shape: ArrayVec<usize, MOST_AXES>,
    /// In bytes.
    pub strides: ArrayVec<isize, MOST_AXES>,
    pub is_writable: bool,
    pub _loan: Loan,
}

impl Array {
    /// Borrows `object`, for a call that `writes` it or not.
    #[inline]
    pub fn of(object: &Bound<PyAny>, writes: bool) -> PyResult<Self> {
        let mut view = Box::new(View::new());
        // SAFETY: the view is filled if the call succeeds, and does not move afterwards.
        let array =
            match unsafe { ffi::PyObject_GetBuffer(object.as_ptr(), &mut view.0, ffi::PyBUF_RECORDS_RO) } {
                // SAFETY: as above.
                0 => unsafe { Self::of_buffer(view) }?,
                _ => dlpack::borrow(object, PyErr::fetch(object.py()))?,
            };
        require!(array.is_writable || !writes, "an array is read-only, but the call writes it");
        let is_aligned = array.start.addr().is_multiple_of(array.kind.alignment());
        require!(is_aligned || array.len() == 0, "an array is not aligned for {}", array.kind);
        Ok(array)
    }

    #[inline]
    unsafe fn of_buffer(view: Box<View>) -> PyResult<Self> {
        let ffi::Py_buffer { buf, itemsize, readonly, ndim, format, shape, strides, .. } = view.0;
        let loan = Loan::Buffer { _view: view };
        let format = if format.is_null() { c"B" } else { CStr::from_ptr(format) };
        let mut array = Self::new(
            buf.cast(),
            Kind::of_format(format.to_bytes(), itemsize as usize)?,
            readonly == 0,
            loan,
        );
        array.set_axes(ndim as usize, |axis| {
            (*shape.add(axis) as usize, (!strides.is_null()).then(|| *strides.add(axis)))
        })?;
        Ok(array)
    }

    #[inline]
    pub fn new(start: *mut u8, kind: Kind, is_writable: bool, loan: Loan) -> Self {
        Self { start, kind, shape: ArrayVec::new(), strides: ArrayVec::new(), is_writable, _loan: loan }
    }

    /// `axis` gives each one's length and stride. Without strides, the array has C's order.
    #[inline]
    pub fn set_axes(&mut self, count: usize, axis: impl Fn(usize) -> (usize, Option<isize>)) -> PyResult<()> {
        require!(count <= MOST_AXES, "an array has {count} axes, above the limit of {MOST_AXES}");
        for number in 0..count {
            let (len, stride) = axis(number);
            let dense =
                || (number + 1..count).map(|later| axis(later).0).product::<usize>() * self.kind.bytes;
            self.strides.push(stride.unwrap_or_else(|| dense() as isize));
            self.shape.push(len);
        }
        Ok(())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Refuses it unless it is one piece, in C's order or in Fortran's.
    #[inline]
    pub fn check_dense(&self, is_fortran: bool) -> PyResult<()> {
        let (count, mut expected) = (self.shape.len(), self.kind.bytes);
        let is_dense = (0..count).map(|axis| if is_fortran { axis } else { count - 1 - axis }).all(|axis| {
            let fits = self.shape[axis] == 1 || self.strides[axis] == expected as isize;
            expected *= self.shape[axis];
            fits
        });
        require!(
            is_dense || self.len() == 0,
            "an array has the strides {}, so it is not contiguous in {} order; halox never copies an array in silence",
            Tuple(&self.strides),
            if is_fortran { "Fortran" } else { "C" }
        );
        Ok(())
    }

    #[inline]
    pub fn check_like(&self, kind: Kind, shape: &[usize], is_fortran: bool) -> PyResult<()> {
        require!(self.kind == kind, "an array holds {}, expected {kind}", self.kind);
        require!(
            self.shape[..] == *shape,
            "an array has the shape {}, expected {}",
            Tuple(&self.shape),
            Tuple(shape)
        );
        self.check_dense(is_fortran)
    }

    /// As `count` rows, each of which is an element.
    #[inline]
    pub fn rows(&self, count: usize) -> PyResult<Rows> {
        require!(
            self.shape.first() == Some(&count),
            "an array has the shape {}, expected {count} rows",
            Tuple(&self.shape)
        );
        self.check_dense(false)?;
        let element = self.kind.element(self.shape[1..].iter().product());
        let element = element.map_err(|error| bad_argument(error.to_string()))?;
        require!(element.size() > 0, "an array has the shape {}, so its rows are empty", Tuple(&self.shape));
        Ok(Rows { element, owned: self.start, ghosts: None })
    }

    /// All its bytes, if it has been found dense.
    pub fn bytes(&self) -> *mut [u8] {
        let len = self.len() * self.kind.bytes;
        // The address of an empty one suits any type.
        std::ptr::slice_from_raw_parts_mut(
            if len == 0 { std::ptr::dangling_mut::<u128>().cast() } else { self.start },
            len,
        )
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let [one, other] =
            [self, other].map(|array| array.start.addr()..array.start.addr() + array.bytes().len());
        one.start.max(other.start) < one.end.min(other.end)
    }
}

/// Numbers in one row that the package's own code has converted, and that lie on the host.
pub struct Numbers<T>(Array, std::marker::PhantomData<T>);

impl<T: bytemuck::Pod> Numbers<T> {
    pub fn get(&self) -> &[T] {
        // SAFETY: the array is borrowed, and has been found dense.
        bytemuck::cast_slice(unsafe { &*self.0.bytes() })
    }

    /// For an array that the package has made for this call's results.
    pub fn get_mut(&mut self) -> &mut [T] {
        assert!(self.0.is_writable);
        // SAFETY: as above.
        bytemuck::cast_slice_mut(unsafe { &mut *self.0.bytes() })
    }
}

impl<'py, T> FromPyObject<'_, 'py> for Numbers<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let array = Array::of(&object, false)?;
        require!(
            array.kind.bytes == size_of::<T>(),
            "a list holds {}, expected {} bytes each",
            array.kind,
            size_of::<T>()
        );
        array.check_dense(false).map(|()| Self(array, std::marker::PhantomData))
    }
}

/// A list as Python prints a tuple.
pub struct Tuple<'a, T>(pub &'a [T]);

impl<T: ToString> fmt::Display for Tuple<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items: Vec<_> = self.0.iter().map(T::to_string).collect();
        write!(f, "({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
    }
}
