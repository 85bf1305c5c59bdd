//! Exchanges that belong to no object. They go through a queue that every context has from the start, so
//! only the partners need to know of them.

use super::queue::Queue;
use super::{Array, Call, Channel, Context, Request, Signature, Waiting};
use crate::element::Element;
use crate::error::{error, Result};
use crate::plan::{KeptPlan, Peer, Plan, Selection};
use crate::size;
use crate::transport::Port;
use std::cell::RefCell;
use std::rc::Rc;

/// Consecutive elements for, or from, one rank.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub rank: usize,
    pub start: usize,
    pub len: usize,
}

/// The calls that partners can make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dealing {
    ByPlan,
    Shift,
    /// The count that precedes a shift of any length.
    CountOfShift,
    Swap,
}

const OPERATIONS: [(&str, &str); 4] = [
    ("exchange_by_plan", "an exchange by plan"),
    ("shift", "a shift"),
    ("shift", "the count of a shift"),
    ("swap", "a swap"),
];

fn describe(signature: Signature) -> String {
    let operation = OPERATIONS.get(usize::from(signature.operation())).map_or("unknown", |names| names.1);
    format!("{operation} of {}", signature.list_elements())
}

pub struct Partners {
    pub(super) queue: Rc<RefCell<Queue>>,
    /// That of the latest exchange.
    plan: RefCell<KeptPlan>,
}

impl Partners {
    pub(super) fn new(port: Port) -> Self {
        Self {
            queue: Rc::new(RefCell::new(Queue::new("context", describe, port, Default::default()))),
            plan: RefCell::default(),
        }
    }

    /// Begins an exchange of stretches, each list in ascending order of rank.
    ///
    /// # Safety
    /// The arrays must hold the stretches, and be apart unless it is a swap. The target must last as long as
    /// the request. So must the source if the caller waits at once.
    pub unsafe fn begin(
        &self,
        context: &Context,
        (dealing, waiting): (Dealing, Waiting),
        element: Element,
        (sends, source): (impl Iterator<Item = Stretch> + Clone, *const u8),
        (receives, target): (impl Iterator<Item = Stretch> + Clone, *mut u8),
    ) -> Result<Request> {
        let (mut plan, operation) = (self.plan.borrow_mut(), OPERATIONS[dealing as usize].0);
        let mut shortfall = None;
        // A call that repeats the latest keeps its schedule.
        if !has_stretches(&plan, sends.clone(), receives.clone()) {
            let peers = &mut plan.edit().peers;
            list_peers(peers, sends, receives).inspect_err(|_| peers.clear())?;
            // A bad entry for the rank itself is reported at the end, so that no partner is left waiting.
            let is_uneven =
                |peer: &Peer| peer.rank == context.rank() && peer.send.len() != peer.receive.len();
            shortfall = peers.iter().position(is_uneven).map(|at| peers.remove(at)).map(|own| {
                let (sent, received) = (own.send.len(), own.receive.len());
                error!(
                    Mismatch,
                    "{operation}: this rank sends itself {sent} elements, but expects {received}"
                )
            });
        }
        let call = Call { object_survives: true, ..Call::forward(operation, waiting) };
        let request = Channel::of_context(context, &self.queue).request(call, |operands| {
            operands.signature = Signature::new(dealing as u8);
            operands.signature.add_elements(element, context.checks());
            operands.may_overlap = dealing == Dealing::Swap;
            operands.add(&plan, [Array::lent(source, element), Array::lent(target, element)])
        });
        Ok(request?.ending_with(shortfall))
    }
}

/// Whether [`list_peers`] would leave `plan` as it is.
fn has_stretches(
    plan: &Plan,
    sends: impl Iterator<Item = Stretch>,
    receives: impl Iterator<Item = Stretch>,
) -> bool {
    let (mut sends, mut receives) = (sends.peekable(), receives.peekable());
    let is_listed = |peer: &Peer| {
        let stretches =
            [sends.next_if(|next| next.rank == peer.rank), receives.next_if(|next| next.rank == peer.rank)];
        let is_same = |(selection, stretch): (&Selection, Option<Stretch>)| match stretch
            .filter(|stretch| stretch.len > 0)
        {
            Some(stretch) => selection.len() == stretch.len && selection.contiguous() == Some(stretch.start),
            None => selection.is_empty(),
        };
        stretches.iter().any(Option::is_some)
            && [&peer.send, &peer.receive].into_iter().zip(stretches).all(is_same)
    };
    plan.peers.iter().all(is_listed) && sends.next().is_none() && receives.next().is_none()
}

/// Reuses the entries that are there.
fn list_peers(
    peers: &mut Vec<Peer>,
    sends: impl Iterator<Item = Stretch>,
    receives: impl Iterator<Item = Stretch>,
) -> Result<()> {
    let (mut sends, mut receives, mut used) = (sends.peekable(), receives.peekable(), 0);
    while let Some(rank) = sends.peek().into_iter().chain(receives.peek()).map(|stretch| stretch.rank).min() {
        if used == peers.len() {
            size::push("the partners", peers, Peer::between_arrays(rank))?;
        }
        let peer = &mut peers[used];
        peer.rank = rank;
        let stretches = [sends.next_if(|next| next.rank == rank), receives.next_if(|next| next.rank == rank)];
        for (selection, stretch) in [&mut peer.send, &mut peer.receive].into_iter().zip(stretches) {
            selection.clear();
            stretch.map_or(Ok(()), |stretch| selection.push_run(stretch.start, stretch.len))?;
        }
        used += 1;
    }
    peers.truncate(used);
    Ok(())
}
