//! What an object asks the engine to exchange, and how.

use super::Storage;
use crate::element::{Element, Op};
use crate::plan::{Peer, Plan, Selection};
use std::rc::Rc;

/// One array's share of an exchange.
#[derive(Clone)]
pub struct Part {
    pub plan: Rc<Plan>,
    pub source: *const u8,
    pub target: *mut u8,
    pub element: Element,
    pub storage: Storage,
}

impl Part {
    /// How what arrives is combined here, on the host.
    #[inline]
    pub(super) fn op(&self, call: Call) -> Option<Op> {
        call.op.filter(|_| !matches!(self.storage, Storage::Staged(_)))
    }

    /// An array that is both source and target.
    #[inline]
    pub fn in_place(plan: &Rc<Plan>, array: *mut u8, element: Element, storage: Storage) -> Self {
        Self { plan: plan.clone(), source: array, target: array, element, storage }
    }
}

/// How the parts are exchanged.
#[derive(Clone, Copy)]
pub struct Call {
    /// For messages.
    pub operation: &'static str,
    /// Data flows from each plan's receive side to its send side.
    pub backward: bool,
    /// What arrives is combined with what is there, in ascending order of the sender's rank.
    pub op: Option<Op>,
    /// What the rank receives from itself is cleared once it has been sent, so that `op` starts afresh there.
    pub clears: bool,
    /// The caller must not change what is sent until the exchange has ended.
    pub holds_source: bool,
    /// A digest of whatever else the ranks must have chosen alike.
    pub signature: u32,
    /// The plans are likely to be used again. Remembering one would make its owner copy it to change it.
    pub repeats: bool,
}

impl Call {
    pub const fn forward(operation: &'static str) -> Self {
        Self {
            operation,
            backward: false,
            op: None,
            clears: false,
            holds_source: false,
            signature: 0,
            repeats: true,
        }
    }

    /// For the cells of a grid.
    pub const fn holding(operation: &'static str) -> Self {
        Self { holds_source: true, ..Self::forward(operation) }
    }

    /// Adds a choice to the signature.
    #[inline]
    pub fn sign(&mut self, choice: usize) {
        self.signature =
            (self.signature ^ choice as u32).wrapping_add(1).wrapping_mul(0x9e37_79b9).rotate_left(13);
    }

    #[inline]
    pub(super) fn sides(self, peer: &Peer) -> (&Selection, &Selection) {
        if self.backward {
            (&peer.receive, &peer.send)
        } else {
            (&peer.send, &peer.receive)
        }
    }
}
