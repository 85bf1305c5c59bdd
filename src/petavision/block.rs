//! PetaVision's arrangement of ranks: a grid of rows, columns and batches, cut into blocks.

use crate::error::{ensure, Result};
use crate::exchange::Context;
use std::fmt;

const ACTION: &str = "creating the block";

/// A size or a position in the process grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Triple {
    /// Along y. Row 0 is north.
    pub rows: usize,
    /// Along x. Consecutive ranks lie in one row.
    pub columns: usize,
    /// Along the batch.
    pub batches: usize,
}

impl Triple {
    fn zip(self, other: Self, f: impl Fn(usize, usize) -> usize) -> Self {
        Self {
            rows: f(self.rows, other.rows),
            columns: f(self.columns, other.columns),
            batches: f(self.batches, other.batches),
        }
    }

    fn volume(self) -> usize {
        self.rows.saturating_mul(self.columns).saturating_mul(self.batches)
    }

    fn position_of(self, rank: usize) -> Self {
        Self {
            rows: rank / self.columns % self.rows,
            columns: rank % self.columns,
            batches: rank / self.columns / self.rows,
        }
    }

    fn rank_of(self, position: Self) -> usize {
        position.columns + self.columns * (position.rows + self.rows * position.batches)
    }

    /// Replaces zeros so that the grid uses as many of `ranks` as it can.
    fn completed(self, ranks: usize) -> Self {
        let batches = self.batches.max(1);
        let plane = ranks / batches;
        let rows = match (self.rows, self.columns) {
            (0, 0) => plane.isqrt().max(1),
            (0, columns) => (plane / columns).max(1),
            (rows, _) => rows,
        };
        Self { rows, columns: if self.columns == 0 { (plane / rows).max(1) } else { self.columns }, batches }
    }
}

impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x {} x {}", self.rows, self.columns, self.batches)
    }
}

/// The ranks among which borders are exchanged. Nothing crosses from one block to another.
#[derive(Clone)]
pub struct Block {
    context: Context,
    grid: Triple,
    shape: Triple,
    global_rank: usize,
}

impl Block {
    /// Collective. Cuts `grid` into blocks of `shape`. A zero in `grid` is chosen to suit the number of
    /// ranks, and a zero in `shape` means the whole grid. Ranks beyond the grid get a block on which
    /// nothing can be created.
    pub fn new(context: &Context, grid: Triple, shape: Triple) -> Result<Self> {
        Self::create(context, Ok((grid, shape)))
    }

    pub(crate) fn create(context: &Context, sizes: Result<(Triple, Triple)>) -> Result<Self> {
        let (grid, shape) = context.agree(ACTION, |terms| {
            let ((grid, shape), ranks) = (sizes?, context.size());
            let grid = grid.completed(ranks);
            let shape = shape.zip(grid, |part, whole| if part == 0 { whole } else { part });
            let needed = grid.volume();
            ensure!(
                needed <= ranks,
                Argument,
                "a grid of {grid} needs {needed} ranks, but the communicator has {ranks}"
            );
            let remainder = grid.zip(shape, |whole, part| whole % part);
            ensure!(
                remainder == Triple::default(),
                Argument,
                "blocks of {shape} do not tile a grid of {grid}"
            );
            terms.same("the grid", grid);
            terms.same("the block's shape", shape);
            Ok((grid, shape))
        })?;
        let mut block = Self { context: context.clone(), grid, shape, global_rank: context.rank() };
        if shape.volume() < context.size() {
            block.context = context.split(ACTION, grid.rank_of(block.start()))?;
        }
        Ok(block)
    }

    /// The context of the block's own ranks.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The size of the whole grid.
    pub fn grid(&self) -> Triple {
        self.grid
    }

    /// The size of the block.
    pub fn shape(&self) -> Triple {
        self.shape
    }

    /// The rank in the context that the block was made from.
    pub fn global_rank(&self) -> usize {
        self.global_rank
    }

    /// Where this rank lies in its block.
    pub fn position(&self) -> Triple {
        self.grid.position_of(self.global_rank).zip(self.shape, |at, size| at % size)
    }

    /// Where the block begins in the grid.
    pub fn start(&self) -> Triple {
        self.grid.position_of(self.global_rank).zip(self.shape, |at, size| at - at % size)
    }

    /// Whether this rank is part of the grid at all.
    pub fn is_in_grid(&self) -> bool {
        self.global_rank < self.grid.volume()
    }

    /// One plus the number of compass directions that have a [neighbor](Self::neighbor).
    pub fn neighbor_count(&self) -> usize {
        let steps = (-1..=1).flat_map(|south| (-1..=1).map(move |east| (south, east)));
        1 + steps.filter_map(|(south, east)| Self::neighbor(self.shape, self.position(), south, east)).count()
    }

    /// The rank, within its batch, that is reached by stepping `south` and `east` and stopping at the
    /// edges of `shape`. `None` if that is `from` itself.
    pub fn neighbor(shape: Triple, from: Triple, south: isize, east: isize) -> Option<usize> {
        let step = |at: usize, by, size: usize| at.saturating_add_signed(by).min(size.saturating_sub(1));
        let to = Triple {
            rows: step(from.rows, south, shape.rows),
            columns: step(from.columns, east, shape.columns),
            ..from
        };
        (to != from).then(|| shape.rank_of(Triple { batches: 0, ..to }))
    }
}
