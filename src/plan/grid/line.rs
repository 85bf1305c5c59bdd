//! Where the points of a tile come from, along one axis. A grid's plan is the product of these answers.

use super::{Cuts, MAX_HALO};
use crate::error::{ensure, Result};
use crate::size;
use std::rc::Rc;

/// What the ghosts beyond a wall hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum WallRule {
    /// What the nearest tile has in its own wall ghosts.
    #[default]
    Leave,
    /// The bytes of one element.
    Constant(Rc<Vec<u8>>),
    Repeat,
    Mirror {
        odd: bool,
        /// The last point is the mirror and is not repeated.
        about_point: bool,
        /// It negates the vectors' components along its axis.
        slips: bool,
    },
}

/// One axis of one field. Pairs are low side, high side.
#[derive(Clone, Debug)]
pub struct Line {
    pub cuts: Cuts,
    pub periodic: bool,
    /// How much the rank grows from one tile to the next.
    pub rank_stride: usize,
    /// The ghosts that arrays have room for.
    pub halo: [usize; 2],
    /// A tile of n cells holds n + 1 points, and shares its ends with its neighbours.
    pub nodal: bool,
    pub walls: [WallRule; 2],
}

/// Consecutive points of a tile's array with one origin. Positions count from the first ghost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub to: usize,
    pub len: usize,
    pub origin: Origin,
    pub negated: bool,
    /// Slip walls have negated the components along the axis.
    pub flipped: bool,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// `step` is 1, or -1 in a mirror, or 0 where an edge is repeated.
    Tile { tile: usize, from: usize, step: isize },
    /// The constant of the wall on this side.
    Constant { side: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Own,
    /// A ghost, or a shared end, of a point of the domain.
    Ghost,
    BeyondWall,
}

impl Line {
    /// An axis between walls that are left alone, with its values at cell centres.
    pub fn plain(cuts: Cuts, rank_stride: usize, halo: [usize; 2]) -> Self {
        Self { cuts, periodic: false, rank_stride, halo, nodal: false, walls: Default::default() }
    }

    /// An axis that every rank holds whole.
    pub fn unsplit(cells: usize) -> Self {
        Self::plain(Cuts::Even { cells, tiles: 1 }, 1, [0, 0])
    }

    pub fn check(&self) -> Result<()> {
        let points = self.cuts.cells() + usize::from(self.nodal);
        for (side, halo) in self.halo.into_iter().enumerate() {
            ensure!(halo <= MAX_HALO, Argument, "a halo is {halo} wide, above the limit of {MAX_HALO}");
            if let (WallRule::Mirror { about_point, .. }, WallRule::Leave) =
                (&self.walls[side], &self.walls[1 - side])
            {
                let fits = self.periodic
                    || halo + usize::from(*about_point) <= points
                    || (*about_point && points == 1);
                ensure!(
                    fits,
                    Argument,
                    "a mirror {halo} deep reaches past all {points} points to a wall that has no fill"
                );
            }
        }
        Ok(())
    }

    pub fn tile_of(&self, rank: usize) -> usize {
        rank / self.rank_stride % self.cuts.tiles()
    }

    /// The points that `tile` holds, without ghosts.
    pub fn points(&self, tile: usize) -> usize {
        match self.cuts.range(tile).len() {
            0 => 0,
            cells => cells + usize::from(self.nodal),
        }
    }

    /// The length of `tile`'s array. An empty tile has no ghosts either.
    pub fn extent(&self, tile: usize) -> usize {
        match self.points(tile) {
            0 => 0,
            points => self.halo[0] + points + self.halo[1],
        }
    }

    /// The origins of `tile`'s own points and of `width` ghosts on either side, in ascending order.
    pub fn halo_spans(&self, tile: usize, width: [usize; 2]) -> Result<Vec<Span>> {
        let (start, points) = (self.cuts.range(tile).start as isize, self.points(tile));
        let mut spans = Vec::new();
        if points == 0 {
            return Ok(spans);
        }
        let own = self.halo[0]..self.halo[0] + points;
        let mut to = own.start - width[0];
        while to < own.end + width[1] {
            let span = if to == own.start {
                Self::unmoved(tile, to, points)
            } else {
                let end = if to < own.start { own.start } else { own.end + width[1] };
                self.ghost_span(to, start + to as isize - own.start as isize, end - to)
            };
            to += span.len;
            size::push("the boxes of a plan", &mut spans, span)?;
        }
        Ok(spans)
    }

    fn unmoved(tile: usize, to: usize, len: usize) -> Span {
        Span {
            to,
            len,
            origin: Origin::Tile { tile, from: to, step: 1 },
            negated: false,
            flipped: false,
            place: Place::Own,
        }
    }

