//! Hints that take a cache line's journey between cores off the critical path. They change no result.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use std::arch::asm;

#[inline]
fn lines(start: *const u8, len: usize) -> impl Iterator<Item = *const u8> {
    (0..len.div_ceil(64)).map(move |line| start.wrapping_add(64 * line))
}

/// Starts fetching `len` bytes.
#[inline]
pub fn for_reading(start: *const u8, len: usize) {
    for address in lines(start, len) {
        // SAFETY: a prefetch cannot fault.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("prefetcht0 [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
            #[cfg(target_arch = "aarch64")]
            asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        }
    }
}

/// Starts taking `len` bytes away from the core that read them last.
#[inline]
pub fn for_writing(start: *const u8, len: usize) {
    for address in lines(start, len) {
        // SAFETY: a prefetch cannot fault.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
            #[cfg(target_arch = "aarch64")]
            asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        }
    }
}
