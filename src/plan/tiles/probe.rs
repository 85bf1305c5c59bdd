//! Lets rules that are written for one point serve a whole box.
//!
//! A rule looks at the first point of a box. Each question that it asks shrinks the box to where the answer is the
//! same. What has been cut off is probed in turn.

use super::domain::{Bounds, Stitch};
use super::{Cuboid, Domain, PerAxis, Tree, AXES, LINKS};
use crate::error::Result;
use crate::size;
use std::array::from_fn;
use std::cmp::Ordering;

/// Among more tiles, the tree finds one sooner than a scan.
const MOST_SCANNED: usize = 64;

/// What the first point of the box stands for, in half cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub panel: i64,
    pub at: PerAxis<i64>,
    /// The axis of the box along which each coordinate moves, and by how many cells.
    pub driver: PerAxis<u8>,
    pub step: PerAxis<i8>,
    /// The axes of the box along which a vector has changed its sign.
    pub flips: u8,
}

/// A spot in a tile, where a node on a periodic axis may lie at the very end.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub tile: usize,
    pub spot: Spot,
}

impl Spot {
    pub fn new(panel: i64, at: PerAxis<i64>) -> Self {
        Self { panel, at, driver: from_fn(|axis| axis as u8), step: [1; AXES], flips: 0 }
    }

    pub fn across(&self, stitch: &Stitch) -> Self {
        let mut image = Self { panel: stitch.panels[1], ..*self };
        for (axis, to) in stitch.axis.into_iter().map(usize::from).enumerate() {
            image.at[to] = stitch.offset[axis] + i64::from(stitch.step[axis]) * self.at[axis];
            (image.driver[to], image.step[to]) = (self.driver[axis], self.step[axis] * stitch.step[axis]);
            image.flips ^= u8::from(stitch.step[axis] < 0) << self.driver[axis];
        }
        image
    }
}

pub(super) struct Probe<'a> {
    pub domain: &'a Domain,
    pub tiles: &'a Tree,
    /// The points of the box.
    pub len: PerAxis<i64>,
    /// The tiles that meet some cells, among which most questions stay.
    near: (Cuboid, Vec<usize>),
    /// The first point and the lengths of the boxes that have yet to be probed.
    rest: Vec<[PerAxis<i64>; 2]>,
}

impl<'a> Probe<'a> {
    pub fn new(domain: &'a Domain, tiles: &'a Tree) -> Self {
        Self { domain, tiles, len: [1; AXES], near: (Cuboid::new(-1, []), Vec::new()), rest: Vec::new() }
    }

    pub fn expect(&mut self, cells: Cuboid) -> Result<()> {
        let mut outcome = Ok(());
        self.near.0 = cells;
        self.near.1.clear();
        self.tiles.each_meeting(&cells, |tile| {
            outcome = outcome.clone().and(size::push(LINKS, &mut self.near.1, tile))
        });
        outcome
    }

    /// Shows `rule` the first point of each box that makes up `len` points from `first` on.
    pub fn cover(
        &mut self,
        [first, len]: [PerAxis<i64>; 2],
        mut rule: impl FnMut(&mut Self, PerAxis<i64>) -> Result<()>,
    ) -> Result<()> {
        self.rest.clear();
        let mut next = len.iter().all(|&len| len > 0).then_some([first, len]);
        while let Some([first, mut len]) = next {
            self.len = len;
            rule(self, first)?;
            for axis in (0..self.domain.axes).rev() {
                if self.len[axis] < len[axis] {
                    let mut beyond = [first, len];
                    (beyond[0][axis], beyond[1][axis]) =
                        (first[axis] + self.len[axis], len[axis] - self.len[axis]);
                    size::push(LINKS, &mut self.rest, beyond)?;
                    len[axis] = self.len[axis];
                }
            }
            next = self.rest.pop();
        }
        Ok(())
    }

    #[inline]
    fn len_along(&mut self, spot: &Spot, axis: usize) -> &mut i64 {
        &mut self.len[usize::from(spot.driver[axis])]
    }

    /// For how many points a coordinate stays from `low` to `high`.
    #[inline]
    fn room(spot: &Spot, axis: usize, low: i64, high: i64) -> i64 {
        match spot.step[axis] {
            0 => i64::MAX,
            1.. => (high.saturating_sub(spot.at[axis]) >> 1) + 1,
            _ => (spot.at[axis].saturating_sub(low) >> 1) + 1,
        }
    }

    #[inline]
    fn keep(&mut self, spot: &Spot, axis: usize, low: i64, high: i64) {
        let len = self.len_along(spot, axis);
        *len = Self::room(spot, axis, low, high).min(*len);
    }

    /// Whether a coordinate lies below `low`, or above `high`.
    pub fn side(&mut self, spot: &Spot, axis: usize, low: i64, high: i64) -> Option<usize> {
        let (side, low, high) = match spot.at[axis] {
            at if at < low => (Some(0), i64::MIN, low - 1),
            at if at > high => (Some(1), high + 1, i64::MAX),
            _ => (None, low, high),
        };
        self.keep(spot, axis, low, high);
        side
    }

