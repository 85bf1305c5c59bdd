//! The one rule for memory that is kept between calls: what is more than twice as large as anything that the
//! last two periods needed is given back.

/// The uses in a period.
pub const PERIOD: u64 = 64;

/// Less is not worth giving back.
const SMALL: usize = 64 << 10;

/// So many unused buffers are kept for the next burst.
const SPARE: usize = 2;

/// The most bytes that were needed at once in this period and the one before.
#[derive(Clone, Copy, Default)]
pub struct Demand([usize; 2]);

impl Demand {
    #[inline]
    pub fn note(&mut self, bytes: usize) {
        self.0[0] = self.0[0].max(bytes);
    }

    pub fn end_period(&mut self) {
        self.0 = [0, self.0[0]];
    }

    /// The most bytes that are worth keeping in one piece.
    #[inline]
    pub fn worth_keeping(self) -> usize {
        SMALL.max(2 * self.0[0].max(self.0[1]))
    }
}

/// Tells when a period ends.
#[derive(Default)]
pub struct Clock(u64);

impl Clock {
    /// Counts one use.
    #[inline]
    pub fn ends_period(&mut self) -> bool {
        self.0 += 1;
        self.0.is_multiple_of(PERIOD)
    }
}

/// Memory of any kind.
pub trait Buffer {
    fn bytes(&self) -> usize;
}

/// Buffers that are not in use.
pub struct Pool<B> {
    /// The most recently used, and so the warmest, is last.
    idle: Vec<B>,
    demand: Demand,
    /// Since buffers were last counted: how many were asked for, and the fewest and most that were idle.
    takes: usize,
    fewest_idle: usize,
    most_idle: usize,
}

impl<B> Default for Pool<B> {
    fn default() -> Self {
        Self { idle: Vec::new(), demand: Demand::default(), takes: 0, fewest_idle: 0, most_idle: 0 }
    }
}

impl<B: Buffer> Pool<B> {
    /// An idle buffer of at least `len` bytes. Otherwise one that is too small makes way, and the result
    /// is the size to allocate, with room for messages that grow a little each time.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Result<B, usize> {
        self.take_up_to(len, usize::MAX).ok_or_else(|| self.idle.pop().map_or(len, |_| len + len / 4))
    }

    /// An idle buffer of `len` to `most` bytes.
    #[inline(always)]
    pub fn take_up_to(&mut self, len: usize, most: usize) -> Option<B> {
        self.demand.note(len);
        self.takes += 1;
        self.fewest_idle = self.fewest_idle.min(self.idle.len().saturating_sub(1));
        let at = self.idle.iter().rposition(|buffer| (len..=most).contains(&buffer.bytes()))?;
        Some(self.idle.swap_remove(at))
    }

    #[inline(always)]
    pub fn give(&mut self, buffer: B) {
        // A buffer that is in use at the end of every period would otherwise stay for good.
        if buffer.bytes() <= self.demand.worth_keeping() && self.idle.try_reserve(1).is_ok() {
            self.idle.push(buffer);
            self.most_idle = self.most_idle.max(self.idle.len());
        }
    }

    /// Applies the rule. Buffers that have lain idle for longer than any cycle of begins and waits could
    /// explain go too.
    pub fn end_period(&mut self) {
        self.demand.end_period();
        self.idle.retain(|buffer| buffer.bytes() <= self.demand.worth_keeping());
        if self.takes > 256 + 4 * self.most_idle {
            self.idle.drain(..self.fewest_idle.saturating_sub(SPARE).min(self.idle.len()));
            (self.takes, self.fewest_idle, self.most_idle) = (0, self.idle.len(), self.idle.len());
        }
    }

    pub fn drain(&mut self) -> impl Iterator<Item = B> + '_ {
        self.idle.drain(..)
    }

    pub fn count(&self) -> usize {
        self.idle.len()
    }

    pub fn bytes(&self) -> usize {
        self.idle.iter().map(B::bytes).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Buffer for usize {
        fn bytes(&self) -> usize {
            *self
        }
    }

    /// Has `depth` buffers in use at once, and tells how many had to be allocated.
    fn cycle(pool: &mut Pool<usize>, depth: usize, len: usize) -> usize {
        let mut allocated = 0;
        let mut take = |_| {
            pool.end_period();
            pool.take(len).inspect_err(|_| allocated += 1).unwrap_or_else(|size| size)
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

    #[test]
    fn a_large_buffer_goes_once_two_periods_have_not_needed_it() {
        let mut pool = Pool::default();
        assert_eq!(cycle(&mut pool, 1, 1 << 20), 1);
        assert_eq!((cycle(&mut pool, 1, 100), pool.bytes()), (0, 1 << 20));
        assert_eq!((cycle(&mut pool, 1, 100), pool.bytes()), (1, 100));
    }
}
