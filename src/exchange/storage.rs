//! Arrays that halox allocates, which neighbours on the node can copy to and from directly.

use super::{Context, Terms};
use crate::device::Staging;
use crate::element::Element;
use crate::error::Result;
use crate::plan::{Peer, Plan};
use crate::size;
use crate::transport::Memory;
use std::rc::Rc;

/// Who keeps an array alive, which decides who may touch it when.
#[derive(Clone)]
pub enum Storage {
    /// The caller, who may give the exchange up. It is only touched inside halox calls.
    Lent,
    /// The caller, who is blocked until the exchange ends. MPI may use it in place.
    Pinned,
    /// halox. With `direct`, every rank has it in shared memory wherever that matters.
    Owned { memory: Rc<Memory>, direct: bool },
    /// The codec, in private memory. It is the only part of its exchange.
    Coded(Rc<dyn Codec>),
    /// A memory space. These are an array's packed elements, which the space unpacks and combines itself.
    Staged(Rc<Staging>),
}

/// Knows an array well enough to shorten its messages. Any rank may decline at any time, since the length
/// tells a shortened message from a plain one.
pub trait Codec {
    /// Writes what goes to `peer` in fewer bytes than the plain `message` has, and returns how many. Messages
    /// are aligned to 32 bytes.
    fn encode(&self, peer: &Peer, message: &mut [u8]) -> Option<usize>;

    /// Fills what comes from `peer`.
    ///
    /// # Safety
    /// Nothing else may use the array meanwhile.
    unsafe fn decode(&self, peer: &Peer, message: &[u8]) -> Result<()>;
}

/// A direct copy saves a pass over the data, but costs a second handshake and, on short runs, whole cache
/// lines for a few bytes. `bytes` and `runs` count both directions, so both ranks get the same answer.
#[inline]
pub(super) fn direct_copy_wins(bytes: usize, runs: usize) -> bool {
    bytes >= 8192 && bytes >= runs * 192
}

impl Context {
    /// Whether an exchange of one array by `plan` would gain from having it in shared memory.
    pub(crate) fn would_copy_directly(&self, plan: &Plan, element: Element) -> bool {
        let is_near =
            |rank| rank != self.rank() && self.node().is_some_and(|node| node.seat_of(rank).is_some());
        let gains = |peer: &Peer| {
            let bytes = (peer.send.len() + peer.receive.len()).saturating_mul(element.size());
            peer.direct.as_ref().is_some_and(|direct| direct_copy_wins(bytes, direct.rows))
        };
        plan.peers.iter().any(|peer| is_near(peer.rank) && gains(peer))
    }

    /// Zeroed memory for `count` arrays of `bytes` bytes, shared if that is `wanted` and possible. The vote
    /// tells whether every rank got its wish.
    pub(crate) fn allocate(
        &self,
        count: usize,
        bytes: usize,
        wanted: bool,
        terms: &mut Terms,
    ) -> Result<Memory> {
        let total = size::product("the arrays", &[count, bytes])?;
        let touch = |start| self.workers().first_touch(start, total, bytes);
        let shared = self.node().filter(|_| wanted).map(|node| Memory::shared_array(node, total, touch));
        terms.vote(shared.as_ref().is_none_or(Option::is_some));
        // A huge page would lie near only one of the threads that use it.
        let private = if self.workers().would_split(bytes) { Memory::heap } else { Memory::huge };
        shared.flatten().map_or_else(|| private(total).inspect(|memory| touch(memory.start())), Ok)
    }
}
