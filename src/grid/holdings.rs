//! Which ranks hold the points of some boxes, and telling them so.

use super::directory::{self, add_letter, Letters};
use super::tile_list::TileList;
use super::{Grid, TILES};
use crate::error::Result;
use crate::irregular::Irregular;
use crate::plan::grid::{Line, Seating};
use crate::plan::tiles::{Cuboid, Cutout, Domain, PerAxis, Piece, Placed, Tree, AXES};
use crate::size;
use std::array::from_fn;

/// The tiles of one field on all ranks.
pub struct Holdings<'a> {
    domain: Domain,
    nodal: PerAxis<bool>,
    tiling: Tiling<'a>,
}

enum Tiling<'a> {
    List(&'a TileList),
    Lattice(Box<Lattice<'a>>),
}

/// One tile for each rank on each of some panels. A tile's number is its panel.
pub struct Lattice<'a> {
    /// In memory order.
    pub lines: Vec<&'a Line>,
    pub seating: &'a Seating,
    /// The seat of a panel's first tile, if it has any.
    pub first_seat: Box<dyn Fn(usize) -> Option<usize> + 'a>,
    /// Further cells before and after those of each line, and how many of them the tiles next to them hold.
    pub margins: PerAxis<[usize; 2]>,
    pub held_margins: PerAxis<[usize; 2]>,
}

impl Lattice<'_> {
    fn add_meeting(&self, cells: &Cuboid, found: &mut Vec<Placed>) -> Result<()> {
        let Some(first_seat) = (self.first_seat)(cells.panel() as usize) else { return Ok(()) };
        let spans: PerAxis<_> = from_fn(|axis| {
            let Some(Line { cuts, .. }) = self.lines.get(axis) else { return 0..1 };
            let owner = |cell: i64| {
                cuts.owner((cell as usize).saturating_sub(self.margins[axis][0]).min(cuts.cells() - 1))
            };
            owner(cells.begin[axis])..owner(cells.end[axis] - 1) + 1
        });
        'tiles: for mut number in 0..spans.iter().map(ExactSizeIterator::len).product() {
            let (mut tile, mut seat) = (Cuboid::new(cells.panel(), []), first_seat);
            for (axis, (line, span)) in self.lines.iter().zip(&spans).enumerate() {
                let position = span.start + number % span.len();
                let (range, [low, high]) = (line.cuts.range(position), self.held_margins[axis]);
                if range.is_empty() {
                    continue 'tiles;
                }
                tile.begin[axis] =
                    (self.margins[axis][0] + range.start - if range.start == 0 { low } else { 0 }) as i64;
                tile.end[axis] = (self.margins[axis][0]
                    + range.end
                    + if range.end == line.cuts.cells() { high } else { 0 })
                    as i64;
                (seat, number) = (seat + position * line.rank_stride, number / span.len());
            }
            size::push(
                TILES,
                found,
                Placed { cells: tile, rank: self.seating.rank(seat) as u32, number: cells.panel() as u32 },
            )?;
        }
        Ok(())
    }
}

impl Grid {
    /// Those of a field that is `nodal` along some axes. The axes that wrap need not be the grid's periodic ones.
    pub(crate) fn holdings(&self, nodal: PerAxis<bool>, wraps: PerAxis<bool>) -> Result<Holdings<'_>> {
        let lines: Vec<_> = (0..self.0.lines.len()).map(|axis| &self.0.lines[self.inward(axis)]).collect();
        let axes: Vec<_> = lines.iter().map(|line| line.cuts.cells()).zip(wraps).collect();
        let (first_seat, (margins, held_margins)) =
            (Box::new(|panel| (panel == 0).then_some(0)), Default::default());
        let tiling = match &self.0.list {
            Some(list) => Tiling::List(list),
            None => Tiling::Lattice(Box::new(Lattice {
                lines,
                seating: &self.0.seating,
                first_seat,
                margins,
                held_margins,
            })),
        };
        Ok(Holdings { domain: Domain::new(&axes, false, &[])?, nodal, tiling })
    }

    /// In memory order.
    pub(crate) fn periodic(&self) -> PerAxis<bool> {
        from_fn(|axis| axis < self.0.lines.len() && self.0.lines[self.inward(axis)].periodic)
    }
}

impl<'a> Holdings<'a> {
    /// No axis wraps.
    pub fn of(lattice: Lattice<'a>) -> Result<Self> {
        let cells = |(line, [low, high]): (&&Line, [usize; 2])| (low + line.cuts.cells() + high, false);
        let axes: Vec<_> = lattice.lines.iter().zip(lattice.margins).map(cells).collect();
        let nodal = from_fn(|axis| lattice.lines.get(axis).is_some_and(|line| line.nodal));
        Ok(Self {
            domain: Domain::new(&axes, false, &[])?,
            nodal,
            tiling: Tiling::Lattice(Box::new(lattice)),
        })
    }

    /// Along each axis of a panel.
    pub fn points(&self) -> PerAxis<usize> {
        from_fn(|axis| self.domain.cells[axis] as usize + usize::from(self.nodal[axis]))
    }

    /// Collective. Lets `cut` make pieces of the tiles that lie within `reach` of some `boxes`. Returns them, and those
    /// that other ranks have made of this one's tiles. The inner error has yet to be made known.
    pub(super) fn pieces(
        &self,
        (office, action): (&mut Irregular, &'static str),
        (boxes, reach): (Result<impl Iterator<Item = Cuboid>>, PerAxis<i64>),
        cut: impl FnOnce(&mut Cutout) -> Result<()>,
    ) -> Result<Result<Vec<Piece>>> {
        let ask = |visit: &mut dyn FnMut(Cuboid) -> Result<()>| {
            boxes?.try_for_each(|cells| self.domain.each_near(&cells, &reach, &mut *visit))
        };
        let near = match &self.tiling {
            Tiling::List(list) => list.directory.tiles_meeting(action, true, ask)?,
            Tiling::Lattice(lattice) => {
                let mut found = Vec::new();
                ask(&mut |cells| lattice.add_meeting(&cells, &mut found))
                    .map(|()| directory::without_repeats(found))
            }
        };
        let (rank, mut pieces) = (office.context().rank() as u32, Vec::new());
        let letters = near.and_then(Tree::new).and_then(|tiles| {
            let (mut cutout, mut letters) =
                (Cutout::new(&self.domain, self.nodal, &tiles), Letters::default());
            cut(&mut cutout)?;
            pieces = cutout.pieces;
            for piece in &pieces {
                let mut others = piece.corners.iter().filter(|corner| corner.rank != rank);
                others.try_for_each(|other| add_letter(&mut letters, other.rank as usize, *piece))?;
            }
            Ok(letters)
        });
        Ok(directory::post(office, action, letters)?.and_then(|arrived| {
            size::reserve(TILES, &mut pieces, arrived.len())?;
            pieces.extend(arrived);
            Ok(pieces)
        }))
    }
}

/// Each axis stays where it is.
pub(super) fn unturned() -> PerAxis<u8> {
    from_fn::<_, AXES, _>(|axis| axis as u8)
}
