//! Migrating datums
//!
//! The planning calls have the names of SPARTA's methods.

use super::context::{hx_context, hx_statistics};
use super::convert::{
    self, borrow, borrow_mut, buffer, check_apart, check_reserved, natural, or_default, output, slice,
    slice_mut, text,
};
use super::request::{self, hx_request};
use super::status::{guard, hx_status};
use crate::error::{ensure, error, Result};
use crate::exchange::Waiting::{self, AtOnce, Later};
use crate::irregular::Payload;
use crate::{size, Irregular, Request};
use std::ffi::{c_char, c_int, c_void};

/// Moves datums that each have a destination: SPARTA's `Irregular`. It holds one plan at a time, for any
/// number of exchanges. The rank's own datums arrive first, then those of each other rank in ascending order
/// of rank, all in the order that they were sent. A planning call that fails leaves no plan.
pub struct hx_irregular(Irregular);

/// The destination of a datum that goes nowhere. It needs the `may_drop` option.
pub const HX_DROP: c_int = -1;
const _: () = assert!(HX_DROP == Irregular::DROP);

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct hx_irregular_options {
    /// Not 0: `HX_DROP` is a valid destination.
    pub may_drop: i64,
    pub reserved: [i64; 7],
}

#[inline]
unsafe fn with(irregular: *mut hx_irregular, body: impl FnOnce(&mut Irregular) -> Result<()>) -> hx_status {
    guard(|| body(&mut borrow_mut(irregular, "the irregular exchange")?.0))
}

/// The destinations of a planning call, once its output is known to exist.
#[inline]
unsafe fn destinations_for<'a>(
    count: i64,
    destinations: *const c_int,
    received: *mut i64,
) -> Result<&'a [c_int]> {
    output(received, "received")?;
    slice(destinations, natural(count, "the count")?, "destinations")
}

#[inline]
unsafe fn start(
    irregular: *mut hx_irregular,
    payload: Result<Payload>,
    source: *const c_void,
    target: *mut c_void,
    waiting: Waiting,
) -> Result<Request> {
    let (irregular, payload) = (&borrow(irregular, "the irregular exchange")?.0, payload?);
    let (source_len, target_len) = irregular.buffer_lens(payload)?;
    let source = buffer(source.cast::<u8>(), source_len, "the send buffer")?;
    let target = buffer(target.cast::<u8>(), target_len, "the receive buffer")?;
    check_apart((source, source_len), (target, target_len))?;
    irregular.start(payload, source, target, waiting)
}

/// Creates an object without a plan. Collective, and about as cheap as one small reduction.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_create(
    context: *const hx_context,
    options: *const hx_irregular_options,
    irregular: *mut *mut hx_irregular,
) -> hx_status {
    convert::create(irregular, |checked| {
        let options = or_default(options);
        let may_drop =
            checked.and(check_reserved(&options.reserved, "the options")).map(|()| options.may_drop != 0);
        Irregular::create(&borrow(context, "the context")?.0, may_drop).map(hx_irregular)
    })
}

/// Destroys the object. Its requests stay valid.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_destroy(irregular: *mut hx_irregular) -> hx_status {
    convert::destroy(irregular)
}

/// Plans to send datum i to rank `destinations[i]`, which may be this one. Collective.
/// `received` is how many datums will arrive.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_create_data_uniform(
    irregular: *mut hx_irregular,
    count: i64,
    destinations: *const c_int,
    received: *mut i64,
) -> hx_status {
    with(irregular, |irregular| {
        let arriving = irregular.plan_uniform(destinations_for(count, destinations, received))?;
        output(received, "received")?.set(arriving as i64)
    })
}

