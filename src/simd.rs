//! Runs one source under the widest vector instructions that the processor has.
//!
//! Kernels are plain loops over arrays. [`InstructionSet::run`] compiles a loop once for each set,
//! so all sets give the same results and the binary itself needs none of them.

use anyhow::{Result, bail};
use fearless_simd::Level;
#[cfg(target_arch = "x86_64")]
use fearless_simd::{Avx2, Avx512, Simd};

/// A set of vector instructions, with the proof that this processor has it.
#[derive(Clone, Copy, Debug)]
pub enum InstructionSet {
    /// What every processor of the target has: SSE2, NEON or VSX.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// AVX-512 as Ice Lake and Zen 4 have it.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl InstructionSet {
    /// Every set that this processor runs, narrowest first.
    pub fn available() -> Vec<Self> {
        let sets = [
            Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Self::Avx512),
        ];
        sets.into_iter().flatten().collect()
    }

    /// The widest set that this processor runs.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self::Portable)
    }

    /// The set of that name, or the best one for `auto`.
    pub fn choose(name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case("auto") {
            return Ok(Self::best());
        }
        let available = Self::available();
        match available.iter().find(|set| set.name().eq_ignore_ascii_case(name)) {
            Some(&set) => Ok(set),
            None => {
                let names: Vec<_> = available.iter().map(|set| set.name()).collect();
                bail!("harvest_simd is '{name}'; on this processor use auto, {}", names.join(", "))
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
        }
    }

    /// This set as `fearless_simd::dispatch!` takes it.
    pub fn level(self) -> Level {
        match self {
            Self::Portable => Level::baseline(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.level(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(avx512) => avx512.level(),
        }
    }

    /// The level of AVX2 alone, if this set includes it.
    pub fn avx2_level(self) -> Option<Level> {
        #[cfg(target_arch = "x86_64")]
        return self.level().as_avx2().map(Simd::level);
        #[cfg(not(target_arch = "x86_64"))]
        None
    }

    /// Runs `work` compiled for this set.
    ///
    /// Only inlined code is compiled anew: mark the closure and what it calls `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        match self {
            Self::Portable => work(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.vectorize(work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(avx512) => avx512.vectorize(work),
        }
    }

    /// Spreads the low bits of `bits` over the set bits of `mask`, lowest first.
    #[inline(always)]
    pub fn deposit(self, mut bits: u64, mut mask: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if !matches!(self, Self::Portable) {
            #[allow(unsafe_code, reason = "no loop compiles to this instruction")]
            // SAFETY: both proofs, of AVX2 and of AVX-512, include BMI2.
            return unsafe { std::arch::x86_64::_pdep_u64(bits, mask) };
        }
        let mut spread = 0;
        while mask != 0 {
            spread |= mask & mask.wrapping_neg() & (bits & 1).wrapping_neg();
            mask &= mask - 1;
            bits >>= 1;
        }
        spread
    }
}

/// Asks for the cache lines of `value` without waiting for them.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[allow(unsafe_code, reason = "the language has no stable prefetch")]
        // SAFETY: every x86-64 has SSE, and a prefetch accesses nothing.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset));
        }
    }
    _ = value;
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Without this, an emulator that lacks one feature would pass every test on AVX2.
    #[test]
    #[ignore = "needs AVX-512, which test/emulated/avx512 provides"]
    fn avx512_is_chosen() {
        assert_eq!(InstructionSet::best().name(), "avx512");
    }
}
