//! What is stored on a grid, and how its arrays are laid out.

use super::{Geometry, Grid, PanelBox};
use crate::element::Element;
use crate::error::{ensure, Result};
use crate::exchange::Terms;
use crate::plan::grid::{Line, Pattern, WallRule};
use crate::plan::tiles::{Format, Links, Selected};
use crate::plan::{KeptPlan, Plan};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// A box of array subscripts, axis by axis. Subscripts count from the first ghost.
pub type Region = Vec<Range<usize>>;

/// The layout of any number of arrays on a grid. On a grid from tiles it stands for the rank's first, and has a
/// [view](Self::on_tile) for each.
pub struct Field {
    pub(super) common: Rc<Common>,
    pub(super) tile: usize,
    pub(super) geometry: Geometry,
}

/// What a field's views have in common.
pub(super) struct Common {
    pub grid: Grid,
    /// The same on all ranks.
    pub number: usize,
    /// A border's field has none.
    pub contents: Option<Contents>,
    /// On a regular grid, for calls that need no patches.
    pub plans: RefCell<Vec<(Pattern, KeptPlan)>>,
}

#[derive(Clone)]
pub(super) struct Contents {
    pub format: Rc<Format>,
    pub selected: Selected,
    /// Only on a grid from tiles. A regular one makes them when they are needed.
    pub links: Option<Rc<Links>>,
    /// The byte at which each tile's array starts in an allocation, and then the size of that.
    pub offsets: Rc<Vec<usize>>,
    /// See [`crate::plan::tiles::replaceable_widths`]. It holds for all ranks.
    pub replaceable: u8,
    pub is_part: bool,
    pub needs_patches: bool,
}

impl Drop for Common {
    fn drop(&mut self) {
        self.grid.0.patched.forget(self.number);
        self.grid.0.formats.borrow_mut().remove(&self.number);
    }
}

impl Field {
    /// The field on this rank's tile number `tile`, in the order that the rank listed them.
    pub fn on_tile(&self, tile: usize) -> Result<Self> {
        let count = self.grid().tile_count();
        ensure!(tile < count, Argument, "the tile is {tile}, but the rank has {count}");
        let geometry = match &self.common.contents {
            Some(contents) => Geometry::of(self.grid(), &contents.format, tile)?,
            None => self.geometry.clone(),
        };
        Ok(Self { common: self.common.clone(), tile, geometry })
    }

    /// The global cells of its tile.
    pub fn cells(&self) -> PanelBox {
        let listed = self.grid().0.list.as_ref().and_then(|list| list.own.get(self.tile));
        PanelBox::new(
            listed.map_or(0, |tile| tile.panel() as usize),
            self.by_axis(|line, tile, _| line.cuts.range(tile)),
        )
    }

    /// The byte at which its tile's array starts in what [`Self::allocate`] gives.
    #[inline]
    pub fn offset(&self) -> usize {
        self.common.contents.as_ref().map_or(0, |contents| contents.offsets[self.tile])
    }

    /// It is the same on all ranks, and no other field's of the grid.
    pub(crate) fn number(&self) -> usize {
        self.common.number
    }

    /// The same field on the same tile.
    pub(super) fn share(&self) -> Self {
        Self { common: self.common.clone(), tile: self.tile, geometry: self.geometry.clone() }
    }

    pub(super) fn contents(&self) -> &Contents {
        self.common.contents.as_ref().expect("a border's field is never handed out")
    }

    /// Where the array of `tile` starts in an allocation, unless it is empty.
    #[inline]
    pub(crate) fn offset_of(&self, tile: usize) -> Option<usize> {
        let offsets = &self.contents().offsets;
        (offsets[tile + 1] > offsets[tile]).then_some(offsets[tile])
    }

    /// Refuses `what` for a part.
    pub(crate) fn check_whole(&self, what: &str) -> Result<()> {
        ensure!(!self.contents().is_part, Argument, "{what} needs a whole field, but this is a part");
        Ok(())
    }

    /// Refuses `what` for a field on a grid from tiles, and for a part.
    pub(crate) fn check_whole_and_regular(&self, what: &str) -> Result<()> {
        let is_part = self.common.contents.as_ref().is_some_and(|contents| contents.is_part);
        ensure!(
            !is_part && self.grid().0.list.is_none(),
            Argument,
            "{what} needs a whole field on a grid with one tile for each rank"
        );
        Ok(())
    }

