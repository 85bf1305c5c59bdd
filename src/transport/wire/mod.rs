//! A lane's MPI messages.
//!
//! A receive must never meet a longer message, whatever call the other rank has made: Open MPI would write past
//! it, and MPICH 4.0 abort. So a message starts with a *head* on the object's tag, where every receive has the
//! same room. The head has the label and, if they fit, the bytes. Otherwise those follow as a [body](bodies).

mod bodies;
mod incoming;
mod outgoing;
mod site;

pub use bodies::Bodies;
pub use site::{InPlace, Owner, Site};

use super::link::Link;
use super::{Memory, Remains, Room};
use crate::error::Result;
use crate::reuse::{Buffer, Pool};
use bodies::Body;
use bytemuck::{Pod, Zeroable};
use incoming::{Incoming, Piece};
use outgoing::Outgoing;
use std::collections::VecDeque;
use std::rc::Rc;

/// Up to here, copying a message behind its head costs less than sending it in place as a further one.
pub const SHORT: usize = 4 << 10;

/// Every lane has so much room, for messages that are packed anyway.
const USUAL_ROOM: usize = 16 << 10;

/// A staging buffer starts with room for a head, which ends where the aligned bytes begin.
const PREFIX: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    signature: [u64; 2],
    len: usize,
    /// The length of the message that the sender expects in this turn.
    expects: usize,
    /// The number of the body's first piece in its class.
    first_piece: u64,
    /// The sender takes the pieces below this number of the body that it expects, without a further call.
    ready_for: u64,
    /// The length of the body's pieces.
    piece: u32,
    kind: u16,
    carriage: u16,
}

impl Head {
    fn body(&self) -> Body {
        Body::of(self.len, self.piece as usize)
    }
}

const HEAD: usize = size_of::<Head>();

/// How the bytes of a message travel.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Carriage {
    InHead,
    /// As a body on the object's tag, which only agreed lengths allow.
    AfterHead,
    /// As a body in its class.
    InClass,
}

/// One turn of a lane without a mailbox.
#[derive(Default)]
pub struct Order {
    pub sends: usize,
    pub receives: usize,
    pub source: Option<InPlace>,
    pub target: Option<InPlace>,
    /// Neither rank can use its arrays in place. Ranks that make the same call must agree on this.
    pub is_scattered: bool,
    /// The caller waits for the end of the turn, however long it takes.
    pub is_blocking: bool,
    /// It declines, so it must do without memory.
    pub declines: bool,
}

impl Order {
    /// If either side lies in stretches, both do.
    #[inline(always)]
    fn stretch(&self) -> Option<usize> {
        self.source.as_ref()?.site.stretch()
    }
}

/// A wire must not be dropped before it has been [cleared out](Self::clear_out) or [left](Self::leave_to).
pub struct Wire {
    link: Rc<Link>,
    tag: u16,
    /// The most bytes in a head.
    room: usize,
    lengths_are_agreed: bool,
    /// It carries all of its lane's messages, and not just those that overflow a mailbox.
    is_foreseen: bool,
    /// The turn that is about to begin.
    next_send: Option<Box<Outgoing>>,
    next_receive: Option<Box<Incoming>>,
    sends: VecDeque<Box<Outgoing>>,
    receives: VecDeque<Box<Incoming>>,
    /// These keep their buffers and lists, so that a turn only sets a few fields.
    spare_sends: Pool<Box<Outgoing>>,
    spare_receives: Pool<Box<Incoming>>,
}

fn head_in(buffer: &Memory) -> *mut Head {
    buffer.start().wrapping_add(PREFIX - HEAD).cast()
}

fn bytes_in(buffer: &Memory) -> *mut u8 {
    buffer.start().wrapping_add(PREFIX)
}