/// The same for `count` datums that lie in order of destination. `counts` has an entry for each rank. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_create_data_uniform_grouped(
    irregular: *mut hx_irregular,
    count: i64,
    counts: *const i64,
    received: *mut i64,
) -> hx_status {
    with(irregular, |irregular| {
        let groups = output(received, "received").and(slice(counts, irregular.context().size(), "counts"));
        let groups = groups.and_then(|counts| {
            Ok((counts.iter().map(|&each| natural(each, "a rank's count")), natural(count, "the count")?))
        });
        let arriving = irregular.plan_grouped(groups)?;
        output(received, "received")?.set(arriving as i64)
    })
}

/// Plans for datums of `sizes[i]` bytes, which may be 0. Collective. The plan serves uniform exchanges too.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_create_data_variable(
    irregular: *mut hx_irregular,
    count: i64,
    destinations: *const c_int,
    sizes: *const i64,
    received: *mut i64,
    received_bytes: *mut i64,
) -> hx_status {
    with(irregular, |irregular| {
        let datums = output(received_bytes, "received_bytes")
            .and(destinations_for(count, destinations, received))
            .and_then(|destinations| {
                let sizes = slice(sizes, destinations.len(), "sizes")?;
                match sizes.iter().position(|&size| size < 0) {
                    Some(at) => {
                        Err(error!(Argument, "the size of datum {at} is {}, expected 0 or more", sizes[at]))
                    }
                    None => Ok((destinations, bytemuck::cast_slice(sizes))),
                }
            });
        let (arriving, bytes) = irregular.plan_variable(datums)?;
        output(received, "received")?
            .set(arriving as i64)
            .and(output(received_bytes, "received_bytes")?.set(bytes as i64))
    })
}

/// Fixes the ranks that later augments may send to: in any order, without repeats. They need not list this
/// rank in turn. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_create_procs(
    irregular: *mut hx_irregular,
    count: i64,
    ranks: *const c_int,
) -> hx_status {
    with(irregular, |irregular| {
        irregular.plan_procs(natural(count, "the count").and_then(|count| slice(ranks, count, "ranks")))
    })
}

/// `hx_irregular_create_data_uniform` for destinations that `hx_irregular_create_procs` listed, or this rank.
/// All ranks call it, but each waits for its neighbours only. A bad argument fails on this rank alone. Its
/// neighbours go on without it; if they had datums for it, their exchanges move all others and then fail.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_augment_data_uniform(
    irregular: *mut hx_irregular,
    count: i64,
    destinations: *const c_int,
    received: *mut i64,
) -> hx_status {
    with(irregular, |irregular| {
        let arriving = irregular.augment(destinations_for(count, destinations, received))?;
        output(received, "received")?.set(arriving as i64)
    })
}

/// Moves the planned datums, of `size` bytes each. The plan's partners make the same call.
/// The buffers must not overlap, and need no alignment.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_exchange_uniform(
    irregular: *mut hx_irregular,
    size: i64,
    send: *const c_void,
    receive: *mut c_void,
) -> hx_status {
    guard(|| {
        start(irregular, natural(size, "the datum size").map(Payload::Uniform), send, receive, AtOnce)?.wait()
    })
}

/// Begins `hx_irregular_exchange_uniform`. `send` may be reused and a new plan made at once.
/// `receive` must live until the request is finished.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_begin_uniform(
    irregular: *mut hx_irregular,
    size: i64,
    send: *const c_void,
    receive: *mut c_void,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || {
        start(irregular, natural(size, "the datum size").map(Payload::Uniform), send, receive, Later)
    })
}

/// Moves the datums of a variable plan, which lie end to end in both buffers.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_exchange_variable(
    irregular: *mut hx_irregular,
    send: *const c_void,
    receive: *mut c_void,
) -> hx_status {
    guard(|| start(irregular, Ok(Payload::Variable), send, receive, AtOnce)?.wait())
}

/// Begins `hx_irregular_exchange_variable`. Only `receive` must live until the request is finished.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_begin_variable(
    irregular: *mut hx_irregular,
    send: *const c_void,
    receive: *mut c_void,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start(irregular, Ok(Payload::Variable), send, receive, Later))
}

