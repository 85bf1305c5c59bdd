//! The end of contexts. Destroying never waits, so a context whose messages are still under way lingers
//! here until MPI is done with their buffers.

use super::context::Core;
use crate::transport::mpi;
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long `MPI_Finalize` watches unfinished messages before it leaves them to MPI.
const LAST_CHANCE: Duration = Duration::from_secs(1);

struct Registry {
    live: Vec<Rc<Core>>,
    lingering: Vec<Rc<Core>>,
}

// SAFETY: a live core is only cloned and dropped here by its own thread, or in `MPI_Finalize`, when no
// other thread may use MPI. A lingering one has no other user.
unsafe impl Send for Registry {}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { live: Vec::new(), lingering: Vec::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn open(core: &Rc<Core>) {
    if core.comm.is_some() {
        registry().live.push(core.clone());
    }
}

/// Takes over a core whose objects are all gone.
pub fn close(core: Rc<Core>) {
    if let Some(node) = &core.node {
        node.keep_contents();
    }
    let lingers = core.comm.is_some() && !mpi::has_ended() && !is_quiet(&core);
    let mut registry = registry();
    registry.live.retain(|other| !Rc::ptr_eq(other, &core));
    if lingers {
        registry.lingering.push(core);
    }
}

fn is_answered(core: &Core) -> bool {
    core.comm.as_ref().is_none_or(|comm| core.roll_call.borrow_mut().is_quiet(comm))
}

fn is_quiet(core: &Core) -> bool {
    let quiet = core.queues.borrow().iter().fold(true, |quiet, queue| queue.borrow_mut().drain() & quiet);
    let answered = is_answered(core);
    // A collective that was given up may still use the communicator.
    quiet && answered && !core.broken.get() && core.discovery.borrow_mut().is_quiet()
}

/// Frees the lingering contexts that have become quiet.
pub fn sweep() {
    // Freeing a communicator can run callbacks that come back here, so the lock is not held.
    let mut lingering = std::mem::take(&mut registry().lingering);
    lingering.retain(|core| !is_quiet(core));
    registry().lingering.append(&mut lingering);
}

/// Runs inside `MPI_Finalize`. Afterwards, destroying an object only frees memory.
pub fn finalize() {
    let cores: Vec<_> = {
        let registry = registry();
        registry.live.iter().chain(&registry.lingering).cloned().collect()
    };
    let deadline = Instant::now() + LAST_CHANCE;
    let mut unfinished = Vec::new();
    for core in &cores {
        let queues = core.queues.borrow();
        queues.iter().for_each(|queue| queue.borrow_mut().close());
        for queue in queues.iter() {
            while !queue.borrow_mut().drain() && Instant::now() < deadline {
                std::thread::yield_now();
            }
        }
        while !core.broken.get() && !is_answered(core) && Instant::now() < deadline {
            std::thread::yield_now();
        }
        if !is_quiet(core) {
            unfinished.push(core.clone());
        }
        queues.iter().for_each(|queue| queue.borrow_mut().let_go());
        core.roll_call.borrow_mut().let_go();
    }
    // MPI may use the buffers that it was left with until its very end, after the last handle has gone.
    registry().lingering.extend(unfinished);
    for core in cores.iter().filter(|core| !core.broken.get()) {
        core.comm.iter().for_each(|comm| comm.free());
    }
}
