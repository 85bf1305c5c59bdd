//! Writes what one device packs and unpacks for a call's plans.

use super::devices::Staged;
use super::{ARRIVING, LEAVING};
use crate::element::{Element, Scalar};
use crate::error::Result;
use crate::exchange::call::BoundPlan;
use crate::exchange::{Call, Operands};
use crate::plan::jobs::{compose, Effect, Job, Spot, CONSTANTS, FIRST_ARRAY, JOBS, PACKED};
use crate::plan::patches::Patches;
use crate::plan::{FillValue, Peer, Selection};
use crate::size;
use crate::transport::ALIGNMENT;

pub(super) struct Jobs<'a> {
    call: Call,
    operands: &'a Operands,
    pub constants: Vec<u8>,
    /// Packing, and unpacking.
    pub stages: [Vec<Job>; 2],
}

fn numbered(bound: &BoundPlan, array: usize) -> u32 {
    FIRST_ARRAY + (bound.first_array + array) as u32
}

impl<'a> Jobs<'a> {
    pub fn new(call: Call, operands: &'a Operands) -> Self {
        Self { call, operands, constants: Vec::new(), stages: Default::default() }
    }

    /// Whether patches between a device's own arrays can wait for the unpacking, and need no buffer.
    pub fn copies_in_one_pass(call: Call, operands: &Operands) -> bool {
        let has_ending = operands
            .plans
            .iter()
            .flat_map(|bound| &bound.plan.extras)
            .any(|extras| !extras.ending.is_empty());
        call.op.is_none() && call.holds_source && !operands.may_overlap && !has_ending
    }

    fn add_constant(&mut self, bytes: &[u8], alignment: usize) -> Result<Spot> {
        let start = self.constants.len().next_multiple_of(alignment.max(1));
        size::reserve(JOBS, &mut self.constants, alignment + bytes.len())?;
        self.constants.resize(start, 0);
        self.constants.extend(bytes);
        Ok((CONSTANTS, start))
    }

    fn selected(
        &self,
        bound: &BoundPlan,
        (array, cells): (usize, &Selection),
        message: Spot,
        jobs: &mut Vec<Job>,
    ) -> Result<()> {
        let element = self.operands.arrays[bound.first_array + array].element;
        Job::add_selected(jobs, (numbered(bound, array), cells, element), message)
    }

    /// `message` has the end that lies in the packed buffer, if one does.
    fn patched(
        &self,
        (patches, scalar): (&Patches, Scalar),
        message: Option<(usize, Spot)>,
        jobs: &mut Vec<Job>,
    ) -> Result<()> {
        let callers = self.operands.plans[0].plan.extras.as_ref().map_or(0, |extras| extras.arrays as u32);
        let locate = |end, array| match message {
            Some((packed, spot)) if packed == end => spot,
            _ if array == callers => (CONSTANTS, 0),
            _ => (FIRST_ARRAY + array, 0),
        };
        let element = |arrays: [u32; 2]| {
            let own = arrays[usize::from(message.is_none_or(|(end, _)| end == LEAVING))];
            Element::new(scalar, (self.operands.arrays[own as usize].element.size() / scalar.size()).max(1))
        };
        Job::add_patches(jobs, patches, locate, element)
    }

    /// The copies between one side of an entry and its place in the packed buffer.
    fn add_side(
        &self,
        bound: &BoundPlan,
        (peer, staged): (&Peer, &Staged),
        side: usize,
        jobs: &mut Vec<Job>,
    ) -> Result<()> {
        let message = staged.spots[side].map(|spot| (PACKED, spot.offset));
        match (&peer.patches, message) {
            (Some(work), Some(message)) => {
                let patches = staged.half(side).filter(|_| staged.is_local).unwrap_or(work.at(side));
                self.patched((patches, work.scalar), Some((1 - side, message)), jobs)
            }
            (Some(work), None) if staged.is_local && side == ARRIVING => {
                self.patched((work.at(side), work.scalar), None, jobs)
            }
            (None, Some(message)) => {
                let first = jobs.len();
                self.selected(bound, peer.sides(self.call.backward)[side], message, jobs)?;
                jobs[first..].iter_mut().filter(|_| side == ARRIVING).for_each(|job| job.ends.swap(0, 1));
                Ok(())
            }
            (_, None) => Ok(()),
        }
    }

