//! Sorts boxes between arrays into the tables of a plan.

use super::{PerAxis, AXES, LINKS};
use crate::element::Scalar;
use crate::error::Result;
use crate::plan::patches::{DirectPatches, Extras, Patches, Patchwork, FROM, TO};
use crate::plan::{Dim, Peer, Plan};
use crate::size;
use rustc_hash::FxHashMap;
use std::array::from_fn;

/// The loops of a patch: the bytes of a point's values, the axes, and the batch.
pub(super) const LOOPS: usize = AXES + 2;

/// Where a tile's points lie in an array, in bytes.
#[derive(Clone, Copy)]
pub struct Spacing {
    pub array: u32,
    /// The first own point of the first batch entry.
    pub start: usize,
    pub strides: PerAxis<usize>,
    pub batch_stride: usize,
}

/// One end of a patch.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub rank: usize,
    array: u32,
    start: usize,
    strides: [isize; LOOPS],
}

impl Spacing {
    /// `place` gives for each axis of a box that of the tile, the first point along it, and the step.
    pub(super) fn end(&self, rank: usize, batch: usize, place: impl Fn(usize) -> (usize, i64, i8)) -> End {
        let mut start = self.start.wrapping_add(batch.wrapping_mul(self.batch_stride));
        let mut strides = from_fn(|at| if at == 0 { 1 } else { self.batch_stride as isize });
        for at in 0..AXES {
            let (axis, first, step) = place(at);
            start = start.wrapping_add(self.strides[axis].wrapping_mul(first as usize));
            strides[at + 1] = (self.strides[axis] as isize).wrapping_mul(step.into());
        }
        End { rank, array: self.array, start, strides }
    }
}

impl End {
    /// From `start` on without gaps.
    pub fn dense(rank: usize, array: usize, start: usize, counts: &[usize; LOOPS]) -> Self {
        let mut stride = 1;
        let strides = counts.map(|count| {
            let outer = stride * count as isize;
            std::mem::replace(&mut stride, outer)
        });
        Self { rank, array: array as u32, start, strides }
    }

    /// The same point all over.
    pub fn constant(rank: usize, array: usize, start: usize) -> Self {
        Self { rank, array: array as u32, start, strides: from_fn(|at| isize::from(at == 0)) }
    }
}

pub(super) fn push(
    patches: &mut Patches,
    [from, to]: [&End; 2],
    counts: &[usize; LOOPS],
    negates: bool,
) -> Result<()> {
    let loops = (0..LOOPS).map(|at| Dim { count: counts[at], from: from.strides[at], to: to.strides[at] });
    patches.push([(from.array, from.start), (to.array, to.start)], loops, negates)
}

/// Each of the arrays that a call has for a tile is a slot, with entries of its own.
pub(super) struct Tables {
    rank: usize,
    /// The ends on other ranks are known.
    is_direct: bool,
    slot: usize,
    peers: Vec<Peer>,
    /// Each rank's entry for the present slot.
    entries: FxHashMap<usize, usize>,
}

impl Tables {
    pub fn new(rank: usize, is_direct: bool) -> Self {
        Self { rank, is_direct, slot: 0, peers: Vec::new(), entries: FxHashMap::default() }
    }

    pub fn next_slot(&mut self) {
        self.entries.clear();
        self.slot += 1;
    }

    pub fn add(
        &mut self,
        scalar: Scalar,
        ends @ [from, to]: [&End; 2],
        counts: &[usize; LOOPS],
        negates: bool,
    ) -> Result<()> {
        let (is_leaving, is_arriving) = (to.rank != self.rank, from.rank != self.rank);
        let work = self.entry(if is_leaving { to.rank } else { from.rank }, scalar)?;
        if is_leaving {
            let message = End::dense(to.rank, 0, work.send.bytes, counts);
            push(&mut work.send, [from, &message], counts, false)?;
        } else if is_arriving {
            let message = End::dense(from.rank, 0, work.receive.bytes, counts);
            push(&mut work.receive, [&message, to], counts, negates)?;
        }
        work.direct.as_mut().map_or(Ok(()), |direct| {
            push(if is_leaving { &mut direct.push } else { &mut direct.pull }, ends, counts, negates)
        })
    }

    fn entry(&mut self, rank: usize, scalar: Scalar) -> Result<&mut Patchwork> {
        if !self.entries.contains_key(&rank) {
            let patches = Some(Box::new(Patchwork::new(scalar, self.is_direct || rank == self.rank)));
            self.entries
                .try_reserve(1)
                .map_err(|_| size::out_of_memory(LINKS, size_of_val(&self.peers[..])))?;
            // Until the end, an entry names its slot in place of its arrays.
            size::push(
                LINKS,
                &mut self.peers,
                Peer { rank, arrays: [self.slot; 2], patches, ..Peer::default() },
            )?;
            self.entries.insert(rank, self.peers.len() - 1);
        }
        Ok(self.peers[self.entries[&rank]].patches.as_mut().expect("it was made so"))
    }

    pub fn finish(mut self, extras: Extras) -> Result<Plan> {
        self.peers.sort_unstable_by_key(|peer| (peer.rank, peer.arrays));
        for peer in &mut self.peers {
            peer.arrays = [0, 0];
            peer.patches
                .iter_mut()
                .try_for_each(|work| complete(work, peer.rank == self.rank, extras.only_lends))?;
        }
        Ok(Plan { peers: self.peers, extras: Some(Box::new(extras)), ..Plan::default() })
    }
}

/// Numbers the neighbour's arrays as it will list them.
fn complete(work: &mut Patchwork, is_local: bool, only_lends: bool) -> Result<()> {
    let direct = work.direct.iter_mut().flat_map(|direct| [&mut direct.pull, &mut direct.push]);
    direct.chain([&mut work.send, &mut work.receive]).for_each(Patches::seal);
    let Some(DirectPatches { pull, push, arrays, most_arrays }) = work.direct.as_mut().filter(|_| !is_local)
    else {
        return Ok(());
    };
    let listed = |pulled: usize| {
        let ends = [(&*pull, pulled), (&*push, 1 - pulled)]
            .into_iter()
            .filter(|&(_, end)| end == FROM || !only_lends);
        let mut arrays = size::collect(
            LINKS,
            ends.flat_map(|(patches, end)| patches.list.iter().map(move |patch| patch.arrays[end])),
        )?;
        arrays.sort_unstable();
        arrays.dedup();
        size::copied(LINKS, &arrays)
    };
    let (ours, theirs) = (listed(TO)?, listed(FROM)?);
    let named = pull
        .list
        .iter_mut()
        .map(|patch| &mut patch.arrays[FROM])
        .chain(push.list.iter_mut().map(|patch| &mut patch.arrays[TO]));
    named.for_each(|array| *array = theirs.partition_point(|other| other < array) as u32);
    (*most_arrays, *arrays) = (ours.len().max(theirs.len()), ours);
    Ok(())
}
