//! The pseudo-PSSM: means and lagged squared differences of standardised rows.

use super::lagged::Padded;
use crate::{Backend, Row, ratio, rows};

/// Adds in the order NumPy does. POSSUM's `dp_pssm` sorts differences between standardised rows by
/// sign, even those that are mere rounding, so only the same rounding gives the same values.
#[inline(always)]
fn sum(row: &Row) -> f64 {
    let mut r = [0.0; 8];
    for j in 0..8 {
        r[j] = row[j] + row[j + 8];
    }
    let head = ((r[0] + r[1]) + (r[2] + r[3])) + ((r[4] + r[5]) + (r[6] + r[7]));
    head + row[16] + row[17] + row[18] + row[19]
}

/// Each row less its mean, over its population deviation; zeros for a constant row.
///
/// In stages over all rows, since one row's steps each wait for the one before.
#[inline(always)]
pub fn standardised(matrix: &[Row]) -> impl ExactSizeIterator<Item = Row> {
    let mut means = vec![0.0; matrix.len()];
    let mut deviations = vec![0.0; matrix.len()];
    for (mean, row) in means.iter_mut().zip(matrix) {
        *mean = sum(row) / 20.0;
    }
    for ((deviation, mean), row) in deviations.iter_mut().zip(&means).zip(matrix) {
        let mut squares = [0.0; 20];
        for j in 0..20 {
            squares[j] = (row[j] - mean) * (row[j] - mean);
        }
        // A constant row can differ from its own rounded mean.
        let is_constant = sum(&squares) < 1e-20 * mean * mean && row.iter().all(|&x| x == row[0]);
        *deviation = if is_constant { 0.0 } else { sum(&squares) };
    }
    for deviation in &mut deviations {
        let root = (*deviation / 20.0).sqrt();
        *deviation = if root > 0.0 { root } else { f64::INFINITY };
    }
    matrix.iter().zip(means).zip(deviations).map(
        #[inline(always)]
        |((row, mean), deviation)| {
            let mut row = *row;
            row.iter_mut().for_each(|value| *value = (*value - mean) / deviation);
            row
        },
    )
}

/// 20 means, then 20 values for each lag that `out` has room for.
pub fn pseudo_pssm(backend: Backend, matrix: &[Row], out: &mut [f64]) {
    let length = matrix.len();
    let (means, lagged) = out.split_at_mut(20);
    let lagged = rows(lagged);
    vectorize!(backend, {
        let e = Padded::new(standardised(matrix), lagged.len());
        for (mean, sum) in means.iter_mut().zip(e.column_sums(|value| value)) {
            *mean = sum / length as f64;
        }
        // (a - b)^2 = a^2 + b^2 - 2ab, and each further lag drops one square at either end.
        let mut squares = e.column_sums(|value| 2.0 * value * value);
        e.lagged_sums(backend, lagged);
        for (lag, row) in (1..).zip(lagged) {
            let pairs = length.saturating_sub(lag);
            let (first, last) = (e.row(lag - 1), e.row(pairs));
            let factor = ratio(1.0, pairs as f64);
            for j in 0..20 {
                squares[j] -= first[j] * first[j] + last[j] * last[j];
                row[j] = (squares[j] - 2.0 * row[j]).max(0.0) * factor;
            }
        }
    });
}
