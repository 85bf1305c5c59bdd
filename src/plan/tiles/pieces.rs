//! Plans between two tilings of the same cells.

use super::probe::{Probe, Spot};
use super::rules::slabs;
use super::tables::{End, Tables, LOOPS};
use super::{Cuboid, Domain, Format, PerAxis, Placed, Spacing, Tree, AXES, LINKS};
use crate::element::{Element, Scalar, Value};
use crate::error::Result;
use crate::plan::patches::{Extras, FROM, TO};
use crate::plan::Plan;
use crate::size;
use bytemuck::{Pod, Zeroable};
use std::array::from_fn;
use std::ops::Range;

/// In place of a source's tile.
const HOLE: u32 = u32::MAX;

/// Where a piece starts in a tile, by the axes of that.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Corner {
    pub rank: u32,
    pub tile: u32,
    /// It counts from the first own point.
    first: PerAxis<i64>,
    pub cells: PerAxis<i64>,
}

/// A box that one tile has and another needs.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Piece {
    pub corners: [Corner; 2],
    /// By the axes of the target.
    len: PerAxis<i64>,
    batch: [usize; 2],
}

impl Value for Piece {
    const SCALAR: Scalar = Scalar::Byte;
}

impl Piece {
    pub fn elements(&self) -> usize {
        self.len.iter().product::<i64>() as usize * (self.batch[1] - self.batch[0])
    }

    pub fn is_hole(&self) -> bool {
        self.corners[FROM].tile == HOLE
    }
}

impl Corner {
    fn of(tile: &Placed, first: PerAxis<i64>) -> Self {
        Self { rank: tile.rank, tile: tile.number, first, cells: tile.cells.extents() }
    }
}

/// Cuts boxes into the pieces that some tiles hold.
pub struct Cutout<'a> {
    probe: Probe<'a>,
    nodal: PerAxis<bool>,
    pub pieces: Vec<Piece>,
}

impl<'a> Cutout<'a> {
    /// The `domain` has no seams.
    pub fn new(domain: &'a Domain, nodal: PerAxis<bool>, tiles: &'a Tree) -> Self {
        Self { probe: Probe::new(domain, tiles), nodal, pieces: Vec::new() }
    }

    /// Fills the own points of a field's `tile`, and its ghosts within the domain if it is told which axes are
    /// `periodic`. `axes` has for each axis of the field that of the holders.
    pub fn fill_tile(
        &mut self,
        tile: &Placed,
        format: &Format,
        axes: &PerAxis<u8>,
        periodic: Option<&PerAxis<bool>>,
    ) -> Result<()> {
        let points = format.points(tile.cells.extents());
        let halo = format.halo.map(|halo| if periodic.is_some() && !format.star { halo } else { [0, 0] });
        let whole = [halo.map(|halo| -halo[0]), from_fn(|axis| halo[axis][0] + points[axis] + halo[axis][1])];
        let faces = slabs(format, points).filter(|_| periodic.is_some() && format.star);
        for [mut first, mut len] in [whole].into_iter().chain(faces) {
            for axis in (0..format.axes).filter(|&axis| periodic.is_some_and(|periodic| !periodic[axis])) {
                let (begin, cells) =
                    (tile.cells.begin[axis], self.probe.domain.cells[usize::from(axes[axis])]);
                let end = (first[axis] + len[axis]).min(cells + i64::from(format.nodal[axis]) - begin);
                first[axis] = first[axis].max(-begin);
                len[axis] = end - first[axis];
            }
            self.fill(tile, [first, len], axes, 0..format.batch)?;
        }
        Ok(())
    }

    /// Fills `len` points of `target` from `first` on. A shared point comes from the tile that starts there.
    pub fn fill(
        &mut self,
        target: &Placed,
        [first, len]: [PerAxis<i64>; 2],
        axes: &PerAxis<u8>,
        batch: Range<usize>,
    ) -> Result<()> {
        self.probe.cover([first, len], |probe, first| {
            let mut spot = Spot::new(target.cells.panel(), [0; AXES]);
            for (at, axis) in axes.iter().map(|&axis| usize::from(axis)).enumerate() {
                spot.at[axis] = 2 * (target.cells.begin[at] + first[at]) + i64::from(!self.nodal[axis]);
                spot.driver[axis] = at as u8;
            }
            probe.wrap(&mut spot);
            let source =
                probe.holder(&spot).map_or(Corner { tile: HOLE, ..Corner::of(target, first) }, |held| {
                    let tile = &probe.tiles.tiles()[held.tile];
                    Corner::of(tile, from_fn(|axis| (held.spot.at[axis] >> 1) - tile.cells.begin[axis]))
                });
            let corners = [source, Corner::of(target, first)];
            size::push(
                LINKS,
                &mut self.pieces,
                Piece { corners, len: probe.len, batch: [batch.start, batch.end] },
            )
        })
    }

