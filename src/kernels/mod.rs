//! The loops that touch data. Each has a plain model that the tuned versions are tested against.
//!
//! # Safety
//! Every function here that takes pointers needs them to be valid for all the elements that its
//! selection or blocks name, and needs what it reads not to overlap what it writes. No alignment is needed.

pub mod active;
mod arithmetic;
pub mod bits;
pub mod coordinates;
mod copy;
mod patches;
pub mod prefetch;
pub mod search;
#[cfg(test)]
mod tests;
mod walk;
mod workers;

pub use arithmetic::{clear, clear_all, combine, combine_back, combine_part, fill};
pub use copy::{copy_blocks, copy_bytes, pack, trade_bytes, transfer_part, unpack};
pub use patches::{run_part, run_patches, Effect};
pub use workers::Workers;
