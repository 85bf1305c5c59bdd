//! Collective creation: every rank succeeds, or every rank gets the same error.

use super::queue::Queue;
use super::{Channel, Context};
use crate::error::{error, Error, ErrorKind, Result};
use crate::transport::mpi::Fold;
use crate::transport::shared::{Root, TAGS};
use crate::transport::Route;
use std::cell::RefCell;
use std::fmt::{Display, Write};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

/// Lower tags serve the context itself.
const FIRST_OBJECT_TAG: u16 = 16;

/// The tags that no object has. They change in collective calls only, so all ranks have the same.
#[derive(Default)]
pub struct Tags {
    ever_used: u16,
    returned: Vec<u16>,
}

impl Tags {
    fn next(&self) -> Option<u16> {
        let fresh = Some(FIRST_OBJECT_TAG + self.ever_used).filter(|&tag| usize::from(tag) < TAGS);
        self.returned.last().copied().or(fresh)
    }

    fn take_next(&mut self) {
        if self.returned.pop().is_none() {
            self.ever_used += 1;
        }
    }
}

/// What a rank brings to a collective call.
pub struct Terms {
    /// A line for each value that must be the same everywhere.
    text: String,
    holds: bool,
}

impl Terms {
    /// All ranks must give the same `value`.
    pub fn same(&mut self, name: impl Display, value: impl Display) {
        let _ = writeln!(self.text, "{name}\t{}", value.to_string().escape_debug());
    }

    /// Votes on the call's one question, which is [`Created::unanimous`] if no rank votes against.
    pub fn vote(&mut self, yes: bool) {
        self.holds &= yes;
    }
}

/// The outcome of [`Context::create`].
pub struct Created<T> {
    pub value: T,
    pub channel: Channel,
    pub unanimous: bool,
}

const SUCCEEDED: i64 = 1;
const VOTED_YES: i64 = 2;
const HAS_ROOT: i64 = 4;

impl Context {
    /// Collective. Runs `local` on every rank, and fails everywhere if it fails anywhere or the terms differ.
    pub(crate) fn agree<T>(&self, action: &str, local: impl FnOnce(&mut Terms) -> Result<T>) -> Result<T> {
        self.vote(action, local).map(|(value, _)| value)
    }

    /// The same, and tells whether all ranks voted yes.
    pub(crate) fn vote<T>(
        &self,
        action: &str,
        local: impl FnOnce(&mut Terms) -> Result<T>,
    ) -> Result<(T, bool)> {
        self.settle(action, 0, local).map(|(value, flags)| (value, flags & VOTED_YES != 0))
    }

    /// Collective. Like [`Self::vote`], and opens a channel for a new object of this `kind`.
    pub(crate) fn create<T>(
        &self,
        kind: &'static str,
        local: impl FnOnce(&mut Terms) -> Result<T>,
    ) -> Result<Created<T>> {
        let (core, action) = (self.core(), format!("creating the {kind}"));
        if core.tags.borrow().next().is_none() {
            self.agree(&action, |_| Ok(()))?;
        }
        let most = TAGS - usize::from(FIRST_OBJECT_TAG);
        let tag = core
            .tags
            .borrow()
            .next()
            .ok_or_else(|| error!(State, "a context holds at most {most} objects"))?;
        core.tags.borrow_mut().take_next();
        let root = self.node().and_then(|node| Root::new(node, tag));
        let has_root = if root.is_some() == self.node().is_some() { HAS_ROOT } else { 0 };
        let (value, flags) = match self.settle(&action, has_root, local) {
            Ok(settled) => settled,
            Err(error) => {
                // After a time-out, a late rank may still succeed and look for the root.
                if let Some(root) = root.filter(|_| core.broken.get()) {
                    root.close();
                    core.orphans.borrow_mut().push(root);
                }
                core.tags.borrow_mut().returned.push(tag);
                return Err(error);
            }
        };

        let (split, root) = (self.settings().split_bytes, root.filter(|_| flags & HAS_ROOT != 0));
        let route = self.comm().map(|comm| Route {
            comm: comm.clone(),
            tag,
            split,
            root,
            announces: core.announces.get(),
        });
        let queue = Rc::new(RefCell::new(Queue::new(kind, self.rank(), tag, route)));
        core.queues.borrow_mut().push(queue.clone());
        Ok(Created { value, channel: Channel::new(self.clone(), queue), unanimous: flags & VOTED_YES != 0 })
    }

