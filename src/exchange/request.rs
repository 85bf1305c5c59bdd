//! An exchange that has begun.

use super::Channel;
use crate::error::Result;

/// An exchange in flight. It keeps its object's messages flowing, so the object may be dropped first.
/// Dropping it gives the exchange up: neighbours still get their data, and the caller's arrays are not
/// touched again.
#[must_use = "dropping a request gives its exchange up"]
pub struct Request {
    channel: Channel,
    number: u64,
    ended: bool,
}

impl Request {
    #[inline]
    pub(super) fn new(channel: Channel, number: u64) -> Self {
        Self { channel, number, ended: false }
    }

    /// Whether the exchange has ended. It never blocks.
    pub fn test(&mut self) -> Result<bool> {
        self.channel.test(self.number).inspect(|&ended| self.ended = ended)
    }

    /// Waits for the end of the exchange. After a time-out it can be called again.
    #[inline]
    pub fn wait(&mut self) -> Result<()> {
        self.channel.wait(self.number).inspect(|()| self.ended = true)
    }

    /// Runs `work`, then waits. Whatever happens, the exchange is over or given up on return.
    pub(crate) fn after<T>(mut self, work: impl FnOnce() -> T) -> Result<T> {
        let result = work();
        self.wait().map(|()| result)
    }
}

impl Drop for Request {
    #[inline]
    fn drop(&mut self) {
        if !self.ended {
            self.channel.abandon(self.number);
        }
    }
}
