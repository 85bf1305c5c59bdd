//! An exchange that has begun.

use super::Channel;
use crate::error::{Error, ErrorKind, Result};

/// An exchange in flight. It keeps its object's messages flowing, so the object may be dropped first.
/// Dropping it gives the exchange up: neighbours still get their data, and arrays that the caller
/// owns are not touched again.
#[must_use = "dropping a request gives its exchange up"]
pub struct Request {
    channel: Channel,
    number: u64,
    ended: bool,
    /// What to report once the exchange has ended.
    shortfall: Option<Error>,
}

impl Request {
    #[inline]
    pub(super) fn new(channel: Channel, number: u64) -> Self {
        Self { channel, number, ended: false, shortfall: None }
    }

    /// Makes the exchange end with `shortfall`, after it has done what it can.
    #[inline]
    pub(crate) fn ending_with(mut self, shortfall: Option<Error>) -> Self {
        self.shortfall = shortfall;
        self
    }

    #[inline]
    fn end(&mut self, outcome: Result<()>) -> Result<()> {
        if let Err(error) = outcome {
            if error.kind() == ErrorKind::Timeout {
                return Err(error);
            }
            self.shortfall = Some(error);
        }
        self.ended = true;
        self.shortfall.clone().map_or(Ok(()), Err)
    }

    /// Whether the exchange has ended. It never blocks.
    pub fn test(&mut self) -> Result<bool> {
        if self.ended {
            return self.end(Ok(())).map(|()| true);
        }
        match self.channel.test(self.number) {
            Ok(false) => Ok(false),
            outcome => self.end(outcome.map(drop)).map(|()| true),
        }
    }

    /// Waits for the end of the exchange. After a time-out it can be called again.
    #[inline]
    pub fn wait(&mut self) -> Result<()> {
        let outcome = if self.ended { Ok(()) } else { self.channel.wait(self.number) };
        self.end(outcome)
    }

    /// Runs `work`, then waits. Whatever happens, the exchange is over or given up on return.
    pub(crate) fn after<T>(mut self, work: impl FnOnce() -> T) -> Result<T> {
        let result = work();
        self.wait().map(|()| result)
    }

    /// The same for `work` that holds references to the caller's arrays. Nothing touches those while it runs: other
    /// ranks and MPI never get them from a begin, and halox stands still.
    pub(crate) fn after_undisturbed<T>(self, work: impl FnOnce() -> T) -> Result<T> {
        let channel = self.channel.clone();
        self.after(|| channel.standing_still(work))
    }
}

impl Drop for Request {
    #[inline]
    fn drop(&mut self) {
        if !self.ended {
            self.channel.give_up(self.number);
        }
    }
}
