//! Grids of any boxes, any number of them on a rank.

use super::directory::{self, add_letter, Directory, Letters};
use super::{check_axis_count, check_cells, exchange, Axis, Grid, ACTION, TILES};
use crate::element::{Scalar, Value};
use crate::error::{ensure, error, Result};
use crate::exchange::{Context, Subject};
use crate::plan::grid::{Cuts, Line, Seating};
use crate::plan::tiles::{
    self, Cuboid, Domain, Format, KnownTile, Link, Links, PerAxis, Placed, Seam, Source, Tree, MAX_TILE_CELLS,
};
use crate::size;
use crate::transport::mpi::Fold;
use crate::transport::Room;
use bytemuck::{Pod, Zeroable};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::rc::Rc;

/// The most tiles on one rank.
const MOST_TILES: usize = 1 << 24;

/// A box of global cells. Tiles of different panels touch only through seams.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PanelBox {
    /// Panels count from 0, and each has the grid's axes.
    pub panel: usize,
    /// One range for each axis.
    pub cells: Vec<Range<usize>>,
}

impl PanelBox {
    /// A box from its members.
    pub fn new(panel: usize, cells: impl IntoIterator<Item = Range<usize>>) -> Self {
        Self { panel, cells: cells.into_iter().collect() }
    }
}

/// What a grid from tiles has besides them. Start from the default.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TileOptions {
    /// The first axis varies fastest in memory, as in Fortran. Otherwise the last does, as in C.
    pub fortran_order: bool,
    /// The same on all ranks.
    pub seams: Vec<Seam>,
    /// Tiles may overlap, and the grid has no exchanges of its own.
    pub may_overlap: bool,
}

pub(super) struct TileList {
    pub domain: Rc<Domain>,
    pub panels: usize,
    pub own: Vec<Cuboid>,
    pub directory: Directory,
    pub may_overlap: bool,
}

/// A link on its way to the owner of its source. It names both tiles by their numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Request {
    link: Link,
    to_cells: PerAxis<i32>,
}

impl Value for Request {
    const SCALAR: Scalar = Scalar::Byte;
}

impl Grid {
    /// Collective. A grid from this rank's `tiles`, which may be none. Of `axes` only the cells and the periodicity
    /// count. Cells in no tile are holes.
    pub fn from_tiles(
        context: &Context,
        axes: &[Axis],
        tiles: &[PanelBox],
        options: &TileOptions,
    ) -> Result<Self> {
        let axes: Vec<_> = axes.iter().map(|axis| (axis.cells, axis.periodic)).collect();
        let cuboid = |(number, PanelBox { panel, cells }): (usize, &PanelBox)| {
            ensure!(
                cells.len() == axes.len(),
                Argument,
                "tile {number} has {} axes, but the grid has {}",
                cells.len(),
                axes.len()
            );
            Ok(Cuboid::new(*panel as i64, cells.iter().map(|range| range.start as i64..range.end as i64)))
        };
        let tiles = check_axis_count(axes.len())
            .and_then(|()| size::try_collect(TILES, tiles.iter().enumerate().map(cuboid)));
        Self::create_from_tiles(context, tiles.map(|tiles| (axes, tiles, options)))
    }

    /// Takes each axis's cells and periodicity, and tiles whose axes are in the user's order.
    #[allow(clippy::type_complexity)]
    pub(crate) fn create_from_tiles(
        context: &Context,
        arguments: Result<(Vec<(usize, bool)>, Vec<Cuboid>, &TileOptions)>,
    ) -> Result<Self> {
        let (domain, own, options) = context.agree(ACTION, |terms| {
            let (axes, mut own, options) = arguments?;
            axes.iter().enumerate().try_for_each(|(number, axis)| check_cells(axis.0, number))?;
            terms.same("the number of axes", axes.len());
            terms.same(
                "the options",
                format_args!(
                    "tiles, fortran_order {}, may_overlap {}",
                    options.fortran_order, options.may_overlap
                ),
            );
            terms.same("the cells and periodicity of the axes", format_args!("{axes:?}"));
            let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(&options.seams);
            terms.same("the seams", format_args!("{} with digest {digest:x}", options.seams.len()));
            let domain = Domain::new(&axes, !options.fortran_order, &options.seams)?;
            check_tile_count(own.len())?;
            own.iter_mut().enumerate().try_for_each(|(number, tile)| take_in(&domain, number, tile))?;
            Ok((domain, own, options))
        })?;
        Self::of_tiles(context, (Rc::new(domain), options.fortran_order), own, options.may_overlap)
    }

