//! Distributions of unstructured data

use super::context::hx_context;
use super::convert::{self, borrow, indexes, natural, naturals, output, slice_mut};
use super::status::{guard, hx_status};
use crate::error::Result;
use crate::indexed::Share;
use crate::{Context, Distribution};
use std::ffi::c_int;

/// Which rank owns which of the indexes below a global size, which is at most 2^48.
pub struct hx_distribution(pub(super) Distribution);

#[repr(C)]
pub struct hx_distribution_info {
    /// The indexes on all ranks.
    pub size: i64,
    /// Those on this one.
    pub local_size: i64,
    pub reserved: [i64; 4],
}

/// `make` gets the global size, or why the call has failed on this rank.
unsafe fn create(
    context: *const hx_context,
    size: i64,
    distribution: *mut *mut hx_distribution,
    make: impl FnOnce(&Context, Result<usize>) -> Result<Distribution>,
) -> hx_status {
    convert::create(distribution, |checked| {
        make(&borrow(context, "the context")?.0, checked.and(natural(size, "the global size")))
            .map(hx_distribution)
    })
}

/// Ranges of `size` / ranks indexes, rounded up. The last ranks may get less, or nothing.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_create_block(
    context: *const hx_context,
    size: i64,
    distribution: *mut *mut hx_distribution,
) -> hx_status {
    create(context, size, distribution, |context, size| Distribution::block(context, size?))
}

/// Chunks of `chunk` indexes that are dealt out to the ranks in turn.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_create_cyclic(
    context: *const hx_context,
    size: i64,
    chunk: i64,
    distribution: *mut *mut hx_distribution,
) -> hx_status {
    create(context, size, distribution, |context, size| {
        Distribution::cyclic(context, size?, natural(chunk, "the chunk size")?)
    })
}

/// Consecutive ranges. `sizes` has `count` entries: one for each rank.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_create_from_sizes(
    context: *const hx_context,
    size: i64,
    count: i64,
    sizes: *const i64,
    distribution: *mut *mut hx_distribution,
) -> hx_status {
    create(context, size, distribution, |context, size| {
        Distribution::from_sizes(context, size?, naturals(sizes, natural(count, "the count")?, "sizes")?)
    })
}

/// Consecutive ranges, of which this rank's has `local_size` indexes. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_create_from_own_size(
    context: *const hx_context,
    size: i64,
    local_size: i64,
    distribution: *mut *mut hx_distribution,
) -> hx_status {
    create(context, size, distribution, |context, size| {
        Distribution::from_shares(
            context,
            size.and_then(|size| Ok((size, Share::Size(natural(local_size, "the local size")?)))),
        )
    })
}

/// The same, checking that this rank's range starts at `first`. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_create_from_own_range(
    context: *const hx_context,
    size: i64,
    first: i64,
    local_size: i64,
    distribution: *mut *mut hx_distribution,
) -> hx_status {
    create(context, size, distribution, |context, size| {
        let share = || {
            Ok((
                size?,
                Share::Range {
                    first: natural(first, "the first index")?,
                    size: natural(local_size, "the local size")?,
                },
            ))
        };
        Distribution::from_shares(context, share())
    })
}

/// Consecutive ranges in proportion to each rank's `weight`, which may be 0. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_create_from_own_weight(
    context: *const hx_context,
    size: i64,
    weight: f32,
    distribution: *mut *mut hx_distribution,
) -> hx_status {
    create(context, size, distribution, |context, size| {
        Distribution::from_shares(context, size.map(|size| (size, Share::Weight(weight))))
    })
}

/// Each rank lists its `count` indexes in the order of its local array. Collective.
/// An index may have no owner or several, but no rank may list it twice.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_create_general(
    context: *const hx_context,
    size: i64,
    count: i64,
    globals: *const i64,
    distribution: *mut *mut hx_distribution,
) -> hx_status {
    create(context, size, distribution, |context, size| {
        Distribution::from_list(
            context,
            size.and_then(|size| Ok((size, indexes(globals, count, "globals")?))),
        )
    })
}

/// Destroys the distribution. Halos that were built from it live on.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_destroy(distribution: *mut hx_distribution) -> hx_status {
    convert::destroy(distribution)
}

/// Describes the distribution.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_describe(
    distribution: *const hx_distribution,
    info: *mut hx_distribution_info,
) -> hx_status {
    guard(|| {
        let distribution = &borrow(distribution, "the distribution")?.0;
        output(info, "info")?.set(hx_distribution_info {
            size: distribution.global_len() as i64,
            local_size: distribution.local_len() as i64,
            reserved: [0; 4],
        })
    })
}

/// The local index of `global`, or -1 if this rank does not own it.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_to_local(
    distribution: *const hx_distribution,
    global: i64,
    local: *mut i64,
) -> hx_status {
    guard(|| {
        output(local, "local")?.set(
            borrow(distribution, "the distribution")?
                .0
                .to_local(global as usize)
                .map_or(-1, |local| local as i64),
        )
    })
}

/// The global index of `local`.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_to_global(
    distribution: *const hx_distribution,
    local: i64,
    global: *mut i64,
) -> hx_status {
    guard(|| {
        output(global, "global")?
            .set(borrow(distribution, "the distribution")?.0.to_global(natural(local, "the local index")?)?
                as i64)
    })
}

/// Writes the owner of each of `count` indexes, or -1. Of several owners it is this rank, or else the next
/// one up the ring. Collective for a general distribution, and local for the others.
#[no_mangle]
pub unsafe extern "C" fn hx_distribution_compute_owners(
    distribution: *const hx_distribution,
    count: i64,
    globals: *const i64,
    owners: *mut c_int,
) -> hx_status {
    guard(|| {
        let globals = indexes(globals, count, "globals")
            .and_then(|globals| slice_mut(owners, globals.len(), "owners").map(|_| globals));
        let found = borrow(distribution, "the distribution")?.0.find_owners(globals)?;
        slice_mut(owners, found.len(), "owners").map(|owners| owners.copy_from_slice(&found))
    })
}
