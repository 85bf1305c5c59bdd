//! Ordered sets of array elements, classified once so that kernels run tight loops.

use crate::error::Result;
use crate::size;
use arrayvec::ArrayVec;
use std::ops::Range;

/// The most axes that an array may have.
pub const MAX_AXES: usize = 8;

/// Rows of at most so many elements use little of their cache lines.
pub const SHORT_ROW: usize = 32;

/// Runs shorter than this on average are cheaper to copy as single elements.
const SHORTEST_USEFUL_RUN: usize = 8;

/// One run in so many has its position marked, so that a part of a selection is quick to find.
const MARKED: usize = 256;

const INDEXES: &str = "the indexes of a plan";
const RUNS: &str = "the runs of a plan";

/// One loop of a [`Block`], with its stride on either side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dim {
    pub count: usize,
    pub from: isize,
    pub to: isize,
}

/// A strided copy: `run` contiguous elements, repeated along `dims`, innermost first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub from: usize,
    pub to: usize,
    pub run: usize,
    pub dims: ArrayVec<Dim, MAX_AXES>,
}

impl Block {
    /// Merges every loop that merely continues the one inside it.
    pub fn new(from: usize, to: usize, loops: impl IntoIterator<Item = Dim>) -> Self {
        let mut block = Self { from, to, run: 1, dims: ArrayVec::new() };
        for dim in loops.into_iter().filter(|dim| dim.count != 1) {
            let continues = |count: usize, from: isize, to: isize| {
                dim.from == count as isize * from && dim.to == count as isize * to
            };
            match block.dims.last_mut() {
                None if continues(block.run, 1, 1) => block.run *= dim.count,
                Some(inner) if continues(inner.count, inner.from, inner.to) => inner.count *= dim.count,
                _ => block.dims.push(dim),
            }
        }
        block
    }

    /// Joins blocks of one shape whose short rows alternate in memory, as a tile's low and high faces do.
    /// One pass then fetches each cache line once. The order of the elements changes.
    pub fn pair_up(blocks: &mut Vec<Block>) {
        blocks.dedup_by(|next, last| {
            let apart = |one: usize, other: usize| other.wrapping_sub(one) as isize;
            let twin = Dim { count: 2, from: apart(last.from, next.from), to: apart(last.to, next.to) };
            let alternates = last.dims.first().is_some_and(|rows| twin.to.abs() < rows.to.abs());
            let same_shape = last.run == next.run && last.dims == next.dims;
            same_shape && alternates && last.run <= SHORT_ROW && last.dims.try_insert(0, twin).is_ok()
        });
    }

    /// For a block that counts in bytes and transposes them: its first loop goes along the target's rows, and this
    /// one along the source's. No target comes twice, so any order will do.
    pub fn crossing(&self) -> Option<usize> {
        let (run, first) = (self.run as isize, self.dims.first()?);
        let is_apart = self.run <= 32 && first.to == run && first.count >= 8 && first.from.abs() >= 256;
        let across = self.dims.iter().position(|dim| dim.from == run && dim.count >= 8);
        across.filter(|_| is_apart && self.dims.iter().all(|dim| dim.to != 0))
    }

    /// How many runs there are.
    pub fn rows(&self) -> usize {
        self.dims.iter().map(|dim| dim.count).product()
    }

    /// The block with its outermost loop narrowed to the range that `pick` makes of its length.
    pub fn part(&self, pick: impl Fn(usize) -> Range<usize>) -> Self {
        let mut part = self.clone();
        let (count, from, to) = match part.dims.last_mut() {
            Some(outer) => (&mut outer.count, outer.from, outer.to),
            None => (&mut part.run, 1, 1),
        };
        let range = pick(*count);
        *count = range.len();
        part.from = self.from.wrapping_add_signed(range.start as isize * from);
        part.to = self.to.wrapping_add_signed(range.start as isize * to);
        part
    }

