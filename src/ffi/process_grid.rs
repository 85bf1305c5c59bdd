//! Process grids as LAMA chooses them

use super::convert::{natural, output, slice};
use super::status::{guard, hx_status};
use crate::error::Result;
use std::ffi::c_int;

unsafe fn set_axes<const N: usize>(axes: *mut c_int, name: &str, values: [usize; N]) -> Result<()> {
    output(axes.cast(), name)?.set(values.map(|value| value as c_int))
}

/// Writes the 2 sizes of the grid of `ranks` ranks with the least surface for a domain of `x` by `y`.
/// Numbers in `LAMA_NP` or `NP4LAMA`, such as `4x0`, fix the axes for which they are not 0. It needs no MPI.
#[no_mangle]
pub unsafe extern "C" fn hx_factorize2(ranks: c_int, x: f64, y: f64, grid: *mut c_int) -> hx_status {
    guard(|| set_axes(grid, "grid", crate::factorize2(natural(ranks, "the number of ranks")?, x, y)?))
}

/// The same with 3 sizes.
#[no_mangle]
pub unsafe extern "C" fn hx_factorize3(ranks: c_int, x: f64, y: f64, z: f64, grid: *mut c_int) -> hx_status {
    guard(|| set_axes(grid, "grid", crate::factorize3(natural(ranks, "the number of ranks")?, x, y, z)?))
}

unsafe fn locate<const N: usize>(
    ranks: c_int,
    rank: c_int,
    grid: *const c_int,
    position: *mut c_int,
) -> Result<()> {
    let mut sizes = [0; N];
    for (size, &given) in sizes.iter_mut().zip(slice(grid, N, "grid")?) {
        *size = natural(given, "a size of the grid")?;
    }
    set_axes(
        position,
        "position",
        crate::grid_position(natural(ranks, "the number of ranks")?, natural(rank, "the rank")?, sizes)?,
    )
}

/// Writes where `rank` lies in a `grid` of 2 sizes whose product is `ranks`. The first axis varies fastest.
#[no_mangle]
pub unsafe extern "C" fn hx_position2(
    ranks: c_int,
    rank: c_int,
    grid: *const c_int,
    position: *mut c_int,
) -> hx_status {
    guard(|| locate::<2>(ranks, rank, grid, position))
}

/// The same with 3 sizes.
#[no_mangle]
pub unsafe extern "C" fn hx_position3(
    ranks: c_int,
    rank: c_int,
    grid: *const c_int,
    position: *mut c_int,
) -> hx_status {
    guard(|| locate::<3>(ranks, rank, grid, position))
}
