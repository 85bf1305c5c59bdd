//! Halo exchange for MPI simulators.
//!
//! A [`Context`] stands for a group of ranks. Objects are created on it collectively, and then exchange
//! data with their neighbours only: through shared memory on a node, and as MPI messages between nodes.
//!
//! | To exchange | Start from |
//! |---|---|
//! | The ghosts of a structured grid, or of a list of tiles | [`Grid`] and [`Field`] |
//! | A field between two tilings | [`Transfer`] |
//! | The ghosts of a sparse matrix or a mesh | [`Distribution`] and [`Halo`] |
//! | Particles, by position or by destination | [`Particles`] or [`Irregular`] |
//! | A field's recent past | [`Publisher`] |
//!
//! ```
//! use halox::{Axis, Context, Field, FieldSpec, Grid, GridOptions};
//!
//! let context = Context::serial()?; // or Context::new(&world)
//! let axes = [64, 128].map(|cells| Axis { cells, periodic: true, ..Axis::default() });
//! let grid = Grid::new(&context, &axes, GridOptions::default())?;
//! let field = Field::new(&grid, &FieldSpec::of::<f64>(&grid, 2))?;
//! let mut u = vec![0.0; field.array_len()];
//! field.exchange(&mut u)?;
//! # Ok::<(), halox::Error>(())
//! ```

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
compile_error!("halox needs 64-bit Linux");

mod checkpoint;
mod collectives;
mod device;
mod diagnosis;
mod element;
mod error;
mod exchange;
mod ffi;
mod grid;
mod indexed;
mod irregular;
mod kernels;
mod limits;
mod particles;
mod petavision;
mod plan;
mod publisher;
#[doc(hidden)]
pub mod raw;
mod reuse;
mod settings;
mod size;
mod transport;

pub use bytemuck;
#[cfg(feature = "mpi")]
pub use mpi;

pub use collectives::ThreadLevel;
pub use device::{
    BoxesKernel, Combination, CombineKernel, Gpu, Gpu as Cuda, GpuKind, GpuOptions, MemorySpace, MoveKernel,
};
pub use diagnosis::Statistics;
pub use element::{Element, Op, Scalar, Value};
pub use error::{Error, ErrorKind, Result};
pub use exchange::{Context, Request};
pub use grid::{
    Axis, Backflow, Field, FieldAxis, FieldOptions, FieldSpec, FieldStorage, Grid, GridArray, GridExchange,
    GridOptions, Owner, PanelBox, Part, Region, Tile, TileOptions, TileSizes, Transfer, TransferOptions,
    Wall, MAX_GRID_AXES,
};
pub use indexed::{
    CommunicationPlan, Distribution, GhostOrder, Halo, HaloArray, HaloNeighbor, LocalIndex, PlanEntry,
};
pub use irregular::Irregular;
pub use kernels::active::Active;
pub use particles::{Column, Coordinate, ParticleAxis, ParticleOptions, Particles, Positions};
pub use petavision::{Block, Border, Format as CheckpointFormat, Layer, Triple};
pub use plan::factorize::{factorize2, factorize3, grid_position};
pub use plan::tiles::{Pivot, Seam, SeamAxis};
pub use publisher::{Level, Publisher};
pub use settings::Settings;

/// What `{:?}` shows of each object.
macro_rules! debug {
    ($($object:ident: $($query:ident),*;)*) => {$(
        impl std::fmt::Debug for $object {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($object))$(.field(stringify!($query), &self.$query()))*.finish_non_exhaustive()
            }
        }
    )*};
}

debug! {
    Context: rank, size;
    Distribution: global_len, local_len;
    Field: element, batch, extents, own, origin;
    FieldStorage:;
    Gpu:;
    Grid: tile_count, tile;
    Halo: owned_len, ghost_len;
    Irregular: statistics;
    Particles: owned, ghosts;
    Publisher: levels, level_len;
    Request:;
    Transfer: statistics;
}

/// The manual's code.
#[cfg(all(doctest, feature = "mpi"))]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
