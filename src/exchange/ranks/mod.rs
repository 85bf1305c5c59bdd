//! What all ranks of a context do together.

mod agreement;
mod ballot;
mod discovery;
mod notes;
mod roll_call;
mod roster;
mod terms;

pub use agreement::Agreement;
pub use ballot::{Ballot, Flag};
pub use discovery::{Discovery, Topic};
pub use notes::{Notes, MAX_PAYLOAD};
pub use roster::Roster;
pub use terms::Terms;
