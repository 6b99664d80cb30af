//! Descriptors over batches.

use crate::runtime::{self, RecordError};
use numpy::{Element, PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use protfuse_core::{Chain, Descriptor, batch};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

#[derive(FromPyObject)]
pub enum Output<'py> {
    Double(PyReadwriteArray2<'py, f64>),
    Single(PyReadwriteArray2<'py, f32>),
}

/// Fills `out[:, first_column:]` with the descriptors, a JSON list, of every chain.
///
/// Either list may be empty if the descriptors do not read it.
#[pyfunction]
pub fn extract(
    descriptors: &str,
    letters: Vec<PyBackedStr>,
    matrices: Vec<PyReadonlyArray2<f64>>,
    out: Output,
    first_column: usize,
    threads: usize,
    backend: &str,
) -> PyResult<()> {
    let descriptors: Vec<Descriptor> = serde_json::from_str(descriptors)
        .map_err(|error| PyValueError::new_err(error.to_string()))?;
    let chain = |index: usize| {
        let matrix = matrices.get(index).map_or(Some(&[][..]), runtime::rows);
        let cause = "its matrix must be a contiguous N x 20 array";
        Ok(Chain {
            letters: letters.get(index).map_or(&[], |text| text.as_bytes()),
            matrix: matrix.ok_or_else(|| RecordError::new_err((index, cause)))?,
        })
    };
    let chains = (0..letters.len().max(matrices.len())).map(chain).collect::<PyResult<Vec<_>>>()?;
    match out {
        Output::Double(out) => fill(&descriptors, &chains, out, first_column, threads, backend),
        Output::Single(out) => fill(&descriptors, &chains, out, first_column, threads, backend),
    }
}

fn fill<T: batch::Output + Element>(
    descriptors: &[Descriptor],
    chains: &[Chain],
    mut out: PyReadwriteArray2<T>,
    first_column: usize,
    threads: usize,
    backend: &str,
) -> PyResult<()> {
    let (py, backend) = (out.py(), runtime::backend(backend)?);
    let width = descriptors.iter().map(Descriptor::width).sum();
    let room = out.shape()[1].saturating_sub(first_column);
    if !out.is_c_contiguous() || out.shape()[0] != chains.len() || room < width {
        return Err(PyValueError::new_err("the output does not fit the chains and descriptors"));
    }
    let out = out.as_slice_mut()?;
    runtime::run(
        py,
        threads,
        |workers| batch::extract(descriptors, backend, chains, out, first_column, workers),
        |error| match error {
            batch::Error::Chain { index, cause } => RecordError::new_err((index, cause)),
            batch::Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        },
    )
}
