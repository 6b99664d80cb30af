//! The choice of instruction set, made at run time, and the few vector operations kernels need.

use bytemuck::Pod;
use pulp::Simd;

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug)]
pub enum Backend {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Portable,
}

impl Backend {
    /// Every back end this processor can run, fastest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Self::Neon),
            Some(Self::Portable),
        ];
        candidates.into_iter().flatten().collect()
    }

    pub fn best() -> Self {
        Self::available()[0]
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            Self::Portable => "portable",
        }
    }
}

/// Compiles `$body` once for each back end and runs the chosen one.
///
/// Only code inlined into `$body` gets the wider instructions, hence the kernels' `inline(always)`.
macro_rules! vectorize {
    ($backend:expr, |$simd:ident| $body:expr) => {
        match $backend {
            #[cfg(target_arch = "x86_64")]
            $crate::Backend::Avx512($simd) => vectorize!(@run $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Backend::Avx2($simd) => vectorize!(@run $simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Backend::Neon($simd) => vectorize!(@run $simd, $body),
            $crate::Backend::Portable => {
                let $simd = pulp::Scalar;
                vectorize!(@run $simd, $body)
            }
        }
    };
    ($backend:expr, $body:expr) => {
        vectorize!($backend, |simd| $body)
    };
    (@run $simd:ident, $body:expr) => {
        pulp::Simd::vectorize($simd, #[inline(always)] || $body)
    };
}

/// `f32` or `f64`, with its vector type on back end `S`.
pub trait Real: Pod + Into<f64> + std::ops::Mul<Output = Self> {
    type Vector<S: Simd>: Pod;

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;

    /// `a * b + c`, fused where the hardware can.
    fn fma<S: Simd>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        c: Self::Vector<S>,
    ) -> Self::Vector<S>;

    #[inline(always)]
    fn lanes<S: Simd>() -> usize {
        size_of::<Self::Vector<S>>() / size_of::<Self>()
    }

    #[inline(always)]
    fn load<S: Simd>(values: &[Self], at: usize) -> Self::Vector<S> {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[at..at + Self::lanes::<S>()]))
    }

    /// The lanes of a vector.
    #[inline(always)]
    fn unpack<S: Simd>(vector: &Self::Vector<S>) -> &[Self] {
        bytemuck::cast_slice(std::slice::from_ref(vector))
    }
}

macro_rules! real {
    ($real:ty, $vector:ident, $splat:ident, $fma:ident) => {
        impl Real for $real {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }

            #[inline(always)]
            fn fma<S: Simd>(simd: S, a: S::$vector, b: S::$vector, c: S::$vector) -> S::$vector {
                simd.$fma(a, b, c)
            }
        }
    };
}

real!(f32, f32s, splat_f32s, mul_add_e_f32s);
real!(f64, f64s, splat_f64s, mul_add_e_f64s);

/// Starts its content on a cache line, so that no vector load straddles two.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Aligned<T>(pub T);
