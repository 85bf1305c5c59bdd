//! Divides a whole field, as a file or a gathered array has it, into boxes that are contiguous there.

use super::{Cuboid, PerAxis, Placed, Spacing, AXES};
use crate::error::Result;
use crate::size;
use std::array::from_fn;
use std::ops::Range;

/// The axes, the batch and the panels.
const DIMS: usize = AXES + 2;
const BATCH: usize = AXES;
const PANELS: usize = AXES + 1;

/// Each panel of a chunk has pieces of its own, which take memory.
const MOST_PANELS: usize = 256;

/// Panel after panel, each with `prefix` further bytes and then its batch of arrays without ghosts.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub element: usize,
    pub points: PerAxis<usize>,
    pub batch: usize,
    pub panels: usize,
    pub prefix: usize,
}

/// They have the inner dimensions whole, `step` entries of the `split` one, and one of each further.
#[derive(Clone, Copy)]
pub struct Chunks {
    lens: [usize; DIMS],
    strides: [usize; DIMS],
    prefix: usize,
    split: usize,
    step: usize,
}

#[derive(Clone)]
pub struct Chunk {
    ranges: [Range<usize>; DIMS],
    strides: [usize; DIMS],
    /// The bytes before its first point.
    pub prefix: usize,
    /// In the record.
    pub bytes: Range<usize>,
}

impl Record {
    /// In chunks of at most so many `bytes` besides a prefix, or else of one element.
    pub fn chunks(&self, bytes: usize) -> Result<Chunks> {
        let lens: [usize; DIMS] = from_fn(|at| {
            [self.batch, self.panels].get(at.wrapping_sub(AXES)).copied().unwrap_or_else(|| self.points[at])
        });
        size::product("the whole field", &[&[self.element], &lens[..]].concat())?;
        let mut strides: [usize; DIMS] = from_fn(|at| self.element * lens[..at].iter().product::<usize>());
        strides[PANELS] += self.prefix;
        let split = strides.iter().rposition(|&stride| stride <= bytes).unwrap_or(0);
        let most =
            if split == PANELS && bytes < usize::MAX { lens[split].min(MOST_PANELS) } else { lens[split] };
        Ok(Chunks {
            lens,
            strides,
            prefix: self.prefix,
            split,
            step: (bytes / strides[split]).clamp(1, most),
        })
    }
}

impl Chunks {
    pub fn panel_bytes(&self) -> usize {
        self.strides[PANELS]
    }

    pub fn bytes(&self) -> usize {
        self.lens[PANELS] * self.panel_bytes()
    }

    /// The bytes of the longest chunk.
    pub fn longest(&self) -> usize {
        self.get(0).bytes.len()
    }

    fn count(&self) -> usize {
        self.lens[self.split].div_ceil(self.step) * self.lens[self.split + 1..].iter().product::<usize>()
    }

    pub fn get(&self, mut number: usize) -> Chunk {
        let ranges: [Range<usize>; DIMS] = from_fn(|at| {
            let len = self.lens[at];
            let step = if at < self.split {
                len
            } else if at == self.split {
                self.step
            } else {
                1
            };
            let first = number % len.div_ceil(step) * step;
            number /= len.div_ceil(step);
            first..len.min(first + step)
        });
        let start: usize = ranges.iter().zip(self.strides).map(|(range, stride)| range.start * stride).sum();
        let prefix = if ranges[..PANELS].iter().all(|range| range.start == 0) { self.prefix } else { 0 };
        let end = start
            + ranges[self.split].len() * self.strides[self.split]
            + if self.split < PANELS { self.prefix } else { 0 };
        Chunk { ranges, strides: self.strides, prefix, bytes: start + self.prefix - prefix..end }
    }

    /// The numbers of the chunks of `rank`. They follow one another, since tiles often do.
    fn share(&self, rank: usize, ranks: usize) -> Range<usize> {
        let first = |rank: usize| (self.count() as u128 * rank as u128).div_ceil(ranks as u128) as usize;
        first(rank)..first(rank + 1)
    }

    /// The bytes of all of them.
    pub fn bytes_of(&self, rank: usize, ranks: usize) -> Range<usize> {
        let share = self.share(rank, ranks);
        share.clone().last().map_or(0..0, |last| self.get(share.start).bytes.start..self.get(last).bytes.end)
    }

    /// The chunk of `rank` in each round. Ranks start at different places, or all would turn to the same tiles.
    pub fn rounds(self, rank: usize, ranks: usize) -> impl Iterator<Item = Option<Chunk>> {
        let (share, skew) = (self.share(rank, ranks), rank.wrapping_mul(0x9e37_79b9));
        (0..self.count().div_ceil(ranks)).map(move |round| {
            (round < share.len()).then(|| self.get(share.start + (round + skew) % share.len()))
        })
    }
}

impl Chunk {
    pub fn batch(&self) -> Range<usize> {
        self.ranges[BATCH].clone()
    }

    pub fn panels(&self) -> Range<usize> {
        self.ranges[PANELS].clone()
    }

    /// Its points on each panel, as if they were the tiles of `rank`.
    pub fn as_tiles(&self, rank: usize) -> impl Iterator<Item = Placed> + '_ {
        let points = || self.ranges[..AXES].iter().map(|range| range.start as i64..range.end as i64);
        self.panels().zip(0..).map(move |(panel, number)| Placed {
            cells: Cuboid::new(panel as i64, points()),
            rank: rank as u32,
            number,
        })
    }

    /// That of such a `tile` in an `array` that has just the chunk.
    pub fn spacing(&self, array: u32, tile: u32) -> Spacing {
        let (start, batch_stride) = (self.prefix + tile as usize * self.strides[PANELS], self.strides[BATCH]);
        let start = start.wrapping_sub(self.batch().start * batch_stride);
        Spacing { array, start, strides: from_fn(|axis| self.strides[axis]), batch_stride }
    }

    /// The panels whose prefix it has, each with the place of that in the chunk.
    pub fn prefixes(&self) -> impl Iterator<Item = (usize, Range<usize>)> + '_ {
        let places = (0..).step_by(self.strides[PANELS]).map(|start| start..start + self.prefix);
        self.panels().zip(places).filter(|_| self.prefix > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ranks_chunks_make_up_the_record() {
        let mut random = fastrand::Rng::with_seed(12);
        for _ in 0..2000 {
            let points = from_fn(|axis| if axis < 3 { random.usize(1..5) } else { 1 });
            let (element, batch, panels) = (random.usize(1..4), random.usize(1..4), random.usize(1..4));
            let record = Record { element, points, batch, panels, prefix: 8 * random.usize(0..2) };
            let (most, ranks) = (random.usize(1..400), random.usize(1..6));
            let (chunks, mut end) = (record.chunks(most).unwrap(), 0);
            for rank in 0..ranks {
                let mut own: Vec<_> = chunks.rounds(rank, ranks).flatten().collect();
                own.sort_by_key(|chunk| chunk.bytes.start);
                assert_eq!(
                    chunks.bytes_of(rank, ranks).len(),
                    own.iter().map(|chunk| chunk.bytes.len()).sum()
                );
                for chunk in own {
                    let elements: usize = chunk.ranges.iter().map(Range::len).product();
                    assert_eq!(
                        chunk.bytes,
                        end..end + elements * element + chunk.prefixes().count() * record.prefix
                    );
                    assert!(
                        chunk.bytes.len() <= chunks.longest()
                            && chunks.longest() <= most.max(element) + record.prefix
                    );
                    end = chunk.bytes.end;
                }
            }
            assert_eq!(end, panels * (record.prefix + element * batch * points.iter().product::<usize>()));
        }
    }
}
