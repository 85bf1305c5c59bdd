//! Transfers between fields.

use crate::arrays::Array;
use crate::context::{counts, Counts};
use crate::errors::{self, require};
use crate::field::{with_listed, Field};
use crate::gate::Guarded;
use crate::request::{self, Request};
use halox::{raw, TransferOptions};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::iter::repeat_n;

#[pyclass(frozen, module = "halox._native")]
pub struct Transfer {
    inner: Guarded<halox::Transfer>,
    fields: [Py<Field>; 2],
}

/// Whether any of the first `sources` arrays shares memory with a later one.
fn overlap(arrays: &[Array], sources: usize) -> bool {
    let mut sorted: Vec<_> =
        arrays.iter().enumerate().map(|(at, array)| (array, usize::from(at < sources))).collect();
    sorted.sort_unstable_by_key(|(array, _)| array.start);
    // On each side, the one that reaches farthest so far.
    let mut farthest: [Option<&Array>; 2] = [None; 2];
    sorted.into_iter().any(|(array, side)| {
        let end = |array: &&Array| array.start.addr() + array.bytes().len();
        farthest[side] = farthest[side].into_iter().chain([array]).max_by_key(end);
        farthest[1 - side].is_some_and(|other| other.overlaps(array))
    })
}

#[pymethods]
impl Transfer {
    #[new]
    fn new(py: Python, source: Py<Field>, spec: &Bound<PyAny>) -> PyResult<Self> {
        let (from, mut options) = (source.get(), TransferOptions::default());
        let (target, ghosts, axes): (Py<Field>, _, _) =
            from.grid.get().context.get().arguments("creating the transfer", spec)?;
        (options.ghosts, options.axes) = (ghosts, axes);
        let transfer = from.inner.run(py, |views| {
            halox::Transfer::new(&views.whole, &from.inner.reach(views, &target.get().inner)?.whole, &options)
        })?;
        Ok(Self { inner: from.inner.beside(transfer), fields: [source, target] })
    }

    fn start(
        &self,
        py: Python,
        sources: &Bound<PyTuple>,
        targets: &Bound<PyTuple>,
        op: &str,
        waits: bool,
    ) -> PyResult<Option<Request>> {
        let ([source, target], count) = (self.fields.each_ref().map(Py::get), sources.len());
        let op = (op != "replace").then(|| errors::op(op)).transpose()?;
        require!(targets.len() == count, "there are {count} sources, but {} targets", targets.len());
        let mut arrays = source.borrow_all(sources, false)?;
        let sources = arrays.len();
        arrays.append(&mut target.borrow_all(targets, true)?);
        require!(!overlap(&arrays, sources), "a source shares memory with a target");
        request::exchange((py, &self.inner), (arrays, waits), |transfer, arrays, waiting| {
            let (entered, (from, to)) = ((&self.inner, transfer), arrays.split_at(sources));
            with_listed(entered, repeat_n(source, count), from, |from| {
                // SAFETY: the fields have checked the arrays, which are kept until the request is over.
                with_listed(entered, repeat_n(target, count), to, |to| unsafe {
                    raw::start_transfer(transfer, op, [from, to], waiting)
                })
            })
        })
    }

    fn set_name(&self, py: Python, name: &str) -> PyResult<()> {
        self.inner.ask(py, |transfer| {
            transfer.set_name(name);
            Ok(())
        })
    }

    fn statistics(&self, py: Python) -> PyResult<Counts> {
        self.inner.ask(py, |transfer| counts(transfer.statistics()))
    }
}
