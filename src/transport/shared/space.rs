//! Which offsets of a rank's window are free.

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

pub struct Space {
    /// In ascending order. Each block can add one, and has made room for that, so giving back never allocates.
    free: Vec<Range<usize>>,
    blocks: usize,
}

impl Space {
    /// A window of which these offsets are free. They end where a segment does.
    pub fn new(Range { start, end }: Range<usize>) -> Self {
        let segments = (0..SEGMENTS).map(segment).take_while(|range| range.end <= end);
        Self { free: segments.map(|range| range.start.max(start)..range.end).collect(), blocks: 0 }
    }

    /// The lowest offset with room.
    pub fn take(&mut self, len: usize, alignment: usize) -> Option<usize> {
        self.free.try_reserve(SEGMENTS + self.blocks + 1 - self.free.len()).ok()?;
        let at =
            self.free.iter().position(|free| free.start.next_multiple_of(alignment) + len <= free.end)?;
        let Range { start, end } = self.free[at];
        let offset = start.next_multiple_of(alignment);
        match (start < offset, offset + len < end) {
            (false, false) => _ = self.free.remove(at),
            (false, true) => self.free[at].start += len,
            (true, has_rest) => {
                self.free[at].end = offset;
                if has_rest {
                    self.free.insert(at + 1, offset + len..end);
                }
            }
        }
        self.blocks += 1;
        Some(offset)
    }

    pub fn give(&mut self, offset: usize, len: usize) {
        let (bounds, end) = (segment(segment_of(offset)), offset + len);
        let at = self.free.partition_point(|free| free.start < offset);
        let joins_before =
            offset > bounds.start && self.free[..at].last().is_some_and(|free| free.end == offset);
        let joins_after = end < bounds.end && self.free.get(at).is_some_and(|free| free.start == end);
        match (joins_before, joins_after) {
            (true, true) => self.free[at - 1].end = self.free.remove(at).end,
            (true, false) => self.free[at - 1].end = end,
            (false, true) => self.free[at].start = offset,
            (false, false) => self.free.insert(at, offset..end),
        }
        self.blocks -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_never_overlap_and_all_space_comes_back() {
        let mut random = fastrand::Rng::with_seed(8);
        let (mut space, mut blocks) = (Space::new(4096..1 << WINDOW_BITS), Vec::<(usize, usize)>::new());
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
        assert_eq!(space.free, Space::new(4096..1 << WINDOW_BITS).free);
        assert_eq!(space.take(1 << WINDOW_BITS, 128), None);
    }
}
