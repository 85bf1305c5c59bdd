//! Building halos.

use super::{CommunicationPlan, Distribution, Halo};
use crate::error::{ensure, error, Result};
use crate::exchange::{Context, Notes};
use crate::irregular::Irregular;
use crate::plan::{Peer, Plan, Selection};
use crate::size;
use std::collections::BTreeMap;
use std::rc::Rc;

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

impl Halo {
    /// Collective. A halo with one ghost for each of `required`, which may repeat and may be owned here.
    pub fn new(distribution: &Distribution, required: &[usize], order: GhostOrder) -> Result<Self> {
        Self::from_required(distribution, Ok((required, order)))
    }

    pub(crate) fn from_required(
        distribution: &Distribution,
        arguments: Result<(&[usize], GhostOrder)>,
    ) -> Result<Self> {
        let context = distribution.context();
        let (required, order) = context.agree(ACTION, |terms| {
            terms.same("the distribution", distribution.describe());
            arguments
        })?;
        let owners = distribution.owners(required).and_then(|owners| {
            match owners.iter().position(|&owner| owner < 0) {
                Some(at) => Err(distribution.unowned(required[at])),
                None => Ok(owners),
            }
        });
        let owners = context.agree(ACTION, |_| owners)?;
        let (wanted, askers) =
            Irregular::new(context, false)?.deliver(size::collect(owners.iter().copied()), required)?;

        let created = context.create("halo", |_| {
            let mut provided = wanted;
            for index in &mut provided {
                *index = distribution.to_local(*index).ok_or_else(|| distribution.unowned(*index))?;
            }
            let mut lists = BTreeMap::<usize, (&[usize], Vec<usize>)>::new();
            let mut rest = &provided[..];
            for same in askers.chunk_by(|one, next| one == next) {
                (lists.entry(same[0] as usize).or_default().0, rest) = rest.split_at(same.len());
            }
            for (position, &owner) in owners.iter().enumerate() {
                let positions = &mut lists.entry(owner as usize).or_default().1;
                size::reserve(positions, 1)?;
                positions.push(position);
            }
            let mut slots = size::collect(0..required.len())?;
            if order == GhostOrder::ByOwner {
                for (slot, position) in lists.values_mut().flat_map(|(_, positions)| positions).enumerate() {
                    slots[std::mem::replace(position, slot)] = slot;
                }
            }
            let neighbors = lists.iter().map(|(&rank, (send, receive))| HaloNeighbor { rank, send, receive });
            Ok((plan_for(neighbors)?, slots))
        })?;
        let (plan, slots) = created.value;
        Ok(Self {
            channel: created.channel,
            plan,
            owned_len: distribution.local_len(),
            ghost_len: required.len(),
            slots,
        })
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
        let mut state = (Rc::<Plan>::default(), BTreeMap::new());
        let write = |(plan, sent): &mut (Rc<Plan>, BTreeMap<_, _>), notes: &mut Notes| {
            let mut neighbors = arguments?.2.to_vec();
            neighbors.sort_by_key(|neighbor| neighbor.rank);
            check_lists(&neighbors, context.size(), owned_len, ghost_len)?;
            *plan = plan_for(neighbors.into_iter())?;
            for peer in &plan.peers {
                match peer.rank == context.rank() {
                    true => sent.extend([(peer.rank, peer.send.len())]),
                    false => notes.add_value(peer.rank, peer.send.len())?,
                }
            }
            Ok(())
        };
        context.discover(ACTION, 0, &mut state, write, |(_, sent), notes| {
            sent.extend(notes.values::<usize>());
            Ok(())
        })?;
        let (plan, sent) = state;
        let created = context.create("halo", |_| {
            for rank in sent.keys().copied().chain(plan.peers.iter().map(|peer| peer.rank)) {
                let (coming, expected) = (
                    sent.get(&rank).copied().unwrap_or(0),
                    plan.peer(rank).map_or(0, |peer| peer.receive.len()),
                );
                ensure!(
                    coming == expected,
                    Mismatch,
                    "rank {rank} sends {coming} elements, but {expected} are expected from it"
                );
            }
            Ok(())
        })?;
        Ok(Self { channel: created.channel, plan, owned_len, ghost_len, slots: Vec::new() })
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
    size::reserve(&mut ghosts, neighbors.iter().map(|neighbor| neighbor.receive.len()).sum())?;
    ghosts.extend(neighbors.iter().flat_map(|neighbor| neighbor.receive.iter().copied()));
    ghosts.sort_unstable();
    ghosts
        .windows(2)
        .find(|pair| pair[0] == pair[1])
        .map_or(Ok(()), |pair| Err(error!(Argument, "ghost {} is received twice", pair[0])))
}

/// `neighbors` ascend.
fn plan_for<'a>(neighbors: impl Iterator<Item = HaloNeighbor<'a>>) -> Result<Rc<Plan>> {
    let peer = |HaloNeighbor { rank, send, receive }| {
        Ok(Peer {
            rank,
            send: Selection::classify(send)?,
            receive: Selection::classify(receive)?,
            direct: None,
        })
    };
    let peers = neighbors
        .filter(|neighbor| neighbor.send.len() + neighbor.receive.len() > 0)
        .map(peer)
        .collect::<Result<_>>()?;
    Ok(Rc::new(Plan { peers, ..Plan::default() }))
}
