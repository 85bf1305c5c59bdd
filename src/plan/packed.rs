//! A plan as index lists into one packed buffer, for memory that only kernels on a device can touch.
//!
//! The buffer is `[from near | from far | own | to far | to near]`. One gather fills its last three parts
//! and one scatter empties its first three, so what a rank sends itself never leaves the device. Near
//! ranks are served through the host, and far ones by an MPI that takes device pointers.

use super::{FillValue, Peer, Plan, Run, Selection};
use crate::error::Result;
use crate::size;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

/// Positions are in elements. Ranges other than those of the buffer are of `indexes`.
pub struct Packed {
    pub indexes: Vec<i64>,
    pub gather: Range<usize>,
    pub scatter: Scatter,
    /// For each of the plan's fills: its cells and, for a constant, as many zeros.
    pub fills: Vec<(Range<usize>, Range<usize>)>,
    /// The parts of the buffer.
    pub from_near: Range<usize>,
    pub gathered: usize,
    pub to_near: Range<usize>,
    /// The exchanges of the buffer, which run in the same direction as the plan's.
    pub near: Rc<Plan>,
    pub far: Rc<Plan>,
}

pub enum Scatter {
    Copy(Range<usize>),
    /// Target i combines the positions from `starts[i]` up to `starts[i + 1]`, in that order.
    Combine {
        targets: Range<usize>,
        starts: Range<usize>,
        positions: Range<usize>,
    },
}

fn cells(selection: &Selection) -> impl Iterator<Item = usize> + '_ {
    selection.each_run().flat_map(Run::range)
}

fn append(indexes: &mut Vec<i64>, len: usize, values: impl Iterator<Item = usize>) -> Result<Range<usize>> {
    let start = indexes.len();
    size::reserve(indexes, len)?;
    indexes.extend(values.map(|value| value as i64));
    Ok(start..indexes.len())
}

impl Packed {
    pub fn new(
        plan: &Plan,
        own_rank: usize,
        is_far: impl Fn(usize) -> bool,
        backward: bool,
        combines: bool,
    ) -> Result<Self> {
        fn sides(peer: &Peer, backward: bool) -> [&Selection; 2] {
            if backward {
                [&peer.receive, &peer.send]
            } else {
                [&peer.send, &peer.receive]
            }
        }
        let (sent, received) = (
            |at: usize| sides(&plan.peers[at], backward)[0],
            |at: usize| sides(&plan.peers[at], backward)[1],
        );
        let distance = |at: usize| {
            if plan.peers[at].rank == own_rank {
                2
            } else {
                usize::from(is_far(plan.peers[at].rank))
            }
        };
        let group = |wanted: usize| (0..plan.peers.len()).filter(move |&at| distance(at) == wanted);
        let (arrivals, departures) =
            (|| [0, 1, 2].into_iter().flat_map(group), || [2, 1, 0].into_iter().flat_map(group));

        // Where each peer's elements leave from and arrive at.
        let (mut starts, mut end) = (vec![[0; 2]; plan.peers.len()], 0);
        for at in arrivals() {
            (starts[at][1], end) = (end, end + received(at).len());
        }
        let (arriving, own) = (end, group(2).map(|at| sent(at).len()).sum::<usize>());
        end -= own;
        for at in departures() {
            (starts[at][0], end) = (end, end + sent(at).len());
        }
        let exchange = |wanted: usize| {
            let peer = |at: usize| {
                let [mut send, mut receive] = [(); 2].map(|()| Selection::default());
                send.push_run(starts[at][0], sent(at).len())?;
                receive.push_run(starts[at][1], received(at).len())?;
                let (send, receive) = if backward { (receive, send) } else { (send, receive) };
                Ok(Peer { rank: plan.peers[at].rank, send, receive, direct: None })
            };
            Ok(Rc::new(Plan { peers: group(wanted).map(peer).collect::<Result<_>>()?, ..Plan::default() }))
        };

        // One kernel gathers everything, so what would be relayed is taken from where it starts.
        let mut origins = FxHashMap::default();
        if let Some(peer) = plan.peer(own_rank).filter(|_| plan.relays) {
            origins.try_reserve(own).map_err(|_| size::out_of_memory(own * size_of::<[usize; 2]>()))?;
            origins.extend(cells(&peer.receive).zip(cells(&peer.send)));
        }
        let sources =
            departures().flat_map(|at| cells(sent(at))).map(|cell| *origins.get(&cell).unwrap_or(&cell));

        let mut indexes = Vec::new();
        let gather = append(&mut indexes, end - (arriving - own), sources)?;
        let scatter = if combines {
            let mut pairs = Vec::new();
            size::reserve(&mut pairs, arriving)?;
            pairs.extend((0..plan.peers.len()).flat_map(|at| cells(received(at)).zip(starts[at][1]..)));
            // The sort is stable, so each target keeps its values in order of rank.
            pairs.sort_by_key(|&(target, _)| target);
            let firsts = || (0..arriving).filter(|&at| at == 0 || pairs[at - 1].0 != pairs[at].0);
            Scatter::Combine {
                targets: append(&mut indexes, arriving, firsts().map(|at| pairs[at].0))?,
                starts: append(&mut indexes, arriving + 1, firsts().chain([arriving]))?,
                positions: append(&mut indexes, arriving, pairs.iter().map(|&(_, position)| position))?,
            }
        } else {
            Scatter::Copy(append(&mut indexes, arriving, arrivals().flat_map(|at| cells(received(at))))?)
        };
        let mut fills = Vec::new();
        for fill in plan.fills.iter().filter(|_| !backward && !combines) {
            let zeros = if let FillValue::Constant(_) = fill.value { fill.cells.len() } else { 0 };
            fills.push((
                append(&mut indexes, fill.cells.len(), cells(&fill.cells))?,
                append(&mut indexes, zeros, std::iter::repeat_n(0, zeros))?,
            ));
        }
        Ok(Self {
            indexes,
            gather,
            scatter,
            fills,
            from_near: 0..group(0).map(|at| received(at).len()).sum(),
            gathered: arriving - own,
            to_near: end - group(0).map(|at| sent(at).len()).sum::<usize>()..end,
            near: exchange(0)?,
            far: exchange(1)?,
        })
    }
}
