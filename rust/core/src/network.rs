//! One block of the convolutional network that predicts secondary structure.
//!
//! A chain's matrices are too small for BLAS to reach its speed, so the products are done here.

use crate::Backend;
use bytemuck::Zeroable;
use pulp::Simd;

/// Added to a residue's variance before its activations are divided by the root.
const EPSILON: f32 = 1e-5;

/// Weights in row order, for activations of `bias.len()` units a residue.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    /// How far to each side a residue reads.
    pub dilation: usize,
    /// Three square matrices side by side: for the residue before, itself and the one after.
    pub window: &'a [f32],
    pub bias: &'a [f32],
    /// Reads the mean over the whole chain.
    pub chain: Option<&'a [f32]>,
    pub mix: &'a [f32],
}

impl Block<'_> {
    /// Whether the weights fit one another and activations of this width.
    pub fn fits(&self, width: usize) -> bool {
        let square = width * width;
        width > 0
            && (self.bias.len(), self.window.len(), self.mix.len()) == (width, 3 * square, square)
            && self.chain.is_none_or(|chain| chain.len() == square)
    }

    /// Adds the block's output to `x`, which has a row for each residue.
    pub fn add_to(&self, backend: Backend, x: &mut [f32]) {
        let width = self.bias.len();
        let length = x.len() / width;
        // Rows of zeros at both ends spare the products any test for the chain's ends.
        let margin = self.dilation.min(length) * width;
        let mut padded = vec![0.0; x.len() + 2 * margin];
        let normal = &mut padded[margin..margin + x.len()];
        vectorize!(backend, normalise(x, width, normal));

        let mut bias = self.bias.to_vec();
        if let Some(chain) = self.chain {
            let mean = vectorize!(backend, mean_row(normal, width));
            Layer { weights: chain, width, step: 0 }.add(backend, &mean, &mut bias);
        }
        let mut hidden = bias.repeat(length);
        Layer { weights: self.window, width, step: margin }.add(backend, &padded, &mut hidden);
        vectorize!(backend, hidden.iter_mut().for_each(|value| *value = value.max(0.0)));
        Layer { weights: self.mix, width, step: 0 }.add(backend, &hidden, x);
    }
}

/// Summed in lanes, since the compiler may not reorder additions by itself.
#[inline(always)]
fn mean(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for chunk in chunks {
        for lane in 0..8 {
            sums[lane] += term(chunk[lane]);
        }
    }
    sums.into_iter().chain(rest.iter().map(|&value| term(value))).sum::<f32>() / values.len() as f32
}

#[inline(always)]
fn normalise(x: &[f32], width: usize, out: &mut [f32]) {
    for (row, normal) in x.chunks_exact(width).zip(out.chunks_exact_mut(width)) {
        let centre = mean(row, |value| value);
        let factor = (mean(row, |value| (value - centre).powi(2)) + EPSILON).sqrt().recip();
        for (normal, value) in normal.iter_mut().zip(row) {
            *normal = (value - centre) * factor;
        }
    }
}

#[inline(always)]
fn mean_row(x: &[f32], width: usize) -> Vec<f32> {
    let mut sums = vec![0.0; width];
    for row in x.chunks_exact(width) {
        for (sum, &value) in sums.iter_mut().zip(row) {
            *sum += f64::from(value);
        }
    }
    sums.iter().map(|sum| (sum / (x.len() / width) as f64) as f32).collect()
}

/// Square matrices side by side. Each reads the input `step` values further on than the last.
#[derive(Clone, Copy)]
struct Layer<'a> {
    weights: &'a [f32],
    width: usize,
    step: usize,
}

impl Layer<'_> {
    /// Adds the products of the input's rows and the matrices to the rows of `out`.
    fn add(self, backend: Backend, input: &[f32], out: &mut [f32]) {
        vectorize!(backend, |simd| self.add_in_best_tiles(simd, input, out));
    }

    #[inline(always)]
    fn add_in_best_tiles<S: Simd>(self, simd: S, input: &[f32], out: &mut [f32]) {
        match (S::F32_LANES, S::REGISTER_COUNT) {
            (1, _) => self.add_in_tiles::<S, 2, 16>(simd, input, out),
            (_, ..32) => self.add_in_tiles::<S, 6, 2>(simd, input, out),
            _ => self.add_in_tiles::<S, 8, 2>(simd, input, out),
        }
    }

    /// A tile is `M` rows by `N` vectors. The weights of its columns stay in the nearest cache.
    #[inline(always)]
    fn add_in_tiles<S: Simd, const M: usize, const N: usize>(
        self,
        simd: S,
        input: &[f32],
        out: &mut [f32],
    ) {
        let (width, length) = (self.width, out.len() / self.width);
        let mut panel = vec![[S::f32s::zeroed(); N]; self.weights.len() / width];
        for first in (0..width).step_by(N * S::F32_LANES) {
            self.copy_columns(first, bytemuck::cast_slice_mut(panel.as_flattened_mut()));
            for top in (0..length).step_by(M) {
                // The last tile repeats the last row where it lacks any, and drops those sums.
                let starts: [_; M] = std::array::from_fn(|m| (top + m).min(length - 1) * width);
                let sums = self.tile(simd, input, starts, &panel);
                for (row, sums) in out[top * width..].chunks_exact_mut(width).zip(&sums) {
                    let sums: &[f32] = bytemuck::cast_slice(sums);
                    row[first..].iter_mut().zip(sums).for_each(|(value, sum)| *value += sum);
                }
            }
        }
    }

    /// Fills `panel` with the columns from `first` on, one matrix below the other.
    #[inline(always)]
    fn copy_columns(self, first: usize, panel: &mut [f32]) {
        let (width, stride) = (self.width, self.weights.len() / self.width);
        let columns = panel.len() / stride;
        let count = columns.min(width - first);
        for (matrix, rows) in panel.chunks_exact_mut(width * columns).enumerate() {
            for (to, from) in rows.chunks_exact_mut(columns).zip(self.weights.chunks(stride)) {
                to[..count].copy_from_slice(&from[matrix * width + first..][..count]);
            }
        }
    }

    #[inline(always)]
    fn tile<S: Simd, const M: usize, const N: usize>(
        self,
        simd: S,
        input: &[f32],
        starts: [usize; M],
        panel: &[[S::f32s; N]],
    ) -> [[S::f32s; N]; M] {
        let mut sums = [[S::f32s::zeroed(); N]; M];
        for (index, matrix) in panel.chunks_exact(self.width).enumerate() {
            let mut rows = [input; M];
            for m in 0..M {
                rows[m] = &input[starts[m] + index * self.step..][..matrix.len()];
            }
            for unit in 0..matrix.len() {
                for m in 0..M {
                    let value = simd.splat_f32s(rows[m][unit]);
                    for n in 0..N {
                        sums[m][n] = simd.mul_add_e_f32s(value, matrix[unit][n], sums[m][n]);
                    }
                }
            }
        }
        sums
    }
}