    /// One bitwise AND over all ranks answers everything: did all succeed, are the terms equal, and
    /// which destroyed objects are all ranks done with?
    fn settle<T>(
        &self,
        action: &str,
        flags: i64,
        local: impl FnOnce(&mut Terms) -> Result<T>,
    ) -> Result<(T, i64)> {
        self.check_running()?;
        let mut terms = Terms { text: String::new(), holds: true };
        terms.same("the call", action);
        let outcome = local(&mut terms);
        let mut hasher = DefaultHasher::new();
        terms.text.hash(&mut hasher);
        let digest = hasher.finish() as i64;

        let flags =
            flags | if outcome.is_ok() { SUCCEEDED } else { 0 } | if terms.holds { VOTED_YES } else { 0 };
        let mut words = vec![flags, digest, !digest];
        words.extend(self.core().queues.borrow().chunks(64).map(|queues| {
            queues.iter().rev().fold(0, |bits, queue| bits << 1 | i64::from(queue.borrow_mut().is_spent()))
        }));
        let words = self.fold(action, &words, Fold::And)?;
        self.retire(&words[3..]);

        if words[0] & SUCCEEDED == 0 {
            return Err(self.first_error(action, outcome.err())?);
        }
        if words[1] | words[2] != !0 {
            let first = self.tell_all(action, terms.text.clone().into_bytes(), 0)?;
            let difference = difference(&String::from_utf8_lossy(&first), &terms.text, self.rank());
            return Err(self.spread_first(action, difference)?);
        }
        outcome.map(|value| (value, words[0]))
    }

    fn retire(&self, spent_everywhere: &[i64]) {
        let mut position = 0;
        self.core().queues.borrow_mut().retain(|queue| {
            let spent = spent_everywhere[position / 64] >> (position % 64) & 1 == 1;
            position += 1;
            if spent {
                self.core().tags.borrow_mut().returned.push(queue.borrow().tag());
            }
            !spent
        });
    }

    /// Collective. The error of the lowest rank that has one.
    pub(crate) fn first_error(&self, action: &str, mine: Option<Error>) -> Result<Error> {
        let place =
            if self.size() > 1 { format!("{action}, on rank {}", self.rank()) } else { action.to_owned() };
        self.spread_first(action, mine.map(|error| error.about(place)))
    }

    fn spread_first(&self, action: &str, mine: Option<Error>) -> Result<Error> {
        let candidate = if mine.is_some() { self.rank() } else { self.size() - 1 };
        let first = self.fold(action, &[candidate as i64], Fold::Min)?[0] as usize;
        let mine =
            mine.unwrap_or_else(|| error!(Mismatch, "{action}: the ranks run different builds of halox"));
        let bytes =
            self.tell_all(action, [&[mine.kind() as u8], mine.message().as_bytes()].concat(), first)?;
        Ok(Error::new(ErrorKind::from_code(bytes[0]), String::from_utf8_lossy(&bytes[1..])))
    }

    /// Collective. Reduces `words` over all ranks, waiting politely.
    pub(crate) fn fold(&self, action: &str, words: &[i64], fold: Fold) -> Result<Vec<i64>> {
        let Some(comm) = self.comm().filter(|comm| comm.size() > 1) else { return Ok(words.to_vec()) };
        self.in_step(|| {
            let mut folding = comm.start_fold(words.repeat(2), fold)?;
            Ok(self.wait_for_all(comm, action, || folding.finished())?.split_off(words.len()))
        })
    }

    /// Collective. The `bytes` of `root`.
    pub(crate) fn tell_all(&self, action: &str, mut bytes: Vec<u8>, root: usize) -> Result<Vec<u8>> {
        let Some(comm) = self.comm() else { return Ok(bytes) };
        let len = if self.rank() == root { bytes.len() } else { 0 };
        bytes.resize(self.fold(action, &[len as i64], Fold::Sum)?[0] as usize, 0);
        self.in_step(|| {
            let mut sending = comm.start_broadcast(bytes, root)?;
            self.wait_for_all(comm, action, || sending.finished())
        })
    }
}

/// The first term in which this rank differs from rank 0.
fn difference(first: &str, mine: &str, rank: usize) -> Option<Error> {
    fn terms(text: &str) -> impl Iterator<Item = (&str, &str)> {
        text.lines().filter_map(|line| line.split_once('\t')).chain([("the rest", "absent")])
    }
    let ((name, expected), (_, found)) = terms(first).zip(terms(mine)).find(|(first, mine)| first != mine)?;
    let (_, action) = terms(first).next()?;
    Some(error!(
        Mismatch,
        "{action}: ranks disagree about {name}: {expected} on rank 0, {found} on rank {rank}"
    ))
}
