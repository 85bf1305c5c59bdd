//! Plans for datums that each have a destination. They are rebuilt every time step, in place, with no
//! work or memory for the ranks that are not involved.

use super::{KeptPlan, Peer, Plan, Selection};
use crate::error::{ensure, error, Result};
use crate::reuse::{Clock, Demand};
use crate::size;
use rustc_hash::FxHashMap;

/// The destination of a datum that goes nowhere, where that is allowed.
pub const DROP: i32 = -1;

const PARTNERS: &str = "the partners";

/// A plan under construction or complete. The rank's own datums arrive first, then those of each other
/// rank in ascending order, all in the order that they were sent.
#[derive(Default)]
pub struct Routes {
    plan: KeptPlan,
    /// Where each rank is in the plan, and in front of that a table by the low bits of the rank.
    positions: FxHashMap<usize, usize>,
    recent: Vec<(i32, u32)>,
    /// Entries that have left the plan, kept for their memory.
    spare: Vec<Peer>,
    clock: Clock,
    demand: Demand,
    pub sent: usize,
    pub received: usize,
}

const RECENT: usize = 256;
const NOBODY: (i32, u32) = (i32::MIN, u32::MAX);

impl Routes {
    pub fn plan(&self) -> &KeptPlan {
        &self.plan
    }

    /// The entries of a plan that no exchange in flight has.
    pub fn peers_mut(&mut self) -> &mut Vec<Peer> {
        &mut self.plan.edit().peers
    }

    /// Starts a plan for `sent` datums. An exchange in flight keeps the one that it began with.
    pub fn start(&mut self, sent: usize) {
        let peers = &mut self.plan.edit().peers;
        if peers.len() != self.positions.len() {
            self.positions.clear();
            self.recent.clear();
        }
        // A list's capacity can be twice its length.
        peers.iter().for_each(|peer| self.demand.note(2 * peer.send.bytes()));
        if self.clock.ends_period() {
            self.demand.end_period();
            self.spare.truncate(RECENT);
            let keep = self.demand.worth_keeping();
            peers.iter_mut().chain(&mut self.spare).for_each(|peer| peer.send.clear_to(keep));
        }
        for peer in peers {
            peer.send.clear();
            peer.receive.clear();
        }
        (self.sent, self.received) = (sent, 0);
    }

    /// The entry for `rank`, which is added if need be.
    #[inline]
    pub fn peer(&mut self, rank: usize) -> Result<&mut Peer> {
        let peers = &mut self.plan.edit().peers;
        let position = Self::position(&mut self.positions, &mut self.spare, peers, rank)?;
        Ok(&mut peers[position])
    }

    #[inline]
    fn position(
        positions: &mut FxHashMap<usize, usize>,
        spare: &mut Vec<Peer>,
        peers: &mut Vec<Peer>,
        rank: usize,
    ) -> Result<usize> {
        match positions.get(&rank) {
            Some(&position) => Ok(position),
            None => Self::add(positions, spare, peers, rank),
        }
    }

    #[inline(never)]
    fn add(
        positions: &mut FxHashMap<usize, usize>,
        spare: &mut Vec<Peer>,
        peers: &mut Vec<Peer>,
        rank: usize,
    ) -> Result<usize> {
        positions.try_reserve(1).map_err(|_| size::out_of_memory(PARTNERS, size_of_val(&peers[..])))?;
        size::push(PARTNERS, peers, Peer { rank, ..spare.pop().unwrap_or(Peer::between_arrays(rank)) })?;
        positions.insert(rank, peers.len() - 1);
        Ok(peers.len() - 1)
    }

