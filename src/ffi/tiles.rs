//! Tile lists, seams and parts

use super::context::hx_context;
use super::convert::{self, borrow, check_reserved, indexes, natural, output, slice, slice_mut};
use super::field::{hx_box, hx_field};
use super::grid::{hx_axis, hx_grid, HX_MAX_AXES};
use super::status::{guard, hx_status};
use crate::error::{ensure, error, Result};
use crate::grid::check_axis_count;
use crate::plan::tiles::Cuboid;
use crate::{size, Grid, Part, Pivot, Seam, SeamAxis, TileOptions};
use std::ffi::c_int;

/// A box of global cells. Tiles of different panels touch only through seams. Panels count from 0 to the
/// highest that has a tile, and each has the grid's axes. Here and below, entries for further axes are ignored.
#[repr(C)]
pub struct hx_tile {
    pub cells: hx_box,
    pub panel: i64,
    pub reserved: [i64; 3],
}

/// Says where the points in a box of a panel really are. Cell i lies at i + 1/2 and node i at i. Position p,
/// in `cells` or on its edge, stands for q of `from_panel`, with `q[axis[a]] = offset[a] + step[a] * p[a]`.
#[repr(C)]
#[derive(Default)]
pub struct hx_seam {
    pub panel: i64,
    pub cells: hx_box,
    pub from_panel: i64,
    pub axis: [i64; HX_MAX_AXES],
    /// 1 or -1.
    pub step: [i64; HX_MAX_AXES],
    pub offset: [i64; HX_MAX_AXES],
    pub reserved: [i64; 4],
}

#[repr(C)]
pub struct hx_tile_options {
    /// Not 0: the first axis varies fastest in memory, as in Fortran. Otherwise the last does, as in C.
    pub fortran_order: i64,
    /// The same on all ranks. A seam leads one way, so an edge between two panels has two.
    pub seam_count: i64,
    pub seams: *const hx_seam,
    /// Not 0: tiles may overlap, and the grid can only be the target of transfers.
    pub may_overlap: i64,
    pub reserved: [i64; 4],
}

/// What of a field an exchange moves: the ghosts in the own box, grown by `reach` on the low and the high side.
#[repr(C)]
pub struct hx_part {
    /// It may be negative, even so that nothing is left, and is at most the halo.
    pub reach: [[i64; 2]; HX_MAX_AXES],
    /// Not 0: only faces are exchanged. A part of a star is a star anyway.
    pub star: i64,
    /// A count of 0 means all.
    pub first_batch: i64,
    pub batch_count: i64,
    pub first_component: i64,
    pub component_count: i64,
    pub reserved: [i64; 4],
}

/// How many seams a cubed sphere has.
pub const HX_CUBE_SEAMS: usize = 24;

/// Where a north fold lies.
pub type hx_pivot = c_int;

/// Along the top edge.
pub const HX_PIVOT_F: hx_pivot = 1;
/// Through the last row of cells.
pub const HX_PIVOT_T: hx_pivot = 2;

/// The cells and the periodicity of each.
unsafe fn axes_from(count: i64, axes: *const hx_axis) -> Result<Vec<(usize, bool)>> {
    check_axis_count(count as usize)?;
    let axis_from = |axis: &hx_axis| {
        check_reserved(&axis.reserved, "an axis")?;
        Ok((natural(axis.cells, "cells")?, axis.periodic != 0))
    };
    slice(axes, count as usize, "axes")?.iter().map(axis_from).collect()
}

fn seam_from(seam: &hx_seam, axes: usize) -> Result<Seam> {
    check_reserved(&seam.reserved, "a seam")?;
    let axis = |at: usize| SeamAxis {
        cells: seam.cells.begin[at]..seam.cells.end[at],
        axis: seam.axis[at] as usize,
        step: seam.step[at],
        offset: seam.offset[at],
    };
    let axes = size::collect("the seams", (0..axes).map(axis))?;
    Ok(Seam::new(natural(seam.panel, "its panel")?, natural(seam.from_panel, "its from_panel")?, axes))
}

impl From<&Seam> for hx_seam {
    fn from(seam: &Seam) -> Self {
        let mut made =
            Self { panel: seam.panel as i64, from_panel: seam.from_panel as i64, ..Self::default() };
        for (at, SeamAxis { cells, axis, step, offset }) in seam.axes.iter().enumerate() {
            (made.cells.begin[at], made.cells.end[at]) = (cells.start, cells.end);
            (made.axis[at], made.step[at], made.offset[at]) = (*axis as i64, *step, *offset);
        }
        made
    }
}