    /// The longest span of at most `len` ghosts, the first of which stands for global point `point`.
    fn ghost_span(&self, to: usize, mut point: isize, mut len: usize) -> Span {
        let cells = self.cuts.cells() as isize;
        let last = cells - isize::from(!self.nodal);
        let (mut step, mut negated, mut flipped, mut place) = (1, false, false, Place::Ghost);
        if self.periodic {
            point = point.rem_euclid(cells);
        }
        while !(0..=last).contains(&point) {
            place = Place::BeyondWall;
            let (side, edge, outward) = if point < 0 { (0, 0, -1) } else { (1, last, 1) };
            if step == -outward {
                len = len.min(point.abs_diff(edge));
            }
            match self.walls[side] {
                WallRule::Leave => break,
                WallRule::Constant(_) => {
                    return Span { to, len, origin: Origin::Constant { side }, negated, flipped, place }
                }
                WallRule::Repeat => (point, step) = (edge, 0),
                WallRule::Mirror { odd, about_point, slips } => {
                    (negated, flipped) = (negated ^ odd, flipped ^ slips);
                    (point, step) = match about_point {
                        true if last == 0 => (edge, 0),
                        true => (2 * edge - point, -step),
                        false => (2 * edge + outward - point, -step),
                    };
                }
            }
        }
        let tile = self.cuts.owner(point.clamp(0, cells - 1) as usize);
        let range = self.cuts.range(tile);
        let offset = point - range.start as isize;
        if (0..=last).contains(&point) {
            let end =
                if range.end as isize == cells && !self.periodic { last + 1 } else { range.end as isize };
            match step {
                1 => len = len.min((end - point) as usize),
                -1 => len = len.min(offset as usize + 1),
                _ => {}
            }
        }
        let from = (self.halo[0] as isize + offset) as usize;
        Span { to, len, origin: Origin::Tile { tile, from, step }, negated, flipped, place }
    }

    /// `tile`'s own points, with every holder of a shared end: first the tile below it, then the one
    /// above it, which is the owner. With `owner_only`, just the owner.
    pub fn shared_spans(&self, tile: usize, owner_only: bool) -> Vec<Span> {
        let (range, points, first) = (self.cuts.range(tile), self.points(tile), self.halo[0]);
        let cells = self.cuts.cells();
        let shared = |at_wall: bool| usize::from(self.nodal && points > 0 && (self.periodic || !at_wall));
        let (low, high) = (shared(range.start == 0), shared(range.end == cells));
        let holders = |to: usize, point: usize| {
            let (below, above) =
                (self.cuts.owner((point + cells - 1) % cells), self.cuts.owner(point % cells));
            [(below, first + self.points(below) - 1), (above, first)]
                .into_iter()
                .skip(usize::from(owner_only))
                .map(move |(tile, from)| Span {
                    origin: Origin::Tile { tile, from, step: 1 },
                    place: Place::Ghost,
                    ..Self::unmoved(tile, to, 1)
                })
        };
        let mut spans = Vec::new();
        if low == 1 {
            spans.extend(holders(first, range.start));
        }
        if points > low + high {
            spans.push(Self::unmoved(tile, first + low, points - low - high));
        }
        if high == 1 {
            spans.extend(holders(first + points - 1, range.end));
        }
        spans
    }

    /// The tiles that have a cell within `reach` of `tile`, in ascending order. Only they can need its points.
    pub fn tiles_near(&self, tile: usize, reach: usize) -> Result<Vec<usize>> {
        let (range, cells) = (self.cuts.range(tile), self.cuts.cells() as isize);
        let mut tiles = Vec::new();
        if range.is_empty() {
            return Ok(tiles);
        }
        let (mut cell, mut end) = (range.start as isize - reach as isize, (range.end + reach) as isize);
        if !self.periodic || end - cell > cells {
            (cell, end) = if self.periodic { (0, cells) } else { (cell.max(0), end.min(cells)) };
        }
        while cell < end {
            let wrapped = cell.rem_euclid(cells) as usize;
            let owner = self.cuts.owner(wrapped);
            size::push("the neighbours", &mut tiles, owner)?;
            cell += (self.cuts.range(owner).end - wrapped) as isize;
        }
        tiles.sort_unstable();
        tiles.dedup();
        Ok(tiles)
    }
}

/// Joins spans that continue one another, so that an edge and its corners travel as one box.
pub fn join(mut spans: Vec<Span>) -> Vec<Span> {
    spans.dedup_by(|next, last| {
        let continued = match last.origin {
            Origin::Tile { tile, from, step: 1 } => Origin::Tile { tile, from: from + last.len, step: 1 },
            _ => return false,
        };
        let joins = next.origin == continued
            && (next.negated, next.flipped) == (last.negated, last.flipped)
            && next.to == last.to + last.len;
        last.len += if joins { next.len } else { 0 };
        joins
    });
    spans
}
