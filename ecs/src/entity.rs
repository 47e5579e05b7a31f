//! The id of an entity.
#![expect(unsafe_code, reason = "marks the id as plain data")]

use std::fmt;

use bytemuck::{Pod, Zeroable};

/// An index and a generation. Once its entity is despawned, an id never names another.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct Entity {
    /// The top bit marks a local entity.
    index: u32,
    /// Starts at 1, so that all zeroes is [`Entity::NONE`].
    generation: u32,
}

// SAFETY: it is two `u32`s with no padding, and any two are an id, if only a dead one.
unsafe impl Zeroable for Entity {}
// SAFETY: as for `Zeroable`.
unsafe impl Pod for Entity {}

impl Entity {
    /// An id that is never alive, for plain data that may refer to nothing.
    pub const NONE: Self = Self { index: 0, generation: 0 };

    const LOCAL: u32 = 1 << 31;

    /// A world has at most this many indices of each sort.
    pub(crate) const MAX_INDICES: usize = Self::LOCAL as usize;

    /// The first id at this index.
    #[inline]
    pub(crate) fn first(index: u32, local: bool) -> Self {
        Self { index: index | if local { Self::LOCAL } else { 0 }, generation: 1 }
    }

    /// The next id at this index, unless its generations are used up.
    #[inline]
    pub(crate) fn successor(self) -> Option<Self> {
        Some(Self { index: self.index, generation: self.generation.checked_add(1)? })
    }

    /// A small number that no other living entity of the same sort (local or not) has.
    #[inline]
    pub fn index(self) -> u32 {
        self.index & !Self::LOCAL
    }

    /// The index, if `local` matches the entity. Otherwise a number past any index.
    #[inline]
    pub(crate) fn index_as(self, local: bool) -> usize {
        (self.index ^ (u32::from(local) * Self::LOCAL)) as usize
    }

    /// How many entities have had this index, this one included.
    #[inline]
    pub fn generation(self) -> u32 {
        self.generation
    }

    /// Whether it came from [`World::spawn_local`](crate::World::spawn_local).
    #[inline]
    pub fn is_local(self) -> bool {
        self.index & Self::LOCAL != 0
    }

    /// The id as one number.
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }

    /// The id that [`to_bits`](Self::to_bits) turned into this number.
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sort = if self.is_local() { "local " } else { "" };
        write!(formatter, "{sort}{}v{}", self.index(), self.generation)
    }
}
