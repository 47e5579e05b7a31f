//! The choice of instruction set.

use fearless_simd::Level;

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

    /// The level to dispatch to. [`OFF`](Self::OFF) has one whose lanes are plain arrays.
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
