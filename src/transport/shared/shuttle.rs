//! Long messages that cross part by part, while their senders are blocked in a call.
//!
//! The first parts of two crossing messages are two slots. Each rank reads the other's part from a slot, and leaves
//! its own next part there. So both stay in the cache, and a line moves between the cores once for two copies.
//!
//! A message has room for all its bytes nonetheless. When no slot is coming, the sender *spills*: it writes the
//! remaining parts in their own places, which needs nothing of the receiver.

use super::protocol::Tally;
use std::ops::Range;

/// Some bytes of the neighbour's message are to be read at a place, and then some of this rank's written there.
pub struct Trade {
    pub place: *mut u8,
    pub takes: Range<usize>,
    pub leaves: Range<usize>,
}

/// A message in parts, of either rank.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    pub block: *mut u8,
    pub len: usize,
    /// The bytes of each part but the last.
    pub part: usize,
    pub tally: *const Tally,
}

impl Parts {
    pub fn count(self) -> usize {
        self.len.div_ceil(self.part)
    }

    fn bytes(self, number: usize) -> Range<usize> {
        number * self.part..self.len.min((number + 1) * self.part)
    }

    pub fn tally(&self) -> &Tally {
        // SAFETY: it lies in the message's cell, which is kept until the message has been read.
        unsafe { &*self.tally }
    }
}

/// This rank's side of one turn.
#[derive(Default)]
pub(super) struct Shuttle {
    /// The message that was sent last, if that is in parts, and how many of them are written.
    ours: Option<Parts>,
    written: usize,
    in_slots: usize,
    /// How many parts of the message that is due have been read.
    taken: usize,
}

impl Shuttle {
    /// The first part is written, and the message is about to be posted.
    pub fn start(&mut self, ours: Parts) {
        ours.tally().set(1, 1);
        (self.ours, self.written, self.in_slots) = (Some(ours), 1, 1);
    }

    /// Writes all remaining parts.
    pub fn spill(&mut self, mut trade: impl FnMut(Trade)) {
        let Some(ours) = self.ours else { return };
        while self.written < ours.count() {
            let leaves = ours.bytes(self.written);
            trade(Trade { place: ours.block.wrapping_add(leaves.start), takes: 0..0, leaves });
            self.written += 1;
            ours.tally().set(self.written, self.in_slots);
        }
    }

    /// Takes the parts that have arrived, and refills their slots. Tells whether all have been taken. Both messages
    /// must have parts of one length.
    pub fn run(&mut self, theirs: Parts, mut trade: impl FnMut(Trade)) -> bool {
        while self.taken < theirs.count() {
            let (number, (written, in_slots)) = (self.taken, theirs.tally().get());
            if number >= written {
                return false;
            }
            if number >= in_slots || (number + 1 == theirs.count() && self.has_more_than(number + 2)) {
                self.spill(&mut trade);
            }
            let place = match (number < in_slots, self.ours) {
                (true, Some(ours)) if number % 2 == 1 => ours.block,
                (true, _) => theirs.block,
                (false, _) => theirs.block.wrapping_add(theirs.bytes(number).start),
            };
            let ours = self.ours.filter(|ours| self.written < ours.count());
            trade(Trade {
                place,
                takes: theirs.bytes(number),
                leaves: ours.map_or(0..0, |ours| ours.bytes(self.written)),
            });
            self.taken += 1;
            if let Some(ours) = ours {
                (self.written, self.in_slots) = (self.written + 1, self.written + 1);
                ours.tally().set(self.written, self.in_slots);
            }
        }
        true
    }

    fn has_more_than(&self, parts: usize) -> bool {
        self.ours.is_some_and(|ours| ours.count() > parts)
    }

    /// A message has been read, or passed over. This rank's own of that turn is complete.
    #[inline]
    pub fn end_turn(&mut self) {
        (self.ours, self.taken) = (None, 0);
    }
}