/// Sends back one reply of `size` bytes for each datum that the plan brings here. The answer to datum i of
/// the planning call lands at position i of `answers`; that of a dropped datum is left alone.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_exchange_replies(
    irregular: *mut hx_irregular,
    size: i64,
    replies: *const c_void,
    answers: *mut c_void,
) -> hx_status {
    guard(|| {
        start(irregular, natural(size, "the reply size").map(Payload::Reply), replies, answers, AtOnce)?
            .wait()
    })
}

/// Begins `hx_irregular_exchange_replies`. Only `answers` must live until the request is finished.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_begin_replies(
    irregular: *mut hx_irregular,
    size: i64,
    replies: *const c_void,
    answers: *mut c_void,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || {
        start(irregular, natural(size, "the reply size").map(Payload::Reply), replies, answers, Later)
    })
}

/// Plans and exchanges `count` datums of `size` bytes in one call. Collective. `arrived` points to the
/// `received` datums, in memory that the caller may use until the end of the object's next migrate, whose
/// input it may be. The plan stays, for sources, replies and further exchanges. If `send` points into a memory space,
/// even with a `count` of 0, so does `arrived`, and the space must outlive the object.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_migrate(
    irregular: *mut hx_irregular,
    count: i64,
    destinations: *const c_int,
    size: i64,
    send: *const c_void,
    received: *mut i64,
    arrived: *mut *mut c_void,
) -> hx_status {
    with(irregular, |irregular| {
        let arguments = output(arrived, "arrived")
            .and(destinations_for(count, destinations, received))
            .and_then(|destinations| {
                let size = natural(size, "the datum size")?;
                let bytes = size::product("the datums", &[destinations.len(), size])?;
                // Even an empty buffer's address says where the result is wanted.
                let datums = match bytes == 0 && !send.is_null() {
                    true => std::slice::from_raw_parts(send.cast::<u8>(), 0),
                    false => slice(send.cast::<u8>(), bytes, "the send buffer")?,
                };
                Ok((destinations, datums, size))
            });
        let (start, arriving) = irregular.migrate_bytes(arguments)?;
        output(received, "received")?.set(arriving as i64).and(output(arrived, "arrived")?.set(start.cast()))
    })
}

/// Writes the rank that each arriving datum comes from. `count` is the plan's `received`.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_sources(
    irregular: *const hx_irregular,
    count: i64,
    sources: *mut c_int,
) -> hx_status {
    guard(|| {
        let irregular = &borrow(irregular, "the irregular exchange")?.0;
        irregular.sources(slice_mut(sources, natural(count, "the count")?, "sources")?)
    })
}

/// Writes the size of each datum that arrives by a variable plan. `count` is the plan's `received`.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_received_sizes(
    irregular: *const hx_irregular,
    count: i64,
    sizes: *mut i64,
) -> hx_status {
    guard(|| {
        let irregular = &borrow(irregular, "the irregular exchange")?.0;
        let known = irregular.received_sizes()?;
        ensure!(
            count == known.len() as i64,
            Argument,
            "the count is {count}, but {} datums arrive",
            known.len()
        );
        slice_mut(sizes, known.len(), "sizes").map(|sizes| sizes.copy_from_slice(bytemuck::cast_slice(known)))
    })
}

/// Names the object in messages.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_set_name(
    irregular: *mut hx_irregular,
    name: *const c_char,
) -> hx_status {
    with(irregular, |irregular| text(name, "name").map(|name| irregular.set_name(&name)))
}

/// What the object has done so far. Counts, and the small loads that a migrate sends with them,
/// are not included.
#[no_mangle]
pub unsafe extern "C" fn hx_irregular_statistics(
    irregular: *const hx_irregular,
    statistics: *mut hx_statistics,
) -> hx_status {
    guard(|| {
        output(statistics, "statistics")?
            .set(borrow(irregular, "the irregular exchange")?.0.statistics().into())
    })
}
