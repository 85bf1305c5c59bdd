//! How to wait: spin briefly, then let MPI and other processes work, and never stall in silence.

use super::Context;
use crate::error::{error, warn, Result};
use crate::transport::mpi::Comm;
use std::time::{Duration, Instant};

/// Polls between yields, when the rank has a core to itself and when it has not.
pub const MOST_SPINS: u32 = 512;
const FEWEST_SPINS: u32 = 2;

/// A yield that takes this long has let another process run.
const CONTESTED: Duration = Duration::from_micros(3);

/// On a crowded node, a wait that has lasted this long sleeps when yielding lets nobody run. Linux does not pass
/// a core to another session's process for a yield, and MPICH starts each rank in a session of its own.
const NAP: Duration = Duration::from_micros(10);

/// Collective. Whether the ranks of a `node` outnumber the cores that they may use between them.
pub fn is_crowded(node: &Comm) -> Result<bool> {
    let mut cores = [0u64; 16];
    // SAFETY: the mask has the size that is given.
    if unsafe { libc::sched_getaffinity(0, size_of_val(&cores), cores.as_mut_ptr().cast()) } != 0 {
        cores.fill(!0);
    }
    for theirs in node.all_gather(&[cores])? {
        cores.iter_mut().zip(theirs).for_each(|(all, theirs)| *all |= theirs);
    }
    Ok(node.size() > cores.iter().map(|word| word.count_ones() as usize).sum())
}

/// The state of one wait.
pub struct Patience<'a> {
    context: &'a Context,
    spins: u32,
    since: Option<Instant>,
    reported: bool,
}

impl<'a> Patience<'a> {
    #[inline]
    pub fn new(context: &'a Context) -> Self {
        Self { context, spins: context.core().spins.get(), since: None, reported: false }
    }

    /// Whether the spinning is used up, so that slower checks cost nothing in comparison.
    #[inline]
    pub fn is_worn(&self) -> bool {
        self.spins == 0
    }

    /// Call between polls. `awaited` says what is missing, for the report and the time-out.
    #[inline]
    pub fn pause(&mut self, awaited: impl FnOnce() -> String) -> Result<()> {
        if self.spins > 0 {
            self.spins -= 1;
            std::hint::spin_loop();
            return Ok(());
        }
        self.rest(awaited)
    }

    #[cold]
    fn rest(&mut self, awaited: impl FnOnce() -> String) -> Result<()> {
        let now = self.context.give_way();
        self.spins = self.context.core().spins.get();
        let (waited, settings) = (now - *self.since.get_or_insert(now), self.context.settings());
        if self.context.core().crowded.get() && self.spins > FEWEST_SPINS && waited >= NAP {
            self.spins = FEWEST_SPINS;
            self.context.core().spins.set(FEWEST_SPINS);
            std::thread::sleep(NAP);
        }
        if let Some(limit) = settings.timeout.filter(|&limit| waited >= limit) {
            return Err(error!(Timeout, "timed out after {} s: {}", limit.as_secs_f64(), awaited()));
        }
        if let Some(limit) = settings.report_after.filter(|&limit| waited >= limit && !self.reported) {
            self.reported = true;
            // The job may be killed before it ends by itself.
            crate::diagnosis::trace::flush();
            warn(format_args!(
                "still waiting after {} s: {} (on process {})",
                limit.as_secs_f64(),
                awaited(),
                crate::diagnosis::process()
            ));
        }
        Ok(())
    }
}

impl Context {
    /// Drives MPI and offers the core to others. Returns the time afterwards.
    pub(crate) fn give_way(&self) -> Instant {
        if let Some(comm) = self.comm() {
            comm.progress();
        }
        let before = Instant::now();
        std::thread::yield_now();
        let (now, spins) = (Instant::now(), &self.core().spins);
        spins.set(if now - before > CONTESTED {
            FEWEST_SPINS.max(spins.get() / 4)
        } else {
            MOST_SPINS.min(2 * spins.get())
        });
        now
    }
}

/// "rank 1, rank 3", shortened if there are very many.
pub fn name_ranks(ranks: impl Iterator<Item = usize>) -> String {
    const MOST: usize = 64;
    let names: Vec<_> = ranks.map(|rank| format!("rank {rank}")).collect();
    match names.len() {
        0..=MOST => names.join(", "),
        all => format!("{} and {} more", names[..MOST].join(", "), all - MOST),
    }
}
