//! Descriptors of an N x 20 matrix, and the two primitives that they and POSSUM's are built from:
//! sums of outer products (`products`) and sums of lagged products (`lagged`).

pub mod covariance;
pub mod dct;
mod lagged;
pub mod ngram;
mod products;
pub mod pseudo;

use crate::Row;

/// The column sums of `value(entry)`.
#[inline(always)]
pub fn column_sums(matrix: &[Row], value: impl Fn(f64) -> f64) -> Row {
    let mut sums = [0.0; 20];
    for row in matrix {
        for j in 0..20 {
            sums[j] += value(row[j]);
        }
    }
    sums
}

/// The column means; zero for a matrix without rows.
#[inline(always)]
pub fn column_means(matrix: &[Row]) -> Row {
    column_sums(matrix, |value| value).map(|sum| crate::ratio(sum, matrix.len() as f64))
}

/// Rows `i` and rows `i + lag`, for every `i` that has both.
#[inline(always)]
pub fn apart<T>(rows: &[T], lag: usize) -> (&[T], &[T]) {
    let pairs = rows.len().saturating_sub(lag);
    (&rows[..pairs], &rows[rows.len() - pairs..])
}