    /// Visits the boxes that make up a `part` of its elements, in the order of its loops.
    pub(super) fn boxes_in(&self, part: Range<usize>, visit: &mut impl FnMut(&Block)) {
        let Some(unit) = self.dims.last().map(|outer| self.rows() / outer.count * self.run) else {
            return visit(&self.part(|_| part.clone()));
        };
        let whole = part.start.div_ceil(unit)..part.end / unit;
        let descend = |step: usize, visit: &mut _| {
            let mut inner = self.part(|_| step..step + 1);
            inner.dims.pop();
            inner.boxes_in(part.start.saturating_sub(step * unit)..unit.min(part.end - step * unit), visit);
        };
        if !part.start.is_multiple_of(unit) {
            descend(part.start / unit, visit);
        }
        if !whole.is_empty() {
            visit(&self.part(|_| whole.clone()));
        }
        if !part.end.is_multiple_of(unit) && whole.start <= whole.end {
            descend(whole.end, visit);
        }
    }

    /// Where run number `row` starts on either side.
    pub fn row(&self, mut row: usize) -> (usize, usize) {
        let (mut from, mut to) = (self.from, self.to);
        for dim in &self.dims {
            let step = (row % dim.count) as isize;
            row /= dim.count;
            from = from.wrapping_add_signed(step * dim.from);
            to = to.wrapping_add_signed(step * dim.to);
        }
        (from, to)
    }
}

/// Consecutive elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub start: usize,
    pub len: usize,
}

impl Run {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.len
    }
}

/// Elements of an array in the order of a message. Only one of the three lists is ever in use; keeping
/// all three lets a selection change its kind without allocating.
#[derive(Debug, Default)]
pub struct Selection {
    len: usize,
    /// `from` is the array and `to` the message.
    blocks: Vec<Block>,
    runs: Vec<Run>,
    /// Where each marked run but the first starts in the message.
    marks: Vec<usize>,
    indexes: Vec<u32>,
}

impl Selection {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    pub fn indexes(&self) -> &[u32] {
        &self.indexes
    }

    /// Appends a box, given as a count and a stride for each axis, innermost first.
    pub fn push_box(&mut self, start: usize, axes: impl IntoIterator<Item = (usize, isize)>) -> Result<()> {
        let mut len = 1;
        let loops = axes.into_iter().map(|(count, from)| {
            let to = len as isize;
            len *= count;
            Dim { count, from, to }
        });
        let block = Block::new(start, self.len, loops);
        if len > 0 {
            size::push("the boxes of a plan", &mut self.blocks, block)?;
            self.len += len;
        }
        Ok(())
    }

    /// Removes the box that was appended last.
    pub fn pop_box(&mut self) {
        self.len = self.blocks.pop().map_or(self.len, |block| block.to);
    }

    /// Where the elements start, if they lie one after another in message order.
    #[inline]
    pub fn contiguous(&self) -> Option<usize> {
        match (&self.blocks[..], &self.runs[..]) {
            ([block], _) if block.dims.is_empty() => Some(block.from),
            (_, [run]) => Some(run.start),
            _ => None,
        }
    }

