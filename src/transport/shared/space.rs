//! Which offsets of a rank's window are free.

use std::collections::BTreeMap;
use std::ops::Range;

/// A window is mapped in segments that double in size, so that mappings never move, stay few, and take
/// address space in proportion to what is used. No block spans two segments.
pub const SEGMENTS: usize = 23;
const FIRST_SEGMENT_BITS: usize = 20;
pub const WINDOW_BITS: usize = FIRST_SEGMENT_BITS + SEGMENTS - 1;

#[inline]
pub fn segment_of(offset: usize) -> usize {
    (usize::BITS - (offset >> FIRST_SEGMENT_BITS).leading_zeros()) as usize
}

#[inline]
pub fn segment(number: usize) -> Range<usize> {
    let end = 1 << (FIRST_SEGMENT_BITS + number);
    (if number == 0 { 0 } else { end / 2 })..end
}

/// Free extents, as start and end.
pub struct Space(BTreeMap<usize, usize>);

impl Space {
    /// A window that is free from `start` on.
    pub fn new(start: usize) -> Self {
        Self((0..SEGMENTS).map(segment).map(|range| (range.start.max(start), range.end)).collect())
    }

    /// The lowest offset with room.
    pub fn take(&mut self, len: usize, alignment: usize) -> Option<usize> {
        let (&start, &end) =
            self.0.iter().find(|(start, &end)| start.next_multiple_of(alignment) + len <= end)?;
        let offset = start.next_multiple_of(alignment);
        self.0.remove(&start);
        self.0.extend([(start, offset), (offset + len, end)].into_iter().filter(|(start, end)| start < end));
        Some(offset)
    }

    pub fn give(&mut self, offset: usize, len: usize) {
        let bounds = segment(segment_of(offset));
        let (mut start, mut end) = (offset, offset + len);
        if let Some((&before, _)) =
            self.0.range(bounds.start..start).next_back().filter(|(_, &end)| end == start)
        {
            start = before;
        }
        if end < bounds.end {
            end = self.0.remove(&end).unwrap_or(end);
        }
        self.0.insert(start, end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_never_overlap_and_all_space_comes_back() {
        let mut random = fastrand::Rng::with_seed(8);
        let (mut space, mut blocks) = (Space::new(4096), Vec::<(usize, usize)>::new());
        for _ in 0..5000 {
            if blocks.len() < 50 && random.bool() {
                let (len, alignment) = (128 << random.usize(0..18), [128, 4096][random.usize(0..2)]);
                let offset = space.take(len, alignment).unwrap();
                assert_eq!((offset % alignment, segment_of(offset)), (0, segment_of(offset + len - 1)));
                assert!(blocks
                    .iter()
                    .all(|&(other, its_len)| other + its_len <= offset || offset + len <= other));
                blocks.push((offset, len));
            } else if !blocks.is_empty() {
                let (offset, len) = blocks.swap_remove(random.usize(0..blocks.len()));
                space.give(offset, len);
            }
        }
        blocks.into_iter().for_each(|(offset, len)| space.give(offset, len));
        assert_eq!(space.0, Space::new(4096).0);
        assert_eq!(space.take(1 << WINDOW_BITS, 128), None);
    }
}
