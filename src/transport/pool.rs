//! Staging buffers that are reused, and given back when messages have become much smaller.

use super::Memory;

/// Smaller buffers are not worth giving back.
const SMALL: usize = 64 << 10;

#[derive(Default)]
pub struct Pool {
    /// The most recently used, and so the warmest, is last.
    idle: Vec<Memory>,
    largest_since_trim: usize,
}

impl Pool {
    /// An idle buffer of at least `len` bytes. Otherwise one that is too small makes way, and the result
    /// is the size to allocate, with room for messages that grow a little each time.
    #[inline]
    pub fn take(&mut self, len: usize) -> Result<Memory, usize> {
        self.largest_since_trim = self.largest_since_trim.max(len);
        match self.idle.iter().rposition(|buffer| buffer.len() >= len) {
            Some(at) => Ok(self.idle.swap_remove(at)),
            None => Err(self.idle.pop().map_or(len, |_| len + len / 4)),
        }
    }

    #[inline]
    pub fn give(&mut self, buffer: Memory) {
        self.idle.push(buffer);
    }

    /// Frees the buffers that are more than twice as large as any message since the last call.
    pub fn trim(&mut self) {
        let keep = SMALL.max(2 * std::mem::take(&mut self.largest_since_trim));
        self.idle.retain(|buffer| buffer.len() <= keep);
    }

    pub fn clear(&mut self) {
        self.idle.clear();
    }

    pub fn bytes(&self) -> usize {
        self.idle.iter().map(Memory::len).sum()
    }
}
