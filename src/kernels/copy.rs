//! Packing, unpacking and array-to-array copies.

use super::walk::{self, Action, Visits};
use crate::plan::{Block, Selection};
use std::ptr::copy_nonoverlapping;

/// From this length on, the C library's `memcpy` is worth its call.
const LONG_RUN: usize = 2048;

/// Copies the selected elements of `array`, each of `size` bytes, into `message`.
///
/// # Safety
/// See the module above.
#[inline]
pub unsafe fn pack(selection: &Selection, array: *const u8, message: *mut u8, size: usize) {
    walk::selection::<false>(Move, selection, message, array, size);
}

/// Copies `message` into the selected elements of `array`.
///
/// # Safety
/// See the module above.
#[inline]
pub unsafe fn unpack(selection: &Selection, message: *const u8, array: *mut u8, size: usize) {
    walk::selection::<true>(Move, selection, array, message, size);
}

/// Copies straight from one array to another.
///
/// # Safety
/// See the module above.
#[inline]
pub unsafe fn copy_blocks(blocks: &[Block], from: *const u8, to: *mut u8, size: usize) {
    for block in blocks {
        walk::block::<false>(Move, block, to, from, size);
    }
}

#[derive(Clone, Copy)]
struct Move;

impl Action for Move {
    #[inline]
    unsafe fn apply(self, visits: impl Visits, bytes: usize) {
        #[cfg(target_arch = "x86_64")]
        if bytes > 32 && std::arch::is_x86_feature_detected!("avx2") {
            return by_length_avx2(visits, bytes);
        }
        by_length(visits, bytes);
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn by_length_avx2(visits: impl Visits, bytes: usize) {
    by_length(visits, bytes);
}

/// Decides once how to move `bytes` bytes, so that the loop has no call and no branch on the length.
#[inline(always)]
unsafe fn by_length(visits: impl Visits, bytes: usize) {
    match bytes {
        0 => {}
        1 => exactly::<1>(visits),
        2 | 3 => both_ends::<2>(visits, bytes),
        4 => exactly::<4>(visits),
        5..=7 => both_ends::<4>(visits, bytes),
        8 => exactly::<8>(visits),
        9..=15 => both_ends::<8>(visits, bytes),
        16 => exactly::<16>(visits),
        17..=32 => both_ends::<16>(visits, bytes),
        33..=64 => both_ends::<32>(visits, bytes),
        65..=128 => both_ends::<64>(visits, bytes),
        129..LONG_RUN => visits.each(
            #[inline(always)]
            |to, from| {
                let mut at = 0;
                while at < bytes - 64 {
                    copy_nonoverlapping(from.add(at), to.add(at), 64);
                    // Opaque to the optimiser, which would otherwise turn this loop into a call.
                    at = std::hint::black_box(at + 64);
                }
                copy_nonoverlapping(from.add(bytes - 64), to.add(bytes - 64), 64);
            },
        ),
        _ => visits.each(|to, from| copy_nonoverlapping(from, to, bytes)),
    }
}

#[inline(always)]
unsafe fn exactly<const N: usize>(visits: impl Visits) {
    visits.each(
        #[inline(always)]
        |to, from| copy_nonoverlapping(from, to, N),
    );
}

/// Moves N to 2N bytes as two pieces that may overlap.
#[inline(always)]
unsafe fn both_ends<const N: usize>(visits: impl Visits, bytes: usize) {
    visits.each(
        #[inline(always)]
        |to, from| {
            copy_nonoverlapping(from, to, N);
            copy_nonoverlapping(from.add(bytes - N), to.add(bytes - N), N);
        },
    );
}