    /// Adds the `sides` of a plan that lie on this device. Each of its entries is `staged`.
    pub fn add_plan<'b>(
        &mut self,
        bound: &BoundPlan,
        sides: [bool; 2],
        staged: impl Iterator<Item = &'b Staged>,
    ) -> Result<()> {
        let (plan, mut both) = (&bound.plan, <[Vec<Job>; 2]>::default());
        if let Some(extras) = &plan.extras {
            self.add_constant(&extras.constants, ALIGNMENT)?;
        }
        // What the rank wraps for itself is not there yet when it is sent on, so it is taken from where it starts.
        let (mut relayed, mut wraps) = (Vec::new(), Vec::new());
        for (peer, staged) in plan.peers.iter().zip(staged) {
            for side in [LEAVING, ARRIVING].into_iter().filter(|&side| sides[side]) {
                let is_relayed = plan.relays && side == LEAVING && !staged.is_local;
                self.add_side(
                    bound,
                    (peer, staged),
                    side,
                    if is_relayed { &mut relayed } else { &mut both[side] },
                )?;
            }
            let element = self.operands.arrays[bound.first_array].element;
            for block in
                peer.direct.iter().filter(|_| plan.relays && staged.is_local).flat_map(|direct| &direct.pull)
            {
                let ends = peer.arrays.map(|array| (numbered(bound, array), 0));
                size::push(JOBS, &mut wraps, Job::of_block(block, (element, element.size()), ends)?)?;
            }
        }
        let [packs, arrivals] = both;
        let unpacks = if sides[ARRIVING] { self.complete(bound, arrivals)? } else { arrivals };
        for (stage, jobs) in [(LEAVING, packs), (LEAVING, compose(&relayed, &wraps)?), (ARRIVING, unpacks)] {
            size::reserve(JOBS, &mut self.stages[stage], jobs.len())?;
            self.stages[stage].extend(jobs);
        }
        Ok(())
    }

    /// Makes one launch of the `arrivals` and of all that the plan does after them.
    fn complete(&mut self, bound: &BoundPlan, arrivals: Vec<Job>) -> Result<Vec<Job>> {
        let (plan, call, mut writes) = (&bound.plan, self.call, arrivals);
        let ending = plan.extras.as_ref().map_or(&[][..], |extras| &extras.ending);
        let fills = if call.is_plain_copy() { &plan.fills[..] } else { &[] };
        if call.op.is_none() && fills.is_empty() && ending.is_empty() {
            return Ok(writes);
        }
        let scratch = plan.extras.as_ref().map(|extras| numbered(bound, extras.arrays + 1));
        let terms = size::collect(JOBS, writes.extract_if(.., |job| Some(job.ends[0].array) == scratch))?;
        if let Some(op) = call.op {
            let effect = if call.clears { Effect::Restart(op) } else { Effect::Combine(op) };
            writes.iter_mut().for_each(|job| job.effect = effect);
        }
        for fill in fills {
            let first = writes.len();
            self.selected(bound, (fill.array, &fill.cells), (PACKED, 0), &mut writes)?;
            let constant = match &fill.value {
                FillValue::Constant(bytes) => Some(self.add_constant(bytes, bytes.len())?),
                FillValue::Negated => None,
            };
            for job in &mut writes[first..] {
                match constant {
                    Some(constant) => job.fill_with(constant),
                    None => {
                        job.ends.swap(0, 1);
                        job.effect = Effect::Negate;
                    }
                }
            }
        }
        for (scalar, op, patches) in ending {
            let first = writes.len();
            self.patched((patches, *scalar), None, &mut writes)?;
            writes[first..]
                .iter_mut()
                .for_each(|job| job.effect = op.map_or(Effect::Replace, Effect::Combine));
        }
        compose(&writes, &terms)
    }
}
