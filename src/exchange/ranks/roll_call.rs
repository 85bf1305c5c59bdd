//! Finds out which ranks have not come to a collective call, which MPI's reduction cannot tell.
//!
//! A rank that has waited half-way to a report or a time-out says so to the ranks around it, and those that
//! wait too pass it on. Whoever stays silent is missing. A call that ends in time sends nothing.

use crate::error::Result;
use crate::exchange::patience::{name_ranks, Patience};
use crate::transport::mpi::{Comm, Pending};
use crate::transport::{tags, Remains};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A rank speaks to this many on either side, so that a stall in a large job does not flood it.
const REACH: usize = 64;

/// Shorter waits do not listen. So the last rank to come does not answer ranks that are about to leave.
const LISTEN_AFTER: Duration = Duration::from_millis(100);

const LISTEN_PERIOD: u64 = 64;

#[derive(Default)]
pub struct RollCall {
    /// How many collective steps this rank has begun.
    step: u64,
    /// The latest step in which each rank has spoken.
    heard: BTreeMap<usize, u64>,
    /// This rank's messages that have not been taken yet, with their contents.
    sends: Vec<(Pending, Arc<[u8; 8]>)>,
}

impl RollCall {
    /// Polls politely until a step of a collective call has a result. Every rank must take the step.
    pub fn wait<T>(
        &mut self,
        (comm, patience): (&Comm, &Patience),
        action: &str,
        mut poll: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        self.step += 1;
        // A rank that is always last never waits long enough to listen.
        if self.step.is_multiple_of(LISTEN_PERIOD) {
            self.listen(comm)?;
        }
        let (limit, since, mut has_spoken) = (patience.first_limit(), Instant::now(), false);
        let poll_and_call = |roll: &mut Self, _| {
            if let Some(result) = poll()? {
                return Ok(Some(result));
            }
            // Not only between spins: they can take seconds if MPI yields in every poll.
            let waited = since.elapsed();
            let is_due = limit.is_some_and(|limit| waited >= limit / 2);
            if is_due || waited >= LISTEN_AFTER {
                roll.listen(comm)?;
                if !has_spoken && (is_due || roll.heard.values().any(|&step| step == roll.step)) {
                    has_spoken = true;
                    roll.speak(comm)?;
                }
            }
            Ok(None)
        };
        patience.wait(self, poll_and_call, |roll| roll.describe(comm, action))
    }

    pub fn leave_to(&mut self, remains: &mut Remains) {
        self.sends.drain(..).for_each(|(send, bytes)| remains.add_sends([send], bytes));
    }

    fn listen(&mut self, comm: &Comm) -> Result<()> {
        let mut bytes = [0; 8];
        while let Some((rank, _)) = comm.receive_any(tags::ROLL_CALL, &mut bytes)? {
            self.heard.insert(rank, u64::from_ne_bytes(bytes));
        }
        self.sends.retain_mut(|(send, _)| !send.is_done().unwrap_or(false));
        Ok(())
    }

    fn speak(&mut self, comm: &Comm) -> Result<()> {
        for rank in around(comm.rank(), comm.size()) {
            let bytes = Arc::new(self.step.to_ne_bytes());
            // SAFETY: the bytes are kept with the request, which outlasts the context if need be.
            let send = unsafe { comm.send_synchronously(&bytes[..], rank, tags::ROLL_CALL) }?;
            self.sends.push((send, bytes));
        }
        Ok(())
    }

    fn describe(&self, comm: &Comm, action: &str) -> String {
        let is_missing = |rank: &usize| self.heard.get(rank).is_none_or(|&step| step < self.step);
        let missing = name_ranks(around(comm.rank(), comm.size()).filter(is_missing));
        match (missing.is_empty(), comm.size() <= 2 * REACH + 1) {
            (false, true) => format!("{action} waits for {missing}"),
            (false, false) => format!("{action} waits for {missing}, and perhaps for ranks further off"),
            (true, true) => format!("{action} was called by every rank, but one has given up or stopped"),
            (true, false) => format!("{action} waits for a rank that is more than {REACH} ranks away"),
        }
    }
}

/// The other ranks within reach on a ring, in ascending order.
fn around(own: usize, size: usize) -> impl Iterator<Item = usize> {
    (0..size).filter(move |&rank| rank != own && rank.abs_diff(own).min(size - rank.abs_diff(own)) <= REACH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_jobs_are_covered_and_large_ones_cost_no_more() {
        assert_eq!(around(1, 4).collect::<Vec<_>>(), [0, 2, 3]);
        assert_eq!(around(0, 2 * REACH + 1).count(), 2 * REACH);
        let expected: Vec<_> = (0..REACH).chain(99_999 - REACH..99_999).collect();
        assert_eq!(around(99_999, 100_000).collect::<Vec<_>>(), expected);
    }
}
