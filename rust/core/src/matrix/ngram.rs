//! Bigrams and trigrams: sums of products of entries in nearby rows.

use super::apart;
use super::products::{outer_sums, tile};
use crate::simd::{Aligned, Real};
use crate::{Backend, Row, rows, sequence};
use pulp::Simd;

/// Positions in one trigram block, whose pair products then stay in the first-level cache.
const BLOCK: usize = 128;
/// Integers up to this size are exact in `f32` through a block: 128 * 50^3 < 2^24.
const EXACT_IN_F32: f64 = 50.0;

pub fn bigram(backend: Backend, matrix: &[Row], lag: usize, out: &mut [f64]) {
    let (here, ahead) = apart(matrix, lag);
    outer_sums(backend, here, ahead, rows(out));
}

/// The bigram of the matrix whose rows are `table[residue]`, from the counts of residue pairs.
pub fn table_bigram(backend: Backend, letters: &[u8], table: &[Row], lag: usize, out: &mut [f64]) {
    let mut half = [[0.0; 20]; 20];
    outer_sums(backend, &sequence::pair_counts(letters, lag), table, &mut half);
    outer_sums(backend, &half, table, rows(out));
}

pub fn trigram(backend: Backend, matrix: &[Row], out: &mut [f64]) {
    out.fill(0.0);
    vectorize!(backend, |simd| match small_integers(matrix) {
        // PSSM scores are small integers, and `f32` has twice the lanes.
        Some(narrow) => fit_registers(simd, &narrow, out),
        None => fit_registers(simd, matrix, out),
    });
}

#[inline(always)]
fn small_integers(matrix: &[Row]) -> Option<Vec<[f32; 20]>> {
    // Adding 1.5 * 2^52 rounds to an integer, also where there is no rounding instruction.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let mut narrow = vec![[0.0; 20]; matrix.len()];
    let mut exact = true;
    for (small, &value) in narrow.as_flattened_mut().iter_mut().zip(matrix.as_flattened()) {
        exact &= (value.abs() <= EXACT_IN_F32) & (value + ROUNDER - ROUNDER == value);
        *small = value as f32;
    }
    exact.then_some(narrow)
}

#[inline(always)]
fn fit_registers<T: Real, S: Simd>(simd: S, matrix: &[[T; 20]], out: &mut [f64]) {
    if S::REGISTER_COUNT >= 32 {
        add_trigrams::<T, S, 5>(simd, matrix, out);
    } else {
        add_trigrams::<T, S, 2>(simd, matrix, out);
    }
}

/// The first row times the 400 products of the other two, taken 80 at a time: 80 fills whole
/// vectors of every width.
#[inline(always)]
fn add_trigrams<T: Real, S: Simd, const M: usize>(simd: S, matrix: &[[T; 20]], out: &mut [f64]) {
    let lanes = T::lanes::<S>();
    let triples = matrix.len().saturating_sub(2);
    let mut pairs = Aligned([[T::zeroed(); 80]; BLOCK]);
    for start in (0..triples).step_by(BLOCK) {
        let count = BLOCK.min(triples - start);
        let [first, second, third] = [0, 1, 2].map(|shift| &matrix[start + shift..][..count]);
        for group in 0..5 {
            for ((pair, second), third) in pairs.0.iter_mut().zip(second).zip(third) {
                let (factors, third) = (&second[4 * group..][..4], *third);
                for n in 0..4 {
                    let mut products = third;
                    products.iter_mut().for_each(|value| *value = *value * factors[n]);
                    pair[20 * n..][..20].copy_from_slice(&products);
                }
            }
            for column in (0..80).step_by(5 * lanes) {
                let columns = [0, 1, 2, 3, 4].map(|n| column + n * lanes);
                for m in (0..20).step_by(M) {
                    let sums = tile::<T, S, M, 5, 80>(simd, first, m, &pairs.0, columns);
                    for (row, sums) in (m..).zip(&sums) {
                        let sums: &[T] = bytemuck::cast_slice(sums);
                        let out = &mut out[400 * row + 80 * group + column..][..sums.len()];
                        out.iter_mut().zip(sums).for_each(|(out, &sum)| *out += sum.into());
                    }
                }
            }
        }
    }
}
