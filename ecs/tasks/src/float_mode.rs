//! Reads and writes the register that controls floating-point arithmetic.
#![cfg_attr(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    expect(unsafe_code, reason = "only assembly reaches the register")
)]

use std::marker::PhantomData;

/// Keeps this thread in one floating-point mode. When it is dropped, the thread has its old mode again.
///
/// Audio and physics libraries often make a thread flush tiny numbers to zero, which changes results. If the
/// thread is in the wanted mode already, a guard costs one read of a register.
#[derive(Debug)]
#[must_use = "the mode ends when this is dropped"]
pub struct FloatMode {
    /// The thread's own mode, if it was another.
    replaced: Option<register::Bits>,
    /// It must be dropped on the thread that made it.
    thread: PhantomData<*const ()>,
}

impl FloatMode {
    /// The default of IEEE 754: round to nearest, keep subnormal numbers, and trap nothing.
    #[inline]
    pub fn standard() -> Self {
        Self::enter(register::STANDARD)
    }

    /// For tests that play a host: flushes to zero, and rounds toward zero. That changes nearly every result.
    #[doc(hidden)]
    pub fn lossy() -> Self {
        Self::enter(register::LOSSY)
    }

    #[inline]
    fn enter(mode: register::Bits) -> Self {
        let replaced = Some(register::read()).filter(|old| old & register::CONTROL != mode);
        if replaced.is_some() {
            register::write(mode);
        }
        Self { replaced, thread: PhantomData }
    }
}

impl Drop for FloatMode {
    #[inline]
    fn drop(&mut self) {
        if let Some(old) = self.replaced {
            register::write(old);
        }
    }
}

/// MXCSR.
#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"))]
mod register {
    use std::arch::asm;

    pub type Bits = u32;
    /// The low six bits only record what has happened.
    pub const CONTROL: Bits = 0xffc0;
    pub const STANDARD: Bits = 0x1f80;
    pub const LOSSY: Bits = 0xffc0;

    #[inline]
    pub fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: it writes four bytes to `bits`, and does nothing else.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    /// The compiler must assume that this touches memory, so it moves no load or store across it.
    #[cold]
    pub fn write(bits: Bits) {
        // SAFETY: the bits are a constant above or came from `read`, so none that is reserved is set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

/// FPCR.
#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Bits = u64;
    pub const CONTROL: Bits = Bits::MAX;
    pub const STANDARD: Bits = 0;
    pub const LOSSY: Bits = 0b111 << 22;

    #[inline]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: any program may read this register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nomem, nostack, preserves_flags)) };
        bits
    }

    /// The compiler must assume that this touches memory, so it moves no load or store across it.
    #[cold]
    pub fn write(bits: Bits) {
        // SAFETY: the bits are a constant above or came from `read`, so none that is reserved is set.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

/// WebAssembly has only the standard mode. Any other processor is taken to be in it.
#[cfg(not(any(
    all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"),
    target_arch = "aarch64"
)))]
mod register {
    pub type Bits = u8;
    pub const CONTROL: Bits = Bits::MAX;
    pub const STANDARD: Bits = 0;
    pub const LOSSY: Bits = 0;

    pub fn read() -> Bits {
        STANDARD
    }

    pub fn write(_: Bits) {}
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use std::hint::black_box;

    use rayon::prelude::*;

    use super::*;

    /// Whether subnormal numbers are kept, and whether a third is rounded up.
    fn probe() -> [bool; 2] {
        let tiny = black_box(black_box(f32::MIN_POSITIVE) / 2.0);
        let third = black_box(black_box(1.0_f32) / black_box(3.0));
        [tiny.to_bits() != 0, third.to_bits() == 0x3eaa_aaab]
    }

    #[test]
    fn a_guard_sets_its_mode_and_gives_the_old_one_back() {
        let host = FloatMode::lossy();
        assert_eq!(probe(), [false; 2]);
        let guard = FloatMode::standard();
        assert_eq!(probe(), [true; 2]);
        drop(guard);
        assert_eq!(probe(), [false; 2]);
        drop(host);
        assert_eq!(probe(), [true; 2]);
    }

    #[test]
    fn tasks_run_in_the_standard_mode_and_leave_each_worker_in_its_own() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3);
        let pool = pool.start_handler(|_| std::mem::forget(FloatMode::lossy())).build().unwrap();
        let tasks = || crate::par_tasks(0..500).zip(0..500).map(|_| probe()).collect::<Vec<_>>();
        assert_eq!(pool.install(tasks), [[true; 2]; 500]);
        assert_eq!(pool.broadcast(|_| probe()), [[false; 2]; 3]);
    }
}
