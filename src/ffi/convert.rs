//! Checked conversions of what C passes. `name` is the parameter's name, for the message.

use super::status::{guard, hx_status};
use crate::diagnosis::handles;
use crate::error::{ensure, error, Error, Result};
use crate::size;
use std::borrow::Cow;
use std::ffi::{c_char, CStr};
use std::ptr::NonNull;

#[cold]
fn is_null(name: &str) -> Error {
    error!(Argument, "{name} is null")
}

#[inline]
pub(super) unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    pointer.as_ref().ok_or_else(|| is_null(name))
}

#[inline]
pub(super) unsafe fn borrow_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    pointer.as_mut().ok_or_else(|| is_null(name))
}

/// An output that is known to exist. It is written only once the call has succeeded.
pub(super) struct Output<T>(NonNull<T>);

#[inline]
pub(super) fn output<T>(pointer: *mut T, name: &str) -> Result<Output<T>> {
    NonNull::new(pointer).map(Output).ok_or_else(|| is_null(name))
}

impl<T> Output<T> {
    #[inline]
    pub(super) unsafe fn set(self, value: T) -> Result<()> {
        self.0.write(value);
        Ok(())
    }
}

/// Runs a creation and stores its handle. A null `handle` is passed on as a bad argument, so that the
/// other ranks hear of it.
pub(super) unsafe fn create<T>(handle: *mut *mut T, make: impl FnOnce(Result<()>) -> Result<T>) -> hx_status {
    guard(|| {
        let object = make(output(handle, "the output for the handle").map(drop))?;
        output(handle, "the output for the handle")?.set(handles::created(Box::into_raw(Box::new(object))))
    })
}

pub(super) unsafe fn destroy<T>(handle: *mut T) -> hx_status {
    destroy_if(handle, |_| Ok(()))
}

/// The same unless `check` refuses it.
pub(super) unsafe fn destroy_if<T>(handle: *mut T, check: impl FnOnce(&T) -> Result<()>) -> hx_status {
    guard(|| {
        if !handle.is_null() {
            handles::destroyed(handle).and_then(|()| check(&*handle))?;
            drop(Box::from_raw(handle));
        }
        Ok(())
    })
}

/// A size, count or index.
#[inline]
pub(super) fn natural(value: impl Into<i64>, name: &str) -> Result<usize> {
    let value = value.into();
    ensure!((0..=size::MAX_BYTES as i64).contains(&value), Argument, "{name} is {value}, expected 0 to 2^48");
    Ok(value as usize)
}

/// A buffer of `bytes` bytes, which may be null if it is empty.
#[inline]
pub(super) fn buffer<T>(pointer: *const T, bytes: usize, name: &str) -> Result<*mut T> {
    match bytes {
        0 => Ok(NonNull::dangling().as_ptr()),
        _ if pointer.is_null() => Err(is_null(name)),
        _ if !pointer.is_aligned() => {
            Err(error!(Argument, "{name} is at {pointer:?}, which is not aligned for its type"))
        }
        _ => Ok(pointer.cast_mut()),
    }
}

#[inline]
pub(super) unsafe fn slice<'a, T>(pointer: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    Ok(std::slice::from_raw_parts(buffer(pointer, size::product(name, &[len, size_of::<T>()])?, name)?, len))
}

#[inline]
pub(super) unsafe fn slice_mut<'a, T>(pointer: *mut T, len: usize, name: &str) -> Result<&'a mut [T]> {
    Ok(std::slice::from_raw_parts_mut(
        buffer(pointer, size::product(name, &[len, size_of::<T>()])?, name)?,
        len,
    ))
}

pub(super) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<Cow<'a, str>> {
    Ok(CStr::from_ptr(borrow(pointer, name)?).to_string_lossy())
}

/// Options, or their defaults if the pointer is null.
pub(super) unsafe fn or_default<T: Copy + Default>(options: *const T) -> T {
    options.as_ref().copied().unwrap_or_default()
}

/// Room for later options must be zero, so that a program that sets one is not silently misunderstood.
pub(super) fn check_reserved(reserved: &[i64], name: &str) -> Result<()> {
    ensure!(
        reserved.iter().all(|&word| word == 0),
        Argument,
        "the reserved part of {name} is not zero; start from {{0}}"
    );
    Ok(())
}

/// Refuses buffers that overlap. Each is given as its start and its bytes.
#[inline]
pub(super) fn check_apart(source: (*const u8, usize), target: (*const u8, usize)) -> Result<()> {
    let ends_before =
        |one: (*const u8, usize), other: *const u8| one.1 == 0 || one.0.wrapping_add(one.1) <= other;
    ensure!(
        ends_before(source, target.0) || ends_before(target, source.0),
        Argument,
        "the send and receive buffers overlap"
    );
    Ok(())
}

/// `len` sizes, none of them negative.
pub(super) unsafe fn naturals<'a>(pointer: *const i64, len: usize, name: &str) -> Result<&'a [usize]> {
    let values = slice(pointer, len, name)?;
    match values.iter().position(|&value| value < 0) {
        Some(at) => Err(error!(Argument, "{name}[{at}] is {}, expected 0 or more", values[at])),
        None => Ok(bytemuck::cast_slice(values)),
    }
}

/// `count` indexes. A negative one becomes too large for any range.
pub(super) unsafe fn indexes<'a>(pointer: *const i64, count: i64, name: &str) -> Result<&'a [usize]> {
    slice(pointer, natural(count, "the count")?, name).map(bytemuck::cast_slice)
}
