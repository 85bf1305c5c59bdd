//! Copies and sums from one rank's array straight into another's.

use super::{Exchange, Failure, Manner, Stage};
use crate::error::{error, Result};
use crate::exchange::array::Place;
use crate::exchange::mover::Host;
use crate::exchange::schedule::{Route, Schedule};
use crate::kernels::Workers;
use crate::transport::shared::{Address, Mailbox};
use crate::transport::{Kind, Label, Lane, Message};

/// The message has the addresses of both arrays of each pair.
pub(super) fn addresses_len(route: &Route) -> usize {
    route.pairs.len() * size_of::<[Address; 2]>()
}

#[inline(always)]
unsafe fn addresses_in<'a>(message: Message, pairs: usize) -> &'a [[Address; 2]] {
    std::slice::from_raw_parts(message.data.cast(), pairs)
}

#[inline(always)]
fn map_all(addresses: &[[Address; 2]], mailbox: &Mailbox) -> Result<()> {
    addresses.as_flattened().iter().try_for_each(|&address| mailbox.node().locate(address).map(drop))
}

impl Exchange {
    #[inline(always)]
    pub(super) unsafe fn write_addresses(&self, schedule: &Schedule, route: &Route, message: *mut Address) {
        let arrays = schedule.pairs[route.pairs.clone()].iter().flat_map(|pair| pair.arrays);
        for (at, array) in arrays.enumerate() {
            if let Place::Shared(address) = self.operands.arrays[array].place {
                message.add(at).write(address);
            }
        }
    }

    #[inline(always)]
    pub(super) unsafe fn send_addresses(
        &self,
        schedule: &Schedule,
        route: &Route,
        message: *mut Address,
        lane: &mut Lane,
    ) -> Result<u64> {
        self.write_addresses(schedule, route, message);
        let kind = if self.manner == Manner::Revocable { Kind::Offer } else { Kind::Addresses };
        lane.mailbox()
            .filter(|_| kind == Kind::Offer)
            .into_iter()
            .for_each(|mailbox| mailbox.offer(lane.turns()));
        let turn = lane.send(addresses_len(route), Label { kind, signature: self.operands.signature.0 })?;
        lane.mailbox().into_iter().for_each(|mailbox| mailbox.expect_copy());
        Ok(turn)
    }

    /// Pulls the neighbour's cells and, unless it is at work itself, pushes ours too.
    #[inline(always)]
    pub(super) unsafe fn copy_directly(
        &mut self,
        schedule: &Schedule,
        at: usize,
        message: Message,
        mailbox: &Mailbox,
        workers: &Workers,
    ) -> std::result::Result<bool, Failure> {
        let (pairs, progress) = (&schedule.pairs[schedule.routes[at].pairs.clone()], &mut self.progress[at]);
        let addresses = addresses_in(message, pairs.len());
        match progress.stage {
            Stage::Withdrawn => return Ok(true),
            Stage::Receiving => {
                map_all(addresses, mailbox)?;
                if message.label.kind == Kind::Offer && !mailbox.accept(progress.turn) {
                    let error = error!(State, "its call has timed out, and it has taken its arrays back");
                    return Err(Failure { error, stays_in_step: true });
                }
                progress.stage = Stage::Copying;
            }
            _ => {}
        }
        // The caller's threads may be gone once it has given up.
        let alone = Workers::default();
        let host =
            Host { arrays: &self.operands.arrays, workers: if self.is_given_up { &alone } else { workers } };
        let copy = |pushes: bool| {
            for (pair, theirs) in pairs.iter().zip(addresses) {
                let theirs = mailbox.node().locate(theirs[usize::from(pushes)]).expect("it has been mapped");
                host.copy_directly(pair, theirs, pushes);
            }
        };
        let [pull, push] = mailbox.jobs();
        Ok(pull.attempt(progress.turn, || copy(false)) & push.attempt(progress.turn, || copy(true)))
    }

    /// Combines the cells that the neighbour has lent, from its arrays or, if it has packed them meanwhile,
    /// from its message. Tells whether that is done.
    #[inline(never)]
    pub(super) unsafe fn take_up_loan(
        &self,
        schedule: &Schedule,
        at: usize,
        message: Message,
        mailbox: &Mailbox,
        workers: &Workers,
    ) -> Result<bool> {
        let (route, host) = (&schedule.routes[at], Host { arrays: &self.operands.arrays, workers });
        let pairs = &schedule.pairs[route.pairs.clone()];
        let (addresses, mut is_packed) = (addresses_in(message, pairs.len()), true);
        map_all(addresses, mailbox)?;
        let is_done = mailbox.jobs()[0].attempt(self.progress[at].turn, || {
            is_packed = false;
            for (pair, theirs) in pairs.iter().zip(addresses).filter(|_| !self.is_given_up) {
                let theirs = mailbox.node().locate(theirs[0]).expect("it has been mapped");
                host.combine_directly(pair, theirs, self.call);
            }
        });
        if is_done && is_packed {
            self.unpack(schedule, route, message.data.add(addresses_len(route)), workers);
        }
        Ok(is_done)
    }
}
