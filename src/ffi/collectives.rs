//! Collectives, and the ring of ranks

use super::context::hx_context;
use super::convert::{borrow, borrow_mut, check_apart, natural, naturals, output, slice, slice_mut};
use super::element::{hx_op, hx_type, op_from, scalar_from};
use super::request::{self, hx_request};
use super::status::{guard, hx_status};
use crate::collectives::Spread;
use crate::element::with_real;
use crate::error::Result;
use crate::{size, Context, Element, Op, Scalar};
use std::ffi::{c_int, c_void};

unsafe fn typed(
    context: *const hx_context,
    r#type: hx_type,
    body: impl FnOnce(&Context, Scalar) -> Result<()>,
) -> hx_status {
    guard(|| body(&borrow(context, "the context")?.0, scalar_from(r#type)?))
}

/// The same for one of MPI's collectives, whose `arguments` are converted first.
unsafe fn collective<A>(
    context: *const hx_context,
    r#type: hx_type,
    arguments: impl FnOnce(&Context, Scalar) -> Result<A>,
    body: impl FnOnce(&Context, Scalar, A) -> Result<()>,
) -> hx_status {
    guard(|| {
        let context = &borrow(context, "the context")?.0;
        let converted = scalar_from(r#type).and_then(|scalar| Ok((scalar, arguments(context, scalar)?)));
        context.screen(converted).and_then(|(scalar, arguments)| body(context, scalar, arguments))
    })
}

fn bytes(scalar: Scalar, count: i64, times: usize) -> Result<usize> {
    size::product("the array", &[natural(count, "the count")?, scalar.size(), times])
}

/// Two buffers that must not overlap, each with its bytes.
unsafe fn pair<'a>(
    send: *const c_void,
    send_len: usize,
    receive: *mut c_void,
    receive_len: usize,
) -> Result<(&'a [u8], &'a mut [u8])> {
    check_apart((send.cast(), send_len), (receive.cast(), receive_len))?;
    Ok((
        slice(send.cast(), send_len, "the send buffer")?,
        slice_mut(receive.cast(), receive_len, "the receive buffer")?,
    ))
}

/// The context's level of thread support: 0 for `MPI_THREAD_SINGLE`, up to 3 for `MPI_THREAD_MULTIPLE`.
#[no_mangle]
pub unsafe extern "C" fn hx_context_thread_level(context: *const hx_context, level: *mut c_int) -> hx_status {
    guard(|| output(level, "level")?.set(borrow(context, "the context")?.0.thread_level()? as c_int))
}

/// `MPI_Barrier`. This and the following calls, up to `hx_context_all_to_all`, are MPI's own collectives
/// behind local checks: they have no time-out, and an argument that is bad on one rank only leaves the others
/// waiting. In checking mode it fails on all ranks, which first compare their arguments, with the context's
/// time-out. Counts are of `type`, and a rank's share is at most 2^31 - 1 of them.
#[no_mangle]
pub unsafe extern "C" fn hx_context_barrier(context: *const hx_context) -> hx_status {
    guard(|| borrow(context, "the context")?.0.barrier())
}

/// Replaces `data` with that of `root`. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_context_broadcast(
    context: *const hx_context,
    r#type: hx_type,
    root: c_int,
    count: i64,
    data: *mut c_void,
) -> hx_status {
    let arguments = |context: &Context, scalar| {
        let root = context.check_rank(root.into(), "the root")?;
        Ok((slice_mut(data.cast::<u8>(), bytes(scalar, count, 1)?, "data")?, root))
    };
    collective(context, r#type, arguments, |context, scalar, (data, root)| {
        context.broadcast_bytes(scalar, data, root)
    })
}

/// Combines `send` of all ranks, element by element, into `receive` on all ranks. Collective. The result has the
/// same bits on every rank and MPI, whichever rank holds which value: a sum of floats is exact and then rounded
/// once, integers wrap round, a NaN wins, and -0.0 is less than 0.0.
#[no_mangle]
pub unsafe extern "C" fn hx_context_all_reduce(
    context: *const hx_context,
    r#type: hx_type,
    op: hx_op,
    count: i64,
    send: *const c_void,
    receive: *mut c_void,
) -> hx_status {
    let arguments = |_: &Context, scalar| {
        let len = bytes(scalar, count, 1)?;
        Ok((pair(send, len, receive, len)?, op_from(op)?))
    };
    collective(context, r#type, arguments, |context, scalar, ((send, receive), op)| {
        context.reduce_bytes(scalar, op, send, receive)
    })
}

