//! An unbounded queue in each direction between two ranks of a node.
//!
//! Messages form a chain of cells in the sender's memory. Each names the cell of the next, so the
//! receiver always polls one known cache line, and the sender adds cells without asking. Each also says
//! how far its sender has read, which frees cells without further traffic. A sender that runs out of
//! shared memory ends the chain, and goes on with MPI messages.
//!
//! A long payload has a block of its own. Its reader borrows that block for its next message, because the lines
//! are in its cache by then. The owner gets it back by reading that message.

use super::protocol::{Envelope, Header, Job, Notice, Offers, Tally};
use super::shuttle::{Parts, Shuttle, Trade};
use super::{prefetch, Address, Kind, Label, Memory, Message, Node, Stock};
use crate::error::Result;
use crate::reuse::Pool;
use std::collections::VecDeque;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

pub const CELL: usize = 128;

/// The longest payload in a cell.
const INLINE: usize = CELL - size_of::<Header>();

/// What a cell holds in place of a longer one.
#[repr(C)]
struct Long {
    address: Address,
    /// How many bytes of the block its reader may borrow.
    room: usize,
    /// Only a message in parts has these two, which lie in the cell's second line.
    part: usize,
    tally: Tally,
}

/// A block of either rank's.
#[derive(Clone, Copy)]
struct Block {
    start: *mut u8,
    address: Address,
    room: usize,
}

/// So much of a payload is fetched ahead of its use. The processor finds the rest by itself.
const PREFETCHED: usize = 2048;

/// In place of a cell's address: the rest comes by MPI.
const END_OF_CHAIN: Address = Address::MAX;

/// What a rank tells one neighbour about one object. It starts as zeros.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Entry {
    first_cell: Notice,
    /// How many of the neighbour's messages are no longer needed, for when no message can say so.
    read: Notice,
    /// That holds only once the neighbour has read so many of this rank's, since they lie in its blocks.
    borrowed_until: Notice,
    /// The direct copies into this rank's arrays.
    job: Job,
    offers: Offers,
    /// Once nothing more will be sent: one more than the number of messages.
    closed: Notice,
}

impl Entry {
    pub fn close(&self, turns: u64) {
        self.closed.set(turns + 1);
    }
}

#[derive(Clone, Copy)]
struct EntryRef(*const Entry);

impl EntryRef {
    #[inline]
    fn get(&self) -> &Entry {
        // SAFETY: entries are atomics, and `Mailbox::new` was promised that they last.
        unsafe { &*self.0 }
    }
}

#[inline]
fn header<'a>(cell: *mut u8) -> &'a Header {
    // SAFETY: a cell starts with a header, which is all atomics, and is kept until it has been read.
    unsafe { &*cell.cast() }
}

#[inline]
fn inline_payload(cell: *mut u8) -> *mut u8 {
    cell.wrapping_add(size_of::<Header>())
}

#[inline]
fn long(cell: *mut u8) -> *mut Long {
    inline_payload(cell).cast()
}

/// A cell, and the block of its message if that is long.
struct Slot {
    cell: Memory,
    payload: Option<Memory>,
}

// Boxes keep the moves between the lists small.
#[allow(clippy::vec_box)]
#[derive(Default)]
struct Outbox {
    /// The cell that the receiver will look at next.
    announced: Option<Box<Slot>>,
    /// Where its payload is written, if that is long.
    prepared: Option<Block>,
    ended: bool,
    sent: u64,
    unread: VecDeque<Box<Slot>>,
    spare: Vec<Box<Slot>>,
    payloads: Pool<Memory>,
}

#[derive(Clone, Copy)]
enum Inbox {
    Unopened,
    /// The next cell, whose part of the file has yet to be mapped.
    Unmapped(Address),
    At(NonNull<u8>),
    Ended,
}

pub enum Arrival {
    Nothing,
    Message(Message),
    /// This and all later messages come by MPI.
    Ended,
}

pub struct Mailbox {
    node: Arc<Node>,
    stock: Rc<Stock>,
    mine: EntryRef,
    theirs: EntryRef,
    outbox: Outbox,
    inbox: Inbox,
    read: u64,
    /// The block of the message that was read last, until the next is sent.
    borrowed: Option<Block>,
    shuttle: Shuttle,
}

impl Mailbox {
    /// # Safety
    /// This rank's entry for the neighbour, and the neighbour's for this rank, must outlast the mailbox.
    pub unsafe fn new(node: Arc<Node>, stock: Rc<Stock>, entries: [*const Entry; 2]) -> Self {
        let [mine, theirs] = entries.map(EntryRef);
        let (outbox, shuttle) = Default::default();
        Self { node, stock, mine, theirs, outbox, inbox: Inbox::Unopened, read: 0, borrowed: None, shuttle }
    }

