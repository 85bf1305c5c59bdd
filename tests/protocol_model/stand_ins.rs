//! What the mailbox needs of its surroundings, in one process and under loom's eyes.

use crate::mailbox::CELL;
use crate::protocol::Header;
use loom::cell::UnsafeCell;
use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex};

pub mod error {
    pub type Result<T> = std::result::Result<T, ()>;
}

pub mod prefetch {
    pub fn for_reading(_: *const u8, _: usize) {}
    pub fn for_writing(_: *const u8, _: usize) {}
}

pub type Address = u64;

/// A number whose every access loom checks.
#[derive(Default)]
pub struct Payload(UnsafeCell<u64>);

impl Payload {
    pub fn write(&self, value: u64) {
        // SAFETY: loom checks this access.
        self.0.with_mut(|place| unsafe { *place = value });
    }

    pub fn read(&self) -> u64 {
        // SAFETY: loom checks this access.
        self.0.with(|place| unsafe { *place })
    }
}

// SAFETY: loom runs its threads one at a time.
unsafe impl Send for Payload {}
// SAFETY: as above.
unsafe impl Sync for Payload {}

/// All blocks of both ranks. loom cannot watch plain bytes, so each stretch has a shadow that is used with them.
#[derive(Default)]
pub struct Node(Mutex<Vec<Block>>);

type Block = (Vec<u64>, Vec<Arc<Payload>>);

/// The bytes of a stretch.
pub const SHADOWED: usize = 512;

impl Node {
    pub fn locate(&self, address: Address) -> error::Result<*mut u8> {
        Ok(address as *mut u8)
    }

    pub fn shadow(&self, place: *const u8) -> Arc<Payload> {
        let blocks = self.0.lock().unwrap();
        let (words, shadows) =
            blocks.iter().find(|block| block.0.as_ptr_range().contains(&place.cast())).unwrap();
        shadows[(place.addr() - words.as_ptr().addr()) / SHADOWED].clone()
    }
}

pub struct Memory(*mut u8, usize);

impl Memory {
    pub fn start(&self) -> *mut u8 {
        self.0
    }

    pub fn len(&self) -> usize {
        self.1
    }

    pub fn address(&self) -> Option<Address> {
        Some(self.0 as Address)
    }
}

impl crate::reuse::Buffer for Memory {
    fn bytes(&self) -> usize {
        self.1
    }
}

pub struct Stock {
    node: Arc<Node>,
    blocks_left: Cell<usize>,
    idle: RefCell<Vec<Memory>>,
}

impl Stock {
    pub fn new(node: Arc<Node>, blocks: usize) -> Self {
        Self { node, blocks_left: Cell::new(blocks), idle: RefCell::default() }
    }

    pub fn shared(&self, len: usize) -> Option<Memory> {
        let mut idle = self.idle.borrow_mut();
        if let Some(at) = idle.iter().position(|memory| memory.1 == len) {
            return Some(idle.swap_remove(at));
        }
        self.blocks_left.set(self.blocks_left.get().checked_sub(1)?);
        let mut words = vec![0u64; len.div_ceil(8)];
        let shadow = (0..len.div_ceil(SHADOWED)).map(|_| Arc::default()).collect();
        let start = words.as_mut_ptr();
        if len == CELL {
            // SAFETY: a cell has room for its header. Zeros are no atomics of loom's.
            unsafe { start.cast::<Header>().write(Header::default()) };
        }
        self.node.0.lock().unwrap().push((words, shadow));
        Some(Memory(start.cast(), len))
    }

    /// Whoever gets a block next may write to it at once.
    pub fn take_back(&self, buffers: impl IntoIterator<Item = Memory>) {
        for buffer in buffers {
            (0..buffer.1)
                .step_by(SHADOWED)
                .for_each(|at| self.node.shadow(buffer.0.wrapping_add(at)).write(u64::MAX));
            self.idle.borrow_mut().push(buffer);
        }
    }
}
