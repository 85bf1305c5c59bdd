//! Halo exchange for MPI simulators.
//!
//! A [`Context`] stands for a group of ranks. Objects are created on it collectively, and then exchange
//! data with their neighbours only: through shared memory on a node, and as MPI messages between nodes.
//!
//! ```
//! use halox::{Block, Context, Layer, Publisher, Triple};
//!
//! # fn main() -> halox::Result<()> {
//! let context = Context::serial()?; // or Context::new(&world)
//! let block = Block::new(&context, Triple::default(), Triple::default())?;
//! let layer = Layer { nx: 4, ny: 1, nf: 1, nbatch: 1, left: 0, right: 0, down: 0, up: 0 };
//! let mut publisher = Publisher::new(&block, &layer, 2, true)?;
//! publisher.publish(&[0.0f32, 3.0, 0.0, 4.0], 1.0)?;
//! publisher.increase_time_level()?;
//! assert_eq!(publisher.read(1)?.active(0).len(), 2);
//! # Ok(())
//! # }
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

pub use collectives::ThreadLevel;
pub use device::{Combination, CombineKernel, Cuda, MemorySpace, MoveKernel};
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
