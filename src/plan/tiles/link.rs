//! A box of one tile, and what it stands for.

use super::{Format, PerAxis, Selected};
use bytemuck::{Pod, Zeroable};
use std::array::from_fn;

/// In place of a value of `along`.
pub(super) const ANY_VALUE: i8 = i8::MIN;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Ghost,
    SharedCopy,
    /// One of the terms of a shared point's sum.
    SharedSum,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Tile,
    Hole,
    /// The value is its own negative.
    Zero,
    /// That wall's constant.
    Wall {
        axis: usize,
        side: usize,
    },
}

/// Positions count from a tile's first own point, and lists go by the axes of the box.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Link {
    pub to_tile: u32,
    pub from_tile: u32,
    pub to: PerAxis<i32>,
    pub len: PerAxis<i32>,
    /// Where the source starts, along which of its axes, and which way it runs. A step of 0 repeats a point.
    pub from: PerAxis<i32>,
    pub axis: PerAxis<u8>,
    pub step: PerAxis<i8>,
    /// The terms of a sum are added in this order.
    pub turn: u32,
    /// Which values it is for: those with this `along`.
    pub class: i8,
    /// The axes along which vectors change their sign, and whether all values do besides.
    pub flips: u8,
    pub is_odd: u8,
    pub takes_wall: u8,
    pub purpose: u16,
    pub source: u16,
}

/// A tile at either end of some link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct KnownTile {
    pub rank: usize,
    pub number: u32,
    pub cells: PerAxis<i32>,
}

/// The links into a rank's tiles and out of them. Two ranks list those that go one way between them in the same order.
#[derive(Default)]
pub struct Links {
    pub tiles: Vec<KnownTile>,
    pub list: Vec<Link>,
}

impl Link {
    /// It has no points yet.
    pub fn new(purpose: Purpose, to_tile: u32, to: PerAxis<i32>) -> Self {
        Self {
            to_tile,
            to,
            axis: from_fn(|axis| axis as u8),
            class: ANY_VALUE,
            purpose: purpose as u16,
            ..Self::zeroed()
        }
    }

    pub fn is_for(&self, purpose: Purpose) -> bool {
        self.purpose == purpose as u16
    }

    pub fn source(&self) -> Source {
        match usize::from(self.source) {
            0 => Source::Tile,
            1 => Source::Hole,
            2 => Source::Zero,
            wall => Source::Wall { axis: wall / 2 - 2, side: wall % 2 },
        }
    }

    pub fn set_source(&mut self, source: Source) {
        self.source = match source {
            Source::Tile => 0,
            Source::Hole => 1,
            Source::Zero => 2,
            Source::Wall { axis, side } => (4 + 2 * axis + side) as u16,
        };
    }

    /// Whether a reverse exchange goes back along it.
    pub fn goes_back(&self) -> bool {
        self.is_for(Purpose::Ghost) && self.source() == Source::Tile && self.takes_wall == 0
    }

    fn within(&self, bounds: &PerAxis<[i64; 2]>) -> Option<Self> {
        let mut piece = *self;
        for (axis, &[low, high]) in bounds.iter().enumerate() {
            let first = i64::from(self.to[axis]);
            let (start, end) = (first.max(low), (first + i64::from(self.len[axis])).min(high));
            if start >= end {
                return None;
            }
            (piece.to[axis], piece.len[axis]) = (start as i32, (end - start) as i32);
            piece.from[axis] += i32::from(self.step[axis]) * (start - first) as i32;
        }
        Some(piece)
    }

    /// What it has of the `selected` ghosts of a `tile`, at most `depth` deep.
    pub(super) fn clipped(
        &self,
        tile: &KnownTile,
        format: &Format,
        selected: &Selected,
        depth: usize,
    ) -> impl Iterator<Item = Self> {
        let points = format.points(tile.cells.map(i64::from));
        let reach = |axis: usize, side: usize| selected.reach[axis][side].min(depth as i64);
        let piece = self.within(&from_fn(|axis| [-reach(axis, 0), points[axis] + reach(axis, 1)]));
        let (cuts_faces, faces) = (selected.star && !format.star, 2 * format.axes);
        (0..if cuts_faces { faces } else { 1 }).filter_map(move |face| {
            let mut bounds = points.map(|points| [0, points]);
            bounds[face / 2] = [[i64::MIN, 0], [points[face / 2], i64::MAX]][face % 2];
            if cuts_faces {
                piece?.within(&bounds)
            } else {
                piece
            }
        })
    }
}
