//! Runs tables of patches.

use super::arithmetic::{combine_boxes, negate_box};
use super::copy::Move;
use super::walk;
use crate::element::{Op, Scalar};
use crate::plan::patches::{Patch, Patches, FROM, TO};
use crate::plan::Block;
use std::ops::Range;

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
    let place = |patch: &Patch| (&patches.shapes[patch.shape as usize], starts(patch, &ends));
    for stretch in patches.list[some].chunk_by(|one, next| one.negates == next.negates) {
        run_boxes(&mut stretch.iter().map(place), stretch[0].negates, effect);
    }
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
        run_boxes(&mut std::iter::once((piece, starts(patch, &ends))), patch.negates, effect)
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
unsafe fn run_boxes<'a>(
    boxes: &mut impl Iterator<Item = (&'a Block, [*mut u8; 2])>,
    negates: bool,
    effect: Effect,
) {
    match effect {
        Effect::Land(scalar, op) if negates => {
            boxes.for_each(|(block, ends)| negate_box(block, ends, scalar, op))
        }
        Effect::Land(scalar, Some(op)) => combine_boxes(boxes, scalar, op),
        _ => boxes.for_each(|(block, ends)| walk::block::<false>(Move, block, ends[TO], ends[FROM], 1)),
    }
}
