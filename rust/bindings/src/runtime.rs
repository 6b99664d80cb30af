//! What the bindings share: the back end, threads that notice Ctrl-C, and the error type.

use numpy::{Element, PyReadonlyArray2, PyUntypedArrayMethods};
use protfuse_core::Backend;
use protfuse_core::parallel::Workers;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pyo3::create_exception!(
    protfuse._core,
    RecordError,
    PyValueError,
    "Bad input. The arguments are the place (a record's index or a line's number) and the cause."
);

/// The names of the instruction sets this processor can run, fastest first.
#[pyfunction]
pub fn backends() -> Vec<&'static str> {
    Backend::available().into_iter().map(Backend::name).collect()
}

pub fn backend(name: &str) -> PyResult<Backend> {
    let found = Backend::available().into_iter().find(|backend| backend.name() == name);
    found.ok_or_else(|| PyValueError::new_err(format!("no back end {name:?} on this processor")))
}

/// Runs `work` with the interpreter released. An exception from a signal handler ends it early.
pub fn run<T: Send, E: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce(Workers) -> Result<T, E> + Send,
    to_exception: impl FnOnce(E) -> PyErr,
) -> PyResult<T> {
    let mut signal = Ok(());
    let result = py.detach(|| {
        let mut interrupted = || {
            signal = Python::attach(|py| py.check_signals());
            signal.is_err()
        };
        work(Workers { threads, interrupted: &mut interrupted })
    });
    signal?;
    result.map_err(to_exception)
}

/// The values of a matrix in row order, if that is how they lie in memory.
pub fn row_major<'a, T: Element>(array: &'a PyReadonlyArray2<T>) -> Option<&'a [T]> {
    array.as_slice().ok().filter(|_| array.is_c_contiguous())
}

/// The rows of a contiguous N x 20 matrix.
pub fn rows<'a, T: Element>(array: &'a PyReadonlyArray2<T>) -> Option<&'a [[T; 20]]> {
    row_major(array).filter(|_| array.shape()[1] == 20).map(|values| values.as_chunks().0)
}
