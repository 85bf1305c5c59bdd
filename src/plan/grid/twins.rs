//! Joins a tile's low and high face where both go to one rank. Their rows alternate in memory, and then in the
//! message too, so one pass fetches each cache line once.
//!
//! Sender and receiver decide alike, because they go by the spans and not by their own layouts. Values for one cell
//! keep their order.

use super::line::Origin;
use super::Delivery;
use crate::error::Result;
use crate::plan::selection::{MAX_AXES, SHORT_ROW};
use crate::plan::Selection;
use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

/// For one direction: the latest box of each rank and where it starts, unless it has its twin.
#[derive(Default)]
pub(super) struct Twins(FxHashMap<usize, (ArrayVec<Delivery, MAX_AXES>, usize)>);

impl Twins {
    /// Appends the box of `sides`, with a count and a stride for each axis, to the `selection` for `rank`.
    pub fn push_box(
        &mut self,
        rank: usize,
        sides: &[Delivery],
        start: usize,
        mut axes: ArrayVec<(usize, isize), MAX_AXES>,
        selection: &mut Selection,
    ) -> Result<()> {
        if sides.iter().any(|(_, span)| span.len == 0) {
            return Ok(());
        }
        let twin = self.0.remove(&rank).and_then(|(before, start)| Some((twin_axis(&before, sides)?, start)));
        let Some((axis, first)) = twin else {
            self.0
                .try_reserve(1)
                .map_err(|_| crate::size::out_of_memory(super::BOXES, size_of_val(sides)))?;
            self.0.insert(rank, (sides.iter().copied().collect(), start));
            return selection.push_box(start, axes);
        };
        axes.insert(axis + 1, (2, start.wrapping_sub(first) as isize));
        selection.pop_box();
        selection.push_box(first, axes)
    }
}

/// The one axis along which two boxes of the same shape lie apart, if they have several short rows across it.
fn twin_axis(one: &[Delivery], other: &[Delivery]) -> Option<usize> {
    let axis = one.iter().zip(other).position(|(one, other)| one != other)?;
    let shape = |(_, span): Delivery| match span.origin {
        Origin::Tile { step, .. } => Some((span.len, step)),
        Origin::Constant { .. } => None,
    };
    let cells =
        |sides: &[Delivery]| sides.iter().fold(1usize, |cells, (_, span)| cells.saturating_mul(span.len));
    let (row, rows) = one.split_at(axis + 1);
    let are_alike = shape(one[axis]) == shape(other[axis]) && rows == &other[axis + 1..];
    (are_alike && cells(row) <= SHORT_ROW && cells(rows) > 1 && one.len() < MAX_AXES).then_some(axis)
}
