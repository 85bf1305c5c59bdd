//! Receiving, checking and unpacking, and giving up.

use super::direct::addresses_len;
use super::{checking, codec_for, Debt, Exchange, Failure, Manner, Stage};
use crate::device::Staging;
use crate::error::{ensure, error, Error, Result};
use crate::exchange::array::Place;
use crate::exchange::lanes::Lanes;
use crate::exchange::mover::{self, Host};
use crate::exchange::patience::Patience;
use crate::exchange::schedule::{Path, Route, Schedule, Spot, ARRIVING, LEAVING};
use crate::exchange::Signature;
use crate::kernels::Workers;
use crate::size;
use crate::transport::{Kind, Lane, Message};

/// How to look at an exchange.
#[derive(Clone, Copy)]
pub struct Poll<'a> {
    pub workers: &'a Workers,
    /// Puts one of the object's signatures into words.
    pub describe: fn(Signature) -> String,
    /// Adds checks that are too slow for a spin.
    pub is_thorough: bool,
    /// No earlier exchange has anything left to combine, perhaps into the same cells.
    pub may_combine: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, stays_in_step: false }
    }
}

impl Exchange {
    /// Takes in what has arrived, and tells whether the exchange is over. A failure ends its own route only,
    /// so that MPI and the neighbours are done with the arrays when it is reported.
    #[inline(always)]
    pub fn advance(&mut self, lanes: &mut Lanes, poll: Poll) -> bool {
        let Some(schedule) = self.schedule.take() else { return true };
        let (mut is_over, mut is_in_order) = (true, poll.may_combine);
        for (at, route) in schedule.routes.iter().enumerate() {
            if self.progress[at].stage != Stage::Done {
                // SAFETY: `launch` was promised the arrays until the exchange is over or given up.
                let advanced = unsafe { self.advance_route(&schedule, at, lanes, poll, is_in_order) };
                if let Err(Failure { error, stays_in_step }) = advanced {
                    let error = error.about(format_args!("with rank {}", route.rank));
                    self.failure.take_if(|first| first.stays_in_step && !stays_in_step);
                    self.failure.get_or_insert(Failure { error, stays_in_step });
                }
            }
            is_over &= self.progress[at].stage == Stage::Done;
            is_in_order &= self.progress[at].stage != Stage::Receiving;
        }
        if !is_over {
            self.schedule = Some(schedule);
        } else if self.failure.is_some() {
            return_loans(&schedule, lanes);
        } else if (schedule.has_work_at_end || self.sent.is_some()) && !self.is_given_up {
            // SAFETY: as above.
            self.failure = unsafe { self.fill_and_finish(&schedule) }.err().map(Failure::from);
        }
        is_over
    }

    #[inline(never)]
    unsafe fn fill_and_finish(&self, schedule: &Schedule) -> Result<()> {
        let is_intact = self.sent.is_none() || self.sent == checking::digest(self.call, &self.operands);
        ensure!(is_intact, State, "cells that were being sent have been changed before the wait");
        Host { arrays: &self.operands.arrays, workers: &Workers::default() }.finish(
            schedule,
            self.call,
            &self.operands,
        );
        mover::unpack_on_devices(schedule, &self.operands, |at| self.progress[at].is_in_place)
    }

