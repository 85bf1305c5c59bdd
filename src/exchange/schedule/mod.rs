//! Plans compiled for the arrays of a call: a path to each neighbour, and flat tables of copies.
//!
//! A schedule holds no array's address, so it serves every call of the same shape.

mod cache;
mod compile;
mod devices;
mod entry;
mod jobs;
mod stretches;

pub use cache::Schedules;
pub use compile::{goes_whole, would_copy_directly};
pub use stretches::Stretches;

use crate::element::Scalar;
use crate::plan::images::Images;
use crate::plan::patches::Patches;
use crate::plan::{Peer, Selection};
use std::ops::Range;
use std::ptr::NonNull;

const WHAT: &str = "a schedule";

/// The two sides of a route or an entry.
pub const LEAVING: usize = 0;
pub const ARRIVING: usize = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Path {
    /// To the rank itself.
    Local,
    /// From array to array on a node. The lane's messages hold the arrays' addresses.
    Direct,
    /// Packed into shared memory.
    Mailbox,
    /// As MPI messages.
    Mpi,
}

/// All that passes between this rank and one other, as one message each way. Even an empty one is sent: it
/// keeps a rank from running ahead without bound, and gives its buffers back.
pub struct Route {
    pub rank: usize,
    pub path: Path,
    /// Its place among the object's lanes, unless the path is local.
    pub lane: usize,
    /// The bytes that leave and arrive.
    pub sends: usize,
    pub receives: usize,
    /// Its rows of the schedule's tables. Only a route that can take up a loan has both packs and pairs.
    pub packs: Range<usize>,
    pub unpacks: Range<usize>,
    pub pairs: Range<usize>,
    /// How many addresses those have.
    pub addresses: usize,
    /// Where the bytes that are [`LEAVING`] and [`ARRIVING`] lie, if MPI could use them there.
    pub in_place: [Option<Spot>; 2],
    /// Or where they lie in several long stretches.
    pub stretches: Option<Stretches>,
    /// The plans show that it is packed anyway: for a codec, several entries or many runs. Both ranks see that alike.
    pub is_scattered: bool,
    /// The length of the parts in which it can pack and unpack, or 0.
    pub part: usize,
    /// The neighbour may combine what leaves straight from the arrays.
    pub lends: bool,
    /// It lends, or what leaves is long enough to go in parts.
    pub may_owe: bool,
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub array: usize,
    /// In bytes.
    pub offset: usize,
}

/// A copy between an array and a message.
pub struct Step {
    pub array: usize,
    pub cells: Elements,
    pub in_message: Range<usize>,
}

pub enum Elements {
    /// They follow one another from this byte on.
    From(usize),
    Selected(InPlan<Selection>),
    /// Positions, whose axes may lie apart.
    Positions(InPlan<Selection>),
    /// Ghosts, of which several repeat one element of the message.
    Images(InPlan<Images>),
    /// They lie in many arrays, which count from the step's.
    Patched(InPlan<Patches>, Scalar),
}

/// A plan's entry that is copied from array to array.
pub struct Pair {
    /// This rank's arrays that send and receive. Those of patches count from there.
    pub arrays: [usize; 2],
    /// Which of the addresses in a route's message are this pair's.
    pub addresses: Range<usize>,
    pub peer: InPlan<Peer>,
    /// If a neighbour's loan is for a device: where it goes in the packed buffer, and how.
    pub for_device: Option<(Spot, InPlan<Patches>)>,
}

/// A part of a plan that a schedule was compiled from, or of the schedule itself.
pub struct InPlan<T>(NonNull<T>);

impl<T> InPlan<T> {
    /// # Safety
    /// The caller must hold the schedule's plans in the same edition, as an exchange does.
    #[inline(always)]
    pub unsafe fn get(&self) -> &T {
        self.0.as_ref()
    }
}

#[derive(Default)]
pub struct Schedule {
    /// In ascending order of rank.
    pub routes: Vec<Route>,
    pub packs: Vec<Step>,
    pub unpacks: Vec<Step>,
    pub pairs: Vec<Pair>,
    /// Where each stretch starts.
    pub spots: Vec<Spot>,
    pub devices: devices::Deployment,
    /// Which route is local.
    pub local: Option<usize>,
    /// What the local route brings is sent on to others, so that runs first.
    pub relays: bool,
    /// The array that a plan wants as scratch, and its bytes.
    pub scratch: Option<(usize, usize)>,
    /// There is work left once everything has arrived.
    pub has_work_at_end: bool,
    /// Sending takes less time than a message's journey, so the receives can be posted during that.
    pub sends_first: bool,
    /// While compiling: the rank, plan and position of every entry.
    entries: Vec<[usize; 3]>,
}

impl Schedule {
    /// The lanes of the routes that go by MPI.
    #[inline(always)]
    pub fn mpi_lanes(&self) -> impl Iterator<Item = usize> + '_ {
        self.routes.iter().filter(|route| route.path == Path::Mpi).map(|route| route.lane)
    }
}