impl Wire {
    /// Without a `room`, it takes a mailbox's overflow.
    pub fn new(link: Rc<Link>, tag: u16, room: Option<&Room>) -> Self {
        let most = match room {
            None => 0,
            Some(Room::Usual) => USUAL_ROOM,
            Some(Room::For(bytes)) => bytes(link.rank).max(USUAL_ROOM),
            Some(Room::Agreed) => usize::MAX,
        };
        Self {
            room: most.min(link.split.saturating_sub(HEAD)),
            lengths_are_agreed: matches!(room, Some(Room::Agreed)),
            is_foreseen: room.is_some(),
            link,
            tag,
            next_send: None,
            next_receive: None,
            sends: VecDeque::new(),
            receives: VecDeque::new(),
            spare_sends: Pool::default(),
            spare_receives: Pool::default(),
        }
    }

    /// What both ranks expect of a message of `len` bytes.
    #[inline]
    fn carriage(&self, len: usize, is_scattered: bool) -> Carriage {
        let is_short = len <= SHORT && HEAD + len <= self.link.piece(len);
        match len <= self.room && (is_short || is_scattered) {
            true => Carriage::InHead,
            false if self.lengths_are_agreed => Carriage::AfterHead,
            false => Carriage::InClass,
        }
    }

    /// Finds all memory for a turn. Returns where to write its message, or null if that goes in place.
    #[inline(always)]
    pub fn prepare(&mut self, mut order: Order) -> Result<*mut u8> {
        // Only the oldest turn's head is looked at, so only then is a blocked caller sure to answer it.
        order.is_blocking &= self.receives.is_empty();
        if let Some(stretch) = order.stretch() {
            match order.is_blocking && !self.lengths_are_agreed && stretch <= self.link.split {
                true => order.is_scattered = false,
                false => (order.source, order.target) = (None, None),
            }
        }
        let ready_for = self.prepare_receive(&mut order)?;
        self.prepare_send(order, ready_for)
    }

    /// The same for a message that does not fit into the mailbox.
    #[cold]
    pub fn prepare_overflow(&mut self, order: Order) -> Result<*mut u8> {
        let ready_for = if order.is_blocking { u64::MAX } else { 0 };
        self.prepare_send(order, ready_for)
    }

    #[inline]
    fn take_back(&self, pieces: &mut Vec<Piece>) {
        while let Some(piece) = pieces.pop() {
            piece
                .buffer
                .into_iter()
                .for_each(|buffer| self.link.bodies.borrow_mut().buffers.idle.give(buffer));
        }
    }

    /// See [`super::Lane::return_loans`]. It follows a failure that is being reported already.
    pub fn return_loans(&mut self) {
        self.receives.iter_mut().for_each(|receive| receive.return_loan());
        self.sends.iter_mut().for_each(|send| send.return_loan());
    }

    pub fn end_period(&mut self, is_idle: bool) {
        self.collect_sends(if is_idle { 0 } else { outgoing::UNASKED });
        self.link.bodies.borrow_mut().collect_discarded();
        self.spare_sends.end_period();
        self.spare_receives.end_period();
        self.link.bodies.borrow_mut().buffers.age();
    }

    /// Hands all unused buffers back to the context, and tells whether MPI is done with the others.
    pub fn clear_out(&mut self) -> bool {
        self.collect_sends(0);
        (self.next_send, self.next_receive) = (None, None);
        let sends = self.spare_sends.drain().map(|send| send.buffer);
        let receives = self.spare_receives.drain().filter_map(|receive| receive.buffer);
        self.link
            .stock
            .take_back(sends.chain(receives).chain(self.link.bodies.borrow_mut().buffers.idle.drain()));
        self.sends.is_empty() && self.receives.is_empty()
    }

    pub fn leave_to(&mut self, remains: &mut Remains) {
        self.sends.drain(..).for_each(|send| send.leave_to(remains));
        self.receives.drain(..).for_each(|receive| receive.leave_to(remains));
    }

    pub fn staging_bytes(&self) -> usize {
        let in_use = self
            .sends
            .iter()
            .map(Buffer::bytes)
            .chain(self.receives.iter().map(|receive| receive.staging_bytes()));
        self.spare_sends.bytes() + self.spare_receives.bytes() + in_use.sum::<usize>()
    }
}
