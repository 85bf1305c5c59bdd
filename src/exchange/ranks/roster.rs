//! A context's objects and their tags. An object's tag and shared memory serve again only once every rank is
//! known to be done with it. Tags change in collective calls alone, so all ranks have the same.

use super::{Agreement, Ballot, Flag};
use crate::error::{error, Result};
use crate::exchange::queue::Queue;
use crate::size;
use crate::transport::mpi::Fold;
use crate::transport::shared::Root;
use crate::transport::tags::OBJECTS;
use std::cell::RefCell;
use std::hash::BuildHasher;
use std::rc::Rc;

/// Ranks that are done with different objects compare them one by one once one of them has so many more.
const BACKLOG: usize = 32;

#[derive(Default)]
pub struct Roster {
    /// By tag, for every tag that was ever used.
    queues: Vec<Option<Rc<RefCell<Queue>>>>,
    returned: Vec<u16>,
    /// How many objects there have been.
    created: u64,
    /// The objects that this rank has destroyed: those that still have messages, and the spent ones.
    closed: Vec<u16>,
    spent: Vec<u16>,
    /// How many were spent here but not everywhere, when they were last compared.
    spent_alone: usize,
    /// The roots of objects whose creation was given up, for which a late rank may still look.
    orphans: Vec<Root>,
}

impl Roster {
    fn place(&mut self, tag: u16) -> &mut Option<Rc<RefCell<Queue>>> {
        &mut self.queues[usize::from(tag - OBJECTS.start)]
    }

    pub fn is_full(&self) -> bool {
        self.returned.is_empty() && self.queues.len() == OBJECTS.len()
    }

    /// The tag and the serial number of the next object. Only all ranks together can lack a tag.
    pub fn next(&self) -> Result<(u16, u64)> {
        match self.returned.last() {
            None if self.is_full() => Err(error!(State, "a context holds at most {} objects", OBJECTS.len())),
            tag => Ok((tag.copied().unwrap_or(OBJECTS.start + self.queues.len() as u16), self.created + 1)),
        }
    }

    /// Makes room for one more object in every list, so that nothing can fail once it has been agreed.
    pub fn make_room(&mut self) -> Result<()> {
        let most = self.queues.len() + 1;
        size::reserve("the objects", &mut self.queues, 1)?;
        let mut lists = [&mut self.returned, &mut self.closed, &mut self.spent].into_iter();
        lists.try_for_each(|list| size::reserve("the objects", list, most - list.len()))
    }

    /// Adds the object that has the [next](Self::next) tag.
    pub fn add(&mut self, tag: u16, queue: Rc<RefCell<Queue>>) {
        match self.returned.iter().rposition(|&free| free == tag) {
            Some(at) => _ = self.returned.remove(at),
            None => self.queues.push(None),
        }
        *self.place(tag) = Some(queue);
        self.created += 1;
    }

    pub fn add_orphan(&mut self, root: Root) {
        root.close(|_| 0);
        self.orphans.push(root);
    }

    /// This rank has destroyed the object.
    pub fn note_closed(&mut self, tag: u16) {
        self.closed.push(tag);
    }

    pub fn queues(&self) -> impl Iterator<Item = &Rc<RefCell<Queue>>> {
        self.queues.iter().flatten()
    }

    /// What this rank is done with, added to its `ballot`.
    pub fn report(&mut self, ballot: Ballot) -> Ballot {
        let is_spent = |tag: &mut u16| {
            self.queues[usize::from(*tag - OBJECTS.start)]
                .as_ref()
                .is_some_and(|queue| queue.borrow_mut().is_spent())
        };
        self.spent.extend(self.closed.extract_if(.., is_spent));
        self.spent.sort_unstable();
        let digest =
            std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(&self.spent);
        let can_wait = self.spent.len() < self.spent_alone + BACKLOG && !self.is_full();
        ballot.with(Flag::Reports, true).with(Flag::CanWait, can_wait).with_rider(digest)
    }

    /// Collective. Retires the objects that all ranks are done with, given the `verdict` on their reports.
    pub fn retire(&mut self, verdict: Ballot, agreement: &Agreement, action: &str) -> Result<()> {
        let first = self.returned.len();
        if !verdict.has(Flag::Reports) || (!verdict.has_one_rider() && verdict.has(Flag::CanWait)) {
            return Ok(());
        } else if verdict.has_one_rider() {
            self.returned.append(&mut self.spent);
        } else {
            self.compare_one_by_one(agreement, action)?;
        }
        for at in first..self.returned.len() {
            self.place(self.returned[at])
                .take()
                .into_iter()
                .for_each(|queue| queue.borrow_mut().lanes.retire());
        }
        self.spent_alone = self.spent.len();
        Ok(())
    }

    #[cold]
    fn compare_one_by_one(&mut self, agreement: &Agreement, action: &str) -> Result<()> {
        let mut everywhere = [0i64; OBJECTS.end as usize / 64];
        self.spent.iter().for_each(|&tag| everywhere[usize::from(tag) / 64] |= 1 << (tag % 64));
        let used = (usize::from(OBJECTS.start) + self.queues.len()).div_ceil(64);
        agreement.fold(action, &mut everywhere[..used], Fold::And)?;
        let is_spent_everywhere = |tag: &mut u16| everywhere[usize::from(*tag) / 64] >> (*tag % 64) & 1 == 1;
        self.returned.extend(self.spent.extract_if(.., is_spent_everywhere));
        Ok(())
    }
}
