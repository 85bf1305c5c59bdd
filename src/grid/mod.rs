//! Structured grids of any dimension: describe the grid, add fields, exchange.

mod balance;
mod directory;
mod exchange;
mod field;
mod field_setup;
mod gather;
mod geometry;
mod holdings;
mod own_tiles;
mod owners;
mod part;
mod patched;
mod porter;
mod slices;
mod storage;
mod tile_list;
mod transfer;

pub(crate) use balance::Scale;
pub use exchange::{GridArray, GridExchange};
pub use field::{Field, Region};
pub use field_setup::{FieldAxis, FieldOptions, FieldSpec, Wall};
pub(crate) use geometry::Geometry;
pub(crate) use holdings::{Holdings, Lattice};
pub use owners::Owner;
pub use part::Part;
pub use patched::Backflow;
pub(crate) use porter::{Porter, Stored};
pub use storage::FieldStorage;
pub use tile_list::{PanelBox, TileOptions};
pub use transfer::{Transfer, TransferOptions};

use crate::diagnosis::Statistics;
use crate::error::{ensure, Result};
use crate::exchange::{Channel, Context, Subject, Terms};
use crate::plan::grid::{choose_tiles, Abridged, Cuts, Line, Seating};
use crate::plan::tiles::Format;
use crate::size;
use crate::transport::Room;
use patched::Plans;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use tile_list::TileList;

/// The most axes of a grid. Fields add their components inside these and their batch outside.
pub const MAX_GRID_AXES: usize = 6;
const _: () = assert!(MAX_GRID_AXES == crate::plan::tiles::AXES);

/// One axis of a grid.
#[derive(Clone, Debug, Default)]
pub struct Axis {
    /// Cells on all ranks together.
    pub cells: usize,
    /// Whether the axis wraps round. Otherwise it ends in walls.
    pub periodic: bool,
    /// How many tiles it is cut into. 0 leaves that to halox.
    pub tiles: usize,
    /// How large they are.
    pub sizes: TileSizes,
}

/// The sizes of an axis's tiles, any of which may be 0.
#[derive(Clone, Debug, Default)]
pub enum TileSizes {
    /// As equal as can be, the larger ones first.
    #[default]
    Even,
    /// One for each tile.
    Listed(Vec<usize>),
    /// Each rank gives the cells of its own tile.
    Own(Range<usize>),
}

/// How a grid's arrays and ranks are ordered.
#[derive(Clone, Copy, Debug, Default)]
pub struct GridOptions {
    /// The first axis varies fastest in memory, as in Fortran. Otherwise the last does, as in C.
    pub fortran_order: bool,
    /// The first axis varies fastest among the ranks. Otherwise the last does, as in MPI's topologies.
    pub first_axis_ranks: bool,
    /// Tile counts and periodicity come from the context's Cartesian communicator. If that has fewer
    /// dimensions than the grid has axes, the axes with one tile are passed over.
    pub cartesian: bool,
}

/// This rank's place along one axis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tile {
    /// Its global cells.
    pub cells: Range<usize>,
    /// Which tile it is.
    pub position: usize,
    /// How many tiles the axis has.
    pub tiles: usize,
}

/// A grid, cut into one tile for each rank or made from a list of tiles. Clones are the same grid, and its fields keep it alive.
#[derive(Clone)]
pub struct Grid(Rc<Shared>);

struct Shared {
    channel: Channel,
    /// In the user's order, without halos. Those of a tile list are not cut.
    lines: Vec<Line>,
    seating: Seating,
    list: Option<TileList>,
    fortran_order: bool,
    fields_made: Cell<usize>,
    /// Those of the live fields, by number.
    formats: RefCell<FxHashMap<usize, Rc<Format>>>,
    patched: Plans,
}

const ACTION: &str = "creating the grid";
const TILES: &str = "the tiles";

impl Grid {
    /// Collective. `axes` are in the order of an array's subscripts.
    pub fn new(context: &Context, axes: &[Axis], options: GridOptions) -> Result<Self> {
        let copy = |axis: &Axis| {
            let sizes = match &axis.sizes {
                TileSizes::Listed(sizes) => TileSizes::Listed(size::copied(TILES, sizes)?),
                other => other.clone(),
            };
            Ok(Axis { sizes, ..*axis })
        };
        Self::create(
            context,
            size::try_collect("the axes", axes.iter().map(copy)).map(|axes| (axes, options)),
        )
    }

