//! Random numbers that depend on a key, and not on the order of draws.

use std::f32::consts::TAU;

use crate::{Vec2, cos, sin};

/// What a draw is for. Two uses on one entity and tick get unrelated numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Purpose(u64);

impl Purpose {
    /// The purpose with this name, which should be unique in the game.
    pub const fn new(name: &str) -> Self {
        let (bytes, mut at, mut key) = (name.as_bytes(), 0, 0);
        while at < bytes.len() {
            key = absorb(key, bytes[at] as u64);
            at += 1;
        }
        Self(key)
    }
}

/// A short SplitMix64 stream, keyed by seed, tick, entity and purpose.
///
/// Make one where it is needed and drop it: nothing is shared, so the order in which threads draw
/// cannot change a result. It is not fit for cryptography.
///
/// ```
/// use throng_math::{Purpose, Random};
///
/// const CRITICAL_HIT: Purpose = Purpose::new("critical hit");
/// let roll = |entity| Random::new(7, 120, entity, CRITICAL_HIT).below(20);
/// assert_eq!(roll(1), roll(1));
/// ```
#[derive(Clone, Debug)]
pub struct Random {
    state: u64,
}

impl Random {
    /// The stream for this key.
    #[inline]
    pub fn new(seed: u64, tick: u64, entity: u64, purpose: Purpose) -> Self {
        Self { state: [seed, tick, entity].into_iter().fold(purpose.0, absorb) }
    }

    /// The next 64 bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(GOLDEN_GAMMA);
        mix(self.state)
    }

    /// A whole number in `0..bound`, or 0 if `bound` is 0. The bias is below 2⁻³².
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.bits()) * u128::from(bound)) >> 64) as u32
    }

    /// A number from 0 up to, but not including, 1.
    #[inline]
    pub fn fraction(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// A number from `low` to `high`.
    #[inline]
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.fraction()
    }

    /// A vector of length 1.
    pub fn direction(&mut self) -> Vec2 {
        let angle = TAU * self.fraction();
        Vec2::new(cos(angle), sin(angle))
    }

    /// A point within `radius` of the origin. All are equally likely.
    pub fn in_disc(&mut self, radius: f32) -> Vec2 {
        self.direction() * (radius * self.fraction().sqrt())
    }
}

const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

#[inline]
const fn absorb(key: u64, part: u64) -> u64 {
    mix(key.wrapping_add(GOLDEN_GAMMA) ^ part)
}

#[inline]
const fn mix(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEST: Purpose = Purpose::new("test");

    #[test]
    fn the_stream_is_splitmix64() {
        let mut random = Random { state: 1234567 };
        let published = [6457827717110365317, 3203168211198807973, 9817491932198370423];
        assert_eq!(published.map(|_| random.bits()), published);
    }

    #[test]
    fn every_part_of_the_key_and_its_position_matter() {
        let mut draws = Vec::new();
        for purpose in [TEST, Purpose::new("tset")] {
            for key in 0..4096 {
                draws.push(Random::new(key % 16, key / 16 % 16, key / 256, purpose).bits());
            }
        }
        draws.sort_unstable();
        draws.dedup();
        assert_eq!(draws.len(), 2 * 4096);
    }

    #[test]
    fn neighbouring_entities_draw_uniformly_and_independently() {
        let roll = |entity| Random::new(0, 0, entity, TEST).below(10) as usize;
        let mut counts = [0.0_f64; 100];
        for pair in 0..100_000 {
            counts[roll(2 * pair) * 10 + roll(2 * pair + 1)] += 1.0;
        }
        let chi_squared: f64 = counts.iter().map(|n| (n - 1000.0) * (n - 1000.0) / 1000.0).sum();
        // The 0.1% and 99.9% points for 99 degrees of freedom.
        assert!((61.1..148.2).contains(&chi_squared), "{chi_squared}");
    }

    #[test]
    fn ranges_hold_and_directions_have_no_bias() {
        let mut random = Random::new(1, 2, 3, TEST);
        let mut sum = Vec2::ZERO;
        for _ in 0..10_000 {
            assert!((0.0..1.0).contains(&random.fraction()));
            assert!((-2.0..=5.0).contains(&random.between(-2.0, 5.0)));
            let direction = random.direction();
            assert!((direction.length() - 1.0).abs() < 1e-6);
            sum += direction;
        }
        assert!(sum.length() < 300.0, "three times the root of the count");
        assert_eq!(random.below(0), 0);
    }
}
