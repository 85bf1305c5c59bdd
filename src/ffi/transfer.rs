//! Transfers between grids

use super::context::hx_statistics;
use super::convert::{self, borrow, buffer, check_reserved, natural, output, slice, text};
use super::element::{hx_op, op_from, HX_REPLACE};
use super::field::{hx_field, Allocated};
use super::request::{self, hx_request};
use super::status::{guard, hx_status};
use crate::error::Result;
use crate::exchange::{Array, Waiting};
use crate::{Request, Transfer, TransferOptions};
use std::ffi::{c_char, c_void};

/// Copies between two fields of one context that have the same cells, type, components, batch and staggering.
/// Tiles, halos, padding and memory order may differ. Panels keep their numbers, and seams play no part.
pub struct hx_transfer {
    transfer: Transfer,
    allocated: [Allocated; 2],
}

#[repr(C)]
pub struct hx_transfer_options {
    /// Not 0: the target's ghosts within the domain take part too, its periodic images included.
    pub ghosts: i64,
    /// For each axis of the target, that of the source. Null keeps the order.
    pub axes: *const i64,
    pub reserved: [i64; 6],
}

unsafe fn options_from(options: *const hx_transfer_options, to: &hx_field) -> Result<TransferOptions> {
    let Some(given) = options.as_ref() else { return Ok(TransferOptions::default()) };
    check_reserved(&given.reserved, "the options")?;
    let axes = (!given.axes.is_null())
        .then(|| slice(given.axes, to.field.grid().tile().len(), "axes"))
        .transpose()?;
    Ok(TransferOptions {
        ghosts: given.ghosts != 0,
        axes: axes.map(|axes| axes.iter().map(|&axis| axis as usize).collect()),
    })
}

/// Creates a transfer. Collective. Time and memory grow with the number of boxes, not of cells. `options` may be null.
#[no_mangle]
pub unsafe extern "C" fn hx_transfer_create(
    from: *const hx_field,
    to: *const hx_field,
    options: *const hx_transfer_options,
    transfer: *mut *mut hx_transfer,
) -> hx_status {
    convert::create(transfer, |checked| {
        // Either field leads to the other ranks, which must hear of a mistake.
        let (given, target) = (borrow(from, "the source field"), borrow(to, "the target field"));
        let from = given.clone().or_else(|error| target.clone().or(Err(error)))?;
        let to = checked.and(given).and(target);
        let options = to.clone().and_then(|to| options_from(options, to));
        let arguments =
            options.as_ref().map_err(Clone::clone).and_then(|options| Ok((&to.clone()?.field, options)));
        Ok(hx_transfer {
            transfer: Transfer::create(&from.field, arguments)?,
            allocated: [from, to?].map(hx_field::allocated),
        })
    })
}

unsafe fn start(
    transfer: *mut hx_transfer,
    op: hx_op,
    per_tile: i64,
    lists: [*const *const c_void; 2],
    waiting: Waiting,
) -> Result<Request> {
    let (hx_transfer { transfer, allocated }, per_tile) =
        (borrow(transfer, "the transfer")?, natural(per_tile, "per_tile")?);
    let (op, tiles) = ((op != HX_REPLACE).then(|| op_from(op)).transpose()?, transfer.tile_counts());
    let [from, to] =
        [0, 1].map(|end| slice(lists[end], tiles[end].saturating_mul(per_tile), ["from", "to"][end]));
    let lists = [from?, to?];
    transfer.start(op, per_tile, waiting, |end, at| {
        let (field, data) = (transfer.field(end), lists[end][at].cast::<u8>());
        let Some(offset) = field.offset_of(at / per_tile) else {
            return Ok(Array::lent(data, field.element()));
        };
        let data = buffer(data, 1, "an array")?;
        Ok(allocated[end]
            .find(data, offset)
            .map_or(Array::lent(data, field.element()), |all| all.array_at(offset, field)))
    })
}

/// Gives each point of the target the source's value by `HX_REPLACE`, or combines it by `HX_SUM`, `HX_MIN` or `HX_MAX`.
/// Both lists have `per_tile` arrays for each of the rank's tiles, tile by tile, and no source may overlap a target.
/// Points over the source's holes get its `hole` with `HX_REPLACE`, or are left alone. A shared point is read from one
/// holder, as in a shared copy within a panel, and written to all. The ranks that trade with this one make the same call.
#[no_mangle]
pub unsafe extern "C" fn hx_transfer_exchange(
    transfer: *mut hx_transfer,
    op: hx_op,
    per_tile: i64,
    from: *const *const c_void,
    to: *const *mut c_void,
) -> hx_status {
    guard(|| start(transfer, op, per_tile, [from, to.cast()], Waiting::AtOnce)?.wait())
}

/// Begins `hx_transfer_exchange`. Until the request is finished, the sources may be read but not changed, and what
/// the targets receive must be left alone.
#[no_mangle]
pub unsafe extern "C" fn hx_transfer_begin(
    transfer: *mut hx_transfer,
    op: hx_op,
    per_tile: i64,
    from: *const *const c_void,
    to: *const *mut c_void,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start(transfer, op, per_tile, [from, to.cast()], Waiting::Later))
}

/// Destroys the transfer. Requests stay valid.
#[no_mangle]
pub unsafe extern "C" fn hx_transfer_destroy(transfer: *mut hx_transfer) -> hx_status {
    convert::destroy(transfer)
}

/// Names the object in messages.
#[no_mangle]
pub unsafe extern "C" fn hx_transfer_set_name(transfer: *mut hx_transfer, name: *const c_char) -> hx_status {
    guard(|| {
        text(name, "name")
            .and_then(|name| borrow(transfer, "the transfer").map(|handle| handle.transfer.set_name(&name)))
    })
}

/// What the object has done so far.
#[no_mangle]
pub unsafe extern "C" fn hx_transfer_statistics(
    transfer: *const hx_transfer,
    statistics: *mut hx_statistics,
) -> hx_status {
    guard(|| {
        output(statistics, "statistics")?.set(borrow(transfer, "the transfer")?.transfer.statistics().into())
    })
}
