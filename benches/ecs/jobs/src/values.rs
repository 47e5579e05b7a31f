//! What every contender works on: tags, starting values, kernels and checksums.

use std::iter::repeat_with;

/// The value of the fragment that is added and removed.
pub const EXTRA: u32 = 7;
/// Where processors steer to.
pub const GOAL: [f32; 3] = [-1e6, -2e6, -3e6];

/// Declares the 13 tags that tell archetypes apart, each with these attributes.
#[macro_export]
macro_rules! declare_kinds {
    ($(#[$attribute:meta])*) => {
        $crate::declare_kinds!(@ [$(#[$attribute])*]
            Kind0 Kind1 Kind2 Kind3 Kind4 Kind5 Kind6 Kind7 Kind8 Kind9 Kind10 Kind11 Kind12);
    };
    (@ $attributes:tt $($kind:ident)*) => { $($crate::declare_kinds!(@one $attributes $kind);)* };
    (@one [$($attributes:tt)*] $kind:ident) => { $($attributes)* pub struct $kind; };
}

/// Runs `body` with each tag of an archetype. The bits of its number say which it has.
#[macro_export]
macro_rules! for_each_kind {
    ($archetype:expr, $tag:ident => $body:expr) => {
        $crate::for_each_kind!($archetype, $tag => $body;
            0 Kind0 1 Kind1 2 Kind2 3 Kind3 4 Kind4 5 Kind5 6 Kind6
            7 Kind7 8 Kind8 9 Kind9 10 Kind10 11 Kind11 12 Kind12)
    };
    ($archetype:expr, $tag:ident => $body:expr; $($bit:literal $kind:ident)*) => {
        $(if $archetype & (1 << $bit) != 0 {
            let $tag = $kind;
            $body;
        })*
    };
}

// The starting values are made inside the timed spawns, so they must cost next to nothing.

/// The first position of a unit.
#[inline]
pub fn position(index: u32) -> [f32; 3] {
    [index as f32, 1.0, 2.0]
}

/// The velocity of a unit.
#[inline]
pub fn velocity(index: u32) -> [f32; 3] {
    [1.0, index as f32, 0.5]
}

/// The first health of a unit.
#[inline]
pub fn health(index: u32) -> f32 {
    index as f32
}

/// The name and the items of a unit, in the rows about text.
pub fn text(index: u32) -> (String, Vec<u32>) {
    (format!("Colonist {index}"), vec![index; 1 + index as usize % 4])
}

/// A hash of a name and some items.
pub fn digest_text(name: &str, items: &[u32]) -> u64 {
    sequence(name.bytes().map(u64::from).chain(items.iter().map(|&item| item.into())))
}

/// Moves a unit.
#[inline]
pub fn advance(position: &mut [f32; 3], velocity: &[f32; 3]) {
    for axis in 0..3 {
        position[axis] += velocity[axis];
    }
}

/// The least change that a check can see.
#[inline]
pub fn heal(health: &mut f32) {
    *health += 1.0;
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

/// A key that puts units in a random order, and in another for each `round`.
#[inline]
pub fn sort_key(health: f32, round: u32) -> u32 {
    (health as u32 ^ round.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0x9e37_79b9)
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
pub fn replacements(entities: u32) -> impl Iterator<Item = (usize, u32)> {
    let mut random = Random::default();
    repeat_with(move || random.below(entities)).zip(entities..)
}

/// Reads a whole position, cheaply enough to be timed.
#[inline]
pub fn glance(position: &[f32; 3]) -> u64 {
    position.iter().map(|value| u64::from(value.to_bits())).sum()
}

/// A hash of one entity.
#[inline]
pub fn digest(position: &[f32; 3], velocity: &[f32; 3], health: f32) -> u64 {
    let values = position.iter().chain(velocity).chain([&health]);
    sequence(values.map(|value| value.to_bits().into()))
}

/// The checksum of a world: the `checksum` of each unit's `digest`, the sum of the extra fragments, and the count of
/// the tag that is added and removed.
pub fn summary(units: u64, extras: u64, tags: usize) -> u64 {
    sequence([units, extras, tags as u64])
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
