//! A table from global indexes to numbers, of which an index may have several.

use crate::error::Result;
use crate::kernels::prefetch;
use crate::size;

pub(super) const WHAT: &str = "the directory of owners";

/// No index has these two numbers.
pub(super) const NONE: usize = usize::MAX;
const LISTED: usize = NONE - 1;

/// Indexes that fill at least one in so many places of their range get a place each.
const DENSE: usize = 4;

/// How many indexes ahead a place is fetched. Without that, a large table costs a wait for memory at each.
const AHEAD: usize = 48;

pub(super) struct Register {
    lowest: usize,
    /// The number of each index from the lowest on. It is empty if they lie too far apart.
    places: Vec<usize>,
    /// The others, and those with several numbers, in ascending order.
    listed: Vec<(usize, usize)>,
    /// Where each bucket of `1 << shift` indexes starts in the list. A search of all of it would miss the cache at
    /// most of its steps.
    starts: Vec<usize>,
    shift: u32,
}

impl Register {
    const ENTRIES_PER_BUCKET: usize = 4;

    pub fn new(indexes: &[usize], numbers: &[usize]) -> Result<Self> {
        let first = indexes.first().map_or([0; 2], |&first| [first; 2]);
        let [lowest, highest] =
            indexes.iter().fold(first, |[low, high], &index| [low.min(index), high.max(index)]);
        let (mut places, mut listed) = (Vec::new(), Vec::new());
        if highest - lowest < DENSE * indexes.len() {
            places = size::filled(WHAT, NONE, highest - lowest + 1)?;
            for (at, (&index, &number)) in indexes.iter().zip(numbers).enumerate() {
                fetch(&places, lowest, indexes.get(at + AHEAD));
                let before = std::mem::replace(&mut places[index - lowest], number);
                if before != NONE {
                    places[index - lowest] = LISTED;
                    let mut both = [before, number].into_iter().filter(|&number| number != LISTED);
                    both.try_for_each(|number| size::push(WHAT, &mut listed, (index, number)))?;
                }
            }
        } else {
            listed = size::collect(WHAT, indexes.iter().copied().zip(numbers.iter().copied()))?;
        }
        listed.sort_unstable();
        let width = (highest - lowest) / listed.len().div_ceil(Self::ENTRIES_PER_BUCKET).max(1);
        let shift = width.next_power_of_two().trailing_zeros();
        let mut starts = size::filled(WHAT, 0, ((highest - lowest) >> shift) + 2)?;
        listed.iter().for_each(|entry| starts[((entry.0 - lowest) >> shift) + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        Ok(Self { lowest, places, listed, starts, shift })
    }

    /// Each two numbers of one index that follow one another.
    pub fn repeats(&self) -> impl Iterator<Item = [usize; 2]> + '_ {
        self.listed.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| [pair[0].1, pair[1].1])
    }

    /// Replaces each of `indexes` by its first number from `least` on, or else by its first, or else by [`NONE`].
    pub fn look_up(&self, indexes: &mut [usize], least: usize) {
        for at in 0..indexes.len() {
            fetch(&self.places, self.lowest, indexes.get(at + AHEAD));
            indexes[at] = match self.places.get(indexes[at].wrapping_sub(self.lowest)) {
                Some(&number) if number != LISTED => number,
                _ => self.search(indexes[at], least).unwrap_or(NONE),
            };
        }
    }

    fn search(&self, index: usize, least: usize) -> Option<usize> {
        let bucket = index.checked_sub(self.lowest)? >> self.shift;
        let &[start, end] = self.starts.get(bucket..)?.first_chunk()?;
        let entries = &self.listed[start..end];
        let first_from = |least| {
            let at = entries.partition_point(|&entry| entry < (index, least));
            entries.get(at).filter(|entry| entry.0 == index).map(|entry| entry.1)
        };
        first_from(0).map(|first| if first < least { first_from(least).unwrap_or(first) } else { first })
    }
}

#[inline(always)]
fn fetch(places: &[usize], lowest: usize, index: Option<&usize>) {
    if let Some(place) = index.and_then(|index| places.get(index.wrapping_sub(lowest))) {
        prefetch::for_reading(std::ptr::from_ref(place).cast(), 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dense_and_sparse_indexes_follow_the_model() {
        let mut random = fastrand::Rng::with_seed(13);
        for spread in [1, 1, 1 << 30].into_iter().cycle().take(600) {
            let (count, range) = (random.usize(0..60), random.usize(1..100));
            let indexes: Vec<_> = (0..count).map(|_| 5 + random.usize(0..range) * spread).collect();
            let numbers: Vec<_> = (0..count).map(|_| random.usize(0..50)).collect();
            let (register, least) = (Register::new(&indexes, &numbers).unwrap(), random.usize(0..50));
            let asked: Vec<_> = (0..110).map(|step| 5 + step * spread).chain([0, NONE]).collect();
            let mut found = asked.clone();
            register.look_up(&mut found, least);
            for (index, found) in asked.into_iter().zip(found) {
                let its =
                    indexes.iter().zip(&numbers).filter(|entry| *entry.0 == index).map(|entry| *entry.1);
                assert_eq!(found, its.min_by_key(|&number| (number < least, number)).unwrap_or(NONE));
            }
            let distinct: std::collections::HashSet<_> = indexes.iter().collect();
            assert_eq!(register.repeats().count(), count - distinct.len());
        }
    }
}
