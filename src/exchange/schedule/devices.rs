//! Finds the entries that lie on devices, and their places in the packed buffers.
//!
//! A buffer is `[from the host | to the host | from MPI | to MPI | own]`. The host has a copy of the first three parts.

use super::jobs::Jobs;
use super::{Path, Schedule, Spot, ARRIVING, LEAVING, WHAT};
use crate::device::{Areas, Program};
use crate::error::{ensure, Result};
use crate::exchange::call::BoundPlan;
use crate::exchange::lanes::Lanes;
use crate::exchange::{Call, Operands};
use crate::plan::patches::{Patches, TO};
use crate::size;
use crate::transport::ALIGNMENT;
use std::ops::Range;
use std::rc::Rc;

/// The devices' share of a schedule.
#[derive(Default)]
pub struct Deployment {
    /// For each of the call's devices.
    pub programs: Vec<Rc<Program>>,
    /// The bytes that stay on one.
    pub own_bytes: usize,
    /// Some plan reads the host's arrays.
    pub reads_host: bool,
    /// For each plan, the device that it reads and the one that it writes.
    places: Vec<[Option<usize>; 2]>,
    /// For each entry that has a route.
    pub(super) staged: Vec<Staged>,
}

#[derive(Default)]
pub(super) struct Staged {
    /// Where each side lies, if it is on a device.
    pub spots: [Option<Spot>; 2],
    /// Where that side of the whole route does, if MPI uses it there.
    pub whole: [Option<Spot>; 2],
    pub is_local: bool,
    /// Patches from array to array, cut in two because one end is on a device.
    halves: Option<Box<[Patches; 2]>>,
}

impl Staged {
    pub fn half(&self, side: usize) -> Option<&Patches> {
        self.halves.as_ref().map(|halves| &halves[side])
    }
}

impl Deployment {
    #[inline]
    pub fn of(&self, plan: usize, side: usize) -> Option<usize> {
        self.places.get(plan)?[side]
    }
}

/// Where a plan's sources and targets lie. An array that has no cells to send or receive may be anywhere.
fn places(bound: &BoundPlan, call: Call, operands: &Operands) -> Result<[Option<usize>; 2]> {
    let (plan, mut found) = (&bound.plan, [None; 2]);
    let callers = plan.extras.as_ref().map_or(usize::MAX, |extras| extras.arrays);
    let mut note = |side: usize, array: usize| {
        if array < callers {
            let device = operands.arrays[bound.first_array + array].device();
            let is_alike = *found[side].get_or_insert(device) == device;
            ensure!(is_alike, Argument, "the arrays lie in different kinds of memory; on a tile list, in a transfer, and with parts, slip walls or an adjoint, all sources must lie in one and all targets in one");
        }
        Ok(())
    };
    for (peer, side) in plan.peers.iter().flat_map(|peer| [(peer, LEAVING), (peer, ARRIVING)]) {
        match (&peer.patches, peer.sides(call.backward)[side]) {
            (Some(work), _) => {
                work.at(side).list.iter().try_for_each(|patch| note(side, patch.arrays[side] as usize))?
            }
            (None, (array, cells)) if !cells.is_empty() => note(side, array)?,
            _ => {}
        }
    }
    let ending = plan.extras.iter().flat_map(|extras| &extras.ending).flat_map(|ending| &ending.2.list);
    let filled = plan.fills.iter().filter(|_| call.is_plain_copy()).map(|fill| fill.array);
    ending
        .map(|patch| patch.arrays[TO] as usize)
        .chain(filled)
        .try_for_each(|array| note(ARRIVING, array))?;
    let [from, to] =
        [found[LEAVING].or(found[ARRIVING]).flatten(), found[ARRIVING].or(found[LEAVING]).flatten()];
    ensure!(
        from == to || plan.extras.is_some(),
        Argument,
        "an array is sent from one memory space and received in another"
    );
    Ok([from, to])
}

