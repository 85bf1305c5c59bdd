//! Runs a schedule's tables.
//!
//! The host runs them on its own arrays. A device first packs the cells of all its arrays into one buffer, and in the
//! end unpacks them from there. In between, MPI uses that buffer, or the host runs its tables on a copy of it.
//!
//! # Safety
//! Every function needs the operands that the schedule was found for, with arrays that hold what their plans
//! name, and messages that are as long as their routes say.

mod particles;

use super::array::Place;
use super::schedule::{Elements, Pair, Schedule, Step, ARRIVING};
use super::{Array, Call, Operands};
use crate::element::Op;
use crate::error::Result;
use crate::kernels::{self, Effect, Workers};
use crate::plan::patches::{Patches, FROM, TO};
use crate::size;
use crate::transport::shared::Trade;
use std::ops::Range;

/// Queues the packing on every device.
#[cold]
pub unsafe fn pack_on_devices(schedule: &Schedule, operands: &mut Operands) -> Result<()> {
    for (at, program) in schedule.devices.programs.iter().enumerate() {
        let staging = operands.devices[at].pack(program, &|array| operands.arrays[array].start)?;
        let packed = operands.packed(at);
        operands.arrays[packed].start = staging.on_host();
        size::push("the memory spaces of a call", &mut operands.stagings, staging)?;
    }
    Ok(())
}

/// Queues the unpacking. `is_in_place` tells whether the message of a route has come straight to a device.
pub unsafe fn unpack_on_devices(
    schedule: &Schedule,
    operands: &Operands,
    is_in_place: impl Fn(usize) -> bool,
) -> Result<()> {
    operands.stagings.iter().enumerate().try_for_each(|(device, staging)| {
        let strays = schedule.routes.iter().enumerate().filter(|(at, _)| !is_in_place(*at)).filter_map(
            |(_, route)| {
                let spot = route.in_place[ARRIVING].filter(|spot| spot.array == operands.packed(device))?;
                Some(spot.offset..spot.offset + route.receives)
            },
        );
        staging.unpack(strays, &|array| operands.arrays[array].start)
    })
}

/// The host's part, with the caller's threads.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub arrays: &'a [Array],
    pub workers: &'a Workers,
}

impl<'a> Host<'a> {
    /// Images of one element are combined by `op`.
    #[inline(always)]
    pub unsafe fn pack(self, steps: &[Step], message: *mut u8, op: Option<Op>) {
        for Step { array: first, cells, in_message } in steps {
            let (array, to, len) = (&self.arrays[*first], message.add(in_message.start), in_message.len());
            let (from, size, splits) = (array.start, array.element.size(), self.workers.would_split(len));
            match cells {
                Elements::From(start) if splits => self.workers.copy_bytes(from.add(*start), to, len),
                Elements::From(start) => kernels::copy_bytes(from.add(*start), to, len),
                Elements::Selected(cells) if splits => {
                    self.workers.transfer::<false>(cells.get(), from, to, size)
                }
                Elements::Selected(cells) => kernels::pack(cells.get(), from, to, size),
                Elements::Positions(_) | Elements::Images(_) => particles::pack(array, cells, to, op),
                Elements::Patched(patches, _) => {
                    self.run_patches(patches.get(), (self.starts(*first), |_| to), Effect::Pack)
                }
            }
        }
    }

    #[inline(always)]
    pub unsafe fn unpack(self, steps: &[Step], message: *const u8, op: Option<Op>) {
        for Step { array: first, cells, in_message } in steps {
            let (array, from, len) = (&self.arrays[*first], message.add(in_message.start), in_message.len());
            let (to, size, splits) = (array.start, array.element.size(), self.workers.would_split(len));
            match (cells, op) {
                (Elements::From(start), _) if splits => self.workers.copy_bytes(from, to.add(*start), len),
                (Elements::From(start), _) => kernels::copy_bytes(from, to.add(*start), len),
                (Elements::Selected(cells), Some(op)) => {
                    kernels::combine(cells.get(), from, to, array.element, op)
                }
                (Elements::Selected(cells), None) if splits => {
                    self.workers.transfer::<true>(cells.get(), from, to, size)
                }
                (Elements::Selected(cells), None) => kernels::unpack(cells.get(), from, to, size),
                (Elements::Positions(_) | Elements::Images(_), _) => particles::unpack(array, cells, from),
                (Elements::Patched(patches, scalar), _) => self.run_patches(
                    patches.get(),
                    (|_| from.cast_mut(), self.starts(*first)),
                    Effect::Land(*scalar, op),
                ),
            }
        }
    }

