//! Plans for any tiles on any ranks, for parts of fields, and between tilings.
//!
//! A tile's owner works out its [`Link`]s: which boxes of the tile stand for which boxes elsewhere. The owners of
//! those get a copy. Every kind of exchange is then cut from the links by both ranks alike, with no further word.
//! Axes are in memory order, innermost first, and those that a grid lacks have one cell.

mod chunks;
mod conflicts;
mod curve;
mod domain;
mod format;
mod link;
mod patching;
mod pieces;
mod probe;
mod rules;
mod seam;
mod tables;
mod tree;
mod values;

pub use chunks::{Chunk, Chunks, Record};
pub use conflicts::replaceable_widths;
pub use curve::Curve;
pub use domain::Domain;
pub use format::{Format, Selected};
pub use link::{KnownTile, Link, Links, Purpose, Source};
pub use patching::{plan, Flow, Slot};
pub use pieces::{Carriage, Corner, Cutout, Piece};
pub use rules::links_into;
pub use seam::{Pivot, Seam, SeamAxis};
pub use tables::Spacing;
pub use tree::{Cuboid, Placed, Tree};

/// The most axes of a grid.
pub const AXES: usize = 6;

pub type PerAxis<T> = [T; AXES];

/// The most cells along one axis of a tile. Links count points and ghosts in 32 bits.
pub const MAX_TILE_CELLS: usize = 1 << 30;

const LINKS: &str = "the boxes of a plan";
