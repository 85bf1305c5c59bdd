//! The exchanges of one object. They are numbered as they begin, and each lane carries them in that order.
//!
//! A neighbour that has begun an exchange has begun all earlier ones, so taking its earlier messages first
//! never waits for more than the exchange itself. It lets every lane be a plain queue.

mod devices;

use super::lanes::Lanes;
use super::ledger::Ledger;
use super::patience::name_ranks;
use super::run::{Exchange, Failure, Manner, Poll};
use super::schedule::{Schedule, Schedules};
use super::{Call, Context, Signature};
use crate::diagnosis::Statistics;
use crate::error::{error, Error, ErrorKind, Result};
use crate::kernels::Workers;
use crate::reuse::{Clock, Pool};
use crate::size;
use crate::transport::{Memory, Port, Remains};
use std::collections::VecDeque;
use std::mem::take;
use std::rc::Rc;
use std::time::Duration;

pub struct Queue {
    pub ledger: Ledger,
    describe: fn(Signature) -> String,
    schedules: Schedules,
    // Boxes keep the moves between the two lists small.
    flying: VecDeque<Box<Exchange>>,
    #[allow(clippy::vec_box)]
    spare: Vec<Box<Exchange>>,
    /// The latest, if its begin has returned before its devices had packed.
    unsent: Option<(Box<Exchange>, Rc<Schedule>)>,
    /// The number of the oldest that is flying.
    ended: u64,
    loopbacks: Pool<Memory>,
    clock: Clock,
    /// The first exchange from which on the ranks are out of step.
    breakdown: Option<(u64, Error)>,
    /// Exchanges that have failed alone, and have not been asked about yet.
    failures: Vec<(u64, Error)>,
    /// Messages may be under way that nobody will take, so the tag must not serve again.
    is_tainted: bool,
    pub lanes: Lanes,
}

/// The emptied lists of a closed queue. They spare the next object most of its allocations.
#[derive(Default)]
pub struct Leftovers {
    schedules: Schedules,
    flying: VecDeque<Box<Exchange>>,
    #[allow(clippy::vec_box)]
    spare: Vec<Box<Exchange>>,
}

impl Queue {
    pub fn new(
        kind: &'static str,
        describe: fn(Signature) -> String,
        port: Port,
        leftovers: Leftovers,
    ) -> Self {
        let Leftovers { schedules, flying, spare } = leftovers;
        Self {
            ledger: Ledger::new(kind),
            describe,
            schedules,
            flying,
            spare,
            unsent: None,
            ended: 0,
            loopbacks: Pool::default(),
            clock: Clock::default(),
            breakdown: None,
            failures: Vec::new(),
            is_tainted: false,
            lanes: Lanes::new(port),
        }
    }

    #[inline]
    pub fn in_flight(&self) -> usize {
        self.flying.len()
    }

    /// A record for the next exchange, to be filled in and [begun](Self::begin), or [recycled](Self::recycle).
    #[inline(always)]
    pub fn new_exchange(&mut self, call: Call, manner: Manner) -> Box<Exchange> {
        let mut exchange = self.spare.pop().unwrap_or_else(Exchange::new);
        (exchange.call, exchange.manner) = (call, manner);
        exchange
    }

    /// Returns the exchange's number.
    ///
    /// # Safety
    /// See [`Exchange::launch`].
    #[inline(never)]
    pub unsafe fn begin(&mut self, mut exchange: Box<Exchange>, context: &Context) -> Result<u64> {
        let workers = context.workers();
        if self.flying.front().is_some_and(|oldest| oldest.is_given_up) {
            self.end_given_up(&workers);
        }
        match self.find_schedule(&mut exchange, context) {
            Ok(schedule) if exchange.operands.devices.is_empty() => {
                self.send(exchange, schedule, (context, &workers))
            }
            Ok(schedule) => self.begin_on_devices(exchange, schedule, context),
            Err(error) => self.refuse(exchange, error),
        }
    }

    #[cold]
    fn refuse(&mut self, exchange: Box<Exchange>, error: Error) -> Result<u64> {
        self.recycle(exchange);
        Err(error)
    }

    #[inline(always)]
    fn next_number(&self) -> u64 {
        self.ended + self.flying.len() as u64
    }

