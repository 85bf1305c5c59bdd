//! Divisions of global indexes among ranks in which the owner has a formula.

use super::cuts::{Abridged, Cuts};
use crate::error::{ensure, Result};
use crate::size;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

/// `len` indexes over `ranks` ranks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Partition {
    len: usize,
    ranks: usize,
    rule: Rule,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Rule {
    /// Chunks of this many indexes are dealt out in turn.
    Chunks(usize),
    Ranges(Cuts),
}

impl Partition {
    /// One chunk per rank. The last ranks may get less, or nothing.
    pub fn block(len: usize, ranks: usize) -> Self {
        Self { len, ranks, rule: Rule::Chunks(len.div_ceil(ranks).max(1)) }
    }

    pub fn cyclic(len: usize, ranks: usize, chunk: usize) -> Result<Self> {
        ensure!(chunk > 0, Argument, "the chunk size is 0, expected at least 1");
        Ok(Self { len, ranks, rule: Rule::Chunks(chunk) })
    }

    /// Consecutive ranges of the given sizes.
    pub fn ranges(len: usize, ranks: usize, sizes: &[usize]) -> Result<Self> {
        ensure!(
            sizes.len() == ranks,
            Argument,
            "there are {} sizes, expected one for each of {ranks} ranks",
            sizes.len()
        );
        let cuts = Cuts::from_sizes(sizes.iter().copied())?;
        ensure!(cuts.cells() == len, Argument, "the sizes add up to {}, expected {len}", cuts.cells());
        Ok(Self { len, ranks, rule: Rule::Ranges(cuts) })
    }

    /// Consecutive ranges in proportion to `weights`. Up to 2^24 indexes it rounds as LAMA does, in single
    /// precision, which beyond that could not tell neighbouring indexes apart.
    pub fn weighted(len: usize, weights: &[f32]) -> Result<Self> {
        for (rank, weight) in weights.iter().enumerate() {
            ensure!(
                weight.is_finite() && *weight >= 0.0,
                Argument,
                "the weight of rank {rank} is {weight}, expected 0 or more"
            );
        }
        let round = |value: f64| if len <= 1 << 24 { f64::from(value as f32) } else { value };
        let sums = weights.iter().scan(0.0, |sum, &weight| {
            *sum = round(*sum + f64::from(weight));
            Some(*sum)
        });
        let total = sums.clone().last().unwrap_or(0.0);
        ensure!(
            total > 0.0 && total.is_finite(),
            Argument,
            "the weights add up to {total}, expected a positive number"
        );
        let ends = sums.map(|sum| len.min((round(round(sum / total) * len as f64) + 0.5) as usize));
        let cuts = Cuts::from_ends(ends)?;
        Ok(Self { len, ranks: weights.len(), rule: Rule::Ranges(cuts) })
    }

    pub fn local_len(&self, rank: usize) -> usize {
        match &self.rule {
            Rule::Ranges(cuts) => cuts.range(rank).len(),
            &Rule::Chunks(chunk) => {
                let whole = self.len / chunk;
                let last_round = match rank.cmp(&(whole % self.ranks)) {
                    std::cmp::Ordering::Less => chunk,
                    std::cmp::Ordering::Equal => self.len % chunk,
                    std::cmp::Ordering::Greater => 0,
                };
                whole / self.ranks * chunk + last_round
            }
        }
    }

    /// The owner of `global` and its index there, if it is in range.
    #[inline]
    pub fn locate(&self, global: usize) -> Option<(usize, usize)> {
        (global < self.len).then(|| match &self.rule {
            Rule::Chunks(chunk) => match (global / chunk, global % chunk) {
                (owner, local) if owner < self.ranks => (owner, local),
                (number, within) => (number % self.ranks, number / self.ranks * chunk + within),
            },
            Rule::Ranges(cuts) => {
                let owner = cuts.owner(global);
                (owner, global - cuts.range(owner).start)
            }
        })
    }

    /// The owner of each index, or -1.
    pub fn owners(&self, globals: &[usize]) -> Result<Vec<i32>> {
        size::collect(
            "the owners",
            globals.iter().map(|&global| self.locate(global).map_or(-1, |(owner, _)| owner as i32)),
        )
    }

    /// The indexes of `rank`, if no rank has more than one stretch.
    pub fn range(&self, rank: usize) -> Option<Range<usize>> {
        match &self.rule {
            Rule::Ranges(cuts) => Some(cuts.range(rank)),
            Rule::Chunks(chunk) if chunk.saturating_mul(self.ranks) < self.len => None,
            Rule::Chunks(chunk) => Some(self.len.min(chunk.saturating_mul(rank)))
                .map(|start| start..start + self.local_len(rank)),
        }
    }

    pub fn digest(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self)
    }

    /// The inverse of [`Self::locate`].
    pub fn global(&self, rank: usize, local: usize) -> usize {
        match &self.rule {
            Rule::Chunks(chunk) => (local / chunk * self.ranks + rank) * chunk + local % chunk,
            Rule::Ranges(cuts) => cuts.range(rank).start + local,
        }
    }
}

impl std::fmt::Display for Partition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.rule {
            Rule::Chunks(chunk) => write!(f, "{} indexes in chunks of {chunk}", self.len),
            Rule::Ranges(cuts) => {
                write!(f, "ranges bounded by {:?}", Abridged((0..=self.ranks).map(|rank| cuts.start(rank))))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rank_numbers_its_indexes_in_order() {
        let mut random = fastrand::Rng::with_seed(10);
        for _ in 0..2000 {
            let (len, ranks, chunk) = (random.usize(0..60), random.usize(1..9), random.usize(1..9));
            let weights: Vec<f32> =
                (0..ranks).map(|rank| f32::from(random.u8(u8::from(rank == 0)..4))).collect();
            let cyclic = Partition::cyclic(len, ranks, chunk).unwrap();
            assert!((0..len).all(|global| cyclic.locate(global).unwrap().0 == global / chunk % ranks));
            for partition in
                [Partition::block(len, ranks), cyclic, Partition::weighted(len, &weights).unwrap()]
            {
                let mut seen = vec![0; ranks];
                for global in 0..len {
                    let (owner, local) = partition.locate(global).unwrap();
                    assert_eq!((local, partition.global(owner, local)), (seen[owner], global));
                    assert!(partition
                        .range(owner)
                        .is_none_or(|range| range.start + local == global && range.contains(&global)));
                    seen[owner] += 1;
                }
                assert!(
                    (0..ranks).all(|rank| partition.local_len(rank) == seen[rank])
                        && partition.locate(len).is_none()
                );
            }
        }
    }

    #[test]
    fn weights_stay_exact_for_large_sizes() {
        let partition = Partition::weighted(3_000_000_003, &[1.0, 1.0, 1.0]).unwrap();
        assert_eq!([0, 1, 2].map(|rank| partition.local_len(rank)), [1_000_000_001; 3]);
    }
}
