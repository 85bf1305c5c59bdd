//! Checkpoints of a publisher

use super::convert::{borrow, borrow_mut};
use super::publisher::hx_publisher;
use super::status::{guard, hx_status};
use crate::checkpoint::FileFormat;
use crate::error::{error, Result};
use crate::CheckpointFormat;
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
    Ok((
        Path::new(OsStr::from_bytes(CStr::from_ptr(borrow(path, "the path")?).to_bytes())),
        format.of_files(),
    ))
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
/// and lists. Collective. A file that does not fit is refused, and the publisher is unchanged.
/// A .pvp file may be dense or sparse. It has no outer halos, so those keep their values.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_load(
    publisher: *mut hx_publisher,
    path: *const c_char,
    format: hx_checkpoint_format,
) -> hx_status {
    guard(|| borrow_mut(publisher, "the publisher")?.0.load_from(file(path, format)))
}
