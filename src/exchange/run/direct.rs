//! Copies and sums from one rank's array straight into another's.

use super::{Exchange, Failure, Manner, Stage};
use crate::error::{error, Result};
use crate::exchange::array::Place;
use crate::exchange::mover::Host;
use crate::exchange::schedule::{Pair, Route, Schedule};
use crate::kernels::Workers;
use crate::transport::shared::{Address, Mailbox, Node};
use crate::transport::{Kind, Label, Lane, Message};

pub(super) fn addresses_len(route: &Route) -> usize {
    route.addresses * size_of::<Address>()
}

/// The neighbour's arrays, as its message names them.
#[derive(Clone, Copy)]
struct Theirs<'a>(&'a [Address], &'a Node);

impl<'a> Theirs<'a> {
    #[inline(always)]
    unsafe fn new(route: &Route, message: Message, mailbox: &'a Mailbox) -> Self {
        Self(std::slice::from_raw_parts(message.data.cast(), route.addresses), mailbox.node())
    }

    #[inline(always)]
    fn map_all(self) -> Result<()> {
        self.0.iter().try_for_each(|&address| self.1.locate(address).map(drop))
    }

    /// Where each of a pair's arrays starts.
    #[inline(always)]
    fn of(self, pair: &Pair) -> impl Fn(usize) -> *mut u8 + 'a {
        let addresses = &self.0[pair.addresses.clone()];
        move |array| self.1.locate(addresses[array]).expect("it has been mapped")
    }
}

impl Exchange {
    #[inline(always)]
    pub(super) unsafe fn write_addresses(&self, schedule: &Schedule, route: &Route, message: *mut Address) {
        for pair in &schedule.pairs[route.pairs.clone()] {
            let listed = pair.peer.get().patches.as_ref().and_then(|work| work.direct.as_ref());
            for (at, place) in pair.addresses.clone().enumerate() {
                // A list that is shorter than the neighbour's repeats its last array.
                let array = match listed {
                    Some(direct) => pair.arrays[0] + direct.arrays[at.min(direct.arrays.len() - 1)] as usize,
                    None => pair.arrays[at],
                };
                if let Place::Shared(address) = self.operands.arrays[array].place {
                    message.add(place).write(address);
                }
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
        let theirs = Theirs::new(&schedule.routes[at], message, mailbox);
        match progress.stage {
            Stage::Withdrawn => return Ok(true),
            Stage::Receiving => {
                theirs.map_all()?;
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
        let copy = |pushes| pairs.iter().for_each(|pair| host.copy_directly(pair, theirs.of(pair), pushes));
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
        let (theirs, mut is_packed) = (Theirs::new(route, message, mailbox), true);
        theirs.map_all()?;
        let is_done = mailbox.jobs()[0].attempt(self.progress[at].turn, || {
            is_packed = false;
            for pair in pairs.iter().filter(|_| !self.is_given_up) {
                host.combine_directly(pair, theirs.of(pair), self.call);
            }
        });
        if is_done && is_packed {
            self.unpack(schedule, route, message.data.add(addresses_len(route)), workers);
        }
        Ok(is_done)
    }
}