unsafe fn options_from(options: *const hx_tile_options, axes: usize) -> Result<TileOptions> {
    let Some(given) = options.as_ref() else { return Ok(TileOptions::default()) };
    check_reserved(&given.reserved, "the options")?;
    let seams = slice(given.seams, natural(given.seam_count, "seam_count")?, "seams")?.iter().enumerate();
    let seams = seams.map(|(number, seam)| {
        seam_from(seam, axes).map_err(|error| error.about(format_args!("seam {number}")))
    });
    let (fortran_order, may_overlap) = (given.fortran_order != 0, given.may_overlap != 0);
    Ok(TileOptions { fortran_order, seams: size::try_collect("the seams", seams)?, may_overlap })
}

/// Creates a grid from this rank's `tile_count` tiles, which may be none. Collective. Of `axes` only `cells`
/// and `periodic` count. Cells in no tile are holes. An overlap is an error that names both tiles.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_create_from_tiles(
    context: *const hx_context,
    count: i64,
    axes: *const hx_axis,
    tile_count: i64,
    tiles: *const hx_tile,
    options: *const hx_tile_options,
    grid: *mut *mut hx_grid,
) -> hx_status {
    convert::create(grid, |checked| {
        let axes = checked.and_then(|()| axes_from(count, axes));
        let options = axes.clone().and_then(|axes| options_from(options, axes.len()));
        let arguments = axes.and_then(|axes| {
            let cuboid = |hx_tile { cells, panel, reserved }: &hx_tile| {
                check_reserved(reserved, "a tile")?;
                Ok(Cuboid::new(*panel, (0..axes.len()).map(|axis| cells.begin[axis]..cells.end[axis])))
            };
            let tiles = slice(tiles, natural(tile_count, "tile_count")?, "tiles")?;
            let tiles = size::try_collect("the tiles", tiles.iter().map(cuboid))?;
            Ok((axes, tiles, options.as_ref().map_err(Clone::clone)?))
        });
        Grid::create_from_tiles(&borrow(context, "the context")?.0, arguments).map(hx_grid)
    })
}

/// Writes the `HX_CUBE_SEAMS` seams of a cubed sphere whose six panels lie along the axes `x` and `y`. East of an
/// even panel lies the next, and so does north of an odd one. Further axes are left as they are.
#[no_mangle]
pub unsafe extern "C" fn hx_seams_cubed_sphere(
    count: i64,
    axes: *const hx_axis,
    x: c_int,
    y: c_int,
    seams: *mut hx_seam,
) -> hx_status {
    guard(|| {
        let (cells, periodic): (Vec<_>, Vec<_>) = axes_from(count, axes)?.into_iter().unzip();
        let horizontal = [natural(x, "x")?, natural(y, "y")?];
        let made = Seam::cubed_sphere(&cells, horizontal)?;
        ensure!(
            horizontal.iter().all(|&axis| !periodic[axis]),
            Argument,
            "axes {x} and {y} of a cube's panels must not be periodic"
        );
        slice_mut(seams, HX_CUBE_SEAMS, "seams")?
            .iter_mut()
            .zip(&made)
            .for_each(|(seam, made)| *seam = made.into());
        Ok(())
    })
}

/// Writes the seam of a tripolar grid, which is periodic along axis `x` and folded at the top of axis `y`.
#[no_mangle]
pub unsafe extern "C" fn hx_seams_north_fold(
    count: i64,
    axes: *const hx_axis,
    x: c_int,
    y: c_int,
    pivot: hx_pivot,
    seam: *mut hx_seam,
) -> hx_status {
    guard(|| {
        let (cells, periodic): (Vec<_>, Vec<_>) = axes_from(count, axes)?.into_iter().unzip();
        let pivot = match pivot {
            HX_PIVOT_F => Pivot::F,
            HX_PIVOT_T => Pivot::T,
            other => return Err(error!(Argument, "the pivot is {other}, expected HX_PIVOT_F or HX_PIVOT_T")),
        };
        let horizontal = [natural(x, "x")?, natural(y, "y")?];
        let made = Seam::north_fold(&cells, horizontal, pivot)?;
        ensure!(
            horizontal.map(|axis| periodic[axis]) == [true, false],
            Argument,
            "a north fold needs axis {x} periodic, and axis {y} not"
        );
        output(seam, "seam")?.set((&made).into())
    })
}

