//! What all ranks of a context do together: agreeing, finding senders, and creating objects.

use super::Context;
use crate::error::Result;
use crate::exchange::channel::{Channel, Subject};
use crate::exchange::queue::Queue;
use crate::exchange::ranks::{Ballot, Flag, Notes, Terms, Topic};
use crate::transport::shared::Root;
use crate::transport::Port;
use std::cell::RefCell;
use std::rc::Rc;

/// The outcome of [`Context::create`].
pub struct Created<T> {
    pub value: T,
    pub channel: Channel,
    pub unanimous: bool,
}

impl Context {
    /// Collective. Runs `local` on every rank, and fails everywhere if it fails anywhere or the terms differ.
    pub(crate) fn agree<T>(&self, action: &str, local: impl FnOnce(&mut Terms) -> Result<T>) -> Result<T> {
        self.vote(action, local).map(|(value, _)| value)
    }

    /// The same, and tells whether all ranks voted yes.
    pub(crate) fn vote<T>(
        &self,
        action: &str,
        local: impl FnOnce(&mut Terms) -> Result<T>,
    ) -> Result<(T, bool)> {
        self.vote_on_eight(action, local).map(|(value, carried)| (value, carried != 0))
    }

    /// The same, and tells which of [eight questions](Terms::vote_on_eight) all ranks voted for.
    pub(crate) fn vote_on_eight<T>(
        &self,
        action: &str,
        local: impl FnOnce(&mut Terms) -> Result<T>,
    ) -> Result<(T, u8)> {
        self.settle(action, local, true).map(|(value, verdict)| (value, verdict.votes()))
    }

    /// Every agreement also retires the objects that all ranks are done with.
    fn settle<T>(
        &self,
        action: &str,
        local: impl FnOnce(&mut Terms) -> Result<T>,
        has_root: bool,
    ) -> Result<(T, Ballot)> {
        let (agreement, mut terms) = (self.agreement(), Terms::for_call(action));
        agreement.check_in_step()?;
        let outcome = local(&mut terms);
        if self.0.uses_messages.get() {
            self.links().progress();
        }
        let ballot = self.0.roster.borrow_mut().report(terms.ballot().with(Flag::HasRoot, has_root));
        let write = |_: &mut Notes| outcome.as_ref().map(drop).map_err(Clone::clone);
        let (verdict, written) =
            self.0.discovery.borrow_mut().hold_round((agreement, action), ballot, write)?;
        self.0.roster.borrow_mut().retire(verdict, agreement, action)?;
        Ok((agreement.conclude(action, verdict, written.and(outcome), || terms)?, verdict))
    }

    /// Collective. Sends the notes that `write` adds, and shows `read` those that arrive. If `write` fails on
    /// any rank, or the topics differ, every rank gets the same error. What `read` gets is this rank's own.
    #[inline]
    pub(crate) fn discover<S, T>(
        &self,
        topic: Topic,
        state: &mut S,
        write: impl FnOnce(&mut S, &mut Notes) -> Result<()>,
        read: impl FnOnce(&mut S, Result<&Notes>) -> T,
    ) -> Result<T> {
        self.send_notes(topic, |notes| write(state, notes), true)?;
        Ok(read(state, self.0.discovery.borrow().notes()))
    }

    #[inline]
    fn send_notes(
        &self,
        topic: Topic,
        write: impl FnOnce(&mut Notes) -> Result<()>,
        has_root: bool,
    ) -> Result<Ballot> {
        let (agreement, ballot) = (self.agreement(), topic.ballot().with(Flag::HasRoot, has_root));
        let (verdict, written) =
            self.0.discovery.borrow_mut().hold_round((agreement, topic.action), ballot, write)?;
        agreement.conclude(topic.action, verdict, written, || topic.in_words()).map(|()| verdict)
    }

    /// Collective. Fails everywhere if `outcome` has failed anywhere.
    pub(crate) fn confirm<T>(&self, topic: Topic, outcome: Result<T>) -> Result<T> {
        let outcome = self.agreement().unless_timed_out(outcome)?;
        self.send_notes(topic, |_| outcome.as_ref().map(drop).map_err(Clone::clone), true)?;
        outcome
    }

    /// Collective. Like [`Self::vote`], and opens a channel for a new object.
    pub(crate) fn create<T>(
        &self,
        subject: Subject,
        local: impl FnOnce(&mut Terms) -> Result<T>,
    ) -> Result<Created<T>> {
        let action = ["creating the ", subject.kind].concat();
        let with_room = |terms: &mut Terms| local(terms).and_then(|value| self.make_room().map(|()| value));
        self.open(subject, &action, |has_root| self.settle(&action, with_room, has_root))
    }

    /// Collective. Like [`Self::discover`], and opens a channel for a new object in the same round.
    pub(crate) fn create_discovering<S, T>(
        &self,
        (subject, topic): (Subject, Topic),
        state: &mut S,
        write: impl FnOnce(&mut S, &mut Notes) -> Result<()>,
        read: impl FnOnce(&mut S, &Channel, Result<&Notes>) -> T,
    ) -> Result<(Channel, T)> {
        let with_room = |notes: &mut Notes| write(state, notes).and_then(|()| self.make_room());
        let round = |has_root| Ok(((), self.send_notes(topic, with_room, has_root)?));
        let channel = self.open(subject, topic.action, round)?.channel;
        let value = read(state, &channel, self.0.discovery.borrow().notes());
        Ok((channel, value))
    }

    fn make_room(&self) -> Result<()> {
        self.0.roster.borrow_mut().make_room()
    }

    /// `round` must make room for the object, and tell the others whether this rank has a root for it.
    fn open<T>(
        &self,
        subject: Subject,
        action: &str,
        round: impl FnOnce(bool) -> Result<(T, Ballot)>,
    ) -> Result<Created<T>> {
        let roster = &self.0.roster;
        self.agreement().check_in_step()?;
        if roster.borrow().is_full() {
            self.agree(action, |_| Ok(()))?;
        }
        let (tag, serial) = roster.borrow().next()?;
        self.stock().age();
        let mut root = Root::new(self.links().stock(), tag);
        let (value, verdict) = round(root.is_some() == self.node().is_some()).inspect_err(|_| {
            let orphan = root.take_if(|_| self.agreement().is_broken());
            orphan.into_iter().for_each(|root| roster.borrow_mut().add_orphan(root));
        })?;
        self.0.uses_messages.set(self.0.uses_messages.get() || !verdict.has(Flag::HasRoot));
        let root = root.filter(|_| verdict.has(Flag::HasRoot));
        let port = Port { links: self.links().clone(), tag, serial, root, room: subject.room };
        let queue =
            Rc::new(RefCell::new(Queue::new(subject.kind, subject.describe, port, self.0.leftovers.take())));
        roster.borrow_mut().add(tag, queue.clone());
        Ok(Created { value, channel: Channel::of_object(self, queue), unanimous: verdict.votes() != 0 })
    }

    /// Takes over the queue of an object that is gone.
    pub(in crate::exchange) fn inherit(&self, queue: &RefCell<Queue>) {
        if !self.0.has_ended.get() && self.check_running().is_ok() {
            let mut queue = queue.borrow_mut();
            self.0.leftovers.replace(queue.close());
            queue.is_spent();
            self.0.roster.borrow_mut().note_closed(queue.lanes.port.tag);
        }
    }
}
