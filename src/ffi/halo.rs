//! Halos of unstructured data

use super::context::{hx_context, hx_statistics};
use super::convert::{
    self, borrow, buffer, check_reserved, indexes, natural, or_default, output, slice, slice_mut, text,
};
use super::distribution::hx_distribution;
use super::element::{element_from, hx_op, hx_type, op_from};
use super::request::{self, hx_request};
use super::status::{guard, hx_status};
use crate::error::{ensure, Result};
use crate::exchange::Waiting::{self, AtOnce, Later};
use crate::{size, GhostOrder, Halo, HaloArray, HaloNeighbor, LocalIndex, Request};
use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::marker::PhantomData;

/// Which owned elements fill which ghosts of unstructured data. It serves any arrays of any type.
pub struct hx_halo(pub(super) Halo);

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct hx_halo_options {
    /// Not 0: ghost k is the k-th required index. Otherwise ghosts are in ascending order of owner, and as
    /// required within an owner, which is LAMA's order and the faster.
    pub keep_order: i64,
    pub reserved: [i64; 7],
}

/// What a rank swaps with one neighbour, which may be itself.
#[repr(C)]
pub struct hx_halo_neighbor {
    pub rank: c_int,
    pub send_count: i64,
    /// The owned elements that the neighbour gets.
    pub send: *const i64,
    pub receive_count: i64,
    /// The ghosts that its elements fill, counted from the first ghost.
    pub receive: *const i64,
}

/// One array of an exchange.
#[repr(C)]
pub struct hx_halo_array {
    pub owned: *mut c_void,
    /// Null if the ghosts follow the owned elements.
    pub ghosts: *mut c_void,
    pub r#type: hx_type,
    /// Values per element. 0 means 1.
    pub components: c_int,
}

#[repr(C)]
pub struct hx_halo_info {
    /// Owned elements in an array.
    pub owned: i64,
    pub ghosts: i64,
    /// Elements that an exchange sends, repeats included.
    pub provided: i64,
    pub reserved: [i64; 4],
}

/// Creates a halo with a ghost for each of `count` global indexes, which may repeat and may be owned here.
/// Collective. An index that no rank owns is an error. `options` may be null.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_create(
    distribution: *const hx_distribution,
    count: i64,
    required: *const i64,
    options: *const hx_halo_options,
    halo: *mut *mut hx_halo,
) -> hx_status {
    convert::create(halo, |checked| {
        let order = checked.and(order_from(options));
        let arguments = order.and_then(|order| Ok((indexes(required, count, "required")?, order)));
        Halo::from_required(&borrow(distribution, "the distribution")?.0, arguments).map(hx_halo)
    })
}

unsafe fn order_from(options: *const hx_halo_options) -> Result<GhostOrder> {
    let options = or_default(options);
    check_reserved(&options.reserved, "the options")?;
    Ok(if options.keep_order != 0 { GhostOrder::AsRequired } else { GhostOrder::ByOwner })
}

unsafe fn create_from_columns<T: LocalIndex>(
    distribution: *const hx_distribution,
    (count, columns, locals): (i64, *const i64, *mut T),
    options: *const hx_halo_options,
    halo: *mut *mut hx_halo,
) -> hx_status {
    convert::create(halo, |checked| {
        let arguments = checked.and(order_from(options)).and_then(|order| {
            let count = natural(count, "the count")?;
            let (columns, locals) = (
                slice(columns.cast::<Cell<i64>>(), count, "columns")?,
                slice(locals.cast::<Cell<T>>(), count, "locals")?,
            );
            let [from, to] = [
                (columns.as_ptr().cast(), size_of_val(columns)),
                (locals.as_ptr().cast(), size_of_val(locals)),
            ];
            let is_fit = from.0 == to.0 || convert::check_apart(from, to).is_ok();
            ensure!(is_fit, Argument, "columns and locals overlap, but do not start together");
            Ok((columns.iter().map(|column| column.get() as usize), locals, order))
        });
        Halo::renumbering(&borrow(distribution, "the distribution")?.0, arguments).map(hx_halo)
    })
}