    /// Unpacks a part of one message, and packs a part of another in its place. Both end between elements.
    pub unsafe fn trade(
        self,
        [packs, unpacks]: [&[Step]; 2],
        Trade { place, takes, leaves }: Trade,
        op: Option<Op>,
    ) {
        let (mut both, stretches) =
            (0, self.stretch(packs, leaves.clone()).zip(self.stretch(unpacks, takes.clone())));
        if let Some((from, to)) = stretches {
            both = kernels::trade_bytes(place, to, from, takes.len().min(leaves.len()));
        }
        self.unpack_part(unpacks, takes.start + both..takes.end, place.add(both), op);
        self.pack_part(packs, leaves.start + both..leaves.end, place.add(both));
    }

    /// Where a message's `bytes` lie in an array, if they lie together.
    fn stretch(self, steps: &[Step], bytes: Range<usize>) -> Option<*mut u8> {
        match overlaps(steps, bytes.clone()).next()? {
            (Step { array, cells: Elements::From(start), .. }, within, _) if within.len() == bytes.len() => {
                Some(self.arrays[*array].start.wrapping_add(start + within.start))
            }
            _ => None,
        }
    }

    unsafe fn pack_part(self, steps: &[Step], bytes: Range<usize>, to: *mut u8) {
        for (Step { array, cells, .. }, within, offset) in overlaps(steps, bytes) {
            let (from, size, to) =
                (self.arrays[*array].start, self.arrays[*array].element.size(), to.add(offset));
            match cells {
                Elements::From(start) => {
                    kernels::copy_bytes(from.add(start + within.start), to, within.len())
                }
                Elements::Patched(patches, _) => {
                    let ends = (self.starts(*array), |_| to.wrapping_sub(within.start));
                    kernels::run_part(patches.get(), (TO, within.clone()), ends, Effect::Pack)
                }
                Elements::Positions(_) | Elements::Images(_) => unreachable!("particles travel whole"),
                Elements::Selected(cells) => kernels::transfer_part::<false>(
                    cells.get(),
                    within.start / size..within.end / size,
                    from,
                    to,
                    size,
                ),
            }
        }
    }

    unsafe fn unpack_part(self, steps: &[Step], bytes: Range<usize>, from: *const u8, op: Option<Op>) {
        for (Step { array, cells, .. }, within, offset) in overlaps(steps, bytes) {
            let (Array { start: to, element, .. }, from) = (&self.arrays[*array], from.add(offset));
            let part = within.start / element.size()..within.end / element.size();
            match (cells, op) {
                (Elements::From(start), _) => {
                    kernels::copy_bytes(from, to.add(start + within.start), within.len())
                }
                (Elements::Patched(patches, scalar), _) => {
                    let ends = (|_| from.wrapping_sub(within.start).cast_mut(), self.starts(*array));
                    kernels::run_part(patches.get(), (FROM, within.clone()), ends, Effect::Land(*scalar, op))
                }
                (Elements::Positions(_) | Elements::Images(_), _) => unreachable!("particles travel whole"),
                (Elements::Selected(cells), Some(op)) => {
                    kernels::combine_part(cells.get(), part, from, *to, *element, op)
                }
                (Elements::Selected(cells), None) => {
                    kernels::transfer_part::<true>(cells.get(), part, from, *to, element.size())
                }
            }
        }
    }

