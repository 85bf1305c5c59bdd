//! Every word that two ranks use to synchronise, and the only code that touches those words.
//! All counters start at zero and only grow, so nothing is ever reset.

use super::{AtomicU64, Kind, Label};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

/// What a sender says about a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Envelope {
    /// The cell that the following message will use.
    pub next: u64,
    pub len: u64,
    /// How many messages the sender has finished reading from the receiver, modulo 2^32.
    pub read: u32,
    pub label: Label,
}

/// The start of a cell. The payload follows in the same cache line.
#[derive(Default)]
#[repr(C)]
pub struct Header {
    /// One more than the message's number. Whatever a reused cell held before is smaller.
    stamp: AtomicU64,
    next: AtomicU64,
    len: AtomicU64,
    read_and_kind: AtomicU64,
    signature: [AtomicU64; 2],
}

impl Header {
    /// Hands over message `number`, with everything that was written before.
    #[inline]
    pub fn post(&self, number: u64, envelope: Envelope) {
        self.next.store(envelope.next, Relaxed);
        self.len.store(envelope.len, Relaxed);
        self.read_and_kind.store(u64::from(envelope.read) << 32 | envelope.label.kind as u64, Relaxed);
        self.signature[0].store(envelope.label.signature[0], Relaxed);
        self.signature[1].store(envelope.label.signature[1], Relaxed);
        self.stamp.store(number + 1, Release);
    }

    /// Message `number`, if it has been posted.
    #[inline]
    pub fn collect(&self, number: u64) -> Option<Envelope> {
        (self.stamp.load(Acquire) == number + 1).then(|| {
            let both = self.read_and_kind.load(Relaxed);
            let (next, len) = (self.next.load(Relaxed), self.len.load(Relaxed));
            let signature = [self.signature[0].load(Relaxed), self.signature[1].load(Relaxed)];
            let label = Label { kind: Kind::from_code(both as u8), signature };
            Envelope { next, len, read: (both >> 32) as u32, label }
        })
    }

    /// Forgets what another mailbox has posted here. No other rank may know of the cell.
    pub fn wipe(&self) {
        self.stamp.store(0, Relaxed);
    }
}

/// A number that one rank writes and others read, with everything that was written or read before.
#[derive(Default)]
#[repr(C)]
pub struct Notice(AtomicU64);

impl Notice {
    #[inline]
    pub fn set(&self, value: u64) {
        self.0.store(value, Release);
    }

    #[inline]
    pub fn get(&self) -> u64 {
        self.0.load(Acquire)
    }
}

/// How far a message in parts has been written.
#[derive(Default)]
#[repr(C)]
pub struct Tally(AtomicU64);

impl Tally {
    /// Hands over the first `written` parts, of which the first `in_slots` lie in slots.
    #[inline]
    pub fn set(&self, written: usize, in_slots: usize) {
        self.0.store((in_slots as u64) << 32 | written as u64, Release);
    }

    /// Both numbers.
    #[inline]
    pub fn get(&self) -> (usize, usize) {
        let both = self.0.load(Acquire);
        (both as u32 as usize, (both >> 32) as usize)
    }
}

/// The direct copies in one direction. Either rank may do one; whoever claims it first does.
/// The word is twice the turns that are over, plus one while the next one's copy is being made.
#[derive(Default)]
#[repr(C)]
pub struct Job(AtomicU64);

impl Job {
    /// Runs `copy` as that of `turn`, unless the other rank has claimed it. Tells whether it is finished.
    /// The copies of earlier turns must be finished, or be left out by both ranks.
    #[inline]
    pub fn attempt(&self, turn: u64, copy: impl FnOnce()) -> bool {
        // Reading first keeps a waiting rank from taking the cache line from the one that works.
        let mut state = self.0.load(Acquire);
        if state <= 2 * turn {
            match self.0.compare_exchange(state, 2 * turn + 1, Acquire, Acquire) {
                Ok(_) => {
                    copy();
                    self.0.store(2 * turn + 2, Release);
                    return true;
                }
                Err(now) => state = now,
            }
        }
        state >= 2 * turn + 2
    }

    pub fn is_finished(&self, turn: u64) -> bool {
        self.0.load(Acquire) >= 2 * turn + 2
    }
}

/// One rank's offers of its arrays for direct copies, which it may withdraw until the other accepts.
/// It makes an offer only once the one before is settled.
#[derive(Default)]
#[repr(C)]
pub struct Offers {
    /// Four times the latest offer's turn, plus its state.
    latest: AtomicU64,
    /// From the first to past the last withdrawn turn that the other rank may not have read yet.
    withdrawn: [AtomicU64; 2],
}

const OPEN: u64 = 1;
const ACCEPTED: u64 = 2;
const WITHDRAWN: u64 = 3;

impl Offers {
    /// Precedes the message of `turn`.
    #[inline]
    pub fn make(&self, turn: u64) {
        self.latest.store(4 * turn + OPEN, Release);
    }

    /// Tells whether the other rank will keep away from the arrays. It has read `read` messages.
    pub fn withdraw(&self, turn: u64, read: u64) -> bool {
        let is_withdrawn =
            self.latest.compare_exchange(4 * turn + OPEN, 4 * turn + WITHDRAWN, AcqRel, Acquire).is_ok();
        if is_withdrawn {
            if read >= self.withdrawn[1].load(Relaxed) {
                self.withdrawn[0].store(turn, Release);
            }
            self.withdrawn[1].store(turn + 1, Release);
        }
        is_withdrawn
    }

    /// For the other rank, which must then attempt both copies at once. Tells whether the offer of `turn`
    /// stands, or has been carried out by its maker alone.
    #[inline]
    pub fn accept(&self, turn: u64) -> bool {
        match self.latest.compare_exchange(4 * turn + OPEN, 4 * turn + ACCEPTED, AcqRel, Acquire) {
            Ok(_) => true,
            Err(latest) if latest / 4 == turn => latest % 4 == ACCEPTED,
            Err(_) => turn >= self.withdrawn[1].load(Acquire) || turn < self.withdrawn[0].load(Acquire),
        }
    }
}
