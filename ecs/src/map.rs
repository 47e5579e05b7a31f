//! Hash maps for look-up only: their order differs between builds.

use std::any::TypeId;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};

pub(crate) type Map<K, V> = HashMap<K, V, foldhash::fast::FixedState>;

/// The bits of a `TypeId`, which is already a hash. For a known type they are a constant.
#[inline(always)]
pub(crate) fn type_hash(type_id: TypeId) -> u64 {
    struct Bits(u64);

    impl Hasher for Bits {
        #[inline(always)]
        fn write_u64(&mut self, bits: u64) {
            self.0 ^= bits;
        }

        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.iter().fold(self.0, |bits, &byte| bits.rotate_left(8) ^ u64::from(byte));
        }

        #[inline(always)]
        fn finish(&self) -> u64 {
            self.0
        }
    }

    let mut bits = Bits(0);
    type_id.hash(&mut bits);
    bits.finish()
}

/// A map from types to numbers. Every access by entity id asks one, so its common case is one comparison at a constant
/// offset: a table with one entry for each value of some bits of the hash. The other entries are in a general map.
#[derive(Debug)]
pub(crate) struct TypeMap {
    direct: Box<[(TypeId, u32); DIRECT]>,
    others: Map<TypeId, u32>,
}

const DIRECT: usize = 512;

/// Marks a free entry.
struct Unused;

impl Default for TypeMap {
    fn default() -> Self {
        Self { direct: Box::new([(TypeId::of::<Unused>(), 0); DIRECT]), others: Map::default() }
    }
}

impl TypeMap {
    #[inline(always)]
    pub fn get(&self, type_id: TypeId) -> Option<u32> {
        let (known, number) = self.direct[type_hash(type_id) as usize % DIRECT];
        if known == type_id { Some(number) } else { self.get_other(type_id) }
    }

    #[cold]
    fn get_other(&self, type_id: TypeId) -> Option<u32> {
        self.others.get(&type_id).copied()
    }

    /// It keeps an entry in the general map too, so that an entry of the table can be freed for another type.
    pub fn insert(&mut self, type_id: TypeId, number: u32) {
        let entry = &mut self.direct[type_hash(type_id) as usize % DIRECT];
        if [type_id, TypeId::of::<Unused>()].contains(&entry.0) {
            *entry = (type_id, number);
        }
        self.others.insert(type_id, number);
    }

    pub fn remove(&mut self, type_id: TypeId) -> Option<u32> {
        let entry = &mut self.direct[type_hash(type_id) as usize % DIRECT];
        if entry.0 == type_id {
            entry.0 = TypeId::of::<Unused>();
        }
        self.others.remove(&type_id)
    }
}
