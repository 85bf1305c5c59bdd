//! The engine: carries plans out, with begin, test and wait.

mod agreement;
mod call;
mod channel;
mod checking;
mod context;
mod discovery;
mod flight;
mod lifecycle;
mod partners;
mod patience;
mod queue;
mod request;
mod roll_call;
mod spaces;
mod storage;
mod stores;

pub use agreement::Terms;
pub use call::{Call, Part};
pub use channel::Channel;
pub use context::Context;
pub use discovery::{Notes, MAX_NOTE};
pub use partners::Stretch;
pub use request::Request;
pub use storage::{Codec, Storage};