    /// Where each array starts, counting from number `first`.
    #[inline(always)]
    fn starts(self, first: usize) -> impl Fn(u32) -> *mut u8 + 'a {
        let arrays = &self.arrays[first..];
        move |array| arrays[array as usize].start
    }

    #[inline(never)]
    unsafe fn run_patches(
        self,
        patches: &Patches,
        ends: (impl Fn(u32) -> *mut u8, impl Fn(u32) -> *mut u8),
        effect: Effect,
    ) {
        // Values that are combined may meet in one cell, and must do so in order.
        let bytes = if matches!(effect, Effect::Land(_, Some(_))) { 0 } else { patches.bytes };
        self.workers.run(bytes, |share| {
            kernels::run_patches(patches, share.range(patches.list.len()), (&ends.0, &ends.1), effect)
        });
    }

    /// Runs what the plans do to the host's arrays once everything has arrived.
    pub unsafe fn finish(self, schedule: &Schedule, call: Call, operands: &Operands) {
        for (_, bound) in operands
            .plans
            .iter()
            .enumerate()
            .filter(|(plan, _)| schedule.devices.of(*plan, ARRIVING).is_none())
        {
            for fill in bound.plan.fills.iter().filter(|_| call.is_plain_copy()) {
                let array = &self.arrays[bound.first_array + fill.array];
                kernels::fill(fill, array.start, array.element);
            }
            for (scalar, op, patches) in bound.plan.extras.iter().flat_map(|extras| &extras.ending) {
                self.run_patches(patches, (self.starts(0), self.starts(0)), Effect::Land(*scalar, *op));
            }
        }
    }

    /// Prepares what `steps` combine into for a sum that starts afresh.
    pub unsafe fn clear(self, steps: &[Step]) {
        for Step { array, cells, .. } in steps {
            if let Elements::Selected(cells) = cells {
                kernels::clear(cells.get(), self.arrays[*array].start, self.arrays[*array].element);
            }
        }
    }

    /// Copies what the rank sends to itself, each pair in one pass.
    pub unsafe fn copy_locally(self, pairs: &[Pair], call: Call) {
        for pair @ Pair { arrays: [from, to], peer, .. } in pairs {
            if peer.get().patches.is_some() {
                self.patch_directly(pair, |array| self.arrays[from + array].start, false, None);
                continue;
            } else if let Some(images) = &peer.get().images {
                particles::run_locally(
                    [&self.arrays[*from], &self.arrays[*to]],
                    (&peer.get().send, images),
                    call.op,
                );
                continue;
            }
            let (peer, size) = (peer.get(), self.arrays[*from].element.size());
            let (from, to) = (self.arrays[*from].start, self.arrays[*to].start);
            let [(_, send), (_, receive)] = peer.sides(call.backward);
            match (
                peer.direct.as_ref().filter(|_| call.is_plain_copy()),
                receive.contiguous(),
                send.contiguous(),
            ) {
                (Some(direct), ..) => self.workers.copy_blocks(&direct.pull, from, to, size),
                (None, Some(start), _) => kernels::pack(send, from, to.wrapping_add(start * size), size),
                (None, None, start) => {
                    kernels::unpack(receive, from.wrapping_add(start.unwrap_or(0) * size), to, size)
                }
            }
        }
    }

    /// Pulls a pair's cells from a neighbour's arrays or, with `pushes`, writes them there. `theirs` says where
    /// each of those starts.
    #[inline]
    pub unsafe fn copy_directly(self, pair: &Pair, theirs: impl Fn(usize) -> *mut u8, pushes: bool) {
        let Some(direct) = &pair.peer.get().direct else {
            return self.patch_directly(pair, theirs, pushes, None);
        };
        let (ours, theirs) = (&self.arrays[pair.arrays[usize::from(!pushes)]], theirs(pushes.into()));
        debug_assert!(matches!(ours.place, Place::Shared(_)));
        let (blocks, from, to) =
            if pushes { (&direct.push, ours.start, theirs) } else { (&direct.pull, theirs, ours.start) };
        self.workers.copy_blocks(blocks, from, to, ours.element.size());
    }

    /// Combines a pair's cells from `theirs`, which may be this rank's own arrays.
    pub unsafe fn combine_directly(self, pair: &Pair, theirs: impl Fn(usize) -> *mut u8, call: Call) {
        if let Some((spot, pull)) = &pair.for_device {
            let message = self.arrays[spot.array].start.wrapping_add(spot.offset);
            return self.run_patches(pull.get(), (|array| theirs(array as usize), |_| message), Effect::Pack);
        }
        let Some((direct, op)) = pair.peer.get().direct.as_ref().zip(call.op) else {
            return self.patch_directly(pair, theirs, false, call.op);
        };
        let ours = &self.arrays[pair.arrays[1]];
        kernels::combine_back(&direct.push, theirs(0), ours.start, ours.element, op);
    }

    unsafe fn patch_directly(
        self,
        pair: &Pair,
        theirs: impl Fn(usize) -> *mut u8,
        pushes: bool,
        op: Option<Op>,
    ) {
        let work = pair.peer.get().patches.as_ref().expect("a pair has blocks or patches");
        let (direct, effect) =
            (work.direct.as_ref().expect("those are direct"), Effect::Land(work.scalar, op));
        let (ours, theirs) = (self.starts(pair.arrays[0]), |array| theirs(array as usize));
        match pushes {
            true => self.run_patches(&direct.push, (ours, theirs), effect),
            false => self.run_patches(&direct.pull, (theirs, ours), effect),
        }
    }
}

/// The steps that have some of a message's `bytes`: each with those of its own bytes, and how far into `bytes` they start.
fn overlaps(steps: &[Step], bytes: Range<usize>) -> impl Iterator<Item = (&Step, Range<usize>, usize)> {
    let later = steps[steps.partition_point(|step| step.in_message.end <= bytes.start)..].iter();
    later.take_while(move |step| step.in_message.start < bytes.end && bytes.start < bytes.end).map(
        move |step| {
            let Range { start, end } = step.in_message;
            let first = start.max(bytes.start);
            (step, first - start..end.min(bytes.end) - start, first - bytes.start)
        },
    )
}
