//! The exchanges of one object. They are numbered as they begin, and each link carries them in that order.
//!
//! A neighbour that has begun an exchange has begun all earlier ones, so taking its earlier messages first
//! never waits for more than the exchange itself. It lets every link be a plain queue.

use super::flight::{Flight, Neighbour};
use super::patience::name_ranks;
use super::{checking, Call, Context, Part};
use crate::diagnosis::Statistics;
use crate::diagnosis::{table, trace};
use crate::error::{error, Error, Result};
use crate::kernels::Workers;
use crate::settings::Settings;
use crate::transport::{Link, Route};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

/// Buffers are weighed against the messages of this many exchanges.
const TRIM_PERIOD: u64 = 64;

pub struct Queue {
    kind: &'static str,
    pub name: Option<String>,
    rank: usize,
    tag: u16,
    neighbours: Vec<Neighbour>,
    positions: FxHashMap<usize, usize>,
    /// `None` in a serial context. It follows the links, whose mailboxes point into its root.
    route: Option<Route>,
    // Boxes keep the moves between the two lists small.
    flying: VecDeque<Box<Flight>>,
    #[allow(clippy::vec_box)]
    spare: Vec<Box<Flight>>,
    ended: u64,
    /// The first exchange that failed. The ranks are out of step from then on.
    failure: Option<(u64, Error)>,
    /// Exchanges that have nothing to do with each other fail one by one. These have not been reported yet.
    separate_failures: Option<Vec<(u64, Error)>>,
    closed: bool,
    counts: Statistics,
    /// With timing, the seconds spent waiting for each rank.
    awaited: BTreeMap<usize, f64>,
    /// Its statistics have yet to be added to the process's table.
    owes_row: bool,
}

impl Queue {
    pub fn new(kind: &'static str, rank: usize, tag: u16, route: Option<Route>) -> Self {
        Self {
            kind,
            name: None,
            rank,
            tag,
            neighbours: Vec::new(),
            positions: FxHashMap::default(),
            route,
            flying: VecDeque::new(),
            spare: Vec::new(),
            ended: 0,
            failure: None,
            separate_failures: None,
            closed: false,
            counts: Statistics::default(),
            awaited: BTreeMap::new(),
            owes_row: false,
        }
    }

    pub fn for_partners(rank: usize, tag: u16, route: Option<Route>) -> Self {
        let mut queue = Self::new("context", rank, tag, route);
        queue.separate_failures = Some(Vec::new());
        queue
    }

    pub fn tag(&self) -> u16 {
        self.tag
    }

    pub fn in_flight(&self) -> usize {
        self.flying.len()
    }

    /// Begins an exchange and returns its number.
    ///
    /// # Safety
    /// See [`Flight::launch`].
    #[inline(always)]
    pub unsafe fn begin(
        &mut self,
        call: Call,
        parts: impl IntoIterator<Item = Part>,
        context: &Context,
    ) -> Result<u64> {
        // Nobody will wait for it, so this is the only place where it can end.
        while self.flying.front().is_some_and(|oldest| oldest.abandoned) && self.advance(self.ended, false) {}
        let number = self.ended + self.flying.len() as u64;
        self.outcome(number)?;
        if number % TRIM_PERIOD == TRIM_PERIOD - 1 {
            self.trim();
        }
        let last_of_kind = self.spare.iter().rposition(|flight| flight.call.repeats == call.repeats);
        let mut flight =
            last_of_kind.map_or_else(|| Box::new(Flight::new()), |at| self.spare.swap_remove(at));
        parts.into_iter().for_each(|part| flight.parts.push(part));
        (flight.call, flight.abandoned, flight.workers) = (call, false, context.workers());
        if context.has_spaces() {
            let is_in_place = |rank| self.route.as_ref().is_some_and(|route| route.is_in_place(rank));
            context.stage(call, &mut flight.parts, is_in_place)?;
        }
        flight.prepare(self.rank, &mut self.neighbours, |neighbours, rank| {
            if let Some(&position) = self.positions.get(&rank) {
                return Ok(position);
            }
            let route = self.route.as_ref().expect("a serial context has no other rank");
            neighbours.push(Neighbour::new(Link::open(route, rank)?));
            self.positions.insert(rank, neighbours.len() - 1);
            Ok(neighbours.len() - 1)
        })?;
        if context.settings().check {
            checking::poison(call, &flight.parts);
        }
        if let Err(error) = flight.launch(&mut self.neighbours, &mut self.counts) {
            self.break_off(&error);
            // MPI may be using the arrays that it keeps alive.
            std::mem::forget(flight);
            return Err(error.about(self.describe(number, call)));
        }
        flight.sent = if context.settings().check { checking::digest(call, &flight.parts) } else { None };
        self.counts.exchanges += 1;
        self.flying.push_back(flight);
        Ok(number)
    }

