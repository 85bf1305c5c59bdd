//! Finds the tiles of a list that lie in some box, though no rank knows them all.
//!
//! Space is divided into bins of a few tiles' size, and a hash gives each bin a keeper. So the keepers share the
//! tiles evenly, wherever those lie.

use super::{ACTION, TILES};
use crate::element::Value;
use crate::error::Result;
use crate::exchange::{Context, Topic};
use crate::irregular::Irregular;
use crate::plan::tiles::{Cuboid, Domain, PerAxis, Placed, Tree, AXES};
use crate::size;
use crate::transport::mpi::Fold;
use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};

/// With so many bins each, the keepers' shares are even enough.
const BINS_PER_RANK: usize = 8;

pub struct Directory {
    pub post: RefCell<Irregular>,
    bins: Bins,
    /// The tiles that meet this rank's bins.
    pub kept: Tree,
}

#[derive(Clone, Copy)]
pub struct Bins {
    /// The logarithm of their cells along each axis.
    shifts: PerAxis<u32>,
    ranks: usize,
}

/// Items, each with a rank to go to.
pub type Letters<T> = (Vec<i32>, Vec<T>);

pub fn add_letter<T>((ranks, items): &mut Letters<T>, rank: usize, item: T) -> Result<()> {
    size::push(TILES, ranks, rank as i32).and_then(|()| size::push(TILES, items, item))
}

/// Collective. Returns the items that arrive. The outer error is that of all ranks.
pub fn post<T: Value>(
    post: &mut Irregular,
    action: &'static str,
    letters: Result<Letters<T>>,
) -> Result<Result<Vec<T>>> {
    match letters {
        Ok((ranks, items)) => post.deliver(Topic::new(action), Ok(&ranks), &items),
        Err(error) => post.deliver(Topic::new(action), Err(error), &[]),
    }
}

impl Bins {
    /// Collective.
    fn suiting(context: &Context, domain: &Domain, own: &[Cuboid]) -> Result<Self> {
        let mut sums = [0; AXES + 1];
        for extents in own.iter().filter(|tile| !tile.is_empty()).map(Cuboid::extents) {
            sums.iter_mut()
                .zip(extents.into_iter().map(|cells| (2 * cells - 1).ilog2()).chain([1]))
                .for_each(|(sum, more)| *sum += i64::from(more));
        }
        context.agreement().fold(ACTION, &mut sums, Fold::Sum)?;
        let (count, ranks) = (sums[AXES].max(1), context.size());
        let mut shifts: PerAxis<_> = std::array::from_fn(|axis| ((sums[axis] + count / 2) / count) as u32);
        for _ in 0..(count as usize / (BINS_PER_RANK * ranks)).max(1).ilog2() {
            let divided = (0..domain.axes).filter(|&axis| domain.cells[axis] >> shifts[axis] > 1);
            divided.min_by_key(|&axis| shifts[axis]).into_iter().for_each(|axis| shifts[axis] += 1);
        }
        Ok(Self { shifts, ranks })
    }

    fn keeper_of_bin(self, panel: i64, bin: PerAxis<i64>) -> usize {
        let mut hasher = DefaultHasher::new();
        (panel, bin).hash(&mut hasher);
        hasher.finish() as usize % self.ranks
    }

    /// That of the box's first cell.
    pub fn keeper(self, cells: &Cuboid) -> usize {
        self.keeper_of_bin(cells.panel(), std::array::from_fn(|axis| cells.begin[axis] >> self.shifts[axis]))
    }

