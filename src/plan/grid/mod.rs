//! Plans for N-dimensional grids with one tile per rank.
//!
//! A ghost comes from the rank whose tile holds it or, beyond a wall, from the wall ghosts of the rank
//! whose tile is nearest. If that is the very same cell, it is left alone. Each axis answers this by
//! itself, and every combination of answers is one box.

mod line;
mod links;
#[cfg(test)]
mod scale;
mod seating;
mod shape;
#[cfg(test)]
mod tests;
mod twins;

pub use super::cuts::{Abridged, Cuts};
pub use line::{Line, WallRule};
pub use seating::Seating;
pub use shape::choose_tiles;

use super::{entry_for, Block, Dim, Direct, Fill, FillValue, Peer, Plan, Selection};
use crate::error::{ensure, Result};
use crate::size;
use line::{Origin, Place, Span};
use twins::Twins;

/// The widest halo on one side of one axis.
pub const MAX_HALO: usize = 1 << 16;

/// The most boxes that one rank may send or receive for one field.
pub const MAX_BOXES: usize = 1 << 20;

const BOXES: &str = "the boxes of a plan";

/// One field as one rank sees it. Axes are in memory order, innermost first.
#[derive(Clone, Debug)]
pub struct Layout {
    pub lines: Vec<Line>,
    /// Its seat, if the grid has a seating. Plans name the real ranks.
    pub rank: usize,
    pub seating: Seating,
    /// The distance between neighbours along each axis, in elements.
    pub strides: Vec<usize>,
    /// No rank pads its array, so each knows where the others keep their cells.
    pub dense_everywhere: bool,
}

/// What a plan moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Fills ghosts, at most `width` deep. `star` leaves out edges and corners.
    Halo { width: usize, star: bool },
    /// The same without the ghosts beyond walls, which have no owner to go back to.
    OwnedHalo { width: usize, star: bool },
    /// Brings each shared point the values of all its holders, its own included.
    AllHolders,
    /// Brings each shared point its owner's value.
    Owner,
}

/// A span together with the tile that receives it.
type Delivery = (usize, Span);

impl Layout {
    /// The layout of arrays without padding.
    pub fn dense(lines: Vec<Line>, rank: usize) -> Result<Self> {
        lines.iter().try_for_each(Line::check)?;
        let extents: Vec<_> = lines.iter().map(|line| line.extent(line.tile_of(rank)).max(1)).collect();
        size::product("a tile with its halo", &extents)?;
        Ok(Self {
            strides: dense_strides(&lines, rank),
            lines,
            rank,
            seating: Seating::default(),
            dense_everywhere: true,
        })
    }

    /// The elements from the first to the last cell of this rank's array.
    pub fn len(&self) -> usize {
        let last = |(line, stride): (&Line, &usize)| {
            Some(line.extent(line.tile_of(self.rank)).checked_sub(1)? * stride)
        };
        self.lines.iter().zip(&self.strides).map(last).sum::<Option<usize>>().map_or(0, |last| last + 1)
    }

    /// Builds this rank's plan, in time and memory that depend on its neighbours alone.
    pub fn plan(&self, pattern: Pattern) -> Result<Plan> {
        // A periodic axis that is not cut would split each face into three. Once the rank has wrapped it,
        // its ghosts can travel with the faces, as those beyond a wall do.
        let wraps_alone = |line: &Line| line.periodic && line.cuts.tiles() == 1 && line.halo != [0, 0];
        let relays =
            matches!(pattern, Pattern::Halo { star: false, .. }) && self.lines.iter().any(wraps_alone);
        let mut plan = Plan { relays, ..Plan::default() };
        self.add_boxes(pattern, |rank| !relays || rank == self.rank, Some(&mut plan.fills), &mut plan.peers)?;
        if relays {
            let mut walled = self.clone();
            for line in walled.lines.iter_mut().filter(|line| wraps_alone(line)) {
                (line.periodic, line.walls) = (false, Default::default());
            }
            walled.add_boxes(pattern, |rank| rank != self.rank, None, &mut plan.peers)?;
        }
        for direct in plan.peers.iter_mut().filter_map(|peer| peer.direct.as_mut()) {
            Block::pair_up(&mut direct.pull);
            Block::pair_up(&mut direct.push);
        }
        Ok(self.seating.apply(plan))
    }

