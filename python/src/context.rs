//! Contexts, and the agreement that starts each collective call.

use crate::arrays::Array;
use crate::errors::{self, for_all_ranks, require, to_python};
use crate::gate::{detached, Gate, Guarded};
use halox::{raw, Op, Settings, Statistics};
use pyo3::prelude::*;
use std::time::Duration;

#[pyclass(frozen, module = "halox._native")]
pub struct Context(pub Guarded<halox::Context>);

/// The fields of Python's `Statistics`.
pub type Counts = (u64, u64, u64, u64, u64, u64, f64, f64, Option<usize>);

pub fn counts(all: Statistics) -> halox::Result<Counts> {
    let Statistics { exchanges, bytes_self, bytes_mailbox, bytes_direct, bytes_mpi, staging_bytes, .. } = all;
    Ok((
        exchanges,
        bytes_self,
        bytes_mailbox,
        bytes_direct,
        bytes_mpi,
        staging_bytes,
        all.pack_seconds,
        all.wait_seconds,
        all.most_awaited,
    ))
}

impl Context {
    /// Collective. Fails on all ranks if `outcome` has on any.
    pub fn share<T>(&self, py: Python, action: &str, outcome: PyResult<T>) -> PyResult<T> {
        let outcome = for_all_ranks(py, outcome)?;
        let verdict = outcome.as_ref().map(drop).map_err(Clone::clone);
        self.0.run(py, |context| raw::agree(context, action, verdict))?;
        outcome.map_err(|error| to_python(py, &error))
    }

    /// Collective. What `spec` returns.
    pub fn arguments<'py, T: FromPyObjectOwned<'py>>(
        &self,
        action: &str,
        spec: &Bound<'py, PyAny>,
    ) -> PyResult<T> {
        self.share(spec.py(), action, spec.call0().and_then(|given| given.extract().map_err(Into::into)))
    }
}

fn settings(spec: &Bound<PyAny>) -> PyResult<Settings> {
    let (timeout, shared_memory, timing): (Option<f64>, bool, bool) = spec.call0()?.extract()?;
    let mut settings = Settings::from_environment().map_err(|error| to_python(spec.py(), &error))?;
    (settings.shared_memory, settings.timing) = (settings.shared_memory && shared_memory, timing);
    if let Some(seconds) = timeout {
        require!(seconds > 0.0, "the timeout is {seconds}, expected a positive number of seconds");
        settings.timeout = Duration::try_from_secs_f64(seconds).ok();
    }
    Ok(settings)
}

#[pymethods]
impl Context {
    /// `handle` is a live communicator's, or none for one rank.
    #[new]
    fn new(py: Python, handle: Option<i32>, spec: &Bound<PyAny>) -> PyResult<Self> {
        let settings = for_all_ranks(py, settings(spec))?;
        let created = detached(py, || match handle {
            // SAFETY: the package has it from mpi4py, which ends MPI only after Python's threads.
            Some(handle) => unsafe { halox::Context::from_fortran(handle, settings) },
            None => halox::Context::serial_with(settings?),
        });
        let context = created.map_err(|error| to_python(py, &error))?;
        let gate = Gate::of(&context);
        Ok(Self(Guarded::new(context, gate)))
    }

    fn rank_and_size(&self, py: Python) -> PyResult<(usize, usize)> {
        self.0.ask(py, |context| Ok((context.rank(), context.size())))
    }

    fn agree<'py>(&self, action: &str, spec: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.arguments(action, spec)
    }

    /// `spec` gives the operation, this rank's values, and a new array like those. That is returned.
    fn all_reduce<'py>(&self, py: Python<'py>, spec: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let checked = spec.call0().and_then(|given| {
            let (op, mine, result): (String, Bound<PyAny>, Bound<PyAny>) = given.extract()?;
            let (mine, all) = (Array::of(&mine, false)?, Array::of(&result, true)?);
            mine.check_dense(false).and(all.check_like(mine.kind, &mine.shape, false))?;
            Ok((errors::op(&op)?, mine, all, result))
        });
        let (op, mine, all, result) = self.share(py, "a reduction", checked)?;
        self.0.run(py, |context| {
            // MPI's own reduction would not notice.
            let terms = [mine.len() as i64, mine.kind.scalar as i64, op as i64];
            let (both, mut most) = ([terms, terms.map(|term| -term)], [[0; 3]; 2]);
            context.all_reduce(Op::Max, &both, &mut most)?;
            if most[0] != most[1].map(|term| -term) {
                let message = "the ranks reduce different sizes or types, or by different operations";
                return Err(halox::Error::new(halox::ErrorKind::Mismatch, message));
            }
            // SAFETY: both are dense and borrowed, and the second is new.
            unsafe { raw::all_reduce(context, (mine.kind.scalar, op), &*mine.bytes(), &mut *all.bytes()) }
        })?;
        Ok(result)
    }
}