    #[inline(always)]
    unsafe fn find_schedule(&mut self, exchange: &mut Exchange, context: &Context) -> Result<Rc<Schedule>> {
        if self.has_unsent() {
            self.wait_for_unsent(context)?;
        }
        if let Some((_, error)) = &self.breakdown {
            return Err(error.clone());
        }
        if self.clock.ends_period() {
            self.end_period();
        }
        self.flying
            .try_reserve(1)
            .map_err(|_| size::out_of_memory("the exchanges in flight", 8 * self.flying.len()))?;
        if context.equipment().has_spaces() {
            context.equipment().locate(&mut exchange.operands, context.patience())?;
        }
        self.schedules.find(exchange.call, &exchange.operands, &mut self.lanes)
    }

    /// A failure to find the buffers has sent nothing.
    #[inline(always)]
    unsafe fn send(
        &mut self,
        mut exchange: Box<Exchange>,
        schedule: Rc<Schedule>,
        (context, workers): (&Context, &Workers),
    ) -> Result<u64> {
        let (number, call, is_alone) = (self.next_number(), exchange.call, self.flying.is_empty());
        if let Err(error) =
            exchange.prepare(&schedule, (is_alone, workers), &mut self.lanes, &mut self.loopbacks)
        {
            return self.refuse(exchange, error);
        }
        if let Err(error) = exchange.launch(
            schedule,
            &mut self.lanes,
            (workers, context.settings().check),
            &mut self.ledger.counts,
        ) {
            self.break_off(&error);
            self.lanes.each().for_each(|lane| lane.return_loans());
            // Neighbours may be using the arrays that it keeps alive.
            std::mem::forget(exchange);
            return Err(error.about(self.name_exchange(number, call)));
        }
        self.ledger.counts.exchanges += 1;
        self.flying.push_back(exchange);
        Ok(number)
    }

    /// Nobody waits for them, so without this they could pile up.
    #[cold]
    fn end_given_up(&mut self, workers: &Workers) {
        while self.flying.front().is_some_and(|oldest| oldest.is_given_up)
            && self.advance(self.ended, workers, false)
        {}
    }

    #[inline(always)]
    pub fn recycle(&mut self, mut exchange: Box<Exchange>) {
        exchange.operands.clear();
        exchange.loopback.take().into_iter().for_each(|buffer| self.loopbacks.give(buffer));
        // Without room it is simply freed.
        let _ = size::push("", &mut self.spare, exchange);
    }

    /// Works on the exchanges up to `number`, and tells whether that one is over.
    #[inline(always)]
    pub fn advance(&mut self, number: u64, workers: &Workers, is_thorough: bool) -> bool {
        let poll = Poll { workers, describe: self.describe, is_thorough, may_combine: true };
        // Those that have overtaken the oldest leave with it.
        while self.ended <= number || self.flying.front().is_some_and(|oldest| oldest.is_over()) {
            let Some(oldest) = self.flying.front_mut() else { return false };
            if !oldest.advance(&mut self.lanes, poll) {
                return is_thorough && number > self.ended && self.overtake(number, poll);
            }
            if oldest.failure.is_some() {
                self.note_failure(0);
            }
            let Some(exchange) = self.flying.pop_front() else { break };
            self.recycle(exchange);
            self.ended += 1;
        }
        true
    }

    /// The oldest exchange is stuck, perhaps on a rank that exchange `number` has nothing to do with.
    #[cold]
    fn overtake(&mut self, number: u64, mut poll: Poll) -> bool {
        let position = (number - self.ended) as usize;
        for at in 0..self.flying.len().min(position.saturating_add(1)) {
            let exchange = &mut self.flying[at];
            if exchange.advance(&mut self.lanes, poll) {
                self.note_failure(at);
            } else {
                poll.may_combine &= exchange.call.op.is_none();
            }
        }
        self.flying.get(position).is_some_and(|exchange| exchange.is_over())
    }

    /// Records how the exchange at `position` has failed, if it has.
    #[cold]
    fn note_failure(&mut self, position: usize) {
        let (exchange, number) = (&mut self.flying[position], self.ended + position as u64);
        let Some(Failure { error, stays_in_step }) = exchange.failure.take() else { return };
        let (call, is_wanted) = (exchange.call, !exchange.is_given_up);
        self.is_tainted |= matches!(error.kind(), ErrorKind::Mismatch | ErrorKind::Mpi);
        let error = error.about(self.name_exchange(number, call));
        if stays_in_step || call.object_survives {
            self.failures.extend(is_wanted.then_some((number, error)));
        } else if self.breakdown.as_ref().is_none_or(|(first, _)| number < *first) {
            self.breakdown = Some((number, error));
            self.lanes.close();
        }
    }

