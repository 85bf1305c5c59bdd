//! The arrays of a field, apart from the object that exchanges them.

use crate::element::{Element, Op, Scalar};
use crate::error::Result;
use crate::plan::grid::{Layout, Line, Pattern, WallRule, MAX_HALO};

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
    /// A wall changes signs.
    negates: bool,
}

impl Geometry {
    pub fn new(layout: Layout, element: Element, star: bool) -> Self {
        let lines = &layout.lines;
        let is_odd = |wall: &WallRule| matches!(wall, WallRule::Mirror { odd: true, .. });
        let negates = lines.iter().any(|line: &Line| !line.periodic && line.walls.iter().any(is_odd));
        let widest = lines.iter().flat_map(|line| line.halo).max().unwrap_or(0);
        let mut geometry = Self { len: 0, layout, element, star, widest, negates };
        if geometry.layout.len() > 0 {
            geometry.len = geometry.layout.strides[geometry.layout.lines.len() - 1] * geometry.batch();
        }
        geometry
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
