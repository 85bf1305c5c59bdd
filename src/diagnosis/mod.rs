//! What a process can be asked to report about its run: a table, a trace and leaked handles.

pub mod handles;
mod statistics;
pub mod table;
pub mod trace;

pub use statistics::Statistics;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

static WORLD_RANK: AtomicUsize = AtomicUsize::new(0);

/// Reports name the process by its rank in `MPI_COMM_WORLD`.
pub fn set_process(world_rank: usize) {
    WORLD_RANK.store(world_rank, Ordering::Relaxed);
}

pub fn process() -> usize {
    WORLD_RANK.load(Ordering::Relaxed)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Unlike `atexit`, this runs after the destructors of the program's own static objects.
#[used]
#[link_section = ".fini_array"]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn report() {
        table::print();
        trace::flush();
        handles::report_leaks();
    }
    report
};
