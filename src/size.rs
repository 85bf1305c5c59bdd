//! Sizes that come from users: arithmetic that cannot overflow and allocation that cannot abort.

use crate::error::{error, Error, Result};

/// The most bytes in one array. It is far above any machine's memory, and low enough that sums of
/// checked sizes cannot overflow.
pub const MAX_BYTES: usize = 1 << 48;

pub(crate) const HUGE_PAGE: usize = 2 << 20;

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

/// The greatest one.
pub(crate) fn common_divisor(one: usize, other: usize) -> usize {
    match other {
        0 => one,
        _ => common_divisor(other, one % other),
    }
}

#[cold]
fn too_large(what: &str, factors: &[usize]) -> Error {
    let factors: Vec<_> = factors.iter().map(usize::to_string).collect();
    error!(Argument, "the size of {what} is {}, above the limit of 2^48", factors.join(" x "))
}

#[cold]
pub(crate) fn out_of_memory(what: &str, bytes: usize) -> Error {
    error!(Memory, "cannot allocate {bytes} bytes for {what}")
}

/// Makes room for `more` further items of `what`.
#[inline(always)]
pub(crate) fn reserve<T>(what: &str, items: &mut Vec<T>, more: usize) -> Result<()> {
    match items.capacity() - items.len() >= more {
        true => Ok(()),
        false => grow(what, items, more),
    }
}

#[cold]
fn grow<T>(what: &str, items: &mut Vec<T>, more: usize) -> Result<()> {
    let bytes = items.len().saturating_add(more).saturating_mul(size_of::<T>());
    items.try_reserve(more).map_err(|_| out_of_memory(what, bytes))?;
    if bytes >= 2 * HUGE_PAGE {
        prefer_huge_pages(items.as_mut_ptr().cast(), bytes);
    }
    Ok(())
}

/// A long list would otherwise cost a page fault for every 4 KB, and a walk of the page table at each jump.
fn prefer_huge_pages(start: *mut u8, len: usize) {
    let slack = start.addr() % page_size();
    // SAFETY: this advice changes no contents.
    unsafe { libc::madvise(start.wrapping_sub(slack).cast(), slack + len, libc::MADV_HUGEPAGE) };
}

#[inline(always)]
pub(crate) fn push<T>(what: &str, items: &mut Vec<T>, item: T) -> Result<()> {
    reserve(what, items, 1)?;
    items.push(item);
    Ok(())
}

/// Collects `items`, however many they are. Too many are refused at once if they tell their number.
pub(crate) fn collect<T>(what: &str, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let (items, mut all) = (items.into_iter(), Vec::new());
    let (least, most) = items.size_hint();
    reserve(what, &mut all, least)?;
    if most == Some(least) {
        all.extend(items);
    } else {
        items.into_iter().try_for_each(|item| push(what, &mut all, item))?;
    }
    Ok(all)
}

/// The same for items that can fail.
pub(crate) fn try_collect<T>(what: &str, items: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut items, mut all) = (items.into_iter(), Vec::new());
    reserve(what, &mut all, items.size_hint().0)?;
    items.try_for_each(|item| push(what, &mut all, item?)).map(|()| all)
}

pub(crate) fn copied<T: Copy>(what: &str, items: &[T]) -> Result<Vec<T>> {
    collect(what, items.iter().copied())
}

/// `vec![value; len]` for any `len`.
pub(crate) fn filled<T: Clone>(what: &str, value: T, len: usize) -> Result<Vec<T>> {
    collect(what, std::iter::repeat_n(value, len))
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
