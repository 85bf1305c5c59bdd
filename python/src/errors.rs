//! Between halox's errors and Python's.

use halox::{Error, ErrorKind};
use pyo3::exceptions::{PyException, PyMemoryError};
use pyo3::prelude::*;

pub fn to_python(py: Python, error: &Error) -> PyErr {
    let name = match error.kind() {
        ErrorKind::Argument => "ArgumentError",
        ErrorKind::Mismatch => "MismatchError",
        ErrorKind::State => "StateError",
        ErrorKind::Memory => "OutOfMemoryError",
        ErrorKind::Mpi => "MPIError",
        ErrorKind::Timeout => "WaitTimeoutError",
        ErrorKind::File => "FileError",
        ErrorKind::Device => "DeviceError",
        _ => "InternalError",
    };
    let made = py.import("halox._errors").and_then(|module| module.call_method1(name, (error.message(),)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

/// What the other ranks are told of a failure here. An interrupt or an exit is not for them.
pub fn for_all_ranks<T>(py: Python, outcome: PyResult<T>) -> PyResult<halox::Result<T>> {
    match outcome {
        Err(failure) if failure.is_instance_of::<PyException>(py) => {
            let kind = if failure.is_instance_of::<PyMemoryError>(py) {
                ErrorKind::Memory
            } else {
                ErrorKind::Argument
            };
            Ok(Err(Error::new(kind, failure.value(py).to_string())))
        }
        other => other.map(Ok),
    }
}

#[cold]
pub fn bad_argument(message: String) -> PyErr {
    Python::attach(|py| to_python(py, &Error::new(ErrorKind::Argument, message)))
}

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::errors::bad_argument(format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// A reduction by its name.
pub fn op(name: &str) -> PyResult<halox::Op> {
    match name {
        "sum" => Ok(halox::Op::Sum),
        "min" => Ok(halox::Op::Min),
        "max" => Ok(halox::Op::Max),
        _ => Err(bad_argument(format!("op is {name:?}, expected \"sum\", \"min\" or \"max\""))),
    }
}
