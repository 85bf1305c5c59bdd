//! How an axis, or any other row of indexes, is divided into tiles.

use crate::error::Result;
use crate::size;
use std::fmt;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::rc::Rc;

/// The tiles of an axis, in order and without gaps. Tiles may be empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cuts {
    /// As equal as can be, the larger tiles first. It takes no memory however many tiles there are.
    Even { cells: usize, tiles: usize },
    /// Where each tile starts, followed by the number of cells. A grid's fields share the list.
    Listed(Rc<Vec<usize>>),
}

impl Cuts {
    pub fn from_sizes(sizes: impl Iterator<Item = usize>) -> Result<Self> {
        let ends = sizes.scan(0usize, |end, size| {
            *end = end.saturating_add(size);
            Some(*end)
        });
        Self::from_ends(ends)
    }

    pub fn from_ends(ends: impl Iterator<Item = usize>) -> Result<Self> {
        Ok(Self::Listed(Rc::new(size::collect("the tiles", [0].into_iter().chain(ends))?)))
    }

    pub fn tiles(&self) -> usize {
        match self {
            Self::Even { tiles, .. } => *tiles,
            Self::Listed(starts) => starts.len() - 1,
        }
    }

    pub fn cells(&self) -> usize {
        self.start(self.tiles())
    }

    pub fn start(&self, tile: usize) -> usize {
        match self {
            Self::Even { cells, tiles } => tile * (cells / tiles) + tile.min(cells % tiles),
            Self::Listed(starts) => starts[tile],
        }
    }

    pub fn range(&self, tile: usize) -> Range<usize> {
        self.start(tile)..self.start(tile + 1)
    }

    /// The tile that holds `cell`.
    pub fn owner(&self, cell: usize) -> usize {
        match self {
            Self::Even { cells, tiles } => {
                let (small, larger_tiles) = (cells / tiles, cells % tiles);
                if cell < larger_tiles * (small + 1) {
                    cell / (small + 1)
                } else {
                    (cell - larger_tiles) / small
                }
            }
            Self::Listed(starts) => starts.partition_point(|&start| start <= cell) - 1,
        }
    }
}

/// Shows a list with an entry for each tile. A digest stands for all but its start, so that it is quick to compare.
pub struct Abridged<I>(pub I);

impl<I: Iterator<Item = usize> + Clone> fmt::Debug for Abridged<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 32;
        let (mut entries, mut hasher) = (self.0.clone(), DefaultHasher::new());
        f.debug_list().entries(entries.by_ref().take(SHOWN)).finish()?;
        match entries.inspect(|&entry| hasher.write_usize(entry)).count() {
            0 => Ok(()),
            more => write!(f, " and {more} more (digest {:x})", hasher.finish()),
        }
    }
}
