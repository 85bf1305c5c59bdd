//! Memory that halox owns and that MPI or a neighbour may write to behind Rust's back.

use super::shared::{Address, Node};
use crate::error::Result;
use crate::reuse::Buffer;
use crate::size::{self, HUGE_PAGE};
use std::sync::Arc;

/// Two cache lines, since processors fetch lines in pairs.
pub const ALIGNMENT: usize = 128;

/// An aligned block that never moves. It hands out pointers only, never references.
pub struct Memory {
    start: *mut u8,
    len: usize,
    home: Home,
}

enum Home {
    Heap(*mut libc::c_void),
    /// A mapping and its length.
    Mapped(*mut libc::c_void, usize),
    Node(Arc<Node>, Address),
}

// SAFETY: the block has one owner, any thread may free it, and whoever uses its pointers vouches for that.
unsafe impl Send for Memory {}
// SAFETY: a shared reference only tells where the block is.
unsafe impl Sync for Memory {}

impl Buffer for Memory {
    #[inline]
    fn bytes(&self) -> usize {
        self.len
    }
}

impl Memory {
    /// Zeroed private memory for `what`, whose pages cost nothing until they are used.
    pub fn heap(what: &str, len: usize) -> Result<Self> {
        // SAFETY: calloc takes any size.
        Self::in_block(what, len, unsafe { libc::calloc(len.saturating_add(ALIGNMENT), 1) })
    }

    /// The same with arbitrary contents.
    pub fn scratch(what: &str, len: usize) -> Result<Self> {
        // SAFETY: malloc takes any size.
        Self::in_block(what, len, unsafe { libc::malloc(len.saturating_add(ALIGNMENT)) })
    }

    fn in_block(what: &str, len: usize, block: *mut libc::c_void) -> Result<Self> {
        if block.is_null() {
            return Err(size::out_of_memory(what, len));
        }
        let start = block.cast::<u8>().map_addr(|address| address.next_multiple_of(ALIGNMENT));
        Ok(Self { start, len, home: Home::Heap(block) })
    }

    /// Zeroed private memory in huge pages, if it is large and the system has them. They spare a sweep its page-table walks.
    pub fn huge(what: &str, len: usize) -> Result<Self> {
        if len < HUGE_PAGE / 4 {
            return Self::heap(what, len);
        }
        let (mapped, access) =
            (len.next_multiple_of(HUGE_PAGE) + HUGE_PAGE, libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: a new mapping at an address of the kernel's choice.
        let block = unsafe {
            libc::mmap(std::ptr::null_mut(), mapped, access, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0)
        };
        if block == libc::MAP_FAILED {
            return Err(size::out_of_memory(what, len));
        }
        // SAFETY: advice on the new mapping, which works without it too.
        unsafe { libc::madvise(block, mapped, libc::MADV_HUGEPAGE) };
        let start = block.cast::<u8>().map_addr(|address| address.next_multiple_of(HUGE_PAGE));
        Ok(Self { start, len, home: Home::Mapped(block, mapped) })
    }

    /// Reserved memory that the node's other ranks can map, with arbitrary contents, if there is enough.
    pub fn shared(node: &Arc<Node>, len: usize) -> Option<Self> {
        Self::shared_touched(node, len, |_| ())
    }

    fn shared_touched(node: &Arc<Node>, len: usize, touch: impl FnOnce(*mut u8)) -> Option<Self> {
        let (address, start) = node.allocate(len, touch)?;
        Some(Self { start, len, home: Home::Node(node.clone(), address) })
    }

    /// The same, zeroed. `touch` may take the pages first, from other threads.
    pub fn shared_array(node: &Arc<Node>, len: usize, touch: impl FnOnce(*mut u8)) -> Option<Self> {
        // SAFETY: the block is `len` bytes long, and nobody else knows of it yet.
        Self::shared_touched(node, len, touch).inspect(|memory| unsafe { memory.start.write_bytes(0, len) })
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn node(&self) -> Option<&Arc<Node>> {
        match &self.home {
            Home::Heap(_) | Home::Mapped(..) => None,
            Home::Node(node, _) => Some(node),
        }
    }

    /// Where the node's other ranks find the block.
    pub fn address(&self) -> Option<Address> {
        match self.home {
            Home::Heap(_) | Home::Mapped(..) => None,
            Home::Node(_, address) => Some(address),
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        match &self.home {
            // SAFETY: the block came from the C library.
            Home::Heap(block) => unsafe { libc::free(*block) },
            // SAFETY: the mapping is this block's alone.
            Home::Mapped(block, len) => _ = unsafe { libc::munmap(*block, *len) },
            Home::Node(node, address) => node.release(*address, self.len),
        }
    }
}
