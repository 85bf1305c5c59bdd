//! Distributions, and the halos of unstructured data.

use crate::arrays::{Array, Numbers};
use crate::context::{counts, Context, Counts};
use crate::errors::{self, require};
use crate::gate::Guarded;
use crate::request::{self, Request};
use halox::raw::{self, Rows};
use halox::{GhostOrder, HaloNeighbor};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyTuple};

#[pyclass(frozen, module = "halox._native")]
pub struct Distribution {
    inner: Guarded<halox::Distribution>,
    context: Py<Context>,
}

pub fn as_bytes<'py, T: bytemuck::Pod>(py: Python<'py>, numbers: &[T]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(numbers))
}

#[pymethods]
impl Distribution {
    /// `spec` gives the global size, and what the `kind` needs: a number, a weight or a list.
    #[new]
    fn new(py: Python, context: Py<Context>, kind: &str, spec: &Bound<PyAny>) -> PyResult<Self> {
        let (len, number, weight, list): (usize, usize, f32, Numbers<usize>) =
            context.get().arguments("creating the distribution", spec)?;
        let inner = context.get().0.run(py, |context| match kind {
            "block" => halox::Distribution::block(context, len),
            "cyclic" => halox::Distribution::cyclic(context, len, number),
            "contiguous" => halox::Distribution::from_own_size(context, len, number),
            "weighted" => halox::Distribution::from_own_weight(context, len, weight),
            _ => halox::Distribution::general(context, len, list.get()),
        })?;
        Ok(Self { inner: context.get().0.beside(inner), context })
    }

    fn sizes(&self, py: Python) -> PyResult<(usize, usize)> {
        self.inner.ask(py, |inner| Ok((inner.global_len(), inner.local_len())))
    }

    fn owned<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let all: Vec<_> = self
            .inner
            .run(py, |inner| (0..inner.local_len()).map(|local| inner.to_global(local)).collect())?;
        Ok(as_bytes(py, &all))
    }

    fn to_local<'py>(&self, py: Python<'py>, globals: Numbers<usize>) -> PyResult<Bound<'py, PyByteArray>> {
        let all: Vec<_> = self.inner.run(py, |inner| {
            Ok(globals.get().iter().map(|&global| inner.to_local(global).unwrap_or(usize::MAX)).collect())
        })?;
        Ok(as_bytes(py, &all))
    }

    fn owners<'py>(&self, py: Python<'py>, spec: &Bound<PyAny>) -> PyResult<Bound<'py, PyByteArray>> {
        let globals: Numbers<usize> = self.context.get().arguments("finding the owners", spec)?;
        Ok(as_bytes(py, &self.inner.run(py, |inner| inner.owners(globals.get()))?))
    }
}

#[pyclass(frozen, module = "halox._native")]
pub struct Halo {
    inner: Guarded<halox::Halo>,
    #[pyo3(get)]
    owned: usize,
    #[pyo3(get)]
    ghosts: usize,
}

impl Halo {
    fn made<T>(
        py: Python,
        on: &Guarded<T>,
        make: impl FnOnce(&T) -> halox::Result<halox::Halo>,
    ) -> PyResult<Self> {
        let halo = on.run(py, make)?;
        Ok(Self { owned: halo.owned_len(), ghosts: halo.ghost_len(), inner: on.beside(halo) })
    }
}

const ACTION: &str = "creating the halo";

/// Borrows arrays of `owned` rows and then `ghosts` more. A pair of arrays has them apart.
#[inline]
pub fn borrow_rows(
    given: &Bound<PyTuple>,
    [owned, ghosts]: [usize; 2],
    goes_back: bool,
) -> PyResult<(Vec<Array>, Vec<Rows>)> {
    let (mut arrays, mut all) = (Vec::with_capacity(given.len()), Vec::with_capacity(given.len()));
    for one in given.iter_borrowed() {
        if let Ok(pair) = one.cast::<PyTuple>() {
            require!(
                pair.len() == 2,
                "a tuple has {} arrays, expected the owned rows and the ghosts",
                pair.len()
            );
            let pair =
                [Array::of(&pair.get_item(0)?, goes_back)?, Array::of(&pair.get_item(1)?, !goes_back)?];
            let (own, theirs) = (pair[0].rows(owned)?, pair[1].rows(ghosts)?);
            let is_alike = pair[0].kind == pair[1].kind && pair[0].shape[1..] == pair[1].shape[1..];
            require!(is_alike, "the owned rows and the ghosts of a pair differ in type or shape");
            all.push(Rows { ghosts: Some(theirs.owned), ..own });
            arrays.extend(pair);
        } else {
            let array = Array::of(&one, true)?;
            all.push(array.rows(owned + ghosts)?);
            arrays.push(array);
        }
    }
    Ok((arrays, all))
}

#[pymethods]
impl Halo {
    /// If `spec` gives an array for them, the indexes are columns, and their local numbers are written there.
    #[new]
    fn new(py: Python, distribution: &Distribution, spec: &Bound<PyAny>) -> PyResult<Self> {
        let (indexes, keeps_order, mut locals): (Numbers<usize>, bool, Option<Numbers<i64>>) =
            distribution.context.get().arguments(ACTION, spec)?;
        let order = if keeps_order { GhostOrder::AsRequired } else { GhostOrder::ByOwner };
        Self::made(py, &distribution.inner, |distribution| match &mut locals {
            Some(locals) => halox::Halo::from_columns(distribution, indexes.get(), locals.get_mut(), order),
            None => halox::Halo::new(distribution, indexes.get(), order),
        })
    }

    #[staticmethod]
    fn from_lists(py: Python, context: &Context, spec: &Bound<PyAny>) -> PyResult<Self> {
        type Lists = (usize, Numbers<usize>, Numbers<usize>);
        let (owned, ghosts, lists): (usize, usize, Vec<Lists>) = context.arguments(ACTION, spec)?;
        let neighbors = lists.iter().map(|(rank, send, receive)| HaloNeighbor {
            rank: *rank,
            send: send.get(),
            receive: receive.get(),
        });
        Self::made(py, &context.0, |context| {
            halox::Halo::from_lists(context, owned, ghosts, &neighbors.collect::<Vec<_>>())
        })
    }

    /// The slots, the ghosts' columns, or else the rows that are sent.
    fn list<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyByteArray>> {
        self.inner.ask(py, |halo| {
            Ok(match name {
                "slots" => as_bytes(py, halo.slots()),
                "columns" => as_bytes(py, halo.ghost_columns()),
                _ => as_bytes(py, &halo.provided().collect::<Vec<_>>()),
            })
        })
    }

    fn start(
        &self,
        py: Python,
        given: &Bound<PyTuple>,
        op: Option<&str>,
        waits: bool,
    ) -> PyResult<Option<Request>> {
        let op = op.map(errors::op).transpose()?;
        let (arrays, rows) = borrow_rows(given, [self.owned, self.ghosts], op.is_some())?;
        // SAFETY: the rows have been counted, and are kept until the request is over.
        request::exchange((py, &self.inner), (arrays, waits), |halo, _, waiting| unsafe {
            raw::start_on_halo(halo, op, &rows, waiting)
        })
    }

    fn set_name(&self, py: Python, name: &str) -> PyResult<()> {
        self.inner.ask(py, |halo| {
            halo.set_name(name);
            Ok(())
        })
    }

    fn statistics(&self, py: Python) -> PyResult<Counts> {
        self.inner.ask(py, |halo| counts(halo.statistics()))
    }
}
