//! An object's lanes to its neighbours.

use super::schedule::Path;
use crate::error::Result;
use crate::size;
use crate::transport::{Lane, Port};
use rustc_hash::FxHashMap;

pub struct Lanes {
    /// Schedules refer to them by position, so none is ever removed.
    pub open: Vec<Lane>,
    /// The ranks that may wait for this one, each with its lane once that is open.
    neighbours: FxHashMap<usize, Option<usize>>,
    is_closed: bool,
    /// It follows the lanes, whose mailboxes point into its root.
    pub port: Port,
}

impl Lanes {
    pub fn new(port: Port) -> Self {
        Self { open: Vec::new(), neighbours: FxHashMap::default(), is_closed: false, port }
    }

    pub fn own_rank(&self) -> usize {
        self.port.links.rank()
    }

    /// The path for arrays that cannot be copied directly.
    pub fn path_to(&self, rank: usize) -> Path {
        match rank == self.own_rank() {
            true => Path::Local,
            false if self.port.has_mailbox_for(rank) => Path::Mailbox,
            false => Path::Mpi,
        }
    }

    fn make_room(&mut self) -> Result<()> {
        let bytes = self.neighbours.len() * size_of::<[usize; 3]>();
        self.neighbours.try_reserve(1).map_err(|_| size::out_of_memory("the neighbours", bytes))
    }

    /// The position of the lane to another `rank`.
    #[inline]
    pub fn open(&mut self, rank: usize) -> Result<usize> {
        match self.neighbours.get(&rank) {
            Some(&Some(position)) => Ok(position),
            _ => self.add(rank),
        }
    }

    #[cold]
    fn add(&mut self, rank: usize) -> Result<usize> {
        self.make_room()?;
        size::push("the neighbours", &mut self.open, Lane::open(&self.port, rank)?)?;
        self.neighbours.insert(rank, Some(self.open.len() - 1));
        Ok(self.open.len() - 1)
    }

    /// `rank` will hear of the object's end, even if nothing is ever sent to it. On a node, all do.
    pub fn introduce(&mut self, rank: usize) {
        // Without room, it can only wait for its time-out.
        if self.path_to(rank) == Path::Mpi && self.make_room().is_ok() {
            self.neighbours.entry(rank).or_default();
        }
    }

    /// No further turn will begin. Neighbours that wait for one get an error.
    pub fn close(&mut self) {
        if !std::mem::replace(&mut self.is_closed, true) {
            let turns =
                |rank| self.neighbours.get(&rank).copied().flatten().map_or(0, |at| self.open[at].turns());
            self.port.close(self.neighbours.keys().copied(), turns);
        }
    }

    pub fn each(&mut self) -> impl Iterator<Item = &mut Lane> {
        self.open.iter_mut()
    }

    /// Hands all memory back to the context, once every rank is done with the object.
    pub fn retire(&mut self) {
        self.open.drain(..).for_each(Lane::retire);
        self.port.root.take().into_iter().for_each(|root| root.retire());
    }
}
