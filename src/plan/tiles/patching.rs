//! Cuts the plan of a call from the links of its fields.

use super::values::{Group, Value, Values};
use super::{Domain, Format, KnownTile, Link, Links, Purpose, Selected, Source, AXES, LINKS};
use crate::element::{Op, Scalar};
use crate::error::Result;
use crate::plan::grid::WallRule;
use crate::plan::patches::{DirectPatches, Extras, Patches, Patchwork, FROM, TO};
use crate::plan::{Dim, Peer, Plan};
use crate::size;
use rustc_hash::FxHashMap;
use std::array::from_fn;
use std::borrow::Cow;
use std::collections::hash_map::Entry;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Fill,
    /// From ghosts to their points, but for those that take a wall rule.
    Reverse,
    /// From all ghosts that a fill writes, which then become zero.
    Adjoint,
    SharedCopy,
    SharedSum,
}

/// One of the arrays that a call has for each tile. Tile t's is array `t * slots + slot` of the plan.
pub struct Slot<'a> {
    pub links: &'a Links,
    pub format: &'a Format,
    pub selected: &'a Selected,
    /// Its field's, for messages.
    pub number: usize,
}

/// The plan of `rank`, which has so many `tiles`, for ghosts that are at most `depth` deep.
pub fn plan(
    slots: &[Slot],
    (flow, depth): (Flow, usize),
    (rank, tiles): (usize, usize),
    domain: Option<&Domain>,
) -> Result<Plan> {
    let values = Values::new(slots)?;
    domain.map_or(Ok(()), |domain| values.check(domain))?;
    let is_direct = flow != Flow::SharedSum && slots.iter().all(|slot| slot.format.dense_everywhere);
    let extras = Extras { arrays: tiles * slots.len(), ..Extras::default() };
    let (peers, entries, constants, ending) = Default::default();
    let mut cutter = Cutter { slots, flow, rank, is_direct, peers, extras, entries, constants, ending };
    (0..slots.len()).try_for_each(|slot| cutter.add_slot(slot, depth, &values))?;
    // Until here, an entry names its slot in place of its arrays.
    cutter.peers.sort_unstable_by_key(|peer| (peer.rank, peer.arrays));
    for peer in &mut cutter.peers {
        peer.arrays = [0, 0];
        peer.patches.iter_mut().try_for_each(|work| complete(work, peer.rank == rank))?;
    }
    Ok(Plan { peers: cutter.peers, extras: Some(Box::new(cutter.extras)), ..Plan::default() })
}

/// The loops of a patch: the bytes of a point's values, the axes, and the batch.
const LOOPS: usize = AXES + 2;

/// A table of patches for each batch entry would be a large share of an array of fewer bytes.
const SMALL_ARRAY: usize = 4 << 10;

/// One end of a patch.
#[derive(Clone, Copy)]
struct End {
    rank: usize,
    array: u32,
    start: usize,
    strides: [isize; LOOPS],
}

impl End {
    /// From `start` on without gaps.
    fn dense(rank: usize, array: usize, start: usize, counts: &[usize; LOOPS]) -> Self {
        let mut stride = 1;
        Self {
            rank,
            array: array as u32,
            start,
            strides: counts.map(|count| {
                let outer = stride * count as isize;
                std::mem::replace(&mut stride, outer)
            }),
        }
    }
}

fn push(patches: &mut Patches, [from, to]: [&End; 2], counts: &[usize; LOOPS], negates: bool) -> Result<()> {
    let loops = (0..LOOPS).map(|at| Dim { count: counts[at], from: from.strides[at], to: to.strides[at] });
    patches.push([(from.array, from.start), (to.array, to.start)], loops, negates)
}

struct Cutter<'a> {
    slots: &'a [Slot<'a>],
    flow: Flow,
    rank: usize,
    is_direct: bool,
    peers: Vec<Peer>,
    extras: Extras,
    /// For the present slot: each rank's entry, where each constant starts, and what is copied and added in the end.
    entries: FxHashMap<usize, usize>,
    constants: Vec<(Option<Source>, usize)>,
    ending: [Patches; 2],
}