    /// Refuses all further exchanges, and tells the neighbours.
    #[cold]
    pub fn break_off(&mut self, cause: &Error) {
        let error = error!(State, "the object can only be destroyed after this failure: {cause}");
        let number = self.next_number();
        self.breakdown.get_or_insert((number, error));
        self.lanes.close();
    }

    /// How exchange `number` went, once it is over.
    #[inline(always)]
    pub fn outcome(&mut self, number: u64) -> Result<()> {
        if self.breakdown.is_none() && self.failures.is_empty() {
            return Ok(());
        }
        self.find_failure(number)
    }

    #[cold]
    fn find_failure(&mut self, number: u64) -> Result<()> {
        match (self.failures.iter().position(|(failed, _)| *failed == number), &self.breakdown) {
            (Some(at), _) => Err(self.failures.swap_remove(at).1),
            (None, Some((first, error))) if *first <= number => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// From now on, exchange `number` leaves the caller's arrays alone.
    pub fn give_up(&mut self, number: u64) {
        self.failures.retain(|(failed, _)| *failed != number);
        if let Some(exchange) = number.checked_sub(self.ended).and_then(|at| self.flying.get_mut(at as usize))
        {
            exchange.give_up(&mut self.lanes);
        }
    }

    pub fn start_afresh(&mut self) {
        if self.flying.is_empty() && self.breakdown.is_none() && self.failures.is_empty() {
            (self.ended, self.schedules) = (0, Schedules::default());
            self.ledger = Ledger::new(self.ledger.dismiss());
        }
    }

    fn name_exchange(&self, number: u64, call: Call) -> String {
        format!("{}, {} number {}", self.ledger.title(), call.operation, number + 1)
    }

    /// What the oldest exchange waits for.
    pub fn awaited(&self) -> String {
        if let Some((unsent, _)) = &self.unsent {
            return self.awaits_device(unsent.call);
        }
        let Some(oldest) = self.flying.front() else { return self.ledger.title() };
        format!("{} waits for {}", self.name_exchange(self.ended, oldest.call), name_ranks(oldest.awaited()))
    }

    /// Charges `time` to each rank that the oldest exchange waits for.
    pub fn blame(&mut self, time: Duration) {
        self.flying
            .front()
            .into_iter()
            .flat_map(|oldest| oldest.awaited())
            .for_each(|rank| self.ledger.blame(rank, time));
    }

    pub fn statistics(&self) -> Statistics {
        let lanes = self.lanes.open.iter().map(|lane| lane.staging_bytes());
        let loopbacks = self.flying.iter().flat_map(|exchange| &exchange.loopback).map(Memory::len);
        self.ledger.statistics(lanes.chain(loopbacks).sum::<usize>() + self.loopbacks.bytes())
    }

    #[cold]
    fn end_period(&mut self) {
        self.lanes.each().for_each(|lane| lane.end_period());
        self.loopbacks.end_period();
        self.lanes.port.links.stock().age();
    }

    /// The object is gone. What it sent is still delivered, and what it is sent is discarded.
    pub fn close(&mut self) -> Leftovers {
        self.ledger.add_row();
        self.flying.iter_mut().for_each(|exchange| exchange.give_up(&mut self.lanes));
        self.lanes.close();
        self.schedules.clear();
        self.spare.truncate(1);
        let flying = if self.flying.is_empty() { take(&mut self.flying) } else { VecDeque::new() };
        Leftovers { schedules: take(&mut self.schedules), flying, spare: take(&mut self.spare) }
    }

    /// Lets a closed queue catch up. Tells whether it has left no message behind, so that its tag can serve again.
    pub fn is_spent(&mut self) -> bool {
        self.advance(u64::MAX, &Workers::default(), true);
        self.spare.clear();
        self.lanes.port.links.stock().take_back(self.loopbacks.drain());
        let is_quiet = self.lanes.each().fold(true, |is_quiet, lane| lane.clear_out() & is_quiet);
        is_quiet && self.flying.is_empty() && self.breakdown.is_none() && !self.is_tainted
    }

    /// The context of a closed queue ends.
    pub fn leave_to(&mut self, remains: &mut Remains) {
        self.lanes.each().for_each(|lane| lane.leave_to(remains));
        self.flying.clear();
    }

    #[cfg(test)]
    pub fn schedules(&self) -> usize {
        self.schedules.count()
    }
}
