//! The end of contexts. Destroying never waits, so what MPI still has of a context lingers here.

use super::context::Core;
use super::patience::Patience;
use crate::transport::{mpi, Remains};
use std::sync::{Mutex, MutexGuard};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

/// How long `MPI_Finalize` waits for the other ranks' goodbye, unless the context has a time-out. It would wait
/// for those ranks anyway.
const GOODBYE: Duration = Duration::from_secs(60);

/// How long it watches messages that no goodbye will account for.
const LAST_CHANCE: Duration = Duration::from_secs(1);

/// After that, it sleeps between polls.
const NAP: Duration = Duration::from_millis(1);

/// Which threads may use a context.
#[derive(Clone, Copy)]
pub enum Affinity {
    /// Safe Rust cannot move it from the thread that made it, nor keep that thread from using it.
    #[cfg_attr(not(feature = "mpi"), allow(dead_code))]
    Thread(ThreadId),
    /// A C program promises that no other thread is in halox during `MPI_Finalize`.
    Any,
}

struct Living(*const Core, Affinity);

// SAFETY: the pointer is only followed in `MPI_Finalize`, and only if its affinity allows that thread to.
unsafe impl Send for Living {}

struct Lingering {
    remains: Remains,
    /// How long `MPI_Finalize` waits for it.
    limit: Duration,
}

/// The process's contexts that use MPI.
pub struct Lifetimes {
    living: Vec<Living>,
    lingering: Vec<Lingering>,
}

fn all() -> MutexGuard<'static, Lifetimes> {
    static ALL: Mutex<Lifetimes> = Mutex::new(Lifetimes { living: Vec::new(), lingering: Vec::new() });
    crate::diagnosis::lock(&ALL)
}

impl Lifetimes {
    /// # Safety
    /// The core must stay where it is until it has been [forgotten](Self::forget).
    pub unsafe fn register(core: &Core, affinity: Affinity) {
        all().living.push(Living(core, affinity));
    }

    pub fn forget(core: &Core) {
        all().living.retain(|living| !std::ptr::eq(living.0, core));
    }

    /// Takes over what is left of a context that had this `timeout`.
    pub fn inherit(mut remains: Remains, timeout: Option<Duration>) {
        let limit = if remains.says_goodbye() { timeout.unwrap_or(GOODBYE) } else { LAST_CHANCE };
        if mpi::has_ended() {
            // It has outlived MPI on another thread, and MPI may not quite be done with its memory.
            std::mem::forget(remains);
        } else if !remains.advance() {
            all().lingering.push(Lingering { remains, limit });
        }
    }

    /// Frees the lingering contexts that MPI is done with, and gives up those that `is_overdue` picks.
    /// Tells whether none is left.
    fn sweep_with(is_overdue: impl Fn(&Lingering) -> bool) -> bool {
        // Freeing a communicator can run callbacks that come back here, so the lock is not held.
        let mut lingering = std::mem::take(&mut all().lingering);
        lingering.retain_mut(|context| !context.remains.advance());
        lingering.extract_if(.., |context| is_overdue(context)).for_each(|context| context.remains.let_go());
        let mut all = all();
        all.lingering.append(&mut lingering);
        all.lingering.is_empty()
    }

    pub fn sweep() {
        Self::sweep_with(|_| false);
    }

    /// Runs inside `MPI_Finalize`. Afterwards, destroying an object only frees memory.
    pub fn finalize() {
        let is_ours = |living: &Living| match living.1 {
            Affinity::Thread(owner) => owner == std::thread::current().id(),
            Affinity::Any => true,
        };
        let next = || {
            let living = &mut all().living;
            living.iter().rposition(is_ours).map(|at| living.remove(at))
        };
        while let Some(Living(core, _)) = next() {
            // SAFETY: it was still registered, so it is alive, and no other thread can be using it.
            unsafe { &*core }.end();
        }
        let since = Instant::now();
        Patience::until(|| {
            let waited = since.elapsed();
            if waited > LAST_CHANCE {
                std::thread::sleep(NAP);
            }
            Self::sweep_with(|context| {
                waited > context.limit || (waited > LAST_CHANCE && context.remains.is_hopeless())
            })
        });
    }
}
