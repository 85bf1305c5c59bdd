//! Shared memory between the ranks of one node.

mod mailbox;
mod node;
mod prefetch;
mod protocol;
mod space;

pub use mailbox::{Arrival, Mailbox, Root};
pub use node::{Address, Node, TAGS};

use std::sync::atomic::AtomicU64;
