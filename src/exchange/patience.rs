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

/// On a crowded node, a wait sleeps after so many yields in a row that have let nobody run. Linux does not pass
/// a core to another session's process for a yield, and MPICH starts each rank in a session of its own.
const IDLE_YIELDS: u32 = 8;
const NAP: Duration = Duration::from_micros(10);

/// While yields follow each other closely, one in so many drives MPI first. MPI may then yield as well.
const PROGRESS_PERIOD: u32 = 4;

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
    yields: u32,
    idle_yields: u32,
}

impl<'a> Patience<'a> {
    #[inline]
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            spins: context.core().spins.get(),
            since: None,
            reported: false,
            yields: 0,
            idle_yields: 0,
        }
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
        self.yields = self.yields.wrapping_add(1);
        if self.yields.is_multiple_of(PROGRESS_PERIOD) || self.context.core().spins.get() > FEWEST_SPINS {
            self.context.drive_mpi();
        }
        let (now, contested) = self.context.yield_core();
        self.spins = self.context.core().spins.get();
        self.idle_yields = if contested { 0 } else { self.idle_yields.saturating_add(1) };
        if self.context.core().crowded.get() && self.idle_yields >= IDLE_YIELDS {
            self.idle_yields = 0;
            std::thread::sleep(NAP);
        }
        let (waited, settings) = (now - *self.since.get_or_insert(now), self.context.settings());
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
    /// Drives MPI and offers the core to others.
    pub(crate) fn give_way(&self) {
        self.drive_mpi();
        self.yield_core();
    }

    fn drive_mpi(&self) {
        self.comm().into_iter().for_each(|comm| comm.progress());
    }

    /// Returns the time afterwards, and whether another process has run.
    fn yield_core(&self) -> (Instant, bool) {
        let before = Instant::now();
        std::thread::yield_now();
        let (now, spins) = (Instant::now(), &self.core().spins);
        let contested = now - before > CONTESTED;
        spins.set(if contested || self.core().crowded.get() {
            FEWEST_SPINS.max(spins.get() / 4)
        } else {
            MOST_SPINS.min(2 * spins.get())
        });
        (now, contested)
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