impl Cutter<'_> {
    fn add_slot(&mut self, slot: usize, depth: usize, values: &Values) -> Result<()> {
        let Slot { links, format, selected, .. } = self.slots[slot];
        let purpose = match self.flow {
            Flow::SharedCopy => Purpose::SharedCopy,
            Flow::SharedSum => Purpose::SharedSum,
            _ => Purpose::Ghost,
        };
        let is_wanted =
            |link: &&Link| link.is_for(purpose) && (self.flow != Flow::Reverse || link.goes_back());
        let has_values = !selected.batch.is_empty() && !selected.components.is_empty();
        let mut wanted =
            size::collect(LINKS, links.list.iter().filter(|link| has_values && is_wanted(link)))?;
        let has_tiles = self.extras.arrays > self.slots.len();
        let (rank, splits) = (self.rank, has_tiles && purpose == Purpose::Ghost && selected.batch.len() > 1);
        if self.flow == Flow::SharedSum {
            wanted.sort_unstable_by_key(|&link| (link.turn, std::ptr::from_ref(link)));
        }
        let mut known = FxHashMap::default();
        let mut add = |link: &Link, entry: Option<usize>| {
            let groups = match known.entry((link.axis, link.flips, link.is_odd, link.class)) {
                Entry::Occupied(groups) => groups.into_mut(),
                Entry::Vacant(place) => place.insert(values.groups(slot, link)?),
            };
            let groups = groups.iter().filter_map(|group| entry.map_or(Some(*group), |at| group.of_entry(at)));
            let mut add = |piece: Link| groups.clone().try_for_each(|group| self.add(&piece, &group));
            let tile = &links.tiles[link.to_tile as usize];
            match purpose {
                Purpose::Ghost => link.clipped(tile, format, selected, depth).try_for_each(add),
                _ => add(*link),
            }
        };
        // Copies between a rank's own tiles take one batch entry at a time, so that neighbours are still in the cache.
        let is_large = |tile: &KnownTile| {
            let lengths = format.lengths(tile.cells.map(i64::from));
            lengths.into_iter().fold(format.element_bytes(), usize::saturating_mul) >= SMALL_ARRAY
        };
        let goes_by_entry = |link: &Link| {
            let ends = [link.to_tile, link.from_tile].map(|tile| links.tiles.get(tile as usize));
            splits && link.source() == Source::Tile && ends.iter().flatten().all(|tile| tile.rank == rank && is_large(tile))
        };
        wanted.iter().filter(|link| !goes_by_entry(link)).try_for_each(|link| add(link, None))?;
        wanted.retain(|link| goes_by_entry(link));
        for entry in selected.batch.clone().take_while(|_| !wanted.is_empty()) {
            wanted.iter().try_for_each(|link| add(link, Some(entry)))?;
        }
        for (mut patches, op) in std::mem::take(&mut self.ending).into_iter().zip([None, Some(Op::Sum)]) {
            patches.seal();
            if !patches.list.is_empty() {
                size::push(LINKS, &mut self.extras.ending, (format.scalar, op, patches))?;
            }
        }
        self.entries.clear();
        self.constants.clear();
        Ok(())
    }

    fn add(&mut self, link: &Link, group: &Group) -> Result<()> {
        let (slot, source) = (group.to.slot, link.source());
        let Slot { links, format, .. } = self.slots[slot];
        let mut counts = [group.components * format.scalar.size(); LOOPS];
        counts[1..=AXES].copy_from_slice(&link.len.map(|len| len as usize));
        counts[LOOPS - 1] = group.batches;
        let target =
            self.in_tile(&links.tiles[link.to_tile as usize], group.to, |axis| (axis, link.to[axis], 1));
        let origin = match source {
            Source::Tile => {
                let place = |axis: usize| (link.axis[axis].into(), link.from[axis], link.step[axis]);
                self.in_tile(&links.tiles[link.from_tile as usize], group.from, place)
            }
            constant => self.constant(Some(constant), group.to)?,
        };
        let (is_own, negates) = (target.rank == self.rank, group.negates && source != Source::Hole);
        match self.flow {
            Flow::Fill | Flow::SharedCopy => {
                return self.transfer(slot, [&origin, &target], &counts, negates)
            }
            Flow::Reverse => return self.transfer(slot, [&target, &origin], &counts, negates),
            Flow::Adjoint if source == Source::Tile => {
                self.transfer(slot, [&target, &origin], &counts, negates)?
            }
            // Terms wait in the scratch, since their order is not that of the ranks.
            Flow::SharedSum if source == Source::Tile => {
                let term = End::dense(target.rank, self.extras.arrays + 1, self.extras.scratch, &counts);
                self.transfer(slot, [&origin, &term], &counts, false)?;
                if is_own {
                    self.extras.scratch += counts.iter().product::<usize>();
                    push(&mut self.ending[1], [&term, &target], &counts, negates)?;
                }
            }
            _ => {}
        }
        if !is_own {
            return Ok(());
        }
        let starts_sum = self.flow == Flow::SharedSum && source == Source::Tile;
        let zero = self.constant((!starts_sum).then_some(Source::Zero), group.to)?;
        push(&mut self.ending[0], [&zero, &target], &counts, false)
    }

    /// `place` gives for each axis of a link that of the tile, the first point along it, and the step.
    fn in_tile(&self, tile: &KnownTile, value: Value, place: impl Fn(usize) -> (usize, i32, i8)) -> End {
        let format = self.slots[value.slot].format;
        let mut next = format.element_bytes();
        let apart = format.lengths(tile.cells.map(i64::from)).map(|len| {
            let outer = next.wrapping_mul(len);
            std::mem::replace(&mut next, outer)
        });
        let mut start = value.batch.wrapping_mul(next).wrapping_add(value.component * format.scalar.size());
        let mut strides = from_fn(|at| if at == 0 { 1 } else { next as isize });
        for at in 0..AXES {
            let (axis, first, step) = place(at);
            start = start
                .wrapping_add(apart[axis].wrapping_mul((format.halo[axis][0] + i64::from(first)) as usize));
            strides[at + 1] = (apart[axis] as isize).wrapping_mul(step.into());
        }
        End {
            rank: tile.rank,
            array: tile.number * self.slots.len() as u32 + value.slot as u32,
            start,
            strides,
        }
    }

    /// Without a `source` it is the value that adding leaves unchanged, which for floats is -0.0.
    fn constant(&mut self, source: Option<Source>, value: Value) -> Result<End> {
        let format = self.slots[value.slot].format;
        let known = self.constants.iter().find(|known| known.0 == source).map(|known| known.1);
        let start = known.unwrap_or(self.extras.constants.len());
        if known.is_none() {
            let pattern = match (source, format.scalar.real()) {
                (Some(Source::Hole), _) => Cow::Borrowed(format.hole.as_deref().unwrap_or(&[0])),
                (Some(Source::Wall { axis, side }), _) => match &format.walls[axis][side] {
                    WallRule::Constant(bytes) => Cow::Borrowed(&bytes[..]),
                    _ => unreachable!("only a constant wall is a source"),
                },
                (None, Scalar::F32) => Cow::Owned((-0.0f32).to_ne_bytes().into()),
                (None, Scalar::F64) => Cow::Owned((-0.0f64).to_ne_bytes().into()),
                _ => Cow::Borrowed(&[0][..]),
            };
            size::reserve(LINKS, &mut self.extras.constants, format.element_bytes())?;
            self.extras.constants.extend(pattern.iter().cycle().take(format.element_bytes()));
            size::push(LINKS, &mut self.constants, (source, start))?;
        }
        let (array, strides) = (self.extras.arrays as u32, from_fn(|at| isize::from(at == 0)));
        Ok(End { rank: self.rank, array, start: start + value.component * format.scalar.size(), strides })
    }

    fn transfer(
        &mut self,
        slot: usize,
        ends @ [from, to]: [&End; 2],
        counts: &[usize; LOOPS],
        negates: bool,
    ) -> Result<()> {
        let (is_leaving, is_arriving) = (to.rank != self.rank, from.rank != self.rank);
        let work = self.entry(if is_leaving { to.rank } else { from.rank }, slot)?;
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

    fn entry(&mut self, rank: usize, slot: usize) -> Result<&mut Patchwork> {
        if !self.entries.contains_key(&rank) {
            let work = Patchwork::new(self.slots[slot].format.scalar, self.is_direct || rank == self.rank);
            self.entries
                .try_reserve(1)
                .map_err(|_| size::out_of_memory(LINKS, size_of_val(&self.peers[..])))?;
            size::push(
                LINKS,
                &mut self.peers,
                Peer { rank, arrays: [slot; 2], patches: Some(Box::new(work)), ..Peer::default() },
            )?;
            self.entries.insert(rank, self.peers.len() - 1);
        }
        Ok(self.peers[self.entries[&rank]].patches.as_mut().expect("it was made so"))
    }
}

/// Numbers the neighbour's arrays as it will list them.
fn complete(work: &mut Patchwork, is_local: bool) -> Result<()> {
    let direct = work.direct.iter_mut().flat_map(|direct| [&mut direct.pull, &mut direct.push]);
    direct.chain([&mut work.send, &mut work.receive]).for_each(Patches::seal);
    let Some(DirectPatches { pull, push, arrays, most_arrays }) = work.direct.as_mut().filter(|_| !is_local)
    else {
        return Ok(());
    };
    let listed = |pulled: usize| {
        let pushed = push.list.iter().map(|patch| patch.arrays[1 - pulled]);
        let mut arrays =
            size::collect(LINKS, pull.list.iter().map(|patch| patch.arrays[pulled]).chain(pushed))?;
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
