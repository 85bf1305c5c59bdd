//! An unbounded queue in each direction between two ranks of a node.
//!
//! Messages form a chain of cells in the sender's memory. Each names the cell of the next, so the
//! receiver always polls one known cache line, and the sender adds cells without asking. Each also says
//! how far its sender has read, which frees cells without further traffic. A sender that runs out of
//! shared memory ends the chain, and goes on with MPI messages.

use super::protocol::{Envelope, Header, Job, Notice, Offers};
use super::{prefetch, Address, Kind, Label, Memory, Message, Node, Stock};
use crate::error::Result;
use crate::reuse::Pool;
use std::collections::VecDeque;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

pub const CELL: usize = 128;

/// A longer payload has a block of its own, whose address takes its place in the cell.
const INLINE: usize = CELL - size_of::<Header>();

/// So much of a payload is fetched ahead of its use. The processor finds the rest by itself.
const PREFETCHED: usize = 2048;

/// In place of a cell's address: the rest comes by MPI.
const END_OF_CHAIN: Address = Address::MAX;

/// What a rank tells one neighbour about one object. It starts as zeros.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Entry {
    first_cell: Notice,
    /// How many of the neighbour's messages have been read, for when no message can say so.
    read: Notice,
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
}

impl Mailbox {
    /// # Safety
    /// This rank's entry for the neighbour, and the neighbour's for this rank, must outlast the mailbox.
    pub unsafe fn new(node: Arc<Node>, stock: Rc<Stock>, entries: [*const Entry; 2]) -> Self {
        let [mine, theirs] = entries.map(EntryRef);
        Self { node, stock, mine, theirs, outbox: Outbox::default(), inbox: Inbox::Unopened, read: 0 }
    }

    /// Where to write a message of `len` bytes, or `None` if it has to go by MPI.
    #[inline(always)]
    pub fn prepare(&mut self, len: usize) -> Option<*mut u8> {
        let place = if self.outbox.ended { None } else { self.reserve(len) };
        if place.is_none() {
            self.end_chain();
        }
        place
    }

    #[inline(always)]
    fn reserve(&mut self, len: usize) -> Option<*mut u8> {
        if self.outbox.spare.is_empty() {
            self.add_cell()?;
        }
        let out = &mut self.outbox;
        let slot = out.announced.as_mut()?;
        if slot.payload.is_some() {
            slot.payload.take().into_iter().for_each(|unsent| out.payloads.give(unsent));
        }
        if len <= INLINE {
            return Some(inline_payload(slot.cell.start()));
        }
        let payload = out.payloads.take(len).or_else(|size| self.stock.shared(size).ok_or(())).ok()?;
        Some(slot.payload.insert(payload).start())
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

    #[cold]
    fn end_chain(&mut self) {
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
        if let Some(payload) = &slot.payload {
            let place = inline_payload(slot.cell.start());
            // SAFETY: the cell has room for either, and the receiver does not look before the post.
            unsafe {
                match len {
                    ..=INLINE => place.copy_from_nonoverlapping(payload.start(), len),
                    _ => place.cast::<Address>().write(shared(payload)),
                }
            }
        }
        header(slot.cell.start()).post(out.sent, envelope);
        out.sent += 1;
        out.unread.push_back(slot);
    }

    /// Looks for the next message, which stays in place until [`Self::finish_reading`].
    #[inline(always)]
    pub fn receive(&mut self) -> Result<Arrival> {
        let cell = match self.inbox {
            Inbox::At(cell) => cell.as_ptr(),
            Inbox::Unopened => return self.open_inbox(self.theirs.get().first_cell.get()),
            Inbox::Unmapped(cell) => return self.open_inbox(cell),
            Inbox::Ended => {
                self.reclaim(self.theirs.get().read.get() as u32);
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
        self.node.locate(unsafe { inline_payload(cell).cast::<Address>().read() }).unwrap_or_default()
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
        let Envelope { next, read, .. } =
            header(cell.as_ptr()).collect(self.read).expect("a message is received before it is read");
        self.inbox =
            self.node.locate(next).ok().and_then(NonNull::new).map_or(Inbox::Unmapped(next), Inbox::At);
        self.read += 1;
        self.mine.get().read.set(self.read);
        self.reclaim(read);
        true
    }

    /// Takes back the messages that the neighbour has read. `read` may be older than what is known.
    #[inline(always)]
    fn reclaim(&mut self, read: u32) {
        let out = &mut self.outbox;
        let still_unread = (out.sent as u32).wrapping_sub(read) as usize;
        while out.unread.len() > still_unread {
            let Some(mut slot) = out.unread.pop_front() else { break };
            prefetch::for_writing(slot.cell.start(), CELL);
            if let Some(payload) = slot.payload.take() {
                prefetch::for_writing(payload.start(), payload.len().min(PREFETCHED));
                out.payloads.give(payload);
            }
            out.spare.push(slot);
        }
    }

    /// Frees what recent messages have not needed. On a mailbox in use, the messages themselves tell
    /// what has been read; asking too would make the number of buffers depend on timing.
    pub fn end_period(&mut self, is_idle: bool) {
        if is_idle {
            self.reclaim(self.theirs.get().read.get() as u32);
        }
        self.outbox.payloads.end_period();
    }

    /// Hands all that the neighbour has read back to the stock.
    pub fn clear_out(&mut self) {
        self.reclaim(self.theirs.get().read.get() as u32);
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
