//! Who sends what. Plans are pure values, so those of all ranks can be checked in one process.

mod cuts;
pub mod factorize;
pub mod grid;
pub mod images;
pub mod jobs;
mod kept;
pub mod partition;
pub mod patches;
pub mod region;
pub mod routes;
mod selection;
pub mod tiles;

pub use kept::{Edition, KeptPlan};
pub use selection::{Block, Dim, Run, Selection};

use crate::error::Result;
use crate::size;
use images::Images;
use patches::{Extras, Patchwork};
use std::rc::Rc;

/// One rank's share of an exchange. It speaks of arrays by number, and counts positions in their elements.
/// Which arrays those are, and how large their elements, is given at each exchange.
#[derive(Debug, Default)]
pub struct Plan {
    /// In ascending order of rank. It may hold the rank itself. A rank has an entry for each pair of arrays,
    /// and those follow one another in its message. If A lists B, then B lists A, in the same order.
    pub peers: Vec<Peer>,
    /// Applied in order, once everything has arrived.
    pub fills: Vec<Fill>,
    /// Some of what goes to other ranks is what the rank has first sent to itself.
    pub relays: bool,
    /// Only if its entries are patches. Such a plan always runs forward.
    pub extras: Option<Box<Extras>>,
}

/// An entry of a plan: what passes between this rank and one other, for one pair of arrays.
#[derive(Debug, Default)]
pub struct Peer {
    pub rank: usize,
    /// The array that `send` selects from, and the one that `receive` does.
    pub arrays: [usize; 2],
    /// The elements that go to the peer, in message order.
    pub send: Selection,
    /// The elements that the peer's message fills.
    pub receive: Selection,
    /// The same transfers from array to array, where the peer's layout is known.
    pub direct: Option<Direct>,
    /// It takes the place of the four above.
    pub patches: Option<Box<Patchwork>>,
    pub images: Option<Box<Images>>,
}

/// Copies between the arrays of two ranks. One's `pull` is the other's `push`.
#[derive(Debug, Default)]
pub struct Direct {
    pub pull: Vec<Block>,
    pub push: Vec<Block>,
    /// How many contiguous pieces both lists hold together.
    pub rows: usize,
}

/// A local change to some elements.
#[derive(Debug)]
pub struct Fill {
    pub array: usize,
    pub cells: Selection,
    pub value: FillValue,
}

#[derive(Debug)]
pub enum FillValue {
    /// The bytes of one element, which all boxes of a wall share.
    Constant(Rc<Vec<u8>>),
    /// The present value with its sign changed.
    Negated,
}

impl Plan {
    pub fn of(peers: Vec<Peer>) -> Self {
        Self { peers, ..Self::default() }
    }

    /// The entry for `rank`, in a plan that has at most one for each.
    pub fn peer(&self, rank: usize) -> Option<&Peer> {
        self.peers.binary_search_by_key(&rank, |peer| peer.rank).ok().map(|at| &self.peers[at])
    }

    pub fn ranks(&self) -> impl Iterator<Item = usize> + '_ {
        self.peers.iter().map(|peer| peer.rank)
    }
}

impl Peer {
    /// An empty entry of a plan that sends from array 0 and receives in array 1.
    pub fn between_arrays(rank: usize) -> Self {
        Self { rank, arrays: [0, 1], ..Self::default() }
    }

    /// What leaves and what arrives, each with its array, when data flows with the plan or `backward`.
    #[inline]
    pub fn sides(&self, backward: bool) -> [(usize, &Selection); 2] {
        let [send, receive] = [(self.arrays[0], &self.send), (self.arrays[1], &self.receive)];
        if backward {
            [receive, send]
        } else {
            [send, receive]
        }
    }
}

/// The entry for the rank of `new` among `peers`, which ascend. If there is none, `new` becomes it.
fn entry_for(peers: &mut Vec<Peer>, new: Peer) -> Result<&mut Peer> {
    let at = peers.partition_point(|peer| peer.rank < new.rank);
    if peers.get(at).is_none_or(|peer| peer.rank != new.rank) {
        size::reserve("the neighbours", peers, 1)?;
        peers.insert(at, new);
    }
    Ok(&mut peers[at])
}
