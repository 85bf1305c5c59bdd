//! The block through which two ranks open an object's mailbox without a handshake.

use super::mailbox::Entry;
use super::{Mailbox, Memory, Node, Stock};
use crate::error::Result;
use std::rc::Rc;
use std::sync::Arc;

/// An object's entries for all seats.
pub struct Root {
    node: Arc<Node>,
    stock: Rc<Stock>,
    entries: Memory,
    tag: u16,
}

impl Root {
    /// Neighbours may look for the root once a collective call has shown that every rank has one.
    pub fn new(stock: &Rc<Stock>, tag: u16) -> Option<Self> {
        let node = stock.node()?.clone();
        let len = node.ranks().len() * size_of::<Entry>();
        let entries = stock.shared(len)?;
        // SAFETY: the block is at least so long, and nobody else knows of it.
        unsafe { entries.start().write_bytes(0, len) };
        node.root_address(node.seat(), tag).ok()?.set(entries.address()?);
        Some(Self { node, stock: stock.clone(), entries, tag })
    }

    pub fn reaches(&self, rank: usize) -> bool {
        self.node.seat_of(rank).is_some()
    }

    /// The mailbox with `rank`, if that is on this node. It must not outlive the root.
    pub fn mailbox(&self, rank: usize) -> Result<Option<Mailbox>> {
        let Some(seat) = self.node.seat_of(rank) else { return Ok(None) };
        let theirs = self.node.locate(self.node.root_address(seat, self.tag)?.get())?;
        let entry = |entries: *mut u8, seat: usize| entries.cast::<Entry>().wrapping_add(seat).cast_const();
        let entries = [entry(self.entries.start(), seat), entry(theirs, self.node.seat())];
        // SAFETY: a root is kept until every rank is done with its object.
        Ok(Some(unsafe { Mailbox::new(self.node.clone(), self.stock.clone(), entries) }))
    }

    /// Tells each of the node's ranks that no more messages come than its `turns`.
    pub fn close(&self, turns: impl Fn(usize) -> u64) {
        for (seat, &rank) in self.node.ranks().iter().enumerate() {
            // SAFETY: the block has an entry for each seat, and entries are all atomics.
            unsafe { &*self.entries.start().cast::<Entry>().add(seat) }.close(turns(rank));
        }
    }

    /// Every rank is done with the object.
    pub fn retire(self) {
        self.stock.take_back([self.entries]);
    }
}
