//! Which value of a point comes from which, where vectors turn or change their sign.

use super::link::ANY_VALUE;
use super::{Domain, Link, PerAxis, Slot, LINKS};
use crate::error::{ensure, error, Result};
use crate::size;
use rustc_hash::FxHashMap;

/// One number at each point: which array of a tile, which of its batch, and which component.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Value {
    pub slot: usize,
    pub batch: usize,
    pub component: usize,
}

/// Values that move as one.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub to: Value,
    pub from: Value,
    pub batches: usize,
    pub components: usize,
    pub negates: bool,
}

impl Group {
    /// What it moves into one `entry` of the batch.
    pub fn of_entry(&self, entry: usize) -> Option<Self> {
        let later = entry.checked_sub(self.to.batch).filter(|&later| later < self.batches)?;
        let [to, from] = [self.to, self.from].map(|value| Value { batch: value.batch + later, ..value });
        Some(Self { to, from, batches: 1, ..*self })
    }
}

/// The values of a call.
pub(super) struct Values<'a> {
    slots: &'a [Slot<'a>],
    /// For each `along` but 0, the values that have it, in order.
    vectors: FxHashMap<i8, Vec<Value>>,
}

impl<'a> Values<'a> {
    pub fn new(slots: &'a [Slot<'a>]) -> Result<Self> {
        let mut vectors = FxHashMap::<_, Vec<_>>::default();
        for (value, along) in
            (0..slots.len()).flat_map(|slot| listed(slots, slot)).filter(|value| value.1 != 0)
        {
            size::push(LINKS, vectors.entry(along).or_default(), value)?;
        }
        Ok(Self { slots, vectors })
    }

    /// What `value` comes from where axes are turned into `axes`.
    fn source(&self, value: Value, along: i8, axes: &PerAxis<u8>) -> Option<Value> {
        let Some(list) = self.vectors.get(&along) else { return Some(value) };
        let turned = along.signum() * (axes[usize::from(along.unsigned_abs()) - 1] as i8 + 1);
        self.vectors.get(&turned)?.get(list.binary_search(&value).ok()?).copied()
    }

    /// Refuses values for which a seam has no source. Every rank that has the values finds the same.
    pub fn check(&self, domain: &Domain) -> Result<()> {
        for ((axes, seam), slot) in
            domain.turns.iter().flat_map(|turn| (0..self.slots.len()).map(move |slot| (turn, slot)))
        {
            let (ours, scalars) = (&self.slots[slot], Value { slot, batch: 0, component: 0 });
            for (value, along) in listed(self.slots, slot)
                .chain([(scalars, 0)].into_iter().filter(|_| ours.format.along.is_empty()))
            {
                let source = self.source(value, along, axes).ok_or_else(|| {
                    let axis = usize::from(along.unsigned_abs()) - 1;
                    let [axis, turned] = [axis, axes[axis].into()].map(|axis| domain.reorder(axis));
                    error!(Argument, "seam {seam} turns axis {axis} into axis {turned}, so a vector of field {} needs its partner along axis {turned} in the same call", ours.number)
                })?;
                let (theirs, [one, other]) =
                    (&self.slots[source.slot], [slot, source.slot].map(|slot| self.slots[slot].number));
                let [scalar, their_scalar] = [ours, theirs].map(|slot| slot.format.scalar);
                ensure!(scalar == their_scalar, Argument, "across seam {seam}, field {one} of {scalar} comes from its partner, field {other}, of {their_scalar}");
                let is_staggered_alike = (0..domain.axes)
                    .all(|axis| ours.format.nodal[axis] == theirs.format.nodal[usize::from(axes[axis])]);
                ensure!(is_staggered_alike, Argument, "seam {seam} swaps axes, so field {one} needs a partner of the swapped staggering, but would come from field {other}");
            }
        }
        Ok(())
    }

    /// What a link moves into a slot's arrays.
    pub fn groups(&self, slot: usize, link: &Link) -> Result<Vec<Group>> {
        let (selected, is_odd) = (self.slots[slot].selected, link.is_odd != 0);
        if self.slots[slot].format.along.is_empty() {
            let first = Value { slot, batch: selected.batch.start, component: selected.components.start };
            let (batches, components) = (selected.batch.len(), selected.components.len());
            return size::filled(
                LINKS,
                Group { to: first, from: first, batches, components, negates: is_odd },
                1,
            );
        }
        let values = listed(self.slots, slot).filter(|&(_, along)| [ANY_VALUE, along].contains(&link.class));
        let mut groups = size::collect(
            LINKS,
            values.map(|(to, along)| {
                let from = self.source(to, along, &link.axis).expect("the seams have been checked");
                Group {
                    to,
                    from,
                    batches: 1,
                    components: 1,
                    negates: is_odd != (along > 0 && link.flips >> (along - 1) & 1 == 1),
                }
            }),
        )?;
        for across_batch in [false, true] {
            groups.dedup_by(|next, last| {
                let after = |first: Value| match across_batch {
                    false => Value { component: first.component + last.components, ..first },
                    true => Value { batch: first.batch + last.batches, ..first },
                };
                let fits =
                    next.negates == last.negates && (!across_batch || next.components == last.components);
                let joins = fits && (next.to, next.from) == (after(last.to), after(last.from));
                *if across_batch { &mut last.batches } else { &mut last.components } += usize::from(joins);
                joins
            });
        }
        Ok(groups)
    }
}

/// The values that a slot selects, each with its `along`, unless its field has scalars only.
fn listed<'a>(slots: &'a [Slot], slot: usize) -> impl Iterator<Item = (Value, i8)> + 'a {
    let Slot { format, selected, .. } = &slots[slot];
    let batches = selected.batch.clone().take_while(|_| !format.along.is_empty());
    batches.flat_map(move |batch| {
        selected.components.clone().map(move |component| {
            (Value { slot, batch, component }, format.along[batch * format.components + component])
        })
    })
}
