//! How to wait: spin briefly, then let MPI and other processes work, and never stall in silence.

use crate::error::{error, warn, Result};
use crate::limits;
use crate::settings::Settings;
use crate::transport::mpi::Comm;
use crate::transport::Links;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Polls between yields, when the rank has a core to itself and when it has not.
const MOST_SPINS: u32 = 512;
const FEWEST_SPINS: u32 = 2;

/// A yield that takes this long has let another process run.
const CONTESTED: Duration = Duration::from_micros(3);

/// On a crowded node, a wait sleeps after so many yields in a row that have let nobody run. Linux does not pass
/// a core to another session's process for a yield, and MPICH starts each rank in a session of its own.
const IDLE_YIELDS: u32 = 8;
const SHORTEST_NAP: Duration = Duration::from_micros(10);

/// Naps grow with the wait, so that a long one leaves a quota to the ranks that have work.
const WAIT_PER_NAP: u32 = 64;
const LONGEST_NAP: Duration = Duration::from_micros(500);

/// While yields follow each other closely, one in so many drives MPI first. MPI may then yield as well.
const PROGRESS_PERIOD: u32 = 4;

/// How often a wait asks whether it has been interrupted.
const INTERRUPT_PERIOD: Duration = Duration::from_millis(50);

/// Collective. Whether the ranks of a `node` outnumber the cores that they may use between them, or those that
/// share a quota outnumber the cores that it pays for.
pub fn is_crowded(node: &Comm) -> Result<bool> {
    // The kernel refuses a mask with fewer bits than it has processors. Linux has at most 8192.
    let mut mask = [0u64; 128];
    // SAFETY: the mask has the size that is given.
    if unsafe { libc::sched_getaffinity(0, size_of_val(&mask), mask.as_mut_ptr().cast()) } != 0 {
        mask.fill(!0);
    }
    let mut either = [0u64; 128];
    node.join_bits(&mask, &mut either)?;
    let cores: usize = either.iter().map(|word| word.count_ones() as usize).sum();
    let quota = limits::cpu_quota();
    let groups = node.all_gather(&[quota.map_or(0, |quota| quota.group)])?;
    let sharers = |group| groups.iter().filter(|&&theirs| theirs == group).count() as f64;
    Ok(node.size() > cores || quota.is_some_and(|quota| sharers(quota.group) > quota.cores))
}

/// What a wait asks whether to end early. A context shares it with its blocks.
type Interrupt = Rc<RefCell<Option<Rc<dyn Fn() -> bool>>>>;

/// How a context waits.
pub struct Patience {
    /// What is driven between spins.
    links: Option<Rc<Links>>,
    timeout: Option<Duration>,
    report_after: Option<Duration>,
    /// The node has more of the context's ranks than cores for them.
    is_crowded: bool,
    spins: Cell<u32>,
    interrupt: RefCell<Option<Interrupt>>,
}

/// One wait that has used up its first spins.
#[derive(Default)]
struct Stall {
    since: Option<Instant>,
    is_reported: bool,
    /// How long it had lasted when it last asked for an interrupt.
    asked_after: Duration,
    yields: u32,
    idle_yields: u32,
}

impl Patience {
    pub fn new(links: &Rc<Links>, settings: &Settings) -> Self {
        let (timeout, report_after, is_crowded) = (settings.timeout, settings.report_after, links.is_crowded);
        let (spins, interrupt) = (Cell::new(MOST_SPINS), RefCell::new(Some(Interrupt::default())));
        Self { links: Some(links.clone()), timeout, report_after, is_crowded, spins, interrupt }
    }

    pub fn set_interrupt(&self, interrupted: Option<Rc<dyn Fn() -> bool>>) {
        *self.interrupt.borrow_mut().get_or_insert_default().borrow_mut() = interrupted;
    }

    /// From now on it is interrupted like `other`.
    pub fn follow(&self, other: &Self) {
        self.interrupt.replace(other.interrupt.borrow().clone());
    }

