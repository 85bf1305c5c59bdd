//! Collective calls: every rank succeeds, or every rank gets the same error.

use super::roll_call::RollCall;
use super::{Ballot, Flag, Terms};
use crate::error::{ensure, error, Error, ErrorKind, Result};
use crate::exchange::patience::Patience;
use crate::transport::mpi::{self, Comm, Fold};
use crate::transport::{Links, Remains};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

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

    /// Collective, for a context that cannot hold rounds yet. Runs `local`, and fails everywhere if it fails anywhere.
    pub(in crate::exchange) fn agree<T>(&self, action: &str, local: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = local();
        let mut succeeded = [outcome.is_ok().into()];
        self.fold(action, &mut succeeded, Fold::And)?;
        if succeeded == [0] {
            return Err(self.first_error(action, outcome.err())?);
        }
        outcome
    }

    /// Collective. Given the `verdict` of a round, it is this rank's `outcome` or the same error on all ranks.
    /// Details are fetched only on failure.
    #[inline]
    pub(in crate::exchange) fn conclude<T>(
        &self,
        action: &str,
        verdict: Ballot,
        outcome: Result<T>,
        terms: impl FnOnce() -> Terms,
    ) -> Result<T> {
        if !verdict.has(Flag::Succeeded) {
            return Err(self.first_error(action, outcome.err())?);
        }
        if !verdict.has_one_digest() {
            return Err(self.first_difference(action, &terms())?);
        }
        outcome
    }

    #[cold]
    fn first_difference(&self, action: &str, terms: &Terms) -> Result<Error> {
        let first = self.tell_all(action, terms.text().into(), 0)?;
        self.spread_first(action, terms.difference(&String::from_utf8_lossy(&first), self.links.rank()))
    }

    /// Collective. The error of the lowest rank that has one. A mismatch comes last, since it may only follow
    /// from another rank's failure.
    #[cold]
    fn first_error(&self, action: &str, mine: Option<Error>) -> Result<Error> {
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
