//! Shared memory between the ranks of one node.

mod mailbox;
mod node;
mod protocol;
mod root;
mod shuttle;
mod space;

pub use mailbox::{Arrival, Mailbox};
pub use node::{Address, Node};
pub use root::Root;
pub use shuttle::Trade;

// The mailbox and the protocol take these from here, so that a model can put its own in their place.
use super::{Kind, Label, Memory, Message, Stock};
use crate::kernels::prefetch;
use std::sync::atomic::AtomicU64;