    /// `is_in_order` says that nothing has to be combined before this route's values.
    #[inline(always)]
    unsafe fn advance_route(
        &mut self,
        schedule: &Schedule,
        at: usize,
        lanes: &mut Lanes,
        poll: Poll,
        is_in_order: bool,
    ) -> std::result::Result<(), Failure> {
        let (route, progress) = (&schedule.routes[at], self.progress[at]);
        let (may_land, mut outcome) = (is_in_order || self.call.op.is_none(), Ok(()));
        if route.path == Path::Local {
            if may_land {
                self.progress[at].stage = Stage::Done;
                self.combine_locally(schedule, route, progress.message, poll.workers);
            }
            return outcome;
        }
        let lane = &mut lanes.open[route.lane];
        if progress.stage != Stage::Sending {
            if !lane.is_due(progress.turn) {
                return outcome;
            }
            // A message is looked for even when it cannot land yet, since its sender may wait for an answer.
            match lane.receive(|| Some((route.receives, self.in_place(route.in_place[ARRIVING]?)?))) {
                Ok(Some(message)) if may_land => {
                    if progress.stage != Stage::Lending {
                        match self.land(schedule, at, message, lane, poll) {
                            Ok(false) => return self.bide(schedule, at, lanes, poll),
                            landed => outcome = landed.map(drop),
                        }
                    }
                    let insists = poll.is_thorough || outcome.is_err();
                    if progress.debt != Debt::None && !self.settle(schedule, at, lane, insists) {
                        self.progress[at].stage = Stage::Lending;
                        return outcome;
                    }
                    lane.finish_reading();
                }
                Ok(Some(_)) => {
                    // Its sender must not come to wait for a third rank.
                    lane.mailbox_mut().into_iter().for_each(|mailbox| self.spill(schedule, at, mailbox));
                    return outcome;
                }
                Ok(None) if !poll.is_thorough || !lane.is_deserted(&lanes.port) => {
                    return self.bide(schedule, at, lanes, poll)
                }
                never => {
                    self.settle_now(schedule, at, lane);
                    lane.skip();
                    let deserted = || {
                        error!(Mismatch, "it has destroyed the object, or failed, without making this call")
                    };
                    outcome = Err(never.err().unwrap_or_else(deserted).into());
                }
            }
        }
        let has_sent = if route.path == Path::Mpi || route.in_place[LEAVING].is_some() {
            lane.has_sent(progress.turn)
        } else {
            Ok(true)
        };
        self.progress[at].stage = if matches!(has_sent, Ok(false)) { Stage::Sending } else { Stage::Done };
        outcome.and(has_sent.map(drop).map_err(Failure::from))
    }

    /// Nothing can be done for a route. Ranks that share cores do not take turns at parts, which would cost a
    /// switch of processes each.
    #[inline(always)]
    unsafe fn bide(
        &self,
        schedule: &Schedule,
        at: usize,
        lanes: &mut Lanes,
        poll: Poll,
    ) -> std::result::Result<(), Failure> {
        if poll.is_thorough && lanes.port.links.is_crowded {
            let mailbox = lanes.open[schedule.routes[at].lane].mailbox_mut();
            mailbox.into_iter().for_each(|mailbox| self.spill(schedule, at, mailbox));
        }
        Ok(())
    }

    /// Checks a route's message, and moves what it brings. Tells whether that is finished.
    #[inline(always)]
    unsafe fn land(
        &mut self,
        schedule: &Schedule,
        at: usize,
        message: Message,
        lane: &mut Lane,
        poll: Poll,
    ) -> std::result::Result<bool, Failure> {
        let route = &schedule.routes[at];
        let is_expected = match (route.path, message.label.kind) {
            (Path::Direct, Kind::Addresses | Kind::Offer) => message.len == addresses_len(route),
            (Path::Mailbox | Path::Mpi, Kind::Data) => {
                message.len == route.receives
                    || (message.len < route.receives && self.operands.codec.is_some())
            }
            (Path::Mailbox, Kind::Parts) => message.len == route.receives,
            (Path::Mailbox, Kind::Loan) => {
                !route.pairs.is_empty() && message.len == addresses_len(route) + route.receives
            }
            _ => false,
        };
        if !is_expected || message.label.signature != self.operands.signature.0 || message.data.is_null() {
            self.pass_over(at, message, lane);
            return self.refuse(route, message, is_expected, poll.describe).map(|()| true);
        }
        if message.label.kind != Kind::Data || self.progress[at].debt == Debt::Parts {
            let mailbox = lane.mailbox_mut().expect("only data travels by MPI");
            if message.label.kind == Kind::Parts {
                return Ok(self.take_parts(schedule, at, message, mailbox, poll.workers));
            } else if route.path == Path::Direct {
                return self.copy_directly(schedule, at, message, mailbox, poll.workers);
            }
            self.spill(schedule, at, mailbox);
            if message.label.kind == Kind::Loan {
                let taken = self.take_up_loan(schedule, at, message, mailbox, poll.workers);
                return Ok(taken.inspect_err(|_| self.pass_over(at, message, lane))?);
            }
        }
        if message.len < route.receives && !self.is_given_up {
            let (codec, which, peer) =
                codec_for(&self.operands, route).expect("only a codec shortens messages");
            codec.decode(which, peer, std::slice::from_raw_parts(message.data, message.len))?;
        } else if schedule.first_arrival(route).is_some_and(|spot| message.data == self.address_of(spot)) {
            self.progress[at].is_in_place = true;
        } else {
            self.unpack(schedule, route, message.data, poll.workers);
        }
        Ok(true)
    }

    /// A message is not wanted. If it is a loan, its job must still end before that of a later turn begins.
    #[cold]
    fn pass_over(&self, at: usize, message: Message, lane: &Lane) {
        if let Some(mailbox) = lane.mailbox().filter(|_| message.label.kind == Kind::Loan) {
            Patience::until(|| mailbox.jobs()[0].attempt(self.progress[at].turn, || ()));
        }
    }