    /// Adds the transfers with the `wanted` ranks, in which every cell comes straight from where it is computed.
    fn add_boxes(
        &self,
        pattern: Pattern,
        wanted: impl Fn(usize) -> bool,
        mut fills: Option<&mut Vec<Fill>>,
        peers: &mut Vec<Peer>,
    ) -> Result<()> {
        let [incoming, outgoing] = self.deliveries(pattern)?;
        let [mut arrivals, mut departures] = <[Twins; 2]>::default();
        each_box(&incoming, pattern, |sides| {
            fills.as_mut().map_or(Ok(()), |fills| self.add_fills(sides, fills))?;
            self.add_transfer(sides, pattern, (true, &mut arrivals), &wanted, peers)
        })?;
        each_box(&outgoing, pattern, |sides| {
            self.add_transfer(sides, pattern, (false, &mut departures), &wanted, peers)
        })
    }

    /// For each axis, the spans that come to this rank's tile, and those that leave it.
    fn deliveries(&self, pattern: Pattern) -> Result<[Vec<Vec<Delivery>>; 2]> {
        let (mut incoming, mut outgoing) = (Vec::new(), Vec::new());
        for line in &self.lines {
            let mine = line.tile_of(self.rank);
            incoming
                .push(size::collect(BOXES, pattern.spans(line, mine)?.into_iter().map(|span| (mine, span)))?);
            let mut from_me = Vec::new();
            for near in line.tiles_near(mine, line.halo[0].max(line.halo[1]) + 2)? {
                for span in pattern.spans(line, near)? {
                    if matches!(span.origin, Origin::Tile { tile, .. } if tile == mine) {
                        size::push(BOXES, &mut from_me, (near, span))?;
                    }
                }
            }
            outgoing.push(from_me);
        }
        Ok([incoming, outgoing])
    }

    /// Fills act axis by axis, so where two walls meet, the outer axis has the last word.
    fn add_fills(&self, sides: &[Delivery], fills: &mut Vec<Fill>) -> Result<()> {
        for (line, (_, span)) in self.lines.iter().zip(sides) {
            let constant = match span.origin {
                Origin::Constant { side } => Some(&line.walls[side]),
                Origin::Tile { .. } => None,
            };
            let mut add = |value| {
                let mut cells = Selection::default();
                self.push_target(sides, &mut cells)?;
                size::push(BOXES, fills, Fill { array: 0, cells, value })
            };
            if let Some(WallRule::Constant(bytes)) = constant {
                add(FillValue::Constant(bytes.clone()))?;
            }
            if span.negated {
                add(FillValue::Negated)?;
            }
        }
        Ok(())
    }

    fn push_target(&self, sides: &[Delivery], selection: &mut Selection) -> Result<()> {
        let axes = || sides.iter().zip(&self.strides);
        let start = axes().map(|((_, span), stride)| span.to * stride).sum();
        selection.push_box(start, axes().map(|((_, span), &stride)| (span.len, stride as isize)))
    }

