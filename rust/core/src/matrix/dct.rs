//! The first 20 rows of the orthonormal two-dimensional DCT-II.

use super::products::outer_sums;
use crate::{Backend, Row, rows};
use std::f64::consts::PI;
use std::sync::LazyLock;

/// Positions between restarts of the rotation, which keeps its rounding error near 1e-13.
const BLOCK: usize = 256;

/// The cosines and sines of `k * angle` for k = 0..20.
#[inline(always)]
fn multiples(angle: f64) -> (Row, Row) {
    let (sin, cos) = angle.sin_cos();
    let (mut cosines, mut sines) = ([1.0; 20], [0.0; 20]);
    (cosines[1], sines[1]) = (cos, sin);
    for k in 2..20 {
        let (a, b) = (k / 2, k - k / 2);
        cosines[k] = cosines[a] * cosines[b] - sines[a] * sines[b];
        sines[k] = sines[a] * cosines[b] + cosines[a] * sines[b];
    }
    (cosines, sines)
}

/// The first 20 basis functions of a transform of `length`, at `count` positions from `start`.
///
/// Each position is the one before turned by a fixed angle, which is far cheaper than a cosine.
#[inline(always)]
fn basis(length: usize, start: usize, count: usize) -> Vec<Row> {
    let step = PI / length as f64;
    let (turn_cos, turn_sin) = multiples(step);
    let (mut cos, mut sin) = multiples(step * (start as f64 + 0.5));
    let scale = (2.0 / length as f64).sqrt();
    for k in 0..20 {
        let scale = if k < length { scale } else { 0.0 };
        (cos[k], sin[k]) = (cos[k] * scale, sin[k] * scale);
    }
    cos[0] = (1.0 / length as f64).sqrt();
    let mut basis = Vec::with_capacity(count);
    for _ in 0..count {
        basis.push(cos);
        let before = cos;
        for k in 0..20 {
            cos[k] = before[k] * turn_cos[k] - sin[k] * turn_sin[k];
        }
        for k in 0..20 {
            sin[k] = sin[k] * turn_cos[k] + before[k] * turn_sin[k];
        }
    }
    basis
}

pub fn dct(backend: Backend, matrix: &[Row], out: &mut [f64]) {
    static ACROSS_COLUMNS: LazyLock<Vec<Row>> = LazyLock::new(|| basis(20, 0, 20));
    // Transposed, [column][frequency], which is how the second product takes it.
    let mut along_chain = [[0.0; 20]; 20];
    let mut part = [[0.0; 20]; 20];
    vectorize!(backend, {
        for (index, block) in matrix.chunks(BLOCK).enumerate() {
            outer_sums(backend, block, &basis(matrix.len(), index * BLOCK, block.len()), &mut part);
            for (sum, part) in along_chain.as_flattened_mut().iter_mut().zip(part.as_flattened()) {
                *sum += part;
            }
        }
    });
    outer_sums(backend, &along_chain, &ACROSS_COLUMNS, rows(out));
}