    /// The elements as runs, in message order.
    pub fn each_run(&self) -> impl Iterator<Item = Run> + '_ {
        let rows = self
            .blocks
            .iter()
            .flat_map(|block| (0..block.rows()).map(|row| Run { start: block.row(row).0, len: block.run }));
        let singles = self.indexes.iter().map(|&index| Run { start: index as usize, len: 1 });
        rows.chain(self.runs.iter().copied()).chain(singles)
    }

    /// What the runs have of a `part` of the message, each with its position.
    pub fn runs_in(&self, part: Range<usize>) -> impl Iterator<Item = (Run, usize)> + '_ {
        let marked = self.marks.partition_point(|&mark| mark <= part.start);
        let first = marked.checked_sub(1).map_or(0, |mark| self.marks[mark]);
        let placed = self.runs[marked * MARKED..]
            .iter()
            .scan(first, |end, run| Some((run, std::mem::replace(end, *end + run.len))));
        placed.take_while(move |(_, position)| *position < part.end).filter_map(move |(run, position)| {
            let (first, end) = (position.max(part.start), part.end.min(position + run.len));
            (first < end).then(|| (Run { start: run.start + first - position, len: end - first }, first))
        })
    }

    /// Visits what the blocks have of a `part` of the message.
    pub fn boxes_in(&self, part: Range<usize>, mut visit: impl FnMut(&Block)) {
        let first = self.blocks.partition_point(|block| block.to <= part.start).saturating_sub(1);
        for block in self.blocks[first..].iter().take_while(|block| block.to < part.end && !part.is_empty()) {
            let within =
                part.start.saturating_sub(block.to)..(part.end - block.to).min(block.rows() * block.run);
            block.boxes_in(within, &mut visit);
        }
    }

    /// Empties the selection and keeps its memory.
    pub fn clear(&mut self) {
        self.len = 0;
        self.blocks.clear();
        self.runs.clear();
        self.marks.clear();
        self.indexes.clear();
    }

    /// The bytes that its runs or indexes take.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.runs[..]) + size_of_val(&self.indexes[..])
    }

    /// Empties the selection, and gives its memory back if that is more than `bytes`.
    pub fn clear_to(&mut self, bytes: usize) {
        if self.runs.capacity() * size_of::<Run>() + self.indexes.capacity() * size_of::<u32>() > bytes {
            *self = Self::default();
        }
        self.clear();
    }

    /// Appends consecutive elements.
    #[inline]
    pub fn push_run(&mut self, start: usize, len: usize) -> Result<()> {
        match self.runs.last_mut() {
            _ if len == 0 => {}
            Some(last) if last.start + last.len == start => last.len += len,
            _ => {
                size::reserve(RUNS, &mut self.runs, 1)?;
                if self.runs.len() == (self.marks.len() + 1) * MARKED {
                    size::push(RUNS, &mut self.marks, self.len)?;
                }
                self.runs.push(Run { start, len });
            }
        }
        self.len += len;
        Ok(())
    }

    /// Appends one element to a selection that holds single elements only.
    #[inline]
    pub fn push_index(&mut self, index: u32) -> Result<()> {
        size::push(INDEXES, &mut self.indexes, index)?;
        self.len += 1;
        Ok(())
    }

    /// Lets `write` append to a selection that holds single elements only.
    #[inline]
    pub fn write_indexes<T>(&mut self, write: impl FnOnce(&mut Vec<u32>) -> T) -> T {
        let written = write(&mut self.indexes);
        self.len = self.indexes.len();
        written
    }

    /// Whether `len` elements in `runs` runs, the highest at `highest`, are best kept one by one.
    pub fn prefers_indexes(len: usize, runs: usize, highest: usize) -> bool {
        runs > 1 && len < runs * SHORTEST_USEFUL_RUN && u32::try_from(highest).is_ok()
    }

    /// The cheapest form of an index list: runs, an even stride, or single elements.
    pub fn classify(indexes: &[usize]) -> Result<Self> {
        let mut selection = Self::default();
        let steps = || indexes.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]) as isize);
        let runs = 1 + steps().filter(|&step| step != 1).count();
        let even_stride = steps().next().filter(|&first| first > 1 && steps().all(|step| step == first));
        if let Some(stride) = even_stride {
            selection.push_box(indexes[0], [(indexes.len(), stride)])?;
        } else if Self::prefers_indexes(indexes.len(), runs, indexes.iter().copied().max().unwrap_or(0)) {
            selection.indexes = size::collect(INDEXES, indexes.iter().map(|&index| index as u32))?;
            selection.len = indexes.len();
        } else {
            let mut runs = indexes.chunk_by(|one, next| one + 1 == *next);
            runs.try_for_each(|run| selection.push_run(run[0], run.len()))?;
        }
        Ok(selection)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_rows_merge_into_one_run() {
        let mut selection = Selection::default();
        selection.push_box(24, [(3, 1), (4, 3), (1, 99), (2, 12)]).unwrap();
        assert_eq!((selection.contiguous(), selection.len()), (Some(24), 24));
    }

    #[test]
    fn classifying_keeps_the_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (longest, stride) = (random.usize(1..30), random.usize(1..3));
            let base = if random.bool() { 0 } else { 1 << 40 };
            let indexes: Vec<usize> = (0..random.usize(0..6))
                .flat_map(|_| {
                    let start = base + random.usize(0..100);
                    (0..random.usize(1..=longest)).map(move |step| start + step * stride)
                })
                .collect();
            let selection = Selection::classify(&indexes).unwrap();
            assert_eq!(selection.each_run().flat_map(Run::range).collect::<Vec<_>>(), indexes);
            assert_eq!(selection.len(), indexes.len());
        }
    }
}
