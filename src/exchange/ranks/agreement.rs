//! Collective calls: every rank succeeds, or every rank gets the same error.

use super::roll_call::RollCall;
use super::Terms;
use crate::error::{ensure, error, Error, ErrorKind, Result};
use crate::exchange::patience::Patience;
use crate::transport::mpi::{self, Comm, Fold};
use crate::transport::{Links, Remains};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const SUCCEEDED: i64 = 1;
const VOTED_YES: i64 = 2;

/// Words are reduced so many at a time, so that no list needs memory to be reduced.
const MOST_WORDS: usize = 512;

/// A context's collective steps. They wait politely, time out, and name the ranks that are missing.
pub struct Agreement {
    pub(in crate::exchange) links: Rc<Links>,
    pub(in crate::exchange) patience: Patience,
    roll_call: RefCell<RollCall>,
    /// A collective call has failed half-way, so the ranks are out of step.
    is_broken: Cell<bool>,
}

/// What [`Agreement::settle`] has found.
pub struct Settled<T, const N: usize> {
    /// The same error on all ranks, or each one's value and whether all voted yes.
    pub outcome: Result<(T, bool)>,
    /// The bitwise AND of the riders of all ranks.
    pub riders: [i64; N],
}

impl Agreement {
    pub(in crate::exchange) fn new(links: Rc<Links>, patience: Patience) -> Self {
        Self { links, patience, roll_call: RefCell::default(), is_broken: Cell::new(false) }
    }

    pub fn is_broken(&self) -> bool {
        self.is_broken.get()
    }

    /// Fails if collective calls are no longer possible.
    pub fn check_in_step(&self) -> Result<()> {
        ensure!(
            !self.is_broken(),
            State,
            "an earlier collective call failed half-way; the context can only be destroyed"
        );
        self.links.comm().map_or(Ok(()), |_| mpi::check_not_ended())
    }

    /// Runs one step of a collective call. If it fails, the other ranks may have gone on.
    pub fn in_step<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check_in_step()?;
        step().inspect_err(|_| self.is_broken.set(true))
    }

    /// Passes on the outcome of an exchange within a collective call. After a time-out the ranks are out of
    /// step, and that is the outer error. Any other is left for the call's next agreement.
    pub fn unless_timed_out<T>(&self, outcome: Result<T>) -> Result<Result<T>> {
        match outcome {
            Err(error) if error.kind() == ErrorKind::Timeout => self.in_step(|| Err(error)),
            other => Ok(other),
        }
    }

    /// The communicator, if there are other ranks.
    pub(super) fn others(&self) -> Option<&Comm> {
        self.links.comm().map(|comm| &**comm).filter(|comm| comm.size() > 1)
    }

    /// Polls until a step has a result. Every rank must take the step.
    pub(super) fn wait_for_all<T>(
        &self,
        comm: &Comm,
        action: &str,
        poll: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        self.roll_call.borrow_mut().wait((comm, &self.patience), action, poll)
    }

    /// Collective. Runs `local`. One bitwise AND over all ranks then tells whether all succeeded with the same
    /// terms, and takes the `riders` along. Details are fetched only on failure.
    pub(in crate::exchange) fn settle<T, const N: usize>(
        &self,
        action: &str,
        local: impl FnOnce(&mut Terms) -> Result<T>,
        riders: impl FnOnce() -> [i64; N],
    ) -> Result<Settled<T, N>> {
        self.check_in_step()?;
        let mut terms = Terms::for_call(action);
        let outcome = local(&mut terms);
        let flags =
            if outcome.is_ok() { SUCCEEDED } else { 0 } | if terms.has_voted_yes() { VOTED_YES } else { 0 };
        // Ranks that are in different calls must still reduce as many words.
        let mut words = [flags, terms.digest(), !terms.digest(), 0, 0, 0];
        words[3..][..N].copy_from_slice(&riders());
        self.fold(action, &mut words, Fold::And)?;

        let outcome = if words[0] & SUCCEEDED == 0 {
            Err(self.first_error(action, outcome.err())?)
        } else if words[1] | words[2] != !0 {
            let first = self.tell_all(action, terms.text().into(), 0)?;
            Err(self.spread_first(
                action,
                terms.difference(&String::from_utf8_lossy(&first), self.links.rank()),
            )?)
        } else {
            outcome.map(|value| (value, words[0] & VOTED_YES != 0))
        };
        Ok(Settled { outcome, riders: std::array::from_fn(|at| words[3 + at]) })
    }

    /// Collective. The same without riders.
    pub(in crate::exchange) fn agree<T>(
        &self,
        action: &str,
        local: impl FnOnce(&mut Terms) -> Result<T>,
    ) -> Result<T> {
        self.settle(action, local, || [])?.outcome.map(|(value, _)| value)
    }

    /// Collective. The error of the lowest rank that has one. A mismatch comes last, since it may only follow
    /// from another rank's failure.
    pub(super) fn first_error(&self, action: &str, mine: Option<Error>) -> Result<Error> {
        let place = match self.others() {
            Some(comm) => format!("{action}, on rank {}", comm.rank()),
            None => action.to_owned(),
        };
        self.spread_first(action, mine.map(|error| error.about(place)))
    }

    fn spread_first(&self, action: &str, mine: Option<Error>) -> Result<Error> {
        let (rank, size) = (self.links.rank(), self.links.size());
        let precedence = mine.as_ref().map_or(2, |error| usize::from(error.kind() == ErrorKind::Mismatch));
        let mut first = [(precedence * size + rank) as i64];
        self.fold(action, &mut first, Fold::Min)?;
        let mine =
            mine.unwrap_or_else(|| error!(Mismatch, "{action}: the ranks run different builds of halox"));
        let bytes = self.tell_all(
            action,
            [&[mine.kind() as u8], mine.message().as_bytes()].concat(),
            first[0] as usize % size,
        )?;
        Ok(Error::new(ErrorKind::from_code(bytes[0]), String::from_utf8_lossy(&bytes[1..])))
    }

    /// Collective. Reduces `words` over all ranks.
    pub fn fold(&self, action: &str, words: &mut [i64], fold: Fold) -> Result<()> {
        let Some(comm) = self.others() else { return Ok(()) };
        self.in_step(|| {
            let mut both = Vec::new();
            words.chunks_mut(MOST_WORDS).try_for_each(|words| {
                both.clear();
                both.extend(words.iter().chain(&*words));
                let mut folding = comm.start_fold(std::mem::take(&mut both), fold)?;
                both = self.wait_for_all(comm, action, || folding.finished())?;
                words.copy_from_slice(&both[words.len()..]);
                Ok(())
            })
        })
    }

    /// Collective. The short text or path that `root` has in `bytes`.
    pub fn tell_all(&self, action: &str, mut bytes: Vec<u8>, root: usize) -> Result<Vec<u8>> {
        let Some(comm) = self.others() else { return Ok(bytes) };
        let mut len = [if comm.rank() == root { bytes.len() as i64 } else { 0 }];
        self.fold(action, &mut len, Fold::Sum)?;
        bytes.resize(len[0] as usize, 0);
        self.in_step(|| {
            let mut sending = comm.start_broadcast(bytes, root)?;
            self.wait_for_all(comm, action, || sending.finished())
        })
    }

    /// The context ends.
    pub(in crate::exchange) fn leave_to(&self, remains: &mut Remains) {
        self.roll_call.borrow_mut().leave_to(remains);
        if self.is_broken() {
            remains.keep_communicator();
        }
    }
}
