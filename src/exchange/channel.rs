//! An object's access to the engine.

use super::patience::Patience;
use super::queue::Queue;
use super::{Call, Context, Part, Request, Storage};
use crate::diagnosis::Statistics;
use crate::error::{Error, Result};
use crate::transport::mpi;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

/// Held by an object and by its requests. When the last of them goes, the context inherits the queue.
#[derive(Clone)]
pub struct Channel {
    _closer: Option<Rc<Closer>>,
    queue: Rc<RefCell<Queue>>,
    context: Context,
}

struct Closer {
    queue: Rc<RefCell<Queue>>,
    uses_mpi: bool,
}

impl Drop for Closer {
    fn drop(&mut self) {
        if !(self.uses_mpi && mpi::has_ended()) {
            let mut queue = self.queue.borrow_mut();
            queue.close();
            queue.drain();
        }
    }
}

impl Channel {
    pub(super) fn new(context: Context, queue: Rc<RefCell<Queue>>) -> Self {
        let closer = Closer { queue: queue.clone(), uses_mpi: context.comm().is_some() };
        Self { _closer: Some(Rc::new(closer)), queue, context }
    }

    /// The channel for exchanges between partners, which lasts as long as the context.
    pub(super) fn of_context(context: &Context) -> Self {
        Self { _closer: None, queue: context.core().queues.borrow()[0].clone(), context: context.clone() }
    }

    #[inline]
    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn tag(&self) -> u16 {
        self.queue.borrow().tag()
    }

    #[inline]
    fn clock(&self) -> Option<Instant> {
        self.context.settings().timing.then(Instant::now)
    }

    #[inline(always)]
    fn account(&self, queue: &mut Queue, action: &str, number: u64, start: Option<Instant>) {
        if let Some(start) = start {
            queue.spent(action, number, start, self.context.settings());
        }
    }

    /// Begins an exchange and returns its number.
    ///
    /// # Safety
    /// The parts' arrays must hold what their plans name, and stay valid until the exchange has ended or
    /// been abandoned. [`Storage::Pinned`] must come from [`Self::blocking_storage`].
    #[inline(always)]
    pub unsafe fn begin(&self, call: Call, parts: impl IntoIterator<Item = Part>) -> Result<u64> {
        self.context().check_running()?;
        let (start, mut queue) = (self.clock(), self.queue.borrow_mut());
        let number = queue.begin(call, parts, &self.context)?;
        self.account(&mut queue, "begin", number, start);
        Ok(number)
    }

    /// The same, for a caller who will hold a request.
    ///
    /// # Safety
    /// See [`Self::begin`].
    #[inline]
    pub unsafe fn request(&self, call: Call, parts: impl IntoIterator<Item = Part>) -> Result<Request> {
        self.begin(call, parts).map(|number| Request::new(self.clone(), number))
    }

    /// The storage of a caller's array in a call that waits at once. A time-out would return early.
    #[inline]
    pub fn blocking_storage(&self) -> Storage {
        match self.context().settings().timeout {
            Some(_) => Storage::Lent,
            None => Storage::Pinned,
        }
    }

    /// Whether exchange `number` has ended. If not, it gives way to MPI and to other processes.
    pub fn test(&self, number: u64) -> Result<bool> {
        self.context().check_running()?;
        let (start, mut queue) = (self.clock(), self.queue.borrow_mut());
        let ended = queue.advance(number, true);
        if !ended {
            self.context().give_way();
            start.into_iter().for_each(|start| queue.blame(start.elapsed()));
        }
        self.account(&mut queue, "test", number, start);
        Ok(ended && queue.outcome(number).map(|()| true)?)
    }

    #[inline]
    pub fn wait(&self, number: u64) -> Result<()> {
        self.context().check_running()?;
        let mut queue = self.queue.borrow_mut();
        let mut patience = Patience::new(self.context());
        let (start, mut waited) = (self.clock(), Ok(()));
        let mut last = start;
        while waited.is_ok() && !queue.advance(number, patience.is_worn()) {
            waited = patience.pause(|| queue.awaited());
            if let Some(last) = &mut last {
                let before = std::mem::replace(last, Instant::now());
                queue.blame(*last - before);
            }
        }
        self.account(&mut queue, "wait", number, start);
        waited?;
        queue.outcome(number)
    }

    /// Ends what it can without waiting if more than `depth` exchanges are in flight, to bound their buffers.
    #[inline(always)]
    pub fn relieve(&self, depth: usize) {
        let mut queue = self.queue.borrow_mut();
        if queue.in_flight() > depth && self.context().check_running().is_ok() {
            queue.advance(u64::MAX, false);
        }
    }

    /// Refuses all further exchanges, because the ranks no longer agree on what comes next.
    pub fn break_off(&self, cause: &Error) {
        self.queue.borrow_mut().break_off(cause);
    }

    pub fn abandon(&self, number: u64) {
        self.queue.borrow_mut().abandon(number);
    }

    pub fn set_name(&self, name: &str) {
        self.queue.borrow_mut().name = Some(name.to_owned());
    }

    pub fn statistics(&self) -> Statistics {
        self.queue.borrow().statistics()
    }
}
