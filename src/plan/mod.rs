//! Who sends what. Plans are pure values, so those of all ranks can be checked in one process.

mod cuts;
pub mod factorize;
pub mod grid;
pub mod image;
pub mod packed;
pub mod partition;
pub mod routes;
mod selection;

pub use selection::{Block, Dim, Run, Selection};

/// One rank's share of an exchange. Positions count elements, whose size is given at each exchange.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// In ascending order of rank. It may hold the rank itself. If A lists B, then B lists A.
    pub peers: Vec<Peer>,
    /// Applied to the target, in order, once everything has arrived.
    pub fills: Vec<Fill>,
    /// Some of what goes to other ranks is what the rank has first sent to itself.
    pub relays: bool,
}

/// What passes between this rank and one other.
#[derive(Clone, Debug, Default)]
pub struct Peer {
    pub rank: usize,
    /// The elements of the source array that go to the peer, in message order.
    pub send: Selection,
    /// The elements of the target array that the peer's message fills.
    pub receive: Selection,
    /// The same transfers from array to array, where the peer's layout is known.
    pub direct: Option<Direct>,
}

/// Copies between the arrays of two ranks. One's `pull` is the other's `push`.
#[derive(Clone, Debug, Default)]
pub struct Direct {
    pub pull: Vec<Block>,
    pub push: Vec<Block>,
    /// How many contiguous pieces both lists hold together.
    pub rows: usize,
}

/// A local change to some elements.
#[derive(Clone, Debug)]
pub struct Fill {
    pub cells: Selection,
    pub value: FillValue,
}

#[derive(Clone, Debug)]
pub enum FillValue {
    /// The bytes of one element.
    Constant(Vec<u8>),
    /// The present value with its sign changed.
    Negated,
}

impl Plan {
    /// The entry for `rank`, if there is one.
    pub fn peer(&self, rank: usize) -> Option<&Peer> {
        self.peers.binary_search_by_key(&rank, |peer| peer.rank).ok().map(|at| &self.peers[at])
    }
}
