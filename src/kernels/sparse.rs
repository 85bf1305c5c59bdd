//! Messages of four-byte elements that are mostly zero. They list the others, each with its position.

use super::active::{Active, Scanner};
use crate::plan::Selection;
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// Below these numbers of elements, in a message and in a run, a plain copy costs no more.
const SHORTEST_MESSAGE: usize = 256;
const SHORTEST_RUN: usize = 32;

/// Writes the list of `selection` into `message`, and returns its bytes, which are at most half of those
/// that [`super::pack`] would write. Otherwise it returns `None`, having spoilt the message.
///
/// # Safety
/// See the module above. Here both pointers must be aligned.
pub unsafe fn pack_sparse(selection: &Selection, array: *const f32, message: *mut Active) -> Option<usize> {
    let len = selection.len();
    if !(SHORTEST_MESSAGE..=u32::MAX as usize).contains(&len) || len < selection.run_count() * SHORTEST_RUN {
        return None;
    }
    let (scanner, list) = (Scanner::of_all_bits(), from_raw_parts_mut(message, len / 2));
    let (mut position, mut count) = (0, 0);
    for run in selection.each_run() {
        // The scanner needs room for an entry for each cell.
        for cells in from_raw_parts(array.add(run.start), run.len).chunks(len / 4) {
            count += scanner.scan(cells, None, position, &mut list[count..]);
            position += cells.len();
            if count > len / 4 {
                return None;
            }
        }
    }
    Some(count * size_of::<Active>())
}

/// Fills `selection` from a list of `bytes` bytes.
///
/// # Safety
/// See the module above. Here both pointers must be aligned.
pub unsafe fn unpack_sparse(selection: &Selection, message: *const Active, bytes: usize, array: *mut f32) {
    let mut entries = from_raw_parts(message, bytes / size_of::<Active>()).iter().peekable();
    let mut position = 0;
    for run in selection.each_run() {
        let cells = from_raw_parts_mut(array.add(run.start), run.len);
        cells.fill(0.0);
        while let Some(entry) = entries.next_if(|entry| (entry.index as usize) < position + run.len) {
            cells[entry.index as usize - position] = entry.value;
        }
        position += run.len;
    }
}
