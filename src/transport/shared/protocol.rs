//! Every word that two ranks use to synchronise, and the only code that touches those words.
//! All counters start at zero and only grow, so nothing is ever reset.

use super::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// What a sender says about a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Envelope {
    /// The cell that the following message will use.
    pub next: u64,
    pub len: u64,
    /// How many messages the sender has finished reading from the receiver, modulo 2^32.
    pub read: u32,
    /// A digest of the call, which both sides must have made alike.
    pub signature: u32,
}

/// The start of a cell. The payload follows in the same cache line.
#[derive(Default)]
#[repr(C)]
pub struct Header {
    /// One more than the message's number. Whatever a reused cell held before is smaller.
    stamp: AtomicU64,
    next: AtomicU64,
    len: AtomicU64,
    read_and_signature: AtomicU64,
}

impl Header {
    /// Hands over message `number`, with everything that was written before.
    #[inline]
    pub fn post(&self, number: u64, envelope: Envelope) {
        self.next.store(envelope.next, Relaxed);
        self.len.store(envelope.len, Relaxed);
        self.read_and_signature
            .store(u64::from(envelope.read) << 32 | u64::from(envelope.signature), Relaxed);
        self.stamp.store(number + 1, Release);
    }

    /// Message `number`, if it has been posted.
    #[inline]
    pub fn collect(&self, number: u64) -> Option<Envelope> {
        (self.stamp.load(Acquire) == number + 1).then(|| {
            let both = self.read_and_signature.load(Relaxed);
            let (next, len) = (self.next.load(Relaxed), self.len.load(Relaxed));
            Envelope { next, len, read: (both >> 32) as u32, signature: both as u32 }
        })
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

/// The direct copies in one direction. Either rank may do one; whoever claims it first does.
/// The word is twice the number of finished copies, plus one while a copy is being made.
#[derive(Default)]
#[repr(C)]
pub struct Job(AtomicU64);

impl Job {
    /// Runs `copy` as copy `number`, unless the other rank has claimed it. Tells whether it is finished.
    #[inline]
    pub fn attempt(&self, number: u64, copy: impl FnOnce()) -> bool {
        // Reading first keeps a waiting rank from taking the cache line from the one that works.
        let mut state = self.0.load(Acquire);
        if state == 2 * number {
            match self.0.compare_exchange(state, state + 1, Acquire, Acquire) {
                Ok(_) => {
                    copy();
                    self.0.store(state + 2, Release);
                    return true;
                }
                Err(now) => state = now,
            }
        }
        state >= 2 * number + 2
    }
}
