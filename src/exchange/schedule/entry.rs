//! What compiling needs to know of one entry of a plan.

use super::devices::Staged;
use super::{Elements, InPlan, Spot, Step, LEAVING, WHAT};
use crate::error::Result;
use crate::exchange::array::Place;
use crate::exchange::{Call, Operands};
use crate::plan::images::Images;
use crate::plan::{Peer, Selection};
use crate::size;
use crate::transport::SHORT;

/// A plan's entry with the call's arrays.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub peer: &'a Peer,
    /// The array and the cells that leave, and those that arrive.
    pub sides: [(usize, &'a Selection); 2],
    pub size: usize,
    /// The side that has the ghosts, if those are images.
    pub images: Option<(usize, &'a Images)>,
    pub has_positions: bool,
    /// Only in a call with devices.
    pub staged: Option<&'a Staged>,
}

impl Entry<'_> {
    #[inline(always)]
    pub fn bytes(&self, side: usize) -> usize {
        match (&self.peer.patches, self.images) {
            (Some(work), _) => work.at(side).bytes,
            (_, Some((ghosts, images))) if side == ghosts => images.distinct * self.size,
            _ => self.sides[side].1.len().saturating_mul(self.size),
        }
    }

    /// How many runs go from array to array in both directions, if the plan knows the neighbour's arrays.
    #[inline(always)]
    pub fn direct_rows(&self) -> Option<usize> {
        match &self.peer.patches {
            Some(work) => work.direct.as_ref().map(|direct| direct.pull.rows + direct.push.rows),
            None => self.peer.direct.as_ref().map(|direct| direct.rows),
        }
    }

    /// How many addresses the two ranks then tell each other.
    pub fn addresses(&self) -> usize {
        self.peer
            .patches
            .as_ref()
            .and_then(|work| work.direct.as_ref())
            .map_or(2, |direct| direct.most_arrays)
    }

    /// Whether the neighbour can find this rank's arrays.
    pub fn is_shared(&self, operands: &Operands) -> bool {
        let is_shared = |array: usize| matches!(operands.arrays[array].place, Place::Shared(_));
        match self.peer.patches.as_ref().and_then(|work| work.direct.as_ref()) {
            Some(direct) => direct.arrays.iter().all(|&array| is_shared(self.sides[0].0 + array as usize)),
            None => self.sides.iter().all(|side| is_shared(side.0)),
        }
    }

    /// Whether its receiver can take its values from array to array, long after the begin.
    pub fn can_be_lent(&self, call: Call) -> bool {
        let has_blocks = (call.backward || self.peer.patches.is_some()) && self.direct_rows().is_some();
        let reaches_device =
            self.peer.patches.is_some() && self.staged.is_some_and(|staged| !staged.is_local);
        has_blocks && call.holds_source && (reaches_device || !self.is_on_device())
    }

    pub fn is_on_device(&self) -> bool {
        self.staged.is_some_and(|staged| staged.spots.iter().any(Option::is_some))
    }

    /// Where the cells of a side start, if they lie together.
    #[inline(always)]
    fn first_byte(&self, side: usize, call: Call) -> Option<usize> {
        let first = self.sides[side].1.contiguous().filter(|_| side == LEAVING || call.op.is_none());
        first.map(|first| first * self.size)
    }

    /// Adds the step of one side to a message that has `len` bytes so far, and returns its new length.
    /// What a device expects from MPI has one too, since a neighbour whose arrays are on the host may send it there.
    #[inline(always)]
    pub fn add_step(&self, side: usize, call: Call, steps: &mut Vec<Step>, len: usize) -> Result<usize> {
        let (mut array, selection) = self.sides[side];
        let end = size::product("a message", &[self.bytes(side).saturating_add(len)])?;
        if end == len || self.staged.is_some_and(|staged| side == LEAVING && staged.whole[side].is_some()) {
            return Ok(end);
        }
        let cells = match (self.staged.and_then(|staged| staged.spots[side]), &self.peer.patches, self.images)
        {
            (Some(spot), ..) => {
                array = spot.array;
                Elements::From(spot.offset)
            }
            (_, Some(work), _) => {
                let half = self.staged.filter(|staged| staged.is_local).and_then(|staged| staged.half(side));
                Elements::Patched(InPlan(half.unwrap_or(work.at(side)).into()), work.scalar)
            }
            (.., Some((ghosts, images))) if side == ghosts => Elements::Images(InPlan(images.into())),
            _ if self.has_positions => Elements::Positions(InPlan(selection.into())),
            _ => self
                .first_byte(side, call)
                .map_or(Elements::Selected(InPlan(selection.into())), Elements::From),
        };
        size::push(WHAT, steps, Step { array, cells, in_message: len..end }).map(|()| end)
    }

    /// Where MPI may use a side of a route that has no other entry.
    #[inline(always)]
    pub fn in_place(&self, side: usize, call: Call, operands: &Operands) -> Option<Spot> {
        let (array, len) = (self.sides[side].0, self.sides[side].1.len() * self.size);
        // Points that are about to be cleared or overwritten must be packed first.
        let must_copy =
            self.images.is_some() || call.clears || operands.may_overlap || operands.codec.is_some();
        let gains = len > SHORT && !must_copy;
        self.first_byte(side, call).filter(|_| gains).map(|offset| Spot { array, offset })
    }

    /// Whether a rank can send it to itself without a buffer.
    pub fn takes_one_pass(&self, call: Call) -> bool {
        (call.is_plain_copy() && self.direct_rows().is_some())
            || self.sides.iter().any(|side| side.1.contiguous().is_some())
    }
}
