//! Moving rows that each have a destination.

use crate::arrays::{Array, Numbers};
use crate::context::{counts, Context, Counts};
use crate::errors::{for_all_ranks, require};
use crate::gate::Guarded;
use crate::halo::as_bytes;
use crate::request::{self, Request};
use halox::{raw, Irregular};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use std::cell::RefCell;

#[pyclass(frozen, module = "halox._native")]
pub struct Migration {
    inner: Guarded<RefCell<Irregular>>,
    context: Py<Context>,
}

#[pymethods]
impl Migration {
    #[new]
    fn new(py: Python, context: Py<Context>, may_drop: bool) -> PyResult<Self> {
        let irregular = context.get().0.run(py, |context| Irregular::new(context, may_drop))?;
        Ok(Self { inner: context.get().0.beside(RefCell::new(irregular)), context })
    }

    fn set_neighbors(&self, py: Python, spec: &Bound<PyAny>) -> PyResult<()> {
        let ranks: Numbers<i32> = self.context.get().arguments("listing the neighbours", spec)?;
        self.inner.run(py, |irregular| irregular.borrow_mut().create_procs(ranks.get()))
    }

    /// Returns how many rows will arrive, and how many bytes if `spec` gives their sizes.
    fn plan(&self, py: Python, among_neighbors: bool, spec: &Bound<PyAny>) -> PyResult<(usize, usize)> {
        let given = for_all_ranks(
            py,
            spec.call0().and_then(|given| given.extract::<(Numbers<i32>, Option<Numbers<usize>>)>()),
        )?;
        let lists = given
            .as_ref()
            .map(|(ranks, sizes)| (ranks.get(), sizes.as_ref().map(Numbers::get)))
            .map_err(Clone::clone);
        self.inner
            .run(py, |irregular| raw::plan_irregular(&mut irregular.borrow_mut(), among_neighbors, lists))
    }

    fn sources(&self, py: Python, mut sources: Numbers<i32>) -> PyResult<()> {
        self.inner.ask(py, |irregular| irregular.borrow().sources(sources.get_mut()))
    }

    fn sizes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        self.inner.ask(py, |irregular| Ok(as_bytes(py, irregular.borrow().received_sizes()?)))
    }

    /// `kind` is "rows", "replies" or "bytes".
    fn start(
        &self,
        py: Python,
        source: &Bound<PyAny>,
        target: &Bound<PyAny>,
        kind: &str,
        waits: bool,
    ) -> PyResult<Option<Request>> {
        let arrays = vec![Array::of(source, false)?, Array::of(target, true)?];
        let element =
            |array: &Array| array.rows(array.shape.first().copied().unwrap_or(0)).map(|rows| rows.element);
        let (sent, received) = (element(&arrays[0])?, element(&arrays[1])?);
        require!(
            kind == "bytes" || sent == received,
            "the source's and the target's rows differ in type or shape"
        );
        require!(!arrays[0].overlaps(&arrays[1]), "the source shares memory with the target");
        let payload = ((kind != "bytes").then_some(sent.size()), kind == "replies");
        // SAFETY: both are dense and apart, and are kept until the request is over.
        request::exchange((py, &self.inner), (arrays, waits), |irregular, arrays, waiting| unsafe {
            raw::start_irregular(
                &irregular.borrow(),
                payload,
                [arrays[0].bytes(), arrays[1].bytes()],
                waiting,
            )
        })
    }

    /// Raises unless `array` is `count` rows.
    #[staticmethod]
    fn check(array: &Bound<PyAny>, count: usize) -> PyResult<()> {
        Array::of(array, false)?.rows(count).map(drop)
    }

    fn set_name(&self, py: Python, name: &str) -> PyResult<()> {
        self.inner.ask(py, |irregular| {
            irregular.borrow().set_name(name);
            Ok(())
        })
    }

    fn statistics(&self, py: Python) -> PyResult<Counts> {
        self.inner.ask(py, |irregular| counts(irregular.borrow().statistics()))
    }
}
