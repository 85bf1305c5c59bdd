//! What a field is on every tile, and which of it is exchanged.

use super::{PerAxis, Spacing, AXES};
use crate::element::Scalar;
use crate::plan::grid::WallRule;
use std::array::from_fn;
use std::ops::Range;

#[derive(Clone)]
pub struct Format {
    pub axes: usize,
    pub scalar: Scalar,
    pub components: usize,
    pub batch: usize,
    pub nodal: PerAxis<bool>,
    pub halo: PerAxis<[i64; 2]>,
    /// The least length of this rank's arrays along each axis.
    pub allocated: PerAxis<i64>,
    /// No rank pads its arrays.
    pub dense_everywhere: bool,
    pub walls: PerAxis<[WallRule; 2]>,
    pub star: bool,
    /// One element.
    pub hole: Option<Vec<u8>>,
    /// For each value, components first: 0, or one more than its axis, negated if its sign never changes. It is
    /// empty if all are 0.
    pub along: Vec<i8>,
}

/// The ghosts and values that a field exchanges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selected {
    pub reach: PerAxis<[i64; 2]>,
    pub star: bool,
    pub batch: Range<usize>,
    pub components: Range<usize>,
}

impl Format {
    pub fn whole(&self) -> Selected {
        Selected { reach: self.halo, star: self.star, batch: 0..self.batch, components: 0..self.components }
    }

    pub fn element_bytes(&self) -> usize {
        self.components * self.scalar.size()
    }

    /// Those of a tile of so many `cells`.
    #[inline]
    pub fn points(&self, cells: PerAxis<i64>) -> PerAxis<i64> {
        from_fn(|axis| cells[axis] + i64::from(self.nodal[axis]))
    }

    /// How far from a tile its ghosts can stand for something. A mirror turns one side's into the other's.
    pub fn reach(&self) -> PerAxis<i64> {
        self.halo.map(|[low, high]| low.max(high))
    }

    /// The length of each axis of a tile's array.
    #[inline]
    pub fn lengths(&self, cells: PerAxis<i64>) -> PerAxis<usize> {
        let points = self.points(cells);
        from_fn(|axis| {
            (self.halo[axis][0] + points[axis] + self.halo[axis][1]).max(self.allocated[axis]) as usize
        })
    }

    /// That of the `array` of a tile of so many `cells`.
    #[inline]
    pub fn spacing(&self, array: u32, cells: PerAxis<i64>) -> Spacing {
        let mut next = self.element_bytes();
        let strides = self.lengths(cells).map(|len| {
            let outer = next.wrapping_mul(len);
            std::mem::replace(&mut next, outer)
        });
        let before = |start: usize, axis: usize| {
            start.wrapping_add(strides[axis].wrapping_mul(self.halo[axis][0] as usize))
        };
        Spacing { array, start: (0..AXES).fold(0, before), strides, batch_stride: next }
    }

    /// The different values of `along`.
    pub(super) fn classes(&self) -> Vec<i8> {
        let most = AXES as i8;
        (-most..=most)
            .filter(|class| self.along.contains(class) || (*class == 0 && self.along.is_empty()))
            .collect()
    }

    /// Whether a wall changes the sign of some values of a point, and not of others.
    pub fn slips(&self) -> bool {
        let slips = |wall: &WallRule| matches!(wall, WallRule::Mirror { slips: true, .. });
        (0..self.axes)
            .any(|axis| self.walls[axis].iter().any(slips) && self.along.contains(&(axis as i8 + 1)))
    }
}
