//! Publishers over fields.

use crate::context::{counts, Counts};
use crate::field::Field;
use crate::gate::Guarded;
use crate::memory::Memory;
use halox::{CheckpointFormat, Result};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::cell::RefCell;
use std::path::PathBuf;

#[pyclass(frozen, module = "halox._native")]
pub struct Publisher {
    inner: Guarded<RefCell<halox::Publisher>>,
    field: Py<Field>,
}

impl Publisher {
    fn run<R>(&self, py: Python, body: impl FnOnce(&mut halox::Publisher) -> Result<R>) -> PyResult<R> {
        self.inner.run(py, |publisher| body(&mut publisher.borrow_mut()))
    }
}

#[pymethods]
impl Publisher {
    #[new]
    fn new(py: Python, field: Py<Field>, spec: &Bound<PyAny>) -> PyResult<Self> {
        let owner = field.get();
        let (levels, sparse) = owner.grid.get().context.get().arguments("creating the publisher", spec)?;
        let publisher = owner.inner.run(py, |views| views.whole.publisher(levels, sparse))?;
        Ok(Self { inner: owner.inner.beside(RefCell::new(publisher)), field })
    }

    fn publish(&self, py: Python, array: &Bound<PyAny>, time: f64) -> PyResult<()> {
        let mut arrays = Vec::new();
        self.field.get().borrow(array, false, &mut arrays)?;
        // SAFETY: the field has checked it.
        self.run(py, |publisher| unsafe { halox::raw::publish(publisher, arrays[0].bytes(), time) })
    }

    /// A level to read or to change, or without a `delay` the newest, to be committed.
    fn level(this: Py<Self>, py: Python, delay: Option<usize>, writes: bool) -> PyResult<Memory> {
        let bytes = this.get().run(py, |publisher| {
            Ok(match delay {
                None => std::ptr::from_mut(publisher.acquire::<u8>()?).cast_const(),
                Some(delay) if writes => std::ptr::from_mut(publisher.edit::<u8>(delay)?).cast_const(),
                Some(delay) => std::ptr::from_ref(publisher.read(delay)?.cells::<u8>()?),
            })
        })?;
        // SAFETY: levels never move.
        Ok(unsafe { Memory::new(bytes, writes, this) })
    }

    fn active<'py>(&self, py: Python<'py>, delay: usize, batch: usize) -> PyResult<Bound<'py, PyBytes>> {
        let list = self.run(py, |publisher| {
            publisher.last_update_time(batch, delay)?;
            Ok(publisher.read(delay)?.active(batch).to_vec())
        })?;
        Ok(PyBytes::new(py, bytemuck::cast_slice(&list)))
    }

    fn commit(&self, py: Python, time: f64) -> PyResult<()> {
        self.run(py, |publisher| publisher.commit(time))
    }

    fn copy_forward(&self, py: Python, time: f64) -> PyResult<()> {
        self.run(py, |publisher| publisher.copy_forward(time))
    }

    fn advance(&self, py: Python) -> PyResult<()> {
        self.run(py, halox::Publisher::increase_time_level)
    }

    fn exchange(&self, py: Python, delay: usize) -> PyResult<()> {
        self.run(py, |publisher| publisher.exchange_borders(delay))
    }

    fn test(&self, py: Python, delay: usize) -> PyResult<bool> {
        self.run(py, |publisher| publisher.is_exchange_finished(delay))
    }

    fn time(&self, py: Python, delay: usize, batch: usize) -> PyResult<f64> {
        self.run(py, |publisher| publisher.last_update_time(batch, delay))
    }

    /// It saves if `spec` gives a time.
    fn use_file(&self, py: Python, spec: &Bound<PyAny>) -> PyResult<()> {
        let context = self.field.get().grid.get().context.get();
        let (path, time): (PathBuf, Option<f64>) = context.arguments("using the checkpoint", spec)?;
        self.run(py, |publisher| match time {
            Some(time) => publisher.save(path, CheckpointFormat::Exact, time),
            None => publisher.load(path, CheckpointFormat::Exact),
        })
    }

    fn set_name(&self, py: Python, name: &str) -> PyResult<()> {
        self.run(py, |publisher| {
            publisher.set_name(name);
            Ok(())
        })
    }

    fn statistics(&self, py: Python) -> PyResult<Counts> {
        self.run(py, |publisher| counts(publisher.statistics()))
    }
}
