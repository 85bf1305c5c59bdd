//! Borders of layers

use super::block::hx_block;
use super::context::hx_statistics;
use super::convert::{self, borrow, buffer, check_reserved, natural, or_default, output, slice_mut, text};
use super::request::{self, hx_request};
use super::status::{guard, hx_status};
use crate::error::Result;
use crate::{Border, Layer};
use std::ffi::c_char;

/// Exchanges the borders of a layer in the caller's memory: PetaVision's `BorderExchange`.
pub struct hx_border(pub(super) Border);

/// One rank's part of a layer of floats, the same on all ranks. With W = left + nx + right and
/// H = up + ny + down, cell (b, y, x, f) is float number ((b * H + y) * W + x) * nf + f, and the interior
/// starts at x = left, y = up. Halos may differ and may be wider than nx or ny, up to 65536.
#[repr(C)]
pub struct hx_layer {
    pub nx: i64,
    pub ny: i64,
    pub nf: i64,
    pub nbatch: i64,
    pub left: i64,
    pub right: i64,
    pub down: i64,
    pub up: i64,
}

pub(super) unsafe fn layer_from(layer: *const hx_layer) -> Result<Layer> {
    let layer = borrow(layer, "the layer")?;
    Ok(Layer {
        nx: natural(layer.nx, "nx")?,
        ny: natural(layer.ny, "ny")?,
        nf: natural(layer.nf, "nf")?,
        nbatch: natural(layer.nbatch, "nbatch")?,
        left: natural(layer.left, "the left halo")?,
        right: natural(layer.right, "the right halo")?,
        down: natural(layer.down, "the down halo")?,
        up: natural(layer.up, "the up halo")?,
    })
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct hx_border_options {
    /// Not 0: `hx_border_begin_mpi` gives MPI's own requests, which `MPI_Waitall` and its kin complete.
    /// Those exchanges do without shared memory, time-outs and statistics.
    pub mpi_requests: i64,
    pub reserved: [i64; 7],
}

/// Creates a border exchange. Collective over the block. `options` may be null.
#[no_mangle]
pub unsafe extern "C" fn hx_border_create(
    block: *const hx_block,
    layer: *const hx_layer,
    options: *const hx_border_options,
    border: *mut *mut hx_border,
) -> hx_status {
    convert::create(border, |checked| {
        let options = or_default(options);
        let layer = checked.and(check_reserved(&options.reserved, "the options")).and(layer_from(layer));
        Border::create(
            &borrow(block, "the block")?.block,
            layer.map(|layer| (layer, options.mpi_requests != 0)),
        )
        .map(hx_border)
    })
}

/// Destroys the object. Its requests stay valid.
#[no_mangle]
pub unsafe extern "C" fn hx_border_destroy(border: *mut hx_border) -> hx_status {
    convert::destroy(border)
}

/// Fills the halo of `array`, which holds the whole layer with all its batch elements. A ghost comes from
/// the rank whose interior holds it or, beyond the edge of the block, from the outer halo of the nearest
/// rank. If that is this rank, it keeps its value. Neighbours make the same calls in the same order.
#[no_mangle]
pub unsafe extern "C" fn hx_border_exchange(border: *mut hx_border, array: *mut f32) -> hx_status {
    guard(|| {
        let border = &borrow(border, "the border exchange")?.0;
        border.exchange(slice_mut(array, border.array_len(), "array")?)
    })
}

/// Begins `hx_border_exchange`. Until the request is finished, `array` must live, its ghosts be left alone,
/// and the cells that neighbours need not be changed.
#[no_mangle]
pub unsafe extern "C" fn hx_border_begin(
    border: *mut hx_border,
    array: *mut f32,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || {
        let border = &borrow(border, "the border exchange")?.0;
        border.begin(buffer(array, border.array_len(), "array")?)
    })
}

/// How many requests `hx_border_begin_mpi` gives on this rank.
#[no_mangle]
pub unsafe extern "C" fn hx_border_count_mpi_requests(
    border: *const hx_border,
    count: *mut i64,
) -> hx_status {
    guard(|| output(count, "count")?.set(borrow(border, "the border exchange")?.0.mpi_requests().0 as i64))
}

/// Names the object in messages.
#[no_mangle]
pub unsafe extern "C" fn hx_border_set_name(border: *mut hx_border, name: *const c_char) -> hx_status {
    guard(|| {
        text(name, "name")
            .and_then(|name| borrow(border, "the border exchange").map(|border| border.0.set_name(&name)))
    })
}

/// What the object has done so far.
#[no_mangle]
pub unsafe extern "C" fn hx_border_statistics(
    border: *const hx_border,
    statistics: *mut hx_statistics,
) -> hx_status {
    guard(|| {
        output(statistics, "statistics")?.set(borrow(border, "the border exchange")?.0.statistics().into())
    })
}
