//! Cuts the plan of a call from the links of its fields.

use super::tables::{push, End, Tables, LOOPS};
use super::values::{Group, Value, Values};
use super::{Domain, Format, KnownTile, Link, Links, Purpose, Selected, Source, AXES, LINKS};
use crate::element::{Op, Scalar};
use crate::error::Result;
use crate::plan::grid::WallRule;
use crate::plan::patches::{Extras, Patches};
use crate::plan::Plan;
use crate::size;
use rustc_hash::FxHashMap;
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
    let (tables, (constants, ending)) = (Tables::new(rank, is_direct), Default::default());
    let mut cutter = Cutter { slots, flow, rank, tables, extras, constants, ending };
    (0..slots.len()).try_for_each(|slot| cutter.add_slot(slot, depth, &values))?;
    cutter.tables.finish(cutter.extras)
}

/// A table of patches for each batch entry would be a large share of an array of fewer bytes.
const SMALL_ARRAY: usize = 4 << 10;

struct Cutter<'a> {
    slots: &'a [Slot<'a>],
    flow: Flow,
    rank: usize,
    tables: Tables,
    extras: Extras,
    /// For the present slot: where each constant starts, and what is copied and added in the end.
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
            let groups =
                groups.iter().filter_map(|group| entry.map_or(Some(*group), |at| group.of_entry(at)));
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
            splits
                && link.source() == Source::Tile
                && ends.iter().flatten().all(|tile| tile.rank == rank && is_large(tile))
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
        self.tables.next_slot();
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
                return self.tables.add(format.scalar, [&origin, &target], &counts, negates)
            }
            Flow::Reverse => return self.tables.add(format.scalar, [&target, &origin], &counts, negates),
            Flow::Adjoint if source == Source::Tile => {
                self.tables.add(format.scalar, [&target, &origin], &counts, negates)?
            }
            // Terms wait in the scratch, since their order is not that of the ranks.
            Flow::SharedSum if source == Source::Tile => {
                let term = End::dense(target.rank, self.extras.arrays + 1, self.extras.scratch, &counts);
                self.tables.add(format.scalar, [&origin, &term], &counts, false)?;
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
        let array = tile.number * self.slots.len() as u32 + value.slot as u32;
        let mut spacing = format.spacing(array, tile.cells.map(i64::from));
        spacing.start += value.component * format.scalar.size();
        spacing.end(tile.rank, value.batch, |at| {
            let (axis, first, step) = place(at);
            (axis, first.into(), step)
        })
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
        Ok(End::constant(self.rank, self.extras.arrays, start + value.component * format.scalar.size()))
    }
}
