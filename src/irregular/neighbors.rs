//! Planning among fixed neighbours, which needs no word from any other rank.

use super::{Irregular, Operation};
use crate::element::Element;
use crate::error::{ensure, error, Result};
use crate::exchange::{Array, Call, Notes, Topic, Waiting};
use crate::plan::{KeptPlan, Peer, Plan, Selection};
use crate::size;

const NEIGHBORS: &str = "the neighbours";

/// In place of a count: the sender's augment has failed, and it takes no part in the exchanges.
const FAILED: u64 = u64::MAX;

pub struct Neighbors {
    /// The other ranks that this one may send to, ascending.
    destinations: Vec<usize>,
    /// Swaps one count with each destination and each rank whose destination this is.
    plan: KeptPlan,
    outgoing: Vec<u64>,
    incoming: Vec<u64>,
}

impl Neighbors {
    fn new(destinations: Vec<usize>, senders: &Notes) -> Result<Self> {
        let mut ranks = size::collect(
            NEIGHBORS,
            senders.values().map(|(rank, _)| rank).chain(destinations.iter().copied()),
        )?;
        ranks.sort_unstable();
        ranks.dedup();
        let peer = |(at, &rank)| {
            Ok(Peer {
                send: Selection::classify(&[at])?,
                receive: Selection::classify(&[at])?,
                ..Peer::between_arrays(rank)
            })
        };
        Ok(Self {
            destinations,
            plan: KeptPlan::new(Plan::of(size::try_collect(NEIGHBORS, ranks.iter().enumerate().map(peer))?)),
            outgoing: size::filled(NEIGHBORS, 0, ranks.len())?,
            incoming: size::filled(NEIGHBORS, 0, ranks.len())?,
        })
    }

    pub fn ranks(&self) -> impl Iterator<Item = usize> + '_ {
        self.plan.ranks()
    }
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
        let (context, topic) =
            (self.channel.context(), Topic { terms: &[self.identity()], ..Topic::new("create_procs") });
        let write = |destinations: &mut Vec<usize>, notes: &mut Notes| {
            let (listed, last) = (listed?, context.size() - 1);
            size::reserve(NEIGHBORS, destinations, listed.len())?;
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
            destinations.iter().try_for_each(|&rank| notes.add_value(rank, 0))
        };
        let read = |destinations: &mut Vec<usize>, notes: Result<&Notes>| {
            Neighbors::new(std::mem::take(destinations), notes?)
        };
        self.neighbors =
            Some(context.confirm(topic, context.discover(topic, &mut Vec::new(), write, read)?)?);
        self.count_plan();
        Ok(())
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
        self.plan_number[1] = self.plan_number[1].wrapping_add(1);
        let signature = self.signature(Operation::Augment, 0);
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
        let counts = [neighbors.outgoing.as_ptr(), neighbors.incoming.as_mut_ptr().cast_const()];
        // SAFETY: both lists have an entry per peer, and are borrowed until the request is dropped.
        let swap = unsafe {
            self.channel.request(Call::forward("augment_data_uniform", Waiting::AtOnce), |operands| {
                operands.signature = signature;
                operands
                    .add(&neighbors.plan, counts.map(|start| Array::lent(start.cast(), Element::of::<u64>())))
            })
        };
        // The neighbours may yet send for a plan that this rank never completed.
        let break_off = |error: &_| {
            self.channel.introduce(neighbors.ranks());
            self.channel.break_off(error);
        };
        swap.and_then(|mut swap| swap.wait()).inspect_err(break_off)?;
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
        routes
            .finish(
                context.rank(),
                counts.filter(|&(_, count)| count != FAILED).map(|(rank, count)| (rank, count as usize)),
            )
            .inspect_err(break_off)?;
        self.planned = true;
        Ok(routes.received)
    }
}