    /// Collective. From tiles that have been checked, with their axes in memory order.
    pub(super) fn of_tiles(
        context: &Context,
        (domain, fortran_order): (Rc<Domain>, bool),
        own: Vec<Cuboid>,
        may_overlap: bool,
    ) -> Result<Self> {
        let mut highest = [own.iter().map(|tile| -tile.panel()).min().unwrap_or(0)];
        context.agreement().fold(ACTION, &mut highest, Fold::Min)?;
        let directory = Directory::new(context, &domain, &own)?;
        let created = context.create(
            Subject { kind: "grid", describe: exchange::describe, room: Room::Usual },
            |_| {
                domain.check_panels(-highest[0])?;
                let directory = directory?;
                let name = |tile: &Placed| {
                    format!("tile {} of rank {}, {}", tile.number, tile.rank, domain.describe(&tile.cells))
                };
                match Some(&directory.kept).filter(|_| !may_overlap).and_then(Tree::overlap) {
                    Some([one, other]) => {
                        Err(error!(Argument, "tiles overlap: {}, and {}", name(one), name(other)))
                    }
                    None => Ok(directory),
                }
            },
        )?;
        let line = |axis: usize| {
            let cuts = Cuts::Even { cells: domain.cells[axis] as usize, tiles: 1 };
            Line { periodic: domain.periodic[axis], ..Line::plain(cuts, 1, [0, 0]) }
        };
        let lines = (0..domain.axes).map(|axis| line(domain.reorder(axis))).collect();
        let list = TileList {
            domain,
            panels: (1 - highest[0]) as usize,
            own,
            directory: created.value,
            may_overlap,
        };
        Ok(Self::assemble(created.channel, (lines, Seating::default()), Some(list), fortran_order))
    }

    /// This rank's tiles, in order.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = PanelBox> + '_ {
        (0..self.tile_count()).map(|number| {
            let cells = self.cuboid(number);
            let ranges = (0..self.0.lines.len()).map(|axis| cells.range(self.inward(axis)));
            PanelBox::new(
                cells.panel() as usize,
                ranges.map(|range| range.start as usize..range.end as usize),
            )
        })
    }

    /// The cells of one of them, in memory order.
    pub(super) fn cuboid(&self, tile: usize) -> Cuboid {
        let Some(list) = &self.0.list else {
            let (lines, seat) = (&self.0.lines, self.0.seating.seat(self.context().rank()));
            let ranges = (0..lines.len())
                .map(|axis| &lines[self.inward(axis)])
                .map(|line| line.cuts.range(line.tile_of(seat)));
            return Cuboid::new(0, ranges.map(|range| range.start as i64..range.end as i64));
        };
        list.own[tile]
    }

    pub(crate) fn panels(&self) -> usize {
        self.0.list.as_ref().map_or(1, |list| list.panels)
    }

    pub(crate) fn check_apart(&self) -> Result<()> {
        let may_overlap = self.0.list.as_ref().is_some_and(|list| list.may_overlap);
        ensure!(
            !may_overlap,
            Argument,
            "the grid's tiles may overlap, so it can only be the target of transfers"
        );
        Ok(())
    }
}

pub(super) fn check_tile_count(count: usize) -> Result<()> {
    ensure!(count <= MOST_TILES, Argument, "the rank has {count} tiles, above the limit of 2^24");
    Ok(())
}

