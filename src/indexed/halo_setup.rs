//! Building halos.

use super::halo::describe;
use super::{CommunicationPlan, Distribution, Halo};
use crate::error::{ensure, error, Result};
use crate::exchange::{Channel, Context, Notes, Subject, Terms, Topic};
use crate::irregular::Irregular;
use crate::plan::{KeptPlan, Peer, Plan, Selection};
use crate::size;
use crate::transport::Room;

/// How the ghosts of required indexes are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GhostOrder {
    /// In ascending order of owner, and as required within an owner. It is LAMA's order, and the faster.
    #[default]
    ByOwner,
    /// Ghost k is the k-th required index.
    AsRequired,
}

/// What a rank swaps with one neighbour, in local indexes.
#[derive(Clone, Copy, Debug)]
pub struct HaloNeighbor<'a> {
    /// The neighbour, which may be the rank itself.
    pub rank: usize,
    /// The owned elements that it gets.
    pub send: &'a [usize],
    /// The ghosts that its elements fill.
    pub receive: &'a [usize],
}

const ACTION: &str = "creating the halo";
const LISTS: &str = "the halo's lists";
const SUBJECT: Subject = Subject { kind: "halo", describe, room: Room::Usual };

impl Halo {
    /// Collective. A halo with one ghost for each of `required`, which may repeat and may be owned here.
    pub fn new(distribution: &Distribution, required: &[usize], order: GhostOrder) -> Result<Self> {
        Self::from_required(distribution, Ok((required, order)))
    }

    pub(crate) fn from_required(
        distribution: &Distribution,
        arguments: Result<(&[usize], GhostOrder)>,
    ) -> Result<Self> {
        let (context, required) = (distribution.context(), arguments.clone().map(|(required, _)| required));
        let details = |terms: &mut Terms| terms.same("the distribution", distribution.describe());
        let topic = Topic {
            terms: &[("the object", distribution.identity())],
            details: Some(&details),
            ..Topic::new(ACTION)
        };
        let homes = distribution.find_homes(topic, required.clone())?.and_then(|homes| {
            match homes.owners.iter().position(|&owner| owner < 0) {
                Some(at) => Err(distribution.unowned(required?[at])),
                None => Ok(homes),
            }
        });
        let load = homes.as_ref().map(|homes| (&homes.owners[..], &homes.locals[..])).map_err(Clone::clone);
        let (channel, mut routes, provided) = Irregular::deliver_for(context, (SUBJECT, topic), load)?;
        let (plan, slots) = context.agree(ACTION, |_| {
            // The list of local indexes has the right length, and is not needed any more.
            let (mut peers, mut slots) = (std::mem::take(routes.peers_mut()), homes?.locals);
            turn_round(&mut peers, &provided?, arguments?.1, &mut slots).map(|()| (Plan::of(peers), slots))
        })?;
        Ok(Self::assemble(channel, plan, [distribution.local_len(), slots.len()], slots))
    }

    fn assemble(channel: Channel, plan: Plan, [owned_len, ghost_len]: [usize; 2], slots: Vec<usize>) -> Self {
        channel.introduce(plan.ranks());
        channel.expect(&plan, size_of::<f64>());
        Self { channel, plan: KeptPlan::new(plan), owned_len, ghost_len, slots, columns: Vec::new() }
    }

    /// Collective. A halo for `owned_len` elements and `ghost_len` ghosts, from each neighbour's lists.
    pub fn from_lists(
        context: &Context,
        owned_len: usize,
        ghost_len: usize,
        neighbors: &[HaloNeighbor],
    ) -> Result<Self> {
        Self::from_neighbors(context, Ok((owned_len, ghost_len, neighbors)))
    }

    pub(crate) fn from_neighbors(
        context: &Context,
        arguments: Result<(usize, usize, &[HaloNeighbor])>,
    ) -> Result<Self> {
        let (owned_len, ghost_len, _) = arguments.clone().unwrap_or_default();
        let write = |plan: &mut Plan, notes: &mut Notes| {
            let mut neighbors = size::copied(LISTS, arguments?.2)?;
            neighbors.sort_unstable_by_key(|neighbor| neighbor.rank);
            check_lists(&neighbors, context.size(), owned_len, ghost_len)?;
            neighbors.retain(|neighbor| neighbor.send.len() + neighbor.receive.len() > 0);
            plan.peers = size::try_collect(LISTS, neighbors.into_iter().map(entry))?;
            let mut others =
                plan.peers.iter().filter(|peer| peer.rank != context.rank() && !peer.send.is_empty());
            others.try_for_each(|peer| notes.add_value(peer.rank, peer.send.len()))
        };
        let mut plan = Plan::default();
        let read = |plan: &mut Plan, notes: Result<&Notes>| check_counts(plan, notes?, context.rank());
        let checked = context.discover(Topic::new(ACTION), &mut plan, write, read)?;
        Ok(Self::assemble(
            context.create(SUBJECT, |_| checked)?.channel,
            plan,
            [owned_len, ghost_len],
            Vec::new(),
        ))
    }