    /// Where to write a message of `len` bytes, or `None` if it has to go by MPI. `is_whole` promises that
    /// nothing is written there once it has been sent.
    #[inline(always)]
    pub fn prepare(&mut self, len: usize, is_whole: bool) -> Option<*mut u8> {
        let place = if self.outbox.ended { None } else { self.reserve(len, is_whole) };
        if place.is_none() {
            self.end_chain();
        }
        place
    }

    /// Finds the memory for such a message ahead of time, if there is enough.
    #[cold]
    pub fn expect(&mut self, len: usize, is_whole: bool) {
        if !self.outbox.ended {
            self.reserve(len, is_whole);
        }
    }

    #[inline(always)]
    fn reserve(&mut self, len: usize, may_borrow: bool) -> Option<*mut u8> {
        if self.outbox.spare.is_empty() {
            self.add_cell()?;
        }
        let out = &mut self.outbox;
        let slot = out.announced.as_mut()?;
        if slot.payload.is_some() {
            slot.payload.take().into_iter().for_each(|unsent| out.payloads.give(unsent));
        }
        if len <= INLINE {
            out.prepared = None;
            return Some(inline_payload(slot.cell.start()));
        }
        let block = match self.borrowed.filter(|block| may_borrow && len <= block.room) {
            Some(borrowed) => Block { room: 0, ..borrowed },
            None => {
                let own = out.payloads.take(len).or_else(|size| self.stock.shared(size).ok_or(())).ok()?;
                let own = slot.payload.insert(own);
                Block { start: own.start(), address: shared(own), room: own.len() }
            }
        };
        Some(out.prepared.insert(block).start)
    }

    #[cold]
    fn add_cell(&mut self) -> Option<()> {
        let cell = || self.stock.shared(CELL).inspect(|cell| header(cell.start()).wipe());
        let slot = || Some(Box::new(Slot { cell: cell()?, payload: None }));
        if self.outbox.announced.is_none() {
            self.mine.get().first_cell.set(shared(&self.outbox.announced.insert(slot()?).cell));
        }
        self.outbox.spare.push(slot()?);
        Some(())
    }

    /// All further messages from this side go by MPI.
    #[cold]
    pub fn end_chain(&mut self) {
        let out = &mut self.outbox;
        if std::mem::replace(&mut out.ended, true) {
            return;
        }
        let label = Label { kind: Kind::Data, signature: [0; 2] };
        let last = Envelope { next: END_OF_CHAIN, len: 0, read: 0, label };
        match &out.announced {
            Some(slot) => header(slot.cell.start()).post(out.sent, last),
            None => self.mine.get().first_cell.set(END_OF_CHAIN),
        }
        self.clear_out();
    }

    /// Whether messages from this side still go through the mailbox.
    #[inline]
    pub fn sends(&self) -> bool {
        !self.outbox.ended
    }

    /// Sends the first `len` bytes of the prepared message.
    #[inline(always)]
    pub fn send(&mut self, len: usize, label: Label) {
        let out = &mut self.outbox;
        let next = out.spare.pop().expect("a message is prepared before it is sent");
        let envelope = Envelope { next: shared(&next.cell), len: len as u64, read: self.read as u32, label };
        let slot = out.announced.replace(next).expect("prepared");
        let cell = slot.cell.start();
        if let Some(Block { start, address, room }) = out.prepared {
            // SAFETY: the cell has room for either, and the receiver does not look before the post.
            unsafe {
                match len {
                    ..=INLINE => inline_payload(cell).copy_from_nonoverlapping(start, len),
                    _ => ((*long(cell)).address, (*long(cell)).room) = (address, room),
                }
            }
        }
        header(cell).post(out.sent, envelope);
        out.sent += 1;
        out.unread.push_back(slot);
        if self.borrowed.is_some() {
            self.mine.get().borrowed_until.set(out.sent);
            self.return_borrowed();
        }
    }

    #[inline]
    fn return_borrowed(&mut self) {
        self.borrowed = None;
        self.mine.get().read.set(self.read);
    }