    /// Works on the exchanges up to `number`, and tells whether that one has ended.
    /// `thorough` adds checks that are too slow for a spin.
    #[inline(always)]
    pub fn advance(&mut self, number: u64, thorough: bool) -> bool {
        // Those that have overtaken the oldest leave with it.
        while self.ended <= number || self.flying.front().is_some_and(|oldest| oldest.over) {
            let Some(oldest) = self.flying.front_mut() else { return false };
            if !oldest.advance(&mut self.neighbours, thorough) {
                return thorough && number > self.ended && self.overtake(number);
            }
            let Some(mut flight) = self.flying.pop_front() else { break };
            if let Some(error) = flight.failure.take() {
                self.note_failure(self.ended, error, flight.call);
            }
            flight.parts.clear();
            self.spare.push(flight);
            self.ended += 1;
        }
        true
    }

    /// The oldest exchange is stuck, perhaps on a rank that exchange `number` has nothing to do with.
    #[cold]
    fn overtake(&mut self, number: u64) -> bool {
        let position = (number - self.ended) as usize;
        let (mut over, mut combining) = (false, false);
        for flight in self.flying.iter_mut().take(position.saturating_add(1)) {
            // Exchanges that combine keep their order, since they may add to the same cells.
            let combines = flight.call.op.is_some();
            over = !(combines && combining) && flight.advance(&mut self.neighbours, true);
            combining |= combines && !over;
        }
        let Some(flight) = self.flying.get_mut(position).filter(|_| over) else { return false };
        if let (Some(error), call) = (flight.failure.take(), flight.call) {
            self.note_failure(number, error, call);
        }
        true
    }

    #[cold]
    fn note_failure(&mut self, number: u64, error: Error, call: Call) {
        let error = error.about(self.describe(number, call));
        match &mut self.separate_failures {
            Some(failures) => failures.push((number, error)),
            None if self.failure.as_ref().is_some_and(|(first, _)| *first <= number) => {}
            None => self.failure = Some((number, error)),
        }
    }

    pub fn break_off(&mut self, cause: &Error) {
        let error = error!(State, "the object can only be destroyed after this failure: {cause}");
        self.failure.get_or_insert((self.ended + self.flying.len() as u64, error));
        self.close_root();
    }

    /// How exchange `number` went.
    #[inline(always)]
    pub fn outcome(&mut self, number: u64) -> Result<()> {
        if self.failure.is_none() && self.separate_failures.as_ref().is_none_or(Vec::is_empty) {
            return Ok(());
        }
        self.find_failure(number)
    }