    fn interrupted(&self) -> Option<Rc<dyn Fn() -> bool>> {
        self.interrupt.borrow().as_ref()?.borrow().clone()
    }

    /// Whether a wait can end before what it waits for.
    #[inline]
    pub fn may_give_up(&self) -> bool {
        self.timeout.is_some() || self.interrupted().is_some()
    }

    /// Waits for what has no context or must not time out. `is_done` drives MPI if that is needed.
    pub fn until(mut is_done: impl FnMut() -> bool) {
        let (spins, interrupt) = (Cell::new(FEWEST_SPINS), RefCell::new(None));
        let endless =
            Self { links: None, timeout: None, report_after: None, is_crowded: false, spins, interrupt };
        // Neither the poll nor a time-out can fail it.
        let _ = endless.wait(&mut (), |(), _| Ok(is_done().then_some(())), |()| String::new());
    }

    /// How long a wait goes on before anything is said about it.
    pub fn first_limit(&self) -> Option<Duration> {
        self.timeout.into_iter().chain(self.report_after).min()
    }

    /// The one loop in which halox waits. `poll` is told when the spinning is used up, so that slower checks
    /// cost nothing in comparison. `awaited` says what is missing, for the report and the time-out.
    #[inline(always)]
    pub fn wait<S, T>(
        &self,
        state: &mut S,
        mut poll: impl FnMut(&mut S, bool) -> Result<Option<T>>,
        awaited: impl Fn(&S) -> String,
    ) -> Result<T> {
        let (mut spins, mut stall) = (self.spins.get(), Stall::default());
        loop {
            if let Some(result) = poll(state, spins == 0)? {
                return Ok(result);
            }
            if spins > 0 {
                spins -= 1;
                std::hint::spin_loop();
            } else {
                self.rest(&mut stall, &|| awaited(state))?;
                spins = self.spins.get();
            }
        }
    }

    #[cold]
    fn rest(&self, stall: &mut Stall, awaited: &dyn Fn() -> String) -> Result<()> {
        stall.yields = stall.yields.wrapping_add(1);
        if stall.yields.is_multiple_of(PROGRESS_PERIOD) || self.spins.get() > FEWEST_SPINS {
            self.links.iter().for_each(|links| links.progress());
        }
        let (now, contested) = self.yield_core();
        stall.idle_yields = if contested { 0 } else { stall.idle_yields.saturating_add(1) };
        let waited = now - *stall.since.get_or_insert(now);
        if self.is_crowded && stall.idle_yields >= IDLE_YIELDS {
            stall.idle_yields = 0;
            std::thread::sleep((waited / WAIT_PER_NAP).clamp(SHORTEST_NAP, LONGEST_NAP));
        }
        if waited >= stall.asked_after + INTERRUPT_PERIOD {
            stall.asked_after = waited;
            if self.interrupted().is_some_and(|ask| ask()) {
                return Err(error!(
                    Timeout,
                    "interrupted after {:.2} s: {}",
                    waited.as_secs_f64(),
                    awaited()
                ));
            }
        }
        if let Some(limit) = self.timeout.filter(|&limit| waited >= limit) {
            return Err(error!(Timeout, "timed out after {} s: {}", limit.as_secs_f64(), awaited()));
        }
        if let Some(limit) = self.report_after.filter(|&limit| waited >= limit && !stall.is_reported) {
            stall.is_reported = true;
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

    /// Drives MPI and offers the core to others.
    pub fn give_way(&self) {
        self.links.iter().for_each(|links| links.progress());
        self.yield_core();
    }

    /// Returns the time afterwards, and whether another process has run.
    fn yield_core(&self) -> (Instant, bool) {
        let before = Instant::now();
        std::thread::yield_now();
        let now = Instant::now();
        let contested = now - before > CONTESTED;
        self.spins.set(if contested || self.is_crowded {
            FEWEST_SPINS.max(self.spins.get() / 4)
        } else {
            MOST_SPINS.min(2 * self.spins.get())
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
