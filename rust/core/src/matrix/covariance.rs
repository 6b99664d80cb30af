//! Autocovariance and cross-covariance of a matrix's columns.

use super::{apart, lagged::Padded, products::outer_sums};
use crate::{Backend, Row, divide, rows};

/// Rows less the column means. Working from the first row makes a constant column exactly zero.
#[inline(always)]
pub fn centred(matrix: &[Row]) -> impl ExactSizeIterator<Item = Row> {
    let origin = matrix[0];
    let mut mean = [0.0; 20];
    for row in matrix {
        for j in 0..20 {
            mean[j] += row[j] - origin[j];
        }
    }
    divide(&mut mean, matrix.len() as f64);
    matrix.iter().map(
        #[inline(always)]
        move |row| {
            let mut row = *row;
            for j in 0..20 {
                row[j] = row[j] - origin[j] - mean[j];
            }
            row
        },
    )
}

/// 20 values for each lag that `out` has room for.
pub fn autocovariance(backend: Backend, matrix: &[Row], out: &mut [f64]) {
    let out = rows(out);
    vectorize!(backend, {
        Padded::new(centred(matrix), out.len()).lagged_sums(backend, out);
        for (lag, row) in (1..).zip(out) {
            divide(row, matrix.len().saturating_sub(lag) as f64);
        }
    });
}

/// 380 values, one for each ordered pair of different columns, for each lag.
pub fn cross_covariance(backend: Backend, matrix: &[Row], out: &mut [f64]) {
    let centred: Vec<Row> = centred(matrix).collect();
    let mut sums = [[0.0; 20]; 20];
    for (lag, out) in (1..).zip(out.chunks_exact_mut(380)) {
        let (here, ahead) = apart(&centred, lag);
        outer_sums(backend, here, ahead, &mut sums);
        for (m, out) in out.chunks_exact_mut(19).enumerate() {
            out[..m].copy_from_slice(&sums[m][..m]);
            out[m..].copy_from_slice(&sums[m][m + 1..]);
        }
        divide(out, here.len() as f64);
    }
}
