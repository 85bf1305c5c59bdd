//! Kernels that look at values: combining a message into an array, and wall fills.

use super::walk::{self, Action, Visits};
use crate::element::{with_real, Element, Op};
use crate::plan::{Fill, FillValue, Selection};
use std::marker::PhantomData;

/// Combines `message` into the selected elements of `array`, one after another in message order.
///
/// # Safety
/// See the module above.
pub unsafe fn combine(selection: &Selection, message: *const u8, array: *mut u8, element: Element, op: Op) {
    with_real!(element.scalar(), T => match op {
        Op::Sum => update(selection, message, array, element, |old: T, new| old.plus(new.read_unaligned())),
        Op::Min => update(selection, message, array, element, |old: T, new| old.lesser(new.read_unaligned())),
        Op::Max => update(selection, message, array, element, |old: T, new| old.greater(new.read_unaligned())),
    });
}

/// Applies `fill` to `array`.
///
/// # Safety
/// See the module above. A constant must be one element long.
pub unsafe fn fill(fill: &Fill, array: *mut u8, element: Element) {
    // Neither action reads the message, so none is given.
    let (cells, none) = (&fill.cells, std::ptr::null());
    match &fill.value {
        FillValue::Constant(bytes) => {
            walk::selection::<true>(Repeat(bytes), cells, array, none, element.size())
        }
        FillValue::Negated => {
            with_real!(element.scalar(), T => update(cells, none, array, element, |old: T, _| old.negated()));
        }
    }
}

/// Sets the selected elements to the value that adding leaves unchanged, which for floats is -0.0.
///
/// # Safety
/// See the module above.
pub unsafe fn clear(selection: &Selection, array: *mut u8, element: Element) {
    with_real!(element.scalar(), T => update(selection, std::ptr::null(), array, element, |_: T, _| T::default().negated()));
}

unsafe fn update<T: Copy>(
    selection: &Selection,
    message: *const u8,
    array: *mut u8,
    element: Element,
    change: impl Fn(T, *const T) -> T + Copy,
) {
    walk::selection::<true>(Update(change, PhantomData), selection, array, message, element.size());
}

#[derive(Clone, Copy)]
struct Update<T, F>(F, PhantomData<T>);

impl<T: Copy, F: Fn(T, *const T) -> T + Copy> Action for Update<T, F> {
    #[inline]
    unsafe fn apply(self, visits: impl Visits, bytes: usize) {
        let change = |to: *mut u8, from: *const u8, at: usize| {
            let to = to.cast::<T>().add(at);
            to.write_unaligned(self.0(to.read_unaligned(), from.cast::<T>().wrapping_add(at)));
        };
        match bytes / size_of::<T>() {
            1 => visits.each(|to, from| change(to, from, 0)),
            count => visits.each(|to, from| (0..count).for_each(|at| change(to, from, at))),
        }
    }
}

#[derive(Clone, Copy)]
struct Repeat<'a>(&'a [u8]);

impl Action for Repeat<'_> {
    unsafe fn apply(self, visits: impl Visits, bytes: usize) {
        let repeat = |size: usize| {
            visits.each(|to, _| {
                (0..bytes / size)
                    .for_each(|at| self.0.as_ptr().copy_to_nonoverlapping(to.add(at * size), size));
            });
        };
        // The usual sizes are spelled out so that their copies compile to single stores.
        match self.0.len() {
            4 => repeat(4),
            8 => repeat(8),
            size => repeat(size),
        }
    }
}

trait Number: Copy {
    fn plus(self, other: Self) -> Self;
    fn lesser(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
    fn negated(self) -> Self;
}

macro_rules! integers {
    ($($T:ty)+) => {$(
        impl Number for $T {
            fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
            fn lesser(self, other: Self) -> Self { self.min(other) }
            fn greater(self, other: Self) -> Self { self.max(other) }
            fn negated(self) -> Self { self.wrapping_neg() }
        }
    )+};
}
integers!(i8 u8 i16 u16 i32 u32 i64 u64);

// A NaN wins, so that a run that has blown up does not look healthy. -0.0 is less than 0.0.
macro_rules! floats {
    ($($T:ty)+) => {$(
        impl Number for $T {
            fn plus(self, other: Self) -> Self { self + other }
            fn lesser(self, other: Self) -> Self {
                if other < self || other.is_nan() || (other == self && other.is_sign_negative()) { other } else { self }
            }
            fn greater(self, other: Self) -> Self { -(-self).lesser(-other) }
            fn negated(self) -> Self { -self }
        }
    )+};
}
floats!(f32 f64);
