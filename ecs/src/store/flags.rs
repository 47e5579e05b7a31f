//! One bit for each entity index, for each flag in use. Rows can move without them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::Entity;
use crate::borrow::Locked;
use crate::fragment::FragmentId;

/// A set of entity indices. Words past the end are zero.
#[derive(Debug, Default)]
pub(crate) struct Bits {
    pub words: Vec<AtomicU64>,
    /// The store's clock when a bit was last set or cleared.
    pub changed: u64,
    /// Goes up each time that they are borrowed to be set.
    pub version: u64,
}

/// The word and the bit of an index.
#[inline]
pub(crate) fn bit_of(index: u32) -> (usize, u64) {
    (index as usize / 64, 1 << (index % 64))
}

/// The position of each one bit in some words.
#[inline]
pub(crate) fn ones(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    let (mut words, mut word, mut first) = (words.enumerate(), 0_u64, 0);
    std::iter::from_fn(move || {
        if word == 0 {
            (first, word) = words.find(|it| it.1 != 0).map(|(at, word)| (64 * at, word))?;
        }
        let one = first + word.trailing_zeros() as usize;
        word &= word - 1;
        Some(one)
    })
}

/// Sorts distinct numbers that are below `end`.
#[cfg(feature = "derive")]
#[inline]
pub(super) fn sorted(
    numbers: impl Iterator<Item = usize>,
    end: usize,
) -> impl Iterator<Item = usize> {
    let mut words = vec![0_u64; end.div_ceil(64)];
    numbers.for_each(|number| words[number / 64] |= 1 << (number % 64));
    ones(words.into_iter())
}

impl Bits {
    /// The bits of up to 64 entities, the first lowest.
    #[inline]
    pub fn gather(&self, entities: &[Entity]) -> u64 {
        let word = |at: usize| self.words.get(at).map_or(0, |word| word.load(Relaxed));
        let first = entities[0].index();
        // Entities that were spawned together have their bits side by side.
        if entities
            .iter()
            .zip(first..)
            .fold(0, |any, (entity, index)| any | (entity.index() ^ index))
            == 0
        {
            let at = first as usize / 64;
            return ((u128::from(word(at + 1)) << 64 | u128::from(word(at))) >> (first % 64))
                as u64;
        }
        let bit = |entity: &Entity| word(entity.index() as usize / 64) >> (entity.index() % 64) & 1;
        entities.iter().rev().fold(0, |bits, entity| bits << 1 | bit(entity))
    }

    pub fn all_words(&self) -> impl Iterator<Item = u64> {
        self.words.iter().map(|word| word.load(Relaxed))
    }

    #[inline]
    pub fn get(&self, index: u32) -> bool {
        let (word, bit) = bit_of(index);
        self.words.get(word).is_some_and(|word| word.load(Relaxed) & bit != 0)
    }

    /// Makes room for this many indices. It grows by at least a 64th, so that it seldom reallocates.
    #[inline]
    pub fn cover(&mut self, indices: usize) {
        let (len, wanted) = (self.words.len(), indices.div_ceil(64));
        if len < wanted {
            if self.words.capacity() < wanted {
                self.words.reserve_exact((wanted - len).max(len / 64));
            }
            self.words.resize_with(wanted, AtomicU64::default);
        }
    }

    /// An index that is past the end must be covered before it is turned on.
    #[inline]
    pub fn set(&mut self, index: u32, on: bool, now: u64) {
        let (word, bit) = bit_of(index);
        if let Some(word) = self.words.get_mut(word).map(AtomicU64::get_mut) {
            let new = if on { *word | bit } else { *word & !bit };
            if std::mem::replace(word, new) != new {
                self.changed = now;
            }
        }
    }

    pub fn shrink_to_fit(&mut self) {
        let used = self.words().len();
        self.words.truncate(used);
        self.words.shrink_to_fit();
    }

    /// The words up to the last that has a bit set.
    pub fn words(&self) -> impl ExactSizeIterator<Item = u64> {
        let used =
            self.words.iter().rposition(|word| word.load(Relaxed) != 0).map_or(0, |last| last + 1);
        self.words[..used].iter().map(|word| word.load(Relaxed))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Flags {
    pub all: Vec<(FragmentId, Locked<Bits>)>,
    /// By fragment: a position in `all`.
    positions: Vec<Option<u32>>,
}

impl Flags {
    #[inline]
    pub fn get(&self, flag: FragmentId) -> Option<&Locked<Bits>> {
        Some(&self.all[(*self.positions.get(flag.index())?)? as usize].1)
    }

    /// The flag's bits, made if need be.
    #[inline]
    pub fn bits(&mut self, flag: FragmentId) -> &mut Bits {
        let position =
            self.positions.get(flag.index()).copied().flatten().unwrap_or_else(|| self.add(flag));
        let bits = self.all[position as usize].1.get_mut();
        bits.version += 1;
        bits
    }

    #[inline]
    pub fn clear(&mut self, entity: Entity, now: u64) {
        self.all.iter_mut().for_each(|(_, bits)| bits.get_mut().set(entity.index(), false, now));
    }

    #[cold]
    fn add(&mut self, flag: FragmentId) -> u32 {
        self.positions.resize(self.positions.len().max(flag.index() + 1), None);
        self.all.push((flag, Locked::default()));
        *self.positions[flag.index()].insert(self.all.len() as u32 - 1)
    }
}
