//! Exchanges that belong to no object. They go through a queue that every context has from the start, so
//! only the partners need to know of them.

use super::{Call, Channel, Context, Part, Request, Storage};
use crate::element::Element;
use crate::error::{ensure, Result};
use crate::plan::Peer;
use std::rc::Rc;

/// Consecutive elements for, or from, one rank.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub rank: usize,
    pub start: usize,
    pub len: usize,
}

impl Context {
    /// Begins an exchange of stretches, each list in ascending order of rank.
    ///
    /// # Safety
    /// The arrays must hold the stretches. The target must last as long as the request. With `blocking`,
    /// so must the source, the two must be apart, and the caller must wait at once.
    pub(crate) unsafe fn begin_with_partners(
        &self,
        operation: &'static str,
        element: Element,
        (sends, source): (impl Iterator<Item = Stretch>, *const u8),
        (receives, target): (impl Iterator<Item = Stretch>, *mut u8),
        blocking: bool,
    ) -> Result<Request> {
        let mut plan = self.core().partners.borrow_mut();
        let peers = &mut Rc::make_mut(&mut plan).peers;
        let (mut sends, mut receives, mut used) = (sends.peekable(), receives.peekable(), 0);
        while let Some(rank) =
            sends.peek().into_iter().chain(receives.peek()).map(|stretch| stretch.rank).min()
        {
            if used == peers.len() {
                peers.push(Peer::default());
            }
            let peer = &mut peers[used];
            peer.rank = rank;
            let stretches =
                [sends.next_if(|next| next.rank == rank), receives.next_if(|next| next.rank == rank)];
            for (selection, stretch) in [&mut peer.send, &mut peer.receive].into_iter().zip(stretches) {
                selection.clear();
                stretch.map_or(Ok(()), |stretch| selection.push_run(stretch.start, stretch.len))?;
            }
            used += 1;
        }
        peers.truncate(used);
        // A bad entry for the rank itself is reported at the end, so that no partner is left waiting.
        let own = peers.iter().position(|peer| peer.rank == self.rank());
        let own_is_even = own.map_or(Ok(()), |at| {
            let (sent, received) = (peers[at].send.len(), peers[at].receive.len());
            if sent != received {
                peers.remove(at);
            }
            ensure!(
                sent == received,
                Mismatch,
                "{operation}: this rank sends itself {sent} elements, but expects {received}"
            );
            Ok(())
        });
        let channel = Channel::of_context(self);
        let storage = if blocking { channel.blocking_storage() } else { Storage::Lent };
        let part = Part { plan: plan.clone(), source, target, element, storage };
        Ok(channel
            .request(Call { repeats: false, ..Call::forward(operation) }, [part])?
            .ending_with(own_is_even.err()))
    }
}
