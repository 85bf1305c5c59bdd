//! Runs tables of patches.

use super::arithmetic::{combine_boxes, negate_box};
use super::copy::copy_boxes;
use super::prefetch;
use super::walk::Placed;
use crate::element::{Op, Scalar};
use crate::plan::patches::{Patch, Patches, FROM, TO};
use arrayvec::ArrayVec;
use std::ops::Range;

/// So many patches are located at a time, and their first lines fetched together.
const BATCH: usize = 16;

/// What happens to the values.
#[derive(Clone, Copy)]
pub enum Effect {
    /// They go into a message as they are.
    Pack,
    /// They replace those of an array, or are combined with them.
    Land(Scalar, Option<Op>),
}

/// Runs `some` of the patches. `ends` says where the arrays of each end start.
///
/// # Safety
/// See the module above.
#[inline]
pub unsafe fn run_patches(
    patches: &Patches,
    some: Range<usize>,
    ends: (impl Fn(u32) -> *mut u8, impl Fn(u32) -> *mut u8),
    effect: Effect,
) {
    let (mut batch, mut negates) = (ArrayVec::<Placed, BATCH>::new(), false);
    for patch in &patches.list[some] {
        if batch.is_full() || patch.negates != negates {
            run_boxes(&batch, negates, effect);
            batch.clear();
        }
        let places @ [from, to] = starts(patch, &ends);
        prefetch::for_reading(from, 1);
        prefetch::for_writing(to, 1);
        batch.push((&patches.shapes[patch.shape as usize], places));
        negates = patch.negates;
    }
    run_boxes(&batch, negates, effect);
}

/// The same for some `bytes` of the message at their `end`.
///
/// # Safety
/// See the module above.
pub unsafe fn run_part(
    patches: &Patches,
    (end, bytes): (usize, Range<usize>),
    ends: (impl Fn(u32) -> *mut u8, impl Fn(u32) -> *mut u8),
    effect: Effect,
) {
    patches.boxes_in(end, bytes, |patch, piece| {
        run_boxes(&[(piece, starts(patch, &ends))], patch.negates, effect)
    });
}

#[inline(always)]
fn starts(patch: &Patch, ends: &(impl Fn(u32) -> *mut u8, impl Fn(u32) -> *mut u8)) -> [*mut u8; 2] {
    [
        ends.0(patch.arrays[FROM]).wrapping_add(patch.starts[FROM]),
        ends.1(patch.arrays[TO]).wrapping_add(patch.starts[TO]),
    ]
}

#[inline(always)]
unsafe fn run_boxes(boxes: &[Placed], negates: bool, effect: Effect) {
    match effect {
        Effect::Land(scalar, op) if negates => {
            boxes.iter().for_each(|&(block, ends)| negate_box(block, ends, scalar, op))
        }
        Effect::Land(scalar, Some(op)) => combine_boxes(boxes, scalar, op),
        _ => copy_boxes(boxes),
    }
}