    /// How many ghosts come from each rank.
    pub fn required_plan(&self) -> Result<CommunicationPlan> {
        self.quantities(|peer| &peer.receive)
    }

    /// How many elements go to each rank.
    pub fn provided_plan(&self) -> Result<CommunicationPlan> {
        self.quantities(|peer| &peer.send)
    }

    fn quantities(&self, side: impl Fn(&Peer) -> &Selection) -> Result<CommunicationPlan> {
        CommunicationPlan::from_partners(
            self.plan.peers.iter().map(|peer| (peer.rank, side(peer).len())).filter(|entry| entry.1 > 0),
        )
    }
}

/// Makes a halo's entries of those that carried its requests. What a rank has asked of each owner is what the owner
/// sends back, in that order.
fn turn_round(peers: &mut [Peer], provided: &[usize], order: GhostOrder, slots: &mut [usize]) -> Result<()> {
    let mut ghosts = 0;
    for peer in peers {
        let wanted = &provided[peer.receive.contiguous().unwrap_or(0)..][..peer.receive.len()];
        peer.receive = std::mem::replace(&mut peer.send, Selection::classify(wanted)?);
        let first = ghosts;
        for run in peer.receive.each_run() {
            let start = if order == GhostOrder::ByOwner { ghosts } else { run.start };
            slots[run.range()].iter_mut().zip(start..).for_each(|(slot, ghost)| *slot = ghost);
            ghosts += run.len;
        }
        if order == GhostOrder::ByOwner {
            peer.receive = Selection::default();
            peer.receive.push_run(first, ghosts - first)?;
        }
    }
    Ok(())
}

fn check_lists(neighbors: &[HaloNeighbor], ranks: usize, owned_len: usize, ghost_len: usize) -> Result<()> {
    size::sum("the array", &[owned_len, ghost_len])?;
    if let Some(pair) = neighbors.windows(2).find(|pair| pair[0].rank == pair[1].rank) {
        return Err(error!(Argument, "neighbor {} is listed twice; join its lists", pair[0].rank));
    }
    for &HaloNeighbor { rank, send, receive } in neighbors {
        ensure!(rank < ranks, Argument, "a neighbor is {rank}, expected 0 to {}", ranks - 1);
        for (name, list, len) in [("send", send, owned_len), ("receive", receive, ghost_len)] {
            if let Some(&index) = list.iter().find(|&&index| index >= len) {
                return Err(error!(
                    Argument,
                    "the {name} list for neighbor {rank} has index {}, expected 0 to {}",
                    index as i64,
                    len as i64 - 1
                ));
            }
        }
    }
    // A ghost with two sources would keep whichever arrives last.
    let mut ghosts = Vec::new();
    size::reserve(LISTS, &mut ghosts, neighbors.iter().map(|neighbor| neighbor.receive.len()).sum())?;
    ghosts.extend(neighbors.iter().flat_map(|neighbor| neighbor.receive.iter().copied()));
    ghosts.sort_unstable();
    ghosts
        .windows(2)
        .find(|pair| pair[0] == pair[1])
        .map_or(Ok(()), |pair| Err(error!(Argument, "ghost {} is received twice", pair[0])))
}

/// Compares what each rank says that it sends with what the plan expects of it.
fn check_counts(plan: &Plan, notes: &Notes, own_rank: usize) -> Result<()> {
    let own = plan.peer(own_rank).map(|peer| (own_rank, peer.send.len()));
    let mut coming = size::collect(LISTS, notes.values().chain(own))?;
    coming.sort_unstable();
    coming.iter().map(|sender| sender.0).chain(plan.ranks()).try_for_each(|rank| {
        let sent = coming.binary_search_by_key(&rank, |sender| sender.0).map_or(0, |at| coming[at].1);
        let expected = plan.peer(rank).map_or(0, |peer| peer.receive.len());
        ensure!(
            sent == expected,
            Mismatch,
            "rank {rank} sends {sent} elements, but {expected} are expected from it"
        );
        Ok(())
    })
}

fn entry(HaloNeighbor { rank, send, receive }: HaloNeighbor) -> Result<Peer> {
    Ok(Peer {
        send: Selection::classify(send)?,
        receive: Selection::classify(receive)?,
        ..Peer::between_arrays(rank)
    })
}
