//! Keeps a context and its objects to one thread at a time, though waits release the GIL and any thread may collect garbage.

use crate::errors::to_python;
use crate::gpu::Follower;
use halox::{Context, Error, ErrorKind, Result};
use pyo3::prelude::*;
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// Lets something cross to another thread.
struct Loose<T>(T);

// SAFETY: it is only used by the thread that has passed its context's gate.
unsafe impl<T> Send for Loose<T> {}
// SAFETY: the same.
unsafe impl<T> Sync for Loose<T> {}

impl<T> Loose<T> {
    fn into_inner(self) -> T {
        self.0
    }
}

thread_local! {
    static THREAD: ThreadId = thread::current().id();
}

#[derive(Default)]
struct State {
    user: Option<ThreadId>,
    /// What was dropped meanwhile.
    deferred: Vec<Box<dyn Send>>,
    /// What a signal's handler has raised during the present wait.
    interrupt: Option<PyErr>,
}

/// It is entered and left with the GIL, so a thread that has the GIL and finds it free may use the context.
pub struct Gate(Mutex<State>, Loose<RefCell<Follower>>);

impl Gate {
    /// Makes signals end the context's waits.
    pub fn of(context: &Context) -> Arc<Self> {
        let gate = Arc::new(Self(Mutex::default(), Loose(Follower::new(context.clone()).into())));
        let asked = Arc::downgrade(&gate);
        context.set_interrupt(move || asked.upgrade().is_some_and(|gate| gate.is_interrupted()));
        gate
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn enter(&self, py: Python) -> PyResult<()> {
        let own = THREAD.with(|thread| *thread);
        loop {
            let mut state = self.state();
            let Some(user) = state.user else {
                state.user = Some(own);
                return Ok(());
            };
            drop(state);
            if user == own {
                let message = "the context is in the middle of a call, so a signal's handler cannot use it";
                return Err(to_python(py, &Error::new(ErrorKind::State, message)));
            }
            py.detach(|| thread::sleep(Duration::from_micros(50)));
            py.check_signals()?;
        }
    }

    /// Returns what has interrupted the call.
    fn leave(&self) -> Option<PyErr> {
        loop {
            let mut state = self.state();
            let Some(garbage) = state.deferred.pop() else {
                state.user = None;
                return state.interrupt.take();
            };
            drop(state);
            drop(garbage);
        }
    }

    fn pass<R>(&self, py: Python, body: impl FnOnce() -> Result<R>) -> PyResult<R> {
        self.enter(py)?;
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.1 .0.borrow_mut().follow()?;
            body()
        }));
        let interrupt = self.leave();
        let outcome = outcome.unwrap_or_else(|_| Err(Error::new(ErrorKind::Internal, "a fault in halox")));
        outcome.map_err(|error| interrupt.unwrap_or_else(|| to_python(py, &error)))
    }

    /// Runs the handlers of signals during a wait, and tells whether one has raised.
    fn is_interrupted(&self) -> bool {
        let Some(Err(raised)) = Python::try_attach(|py| py.check_signals()) else { return false };
        let earlier = self.state().interrupt.replace(raised);
        drop(earlier);
        true
    }
}

/// Runs `body` without the GIL.
pub fn detached<R>(py: Python, body: impl FnOnce() -> R) -> R {
    let body = Loose(body);
    py.detach(|| Loose(body.into_inner()())).0
}

/// An object of a context.
pub struct Guarded<T: 'static> {
    value: ManuallyDrop<Loose<T>>,
    gate: Arc<Gate>,
}

impl<T> Guarded<T> {
    pub fn new(value: T, gate: Arc<Gate>) -> Self {
        Self { value: ManuallyDrop::new(Loose(value)), gate }
    }

    /// Another object of the same context.
    pub fn beside<U>(&self, value: U) -> Guarded<U> {
        Guarded::new(value, self.gate.clone())
    }

    /// For what takes no time.
    pub fn ask<R>(&self, py: Python, body: impl FnOnce(&T) -> Result<R>) -> PyResult<R> {
        self.gate.pass(py, || body(&self.value.0))
    }

    /// For what may wait. Other threads run meanwhile.
    #[inline]
    pub fn run<R>(&self, py: Python, body: impl FnOnce(&T) -> Result<R>) -> PyResult<R> {
        self.gate.pass(py, || detached(py, || body(&self.value.0)))
    }

    /// Another object, for a call that has been given this one as `_entered`.
    #[inline]
    pub fn reach<'a, U>(&self, _entered: &'a T, other: &'a Guarded<U>) -> Result<&'a U> {
        match Arc::ptr_eq(&self.gate, &other.gate) {
            true => Ok(&other.value.0),
            false => Err(Error::new(ErrorKind::Argument, "the objects belong to different contexts")),
        }
    }
}

impl<T> Drop for Guarded<T> {
    fn drop(&mut self) {
        // SAFETY: it is not used again.
        let value = unsafe { ManuallyDrop::take(&mut self.value) };
        let mut state = self.gate.state();
        if state.user.is_some() {
            state.deferred.push(Box::new(value));
        } else {
            drop(state);
            drop(value);
        }
    }
}
