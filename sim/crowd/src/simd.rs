//! The choice of instruction set.

use fearless_simd::Level;

/// `dispatch!` for a kernel whose caller has its own scalar path. It keeps the compiler from building the kernel
/// for the fallback level, which is never chosen here and is the slowest to compile.
macro_rules! dispatch_vector {
    ($level:expr, $simd:ident => $kernel:expr) => {
        fearless_simd::dispatch!($level, $simd => match fearless_simd::Simd::level($simd) {
            fearless_simd::Level::Fallback(_) => unreachable!("`Simd` holds no fallback level"),
            _ => $kernel,
        })
    };
}
pub(crate) use dispatch_vector;

/// Which instructions the kernels use. The choice changes speed and never a result.
#[derive(Clone, Copy, Debug)]
pub struct Simd(pub(crate) Option<Level>);

impl Simd {
    /// The scalar path.
    pub const OFF: Self = Self(None);

    /// The best that this processor has.
    pub fn detect() -> Self {
        Self(Some(Level::new()).filter(|level| !level.is_fallback()))
    }

    /// Every choice that this processor can run, from [`OFF`](Self::OFF) to the best.
    pub fn available() -> Vec<Self> {
        let mut levels = vec![None];
        if let Some(best) = Self::detect().0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            levels.extend(
                [
                    best.as_sse2().map(Level::Sse2),
                    best.as_sse4_2().map(Level::Sse4_2),
                    best.as_avx2().map(Level::Avx2),
                ]
                .into_iter()
                .filter(|&level| level.is_some() && Self(level).name() != Self(Some(best)).name()),
            );
            levels.push(Some(best));
        }
        levels.into_iter().map(Self).collect()
    }

    /// The level to dispatch to. For [`OFF`](Self::OFF) it is the fallback, whose vectors are plain arrays.
    #[inline]
    pub(crate) fn level(self) -> Level {
        self.0.unwrap_or(Level::fallback())
    }

    /// `"off"`, or the instruction set, such as `"avx2"` or `"neon"`.
    pub fn name(self) -> &'static str {
        match self.0 {
            None => "off",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Level::Sse2(_)) => "sse2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Level::Sse4_2(_)) => "sse4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Level::Avx2(_)) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Level::Avx512(_)) => "avx512",
            Some(_) if cfg!(target_arch = "aarch64") => "neon",
            Some(_) => "simd128",
        }
    }
}