    /// Other plans are built when they are first used, which needs no other rank.
    #[inline(always)]
    pub(super) fn with_plan<T>(
        &self,
        pattern: Pattern,
        body: impl FnOnce(&KeptPlan) -> Result<T>,
    ) -> Result<T> {
        let mut plans = self.common.plans.borrow_mut();
        let at = plans.iter().position(|(made_for, _)| *made_for == pattern).unwrap_or(plans.len());
        if at == plans.len() {
            plans.push((pattern, KeptPlan::new(self.geometry.layout.plan(pattern)?)));
        }
        body(&plans[at].1)
    }

    pub(crate) fn with_halo_plan<T>(&self, body: impl FnOnce(&Plan) -> Result<T>) -> Result<T> {
        self.with_plan(self.geometry.halo_pattern(None), |plan| body(plan))
    }

    pub(crate) fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// All ranks must have passed this field.
    pub(crate) fn identify(&self, terms: &mut Terms) {
        terms.same(
            "the field",
            format_args!("number {} of grid {}", self.common.number, self.grid().0.channel.tag()),
        );
    }

    /// The grid that the field lies on.
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.common.grid
    }

    /// What each point holds.
    pub fn element(&self) -> Element {
        self.geometry.element
    }

    /// The elements of an array, with ghosts, padding and batch. An empty tile has none.
    pub fn array_len(&self) -> usize {
        self.geometry.len
    }

    /// How many whole arrays follow one another.
    pub fn batch(&self) -> usize {
        self.geometry.batch()
    }

    fn by_axis<T>(&self, value: impl Fn(&Line, usize, usize) -> T) -> Vec<T> {
        let lines = self
            .geometry
            .layout
            .lines
            .iter()
            .zip(&self.geometry.layout.strides)
            .take(self.grid().0.lines.len());
        let mut values: Vec<_> = lines
            .map(|(line, &stride)| value(line, line.tile_of(self.geometry.layout.rank), stride))
            .collect();
        self.grid().reorder(&mut values);
        values
    }

    /// The elements between neighbours along each axis.
    pub fn strides(&self) -> Vec<usize> {
        self.by_axis(|_, _, stride| stride)
    }

    /// The length of each axis with its ghosts, but without padding.
    pub fn extents(&self) -> Vec<usize> {
        self.by_axis(|line, tile, _| line.extent(tile))
    }

    /// The rank's own points.
    pub fn own(&self) -> Region {
        self.by_axis(|line, tile, _| line.halo[0]..line.halo[0] + line.points(tile))
    }

    /// Along each axis, subscript i is the global point `origin + i`.
    pub fn origin(&self) -> Vec<isize> {
        self.cells()
            .cells
            .iter()
            .zip(self.own())
            .map(|(cells, own)| cells.start as isize - own.start as isize)
            .collect()
    }

    /// Divides the own points into a core, which a stencil of `width` can update while the ghosts are under
    /// way, and the boxes round it, none of them empty.
    pub fn split(&self, width: Option<usize>) -> (Region, Vec<Region>) {
        let depth = self.geometry.depth(width);
        let has_seams =
            self.grid().0.list.as_ref().is_some_and(|list| list.domain.has_seams(self.cells().panel as i64));
        let core = self.by_axis(|line, tile, _| {
            let (first, points) = (line.halo[0], line.points(tile));
            let (start, beyond) =
                (line.cuts.range(tile).start, line.cuts.cells() - line.cuts.range(tile).end);
            // Ghosts beyond a wall that is left alone only change next to other ghosts, which the core avoids.
            let margin = |side: usize, at_wall: bool| {
                let still = at_wall && !has_seams && !line.periodic && line.walls[side] == WallRule::Leave;
                line.halo[side].min(if still { 0 } else { depth })
            };
            let low = margin(0, start == 0).min(points);
            first + low..first + low.max(points.saturating_sub(margin(1, beyond == 0)))
        });
        let (mut rest, mut rim) = (self.own(), Vec::new());
        let mut outward: Vec<_> = (0..core.len()).collect();
        self.grid().reorder(&mut outward);
        // Outer axes are peeled first, so that the rim has long rows.
        for axis in outward.into_iter().rev() {
            for slab in [rest[axis].start..core[axis].start, core[axis].end..rest[axis].end] {
                rim.push([&rest[..axis], &[slab], &rest[axis + 1..]].concat());
            }
            rest[axis] = core[axis].clone();
        }
        rim.retain(|region: &Region| region.iter().all(|range| !range.is_empty()));
        (core, rim)
    }
}
