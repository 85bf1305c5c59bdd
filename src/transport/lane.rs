//! One object's share of a link. Both ends send one message in each turn, and read them in order.

use super::shared::{Arrival, Mailbox, Root};
use super::wire::{InPlace, Order, Wire};
use super::{Label, Links, Message, Remains};
use crate::error::Result;
use std::rc::Rc;

/// How long a message may be that arrives in one piece with its head. It must not depend on the call, and
/// must be the same at both ends of a lane.
pub enum Room {
    /// 16 KB.
    Usual,
    /// So many bytes for each rank.
    For(Box<dyn Fn(usize) -> usize>),
    /// The lengths were agreed when the object was created, so every receive can fit its message exactly.
    Agreed,
}

/// What all lanes of one object have in common.
pub struct Port {
    pub links: Rc<Links>,
    pub tag: u16,
    /// Tells the object from earlier ones that had its tag.
    pub serial: u64,
    pub root: Option<Root>,
    pub room: Room,
}

impl Port {
    pub fn has_mailbox_for(&self, rank: usize) -> bool {
        self.root.as_ref().is_some_and(|root| root.reaches(rank))
    }

    /// Tells the node's ranks and other `neighbours` that each gets no more messages than its `turns`.
    pub fn close(&self, neighbours: impl Iterator<Item = usize>, turns: impl Fn(usize) -> u64) {
        self.root.iter().for_each(|root| root.close(&turns));
        let (Some(comm), mut farewells) = (self.links.comm(), self.links.farewells.borrow_mut()) else {
            return;
        };
        for rank in neighbours.filter(|&rank| !self.has_mailbox_for(rank)) {
            farewells.bid(comm, rank, (self.tag, self.serial), turns(rank));
        }
    }
}

pub struct Lane {
    rank: usize,
    /// Both ends have one or lack it alike. It points into the port's root.
    mailbox: Option<Mailbox>,
    wire: Wire,
    /// How many turns have begun, and how many messages have been read.
    begun: u64,
    read: u64,
    begun_before_period: u64,
}