impl Schedule {
    /// Writes the programs, and takes out the entries that stay on one device.
    #[cold]
    pub(super) fn deploy(&mut self, call: Call, operands: &Operands, lanes: &Lanes) -> Result<()> {
        self.devices = Deployment::default();
        if operands.devices.is_empty() {
            return Ok(());
        }
        let places =
            size::try_collect(WHAT, operands.plans.iter().map(|bound| places(bound, call, operands)))?;
        let mut staged = Vec::new();
        for &[rank, plan, at] in &self.entries {
            let (is_local, [from, to]) = (rank == lanes.own_rank(), places[plan]);
            let may_borrow =
                lanes.path_to(rank) == Path::Mailbox && (call.op.is_some() || operands.only_lend());
            let stays = is_local && from == to;
            let is_cut = match stays {
                true => to.is_some() && !Jobs::copies_in_one_pass(call, operands),
                false => is_local || (to.is_some() && may_borrow),
            };
            let direct = operands.plans[plan].plan.peers[at]
                .patches
                .iter()
                .flat_map(|work| &work.direct)
                .find(|_| is_cut);
            let halves = direct.map(|direct| direct.pull.halves().map(Box::new)).transpose()?;
            size::push(WHAT, &mut staged, Staged { is_local, halves, ..Staged::default() })?;
        }
        self.devices.places = places;
        for (number, device) in operands.devices.iter().enumerate() {
            // One list of indexes is all that an unstructured plan of one array needs.
            let is_listed = |bound: &BoundPlan| {
                bound
                    .plan
                    .peers
                    .iter()
                    .any(|peer| peer.send.indexes().len() + peer.receive.indexes().len() > 0)
            };
            let as_boxes =
                device.space().takes_boxes() && !matches!(&operands.plans[..], [only] if is_listed(only));
            let areas = self.lay_out((number, as_boxes), (call, operands), &mut staged)?;
            let mut jobs = Jobs::new(call, operands);
            for (plan, bound) in operands.plans.iter().enumerate() {
                let sides = [LEAVING, ARRIVING].map(|side| self.devices.of(plan, side) == Some(number));
                let of =
                    |(at, rank)| &staged[self.entries.partition_point(|entry| *entry < [rank, plan, at])];
                jobs.add_plan(bound, sides, bound.plan.ranks().enumerate().map(of))?;
            }
            let program = Program::new(areas, &jobs.constants, &jobs.stages, as_boxes)?;
            size::push(WHAT, &mut self.devices.programs, Rc::new(program))?;
        }

        let places = &self.devices.places;
        let stays = |&[rank, plan, _]: &[usize; 3]| {
            rank == lanes.own_rank() && matches!(places[plan], [Some(from), Some(to)] if from == to)
        };
        let own = (0..self.entries.len()).filter(|&number| stays(&self.entries[number]));
        let own_bytes = own.map(|number| self.entry(number, call, operands).bytes(LEAVING)).sum();
        let mut entries = self.entries.iter();
        staged.retain(|_| !entries.next().is_some_and(stays));
        self.entries.retain(|entry| !stays(entry));
        self.scratch = self.scratch.filter(|_| places[0][ARRIVING].is_none());
        self.devices.reads_host = self.entries.iter().any(|entry| places[entry[1]][LEAVING].is_none());
        (self.devices.staged, self.devices.own_bytes, self.has_work_at_end) = (staged, own_bytes, true);
        Ok(())
    }

    /// The entries of each rank.
    fn entries_by_rank(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        let lens = self.entries.chunk_by(|one, other| one[0] == other[0]).map(<[_]>::len);
        lens.scan(0, |first, len| Some(std::mem::replace(first, *first + len)..*first))
    }

    /// Gives their spots to the sides that lie on one `device`.
    fn lay_out(
        &self,
        (device, as_boxes): (usize, bool),
        (call, operands): (Call, &Operands),
        staged: &mut [Staged],
    ) -> Result<Areas> {
        let entry = |number| self.entry(number, call, operands);
        let is_here = |number: usize, side| self.devices.of(self.entries[number][1], side) == Some(device);
        let stays =
            |number: usize, is_local| is_local && is_here(number, LEAVING) && is_here(number, ARRIVING);
        // Boxes are fastest in wide words, and lists shortest in whole elements.
        let grain = |number| if as_boxes { ALIGNMENT } else { entry(number).size };
        let goes_to_mpi = |route: Range<usize>, side| {
            let mut len = 0;
            let all_fit = route.into_iter().filter(|&number| entry(number).bytes(side) > 0).all(|number| {
                let start = len;
                len += entry(number).bytes(side);
                // Only boxes can combine numbers that the message has out of line.
                let alignment = 1 << (entry(number).size | size_of::<u64>()).trailing_zeros();
                let computes = side == ARRIVING && (call.op.is_some() || self.scratch.is_some());
                is_here(number, side) && (as_boxes || !computes || start.is_multiple_of(alignment))
            });
            all_fit && len > 0 && operands.devices[device].space().is_known_to_mpi()
        };

        let (array, mut end, mut parts) = (operands.packed(device), 0, [0; 4]);
        let mut take = |alignment: usize, bytes: usize| -> Result<Spot> {
            let offset = usize::next_multiple_of(end, alignment.max(1));
            end = size::sum("the packed messages", &[offset, bytes])?;
            Ok(Spot { array, offset })
        };
        for (part, (side, is_far)) in
            [(ARRIVING, false), (LEAVING, false), (ARRIVING, true), (LEAVING, true)].into_iter().enumerate()
        {
            for route in self.entries_by_rank() {
                let is_local = staged[route.start].is_local;
                if (!is_local && goes_to_mpi(route.clone(), side)) != is_far {
                    continue;
                }
                let alignment = if route.len() > 1 { ALIGNMENT } else { grain(route.start) };
                let whole = is_far.then(|| take(alignment, 0)).transpose()?;
                for number in route {
                    let bytes = entry(number).bytes(side);
                    staged[number].whole[side] = whole.or(staged[number].whole[side]);
                    if bytes > 0 && is_here(number, side) && !stays(number, is_local) {
                        staged[number].spots[side] =
                            Some(take(if is_far { 1 } else { grain(number) }, bytes)?);
                    }
                }
            }
            parts[part] = take(1, 0)?.offset;
        }
        for (number, staged) in
            staged.iter_mut().enumerate().filter(|(number, staged)| stays(*number, staged.is_local))
        {
            let bytes = entry(number).bytes(LEAVING);
            if bytes > 0 && (entry(number).peer.patches.is_none() || staged.halves.is_some()) {
                staged.spots = [Some(take(grain(number), bytes)?); 2];
            }
        }
        let len = take(1, 0)?.offset;
        Ok(Areas {
            from_host: 0..parts[0],
            to_host: parts[0]..parts[1],
            on_host: parts[2],
            len,
            is_shared: parts[3] > 0,
        })
    }
}