    /// Addresses an `item` to each keeper of some `cells`.
    fn address<T: Copy>(self, cells: &Cuboid, item: T, letters: &mut Letters<T>) -> Result<()> {
        let first: PerAxis<_> = std::array::from_fn(|axis| cells.begin[axis] >> self.shifts[axis]);
        let counts: PerAxis<_> =
            std::array::from_fn(|axis| ((cells.end[axis] - 1) >> self.shifts[axis]) - first[axis] + 1);
        let (bins, start) =
            (counts.iter().fold(1i64, |bins, &count| bins.saturating_mul(count)), letters.0.len());
        if bins as usize > 4 * self.ranks {
            return (0..self.ranks).try_for_each(|rank| add_letter(letters, rank, item));
        }
        for mut number in 0..bins {
            let bin = std::array::from_fn(|axis| {
                let rest = number / counts[axis];
                first[axis] + std::mem::replace(&mut number, rest) % counts[axis]
            });
            size::push(TILES, &mut letters.0, self.keeper_of_bin(cells.panel(), bin) as i32)?;
        }
        letters.0[start..].sort_unstable();
        let mut end = start;
        for at in start..letters.0.len() {
            if at == start || letters.0[at] != letters.0[end - 1] {
                (letters.0[end], end) = (letters.0[at], end + 1);
                size::push(TILES, &mut letters.1, item)?;
            }
        }
        letters.0.truncate(end);
        Ok(())
    }
}

/// This rank's tiles that have cells.
pub fn placed(own: &[Cuboid], rank: usize) -> impl Iterator<Item = Placed> + '_ {
    let all = own.iter().enumerate().map(move |(number, &cells)| Placed {
        cells,
        rank: rank as u32,
        number: number as u32,
    });
    all.filter(|tile| !tile.cells.is_empty())
}

impl Directory {
    /// Collective. The inner error has yet to be made known.
    pub fn new(context: &Context, domain: &Domain, own: &[Cuboid]) -> Result<Result<Self>> {
        let (bins, mut office) = (Bins::suiting(context, domain, own)?, Irregular::new(context, true)?);
        office.set_name("directory");
        let mut letters = Letters::default();
        let addressed =
            placed(own, context.rank()).try_for_each(|tile| bins.address(&tile.cells, tile, &mut letters));
        let kept = post(&mut office, ACTION, addressed.map(|()| letters))?;
        Ok(kept.and_then(Tree::new).map(|kept| Self { post: RefCell::new(office), bins, kept }))
    }

    pub fn bins(&self) -> Bins {
        self.bins
    }

    /// Collective. The tiles that meet any of the boxes which `ask` visits, in order of rank and number. Those of
    /// the rank itself are left out, unless `with_own`.
    /// The inner error has yet to be made known.
    pub fn tiles_meeting(
        &self,
        action: &'static str,
        with_own: bool,
        ask: impl FnOnce(&mut dyn FnMut(Cuboid) -> Result<()>) -> Result<()>,
    ) -> Result<Result<Vec<Placed>>> {
        let (office, mut questions) = (&mut *self.post.borrow_mut(), Letters::default());
        let asked = ask(&mut |cells| self.bins.address(&cells, cells, &mut questions));
        let answers = post(office, action, asked.map(|()| questions))?.and_then(|questions| {
            let (tiles, mut answers, mut outcome) = (self.kept.tiles(), Letters::default(), Ok(()));
            let mut last_told = size::collect(TILES, tiles.iter().map(|_| usize::MAX))?;
            office.each_source(|asker, arrivals| {
                for cells in &questions[arrivals] {
                    self.kept.each_meeting(cells, |at| {
                        if std::mem::replace(&mut last_told[at], asker) != asker
                            && (with_own || tiles[at].rank as usize != asker)
                            && outcome.is_ok()
                        {
                            outcome = add_letter(&mut answers, asker, tiles[at]);
                        }
                    });
                }
            })?;
            outcome.map(|()| answers)
        });
        Ok(post(office, action, answers)?.map(without_repeats))
    }
}

/// In order of rank and number.
pub fn without_repeats(mut tiles: Vec<Placed>) -> Vec<Placed> {
    tiles.sort_unstable_by_key(|tile| (tile.rank, tile.number));
    tiles.dedup_by_key(|tile| (tile.rank, tile.number));
    tiles
}
