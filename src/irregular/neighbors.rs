//! Planning among fixed neighbours, which needs no word from any other rank.

use super::{Irregular, Planning, COUNT};
use crate::element::Element;
use crate::error::{ensure, error, Result};
use crate::exchange::{Call, Notes, Part, Storage};
use crate::plan::{Peer, Plan, Selection};
use crate::size;
use std::rc::Rc;

/// In place of a count: the sender's augment has failed, and it takes no part in the exchanges.
const FAILED: u64 = u64::MAX;

pub struct Neighbors {
    /// The other ranks that this one may send to, ascending.
    destinations: Vec<usize>,
    /// Swaps one count with each destination and each rank whose destination this is.
    plan: Rc<Plan>,
    outgoing: Vec<u64>,
    incoming: Vec<u64>,
}

impl Irregular {
    /// Collective. Fixes the ranks that [`Self::augment_data_uniform`] may send to: in any order, without
    /// repeats. They need not list this rank in turn.
    pub fn create_procs(&mut self, destinations: &[i32]) -> Result<()> {
        self.plan_procs(Ok(destinations))
    }

    pub(crate) fn plan_procs(&mut self, listed: Result<&[i32]>) -> Result<()> {
        self.forget_plan();
        self.neighbors = None;
        let (context, digest) = (self.channel.context(), self.digest(Planning::Neighbors));
        let write = |destinations: &mut Vec<usize>, notes: &mut Notes| {
            let (listed, last) = (listed?, context.size() - 1);
            size::reserve(destinations, listed.len())?;
            for (at, &rank) in listed.iter().enumerate() {
                ensure!(
                    rank as usize <= last,
                    Argument,
                    "entry {at} of the list is {rank}, expected 0 to {last}"
                );
                destinations.push(rank as usize);
            }
            destinations.retain(|&rank| rank != context.rank());
            destinations.sort_unstable();
            if let Some(pair) = destinations.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(error!(Argument, "the list names {} twice", pair[0]));
            }
            destinations.iter().try_for_each(|&rank| notes.add(rank, COUNT).map(drop))
        };
        let read = |destinations: &mut Vec<usize>, notes: &Notes| {
            let mut ranks: Vec<_> =
                notes.iter().map(|(rank, _)| rank).chain(destinations.iter().copied()).collect();
            ranks.sort_unstable();
            ranks.dedup();
            let peer = |(at, &rank)| {
                Selection::classify(&[at]).map(|one| Peer {
                    rank,
                    send: one.clone(),
                    receive: one,
                    direct: None,
                })
            };
            self.neighbors = Some(Neighbors {
                destinations: std::mem::take(destinations),
                plan: Rc::new(Plan {
                    peers: ranks.iter().enumerate().map(peer).collect::<Result<_>>()?,
                    ..Plan::default()
                }),
                outgoing: vec![0; ranks.len()],
                incoming: vec![0; ranks.len()],
            });
            Ok(())
        };
        context.discover("create_procs", digest, &mut Vec::new(), write, read)
    }

    /// Like [`Self::create_data_uniform`] for destinations that [`Self::create_procs`] listed, or this rank.
    /// All ranks call it, but each waits for its neighbours only.
    ///
    /// A bad destination fails on this rank alone, which then has no plan. Its neighbours go on without
    /// it, and if they had datums for it, their exchanges say so after moving all the others.
    pub fn augment_data_uniform(&mut self, destinations: &[i32]) -> Result<usize> {
        self.augment(Ok(destinations))
    }

    pub(crate) fn augment(&mut self, destinations: Result<&[i32]>) -> Result<usize> {
        self.forget_plan();
        let (routes, context) = (&mut self.routes, self.channel.context());
        let neighbors = self
            .neighbors
            .as_mut()
            .ok_or_else(|| error!(State, "create_procs must succeed before an augment"))?;
        let sorted = destinations.and_then(|destinations| {
            routes.sort_out(destinations, context.size(), self.may_drop)?;
            routes.order();
            let is_listed =
                |rank| rank == context.rank() || neighbors.destinations.binary_search(&rank).is_ok();
            let Some(stray) =
                routes.plan().peers.iter().find(|peer| !peer.send.is_empty() && !is_listed(peer.rank))
            else {
                return Ok(());
            };
            let at = stray.send.each_run().next().map_or(0, |run| run.start);
            Err(error!(
                Argument,
                "the destination of datum {at} is {}, which create_procs did not list", stray.rank
            ))
        });
        for (count, neighbor) in neighbors.outgoing.iter_mut().zip(&neighbors.plan.peers) {
            *count = if sorted.is_ok() {
                routes.plan().peer(neighbor.rank).map_or(0, |peer| peer.send.len() as u64)
            } else {
                FAILED
            };
        }
        let part = Part {
            plan: neighbors.plan.clone(),
            source: neighbors.outgoing.as_ptr().cast(),
            target: neighbors.incoming.as_mut_ptr().cast(),
            element: Element::of::<u64>(),
            storage: Storage::Lent,
        };
        // SAFETY: both lists have an entry per peer, and are borrowed until the request is dropped.
        let swapped = unsafe { self.channel.request(Call::forward("augment_data_uniform"), [part]) }
            .and_then(|mut swap| swap.wait());
        // The neighbours may yet send for a plan that this rank never completed.
        swapped.inspect_err(|error| self.channel.break_off(error))?;
        sorted?;

        let counts =
            neighbors.plan.peers.iter().map(|peer| peer.rank).zip(neighbors.incoming.iter().copied());
        for (rank, _) in counts.clone().filter(|&(_, count)| count == FAILED) {
            let Some(peer) =
                routes.peers_mut().iter_mut().find(|peer| peer.rank == rank && !peer.send.is_empty())
            else {
                continue;
            };
            let lost = error!(
                State,
                "the augment failed on rank {rank}, so the {} datums for it were not sent",
                peer.send.len()
            );
            self.undeliverable.get_or_insert(lost);
            peer.send.clear();
        }
        routes.finish(
            context.rank(),
            counts.filter(|&(_, count)| count != FAILED).map(|(rank, count)| (rank, count as usize)),
        )?;
        self.planned = true;
        Ok(routes.received)
    }
}