    fn add_transfer(
        &self,
        sides: &[Delivery],
        pattern: Pattern,
        (incoming, twins): (bool, &mut Twins),
        wanted: impl Fn(usize) -> bool,
        peers: &mut Vec<Peer>,
    ) -> Result<()> {
        let (mut sender, mut receiver, mut moves) = (0, 0, false);
        let mut origins = Vec::with_capacity(sides.len());
        for (line, &(to_tile, span)) in self.lines.iter().zip(sides) {
            let Origin::Tile { tile, from, step } = span.origin else { return Ok(()) };
            sender += tile * line.rank_stride;
            receiver += to_tile * line.rank_stride;
            moves |= tile != to_tile || from != span.to;
            origins.push((from, step));
        }
        let rank = if incoming { sender } else { receiver };
        if !wanted(rank) || (!moves && pattern != Pattern::AllHolders) {
            return Ok(());
        }
        let knows_layout = self.dense_everywhere || rank == self.rank;
        let peer =
            entry_for(peers, Peer { rank, direct: knows_layout.then(Direct::default), ..Peer::default() })?;

        let strides_of =
            |rank| if rank == self.rank { self.strides.clone() } else { dense_strides(&self.lines, rank) };
        let (from_strides, to_strides) = (strides_of(sender), strides_of(receiver));
        let from = origins.iter().zip(&from_strides).map(|((from, _), stride)| from * stride).sum();
        let to = sides.iter().zip(&to_strides).map(|((_, span), stride)| span.to * stride).sum();
        let loops = (0..sides.len()).map(|axis| Dim {
            count: sides[axis].1.len,
            from: origins[axis].1 * from_strides[axis] as isize,
            to: to_strides[axis] as isize,
        });
        let (selection, start) = if incoming { (&mut peer.receive, to) } else { (&mut peer.send, from) };
        let axes = loops.clone().map(|dim| (dim.count, if incoming { dim.to } else { dim.from }));
        twins.push_box(rank, sides, start, axes.collect(), selection)?;
        if let Some(direct) = &mut peer.direct {
            let block = Block::new(from, to, loops);
            direct.rows += block.rows();
            size::push(BOXES, if incoming { &mut direct.pull } else { &mut direct.push }, block)?;
        }
        Ok(())
    }
}

impl Pattern {
    fn spans(self, line: &Line, tile: usize) -> Result<Vec<Span>> {
        Ok(match self {
            Self::Halo { width, star } | Self::OwnedHalo { width, star } => {
                let mut spans = line.halo_spans(tile, line.halo.map(|halo| halo.min(width)))?;
                if matches!(self, Self::OwnedHalo { .. }) {
                    spans.retain(|span| span.place != Place::BeyondWall);
                }
                if star {
                    spans
                } else {
                    line::join(spans)
                }
            }
            Self::AllHolders | Self::Owner => line.shared_spans(tile, self == Self::Owner),
        })
    }

    fn covers(self, sides: &[Delivery]) -> bool {
        let outside = sides.iter().filter(|(_, span)| span.place != Place::Own).count();
        match self {
            Self::Halo { star, .. } | Self::OwnedHalo { star, .. } => !star || outside == 1,
            Self::AllHolders | Self::Owner => outside > 0,
        }
    }
}

fn dense_strides(lines: &[Line], rank: usize) -> Vec<usize> {
    let next = |stride: &mut usize, line: &Line| {
        let outer = stride.saturating_mul(line.extent(line.tile_of(rank)).max(1));
        Some(std::mem::replace(stride, outer))
    };
    lines.iter().scan(1, next).collect()
}

/// Visits every combination of one item per axis that `pattern` covers. A sender and its receiver meet their
/// common boxes in the same order, because both lists are parts of one sequence.
fn each_box(
    axes: &[Vec<Delivery>],
    pattern: Pattern,
    mut visit: impl FnMut(&[Delivery]) -> Result<()>,
) -> Result<()> {
    let boxes = axes.iter().fold(1usize, |boxes, axis| boxes.saturating_mul(axis.len()));
    ensure!(
        boxes <= MAX_BOXES,
        Argument,
        "the halo is so much wider than the tiles that it falls into {boxes} boxes, above the limit of {MAX_BOXES}"
    );
    let mut sides = Vec::with_capacity(axes.len());
    for mut number in 0..boxes {
        sides.clear();
        for axis in axes {
            sides.push(axis[number % axis.len()]);
            number /= axis.len();
        }
        if pattern.covers(&sides) {
            visit(&sides)?;
        }
    }
    Ok(())
}