    pub(crate) fn create(context: &Context, arguments: Result<(Vec<Axis>, GridOptions)>) -> Result<Self> {
        let (axes, options, own_sizes) = context.agree(ACTION, |terms| {
            let (mut axes, options) = arguments?;
            check_axis_count(axes.len())?;
            complete(context, &mut axes, options)?;
            state_terms(&axes, options, terms);
            let room = |axis: &Axis| {
                size::filled(TILES, i64::MAX, if let TileSizes::Own(_) = axis.sizes { axis.tiles } else { 0 })
            };
            let own_sizes = size::try_collect(TILES, axes.iter().map(room))?;
            Ok((axes, options, own_sizes))
        })?;

        let rank_stride = |number: usize| {
            let faster = if options.first_axis_ranks { &axes[..number] } else { &axes[number + 1..] };
            faster.iter().map(|axis| axis.tiles).product::<usize>()
        };
        let strides: Vec<_> = (0..axes.len()).map(rank_stride).collect();
        let placed = own_tiles::place(context, &axes, &strides, own_sizes)?;
        let line = |(number, axis): (usize, &Axis)| {
            let cuts = match &axis.sizes {
                TileSizes::Even => Cuts::Even { cells: axis.cells, tiles: axis.tiles },
                TileSizes::Listed(sizes) => Cuts::from_sizes(sizes.iter().copied())?,
                TileSizes::Own(_) => Cuts::from_sizes(
                    placed.as_ref().map_err(Clone::clone)?.0[number].iter().map(|&size| size as usize),
                )?,
            };
            let (covered, cells) = (cuts.cells(), axis.cells);
            let fault = own_tiles::fault(covered > cells);
            ensure!(
                covered == cells,
                Argument,
                "axis {number}: {fault}: their sizes add up to {covered}, expected {cells}"
            );
            Ok(Line { periodic: axis.periodic, ..Line::plain(cuts, strides[number], [0, 0]) })
        };
        let lines = axes.iter().enumerate().map(line).collect::<Result<Vec<_>>>();
        let seating = placed.map(|placed| placed.1).unwrap_or_default();
        let room = room_for_faces(lines.clone().unwrap_or_default(), seating.clone(), context.rank());
        let created =
            context.create(Subject { kind: "grid", describe: exchange::describe, room }, |_| lines)?;
        Ok(Self::assemble(created.channel, (created.value, seating), None, options.fortran_order))
    }

    fn assemble(
        channel: Channel,
        (lines, seating): (Vec<Line>, Seating),
        list: Option<TileList>,
        fortran_order: bool,
    ) -> Self {
        let patched = Plans::new(list.is_some());
        Self(Rc::new(Shared {
            channel,
            lines,
            seating,
            list,
            fortran_order,
            fields_made: Cell::new(0),
            formats: RefCell::default(),
            patched,
        }))
    }

    /// The context that the grid was created on.
    pub fn context(&self) -> &Context {
        self.0.channel.context()
    }

    /// This rank's tile, axis by axis. Of a tile list it is the first, as if that were the only one.
    pub fn tile(&self) -> Vec<Tile> {
        let (lines, seat) = self.lines_of(0);
        let tile = |line: &Line| {
            let position = line.tile_of(seat);
            let (cells, is_listed) = (line.cuts.range(position), self.0.list.is_some());
            if is_listed {
                Tile { cells, position: 0, tiles: 1 }
            } else {
                Tile { cells, position, tiles: line.cuts.tiles() }
            }
        };
        lines.iter().map(tile).collect()
    }

    /// How many tiles this rank has. It is 1 unless the grid was made from a list.
    pub fn tile_count(&self) -> usize {
        self.0.list.as_ref().map_or(1, |list| list.own.len())
    }

    /// Axes on which a seat has this rank's `tile`, and that seat. A tile of a list is the middle one of three.
    fn lines_of(&self, tile: usize) -> (Vec<Line>, usize) {
        let Some(list) = &self.0.list else {
            return (self.0.lines.clone(), self.0.seating.seat(self.context().rank()));
        };
        let around = |(axis, line): (usize, &Line)| {
            let cells = list.own.get(tile).map_or(0..0, |tile| tile.range(list.domain.reorder(axis)));
            Line {
                cuts: Cuts::Listed(Rc::new(vec![
                    0,
                    cells.start as usize,
                    cells.end as usize,
                    line.cuts.cells(),
                ])),
                ..line.clone()
            }
        };
        (self.0.lines.iter().enumerate().map(around).collect(), 1)
    }

    /// Turns a list by axis from the user's order into memory order, innermost first, or back.
    fn reorder<T>(&self, by_axis: &mut [T]) {
        if !self.0.fortran_order {
            by_axis.reverse();
        }
    }

    /// The same for the number of one axis.
    pub(crate) fn inward(&self, axis: usize) -> usize {
        if self.0.fortran_order {
            axis
        } else {
            self.0.lines.len() - 1 - axis
        }
    }

    /// The axes in the user's order, and who sits where, unless it was made from tiles.
    pub(crate) fn lattice(&self) -> Option<(&[Line], &Seating)> {
        self.0.list.is_none().then_some((&self.0.lines, &self.0.seating))
    }

    /// That of field `number`, if the rank still has it.
    pub(crate) fn format(&self, number: usize) -> Option<Rc<Format>> {
        self.0.formats.borrow().get(&number).cloned()
    }

    /// All ranks must have passed this grid.
    pub(crate) fn identify(&self, terms: &mut Terms) {
        terms.same("the grid", self.0.channel.tag());
    }

