//! Packing, unpacking and array-to-array copies.

use super::walk::{self, Action, Once, Visits};
use crate::plan::{Block, Selection};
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

/// The same past the cache, where the processor can.
///
/// # Safety
/// See the module above.
pub unsafe fn stream_bytes(from: *const u8, to: *mut u8, len: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        Stream.apply(Once(to, from), len);
        // Streaming stores are not ordered by a release.
        std::arch::x86_64::_mm_sfence();
    }
    #[cfg(not(target_arch = "x86_64"))]
    copy_bytes(from, to, len);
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

/// The same, with long runs written past the cache where the processor can.
///
/// # Safety
/// See the module above.
pub unsafe fn pack_streaming(selection: &Selection, array: *const u8, message: *mut u8, size: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        walk::selection::<false>(Stream, selection, message, array, size);
        // Streaming stores are not ordered by a release.
        std::arch::x86_64::_mm_sfence();
    }
    #[cfg(not(target_arch = "x86_64"))]
    pack(selection, array, message, size);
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

#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
struct Stream;

#[cfg(target_arch = "x86_64")]
impl Action for Stream {
    unsafe fn apply(self, visits: impl Visits, bytes: usize) {
        use std::cell::Cell;
        const LINE: usize = 64;
        if bytes < 2 * LINE {
            return Move.apply(visits, bytes);
        }
        // Rows follow one another in a message. A line that two of them share is put together in
        // `seam`, because mixing both kinds of store in one line is very slow.
        let (mut seam, end) = ([0u8; 3 * LINE], Cell::new(std::ptr::null_mut::<u8>()));
        let seam = seam.as_mut_ptr().add(LINE);
        visits.each(|to, from| {
            let head = to.align_offset(LINE);
            let tail = (bytes - head) % LINE;
            if end.replace(to.add(bytes)).is_null() {
                copy_nonoverlapping(from, to, head);
            } else if head > 0 {
                copy_nonoverlapping(from, seam.add(LINE - head), LINE);
                stream_line(seam, to.add(head).sub(LINE));
            }
            (head..bytes - tail).step_by(LINE).for_each(|at| stream_line(from.add(at), to.add(at)));
            copy_nonoverlapping(from.add(bytes - LINE), seam.add(tail).sub(LINE), LINE);
        });
        let tail = end.get().addr() % LINE;
        if tail > 0 {
            copy_nonoverlapping(seam, end.get().sub(tail), tail);
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn stream_line(from: *const u8, to: *mut u8) {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_stream_si128};
    for at in [0, 16, 32, 48] {
        _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
    }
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