/// Creates the halo of a sparse matrix from the global `columns` of its `count` entries, with a ghost for each
/// distinct one that is not owned here. Collective. `locals[k]` becomes the place of `columns[k]` in an array of
/// the owned elements followed by the ghosts. `locals` may be `columns` itself. Ghosts ascend by owner and then by
/// index, or with `keep_order` are in order of their first appearance.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_create_from_columns(
    distribution: *const hx_distribution,
    count: i64,
    columns: *const i64,
    locals: *mut i64,
    options: *const hx_halo_options,
    halo: *mut *mut hx_halo,
) -> hx_status {
    create_from_columns(distribution, (count, columns, locals), options, halo)
}

/// The same with local numbers of 32 bits. More owned elements and ghosts than those can count are an error.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_create_from_columns32(
    distribution: *const hx_distribution,
    count: i64,
    columns: *const i64,
    locals: *mut c_int,
    options: *const hx_halo_options,
    halo: *mut *mut hx_halo,
) -> hx_status {
    create_from_columns(distribution, (count, columns, locals), options, halo)
}

/// Creates a halo for arrays of `owned` elements and `ghosts` ghosts from the lists for `count` neighbours.
/// Collective. Each send list must be as long as the neighbour's receive list for this rank.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_create_from_lists(
    context: *const hx_context,
    owned: i64,
    ghosts: i64,
    count: i64,
    neighbors: *const hx_halo_neighbor,
    halo: *mut *mut hx_halo,
) -> hx_status {
    convert::create(halo, |checked| {
        let neighbor = |given: &hx_halo_neighbor| {
            let (send, receive) = (
                indexes(given.send, given.send_count, "a send list")?,
                indexes(given.receive, given.receive_count, "a receive list")?,
            );
            Ok(HaloNeighbor { rank: natural(given.rank, "a neighbor")?, send, receive })
        };
        let lists = checked.and(natural(count, "the count")).and_then(|count| {
            size::try_collect("the neighbours", slice(neighbors, count, "neighbors")?.iter().map(neighbor))
        });
        let arguments = || {
            Ok((
                natural(owned, "owned")?,
                natural(ghosts, "ghosts")?,
                lists.as_deref().map_err(Clone::clone)?,
            ))
        };
        Halo::from_neighbors(&borrow(context, "the context")?.0, arguments()).map(hx_halo)
    })
}

/// Destroys the halo. Its requests stay valid.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_destroy(halo: *mut hx_halo) -> hx_status {
    convert::destroy(halo)
}

#[inline]
unsafe fn start(
    halo: *mut hx_halo,
    op: Option<hx_op>,
    count: i64,
    arrays: *const hx_halo_array,
    waiting: Waiting,
) -> Result<Request> {
    let halo = &borrow(halo, "the halo")?.0;
    let array = |given: &hx_halo_array| {
        let element = element_from(given.r#type, given.components)?;
        let bytes = |len| size::product("an array", &[len, element.size()]);
        let (owned_bytes, ghost_bytes) = (bytes(halo.owned_len())?, bytes(halo.ghost_len())?);
        let owned = buffer(given.owned.cast::<u8>(), owned_bytes, "an owned array")?;
        let ghosts =
            if given.ghosts.is_null() { given.owned.wrapping_byte_add(owned_bytes) } else { given.ghosts };
        let ghosts = buffer(ghosts.cast::<u8>(), ghost_bytes, "an array of ghosts")?;
        Ok(HaloArray {
            owned: (owned, halo.owned_len()),
            ghosts: (ghosts, halo.ghost_len()),
            element,
            overlaps: owned < ghosts.wrapping_add(ghost_bytes) && ghosts < owned.wrapping_add(owned_bytes),
            borrow: PhantomData,
        })
    };
    halo.start(
        slice(arrays, natural(count, "the count")?, "arrays")?.iter().map(array),
        op.map(op_from).transpose()?,
        waiting,
    )
}

/// Fills the ghosts of `count` arrays, with one message per neighbour. The neighbours make the same call.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_exchange(
    halo: *mut hx_halo,
    count: i64,
    arrays: *const hx_halo_array,
) -> hx_status {
    guard(|| start(halo, None, count, arrays, AtOnce)?.wait())
}

