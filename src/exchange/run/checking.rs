//! The checking mode's view of an exchange: ghosts are spoilt until they arrive, and what is sent must not change.
//!
//! # Safety
//! The arrays must hold what their plans name.

use crate::exchange::schedule::{ARRIVING, LEAVING};
use crate::exchange::{Array, Call, Operands};
use crate::plan::Run;
use std::hash::{DefaultHasher, Hasher};

/// The start and the bytes of every run on the host on one `side`.
fn runs(call: Call, operands: &Operands, side: usize) -> impl Iterator<Item = (*mut u8, usize)> + '_ {
    operands.plans.iter().flat_map(move |bound| {
        bound.plan.peers.iter().flat_map(move |peer| {
            let (array, cells) = peer.sides(call.backward)[side];
            let Array { element, coordinates, .. } = &operands.arrays[bound.first_array + array];
            let (size, has_gaps) = (element.size(), coordinates.as_ref().is_some_and(|all| !all.is_packed()));
            let selected = cells
                .each_run()
                .filter(move |_| !has_gaps)
                .map(move |run| (array, Run { start: run.start * size, len: run.len * size }));
            let patched = peer.patches.iter().flat_map(move |work| work.at(side).each_run(side));
            selected.chain(patched).filter_map(move |(array, run)| {
                let array = &operands.arrays[bound.first_array + array];
                array.device().is_none().then(|| (array.start.wrapping_add(run.start), run.len))
            })
        })
    })
}

/// Sets all bits of what is about to be received, which makes NaN of any float.
#[cold]
pub unsafe fn poison(call: Call, operands: &Operands) {
    if call.op.is_none() && !operands.may_overlap {
        runs(call, operands, ARRIVING).for_each(|(start, len)| start.write_bytes(0xff, len));
    }
}

/// A digest of what is sent, if the caller must leave that alone.
#[cold]
pub unsafe fn digest(call: Call, operands: &Operands) -> Option<u64> {
    (call.holds_source && !call.clears).then(|| {
        let mut hasher = DefaultHasher::new();
        runs(call, operands, LEAVING)
            .for_each(|(start, len)| hasher.write(std::slice::from_raw_parts(start, len)));
        hasher.finish()
    })
}
