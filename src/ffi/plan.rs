//! Communication plans

use super::context::hx_context;
use super::convert::{self, borrow, buffer, check_apart, natural, naturals, output, slice};
use super::element::{element_from, hx_type};
use super::halo::hx_halo;
use super::request::{self, hx_request};
use super::status::{guard, hx_status};
use crate::error::{error, Result};
use crate::exchange::Waiting::{self, AtOnce, Later};
use crate::{size, CommunicationPlan, Request};
use std::ffi::{c_int, c_void};

/// How many elements go to, or come from, each partner: LAMA's `CommunicationPlan`. It is a plain value
/// that never changes. Its entries ascend by rank, and their ranges follow one another in a buffer.
pub struct hx_plan(pub(super) CommunicationPlan);

#[repr(C)]
pub struct hx_plan_entry {
    pub rank: c_int,
    pub quantity: i64,
    /// The sum of the quantities before it.
    pub offset: i64,
}

#[repr(C)]
pub struct hx_plan_info {
    pub entries: i64,
    /// The sum of their quantities.
    pub total: i64,
    pub reserved: [i64; 4],
}

/// A plan with `quantities[rank]` for each of `ranks` ranks. Unless `compress` is 0, zeros get no entry.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_create(
    ranks: c_int,
    quantities: *const i64,
    compress: c_int,
    plan: *mut *mut hx_plan,
) -> hx_status {
    convert::create(plan, |_| {
        CommunicationPlan::from_quantities(
            naturals(quantities, natural(ranks, "the number of ranks")?, "quantities")?,
            compress != 0,
        )
        .map(hx_plan)
    })
}

/// A plan that counts how often each of `ranks` ranks occurs in `owners`.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_create_from_owners(
    ranks: c_int,
    count: i64,
    owners: *const c_int,
    compress: c_int,
    plan: *mut *mut hx_plan,
) -> hx_status {
    convert::create(plan, |_| {
        let owners = slice(owners, natural(count, "the count")?, "owners")?;
        CommunicationPlan::from_owners(natural(ranks, "the number of ranks")?, owners, compress != 0)
            .map(hx_plan)
    })
}

/// `other` without its zero entries.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_create_compressed(
    other: *const hx_plan,
    plan: *mut *mut hx_plan,
) -> hx_status {
    convert::create(plan, |_| borrow(other, "the plan")?.0.try_compressed().map(hx_plan))
}

/// `other` for `factor` values per element.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_create_scaled(
    other: *const hx_plan,
    factor: i64,
    plan: *mut *mut hx_plan,
) -> hx_status {
    convert::create(plan, |_| {
        borrow(other, "the plan")?.0.scaled(natural(factor, "the factor")?).map(hx_plan)
    })
}

/// `other` for `counts[i]` values for its element i, with as many counts as its total.
/// Entries that become zero stay.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_create_expanded(
    other: *const hx_plan,
    counts: *const i64,
    plan: *mut *mut hx_plan,
) -> hx_status {
    convert::create(plan, |_| {
        let other = &borrow(other, "the plan")?.0;
        other.expanded(naturals(counts, other.total(), "counts")?).map(hx_plan)
    })
}

/// The compressed plan whose quantity for p is that of p's `other` for this rank. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_create_transposed(
    context: *const hx_context,
    other: *const hx_plan,
    plan: *mut *mut hx_plan,
) -> hx_status {
    convert::create(plan, |checked| {
        CommunicationPlan::transpose(
            checked.and(borrow(other, "the plan")).map(|other| &other.0),
            &borrow(context, "the context")?.0,
        )
        .map(hx_plan)
    })
}

/// Creates the plan of how many ghosts come from each rank.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_create_required(halo: *const hx_halo, plan: *mut *mut hx_plan) -> hx_status {
    convert::create(plan, |_| borrow(halo, "the halo")?.0.required_plan().map(hx_plan))
}

/// Creates the plan of how many elements go to each rank.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_create_provided(halo: *const hx_halo, plan: *mut *mut hx_plan) -> hx_status {
    convert::create(plan, |_| borrow(halo, "the halo")?.0.provided_plan().map(hx_plan))
}

/// Destroys the plan. Exchanges in flight do not need it.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_destroy(plan: *mut hx_plan) -> hx_status {
    convert::destroy(plan)
}

/// Describes the plan.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_describe(plan: *const hx_plan, info: *mut hx_plan_info) -> hx_status {
    guard(|| {
        let plan = &borrow(plan, "the plan")?.0;
        let (entries, total) = (plan.entries().len() as i64, plan.total() as i64);
        output(info, "info")?.set(hx_plan_info { entries, total, reserved: [0; 4] })
    })
}

/// Entry number `index`.
#[no_mangle]
pub unsafe extern "C" fn hx_plan_get(
    plan: *const hx_plan,
    index: i64,
    entry: *mut hx_plan_entry,
) -> hx_status {
    guard(|| {
        let entries = borrow(plan, "the plan")?.0.entries();
        let found = entries.get(index as usize).ok_or_else(|| {
            error!(Argument, "the index is {index}, but the plan has {} entries", entries.len())
        })?;
        output(entry, "entry")?.set(hx_plan_entry {
            rank: found.rank as c_int,
            quantity: found.quantity as i64,
            offset: found.offset as i64,
        })
    })
}

unsafe fn start(
    context: *const hx_context,
    r#type: hx_type,
    send: (*const hx_plan, *const c_void),
    receive: (*const hx_plan, *mut c_void),
    waiting: Waiting,
) -> Result<Request> {
    let (context, element) = (&borrow(context, "the context")?.0, element_from(r#type, 1)?);
    let (send_plan, receive_plan) =
        (&borrow(send.0, "the send plan")?.0, &borrow(receive.0, "the receive plan")?.0);
    let bytes = |plan: &CommunicationPlan| size::product("the array", &[plan.total(), element.size()]);
    let source = buffer(send.1.cast::<u8>(), bytes(send_plan)?, "the send buffer")?;
    let target = buffer(receive.1.cast::<u8>(), bytes(receive_plan)?, "the receive buffer")?;
    check_apart((source, bytes(send_plan)?), (target, bytes(receive_plan)?))?;
    context.start_by_plan(element, (send_plan, source), (receive_plan, target), waiting)
}

/// Sends each entry's range of `send` to its partner, and fills the ranges of `receive`. Only partners take
/// part, and must list each other, even for nothing. Any two ranks begin their exchanges, shifts and swaps
/// in the same order. A quantity that differs from the partner's is an error on the receiver.
#[no_mangle]
pub unsafe extern "C" fn hx_context_exchange_by_plan(
    context: *const hx_context,
    r#type: hx_type,
    send_plan: *const hx_plan,
    send: *const c_void,
    receive_plan: *const hx_plan,
    receive: *mut c_void,
) -> hx_status {
    guard(|| start(context, r#type, (send_plan, send), (receive_plan, receive), AtOnce)?.wait())
}

/// Begins `hx_context_exchange_by_plan`. Only `receive` must live until the request is finished.
#[no_mangle]
pub unsafe extern "C" fn hx_context_begin_by_plan(
    context: *const hx_context,
    r#type: hx_type,
    send_plan: *const hx_plan,
    send: *const c_void,
    receive_plan: *const hx_plan,
    receive: *mut c_void,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start(context, r#type, (send_plan, send), (receive_plan, receive), Later))
}