    /// Only the first `part` bytes of the prepared message are written, of `len`. It must be sent as
    /// [`Kind::Parts`], when all earlier turns have been read, and be completed before its own turn is.
    pub fn divide(&mut self, len: usize, part: usize) {
        let (block, slot) = self.outbox.prepared.zip(self.outbox.announced.as_ref()).expect("it is prepared");
        let long = long(slot.cell.start());
        // SAFETY: the cell has room, and the receiver does not look before the post.
        let tally = unsafe {
            (*long).part = part;
            (&raw mut (*long).tally).write(Tally::default());
            &raw const (*long).tally
        };
        self.shuttle.start(Parts { block: block.start, len, part, tally });
    }

    /// Completes this rank's message in parts, if there is one.
    pub fn spill(&mut self, trade: impl FnMut(Trade)) {
        self.shuttle.spill(trade);
    }

    /// The received message, which is in parts.
    fn parts(&self, message: Message) -> Parts {
        let Inbox::At(cell) = self.inbox else { unreachable!("only a mailbox delivers parts") };
        // SAFETY: the sender wrote both before its post.
        let (part, tally) = unsafe { ((*long(cell.as_ptr())).part, &raw const (*long(cell.as_ptr())).tally) };
        Parts { block: message.data.cast_mut(), len: message.len, part, tally }
    }

    /// The length of the received message's parts.
    pub fn part_of(&self, message: Message) -> usize {
        self.parts(message).part
    }

    /// Whether it has all been written. It is then like any other, unless [`Self::shuttle`] has been called.
    pub fn is_complete(&self, message: Message) -> bool {
        let parts = self.parts(message);
        parts.tally().get().0 == parts.count()
    }

    /// Reads those of its parts that have arrived, and writes this rank's, which must be as long. Tells whether
    /// both messages are through.
    pub fn shuttle(&mut self, message: Message, trade: impl FnMut(Trade)) -> bool {
        self.shuttle.run(self.parts(message), trade)
    }

    /// Looks for the next message, which stays in place until [`Self::finish_reading`].
    #[inline(always)]
    pub fn receive(&mut self) -> Result<Arrival> {
        let cell = match self.inbox {
            Inbox::At(cell) => cell.as_ptr(),
            Inbox::Unopened => return self.open_inbox(self.theirs.get().first_cell.get()),
            Inbox::Unmapped(cell) => return self.open_inbox(cell),
            Inbox::Ended => {
                self.reclaim_by_notice();
                return Ok(Arrival::Ended);
            }
        };
        prefetch::for_reading(cell, CELL);
        let Some(envelope) = header(cell).collect(self.read) else { return Ok(Arrival::Nothing) };
        if envelope.next == END_OF_CHAIN {
            self.inbox = Inbox::Ended;
            return Ok(Arrival::Ended);
        }
        let data = self.payload(cell, envelope);
        if self.outbox.sent > self.read + 1 {
            self.look_ahead(envelope.next);
        }
        Ok(Arrival::Message(Message { label: envelope.label, len: envelope.len as usize, data }))
    }

    /// Null if it cannot be mapped.
    #[inline(always)]
    fn payload(&self, cell: *mut u8, envelope: Envelope) -> *const u8 {
        if envelope.len as usize <= INLINE {
            return inline_payload(cell);
        }
        // SAFETY: the sender wrote the address before its post.
        self.node.locate(unsafe { (*long(cell)).address }).unwrap_or_default()
    }

    /// This side has sent further messages, so the other probably has too. Fetches the next one's payload
    /// and the cell after it while the present one is unpacked.
    fn look_ahead(&self, next: Address) {
        let Ok(cell) = self.node.locate(next) else { return };
        if let Some(envelope) = header(cell).collect(self.read + 1).filter(|next| next.next != END_OF_CHAIN) {
            prefetch::for_reading(self.node.locate(envelope.next).unwrap_or_default(), CELL);
            prefetch::for_reading(self.payload(cell, envelope), PREFETCHED.min(envelope.len as usize));
        }
    }

    #[cold]
    fn open_inbox(&mut self, cell: Address) -> Result<Arrival> {
        self.inbox = match cell {
            0 => return Ok(Arrival::Nothing),
            END_OF_CHAIN => Inbox::Ended,
            _ => NonNull::new(self.node.locate(cell)?).map_or(Inbox::Ended, Inbox::At),
        };
        self.receive()
    }

    /// Gives the received message back to its sender. Tells whether it came through the mailbox.
    #[inline(always)]
    pub fn finish_reading(&mut self) -> bool {
        let Inbox::At(cell) = self.inbox else { return false };
        let envelope @ Envelope { next, read, .. } =
            header(cell.as_ptr()).collect(self.read).expect("a message is received before it is read");
        self.inbox =
            self.node.locate(next).ok().and_then(NonNull::new).map_or(Inbox::Unmapped(next), Inbox::At);
        self.read += 1;
        self.shuttle.end_turn();
        self.borrowed = self.block_to_borrow(cell.as_ptr(), envelope);
        self.mine.get().read.set(self.read - u64::from(self.borrowed.is_some()));
        self.reclaim(read);
        true
    }

