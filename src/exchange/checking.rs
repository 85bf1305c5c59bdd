//! The checking mode's view of an exchange: ghosts are spoilt until they arrive, and what is sent must not change.

use super::{Call, Part, Storage};
use std::hash::{DefaultHasher, Hasher};

fn on_host(parts: &[Part]) -> impl Iterator<Item = &Part> {
    parts.iter().filter(|part| !matches!(part.storage, Storage::Staged(_)))
}

/// Sets all bits of what is about to be received, which makes NaN of any float.
///
/// # Safety
/// The arrays must hold what their plans name.
pub unsafe fn poison(call: Call, parts: &[Part]) {
    // A swap receives into the very cells that it sends.
    for part in
        on_host(parts).filter(|part| call.op.is_none() && (call.holds_source || part.source != part.target))
    {
        let size = part.element.size();
        for run in part.plan.peers.iter().flat_map(|peer| call.sides(peer).1.each_run()) {
            part.target.add(run.start * size).write_bytes(0xff, run.len * size);
        }
    }
}

/// A digest of what is sent, if the caller must leave that alone.
///
/// # Safety
/// The arrays must hold what their plans name.
pub unsafe fn digest(call: Call, parts: &[Part]) -> Option<u64> {
    (call.holds_source && !call.clears).then(|| {
        let mut hasher = DefaultHasher::new();
        for part in on_host(parts) {
            let size = part.element.size();
            for run in part.plan.peers.iter().flat_map(|peer| call.sides(peer).0.each_run()) {
                hasher.write(std::slice::from_raw_parts(part.source.add(run.start * size), run.len * size));
            }
        }
        hasher.finish()
    })
}
