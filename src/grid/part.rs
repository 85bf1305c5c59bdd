//! Fields that exchange less of the same arrays.

use super::field::Contents;
use super::Field;
use crate::error::{ensure, Result};
use crate::plan::tiles::Selected;
use std::ops::Range;

/// What of a field an exchange moves: the ghosts in the own box, grown by `reach`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// For each axis, on the low and the high side. It may be negative, and is at most the halo.
    pub reach: Vec<[i64; 2]>,
    /// Only faces are exchanged. A part of a star is a star anyway.
    pub star: bool,
    /// The arrays of the batch that take part. `None` means all.
    pub batch: Option<Range<usize>>,
    /// The same for the components.
    pub components: Option<Range<usize>>,
}

impl Part {
    /// All values within `reach`.
    pub fn new(reach: impl IntoIterator<Item = [i64; 2]>) -> Self {
        Self { reach: reach.into_iter().collect(), star: false, batch: None, components: None }
    }
}

impl Field {
    /// Collective. A field for the same arrays, allocated ones included, that exchanges less. A part of a part has
    /// what both have.
    pub fn part(&self, part: &Part) -> Result<Self> {
        self.create_part(Ok(part))
    }

    pub(crate) fn create_part(&self, part: Result<&Part>) -> Result<Self> {
        Self::agree_on(self.grid(), "creating the part", |terms| {
            let (part, whole) = (part?, self.contents());
            let selected = self.select(part, whole)?;
            self.identify(terms);
            terms.same("the reach", format_args!("{:?}", part.reach));
            terms.same("whether the stencil is a star", selected.star);
            terms.same("the batch", format_args!("{:?}", selected.batch));
            terms.same("the components", format_args!("{:?}", selected.components));
            Ok(Contents { selected, is_part: true, needs_patches: true, ..whole.clone() })
        })
    }

    fn select(&self, part: &Part, Contents { format, selected: whole, .. }: &Contents) -> Result<Selected> {
        let (count, axes, mut reach) = (part.reach.len(), format.axes, whole.reach);
        ensure!(count == axes, Argument, "the part has {count} axes, but the grid has {axes}");
        for (number, given) in part.reach.iter().enumerate() {
            let axis = self.grid().inward(number);
            for (side, (name, halo)) in ["low", "high"].into_iter().zip(format.halo[axis]).enumerate() {
                let given = given[side];
                ensure!(
                    given <= halo,
                    Argument,
                    "the {name} reach of axis {number} is {given}, above the halo of {halo}"
                );
                reach[axis][side] = given.clamp(i32::MIN.into(), reach[axis][side]);
            }
        }
        let narrow = |name: &str, given: &Option<Range<usize>>, all: usize, whole: &Range<usize>| {
            let Range { start, end } = given.clone().unwrap_or(0..all);
            ensure!(
                start < end && end <= all,
                Argument,
                "the part has {name} [{start}, {end}), expected some of the field's {all}"
            );
            Ok(start.max(whole.start)..end.min(whole.end))
        };
        Ok(Selected {
            reach,
            star: part.star || whole.star,
            batch: narrow("batch entries", &part.batch, format.batch, &whole.batch)?,
            components: narrow("components", &part.components, format.components, &whole.components)?,
        })
    }
}