/// Begins `hx_halo_exchange`. The owned elements may be changed at once; the ghosts must live until the
/// request is finished.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_begin(
    halo: *mut hx_halo,
    count: i64,
    arrays: *const hx_halo_array,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start(halo, None, count, arrays, Later))
}

/// Combines every ghost into its owner, in ascending order of the ghosts' ranks, so with the same bits on
/// every run. The ghosts keep their values. A NaN wins a minimum or maximum, and -0.0 is less than 0.0.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_exchange_reverse(
    halo: *mut hx_halo,
    op: hx_op,
    count: i64,
    arrays: *const hx_halo_array,
) -> hx_status {
    guard(|| start(halo, Some(op), count, arrays, AtOnce)?.wait())
}

/// Begins `hx_halo_exchange_reverse`. The ghosts may be changed at once; the owned elements must live until
/// the request is finished.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_begin_reverse(
    halo: *mut hx_halo,
    op: hx_op,
    count: i64,
    arrays: *const hx_halo_array,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start(halo, Some(op), count, arrays, Later))
}

/// Describes the halo.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_describe(halo: *const hx_halo, info: *mut hx_halo_info) -> hx_status {
    guard(|| {
        let halo = &borrow(halo, "the halo")?.0;
        let (owned, ghosts, provided) =
            (halo.owned_len() as i64, halo.ghost_len() as i64, halo.provided_plan()?.total() as i64);
        output(info, "info")?.set(hx_halo_info { owned, ghosts, provided, reserved: [0; 4] })
    })
}

unsafe fn write_indexes(
    found: impl Iterator<Item = usize>,
    len: usize,
    count: i64,
    to: *mut i64,
) -> Result<()> {
    ensure!(count == len as i64, Argument, "the count is {count}, expected {len}");
    slice_mut(to, len, "the output")?.iter_mut().zip(found).for_each(|(to, index)| *to = index as i64);
    Ok(())
}

/// Writes the ghost of each of the `count` indexes that `hx_halo_create` was given.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_slots(halo: *const hx_halo, count: i64, slots: *mut i64) -> hx_status {
    guard(|| {
        borrow(halo, "the halo").and_then(|halo| {
            write_indexes(halo.0.slots().iter().copied(), halo.0.slots().len(), count, slots)
        })
    })
}

/// Writes the global index of each of the `count` ghosts of a halo that was created from columns.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_ghost_columns(
    halo: *const hx_halo,
    count: i64,
    columns: *mut i64,
) -> hx_status {
    guard(|| {
        let halo = &borrow(halo, "the halo")?.0;
        let ghosts = halo.ghost_columns();
        ensure!(ghosts.len() == halo.ghost_len(), State, "the halo was not created from columns");
        write_indexes(ghosts.iter().copied(), ghosts.len(), count, columns)
    })
}

/// Writes the `count` local indexes that an exchange sends, in ascending order of the rank that gets them.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_provided(halo: *const hx_halo, count: i64, provided: *mut i64) -> hx_status {
    guard(|| {
        borrow(halo, "the halo").and_then(|halo| {
            write_indexes(halo.0.provided(), halo.0.provided_plan()?.total(), count, provided)
        })
    })
}

/// Names the object in messages.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_set_name(halo: *mut hx_halo, name: *const c_char) -> hx_status {
    guard(|| text(name, "name").and_then(|name| borrow(halo, "the halo").map(|halo| halo.0.set_name(&name))))
}

/// What the object has done so far.
#[no_mangle]
pub unsafe extern "C" fn hx_halo_statistics(
    halo: *const hx_halo,
    statistics: *mut hx_statistics,
) -> hx_status {
    guard(|| output(statistics, "statistics")?.set(borrow(halo, "the halo")?.0.statistics().into()))
}
