//! An object's access to the engine.

use super::queue::Queue;
use super::run::Manner;
use super::schedule::{goes_whole, Path};
use super::{Array, Call, Context, Operands, Request, Signature, Waiting};
use crate::diagnosis::Statistics;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::plan::{KeptPlan, Peer, Plan};
use crate::size;
use crate::transport::Room;
use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::time::Instant;

/// What the engine knows of a kind of object.
pub struct Subject {
    /// Its name in error messages.
    pub kind: &'static str,
    /// Puts the signature of one of its calls into words.
    pub describe: fn(Signature) -> String,
    pub room: Room,
}

impl Subject {
    /// For one whose calls are agreed before they are made, and need no signature.
    pub fn agreed(kind: &'static str) -> Self {
        Self { kind, describe: |_| "the agreed one".to_owned(), room: Room::Usual }
    }
}

/// Held by an object and by its requests. When the last of them goes, the context inherits the queue.
#[derive(Clone)]
pub struct Channel {
    _closer: Option<Rc<Closer>>,
    queue: Rc<RefCell<Queue>>,
    context: Context,
}

struct Closer(Context, Rc<RefCell<Queue>>);

impl Drop for Closer {
    fn drop(&mut self) {
        self.0.inherit(&self.1);
    }
}

impl Channel {
    pub(super) fn of_object(context: &Context, queue: Rc<RefCell<Queue>>) -> Self {
        Self {
            _closer: Some(Rc::new(Closer(context.clone(), queue.clone()))),
            queue,
            context: context.clone(),
        }
    }

    /// For a queue that lasts as long as the context.
    pub(super) fn of_context(context: &Context, queue: &Rc<RefCell<Queue>>) -> Self {
        Self { _closer: None, queue: queue.clone(), context: context.clone() }
    }

    #[inline]
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The same on all ranks, and no other live object's.
    pub fn tag(&self) -> u16 {
        self.queue.borrow().lanes.port.tag
    }

    #[inline(always)]
    fn clock(&self) -> Option<Instant> {
        self.context.settings().timing.then(Instant::now)
    }

    #[inline(always)]
    fn account(&self, queue: &mut Queue, action: &str, number: u64, start: Option<Instant>) {
        if let Some(start) = start {
            queue.ledger.spent(action, number, start, self.context.settings());
        }
    }

    /// Begins an exchange of the operands that `fill` adds, and returns its number.
    ///
    /// # Safety
    /// The arrays must hold what their plans name, and stay valid until the exchange is over or given up.
    /// The call must be waited for as it says.
    #[inline(always)]
    pub unsafe fn begin(&self, call: Call, fill: impl FnOnce(&mut Operands) -> Result<()>) -> Result<u64> {
        self.begin_in(Manner::of(call.waiting, self.context.patience().may_give_up()), call, fill)
    }

    #[inline(always)]
    unsafe fn begin_in(
        &self,
        manner: Manner,
        call: Call,
        fill: impl FnOnce(&mut Operands) -> Result<()>,
    ) -> Result<u64> {
        self.context.check_running()?;
        // No body may overtake one that a blocking call holds back.
        if manner == Manner::Blocking && self.has_unsent() {
            self.wait_for_unsent()?;
        }
        let (start, mut queue) = (self.clock(), self.queue.borrow_mut());
        let mut exchange = queue.new_exchange(call, manner);
        if let Err(error) = fill(&mut exchange.operands) {
            queue.recycle(exchange);
            return Err(error);
        }
        let number = queue.begin(exchange, &self.context)?;
        if queue.has_unsent() {
            self.context.equipment().unsent.borrow_mut().push(Rc::downgrade(&self.queue));
        }
        self.account(&mut queue, "begin", number, start);
        Ok(number)
    }

    /// The same, for a caller who will hold a request.
    ///
    /// # Safety
    /// See [`Self::begin`].
    #[inline(always)]
    pub unsafe fn request(
        &self,
        call: Call,
        fill: impl FnOnce(&mut Operands) -> Result<()>,
    ) -> Result<Request> {
        self.begin(call, fill).map(|number| Request::new(self.clone(), number))
    }

    /// One exchange of a collective call, from array 0 to array 1. If this rank has failed before it, or cannot
    /// begin it, it tells its `partners` so, and nobody is left waiting. Otherwise they are those of the plan.
    ///
    /// # Safety
    /// The arrays must hold what the plan names.
    pub unsafe fn take_part(
        &self,
        (call, signature): (Call, Signature),
        exchange: Result<(&KeptPlan, Element, [*const u8; 2])>,
        partners: impl Iterator<Item = usize>,
    ) -> Result<()> {
        self.take_part_with(call, partners, |operands| {
            let (plan, element, arrays) = exchange?;
            operands.signature = signature;
            operands.add(plan, arrays.map(|start| Array::lent(start, element)))
        })
    }

    /// The same for the operands that `fill` adds.
    ///
    /// # Safety
    /// See [`Self::take_part`].
    pub unsafe fn take_part_with(
        &self,
        call: Call,
        partners: impl Iterator<Item = usize>,
        fill: impl FnOnce(&mut Operands) -> Result<()>,
    ) -> Result<()> {
        let call = Call { object_survives: true, waiting: Waiting::AtOnce, ..call };
        self.request(call, fill).inspect_err(|error| self.decline(call, partners, error))?.wait()
    }

