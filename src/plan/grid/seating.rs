//! Ranks that hold the tiles of a regular grid in an order of their own.

use crate::error::Result;
use crate::plan::Plan;
use crate::size;
use std::rc::Rc;

/// A seat is the rank that a tile would have in the grid's own order. Without a table, that is its rank.
#[derive(Clone, Debug, Default)]
pub struct Seating(Option<Rc<[Vec<u32>; 2]>>);

impl Seating {
    /// Given the rank on each seat.
    pub fn new(ranks: Vec<u32>) -> Result<Self> {
        let mut seats = size::filled("the tiles", 0, ranks.len())?;
        ranks.iter().enumerate().for_each(|(seat, &rank)| seats[rank as usize] = seat as u32);
        Ok(Self(Some(Rc::new([ranks, seats]))))
    }

    pub fn rank(&self, seat: usize) -> usize {
        self.0.as_ref().map_or(seat, |tables| tables[0][seat] as usize)
    }

    pub fn seat(&self, rank: usize) -> usize {
        self.0.as_ref().map_or(rank, |tables| tables[1][rank] as usize)
    }

    /// Puts ranks in the place of seats, in a plan that has one entry for each.
    pub fn apply(&self, mut plan: Plan) -> Plan {
        if self.0.is_some() {
            plan.peers.iter_mut().for_each(|peer| peer.rank = self.rank(peer.rank));
            plan.peers.sort_unstable_by_key(|peer| peer.rank);
        }
        plan
    }
}
