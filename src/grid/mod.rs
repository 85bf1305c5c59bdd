//! Structured grids of any dimension: describe the grid, add fields, exchange.

mod exchange;
mod field;
mod gather;
mod geometry;
mod storage;

pub use exchange::{GridArray, GridExchange};
pub use field::{Field, FieldAxis, FieldSpec, Region, Wall};
pub(crate) use geometry::Geometry;
pub use storage::FieldStorage;

use crate::diagnosis::Statistics;
use crate::error::{ensure, Result};
use crate::exchange::{Channel, Context, Subject, Terms};
use crate::plan::grid::{choose_tiles, Abridged, Cuts, Line};
use crate::size;
use crate::transport::mpi::Fold;
use crate::transport::Room;
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

/// The most axes of a grid. Fields add their components inside these and their batch outside.
pub const MAX_GRID_AXES: usize = 6;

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

/// A grid with one tile per rank. Clones are the same grid, and its fields keep it alive.
#[derive(Clone)]
pub struct Grid(Rc<Shared>);

struct Shared {
    channel: Channel,
    /// In the user's order, without halos.
    lines: Vec<Line>,
    fortran_order: bool,
    fields_made: Cell<usize>,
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
        let (axes, options, mut own_sizes) = context.agree(ACTION, |terms| {
            let (mut axes, options) = arguments?;
            ensure!(
                (1..=MAX_GRID_AXES).contains(&axes.len()),
                Argument,
                "there are {} axes, expected 1 to {MAX_GRID_AXES}",
                axes.len()
            );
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
        for (number, (axis, sizes)) in axes.iter().zip(&mut own_sizes).enumerate() {
            if let TileSizes::Own(own) = &axis.sizes {
                sizes[context.rank() / rank_stride(number) % axis.tiles] = own.len() as i64;
                context.agreement().fold(ACTION, sizes, Fold::Min)?;
            }
        }
        let line = |(number, axis): (usize, &Axis)| {
            let cuts = match &axis.sizes {
                TileSizes::Even => Cuts::Even { cells: axis.cells, tiles: axis.tiles },
                TileSizes::Listed(sizes) => Cuts::from_sizes(sizes.iter().copied())?,
                TileSizes::Own(_) => Cuts::from_sizes(own_sizes[number].iter().map(|&size| size as usize))?,
            };
            let line = Line { periodic: axis.periodic, ..Line::plain(cuts, rank_stride(number), [0, 0]) };
            check_cover(axis, &line, context.rank())
                .map_err(|error| error.about(format_args!("axis {number}")))?;
            Ok(line)
        };
        let lines = axes.iter().enumerate().map(line).collect::<Result<Vec<_>>>();
        let room = room_for_faces(lines.clone().unwrap_or_default(), context.rank());
        let created =
            context.create(Subject { kind: "grid", describe: exchange::describe, room }, |_| lines)?;
        Ok(Self::assemble(created.channel, created.value, options.fortran_order))
    }

    fn assemble(channel: Channel, lines: Vec<Line>, fortran_order: bool) -> Self {
        Self(Rc::new(Shared { channel, lines, fortran_order, fields_made: Cell::new(0) }))
    }

    /// The context that the grid was created on.
    pub fn context(&self) -> &Context {
        self.0.channel.context()
    }

    /// This rank's tile, axis by axis.
    pub fn tile(&self) -> Vec<Tile> {
        let tile = |line: &Line| {
            let position = line.tile_of(self.context().rank());
            Tile { cells: line.cuts.range(position), position, tiles: line.cuts.tiles() }
        };
        self.0.lines.iter().map(tile).collect()
    }

    /// Turns a list by axis from the user's order into memory order, innermost first, or back.
    fn reorder<T>(&self, by_axis: &mut [T]) {
        if !self.0.fortran_order {
            by_axis.reverse();
        }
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
fn room_for_faces(lines: Vec<Line>, own_rank: usize) -> Room {
    const BYTES_PER_CELL: usize = 128;
    const MARGIN: usize = 4;
    const MOST: usize = 4 << 20;
    Room::For(Box::new(move |rank| {
        let along = lines.iter().filter(|line| line.tile_of(rank) == line.tile_of(own_rank));
        let cells = along.map(|line| line.points(line.tile_of(rank)) + MARGIN);
        cells.fold(BYTES_PER_CELL, usize::saturating_mul).min(MOST)
    }))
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
        ensure!(
            size::product("an axis", &[axis.cells])? > 0,
            Argument,
            "axis {number} has 0 cells, expected at least 1"
        );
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

fn check_cover(axis: &Axis, line: &Line, rank: usize) -> Result<()> {
    let fault = |too_much: bool| if too_much { "tiles overlap" } else { "tiles leave a gap" };
    if let TileSizes::Own(own) = &axis.sizes {
        let fitting = line.cuts.range(line.tile_of(rank));
        let (first, end, size) = (own.start, fitting.start, fitting.len());
        ensure!(
            own.len() == size,
            Argument,
            "this tile has {} cells, but another at the same position has {size}",
            own.len()
        );
        ensure!(
            own.is_empty() || first == end,
            Argument,
            "{}: this one starts at {first}, and those before it end at {end}",
            fault(first < end)
        );
    }
    let (covered, cells) = (line.cuts.cells(), axis.cells);
    ensure!(
        covered == cells,
        Argument,
        "{}: their sizes add up to {covered}, expected {cells}",
        fault(covered > cells)
    );
    Ok(())
}
