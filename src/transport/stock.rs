//! A context's unused buffers. Objects draw on them and hand theirs back, so a short-lived one allocates little.

use super::shared::Node;
use super::Memory;
use crate::error::Result;
use crate::reuse::{Clock, Pool};
use std::cell::RefCell;
use std::sync::Arc;

/// What each kind of stock holds at most. It bounds the search for a buffer, and what one large call leaves.
const MOST_BUFFERS: usize = 256;
const MOST_BYTES: usize = 64 << 20;

pub struct Stock {
    node: Option<Arc<Node>>,
    private: RefCell<Pool<Memory>>,
    shared: RefCell<Pool<Memory>>,
    clock: RefCell<Clock>,
}

impl Stock {
    pub fn new(node: Option<Arc<Node>>) -> Self {
        Self { node, private: RefCell::default(), shared: RefCell::default(), clock: RefCell::default() }
    }

    pub fn node(&self) -> Option<&Arc<Node>> {
        self.node.as_ref()
    }

    /// At least `len` bytes with arbitrary contents: from an object's own `pool`, or else for it.
    #[inline]
    pub fn private(&self, pool: &mut Pool<Memory>, len: usize) -> Result<Memory> {
        pool.take(len).or_else(|size| self.private_anew(len, size))
    }

    /// The same for a pool that has nothing suitable, and asks for `size` bytes.
    #[cold]
    pub fn private_anew(&self, len: usize, size: usize) -> Result<Memory> {
        let stocked = self.private.borrow_mut().take_up_to(len, 2 * size);
        stocked.map_or_else(|| Memory::scratch("a message", size), Ok)
    }

    /// At least `len` bytes with arbitrary contents that the node's other ranks can map, if there is enough.
    #[cold]
    pub fn shared(&self, len: usize) -> Option<Memory> {
        let (node, mut stock) = (self.node.as_ref()?, self.shared.borrow_mut());
        stock.take_up_to(len, 2 * len - 1).or_else(|| Memory::shared(node, len)).or_else(|| {
            // What lies here counts towards the rank's limit.
            stock.drain().for_each(drop);
            Memory::shared(node, len)
        })
    }

    /// Takes buffers that neither MPI nor another rank uses.
    pub fn take_back(&self, buffers: impl IntoIterator<Item = Memory>) {
        for buffer in buffers {
            let mut stock =
                if buffer.address().is_some() { &self.shared } else { &self.private }.borrow_mut();
            if stock.count() < MOST_BUFFERS && stock.bytes() + buffer.len() <= MOST_BYTES {
                stock.give(buffer);
            }
        }
    }

    /// Counts a creation, or a period of some object's exchanges.
    pub fn age(&self) {
        if self.clock.borrow_mut().ends_period() {
            self.private.borrow_mut().end_period();
            self.shared.borrow_mut().end_period();
        }
    }
}
