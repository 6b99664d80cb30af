//! A descriptor of state probabilities, which keeps the doubt that a string of states has lost.

use crate::Row;
use crate::matrix::{apart, column_means};

/// From within a segment to the span of a strand-helix-strand unit and beyond.
const DISTANCES: [usize; 11] = [0, 1, 3, 6, 10, 15, 21, 28, 36, 45, 55];
pub const WIDTH: usize = 3 + 9 * DISTANCES.len() + 1;

/// The first three columns of `chances` are those of H, E and C.
pub fn pairs(chances: &[Row], out: &mut [f64]) {
    let length = chances.len() as f64;
    out[..3].copy_from_slice(&column_means(chances)[..3]);
    for (distance, out) in DISTANCES.into_iter().zip(out[3..].as_chunks_mut::<9>().0) {
        let (here, ahead) = apart(chances, distance);
        let mut sums = [0.0; 9];
        for (a, b) in here.iter().zip(ahead) {
            for pair in 0..9 {
                sums[pair] += a[pair / 3] * b[pair % 3];
            }
        }
        *out = sums.map(|sum| sum / length);
    }
    out[WIDTH - 1] = length.ln();
}