/// On `root`, replaces `value` with the largest of all ranks, and `location` with the smallest that was
/// passed with it. Other ranks keep theirs. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_context_max_location(
    context: *const hx_context,
    r#type: hx_type,
    root: c_int,
    value: *mut c_void,
    location: *mut i64,
) -> hx_status {
    let arguments = |context: &Context, scalar| {
        Op::Max.check(scalar)?;
        Ok((context.check_rank(root.into(), "the root")?, borrow_mut(location, "location")?))
    };
    collective(context, r#type, arguments, |context, scalar, (root, location)| {
        with_real!(scalar, T => {
            let value = &mut context.screen(slice_mut(value.cast::<T>(), 1, "value"))?[0];
            let best = context.max_location(*value, *location)?;
            if root == context.rank() {
                (*value, *location) = best;
            }
        });
        Ok(())
    })
}

#[allow(clippy::too_many_arguments)]
unsafe fn spread(
    context: *const hx_context,
    spread: Spread,
    r#type: hx_type,
    root: c_int,
    count: i64,
    sizes: Option<*const i64>,
    send: *const c_void,
    receive: *mut c_void,
) -> hx_status {
    let root = |context: &Context, _| context.check_rank(root.into(), "the root");
    collective(context, r#type, root, |context, scalar, root| {
        let shares = if root == context.rank() { context.size() } else { 0 };
        let buffers = |all: Result<usize>| {
            let (send_len, receive_len) = spread.mine_and_all(bytes(scalar, count, 1)?, all?);
            pair(send, send_len, receive, receive_len)
        };
        let Some(sizes) = sizes else {
            return context
                .screen(buffers(bytes(scalar, count, shares)))
                .and_then(|(from, to)| context.spread_evenly(spread, scalar, from, to, root));
        };
        let arguments = naturals(sizes, shares, "sizes").and_then(|sizes| {
            let (from, to) =
                buffers(size::sum("the array", sizes).and_then(|all| bytes(scalar, all as i64, 1)))?;
            Ok((from, to, sizes))
        });
        context.spread_unevenly(spread, scalar, arguments, root)
    })
}

/// Collects `count` values from each rank in `receive` on `root`, in order of rank. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_context_gather(
    context: *const hx_context,
    r#type: hx_type,
    root: c_int,
    count: i64,
    send: *const c_void,
    receive: *mut c_void,
) -> hx_status {
    spread(context, Spread::Gather, r#type, root, count, None, send, receive)
}

/// The reverse of `hx_context_gather`. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_context_scatter(
    context: *const hx_context,
    r#type: hx_type,
    root: c_int,
    count: i64,
    send: *const c_void,
    receive: *mut c_void,
) -> hx_status {
    spread(context, Spread::Scatter, r#type, root, count, None, send, receive)
}

/// `hx_context_gather` with a count of each rank's own. `sizes` lists them on `root`, at most 2^31 - 1 in all.
/// Collective. Bad buffers and counts that contradict the sizes fail on all ranks.
#[no_mangle]
pub unsafe extern "C" fn hx_context_gather_variable(
    context: *const hx_context,
    r#type: hx_type,
    root: c_int,
    count: i64,
    sizes: *const i64,
    send: *const c_void,
    receive: *mut c_void,
) -> hx_status {
    spread(context, Spread::Gather, r#type, root, count, Some(sizes), send, receive)
}

/// The reverse of `hx_context_gather_variable`. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_context_scatter_variable(
    context: *const hx_context,
    r#type: hx_type,
    root: c_int,
    count: i64,
    sizes: *const i64,
    send: *const c_void,
    receive: *mut c_void,
) -> hx_status {
    spread(context, Spread::Scatter, r#type, root, count, Some(sizes), send, receive)
}

/// `hx_context_gather` with the result on every rank. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_context_all_gather(
    context: *const hx_context,
    r#type: hx_type,
    count: i64,
    send: *const c_void,
    receive: *mut c_void,
) -> hx_status {
    let arguments = |context: &Context, scalar| {
        pair(send, bytes(scalar, count, 1)?, receive, bytes(scalar, count, context.size())?)
    };
    collective(context, r#type, arguments, |context, scalar, (send, receive)| {
        context.all_gather_bytes(scalar, send, receive)
    })
}

