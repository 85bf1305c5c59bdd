//! Packing, unpacking and array-to-array copies.

use super::prefetch;
use super::walk::{self, Action, Once, Placed, Visits};
use crate::plan::{Block, Selection};
use std::ops::Range;
use std::ptr::copy_nonoverlapping;
use std::sync::atomic::{compiler_fence, Ordering};

/// From this length on, the C library's `memcpy` wins by going round the cache. Below it, the string
/// instruction that it uses is up to five times slower on AMD processors for some pairs of addresses.
const LONG_RUN: usize = 8 << 20;

/// Copies `len` bytes.
///
/// # Safety
/// See the module above.
#[inline(always)]
pub unsafe fn copy_bytes(from: *const u8, to: *mut u8, len: usize) {
    Move.apply(Once(to, from), len);
}

/// Copies `slot` `to` one place, and refills it `from` another, line by line, so that all three are under way at
/// once. It leaves what is less than a line of `len`, and returns how many bytes it has done.
///
/// # Safety
/// See the module above.
pub unsafe fn trade_bytes(slot: *mut u8, to: *mut u8, from: *const u8, len: usize) -> usize {
    #[inline(always)]
    unsafe fn anywhere(slot: *mut u8, to: *mut u8, from: *const u8, lines: usize) {
        for at in (0..lines).map(|line| 64 * line) {
            prefetch::for_writing(slot.wrapping_add(at + 1024), 1);
            copy_nonoverlapping(slot.add(at), to.add(at), 64);
            copy_nonoverlapping(from.add(at), slot.add(at), 64);
        }
    }
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        unsafe fn with_avx2(slot: *mut u8, to: *mut u8, from: *const u8, lines: usize) {
            anywhere(slot, to, from, lines);
        }
        with_avx2(slot, to, from, len / 64);
        return len / 64 * 64;
    }
    anywhere(slot, to, from, len / 64);
    len / 64 * 64
}

/// Copies the selected elements of `array`, each of `size` bytes, into `message`.
///
/// # Safety
/// See the module above.
#[inline(always)]
pub unsafe fn pack(selection: &Selection, array: *const u8, message: *mut u8, size: usize) {
    match selection.contiguous() {
        Some(start) => Move.apply(Once(message, array.wrapping_add(start * size)), selection.len() * size),
        None => walk::selection::<false>(Move, selection, message, array, size),
    }
}

/// Copies `message` into the selected elements of `array`.
///
/// # Safety
/// See the module above.
#[inline(always)]
pub unsafe fn unpack(selection: &Selection, message: *const u8, array: *mut u8, size: usize) {
    match selection.contiguous() {
        Some(start) => Move.apply(Once(array.wrapping_add(start * size), message), selection.len() * size),
        None => walk::selection::<true>(Move, selection, array, message, size),
    }
}

/// Packs or, with `INTO_ARRAY`, unpacks only a `part` of the selection. The message starts with that part.
///
/// # Safety
/// See the module above.
pub unsafe fn transfer_part<const INTO_ARRAY: bool>(
    selection: &Selection,
    part: Range<usize>,
    from: *const u8,
    to: *mut u8,
    size: usize,
) {
    walk::part::<INTO_ARRAY>(Move, selection, part, to, from, size);
}

/// Copies straight from one array to another.
///
/// # Safety
/// See the module above.
#[inline]
pub unsafe fn copy_blocks(blocks: &[Block], from: *const u8, to: *mut u8, size: usize) {
    walk::blocks::<false>(Move, blocks, to, from, size);
}

/// Copies boxes, each from one place into another.
#[inline(never)]
pub(super) unsafe fn copy_boxes(boxes: &[Placed]) {
    #[inline(always)]
    unsafe fn anywhere(boxes: &[Placed]) {
        walk::many(
            Move,
            boxes,
            #[inline(always)]
            |planes, bytes| by_length(planes, bytes),
        );
    }
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        unsafe fn with_avx2(boxes: &[Placed]) {
            anywhere(boxes);
        }
        return with_avx2(boxes);
    }
    anywhere(boxes);
}

#[derive(Clone, Copy)]
pub struct Move;

impl Action for Move {
    #[inline(always)]
    unsafe fn apply(self, visits: impl Visits, bytes: usize) {
        #[cfg(target_arch = "x86_64")]
        if bytes > 32 && std::arch::is_x86_feature_detected!("avx2") {
            return by_length_avx2(visits, bytes);
        }
        by_length_anywhere(visits, bytes);
    }

    #[cfg(target_arch = "x86_64")]
    unsafe fn turn(
        self,
        first: Once,
        counts @ [rows, columns]: [usize; 2],
        apart: [isize; 2],
        bytes: usize,
    ) -> bool {
        let can = bytes == 8 && rows % 4 + columns % 2 == 0 && std::arch::is_x86_feature_detected!("avx2");
        if can {
            turn_avx2(first, counts, apart);
        }
        can
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn turn_avx2(Once(to, from): Once, [rows, columns]: [usize; 2], [to_apart, from_apart]: [isize; 2]) {
    use std::arch::x86_64::{_mm256_loadu2_m128d, _mm256_storeu_pd, _mm256_unpackhi_pd, _mm256_unpacklo_pd};
    for column in (0..columns as isize).step_by(2) {
        for row in (0..rows as isize).step_by(4) {
            let pair = |row: isize| from.offset(row * from_apart + 8 * column).cast();
            let (even, odd) = (
                _mm256_loadu2_m128d(pair(row + 2), pair(row)),
                _mm256_loadu2_m128d(pair(row + 3), pair(row + 1)),
            );
            let place = to.offset(column * to_apart + 8 * row);
            _mm256_storeu_pd(place.cast(), _mm256_unpacklo_pd(even, odd));
            _mm256_storeu_pd(place.offset(to_apart).cast(), _mm256_unpackhi_pd(even, odd));
        }
    }
}

unsafe fn by_length_anywhere(visits: impl Visits, bytes: usize) {
    by_length(visits, bytes);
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
        129..LONG_RUN if cfg!(target_arch = "x86_64") => visits.each(
            #[inline(always)]
            |to, from| in_lines(to, from, bytes),
        ),
        _ => visits.each(|to, from| copy_nonoverlapping(from, to, bytes)),
    }
}

/// Moves more than 128 bytes, storing whole cache lines between the two ends.
#[inline(always)]
unsafe fn in_lines(to: *mut u8, from: *const u8, bytes: usize) {
    copy_nonoverlapping(from, to, 64);
    let mut at = 64 - to.addr() % 64;
    while at < bytes - 64 {
        copy_nonoverlapping(from.add(at), to.add(at), 64);
        // Keeps the optimiser from turning this loop back into a call.
        compiler_fence(Ordering::SeqCst);
        at += 64;
    }
    copy_nonoverlapping(from.add(bytes - 64), to.add(bytes - 64), 64);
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
