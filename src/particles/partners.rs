//! A plan whose partners change each time, and which keeps their memory.

use crate::error::{Error, Result};
use crate::exchange::{Channel, Notes};
use crate::plan::{KeptPlan, Peer};
use crate::size;

const WHAT: &str = "the partners";

#[derive(Default)]
pub struct Partners {
    pub plan: KeptPlan,
    spare: Vec<Peer>,
}

impl Partners {
    pub fn clear(&mut self) -> Result<()> {
        let peers = &mut self.plan.edit().peers;
        size::reserve(WHAT, &mut self.spare, peers.len())?;
        // The same partners then get the same memory again.
        self.spare.extend(peers.drain(..).rev());
        Ok(())
    }

    /// The entry for `rank`, which is empty if it is new. It sends from array 0, and receives in array 1.
    pub fn entry(&mut self, rank: usize) -> Result<&mut Peer> {
        let peers = &mut self.plan.edit().peers;
        let at = if peers.last().is_none_or(|last| last.rank < rank) {
            peers.len()
        } else {
            peers.partition_point(|peer| peer.rank < rank)
        };
        if peers.get(at).is_none_or(|peer| peer.rank != rank) {
            size::reserve(WHAT, peers, 1)?;
            let mut peer = self.spare.pop().unwrap_or_else(|| Peer::between_arrays(rank));
            peer.rank = rank;
            peer.send.clear();
            peer.receive.clear();
            if let Some(images) = &mut peer.images {
                images.sources.clear();
                images.shifts.clear();
                images.distinct = 0;
            }
            peers.insert(at, peer);
        }
        Ok(&mut peers[at])
    }

    /// This rank cannot finish a plan that the others have, so they must not wait for it.
    #[cold]
    pub fn desert(&self, channel: &Channel, notes: Option<&Notes>, cause: &Error) {
        channel.introduce(
            notes.iter().flat_map(|notes| notes.values()).map(|note| note.0).chain(self.plan.ranks()),
        );
        channel.break_off(cause);
    }
}
