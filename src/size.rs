//! Sizes that come from users: arithmetic that cannot overflow and allocation that cannot abort.

use crate::error::{error, Error, Result};

/// The most bytes in one array. It is far above any machine's memory, and low enough that sums of
/// checked sizes cannot overflow.
pub const MAX_BYTES: usize = 1 << 48;

/// Multiplies `factors`, which make up the size of `what`.
#[inline]
pub(crate) fn product(what: &str, factors: &[usize]) -> Result<usize> {
    let total = factors.iter().fold(1usize, |total, &factor| total.saturating_mul(factor));
    if total > MAX_BYTES {
        return Err(too_large(what, factors));
    }
    Ok(total)
}

/// Adds `terms`, which make up the size of `what`.
pub(crate) fn sum(what: &str, terms: &[usize]) -> Result<usize> {
    product(what, &[terms.iter().fold(0, |total, &term| total.saturating_add(term))])
}

#[cold]
fn too_large(what: &str, factors: &[usize]) -> Error {
    let factors: Vec<_> = factors.iter().map(usize::to_string).collect();
    error!(Argument, "the size of {what} is {}, above the limit of 2^48", factors.join(" x "))
}

pub(crate) fn out_of_memory(bytes: usize) -> Error {
    error!(Memory, "cannot allocate {bytes} bytes")
}

/// Makes room for `more` further items.
#[inline]
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve(more).map_err(|_| out_of_memory(more.saturating_mul(size_of::<T>())))
}

/// Collects `items`, however many they are.
pub(crate) fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut all = Vec::new();
    reserve(&mut all, items.len())?;
    all.extend(items);
    Ok(all)
}

/// `vec![value; len]` for any `len`.
pub(crate) fn filled<T: Clone>(value: T, len: usize) -> Result<Vec<T>> {
    collect(std::iter::repeat_n(value, len))
}

pub(crate) fn page_size() -> usize {
    // SAFETY: a plain query.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Takes the pages of a range now, from the calling thread, and tells whether it could. It needs Linux 5.14.
pub(crate) fn populate(start: *mut u8, len: usize) -> bool {
    let slack = start.addr() % page_size();
    // SAFETY: this advice changes no contents, and fails on a range that is not mapped.
    unsafe { libc::madvise(start.wrapping_sub(slack).cast(), slack + len, libc::MADV_POPULATE_WRITE) == 0 }
}
