//! An exchange that has begun.

use crate::arrays::Array;
use crate::gate::Guarded;
use halox::raw::Waiting;
use halox::{ErrorKind, Result};
use pyo3::prelude::*;
use std::cell::RefCell;

/// The request comes first, so that it is given up before its arrays are let go.
struct Flight {
    request: RefCell<Option<halox::Request>>,
    _arrays: Vec<Array>,
}

#[pyclass(frozen, module = "halox._native")]
pub struct Request(Guarded<Flight>);

/// Runs the exchange of `arrays` that `start` begins on `object`. Unless it `waits`, a request then has them.
#[inline]
pub fn exchange<T>(
    (py, object): (Python, &Guarded<T>),
    (arrays, waits): (Vec<Array>, bool),
    start: impl FnOnce(&T, &[Array], Waiting) -> Result<halox::Request>,
) -> PyResult<Option<Request>> {
    if waits {
        return object.run(py, |object| start(object, &arrays, Waiting::AtOnce)?.wait()).map(|()| None);
    }
    let request = RefCell::new(Some(object.run(py, |object| start(object, &arrays, Waiting::Later))?));
    Ok(Some(Request(object.beside(Flight { request, _arrays: arrays }))))
}

impl Flight {
    /// Only a time-out leaves the request as it is.
    fn advance(&self, attempt: impl FnOnce(&mut halox::Request) -> Result<bool>) -> Result<bool> {
        let mut request = self.request.borrow_mut();
        let outcome = request.as_mut().map_or(Ok(true), attempt);
        if outcome.as_ref().map_or_else(|error| error.kind() != ErrorKind::Timeout, |&is_over| is_over) {
            *request = None;
        }
        outcome
    }
}

#[pymethods]
impl Request {
    fn wait(&self, py: Python) -> PyResult<()> {
        self.0.run(py, |flight| flight.advance(|request| request.wait().map(|()| true))).map(drop)
    }

    fn test(&self, py: Python) -> PyResult<bool> {
        self.0.run(py, |flight| flight.advance(halox::Request::test))
    }

    fn cancel(&self, py: Python) -> PyResult<()> {
        self.0.run(py, |flight| flight.advance(|_| Ok(true))).map(drop)
    }
}
