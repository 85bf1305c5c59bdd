//! Boxes of cells, and a search among them.

use super::{PerAxis, AXES};
use crate::element::{Scalar, Value};
use crate::error::Result;
use crate::size;
use bytemuck::{Pod, Zeroable};
use std::array::from_fn;
use std::ops::Range;

/// The panel counts as a further axis.
const PANEL: usize = AXES;

/// So many tiles are compared one by one.
const LEAF: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Cuboid {
    pub begin: [i64; AXES + 1],
    pub end: [i64; AXES + 1],
}

/// A box with the rank that has it, and its number there.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Placed {
    pub cells: Cuboid,
    pub rank: u32,
    pub number: u32,
}

impl Value for Cuboid {
    const SCALAR: Scalar = Scalar::Byte;
}

impl Value for Placed {
    const SCALAR: Scalar = Scalar::Byte;
}

impl Cuboid {
    pub fn new(panel: i64, ranges: impl IntoIterator<Item = Range<i64>>) -> Self {
        let mut cuboid = Self { begin: [0; AXES + 1], end: [1; AXES + 1] };
        for (axis, range) in ranges.into_iter().enumerate().chain([(PANEL, panel..panel.saturating_add(1))]) {
            (cuboid.begin[axis], cuboid.end[axis]) = (range.start, range.end);
        }
        cuboid
    }

    pub fn panel(&self) -> i64 {
        self.begin[PANEL]
    }

    pub fn range(&self, axis: usize) -> Range<i64> {
        self.begin[axis]..self.end[axis]
    }

    pub fn extents(&self) -> PerAxis<i64> {
        from_fn(|axis| self.end[axis] - self.begin[axis])
    }

    pub fn is_empty(&self) -> bool {
        self.extents().contains(&0)
    }

    /// Neither may be empty.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (0..=PANEL).all(|axis| self.begin[axis] < other.end[axis] && other.begin[axis] < self.end[axis])
    }

    #[inline]
    pub fn holds(&self, other: &Self) -> bool {
        (0..=PANEL).all(|axis| self.begin[axis] <= other.begin[axis] && other.end[axis] <= self.end[axis])
    }

    fn join(&self, other: &Self) -> Self {
        Self {
            begin: from_fn(|axis| self.begin[axis].min(other.begin[axis])),
            end: from_fn(|axis| self.end[axis].max(other.end[axis])),
        }
    }
}

/// Tiles that are halved again and again along their widest axis.
#[derive(Default)]
pub struct Tree {
    tiles: Vec<Placed>,
    /// The bounds of all tiles are number 1, and the halves of number n are 2n and 2n + 1.
    bounds: Vec<Cuboid>,
}

impl Tree {
    /// No tile may be empty.
    pub fn new(mut tiles: Vec<Placed>) -> Result<Self> {
        let nodes = 2 * tiles.len().div_ceil(LEAF).next_power_of_two();
        let mut bounds = size::filled("the tiles", Cuboid::zeroed(), nodes)?;
        Self::divide(&mut tiles, &mut bounds, 1);
        Ok(Self { tiles, bounds })
    }

    fn divide(tiles: &mut [Placed], bounds: &mut [Cuboid], node: usize) {
        let Some(first) = tiles.first() else { return };
        let all = tiles.iter().fold(first.cells, |all, tile| all.join(&tile.cells));
        bounds[node] = all;
        if tiles.len() > LEAF {
            let in_tiles = |axis: usize| {
                (all.end[axis] - all.begin[axis]) / (first.cells.end[axis] - first.cells.begin[axis])
            };
            let axis = if in_tiles(PANEL) > 1 {
                PANEL
            } else {
                (0..AXES).max_by_key(|&axis| in_tiles(axis)).unwrap_or(0)
            };
            let half = tiles.len() / 2;
            tiles.select_nth_unstable_by_key(half, |tile| tile.cells.begin[axis] + tile.cells.end[axis]);
            Self::divide(&mut tiles[..half], bounds, 2 * node);
            Self::divide(&mut tiles[half..], bounds, 2 * node + 1);
        }
    }

    /// In an order of the tree's own.
    pub fn tiles(&self) -> &[Placed] {
        &self.tiles
    }

    /// Visits the position of each tile that has some of `cells`.
    #[inline]
    pub fn each_meeting(&self, cells: &Cuboid, mut visit: impl FnMut(usize)) {
        self.descend(1, 0..self.tiles.len(), cells, &mut visit);
    }

    fn descend(&self, node: usize, tiles: Range<usize>, cells: &Cuboid, visit: &mut impl FnMut(usize)) {
        if tiles.is_empty() || !self.bounds[node].meets(cells) {
            return;
        }
        if tiles.len() <= LEAF {
            return tiles.filter(|&at| self.tiles[at].cells.meets(cells)).for_each(visit);
        }
        let half = tiles.start + tiles.len() / 2;
        self.descend(2 * node, tiles.start..half, cells, visit);
        self.descend(2 * node + 1, half..tiles.end, cells, visit);
    }

    /// Two tiles that have a cell in common.
    pub fn overlap(&self) -> Option<[&Placed; 2]> {
        self.tiles.iter().enumerate().find_map(|(at, tile)| {
            let mut other = None;
            self.each_meeting(&tile.cells, |found| other = other.or((found != at).then_some(found)));
            other.map(|other| [tile, &self.tiles[other]])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_what_a_scan_does() {
        let mut random = fastrand::Rng::with_seed(17);
        for count in (0..200).step_by(7) {
            let mut cuboid = || {
                Cuboid::new(random.i64(0..3), [0; 3].map(|_| random.i64(0..40)).map(|at| at..at + 1 + at % 9))
            };
            let tiles = (0..count).map(|number| Placed { cells: cuboid(), rank: 0, number }).collect();
            let tree = Tree::new(tiles).unwrap();
            let scan = |cells: Cuboid| {
                (0..tree.tiles.len()).filter(|&at| tree.tiles[at].cells.meets(&cells)).collect::<Vec<_>>()
            };
            for cells in std::iter::repeat_with(cuboid).take(50) {
                let mut found = Vec::new();
                tree.each_meeting(&cells, |at| found.push(at));
                assert_eq!(found, scan(cells));
            }
            assert_eq!(tree.overlap().is_some(), tree.tiles.iter().any(|tile| scan(tile.cells).len() > 1));
        }
    }
}