impl Lane {
    pub fn open(port: &Port, rank: usize) -> Result<Self> {
        let mailbox = port.root.as_ref().map(|root| root.mailbox(rank)).transpose()?.flatten();
        if mailbox.is_none() {
            port.links.farewells.borrow_mut().expect(rank, port.tag);
        }
        let wire = Wire::new(port.links.to(rank)?, port.tag, mailbox.is_none().then_some(&port.room));
        Ok(Self { rank, mailbox, wire, begun: 0, read: 0, begun_before_period: 0 })
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of the next turn.
    #[inline]
    pub fn turns(&self) -> u64 {
        self.begun
    }

    #[inline]
    pub fn mailbox(&self) -> Option<&Mailbox> {
        self.mailbox.as_ref()
    }

    #[inline]
    pub fn mailbox_mut(&mut self) -> Option<&mut Mailbox> {
        self.mailbox.as_mut()
    }

    /// Whether the next message from this side goes through shared memory.
    #[inline]
    pub fn sends_shared(&self) -> bool {
        self.mailbox.as_ref().is_some_and(Mailbox::sends)
    }

    /// Whether the prepared message may be sent shorter than its receiver expects.
    pub fn may_shorten(&self) -> bool {
        self.mailbox.is_some() || self.wire.may_shorten()
    }

    /// On a lane with a mailbox: where to write the next message. Nothing is lost if it is never sent.
    /// `is_whole` promises that nothing is written there once it has been sent.
    #[inline(always)]
    pub fn prepare_for_mailbox(&mut self, len: usize, is_whole: bool) -> Result<*mut u8> {
        match self.mailbox.as_mut().and_then(|mailbox| mailbox.prepare(len, is_whole)) {
            Some(place) => Ok(place),
            None => self.wire.prepare_overflow(Order { sends: len, ..Order::default() }),
        }
    }

    /// The same for a message that MPI takes from a device. The neighbour may not know of that device, so it is told as
    /// of an overflow, and all later messages from this side go by MPI too.
    #[cold]
    pub fn prepare_past_mailbox(&mut self, mut order: Order) -> Result<*mut u8> {
        self.mailbox.iter_mut().for_each(Mailbox::end_chain);
        order.is_blocking &= self.read == self.begun;
        self.wire.prepare_overflow(order)
    }

    /// The same on a lane without. It is null if the message goes from the order's source.
    #[inline(always)]
    pub fn prepare_for_mpi(&mut self, order: Order) -> Result<*mut u8> {
        self.wire.prepare(order)
    }

    /// Posts the receive of the prepared turn ahead of its send, if MPI is to have one.
    ///
    /// # Safety
    /// The order's target must stay valid for as long as its owner says.
    #[inline]
    pub unsafe fn post_receive(&mut self) -> Result<()> {
        self.wire.post_receive()
    }

    /// Begins a turn with the first `len` bytes of the prepared message, and returns its number.
    ///
    /// # Safety
    /// The order's source must stay valid for as long as its owner says.
    #[inline(always)]
    pub unsafe fn send(&mut self, len: usize, label: Label) -> Result<u64> {
        match &mut self.mailbox {
            Some(mailbox) if mailbox.sends() => mailbox.send(len, label),
            _ => self.wire.send(self.begun, len, label)?,
        }
        self.begun += 1;
        Ok(self.begun - 1)
    }

    /// Whether all messages before that of `turn` have been read.
    #[inline]
    pub fn is_due(&self, turn: u64) -> bool {
        turn == self.read
    }

    /// The message that is due, if it has arrived. It is the same until it has been read. If it comes past the
    /// mailbox, `target` may give the length that is expected, and a device's memory for it.
    #[inline(always)]
    pub fn receive(&mut self, target: impl FnOnce() -> Option<(usize, InPlace)>) -> Result<Option<Message>> {
        if let Some(mailbox) = &mut self.mailbox {
            match mailbox.receive()? {
                Arrival::Nothing => return Ok(None),
                Arrival::Message(message) => return Ok(Some(message)),
                Arrival::Ended => target().into_iter().for_each(|(len, target)| self.wire.aim(len, target)),
            }
        }
        self.wire.receive(self.read)
    }

    #[inline(always)]
    pub fn finish_reading(&mut self) {
        self.read += 1;
        if !self.mailbox.as_mut().is_some_and(Mailbox::finish_reading) {
            self.wire.finish_reading();
        }
    }

    /// Whether the message that is due will never come, because the other rank has closed its port.
    pub fn is_deserted(&self, port: &Port) -> bool {
        match &self.mailbox {
            Some(mailbox) => mailbox.rules_out(self.read),
            None => port.links.farewells.borrow().rules_out(self.rank, (port.tag, port.serial), self.read),
        }
    }

    /// Passes over the message that is due, which will never come.
    pub fn skip(&mut self) {
        self.wire.skip(self.read);
        self.read += 1;
    }

    /// Whether the sender need not wait any longer for its message of `turn`. It asks once that turn is read.
    #[inline]
    pub fn has_sent(&mut self, turn: u64) -> Result<bool> {
        self.wire.has_sent(turn)
    }

    /// Makes sure that MPI is done with memory that a blocked caller has lent.
    pub fn return_loans(&mut self) {
        self.wire.return_loans();
    }

    /// Gives back the memory that recent turns have not needed.
    pub fn end_period(&mut self) {
        let is_idle = std::mem::replace(&mut self.begun_before_period, self.begun) == self.begun;
        self.wire.end_period(is_idle);
        self.mailbox.iter_mut().for_each(|mailbox| mailbox.end_period(is_idle));
    }

    /// Hands all unused buffers back to the context, and tells whether MPI is done with the others.
    pub fn clear_out(&mut self) -> bool {
        self.mailbox.iter_mut().for_each(Mailbox::clear_out);
        self.wire.clear_out()
    }

    /// Hands everything back, once every rank is done with the object.
    pub fn retire(self) {
        self.mailbox.into_iter().for_each(Mailbox::retire);
    }

    /// The context ends.
    pub fn leave_to(&mut self, remains: &mut Remains) {
        self.wire.leave_to(remains);
    }

    pub fn staging_bytes(&self) -> usize {
        self.wire.staging_bytes() + self.mailbox.as_ref().map_or(0, Mailbox::staging_bytes)
    }
}
