//! PetaVision's layers: fields of floats on a grid of features, x, y and batch.

use super::Block;
use crate::element::Element;
use crate::error::{ensure, Result};
use crate::exchange::Terms;
use crate::grid::Geometry;
use crate::plan::grid::{Cuts, Layout, Line};
use crate::publisher::{Publisher, Ring};
use crate::size;

/// One rank's part of a layer, the same on all ranks. In memory, features are innermost, then x, y and batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layer {
    /// Cells along x, without the halo.
    pub nx: usize,
    /// Cells along y, without the halo.
    pub ny: usize,
    /// Features of each cell.
    pub nf: usize,
    /// Batch elements.
    pub nbatch: usize,
    /// The halo before x = 0.
    pub left: usize,
    /// The halo after the last x.
    pub right: usize,
    /// The halo after the last y.
    pub down: usize,
    /// The halo before y = 0.
    pub up: usize,
}

impl Layer {
    /// Checks the layer and lays it over the block's ranks.
    pub(super) fn geometry(&self, block: &Block, terms: &mut Terms) -> Result<Geometry> {
        ensure!(
            block.is_in_grid(),
            Argument,
            "global rank {} lies beyond the grid of {}",
            block.global_rank(),
            block.grid()
        );
        for (name, size) in [("nx", self.nx), ("ny", self.ny), ("nf", self.nf), ("nbatch", self.nbatch)] {
            ensure!(size > 0, Argument, "{name} is 0, expected at least 1");
            terms.same(name, size);
        }
        for (side, width) in
            [("left", self.left), ("right", self.right), ("down", self.down), ("up", self.up)]
        {
            terms.same(format_args!("the {side} halo"), width);
        }
        let split = |cells, tiles, rank_stride, halo| {
            let cells = size::product("the layer", &[cells, tiles])?;
            Ok(Line::plain(Cuts::Even { cells, tiles }, rank_stride, halo))
        };
        let shape = block.shape();
        let lines = vec![
            split(self.nf, 1, 1, [0, 0])?,
            split(self.nx, shape.columns, 1, [self.left, self.right])?,
            split(self.ny, shape.rows, shape.columns, [self.up, self.down])?,
            split(self.nbatch, shape.batches, shape.columns * shape.rows, [0, 0])?,
        ];
        let layout = Layout::dense(lines, block.context().rank())?;
        size::product("the layer", &[layout.len(), size_of::<f32>()])?;
        Ok(Geometry::new(layout, Element::of::<f32>(), false))
    }
}

impl Publisher {
    /// Collective over the block. All `levels` start as zeros, with an update time of minus infinity.
    /// A `sparse` publisher lists the active cells of each level.
    pub fn new(block: &Block, layer: &Layer, levels: usize, sparse: bool) -> Result<Self> {
        Self::for_layer(block, Ok((*layer, Ring { levels, sparse, array_len: None })))
    }

    pub(crate) fn for_layer(block: &Block, arguments: Result<(Layer, Ring)>) -> Result<Self> {
        Self::create(block.context(), |terms| {
            let (layer, ring) = arguments?;
            Ok((layer.geometry(block, terms)?, ring))
        })
    }
}
