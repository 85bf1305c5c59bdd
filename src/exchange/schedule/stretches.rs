//! Messages that lie in a few long stretches at both ends, such as the contiguous faces of several fields.
//! In a blocking call, MPI moves each of those from array to array.

use super::{Route, Schedule, Spot, ARRIVING, LEAVING, WHAT};
use crate::error::Result;
use crate::exchange::{Call, Operands};
use crate::size;
use std::ops::Range;

/// A shorter one is packed and unpacked in less time than a further message takes.
pub(super) const SHORTEST_STRETCH: usize = 32 << 10;

#[derive(Clone, Copy)]
pub struct Stretches {
    /// For each side, the first of its spots in the schedule.
    pub first: [usize; 2],
    /// The bytes of each.
    pub len: usize,
}

impl Schedule {
    /// Gives the last route its stretches, if it has any. Both ranks find the same.
    #[inline(never)]
    pub(super) fn find_stretches(
        &mut self,
        entries: Range<usize>,
        call: Call,
        operands: &Operands,
    ) -> Result<()> {
        if !call.is_plain_copy()
            || operands.may_overlap
            || operands.codec.is_some()
            || !operands.devices.is_empty()
        {
            return Ok(());
        }
        let mut len = 0;
        for entry in entries.clone().map(|number| self.entry(number, call, operands)) {
            let Some(direct) = &entry.peer.direct else { return Ok(()) };
            len = direct
                .pull
                .iter()
                .chain(&direct.push)
                .map(|block| block.run * entry.size)
                .fold(len, size::common_divisor);
        }
        if len < SHORTEST_STRETCH {
            return Ok(());
        }
        let mut first = [0; 2];
        for side in [LEAVING, ARRIVING] {
            first[side] = self.spots.len();
            for number in entries.clone() {
                let entry = self.entry(number, call, operands);
                let (array, cells) = entry.sides[side];
                let offsets = cells
                    .each_run()
                    .flat_map(|run| (run.start * entry.size..run.range().end * entry.size).step_by(len));
                size::reserve(WHAT, &mut self.spots, entry.bytes(side) / len)?;
                self.spots.extend(offsets.map(|offset| Spot { array, offset }));
            }
        }
        self.routes.last_mut().into_iter().for_each(|route| route.stretches = Some(Stretches { first, len }));
        Ok(())
    }

    /// Where a route's message starts if MPI puts it in place.
    #[inline(always)]
    pub fn first_arrival(&self, route: &Route) -> Option<Spot> {
        match route.stretches {
            Some(stretches) => self.spots.get(stretches.first[ARRIVING]).copied(),
            None => route.in_place[ARRIVING],
        }
    }
}
