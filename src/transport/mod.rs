//! Moves bytes between ranks: through shared memory on a node, else as MPI messages.
//! Nothing outside this module calls MPI.

mod link;
mod memory;
#[cfg_attr(not(feature = "mpi"), allow(dead_code, unused_imports))]
pub mod mpi;
mod pool;
pub mod shared;
mod wire;

pub use link::{Link, Message, Route};
pub use memory::{Memory, ALIGNMENT};
pub use pool::Pool;