    /// Names the object in messages.
    pub fn set_name(&self, name: &str) {
        self.0.channel.set_name(name);
    }

    /// What the object has done so far.
    pub fn statistics(&self) -> Statistics {
        self.0.channel.statistics()
    }
}

/// Room for a usual exchange to travel as one MPI message: some fields, a few cells deep, over the face that two
/// tiles share. Its pages cost nothing until they are used.
fn room_for_faces(lines: Vec<Line>, seating: Seating, own_rank: usize) -> Room {
    const BYTES_PER_CELL: usize = 128;
    const MARGIN: usize = 4;
    const MOST: usize = 4 << 20;
    Room::For(Box::new(move |rank| {
        let [theirs, own] = [rank, own_rank].map(|rank| seating.seat(rank));
        let along = lines.iter().filter(|line| line.tile_of(theirs) == line.tile_of(own));
        let cells = along.map(|line| line.points(line.tile_of(own)) + MARGIN);
        cells.fold(BYTES_PER_CELL, usize::saturating_mul).min(MOST)
    }))
}

pub(crate) fn check_axis_count(count: usize) -> Result<()> {
    let given = count as i64;
    ensure!(
        (1..=MAX_GRID_AXES).contains(&count),
        Argument,
        "there are {given} axes, expected 1 to {MAX_GRID_AXES}"
    );
    Ok(())
}

fn check_cells(cells: usize, number: usize) -> Result<()> {
    ensure!(
        size::product("an axis", &[cells])? > 0,
        Argument,
        "axis {number} has 0 cells, expected at least 1"
    );
    Ok(())
}

fn state_terms(axes: &[Axis], options: GridOptions, terms: &mut Terms) {
    terms.same("the number of axes", axes.len());
    terms.same("the options", format_args!("{options:?}"));
    for (number, axis) in axes.iter().enumerate() {
        terms.same(format_args!("the cells of axis {number}"), axis.cells);
        terms.same(format_args!("whether axis {number} is periodic"), axis.periodic);
        terms.same(format_args!("the tiles of axis {number}"), axis.tiles);
        let name = format_args!("the tile sizes of axis {number}");
        match &axis.sizes {
            TileSizes::Even => terms.same(name, "Even"),
            TileSizes::Own(_) => terms.same(name, "Own"),
            TileSizes::Listed(sizes) => {
                terms.same(name, format_args!("Listed({:?})", Abridged(sizes.iter().copied())))
            }
        }
    }
}

/// Gives every axis its number of tiles.
fn complete(context: &Context, axes: &mut [Axis], options: GridOptions) -> Result<()> {
    if options.cartesian {
        ensure!(!options.first_axis_ranks, Argument, "a Cartesian communicator has its own order of ranks");
        let topology = context.comm().map(|comm| comm.cartesian()).transpose()?.flatten().unwrap_or_default();
        let all = topology.len() == axes.len();
        let split: Vec<_> = axes.iter_mut().filter(|axis| all || axis.tiles != 1).collect();
        let fits = !topology.is_empty() && split.len() == topology.len();
        ensure!(
            fits,
            Argument,
            "the communicator has {} Cartesian dimensions, expected {}",
            topology.len(),
            split.len().max(1)
        );
        for (axis, (tiles, periodic)) in split.into_iter().zip(topology) {
            ensure!(
                [0, tiles].contains(&axis.tiles),
                Argument,
                "an axis has {} tiles, but {tiles} in the communicator",
                axis.tiles
            );
            ensure!(periodic || !axis.periodic, Argument, "an axis is periodic, but not in the communicator");
            (axis.tiles, axis.periodic) = (tiles, periodic);
        }
    }
    for (number, axis) in axes.iter_mut().enumerate() {
        check_cells(axis.cells, number)?;
        if let TileSizes::Listed(sizes) = &axis.sizes {
            let fits = !sizes.is_empty() && [0, sizes.len()].contains(&axis.tiles);
            ensure!(fits, Argument, "axis {number} has {} sizes for {} tiles", sizes.len(), axis.tiles);
            size::sum("an axis", sizes)?;
            axis.tiles = sizes.len();
        }
        if let TileSizes::Own(own) = &axis.sizes {
            ensure!(
                axis.tiles > 0,
                Argument,
                "axis {number} needs its number of tiles, since the ranks give their own"
            );
            ensure!(
                own.is_empty() || own.end <= axis.cells,
                Argument,
                "the tile ends at {}, beyond the {} cells of axis {number}",
                own.end,
                axis.cells
            );
        }
    }
    let mut inward: Vec<_> = axes.iter_mut().collect();
    if !options.fortran_order {
        inward.reverse();
    }
    let (cells, mut tiles): (Vec<_>, Vec<_>) = inward.iter().map(|axis| (axis.cells, axis.tiles)).unzip();
    choose_tiles(context.size(), &cells, &mut tiles)?;
    inward.into_iter().zip(tiles).for_each(|(axis, tiles)| axis.tiles = tiles);
    Ok(())
}