    #[inline(always)]
    fn block_to_borrow(&self, cell: *mut u8, envelope: Envelope) -> Option<Block> {
        if envelope.len as usize <= INLINE || envelope.label.kind != Kind::Data || self.outbox.ended {
            return None;
        }
        // SAFETY: the sender wrote both before its post.
        let (address, room) = unsafe { ((*long(cell)).address, (*long(cell)).room) };
        let start = Some(address).filter(|_| room > 0).and_then(|address| self.node.locate(address).ok())?;
        Some(Block { start, address, room })
    }

    fn reclaim_by_notice(&mut self) {
        let read = self.theirs.get().read.get();
        if self.theirs.get().borrowed_until.get() <= self.read {
            self.reclaim(read as u32);
        }
    }

    /// Takes back the messages that the neighbour has read. `read` may be older than what is known.
    #[inline(always)]
    fn reclaim(&mut self, read: u32) {
        let out = &mut self.outbox;
        let still_unread = (out.sent as u32).wrapping_sub(read) as usize;
        while out.unread.len() > still_unread {
            let Some(mut slot) = out.unread.pop_front() else { break };
            prefetch::for_writing(slot.cell.start(), CELL);
            slot.payload.take().into_iter().for_each(|payload| out.payloads.give(payload));
            out.spare.push(slot);
        }
    }

    /// Frees what recent messages have not needed. On a mailbox in use, the messages themselves tell
    /// what has been read; asking too would make the number of buffers depend on timing.
    pub fn end_period(&mut self, is_idle: bool) {
        if is_idle {
            self.return_borrowed();
            self.reclaim_by_notice();
        }
        self.outbox.payloads.end_period();
    }

    /// Hands all that the neighbour has read back to the stock.
    pub fn clear_out(&mut self) {
        self.return_borrowed();
        self.reclaim_by_notice();
        let out = &mut self.outbox;
        self.stock.take_back(out.payloads.drain().chain(out.spare.drain(..).map(|slot| slot.cell)));
    }

    /// Hands everything back, once both ranks are done with the object. The neighbour's entry may be gone.
    pub fn retire(self) {
        let Outbox { announced, unread, spare, mut payloads, .. } = self.outbox;
        let slots = announced.into_iter().chain(unread).chain(spare);
        self.stock.take_back(
            slots.flat_map(|slot| slot.payload.into_iter().chain([slot.cell])).chain(payloads.drain()),
        );
    }

    pub fn staging_bytes(&self) -> usize {
        let out = &self.outbox;
        let unread: usize = out.unread.iter().filter_map(|slot| slot.payload.as_ref()).map(Memory::len).sum();
        unread + out.payloads.bytes() + CELL * (out.unread.len() + out.spare.len())
    }

    /// Whether the neighbour has said that the message of `turn` will never come.
    pub fn rules_out(&self, turn: u64) -> bool {
        (1..=turn + 1).contains(&self.theirs.get().closed.get())
    }

    /// The message of `turn` will be an offer.
    #[inline]
    pub fn offer(&self, turn: u64) {
        self.mine.get().offers.make(turn);
    }

    /// Takes that offer back. If it is too late for that, the neighbour is about to finish both jobs.
    pub fn withdraw(&self, turn: u64) -> bool {
        self.mine.get().offers.withdraw(turn, self.theirs.get().read.get())
    }

    /// Accepts the neighbour's offer, unless that has been withdrawn. Both jobs must be attempted at once.
    #[inline]
    pub fn accept(&self, turn: u64) -> bool {
        self.theirs.get().offers.accept(turn)
    }

    /// The direct copies into this rank's arrays, and those into the neighbour's.
    #[inline]
    pub fn jobs(&self) -> [&Job; 2] {
        [&self.mine.get().job, &self.theirs.get().job]
    }

    /// Fetches the word that this rank will claim, while the neighbour's address is under way.
    #[inline]
    pub fn expect_copy(&self) {
        prefetch::for_writing(self.mine.0.cast(), 1);
    }

    pub fn node(&self) -> &Node {
        &self.node
    }
}

#[inline]
fn shared(memory: &Memory) -> Address {
    memory.address().expect("a mailbox holds shared memory only")
}
