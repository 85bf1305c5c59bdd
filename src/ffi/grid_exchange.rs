//! Exchanges on a grid

use super::convert::{borrow, natural, slice};
use super::element::{hx_op, op_from, HX_REPLACE};
use super::field::hx_field;
use super::grid::{hx_grid, width_from};
use super::request::{self, hx_request};
use super::status::{guard, hx_status};
use crate::error::Result;
use crate::exchange::Waiting::{self, AtOnce, Later};
use crate::{Backflow, GridArray, GridExchange, Request};
use std::ffi::{c_int, c_void};

/// One array of an exchange. On a grid from tiles, a call lists the views of the same fields for each tile, tile by tile.
#[repr(C)]
pub struct hx_grid_array {
    pub field: *const hx_field,
    /// It may be null on an empty tile. If it is from `hx_field_allocate`, it must be so on all ranks.
    pub data: *mut c_void,
}

#[inline(always)]
pub(super) unsafe fn listed<'a>(
    count: i64,
    arrays: *const hx_grid_array,
) -> Result<impl ExactSizeIterator<Item = Result<GridArray<'a>>> + Clone> {
    let arrays = slice(arrays, natural(count, "the count")?, "arrays")?;
    Ok(arrays.iter().map(|array| borrow(array.field, "a field")?.array(array.data)))
}

#[inline(always)]
unsafe fn start(
    grid: *mut hx_grid,
    what: Result<GridExchange>,
    count: i64,
    arrays: *const hx_grid_array,
    waiting: Waiting,
) -> Result<Request> {
    let (grid, arrays) = (&borrow(grid, "the grid")?.0, listed(count, arrays)?);
    grid.start(what?, arrays, waiting)
}

/// Without an `op` it is the adjoint.
unsafe fn start_back(
    grid: *mut hx_grid,
    (op, width): (Option<hx_op>, c_int),
    count: i64,
    arrays: *const hx_grid_array,
    waiting: Waiting,
) -> Result<Request> {
    let what = match op {
        None => Backflow::Adjoint { width: width_from(width)? },
        Some(HX_REPLACE) => Backflow::Replace { width: width_from(width)? },
        Some(op) => return start(grid, reverse(op, width), count, arrays, waiting),
    };
    borrow(grid, "the grid")?.0.start_back(what, listed(count, arrays)?, waiting)
}

fn halo(width: c_int) -> Result<GridExchange> {
    Ok(GridExchange::Halo { width: width_from(width)? })
}

fn reverse(op: hx_op, width: c_int) -> Result<GridExchange> {
    Ok(GridExchange::Reverse { op: op_from(op)?, width: width_from(width)? })
}

/// Fills the ghosts of `count` arrays up to `width` deep, or all of them if that is 0, with one message per
/// neighbour. The neighbours make the same call. The shared ends of nodal fields are left alone.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_exchange(
    grid: *mut hx_grid,
    width: c_int,
    count: i64,
    arrays: *const hx_grid_array,
) -> hx_status {
    guard(|| start(grid, halo(width), count, arrays, AtOnce)?.wait())
}

/// Begins `hx_grid_exchange`. In all of a grid's begin calls, the arrays must live until the request is
/// finished, and what is received must be left alone. What is sent may be read but not changed.
/// Wall fills are complete when the request is.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_begin(
    grid: *mut hx_grid,
    width: c_int,
    count: i64,
    arrays: *const hx_grid_array,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start(grid, halo(width), count, arrays, Later))
}

/// Combines every ghost into the point that it stands for, every periodic image counted, with the same bits
/// on every run. Ghosts keep their values, and those beyond walls take no part. Of the holders of a nodal
/// field's shared point only one gets it; follow with `hx_grid_exchange_shared_sum`.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_exchange_reverse(
    grid: *mut hx_grid,
    op: hx_op,
    width: c_int,
    count: i64,
    arrays: *const hx_grid_array,
) -> hx_status {
    guard(|| start_back(grid, (Some(op), width), count, arrays, AtOnce)?.wait())
}

/// Begins `hx_grid_exchange_reverse`.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_begin_reverse(
    grid: *mut hx_grid,
    op: hx_op,
    width: c_int,
    count: i64,
    arrays: *const hx_grid_array,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start_back(grid, (Some(op), width), count, arrays, Later))
}

/// The exact transpose of `hx_grid_exchange`: adds each ghost that an exchange writes to the point that it would
/// come from, through walls and seams too, and sets it to zero.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_exchange_adjoint(
    grid: *mut hx_grid,
    width: c_int,
    count: i64,
    arrays: *const hx_grid_array,
) -> hx_status {
    guard(|| start_back(grid, (None, width), count, arrays, AtOnce)?.wait())
}

/// Begins `hx_grid_exchange_adjoint`.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_begin_adjoint(
    grid: *mut hx_grid,
    width: c_int,
    count: i64,
    arrays: *const hx_grid_array,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start_back(grid, (None, width), count, arrays, Later))
}

/// Gives every holder of a nodal field's shared point the sum of all their values, with the same bits on each.
/// They are added in order of rank or, on a grid from tiles, of panel and then of each tile's first cell in memory.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_exchange_shared_sum(
    grid: *mut hx_grid,
    count: i64,
    arrays: *const hx_grid_array,
) -> hx_status {
    guard(|| start(grid, Ok(GridExchange::SharedSum), count, arrays, AtOnce)?.wait())
}

/// Begins `hx_grid_exchange_shared_sum`. The shared points have no meaning until the request is finished.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_begin_shared_sum(
    grid: *mut hx_grid,
    count: i64,
    arrays: *const hx_grid_array,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start(grid, Ok(GridExchange::SharedSum), count, arrays, Later))
}

/// Gives every holder of a nodal field's shared point the value of the tile that starts there.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_exchange_shared_copy(
    grid: *mut hx_grid,
    count: i64,
    arrays: *const hx_grid_array,
) -> hx_status {
    guard(|| start(grid, Ok(GridExchange::SharedCopy), count, arrays, AtOnce)?.wait())
}

/// Begins `hx_grid_exchange_shared_copy`.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_begin_shared_copy(
    grid: *mut hx_grid,
    count: i64,
    arrays: *const hx_grid_array,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start(grid, Ok(GridExchange::SharedCopy), count, arrays, Later))
}
