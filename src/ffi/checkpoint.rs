//! Saving and loading

use super::convert::{borrow, borrow_mut, natural, slice};
use super::grid::hx_grid;
use super::grid_exchange::{hx_grid_array, listed};
use super::publisher::hx_publisher;
use super::status::{guard, hx_status};
use crate::checkpoint::{Arguments, FileFormat};
use crate::error::{error, Result};
use crate::{size, CheckpointFormat, Grid};
use std::ffi::{c_char, c_int, CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The kind of a checkpoint file.
pub type hx_checkpoint_format = c_int;

/// PetaVision's .pvp file as of 2018: all delays of one batch element, then those of the next.
pub const HX_CHECKPOINT_BATCH_MAJOR: hx_checkpoint_format = 1;
/// The same as of 2022: all batch elements of one delay, then those of the next.
pub const HX_CHECKPOINT_LEVEL_MAJOR: hx_checkpoint_format = 2;
/// halox's own, which also keeps update times and outer halos, and has a checksum.
pub const HX_CHECKPOINT_EXACT: hx_checkpoint_format = 3;

unsafe fn file<'a>(
    path: *const c_char,
    format: hx_checkpoint_format,
) -> Result<(&'a Path, &'static dyn FileFormat)> {
    let format = match format {
        HX_CHECKPOINT_BATCH_MAJOR => CheckpointFormat::BatchMajor,
        HX_CHECKPOINT_LEVEL_MAJOR => CheckpointFormat::LevelMajor,
        HX_CHECKPOINT_EXACT => CheckpointFormat::Exact,
        other => {
            return Err(error!(
                Argument,
                "the format is {other}, expected one of the HX_CHECKPOINT constants"
            ))
        }
    };
    Ok((path_from(path)?, format.of_files()))
}

unsafe fn path_from<'a>(path: *const c_char) -> Result<&'a Path> {
    Ok(Path::new(OsStr::from_bytes(CStr::from_ptr(borrow(path, "the path")?).to_bytes())))
}

/// Writes all levels to `path`, which all ranks must be able to reach. Collective. Whatever happens, the path
/// then holds its old contents or the whole checkpoint. A .pvp file gives every frame `time`.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_save(
    publisher: *mut hx_publisher,
    path: *const c_char,
    format: hx_checkpoint_format,
    time: f64,
) -> hx_status {
    guard(|| borrow_mut(publisher, "the publisher")?.0.save_to(file(path, format), time))
}

/// Reads all levels from `path`, which may have been saved on any decomposition, and completes their borders
/// and lists. Collective. Outer halos may have had other widths; what an exact file lacks is filled by the walls.
/// A file that does not fit is refused, and the publisher is unchanged.
/// A .pvp file may be dense or sparse. It has no outer halos, so those keep their values.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_load(
    publisher: *mut hx_publisher,
    path: *const c_char,
    format: hx_checkpoint_format,
) -> hx_status {
    guard(|| borrow_mut(publisher, "the publisher")?.0.load_from(file(path, format)))
}

unsafe fn with_variables(
    (grid, path): (*mut hx_grid, *const c_char),
    (count, names, arrays): (i64, *const *const c_char, *const hx_grid_array),
    call: fn(&Grid, Result<Arguments>) -> Result<()>,
) -> hx_status {
    guard(|| {
        let grid = &borrow(grid, "the grid")?.0;
        let lists = natural(count, "the count").and_then(|count| {
            let name = |&name: &*const c_char| Ok(CStr::from_ptr(borrow(name, "a name")?).to_bytes());
            let names = size::try_collect("the names", slice(names, count, "names")?.iter().map(name))?;
            Ok((
                names,
                size::try_collect(
                    "the arrays",
                    listed(count.saturating_mul(grid.tile_count()) as i64, arrays)?,
                )?,
            ))
        });
        let lists = lists.as_ref().map_err(Clone::clone);
        call(grid, lists.and_then(|(names, arrays)| Ok((path_from(path)?, &names[..], &arrays[..]))))
    })
}

/// Writes the own points of `count` variables to a NetCDF file of the form CDF-5, with the guarantees of
/// `hx_publisher_save`. Collective. `arrays` has `count` arrays for each of the rank's tiles, tile by tile; a rank without
/// tiles still passes `count` and `names`. A shared point is read from one holder, as in a transfer.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_save(
    grid: *mut hx_grid,
    path: *const c_char,
    count: i64,
    names: *const *const c_char,
    arrays: *const hx_grid_array,
) -> hx_status {
    with_variables((grid, path), (count, names, arrays), Grid::save_to)
}

/// Reads the named variables of a classic NetCDF file, on any tiles, halos and padding. Collective. Ghosts are left
/// alone. Of a record variable it reads the last record. A file that does not fit is refused, and changes no array.
#[no_mangle]
pub unsafe extern "C" fn hx_grid_load(
    grid: *mut hx_grid,
    path: *const c_char,
    count: i64,
    names: *const *const c_char,
    arrays: *const hx_grid_array,
) -> hx_status {
    with_variables((grid, path), (count, names, arrays), Grid::load_from)
}
