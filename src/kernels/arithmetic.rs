//! Kernels that look at values: combining a message into an array, and wall fills.

use super::walk::{self, Action, Once, Placed, Visits};
use crate::element::{with_real, Element, Op, Scalar};
use crate::plan::{Block, Fill, FillValue, Selection};
use std::marker::PhantomData;
use std::ops::Range;

/// Evaluates `$body` with the `$action` that combines such elements.
macro_rules! with_combining {
    ($scalar:expr, $op:expr, $action:ident => $body:expr) => {
        with_real!($scalar, T => match $op {
            Op::Sum => { let $action = Combine::<T, SUM>(PhantomData); $body }
            Op::Min => { let $action = Combine::<T, MIN>(PhantomData); $body }
            Op::Max => { let $action = Combine::<T, MAX>(PhantomData); $body }
        })
    };
}

/// Combines `message` into the selected elements of `array`, one after another in message order.
///
/// # Safety
/// See the module above.
pub unsafe fn combine(selection: &Selection, message: *const u8, array: *mut u8, element: Element, op: Op) {
    with_combining!(element.scalar(), op, action => walk::selection::<true>(action, selection, array, message, element.size()));
}

/// The same for a `part` of the selection, with which the message starts.
///
/// # Safety
/// See the module above.
pub unsafe fn combine_part(
    selection: &Selection,
    part: Range<usize>,
    message: *const u8,
    array: *mut u8,
    element: Element,
    op: Op,
) {
    with_combining!(element.scalar(), op, action => walk::part::<true>(action, selection, part, array, message, element.size()));
}

/// Combines the elements that `blocks` would fill in `ghosts` into those that they would come from in `array`.
///
/// # Safety
/// See the module above.
pub unsafe fn combine_back(blocks: &[Block], ghosts: *const u8, array: *mut u8, element: Element, op: Op) {
    with_combining!(element.scalar(), op, action => walk::blocks::<true>(action, blocks, array, ghosts, element.size()));
}

/// Combines boxes that count in bytes, each from one place into another.
pub(super) unsafe fn combine_boxes(boxes: &[Placed], scalar: Scalar, op: Op) {
    with_combining!(scalar, op, action => action.boxes(boxes));
}

/// Copies or combines one such box with its signs changed.
pub(super) unsafe fn negate_box(block: &Block, [from, to]: [*mut u8; 2], scalar: Scalar, op: Option<Op>) {
    unsafe fn row<T: Number>(to: *mut u8, from: *const u8, bytes: usize, op: Option<Op>) {
        for at in 0..bytes / size_of::<T>() {
            let (place, new) = (to.cast::<T>().add(at), from.cast::<T>().add(at).read_unaligned().negated());
            place.write_unaligned(match op {
                None => new,
                Some(Op::Sum) => place.read_unaligned().plus(new),
                Some(Op::Min) => place.read_unaligned().lesser(new),
                Some(Op::Max) => place.read_unaligned().greater(new),
            });
        }
    }
    walk::block::<false>(ByRow(with_real!(scalar, T => row::<T>), op), block, to, from, 1);
}

/// For what is too rare to have loops of its own for each type.
#[derive(Clone, Copy)]
struct ByRow(unsafe fn(*mut u8, *const u8, usize, Option<Op>), Option<Op>);

impl Action for ByRow {
    unsafe fn apply(self, visits: impl Visits, bytes: usize) {
        visits.each(|to, from| self.0(to, from, bytes, self.1));
    }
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
            with_real!(element.scalar(), T => update(cells, array, element, |old: T| old.negated()));
        }
    }
}

/// Sets the selected elements to the value that adding leaves unchanged, which for floats is -0.0.
///
/// # Safety
/// See the module above.
pub unsafe fn clear(selection: &Selection, array: *mut u8, element: Element) {
    with_real!(element.scalar(), T => update(selection, array, element, |_: T| T::default().negated()));
}

/// The same for `count` consecutive elements.
///
/// # Safety
/// See the module above.
pub unsafe fn clear_all(array: *mut u8, count: usize, element: Element) {
    let all = Once(array, std::ptr::null());
    with_real!(element.scalar(), T => Update(|_: T| T::default().negated(), PhantomData).apply(all, count * element.size()));
}

