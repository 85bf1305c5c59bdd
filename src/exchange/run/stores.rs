//! Chooses how a long message is written into a mailbox.
//!
//! Between cores that share a cache, ordinary stores are twice as fast as streaming ones. Between sockets
//! or chiplets it is the other way round, since each line must first be fetched from the reader. Where
//! ranks run cannot be told in a virtual machine, and can change, so each lane measures both.

use std::time::Instant;

/// One in so many messages tries the slower way again. The first few alternate.
const TRIAL_PERIOD: u32 = 32;
const FIRST_TRIALS: u32 = 8;

/// Streaming must save this much, because the reader then has to fetch the message from memory.
const WORTH_STREAMING: f32 = 0.55;

pub struct Stores {
    /// Seconds per byte, with ordinary and with streaming stores.
    cost: [f32; 2],
    messages: u32,
}

impl Stores {
    /// Shorter messages always take ordinary stores.
    pub const SHORTEST: usize = 16 << 10;

    pub fn new() -> Self {
        Self { cost: [f32::INFINITY; 2], messages: 0 }
    }

    /// Calls `write`, telling it whether to stream its `len` bytes.
    #[inline(never)]
    pub fn write(&mut self, len: usize, write: impl FnOnce(bool)) {
        self.messages = self.messages.wrapping_add(1);
        let streaming = match self.messages {
            early @ ..=FIRST_TRIALS => early.is_multiple_of(2),
            later => (self.cost[1] < WORTH_STREAMING * self.cost[0]) != later.is_multiple_of(TRIAL_PERIOD),
        };
        let start = Instant::now();
        write(streaming);
        // The cost may fall at once but rises slowly, so that one interrupt does not change the choice.
        let cost = &mut self.cost[usize::from(streaming)];
        *cost = (start.elapsed().as_secs_f32() / len as f32).clamp(f32::MIN_POSITIVE, 1.25 * *cost);
    }
}
