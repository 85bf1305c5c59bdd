//! The engine. An object describes a [`Call`] to its [`Channel`]: plans, and the arrays that they speak of.
//! The channel's queue looks up the schedule for them, and `run` carries that out.
//!
//! To follow one exchange, read `Channel::begin`, `Queue::begin`, `schedule`, `run/begin.rs` and `run/finish.rs`.
//! `ranks` has what all ranks of a context do together.

mod array;
mod call;
mod channel;
mod context;
mod equipment;
mod lanes;
mod ledger;
mod lifetimes;
mod mover;
mod partners;
mod patience;
mod queue;
mod ranks;
mod request;
mod run;
mod schedule;
mod signature;
#[cfg(test)]
mod tests;

pub use array::{Allocation, Array};
pub use call::{Call, Codec, Operands, Waiting};
pub use channel::{Channel, Subject};
pub use context::Context;
pub use partners::{Dealing, Stretch};
#[cfg(any(feature = "mpi", feature = "any-mpi"))]
pub use patience::Patience;
pub use ranks::{Notes, Terms, Topic, MAX_PAYLOAD};
pub use request::Request;
pub use schedule::would_copy_directly;
pub use signature::Signature;
