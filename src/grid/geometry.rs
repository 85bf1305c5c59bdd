//! The arrays of a field, apart from the object that exchanges them.

use super::Grid;
use crate::element::{Element, Op, Scalar};
use crate::error::Result;
use crate::plan::grid::{Layout, Line, Pattern, WallRule, MAX_HALO};
use crate::plan::tiles::{self, Flow, Format, Slot};
use crate::plan::Plan;
use std::rc::Rc;

#[derive(Clone)]
pub struct Geometry {
    /// Its last axis is the batch.
    pub layout: Layout,
    pub element: Element,
    /// Only faces are exchanged.
    pub star: bool,
    /// The elements of an array, padding included.
    pub len: usize,
    /// The deepest halo of any side.
    pub widest: usize,
    /// A wall or a seam changes signs.
    negates: bool,
    /// Only with a wall that slips.
    slipping: Option<Rc<Format>>,
}

impl Geometry {
    pub fn new(layout: Layout, element: Element, star: bool) -> Self {
        let lines = &layout.lines;
        let is_odd = |wall: &WallRule| matches!(wall, WallRule::Mirror { odd: true, .. });
        let negates = lines.iter().any(|line: &Line| !line.periodic && line.walls.iter().any(is_odd));
        let widest = lines.iter().flat_map(|line| line.halo).max().unwrap_or(0);
        let mut geometry = Self { len: 0, layout, element, star, widest, negates, slipping: None };
        if geometry.layout.len() > 0 {
            geometry.len = geometry.layout.strides[geometry.layout.lines.len() - 1] * geometry.batch();
        }
        geometry
    }

    /// That of one of this rank's tiles.
    pub(super) fn of(grid: &Grid, format: &Rc<Format>, tile: usize) -> Result<Self> {
        let (mut lines, seat) = grid.lines_of(tile);
        grid.reorder(&mut lines);
        for (axis, line) in lines.iter_mut().enumerate() {
            (line.halo, line.nodal) = (format.halo[axis].map(|halo| halo as usize), format.nodal[axis]);
            line.walls = format.walls[axis].clone();
        }
        let length =
            |(line, allocated): (&Line, i64)| line.extent(line.tile_of(seat)).max(allocated as usize).max(1);
        let lengths: Vec<_> = lines.iter().zip(format.allocated).map(length).collect();
        crate::size::product("the field", &[&lengths[..], &[format.batch, format.element_bytes()]].concat())?;
        lines.push(Line::unsplit(format.batch));
        let strides = (0..lines.len()).map(|axis| lengths[..axis].iter().product()).collect();
        let (seating, dense_everywhere) = (grid.0.seating.clone(), format.dense_everywhere);
        let layout = Layout { lines, rank: seat, seating, strides, dense_everywhere };
        let plain = Self::new(layout, Element::new(format.scalar, format.components)?, format.star);
        let negates = plain.negates || format.along.iter().any(|&along| along > 0);
        Ok(Self { negates, slipping: format.slips().then(|| format.clone()), ..plain })
    }

    /// The plan that fills all ghosts of one array on a regular grid.
    pub fn halo_plan(&self) -> Result<Plan> {
        let Some(format) = &self.slipping else { return self.layout.plan(self.halo_pattern(None)) };
        let (links, rank) =
            (self.layout.links(self.halo_pattern(None))?, self.layout.seating.rank(self.layout.rank));
        let slot = Slot { links: &links, format, selected: &format.whole(), number: 0 };
        tiles::plan(&[slot], (Flow::Fill, MAX_HALO), (rank, 1), None)
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.len * self.element.size()
    }

    /// The batch elements on this rank.
    pub fn batch(&self) -> usize {
        self.layout.lines.last().map_or(1, |batch| batch.points(batch.tile_of(self.layout.rank)))
    }

    /// Widths beyond the widest halo all mean the same plan.
    #[inline]
    pub fn depth(&self, width: Option<usize>) -> usize {
        width.filter(|&width| width < self.widest).unwrap_or(MAX_HALO)
    }

    #[inline]
    pub fn halo_pattern(&self, width: Option<usize>) -> Pattern {
        Pattern::Halo { width: self.depth(width), star: self.star }
    }

    /// Refuses an array of another type if its values would be combined by `op` or, without one, negated at a wall.
    #[inline]
    pub fn check_scalar(&self, scalar: Scalar, op: Option<Op>) -> Result<()> {
        match op.is_some() || self.negates {
            true => scalar.check_stands_for(self.element.scalar(), op),
            false => Ok(()),
        }
    }
}
