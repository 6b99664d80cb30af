//! The blocks of the network for secondary structure.

use crate::runtime::{self, row_major};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use protfuse_core::network::Block;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

type Matrix<'py> = PyReadonlyArray2<'py, f32>;

/// The window, the bias, the matrix for the chain's mean, and the mix.
type Weights<'py> = (Matrix<'py>, PyReadonlyArray1<'py, f32>, Option<Matrix<'py>>, Matrix<'py>);

fn block<'a>(dilation: usize, (window, bias, chain, mix): &'a Weights) -> Option<Block<'a>> {
    let chain = match chain {
        Some(chain) => Some(row_major(chain)?),
        None => None,
    };
    let bias = bias.as_slice().ok()?;
    Some(Block { dilation, window: row_major(window)?, bias, chain, mix: row_major(mix)? })
}

/// Adds a block's output to the activations `x`.
#[pyfunction]
pub fn add_block(
    py: Python,
    mut x: PyReadwriteArray2<f32>,
    dilation: usize,
    weights: Weights,
    backend: &str,
) -> PyResult<()> {
    let backend = runtime::backend(backend)?;
    let block = block(dilation, &weights)
        .filter(|block| x.is_c_contiguous() && block.fits(x.shape()[1]))
        .ok_or_else(|| PyValueError::new_err("a block's arrays do not fit one another"))?;
    let x = x.as_slice_mut()?;
    py.detach(|| block.add_to(backend, x));
    Ok(())
}