    /// Starts a plan that sends datum i to `destinations[i]`, which is below `ranks`.
    pub fn sort_out(&mut self, destinations: &[i32], ranks: usize, may_drop: bool) -> Result<()> {
        self.start(destinations.len());
        let checked = |at: usize| match destinations[at] {
            DROP if may_drop => Ok(None),
            rank if (rank as usize) < ranks => Ok(Some(rank as usize)),
            rank => {
                Err(error!(Argument, "the destination of datum {at} is {rank}, expected 0 to {}", ranks - 1))
            }
        };
        if !is_scattered(destinations) {
            let mut start = 0;
            while start < destinations.len() {
                let len = run_length(&destinations[start..]);
                if let Some(rank) = checked(start)? {
                    self.peer(rank)?.send.push_run(start, len)?;
                }
                start += len;
            }
            return Ok(());
        }
        let missing = RECENT - self.recent.len();
        size::reserve(PARTNERS, &mut self.recent, missing)?;
        self.recent.resize(RECENT, NOBODY);
        let peers = &mut self.plan.edit().peers;
        for (at, &destination) in destinations.iter().enumerate() {
            let recent = &mut self.recent[destination as usize % RECENT];
            if recent.0 != destination || destination < 0 {
                let Some(rank) = checked(at)? else { continue };
                *recent =
                    (destination, Self::position(&mut self.positions, &mut self.spare, peers, rank)? as u32);
            }
            peers[recent.1 as usize].send.push_index(at as u32)?;
        }
        Ok(())
    }

    /// Starts a plan for datums that lie in order of destination, `counts[rank]` for each rank.
    pub fn group(&mut self, counts: impl Iterator<Item = Result<usize>>, total: usize) -> Result<()> {
        self.start(total);
        let mut start = 0usize;
        for (rank, count) in counts.enumerate() {
            let count = count?;
            if count > 0 && start.saturating_add(count) <= total {
                self.peer(rank)?.send.push_run(start, count)?;
            }
            start = start.saturating_add(count);
        }
        ensure!(start == total, Argument, "the counts add up to {start}, expected {total}");
        Ok(())
    }

    /// Puts the entries in order of rank.
    pub fn order(&mut self) {
        if !self.plan.peers.is_sorted_by_key(|peer| peer.rank) {
            self.peers_mut().sort_unstable_by_key(|peer| peer.rank);
            self.renumber();
        }
    }

    /// Completes the plan, given how many datums come from each other rank, in ascending order.
    pub fn finish(&mut self, own_rank: usize, senders: impl Iterator<Item = (usize, usize)>) -> Result<()> {
        let own = self.plan.peer(own_rank).map(|peer| (own_rank, peer.send.len()));
        for (rank, count) in own.into_iter().chain(senders).filter(|(_, count)| *count > 0) {
            let start = self.received;
            self.peer(rank)?.receive.push_run(start, count)?;
            self.received += count;
        }
        let is_idle = |peer: &Peer| peer.send.is_empty() && peer.receive.is_empty();
        if self.plan.peers.iter().any(is_idle) {
            for idle in self.plan.edit().peers.extract_if(.., |peer| is_idle(peer)) {
                // Without room it is simply freed.
                let _ = size::push(PARTNERS, &mut self.spare, idle);
            }
            self.renumber();
        }
        self.order();
        Ok(())
    }

    fn renumber(&mut self) {
        self.positions.clear();
        self.positions.extend(self.plan.peers.iter().enumerate().map(|(at, peer)| (peer.rank, at)));
        self.recent.clear();
    }

    /// The same routes in bytes, for datums of the given sizes that lie end to end.
    pub fn in_bytes(&self, sent: &[usize], received: &[usize]) -> Result<Plan> {
        let starts = |sizes: &[usize]| {
            let mut starts = size::filled("the datums' positions", 0, sizes.len() + 1)?;
            sizes.iter().enumerate().for_each(|(at, size)| starts[at + 1] = starts[at] + size);
            Ok(starts)
        };
        let (sent, received) = (starts(sent)?, starts(received)?);
        let widen = |datums: &Selection, starts: &[usize]| {
            let mut bytes = Selection::default();
            datums.each_run().try_for_each(|run| {
                bytes.push_run(starts[run.start], starts[run.range().end] - starts[run.start])
            })?;
            Ok(bytes)
        };
        let widen = |peer: &Peer| {
            Ok(Peer {
                send: widen(&peer.send, &sent)?,
                receive: widen(&peer.receive, &received)?,
                ..Peer::between_arrays(peer.rank)
            })
        };
        size::try_collect(PARTNERS, self.plan.peers.iter().map(widen)).map(Plan::of)
    }
}

