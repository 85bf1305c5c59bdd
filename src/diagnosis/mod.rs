//! What a process can be asked to report about its run: a table, a trace and leaked handles.

pub mod handles;
mod statistics;
pub mod table;
pub mod trace;
mod trace_file;

pub use statistics::Statistics;

use once_cell::sync::{Lazy, OnceCell};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

static WORLD_RANK: OnceCell<usize> = OnceCell::new();
static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Reports name the process by its rank in `MPI_COMM_WORLD`.
pub fn set_process(world_rank: usize) {
    let _ = WORLD_RANK.set(world_rank);
}

/// Until a context has asked MPI, the launcher's word counts.
pub fn process() -> usize {
    static LAUNCHED_AS: Lazy<Option<usize>> = Lazy::new(|| {
        let variables = ["OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"];
        variables.into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
    });
    WORLD_RANK.get().copied().or_else(|| *LAUNCHED_AS).unwrap_or(0)
}

/// From now on the reports are this process's, and the child of a fork makes none.
pub fn start() {
    static STARTED: Once = Once::new();
    extern "C" fn in_child() {
        IS_CHILD.store(true, Ordering::Relaxed);
    }
    // SAFETY: the handler only sets a flag.
    STARTED.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
}

/// A child also keeps off the locks, which another thread may have held at the fork.
fn is_child() -> bool {
    IS_CHILD.load(Ordering::Relaxed)
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Unlike `atexit`, this runs after the destructors of the program's own static objects.
#[used]
#[link_section = ".fini_array"]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn report() {
        if !is_child() {
            table::print();
            trace::flush();
            handles::report_leaks();
        }
    }
    report
};
