//! Moves bytes between ranks: through shared memory on a node, else as MPI messages.
//! Nothing outside this module calls MPI.

mod link;
mod memory;
pub mod mpi;
mod pool;
pub mod shared;
mod wire;

pub use link::{Link, Message, Route};
pub use memory::{Memory, ALIGNMENT};
pub use pool::Pool;
