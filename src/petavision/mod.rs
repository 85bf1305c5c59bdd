//! All that is particular to PetaVision: its blocks of ranks, its layers, and its `.pvp` files.

mod block;
mod border;
mod formats;
mod layer;
mod pvp;
#[cfg(test)]
mod tests;

pub use block::{Block, Triple};
pub use border::Border;
pub use formats::Format;
pub use layer::Layer;
