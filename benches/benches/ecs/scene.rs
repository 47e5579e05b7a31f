//! What every contender works on: sizes, starting values, kernels and checksums.

use std::iter::repeat_with;

pub const ENTITIES: u32 = 100_000;
pub const SMALL: u32 = 10_000;
pub const LARGE: u32 = 1_000_000;
/// The archetypes of the fragmented world.
pub const KINDS: u32 = 26;
pub const PER_KIND: u32 = 20;
/// The value of the fragment that is added and removed.
pub const EXTRA: u32 = 7;
/// The entities replaced between a snapshot and its restore, so that fragments alone will not do.
pub const REPLACED: usize = 1_000;

/// Calls `function::<KIND>(argument)` for each of the `KINDS`.
macro_rules! for_each_kind {
    ($function:ident($argument:expr)) => {
        for_each_kind!($function($argument):
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25)
    };
    ($function:ident($argument:expr): $($kind:literal)*) => {{
        $($function::<$kind>($argument);)*
    }};
}
pub(crate) use for_each_kind;

// The starting values are made inside the timed spawns, so they must cost next to nothing.

#[inline]
pub fn position(index: u32) -> [f32; 3] {
    [index as f32, 1.0, 2.0]
}

#[inline]
pub fn velocity(index: u32) -> [f32; 3] {
    [1.0, index as f32, 0.5]
}

#[inline]
pub fn health(index: u32) -> f32 {
    index as f32
}

#[inline]
pub fn advance(position: &mut [f32; 3], velocity: &[f32; 3]) {
    for axis in 0..3 {
        position[axis] += velocity[axis];
    }
}

/// Takes unit steps towards a point: enough arithmetic that cores, not memory, set the pace.
///
/// Inlined, it is vectorised across entities in some contenders' loops and not in others, which
/// changes its cost threefold and hides how well they share out the work.
#[inline(never)]
pub fn steer(position: &mut [f32; 3], goal: &[f32; 3]) {
    let mut at = *position;
    for _ in 0..8 {
        let [x, y, z] = [goal[0] - at[0], goal[1] - at[1], goal[2] - at[2]];
        let scale = 1.0 / (x * x + y * y + z * z + 1.0).sqrt();
        at = [at[0] + x * scale, at[1] + y * scale, at[2] + z * scale];
    }
    *position = at;
}

/// The ids in one fixed random order.
pub fn shuffled<Id>(mut ids: Vec<Id>) -> Vec<Id> {
    let mut random = Random::default();
    for last in (1..ids.len()).rev() {
        ids.swap(last, random.below(last as u32 + 1));
    }
    ids
}

/// Endless pairs: the place in the list of ids of an entity to despawn, and the index whose values
/// its replacement takes.
pub fn replacements() -> impl Iterator<Item = (usize, u32)> {
    let mut random = Random::default();
    repeat_with(move || random.below(ENTITIES)).zip(ENTITIES..)
}

/// Reads a whole position, cheaply enough to be timed.
#[inline]
pub fn glance(position: &[f32; 3]) -> u64 {
    position.iter().map(|value| u64::from(value.to_bits())).sum()
}

/// A hash of one entity.
pub fn digest(position: &[f32; 3], velocity: &[f32; 3], health: f32) -> u64 {
    let values = position.iter().chain(velocity).chain([&health]);
    sequence(values.map(|value| value.to_bits().into()))
}

/// Combines values whose order is the contender's own business.
#[inline]
pub fn checksum(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, u64::wrapping_add)
}

/// Combines values whose order matters.
pub fn sequence(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(1, |hash, value| (hash ^ value).wrapping_mul(SCRAMBLE).rotate_left(29))
}

/// Knuth's multiplier for a 64-bit linear congruential generator.
const SCRAMBLE: u64 = 6_364_136_223_846_793_005;

#[derive(Default)]
struct Random(u64);

impl Random {
    #[inline]
    fn below(&mut self, limit: u32) -> usize {
        self.0 = self.0.wrapping_mul(SCRAMBLE).wrapping_add(1);
        (((self.0 >> 32) * u64::from(limit)) >> 32) as usize
    }
}
