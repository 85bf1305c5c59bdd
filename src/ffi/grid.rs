//! Grids

use super::context::{hx_context, hx_statistics};
use super::convert::{self, borrow, check_reserved, natural, naturals, or_default, output, slice, text};
use super::status::{guard, hx_status};
use crate::error::{ensure, Result};
use crate::grid::check_axis_count;
use crate::{size, Axis, Grid, GridOptions, TileSizes};
use std::ffi::{c_char, c_int};

/// A structured grid: cut into one tile for each rank, or made from a list of tiles.
pub struct hx_grid(pub(super) Grid);

/// The most axes of a grid. Fields add their components inside these and their batch outside.
pub const HX_MAX_AXES: usize = 6;
const _: () = assert!(HX_MAX_AXES == crate::MAX_GRID_AXES);

/// One axis of a grid. Only `cells` is needed.
#[repr(C)]
pub struct hx_axis {
    /// Cells on all ranks together.
    pub cells: i64,
    /// Not 0: the axis wraps round. Otherwise it ends in walls.
    pub periodic: i64,
    /// How many tiles it is cut into. 0 leaves that to halox, and 1 keeps it whole.
    pub tiles: i64,
    /// The cells of each of the `tiles` tiles, which may be 0. Null makes them even, the larger ones first.
    pub sizes: *const i64,
    /// With the `own_tiles` option: this rank's first cell, and how many it has.
    pub own_start: i64,
    pub own_cells: i64,
    pub reserved: [i64; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct hx_grid_options {
    /// Not 0: the first axis varies fastest in memory, as in Fortran. Otherwise the last does, as in C.
    pub fortran_order: i64,
    /// Not 0: the first axis varies fastest among the ranks. Otherwise the last does, as in MPI's topologies.
    pub first_axis_ranks: i64,
    /// Not 0: tile counts and periodicity come from the context's Cartesian communicator. If that has fewer
    /// dimensions than the grid has axes, the axes with `tiles` 1 are passed over.
    pub cartesian: i64,
    /// Not 0: each rank gives its own tile on every axis whose `tiles` is not 1. Ranks may be in any order.
    pub own_tiles: i64,
    pub reserved: [i64; 4],
}

/// This rank's tile, axis by axis. Of a grid from tiles it is the first, as if that were the only one.
#[repr(C)]
#[derive(Default)]
pub struct hx_grid_info {
    pub axes: i64,
    /// The tile's first global cell, and how many it has.
    pub start: [i64; HX_MAX_AXES],
    pub cells: [i64; HX_MAX_AXES],
    /// Which tile it is, and how many there are.
    pub position: [i64; HX_MAX_AXES],
    pub tiles: [i64; HX_MAX_AXES],
    /// How many tiles this rank has. It is 1 unless the grid was made from tiles.
    pub tile_count: i64,
    pub reserved: [i64; 11],
}

/// The entries beyond the last axis are 0.
pub(super) fn by_axis(values: impl IntoIterator<Item = usize>) -> [i64; HX_MAX_AXES] {
    let mut values = values.into_iter();
    std::array::from_fn(|_| values.next().unwrap_or(0) as i64)
}

/// No width means all of the halo.
#[inline]
pub(super) fn width_from(width: c_int) -> Result<Option<usize>> {
    Ok(Some(natural(width, "the width")?).filter(|&width| width > 0))
}

unsafe fn axis_from(axis: &hx_axis, own_tiles: bool, ranks: usize) -> Result<Axis> {
    check_reserved(&axis.reserved, "an axis")?;
    let tiles = natural(axis.tiles, "tiles")?;
    ensure!(tiles <= ranks, Argument, "tiles is {tiles}, but there are {ranks} ranks");
    let sizes = if own_tiles && tiles != 1 {
        let start = natural(axis.own_start, "own_start")?;
        TileSizes::Own(start..start + natural(axis.own_cells, "own_cells")?)
    } else if axis.sizes.is_null() {
        TileSizes::Even
    } else {
        TileSizes::Listed(size::copied("the tiles", naturals(axis.sizes, tiles, "sizes")?)?)
    };
    Ok(Axis { cells: natural(axis.cells, "cells")?, periodic: axis.periodic != 0, tiles, sizes })
}

/// Creates a grid of `count` axes, in the order of an array's subscripts. Collective. `options` may be null.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_create(
    context: *const hx_context,
    count: i64,
    axes: *const hx_axis,
    options: *const hx_grid_options,
    grid: *mut *mut hx_grid,
) -> hx_status {
    convert::create(grid, |checked| {
        let (context, given) = (&borrow(context, "the context")?.0, or_default(options));
        let options = GridOptions {
            fortran_order: given.fortran_order != 0,
            first_axis_ranks: given.first_axis_ranks != 0,
            cartesian: given.cartesian != 0,
        };
        let axes = checked.and(check_reserved(&given.reserved, "the options")).and_then(|()| {
            check_axis_count(count as usize)?;
            let axis = |(number, axis)| {
                axis_from(axis, given.own_tiles != 0, context.size())
                    .map_err(|error| error.about(format_args!("axis {number}")))
            };
            slice(axes, count as usize, "axes")?.iter().enumerate().map(axis).collect()
        });
        Grid::create(context, axes.map(|axes| (axes, options))).map(hx_grid)
    })
}

/// Destroys the handle. The grid itself lasts as long as its fields and requests.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_destroy(grid: *mut hx_grid) -> hx_status {
    convert::destroy(grid)
}

/// Describes this rank's tile.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_describe(grid: *const hx_grid, info: *mut hx_grid_info) -> hx_status {
    guard(|| {
        let grid = &borrow(grid, "the grid")?.0;
        let tile = grid.tile();
        output(info, "info")?.set(hx_grid_info {
            axes: tile.len() as i64,
            start: by_axis(tile.iter().map(|axis| axis.cells.start)),
            cells: by_axis(tile.iter().map(|axis| axis.cells.len())),
            position: by_axis(tile.iter().map(|axis| axis.position)),
            tiles: by_axis(tile.iter().map(|axis| axis.tiles)),
            tile_count: grid.tile_count() as i64,
            reserved: [0; 11],
        })
    })
}

/// Names the object in messages.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_set_name(grid: *mut hx_grid, name: *const c_char) -> hx_status {
    guard(|| text(name, "name").and_then(|name| borrow(grid, "the grid").map(|grid| grid.0.set_name(&name))))
}

/// What the object has done so far.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_statistics(
    grid: *const hx_grid,
    statistics: *mut hx_statistics,
) -> hx_status {
    guard(|| output(statistics, "statistics")?.set(borrow(grid, "the grid")?.0.statistics().into()))
}