/// The field on this rank's tile number `tile`, in the order that the rank listed them. It lasts as long as
/// `field`, which itself stands for tile 0, or for an empty tile on a rank that has none.
#[no_mangle]
pub unsafe extern "C" fn hx_field_on_tile(
    field: *const hx_field,
    tile: i64,
    view: *mut *const hx_field,
) -> hx_status {
    guard(|| output(view, "view")?.set(borrow(field, "the field")?.view(natural(tile, "the tile")?)?))
}

/// Writes the rank and tile that hold each of `count` cells of `panel`, or -1. `tiles` may be null.
/// A cell is one index for each axis, and is not wrapped. Collective for a grid from tiles, and local for the others.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_compute_owners(
    grid: *const hx_grid,
    panel: i64,
    count: i64,
    cells: *const i64,
    ranks: *mut c_int,
    tiles: *mut i64,
) -> hx_status {
    guard(|| {
        let grid = &borrow(grid, "the grid")?.0;
        let arguments = natural(count, "the count").and_then(|count| {
            slice_mut(ranks, count, "ranks")?;
            slice_mut(tiles, if tiles.is_null() { 0 } else { count }, "tiles")?;
            Ok((natural(panel, "the panel")?, indexes(cells, (count * grid.tile().len()) as i64, "cells")?))
        });
        for (at, owner) in grid.find_owners(arguments)?.into_iter().enumerate() {
            ranks.add(at).write(owner.map_or(-1, |owner| owner.rank as c_int));
            if !tiles.is_null() {
                tiles.add(at).write(owner.map_or(-1, |owner| owner.tile as i64));
            }
        }
        Ok(())
    })
}

/// Writes this rank's `count` tiles, in order. `hx_grid_describe` tells how many they are.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_list_tiles(
    grid: *const hx_grid,
    count: i64,
    tiles: *mut hx_tile,
) -> hx_status {
    guard(|| {
        let own = borrow(grid, "the grid")?.0.tiles();
        ensure!(
            count == own.len() as i64,
            Argument,
            "the count is {count}, but the rank has {} tiles",
            own.len()
        );
        for (tile, own) in slice_mut(tiles, own.len(), "tiles")?.iter_mut().zip(own) {
            *tile = hx_tile { cells: (&own.cells).into(), panel: own.panel as i64, reserved: [0; 3] };
        }
        Ok(())
    })
}

/// Creates a grid of the same tiles and seams, in which each rank has a stretch of a Hilbert curve through the panels.
/// Collective. `weights` has one for each of the rank's `count` tiles. No rank's weight then exceeds the mean by more
/// than one tile's. The result depends on the tiles and their weights alone, not on who had them.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_create_balanced(
    grid: *const hx_grid,
    count: i64,
    weights: *const f64,
    balanced: *mut *mut hx_grid,
) -> hx_status {
    convert::create(balanced, |checked| {
        let weights =
            checked.and(natural(count, "the count")).and_then(|count| slice(weights, count, "weights"));
        borrow(grid, "the grid")?.0.create_balanced(weights).map(hx_grid)
    })
}

fn part_from(given: &hx_part, axes: usize) -> Result<Part> {
    check_reserved(&given.reserved, "the part")?;
    let range = |first: i64, count: i64, [first_name, count_name]: [&str; 2]| {
        let (first, count) = (natural(first, first_name)?, natural(count, count_name)?);
        ensure!(
            count > 0 || first == 0,
            Argument,
            "{first_name} is {first}, but a {count_name} of 0 means all"
        );
        Ok((count > 0).then_some(first..first + count))
    };
    Ok(Part {
        reach: given.reach[..axes].to_vec(),
        star: given.star != 0,
        batch: range(given.first_batch, given.batch_count, ["first_batch", "batch_count"])?,
        components: range(
            given.first_component,
            given.component_count,
            ["first_component", "component_count"],
        )?,
    })
}

/// Creates a field for the same arrays as `whole`, allocated ones included, that exchanges less. Collective.
/// It has the walls, `hole` and `along` of `whole`, and views of its own.
#[no_mangle]
pub unsafe extern "C" fn hx_field_create_part(
    whole: *const hx_field,
    part: *const hx_part,
    field: *mut *mut hx_field,
) -> hx_status {
    convert::create(field, |checked| {
        let whole = borrow(whole, "the whole field")?;
        let part = checked
            .and(borrow(part, "the part"))
            .and_then(|part| part_from(part, whole.field.grid().tile().len()));
        whole.field.create_part(part.as_ref().map_err(Clone::clone)).map(|field| whole.of_part(field))
    })
}