/// Sends `count` values to each rank, and receives as many from each. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_context_all_to_all(
    context: *const hx_context,
    r#type: hx_type,
    count: i64,
    send: *const c_void,
    receive: *mut c_void,
) -> hx_status {
    let arguments = |context: &Context, scalar| {
        bytes(scalar, count, context.size()).and_then(|len| pair(send, len, receive, len))
    };
    collective(context, r#type, arguments, |context, scalar, (send, receive)| {
        context.all_to_all_bytes(scalar, send, receive)
    })
}

/// The rank `steps` places up the ring of ranks, at most once round.
#[no_mangle]
pub unsafe extern "C" fn hx_context_neighbor(
    context: *const hx_context,
    steps: c_int,
    rank: *mut c_int,
) -> hx_status {
    guard(|| output(rank, "rank")?.set(borrow(context, "the context")?.0.neighbor(steps.into())? as c_int))
}

/// Sends `count` values to the rank `steps` places up the ring, and receives from the one as far down,
/// whose count may differ. All ranks call it. More than `capacity` values is an error on this rank alone.
#[no_mangle]
pub unsafe extern "C" fn hx_context_shift(
    context: *const hx_context,
    r#type: hx_type,
    steps: c_int,
    count: i64,
    send: *const c_void,
    capacity: i64,
    receive: *mut c_void,
    received: *mut i64,
) -> hx_status {
    typed(context, r#type, |context, scalar| {
        let (send, receive) = pair(send, bytes(scalar, count, 1)?, receive, bytes(scalar, capacity, 1)?)?;
        output(received, "received")?.set(context.shift_bytes(
            steps.into(),
            Element::new(scalar, 1)?,
            send,
            receive,
        )? as i64)
    })
}

/// Begins a shift with the same `count` on all ranks. Only `receive` must live until the request is finished.
#[no_mangle]
pub unsafe extern "C" fn hx_context_begin_shift(
    context: *const hx_context,
    r#type: hx_type,
    steps: c_int,
    count: i64,
    send: *const c_void,
    receive: *mut c_void,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || {
        let scalar = scalar_from(r#type)?;
        let len = bytes(scalar, count, 1)?;
        let (send, receive) = pair(send, len, receive, len)?;
        borrow(context, "the context")?.0.begin_shift(steps.into(), scalar, send, receive.as_mut_ptr())
    })
}

/// Swaps `data` with `partner`, who names this rank and has the same count.
#[no_mangle]
pub unsafe extern "C" fn hx_context_swap(
    context: *const hx_context,
    r#type: hx_type,
    partner: c_int,
    count: i64,
    data: *mut c_void,
) -> hx_status {
    typed(context, r#type, |context, scalar| {
        let partner = context.check_rank(partner.into(), "the partner")?;
        context.swap_bytes(partner, scalar, slice_mut(data.cast::<u8>(), bytes(scalar, count, 1)?, "data")?)
    })
}