/// Whether destinations change too often for runs to pay. A few stretches are enough to tell.
fn is_scattered(destinations: &[i32]) -> bool {
    const STRETCH: usize = 64;
    let stretches = destinations.chunks(STRETCH).step_by(1 + destinations.len() / (8 * STRETCH));
    let (len, changes) = stretches.fold((0, 0), |(len, changes), stretch| {
        let here: u32 = stretch.iter().zip(&stretch[1..]).map(|(one, next)| u32::from(one != next)).sum();
        (len + stretch.len(), changes + here as usize)
    });
    Selection::prefers_indexes(len, changes + 1, destinations.len())
}

/// How many destinations equal the first.
fn run_length(destinations: &[i32]) -> usize {
    let (first, (stretches, _)) = (destinations[0], destinations.as_chunks::<32>());
    // Without an early exit inside a stretch, the comparison is vectorised.
    let uniform =
        |stretch: &&[i32; 32]| stretch.iter().fold(0, |differences, rank| differences | (rank ^ first)) == 0;
    let whole = 32 * stretches.iter().take_while(uniform).count();
    whole + destinations[whole..].iter().take_while(|&&rank| rank == first).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Run;

    #[test]
    fn replanning_in_place_follows_the_model() {
        let mut random = fastrand::Rng::with_seed(9);
        let (mut routes, me) = (Routes::default(), 512);
        for _ in 0..1500 {
            // Ranks 256 apart share a slot of the table.
            let ranks: Vec<_> = (0..random.usize(1..6))
                .map(|_| [DROP, 0, 3, 256, 512, 999_936][random.usize(0..6)])
                .collect();
            let longest = [1, 100][random.usize(0..2)];
            let run = |_| vec![ranks[random.usize(0..ranks.len())]; random.usize(1..=longest)];
            let destinations: Vec<i32> = (0..ranks.len() * 20 - 20).flat_map(run).collect();
            let senders: Vec<_> = [1, 256, 700].into_iter().map(|rank| (rank, random.usize(0..3))).collect();
            routes.sort_out(&destinations, 1_000_000, true).unwrap();
            routes.order();
            routes.finish(me, senders.iter().copied()).unwrap();

            let (mut sent, mut sources) = (vec![DROP; destinations.len()], vec![0; routes.received]);
            assert!(routes.plan.peers.is_sorted_by(|one, next| one.rank < next.rank));
            for peer in &routes.plan.peers {
                assert!(
                    peer.send.len() + peer.receive.len() > 0
                        && peer.send.each_run().flat_map(Run::range).is_sorted()
                );
                peer.send.each_run().for_each(|run| sent[run.range()].fill(peer.rank as i32));
                peer.receive.each_run().for_each(|run| sources[run.range()].fill(peer.rank));
            }
            assert_eq!(sent, destinations);
            let own = (me, destinations.iter().filter(|&&rank| rank == me as i32).count());
            assert!([own].iter().chain(&senders).flat_map(|&(rank, count)| vec![rank; count]).eq(sources));
        }
    }

    #[test]
    fn a_bad_destination_is_named_in_runs_and_scattered() {
        for bad in [4, -1, i32::MIN] {
            for mut destinations in [vec![1; 100], (0..100).map(|at| at % 4).collect()] {
                destinations[70] = bad;
                let error = Routes::default().sort_out(&destinations, 4, false).unwrap_err();
                assert_eq!(error.message(), format!("the destination of datum 70 is {bad}, expected 0 to 3"));
            }
        }
    }
}
