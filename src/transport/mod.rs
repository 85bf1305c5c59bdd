//! Moves bytes between ranks: through shared memory on a node, else as MPI messages.
//! Nothing outside this module calls MPI.

mod farewell;
mod lane;
mod link;
mod memory;
mod message;
#[cfg_attr(not(any(feature = "mpi", feature = "any-mpi")), allow(unused))]
pub mod mpi;
mod remains;
pub mod shared;
mod stock;
pub mod tags;
mod wire;

pub use lane::{Lane, Port, Room};
pub use link::Links;
pub use memory::{Memory, ALIGNMENT};
pub use message::{Kind, Label, Message};
pub use remains::{Hold, Remains};
pub use stock::Stock;
pub use wire::{InPlace, Order, Owner, Site, SHORT};
