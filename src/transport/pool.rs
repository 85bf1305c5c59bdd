//! Staging buffers that are reused, and given back when messages have become much smaller.

use super::Memory;

/// Smaller buffers are not worth giving back.
const SMALL: usize = 64 << 10;

/// So many unused buffers are kept for the next burst.
const SPARE: usize = 2;

#[derive(Default)]
pub struct Pool {
    /// The most recently used, and so the warmest, is last.
    idle: Vec<Memory>,
    largest_since_trim: usize,
    largest_before_trim: usize,
    /// Since buffers were last counted: how many were asked for, and the fewest and most that were idle.
    takes: usize,
    fewest_idle: usize,
    most_idle: usize,
}

impl Pool {
    /// An idle buffer of at least `len` bytes. Otherwise one that is too small makes way, and the result
    /// is the size to allocate, with room for messages that grow a little each time.
    #[inline]
    pub fn take(&mut self, len: usize) -> Result<Memory, usize> {
        self.largest_since_trim = self.largest_since_trim.max(len);
        self.takes += 1;
        self.fewest_idle = self.fewest_idle.min(self.idle.len().saturating_sub(1));
        match self.idle.iter().rposition(|buffer| buffer.len() >= len) {
            Some(at) => Ok(self.idle.swap_remove(at)),
            None => Err(self.idle.pop().map_or(len, |_| len + len / 4)),
        }
    }

    #[inline]
    pub fn give(&mut self, buffer: Memory) {
        // A buffer that is in use at every trim would otherwise stay for good.
        if buffer.len() > SMALL && buffer.len() > 2 * self.largest_since_trim.max(self.largest_before_trim) {
            return;
        }
        self.idle.push(buffer);
        self.most_idle = self.most_idle.max(self.idle.len());
    }

    /// Frees the buffers that are more than twice as large as any message since the last call, and those
    /// that have lain idle for longer than any cycle of begins and waits could explain.
    pub fn trim(&mut self) {
        self.largest_before_trim = std::mem::take(&mut self.largest_since_trim);
        let keep = SMALL.max(2 * self.largest_before_trim);
        self.idle.retain(|buffer| buffer.len() <= keep);
        if self.takes > 256 + 4 * self.most_idle {
            self.idle.drain(..self.fewest_idle.saturating_sub(SPARE).min(self.idle.len()));
            (self.takes, self.fewest_idle, self.most_idle) = (0, self.idle.len(), self.idle.len());
        }
    }

    pub fn clear(&mut self) {
        self.idle.clear();
    }

    pub fn bytes(&self) -> usize {
        self.idle.iter().map(Memory::len).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Has `depth` buffers in use at once, and tells how many had to be allocated.
    fn cycle(pool: &mut Pool, depth: usize, len: usize) -> usize {
        let mut allocated = 0;
        let mut take = |_| {
            pool.trim();
            pool.take(len).inspect_err(|_| allocated += 1).or_else(Memory::heap).unwrap()
        };
        let buffers: Vec<_> = (0..depth).map(&mut take).collect();
        buffers.into_iter().for_each(|buffer| pool.give(buffer));
        allocated
    }

    #[test]
    fn a_deep_cycle_keeps_its_buffers_and_a_burst_does_not() {
        let mut pool = Pool::default();
        assert_eq!((0..40).map(|_| cycle(&mut pool, 1000, 100)).sum::<usize>(), 1000);
        assert_eq!((0..10_000).map(|_| cycle(&mut pool, 1, 100)).sum::<usize>(), 0);
        assert_eq!(pool.bytes(), (1 + SPARE) * 100);
    }
}
