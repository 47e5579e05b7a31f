//! Which types of damage a hit or an affliction has.

use throng_ecs::Encode;

/// Which of fire, ice and poison some damage has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode)]
pub struct Elements(u8);

impl Elements {
    /// From the amounts of fire, ice and poison.
    pub(crate) fn of(amounts: [f32; 3]) -> Self {
        Self(amounts.iter().rev().fold(0, |bits, &amount| bits << 1 | u8::from(amount > 0.0)))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it burns.
    pub fn has_fire(self) -> bool {
        self.0 & 1 != 0
    }

    /// Whether it freezes.
    pub fn has_ice(self) -> bool {
        self.0 & 2 != 0
    }

    /// Whether it poisons.
    pub fn has_poison(self) -> bool {
        self.0 & 4 != 0
    }
}