/// Checks a tile, and puts its axes in memory order.
pub(super) fn take_in(domain: &Domain, number: usize, tile: &mut Cuboid) -> Result<()> {
    let given = *tile;
    *tile = Cuboid::new(given.panel(), (0..domain.axes).map(|axis| given.range(domain.reorder(axis))));
    let name = || format!("tile {number}, {}", domain.describe(tile));
    ensure!(
        (0..=i64::from(i32::MAX)).contains(&tile.panel()),
        Argument,
        "{}: expected a panel from 0 to 2^31 - 1",
        name()
    );
    for axis in 0..domain.axes {
        let (Range { start, end }, cells) = (given.range(axis), domain.cells[domain.reorder(axis)]);
        ensure!(start <= end, Argument, "{}, ends before it begins along axis {axis}", name());
        ensure!(
            start >= 0 && end <= cells,
            Argument,
            "{}, lies outside the {cells} cells of axis {axis}",
            name()
        );
        ensure!(
            end - start <= MAX_TILE_CELLS as i64,
            Argument,
            "{}, is longer than the limit of 2^30 cells",
            name()
        );
    }
    Ok(())
}

fn known(tile: &Placed) -> KnownTile {
    KnownTile {
        rank: tile.rank as usize,
        number: tile.number,
        cells: tile.cells.extents().map(|cells| cells as i32),
    }
}

impl TileList {
    /// Collective. The links of a field. The inner error has yet to be made known.
    pub fn links(&self, action: &'static str, rank: usize, format: &Format) -> Result<Result<Links>> {
        if self.may_overlap {
            return Ok(Ok(Links::default()));
        }
        let (reach, own) = (format.reach(), || directory::placed(&self.own, rank));
        let near = self.directory.tiles_meeting(action, false, |ask| {
            own().try_for_each(|tile| self.domain.each_near(&tile.cells, &reach, &mut *ask))
        })?;
        let (mut links, mut requests) = (Links::default(), Letters::default());
        let linked = near.and_then(|mut near| {
            size::reserve(TILES, &mut near, self.own.len())?;
            near.extend(own());
            let tree = Tree::new(near)?;
            links.list = tiles::links_into(&self.domain, format, &self.own, &tree)?;
            links.tiles = size::collect(
                TILES,
                self.own
                    .iter()
                    .zip(0..)
                    .map(|(&cells, number)| known(&Placed { cells, rank: rank as u32, number })),
            )?;
            name_sources(&mut links, tree.tiles(), rank, &mut requests)
        });
        let office = &mut *self.directory.post.borrow_mut();
        Ok(directory::post(office, action, linked.map(|()| requests))?.and_then(|requests| {
            size::reserve(TILES, &mut links.list, requests.len())?;
            let mut outcome = Ok(());
            office.each_source(|rank, arrivals| {
                let mut add = |Request { link, to_cells }: &Request| {
                    let target = KnownTile { rank, number: link.to_tile, cells: *to_cells };
                    if links.tiles.last() != Some(&target) {
                        size::push(TILES, &mut links.tiles, target)?;
                    }
                    links.list.push(Link { to_tile: links.tiles.len() as u32 - 1, ..*link });
                    Ok(())
                };
                outcome = outcome.clone().and_then(|()| requests[arrivals].iter().try_for_each(&mut add));
            })?;
            outcome.map(|()| links)
        }))
    }
}

/// Makes the links name their sources among their own tiles, in place of the `near` ones, and asks for the others'.
fn name_sources(
    links: &mut Links,
    near: &[Placed],
    rank: usize,
    requests: &mut Letters<Request>,
) -> Result<()> {
    let mut positions =
        size::collect(TILES, near.iter().map(|tile| (tile.rank as usize == rank).then_some(tile.number)))?;
    for link in links.list.iter_mut().filter(|link| link.source() == Source::Tile) {
        let (source, position) = (&near[link.from_tile as usize], &mut positions[link.from_tile as usize]);
        if source.rank as usize != rank {
            let request = Request {
                link: Link { from_tile: source.number, ..*link },
                to_cells: links.tiles[link.to_tile as usize].cells,
            };
            add_letter(requests, source.rank as usize, request)?;
        }
        if position.is_none() {
            size::push(TILES, &mut links.tiles, known(source))?;
        }
        link.from_tile = *position.get_or_insert(links.tiles.len() as u32 - 1);
    }
    Ok(())
}