    #[cold]
    fn decline(&self, call: Call, partners: impl Iterator<Item = usize>, cause: &Error) {
        let context = self.context();
        let mut others =
            partners.filter(|&rank| rank != context.rank()).inspect(|&rank| self.introduce([rank]));
        let declined =
            size::collect("the partners", others.by_ref().map(Peer::between_arrays)).and_then(|peers| {
                let (plan, nothing) =
                    (KeptPlan::new(Plan::of(peers)), || Array::lent(std::ptr::null(), Element::of::<u8>()));
                let fill = |operands: &mut Operands| operands.add(&plan, [nothing(), nothing()]);
                // SAFETY: the plan names no element.
                unsafe { self.begin_in(Manner::Declining, call, fill) }
            });
        if declined.is_err() && context.check_running().is_ok() {
            others.for_each(drop);
            self.break_off(cause);
        }
    }

    #[inline(always)]
    fn has_unsent(&self) -> bool {
        !self.context.equipment().unsent.borrow().is_empty()
    }

    /// Sends what the early begins of all objects have left, since a neighbour may wait for any of them first.
    /// Tells whether nothing is left.
    #[cold]
    fn send_unsent(&self) -> bool {
        let mut unsent = self.context.equipment().unsent.borrow_mut();
        unsent.retain(|queue| {
            queue.upgrade().is_some_and(|queue| !queue.borrow_mut().send_unsent(&self.context))
        });
        unsent.is_empty()
    }

    #[cold]
    fn wait_for_unsent(&self) -> Result<()> {
        let awaited = |_: &()| {
            let first = self.context.equipment().unsent.borrow().first().and_then(Weak::upgrade);
            first.map_or_else(String::new, |queue| queue.borrow().awaited())
        };
        self.context.patience().wait(&mut (), |(), _| Ok(self.send_unsent().then_some(())), awaited)
    }

    /// Whether exchange `number` is over. If not, it gives way to MPI and to other processes.
    pub fn test(&self, number: u64) -> Result<bool> {
        self.context.check_running()?;
        if self.has_unsent() {
            self.send_unsent();
        }
        let (start, mut queue) = (self.clock(), self.queue.borrow_mut());
        let is_over = queue.advance(number, &self.context.workers(), true);
        if !is_over {
            self.context.patience().give_way();
            start.into_iter().for_each(|start| queue.blame(start.elapsed()));
        }
        self.account(&mut queue, "test", number, start);
        Ok(is_over && queue.outcome(number).map(|()| true)?)
    }

    #[inline]
    pub fn wait(&self, number: u64) -> Result<()> {
        self.context.check_running()?;
        if self.has_unsent() {
            self.wait_for_unsent()?;
        }
        let (start, mut queue, workers) = (self.clock(), self.queue.borrow_mut(), self.context.workers());
        let mut last_poll = start;
        let poll = |queue: &mut Queue, is_thorough| {
            if let Some(last) = &mut last_poll {
                let before = std::mem::replace(last, Instant::now());
                queue.blame(*last - before);
            }
            Ok(queue.advance(number, &workers, is_thorough).then_some(()))
        };
        let waited = self.context.patience().wait(&mut *queue, poll, Queue::awaited);
        self.account(&mut queue, "wait", number, start);
        waited.and_then(|()| queue.outcome(number))
    }

    /// From now on, exchange `number` leaves the caller's arrays alone.
    pub fn give_up(&self, number: u64) {
        if !self.context.is_inherited() {
            let mut queue = self.queue.borrow_mut();
            if queue.has_unsent() && self.context.check_running().is_ok() {
                queue.send_before_giving_up(number, &self.context);
            }
            queue.give_up(number);
        }
    }

    /// Runs `work`, during which no exchange of the object can move. A call that tried to would panic.
    pub(super) fn standing_still<T>(&self, work: impl FnOnce() -> T) -> T {
        let _held = self.queue.borrow_mut();
        work()
    }

    /// Ends what it can without waiting if more than `depth` exchanges are in flight, to bound their buffers.
    #[inline(always)]
    pub fn relieve(&self, depth: usize) {
        let mut queue = self.queue.borrow_mut();
        if queue.in_flight() > depth && self.context().check_running().is_ok() {
            queue.advance(u64::MAX, &self.context().workers(), false);
        }
    }

    /// These ranks will hear of the object's end, even if it never exchanges anything with them.
    pub fn introduce(&self, ranks: impl IntoIterator<Item = usize>) {
        if !self.context.is_inherited() {
            let mut queue = self.queue.borrow_mut();
            ranks.into_iter().for_each(|rank| queue.lanes.introduce(rank));
        }
    }

    /// Refuses all further exchanges, because the ranks no longer agree on what comes next.
    pub fn break_off(&self, cause: &Error) {
        if self.context().check_running().is_ok() {
            self.queue.borrow_mut().break_off(cause);
        }
    }

    /// The exchanges so far have served to set the object up, and do not count.
    pub fn start_afresh(&self) {
        self.queue.borrow_mut().start_afresh();
    }

    /// Opens the lanes of `plan`, and finds the shared memory for a first exchange of elements of `size` bytes.
    /// A failure is left for that exchange.
    pub fn expect(&self, plan: &Plan, size: usize) {
        let lanes = &mut self.queue.borrow_mut().lanes;
        for peer in &plan.peers {
            let len = peer.send.len().saturating_mul(size);
            if lanes.path_to(peer.rank) == Path::Mailbox {
                let lane = lanes.open(peer.rank).ok().and_then(|lane| lanes.open[lane].mailbox_mut());
                lane.into_iter().for_each(|mailbox| mailbox.expect(len, goes_whole(len)));
            }
        }
    }

    pub fn set_name(&self, name: &str) {
        self.queue.borrow_mut().ledger.set_name(name);
    }

    pub fn statistics(&self) -> Statistics {
        self.queue.borrow().statistics()
    }

    #[cfg(test)]
    pub(super) fn schedules(&self) -> usize {
        self.queue.borrow().schedules()
    }
}
