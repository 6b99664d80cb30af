//! Prints this processor's multiply-adds a second in `f64` on one thread, for the benchmarks.

use pulp::{Arch, Simd, WithSimd};
use std::hint::black_box;
use std::time::Instant;

/// Enough independent sums to hide the instruction's latency.
const SUMS: usize = 12;
const STEPS: usize = 20_000_000;

struct Peak;

impl WithSimd for Peak {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let factor = simd.splat_f64s(black_box(1e-9));
        let mut sums = black_box([factor; SUMS]);
        let started = Instant::now();
        for _ in 0..STEPS {
            for index in 0..SUMS {
                sums[index] = simd.mul_add_e_f64s(factor, factor, sums[index]);
            }
        }
        black_box(sums);
        (STEPS * SUMS * S::F64_LANES) as f64 / started.elapsed().as_secs_f64()
    }
}

fn main() {
    println!("{:.0}", (0..10).map(|_| Arch::new().dispatch(Peak)).fold(0.0, f64::max));
}