    #[inline]
    pub fn is_within(&mut self, spot: &Spot, Bounds { low, high }: &Bounds) -> bool {
        // Staying outside along one axis is enough. Cutting an outer one leaves the rows long.
        let mut outermost = None;
        for axis in 0..self.domain.axes {
            let outside = match spot.at[axis] {
                at if at < low[axis] => Self::room(spot, axis, i64::MIN, low[axis] - 1),
                at if at > high[axis] => Self::room(spot, axis, high[axis] + 1, i64::MAX),
                _ => continue,
            };
            if outside >= *self.len_along(spot, axis) {
                return false;
            }
            outermost = Some((axis, outside));
        }
        match outermost {
            Some((axis, outside)) => *self.len_along(spot, axis) = outside,
            None => (0..self.domain.axes).for_each(|axis| self.keep(spot, axis, low[axis], high[axis])),
        }
        outermost.is_none()
    }

    #[inline]
    pub fn wrap(&mut self, spot: &mut Spot) {
        for axis in (0..self.domain.axes).filter(|&axis| self.domain.periodic[axis]) {
            let period = 2 * self.domain.cells[axis];
            if !(0..period).contains(&spot.at[axis]) {
                spot.at[axis] = spot.at[axis].rem_euclid(period);
            }
            self.keep(spot, axis, 0, period - 1);
        }
    }

    /// The tile whose cells hold the centre of a cell.
    fn tile_at(&mut self, cell: &Spot) -> Option<usize> {
        let mut cells = Cuboid::new(cell.panel, cell.at.map(|at| at >> 1..(at >> 1) + 1));
        let (tiles, mut found) = (self.tiles, None);
        match self.near.1.len() <= MOST_SCANNED && self.near.0.holds(&cells) {
            true => found = self.near.1.iter().copied().find(|&tile| tiles.tiles()[tile].cells.meets(&cells)),
            false => tiles.each_meeting(&cells, |tile| found = Some(tile)),
        }
        let len = self.len;
        let mut look_at = |tile: usize| _ = self.is_within(cell, &Bounds::of(&tiles.tiles()[tile].cells));
        match found {
            Some(tile) => look_at(tile),
            None => {
                for axis in 0..AXES {
                    let last = cells.begin[axis]
                        + i64::from(cell.step[axis]) * (len[usize::from(cell.driver[axis])] - 1);
                    (cells.begin[axis], cells.end[axis]) =
                        (cells.begin[axis].min(last), cells.end[axis].max(last + 1));
                }
                tiles.each_meeting(&cells, look_at);
            }
        }
        found
    }

    /// The next tile that touches a wrapped `spot`, from the last cell in memory order on. `corner` starts at 0.
    pub fn next_holder(&mut self, spot: &Spot, corner: &mut u8) -> Option<Held> {
        let nodal =
            (0..self.domain.axes).fold(0, |nodal, axis| nodal | u8::from(spot.at[axis] & 1 == 0) << axis);
        while *corner <= nodal {
            let below = *corner;
            *corner = if below == nodal { u8::MAX } else { below.wrapping_sub(nodal) & nodal };
            let shift: PerAxis<i64> =
                from_fn(|axis| i64::from(nodal >> axis & 1) - 2 * i64::from(below >> axis & 1));
            let mut cell = Spot { at: from_fn(|axis| spot.at[axis] + shift[axis]), ..*spot };
            if nodal != 0 {
                self.wrap(&mut cell);
            }
            if let Some(tile) = self.tile_at(&cell) {
                return Some(Held {
                    tile,
                    spot: Spot { at: from_fn(|axis| cell.at[axis] - shift[axis]), ..cell },
                });
            }
        }
        None
    }

    /// The tile that a wrapped `spot` is read from.
    #[inline]
    pub fn holder(&mut self, spot: &Spot) -> Option<Held> {
        self.next_holder(spot, &mut 0)
    }

    /// By panel, and then in memory order.
    pub fn compare(&mut self, one: &Spot, other: &Spot) -> Ordering {
        let mut axes = (0..self.domain.axes).rev();
        one.panel.cmp(&other.panel).then_with(|| {
            axes.find_map(|axis| Some(self.compare_along(axis, one, other)).filter(|order| order.is_ne()))
                .unwrap_or(Ordering::Equal)
        })
    }

    fn compare_along(&mut self, axis: usize, one: &Spot, other: &Spot) -> Ordering {
        let order = one.at[axis].cmp(&other.at[axis]);
        if (one.driver[axis], one.step[axis]) != (other.driver[axis], other.step[axis]) {
            // Each may move as far as the middle, which one of the two leaves to the other.
            let (low, high) = if order.is_lt() { (one, other) } else { (other, one) };
            let middle = (low.at[axis] + high.at[axis]) >> 1;
            let [low_ends, high_ends] =
                if order.is_eq() { [[middle; 2]; 2] } else { [[i64::MIN, middle], [middle + 1, i64::MAX]] };
            self.keep(low, axis, low_ends[0], low_ends[1]);
            self.keep(high, axis, high_ends[0], high_ends[1]);
        }
        order
    }
}