    #[inline(never)]
    unsafe fn combine_locally(
        &self,
        schedule: &Schedule,
        route: &Route,
        loopback: *const u8,
        workers: &Workers,
    ) {
        let host = Host { arrays: &self.operands.arrays, workers };
        for pair in schedule.pairs[route.pairs.clone()].iter().filter(|_| !self.is_given_up) {
            host.combine_directly(pair, |array| host.arrays[pair.arrays[0] + array].start, self.call);
        }
        self.unpack(schedule, route, loopback, workers);
    }

    #[inline(always)]
    pub(super) unsafe fn unpack(
        &self,
        schedule: &Schedule,
        route: &Route,
        message: *const u8,
        workers: &Workers,
    ) {
        if !self.is_given_up {
            let host = Host { arrays: &self.operands.arrays, workers };
            host.unpack(&schedule.unpacks[route.unpacks.clone()], message, self.call.op);
        }
    }

    /// Where MPI would find a spot.
    #[inline]
    fn address_of(&self, spot: Spot) -> *const u8 {
        let start = match self.operands.arrays[spot.array].place {
            Place::Packed(device) => self.operands.stagings.get(usize::from(device)).map(Staging::on_device),
            _ => Some(self.operands.arrays[spot.array].start),
        };
        start.map_or(std::ptr::null(), |start| start.wrapping_add(spot.offset))
    }

    /// Says what is wrong with a message. Nothing is, if this rank has declined.
    #[cold]
    fn refuse(
        &self,
        route: &Route,
        message: Message,
        is_expected: bool,
        describe: fn(Signature) -> String,
    ) -> std::result::Result<(), Failure> {
        let (ours, theirs) = (self.operands.signature, Signature(message.label.signature));
        let (our_call, their_call) = (describe(ours), describe(theirs));
        let error = match message.label.kind {
            _ if self.manner == Manner::Declining => return Ok(()),
            Kind::Declined => error!(Memory, "it has no memory to take part"),
            _ if our_call != their_call => {
                error!(
                    Mismatch,
                    "the calls differ: this rank's is {our_call}, but rank {}'s is {their_call}", route.rank
                )
            }
            _ if ours != theirs => {
                error!(Mismatch, "both calls are {our_call}, but they differ in a later array")
            }
            _ if is_expected => size::out_of_memory("its message", message.len),
            kind if matches!(kind, Kind::Data | Kind::Parts) == (route.path == Path::Direct) => {
                error!(Mismatch, "both calls are {our_call}, but one rank passed memory that halox allocated and the other did not")
            }
            _ => error!(
                Mismatch,
                "both calls are {our_call}, but {} bytes arrived, expected {}", message.len, route.receives
            ),
        };
        Err(error.into())
    }

    /// From now on the caller's arrays and memory spaces are left alone. The messages are still taken.
    #[cold]
    pub fn give_up(&mut self, lanes: &mut Lanes) {
        let Some(schedule) = self.schedule.clone().filter(|_| !self.is_given_up) else { return };
        for (at, route) in schedule.routes.iter().enumerate() {
            if self.progress[at].debt != Debt::None {
                // SAFETY: the arrays are valid until this returns.
                unsafe { self.settle_now(&schedule, at, &mut lanes.open[route.lane]) };
            }
        }
        self.is_given_up = true;
        self.operands.leave_devices();
        if self.manner == Manner::Blocking {
            return_loans(&schedule, lanes);
        }
        let routes =
            schedule.routes.iter().zip(&mut self.progress).filter(|(route, _)| route.path == Path::Direct);
        for (route, progress) in
            routes.filter(|(_, progress)| self.manner == Manner::Revocable && progress.stage != Stage::Done)
        {
            let Some(mailbox) = lanes.open[route.lane].mailbox() else { continue };
            if progress.stage == Stage::Receiving && mailbox.withdraw(progress.turn) {
                progress.stage = Stage::Withdrawn;
            } else {
                // The neighbour is copying at this moment.
                Patience::until(|| mailbox.jobs().iter().all(|job| job.is_finished(progress.turn)));
            }
        }
    }
}

/// Only a failure of MPI can leave it with a blocked caller's arrays.
#[cold]
fn return_loans(schedule: &Schedule, lanes: &mut Lanes) {
    schedule.mpi_lanes().for_each(|lane| lanes.open[lane].return_loans());
}