unsafe fn update<T: Copy>(
    selection: &Selection,
    array: *mut u8,
    element: Element,
    change: impl Fn(T) -> T + Copy,
) {
    walk::selection::<true>(Update(change, PhantomData), selection, array, std::ptr::null(), element.size());
}

#[derive(Clone, Copy)]
struct Update<T, F>(F, PhantomData<T>);

impl<T: Copy, F: Fn(T) -> T + Copy> Action for Update<T, F> {
    unsafe fn apply(self, visits: impl Visits, bytes: usize) {
        let change = |value: *mut T| value.write_unaligned(self.0(value.read_unaligned()));
        visits.each(|to, _| (0..bytes / size_of::<T>()).for_each(|at| change(to.cast::<T>().add(at))));
    }
}

const SUM: u8 = 0;
const MIN: u8 = 1;
const MAX: u8 = 2;

#[derive(Clone, Copy)]
struct Combine<T, const OP: u8>(PhantomData<T>);

impl<T: Number, const OP: u8> Combine<T, OP> {
    /// All `N` are read before any is written, so that they can share a register.
    #[inline(always)]
    unsafe fn some<const N: usize>(to: *mut u8, from: *const u8) {
        let (mut values, new) =
            (to.cast::<[T; N]>().read_unaligned(), from.cast::<[T; N]>().read_unaligned());
        for (value, new) in values.iter_mut().zip(new) {
            *value = match OP {
                SUM => value.plus(new),
                MIN => value.lesser(new),
                _ => value.greater(new),
            };
        }
        to.cast::<[T; N]>().write_unaligned(values);
    }

    /// Only sums are common enough for a loop for each short length.
    #[inline(always)]
    unsafe fn by_length(visits: impl Visits, bytes: usize) {
        match bytes / size_of::<T>() {
            1 => visits.each(|to, from| Self::some::<1>(to, from)),
            2 if OP == SUM => visits.each(|to, from| Self::some::<2>(to, from)),
            3 if OP == SUM => visits.each(|to, from| Self::some::<3>(to, from)),
            4 if OP == SUM => visits.each(|to, from| Self::some::<4>(to, from)),
            8 if OP == SUM => visits.each(|to, from| Self::some::<8>(to, from)),
            count => visits.each(
                #[inline(always)]
                |to, from| {
                    let at = |number: usize| number * size_of::<T>();
                    (0..count / 8)
                        .for_each(|eight| Self::some::<8>(to.add(at(8 * eight)), from.add(at(8 * eight))));
                    if count & 4 != 0 {
                        Self::some::<4>(to.add(at(count & !7)), from.add(at(count & !7)));
                    }
                    if count & 2 != 0 {
                        Self::some::<2>(to.add(at(count & !3)), from.add(at(count & !3)));
                    }
                    if count & 1 != 0 {
                        Self::some::<1>(to.add(at(count - 1)), from.add(at(count - 1)));
                    }
                },
            ),
        }
    }

    unsafe fn boxes(self, boxes: &[Placed]) {
        #[cfg(target_arch = "x86_64")]
        if OP == SUM && T::IS_FLOAT && std::arch::is_x86_feature_detected!("avx2") {
            return self.boxes_avx2(boxes);
        }
        walk::many(self, boxes, |planes, bytes| self.apply(planes, bytes));
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    unsafe fn boxes_avx2(self, boxes: &[Placed]) {
        walk::many(
            self,
            boxes,
            #[inline(always)]
            |planes, bytes| Self::by_length(planes, bytes),
        );
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    unsafe fn by_length_avx2(visits: impl Visits, bytes: usize) {
        Self::by_length(visits, bytes);
    }
}

impl<T: Number, const OP: u8> Action for Combine<T, OP> {
    unsafe fn apply(self, visits: impl Visits, bytes: usize) {
        #[cfg(target_arch = "x86_64")]
        if OP == SUM && T::IS_FLOAT && std::arch::is_x86_feature_detected!("avx2") {
            return Self::by_length_avx2(visits, bytes);
        }
        Self::by_length(visits, bytes);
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
    const IS_FLOAT: bool = false;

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
            const IS_FLOAT: bool = true;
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