    #[cold]
    fn find_failure(&mut self, number: u64) -> Result<()> {
        if let Some(failures) = &mut self.separate_failures {
            if let Some(at) = failures.iter().position(|(failed, _)| *failed == number) {
                return Err(failures.swap_remove(at).1);
            }
        }
        match &self.failure {
            Some((first, error)) if *first <= number => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// The object as messages call it. The name is escaped, so that it stays one line of text.
    pub fn title(&self) -> String {
        self.name.as_ref().map_or_else(|| self.kind.to_owned(), |name| format!("{} {name:?}", self.kind))
    }

    fn describe(&self, number: u64, call: Call) -> String {
        format!("{}, {} number {}", self.title(), call.operation, number + 1)
    }

    pub fn awaited(&self) -> String {
        let oldest = |flight: &Flight| {
            format!("{} waits for {}", self.describe(self.ended, flight.call), name_ranks(flight.awaited()))
        };
        self.flying.front().map_or_else(|| self.title(), |flight| oldest(flight))
    }

    pub fn set_workers(&mut self, workers: &Workers) {
        self.flying.iter_mut().for_each(|flight| flight.workers = workers.clone());
    }

    /// From now on, exchange `number` leaves the caller's arrays alone.
    pub fn abandon(&mut self, number: u64) {
        if let Some(flight) = number.checked_sub(self.ended).and_then(|at| self.flying.get_mut(at as usize)) {
            flight.abandoned = true;
        }
    }

    #[cold]
    fn trim(&mut self) {
        // Legs in flight refer to neighbours by position.
        let (pinned, before) = (!self.flying.is_empty(), self.neighbours.len());
        self.neighbours.retain_mut(|neighbour| neighbour.link.trim() || pinned);
        if self.neighbours.len() < before {
            self.spare.iter_mut().for_each(|flight| flight.forget_layout());
            self.positions = self
                .neighbours
                .iter()
                .enumerate()
                .map(|(at, neighbour)| (neighbour.link.rank(), at))
                .collect();
        }
    }

    /// The object is gone. What it sent is still delivered, and what it is sent is discarded.
    pub fn close(&mut self) {
        self.closed = true;
        self.add_row();
        self.flying.iter_mut().for_each(|flight| flight.abandoned = true);
        self.set_workers(&Workers::default());
        self.close_root();
    }

    /// Neighbours on the node that wait for a further exchange then get an error.
    fn close_root(&self) {
        if let Some(root) = self.route.as_ref().and_then(|route| route.root.as_ref()) {
            root.close();
        }
    }

    /// Lets a closed queue catch up, and tells whether MPI is done with its buffers.
    pub fn drain(&mut self) -> bool {
        self.advance(u64::MAX, true);
        self.spare.clear();
        self.neighbours.iter_mut().fold(true, |quiet, neighbour| {
            let link_is_quiet = neighbour.link.is_quiet();
            neighbour.link.shrink();
            quiet & link_is_quiet
        })
    }

    /// Whether the object is gone and has left no message behind, so that its tag can serve again.
    pub fn is_spent(&mut self) -> bool {
        self.closed && self.drain() && self.flying.is_empty() && self.failure.is_none()
    }

    /// Leaves what is in flight to MPI, which is about to end.
    pub fn let_go(&mut self) {
        self.neighbours.iter_mut().for_each(|neighbour| neighbour.link.let_go());
    }

    pub fn statistics(&self) -> Statistics {
        let links = self.neighbours.iter().map(|neighbour| neighbour.link.staging_bytes());
        let loopbacks = self.flying.iter().chain(&self.spare).map(|flight| flight.staging_bytes());
        Statistics {
            staging_bytes: links.chain(loopbacks).sum::<usize>() as u64,
            most_awaited: table::most_awaited(&self.awaited),
            ..self.counts
        }
    }

    /// Accounts for a begin, or for a test or wait, of exchange `number`.
    #[cold]
    pub fn spent(&mut self, action: &str, number: u64, start: Instant, settings: &Settings) {
        let took = start.elapsed();
        *if action == "begin" { &mut self.counts.pack_seconds } else { &mut self.counts.wait_seconds } +=
            took.as_secs_f64();
        self.owes_row = settings.statistics;
        if settings.trace.is_some() && action != "test" {
            trace::record(action, &self.title(), number + 1, took);
        }
    }

    /// Charges `time` to each rank that the oldest exchange waits for.
    pub fn blame(&mut self, time: Duration) {
        for rank in self.flying.front().into_iter().flat_map(|flight| flight.awaited()) {
            *self.awaited.entry(rank).or_default() += time.as_secs_f64();
        }
    }

    fn add_row(&mut self) {
        if std::mem::take(&mut self.owes_row) {
            table::add(self.title(), &self.counts, &self.awaited);
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.add_row();
    }
}
