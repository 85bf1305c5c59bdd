//! Shared memory between the ranks of one node.

mod mailbox;
mod node;
mod prefetch;
mod protocol;
mod root;
mod space;

pub use mailbox::{Arrival, Mailbox};
pub use node::{Address, Node};
pub use root::Root;

// The mailbox and the protocol take these from here, so that a model can put its own in their place.
use super::{Kind, Label, Memory, Message, Stock};
use std::sync::atomic::AtomicU64;
