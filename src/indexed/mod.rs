//! Unstructured data, whose ghosts are named by index: LAMA's plans, distributions and halos.

mod columns;
mod directory;
mod distribution;
mod halo;
mod halo_setup;
mod partners;
mod register;

pub use columns::LocalIndex;
pub use distribution::Distribution;
pub(crate) use distribution::Share;
pub use halo::{Halo, HaloArray};
pub use halo_setup::{GhostOrder, HaloNeighbor};
pub use partners::{CommunicationPlan, PlanEntry};
