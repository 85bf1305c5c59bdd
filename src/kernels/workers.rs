//! Spreads large copies over the caller's threads. halox starts none of its own.

use super::copy::Move;
use super::walk;
use crate::plan::{Block, Selection};
use std::ops::Range;
use std::rc::Rc;

/// Less than this is not worth a task.
const TASK_BYTES: usize = 128 << 10;
const MOST_TASKS: usize = 256;

/// Runs `task(0)` to `task(count - 1)`, each once, on any threads, and returns when all have ended.
pub type ParallelFor = dyn Fn(usize, &(dyn Fn(usize) + Sync));

#[derive(Clone, Default)]
pub struct Workers(pub Option<Rc<ParallelFor>>);

/// One of `of` nearly equal parts.
#[derive(Clone, Copy)]
pub struct Share {
    pub number: usize,
    pub of: usize,
}

impl Share {
    pub fn range(self, len: usize) -> Range<usize> {
        len * self.number / self.of..len * (self.number + 1) / self.of
    }
}

struct Shared<F>(F);

// SAFETY: `Workers::run` asks for a task that may run on several threads at once.
unsafe impl<F> Sync for Shared<F> {}

impl<F: Fn(Share)> Shared<F> {
    fn call(&self, share: Share) {
        self.0(share);
    }
}

/// After a failed `populate`: whether the kernel does not know the call, rather than lacks the pages.
fn is_old_kernel() -> bool {
    std::io::Error::last_os_error().raw_os_error() == Some(libc::EINVAL)
}

impl Workers {
    /// Whether work on `bytes` bytes would be split.
    #[inline]
    pub fn would_split(&self, bytes: usize) -> bool {
        self.0.is_some() && bytes >= 2 * TASK_BYTES
    }

    /// Runs `task` on every share of work on `bytes` bytes.
    ///
    /// # Safety
    /// Shares must write apart from each other, and touch nothing that belongs to one thread.
    pub unsafe fn run(&self, bytes: usize, task: impl Fn(Share)) {
        let (of, task) = ((bytes / TASK_BYTES).min(MOST_TASKS), Shared(task));
        match self.0.as_ref().filter(|_| of > 1) {
            Some(parallel_for) => parallel_for(of, &|number| task.call(Share { number, of })),
            None => task.call(Share { number: 0, of: 1 }),
        }
    }

    pub fn copy(&self, from: &[u8], to: &mut [u8]) {
        // SAFETY: both slices are so long, and one is borrowed exclusively.
        unsafe { self.copy_bytes(from.as_ptr(), to[..from.len()].as_mut_ptr(), from.len()) };
    }

    /// # Safety
    /// See the module above.
    pub unsafe fn copy_bytes(&self, from: *const u8, to: *mut u8, len: usize) {
        self.run(len, |share| {
            let range = share.range(len);
            super::copy_bytes(from.add(range.start), to.add(range.start), range.len());
        });
    }

    /// Packs or, with `INTO_ARRAY`, unpacks.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn transfer<const INTO_ARRAY: bool>(
        &self,
        selection: &Selection,
        from: *const u8,
        to: *mut u8,
        size: usize,
    ) {
        self.run(selection.len() * size, |share| {
            let part = share.range(selection.len());
            let skipped = part.start * size;
            let (from, to) = if INTO_ARRAY { (from.add(skipped), to) } else { (from, to.add(skipped)) };
            walk::part::<INTO_ARRAY>(Move, selection, part, to, from, size)
        });
    }

    /// # Safety
    /// See the module above.
    #[inline]
    pub unsafe fn copy_blocks(&self, blocks: &[Block], from: *const u8, to: *mut u8, size: usize) {
        if self.0.is_none() {
            return super::copy_blocks(blocks, from, to, size);
        }
        let bytes = blocks.iter().map(|block| block.rows() * block.run * size).sum();
        self.run(bytes, |share| {
            blocks.iter().for_each(|block| {
                walk::block::<false>(Move, &block.part(|len| share.range(len)), to, from, size)
            })
        });
    }

    /// Lets the threads that will use each `piece` of fresh memory take its pages, so that they lie near them.
    ///
    /// # Safety
    /// The memory must be writable, and nobody may use it yet.
    pub unsafe fn first_touch(&self, start: *mut u8, len: usize, piece: usize) {
        for offset in (0..len).step_by(piece.max(1)).take_while(|_| self.would_split(piece)) {
            let touch = |share: Share| {
                let range = share.range(piece.min(len - offset));
                let first = start.add(offset + range.start);
                if !crate::size::populate(first, range.len()) && is_old_kernel() {
                    (0..range.len())
                        .step_by(crate::size::page_size())
                        .for_each(|at| first.add(at).write_volatile(0));
                }
            };
            self.run(piece, touch);
        }
    }
}