    /// Gives the points of `source` to all their holders.
    pub fn spread(&mut self, source: &Placed, batch: Range<usize>) -> Result<()> {
        let (points, mut cells, mut outcome) = (&source.cells, source.cells, Ok(()));
        (0..AXES).for_each(|axis| cells.begin[axis] -= i64::from(self.nodal[axis]));
        self.probe.tiles.each_meeting(&cells, |at| {
            let tile = &self.probe.tiles.tiles()[at];
            let first: PerAxis<_> = from_fn(|axis| points.begin[axis].max(tile.cells.begin[axis]));
            let end = |axis: usize| points.end[axis].min(tile.cells.end[axis] + i64::from(self.nodal[axis]));
            let corners = [source, tile]
                .map(|tile| Corner::of(tile, from_fn(|axis| first[axis] - tile.cells.begin[axis])));
            let piece = Piece {
                corners,
                len: from_fn(|axis| end(axis) - first[axis]),
                batch: [batch.start, batch.end],
            };
            outcome = outcome.clone().and(size::push(LINKS, &mut self.pieces, piece));
        });
        outcome
    }
}

/// How a rank's pieces travel.
pub struct Carriage<'a> {
    pub rank: usize,
    pub element: Element,
    /// For each axis of the targets, that of the sources.
    pub axes: PerAxis<u8>,
    /// How many arrays each tile has, and the call.
    pub slots: usize,
    pub arrays: usize,
    /// Without it, what lies over holes is left alone.
    pub hole: Option<&'a [u8]>,
    /// The spacing of other ranks' arrays is known too.
    pub is_direct: bool,
}

impl Carriage<'_> {
    /// `spacing` is that of a slot, at one end of a piece.
    pub fn plan<'a>(
        &self,
        pieces: impl Iterator<Item = &'a Piece> + Clone,
        spacing: impl Fn(usize, usize, &Corner) -> Spacing,
    ) -> Result<Plan> {
        let mut tables = Tables::new(self.rank, self.is_direct);
        for slot in 0..self.slots {
            for piece in pieces.clone().filter(|piece| self.hole.is_some() || !piece.is_hole()) {
                let [from, to] = [FROM, TO].map(|end| {
                    let (corner, rank) = (&piece.corners[end], piece.corners[end].rank as usize);
                    if corner.tile == HOLE || (rank != self.rank && !self.is_direct) {
                        return End::constant(rank, self.arrays, 0);
                    }
                    spacing(slot, end, corner).end(rank, piece.batch[0], |at| {
                        let axis = if end == FROM { self.axes[at].into() } else { at };
                        (axis, corner.first[axis], 1)
                    })
                });
                let mut counts = [self.element.size(); LOOPS];
                counts[1..=AXES].copy_from_slice(&piece.len.map(|len| len as usize));
                counts[LOOPS - 1] = piece.batch[1] - piece.batch[0];
                tables.add(self.element.scalar(), [&from, &to], &counts, false)?;
            }
            tables.next_slot();
        }
        let constants = size::copied("the hole", self.hole.unwrap_or_default())?;
        tables.finish(Extras { arrays: self.arrays, constants, only_lends: true, ..Extras::default() })
    }
}

impl Cuboid {
    /// The same cells, with each axis moved to the one that `axes` has for it.
    pub fn turned(&self, axes: &PerAxis<u8>) -> Self {
        let mut turned = *self;
        for (at, axis) in axes.iter().map(|&axis| usize::from(axis)).enumerate() {
            (turned.begin[axis], turned.end[axis]) = (self.begin[at], self.end[at]);
        }
        turned
    }
}
