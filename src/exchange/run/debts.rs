//! Messages that are sent before they are written: in parts, or as a loan of the cells themselves.
//!
//! Either has its room from the start. So the sender can always write the rest by itself, and does once the
//! neighbour could keep it waiting, or would wait for it. Only an object's sole exchange in flight runs up debts.

use super::direct::addresses_len;
use super::{Debt, Exchange, Manner};
use crate::diagnosis::Statistics;
use crate::error::{Error, Result};
use crate::exchange::lanes::Lanes;
use crate::exchange::mover::Host;
use crate::exchange::patience::Patience;
use crate::exchange::schedule::{Route, Schedule};
use crate::kernels::Workers;
use crate::transport::shared::{Mailbox, Trade};
use crate::transport::{Kind, Label, Lane, Message};

impl Exchange {
    /// Where to write the message of a route that may owe, and what it will.
    #[inline(never)]
    pub(super) fn prepare_debt(
        &self,
        route: &Route,
        lane: &mut Lane,
        workers: &Workers,
    ) -> Result<(*mut u8, Debt)> {
        let is_blocked = matches!(self.manner, Manner::Blocking | Manner::Revocable);
        let (debt, len) = match route.lends {
            true => (Debt::Loan, addresses_len(route) + route.sends),
            false if is_blocked && !workers.would_split(route.sends) => (Debt::Parts, route.sends),
            false => (Debt::None, route.sends),
        };
        let message = lane.prepare_for_mailbox(len, debt == Debt::None)?;
        Ok((message, if lane.sends_shared() { debt } else { Debt::None }))
    }

    #[inline(never)]
    pub(super) unsafe fn send_with_debt(
        &self,
        schedule: &Schedule,
        at: usize,
        lane: &mut Lane,
        counts: &mut Statistics,
    ) -> Result<u64> {
        let (route, progress, signature) =
            (&schedule.routes[at], self.progress[at], self.operands.signature.0);
        if progress.debt == Debt::Loan {
            counts.bytes_direct += route.sends as u64;
            self.write_addresses(schedule, route, progress.message.cast());
            return lane.send(addresses_len(route) + route.sends, Label { kind: Kind::Loan, signature });
        }
        counts.bytes_mailbox += route.sends as u64;
        self.trade(schedule, route, Trade { place: progress.message, takes: 0..0, leaves: 0..route.part });
        lane.mailbox_mut().expect("parts go through a mailbox").divide(route.sends, route.part);
        lane.send(route.sends, Label { kind: Kind::Parts, signature })
    }

    /// Reads what has arrived of a message in parts, and tells whether that is all.
    #[inline(never)]
    pub(super) unsafe fn take_parts(
        &mut self,
        schedule: &Schedule,
        at: usize,
        message: Message,
        mailbox: &mut Mailbox,
        workers: &Workers,
    ) -> bool {
        let route = &schedule.routes[at];
        if self.is_given_up {
            return true;
        }
        if mailbox.part_of(message) != route.part {
            self.spill(schedule, at, mailbox);
            let is_complete = mailbox.is_complete(message);
            if is_complete {
                self.unpack(schedule, route, message.data, workers);
            }
            return is_complete;
        }
        mailbox.shuttle(message, |trade| self.trade(schedule, route, trade))
    }

    unsafe fn trade(&self, schedule: &Schedule, route: &Route, trade: Trade) {
        let host = Host { arrays: &self.operands.arrays, workers: &Workers::default() };
        host.trade(
            [&schedule.packs[route.packs.clone()], &schedule.unpacks[route.unpacks.clone()]],
            trade,
            self.call.op,
        );
    }

    /// Writes the parts that are owed, if any are.
    #[inline(never)]
    pub(super) unsafe fn spill(&self, schedule: &Schedule, at: usize, mailbox: &mut Mailbox) {
        if self.progress[at].debt == Debt::Parts {
            mailbox.spill(|trade| self.trade(schedule, &schedule.routes[at], trade));
        }
    }

    /// Tells whether a route's debt is settled. A loan is packed only if `insists`, and not while the neighbour
    /// is at work on it.
    #[inline(never)]
    pub(super) unsafe fn settle(
        &mut self,
        schedule: &Schedule,
        at: usize,
        lane: &mut Lane,
        insists: bool,
    ) -> bool {
        let (route, progress) = (&schedule.routes[at], self.progress[at]);
        let Some(mailbox) = lane.mailbox_mut() else { return true };
        self.spill(schedule, at, mailbox);
        let (host, job) =
            (Host { arrays: &self.operands.arrays, workers: &Workers::default() }, mailbox.jobs()[1]);
        let pack = || {
            host.pack(&schedule.packs[route.packs.clone()], progress.message.add(addresses_len(route)), None)
        };
        let is_settled = progress.debt != Debt::Loan
            || if insists { job.attempt(progress.turn, pack) } else { job.is_finished(progress.turn) };
        if is_settled {
            self.progress[at].debt = Debt::None;
        }
        is_settled
    }

    /// The same without fail. At worst the neighbour has to finish a copy that it is making.
    #[cold]
    pub(super) unsafe fn settle_now(&mut self, schedule: &Schedule, at: usize, lane: &mut Lane) {
        if self.progress[at].debt != Debt::None {
            Patience::until(|| self.settle(schedule, at, lane, true));
        }
    }

    /// A launch has failed after `sent` routes. Their neighbours must not wait for the rest of a message.
    #[cold]
    pub(super) unsafe fn default_on(
        &mut self,
        schedule: &Schedule,
        sent: usize,
        lanes: &mut Lanes,
        error: Error,
    ) -> Error {
        for (at, route) in schedule.routes[..sent].iter().enumerate() {
            if self.progress[at].debt != Debt::None {
                self.settle_now(schedule, at, &mut lanes.open[route.lane]);
            }
        }
        error
    }
}
