//! One bit for each entity index, for each flag in use. Rows can move without them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use atomic_refcell::AtomicRefCell;

use crate::Entity;
use crate::fragment::FragmentId;

/// A set of entity indices. Words past the end are zero.
#[derive(Debug, Default)]
pub(crate) struct Bits {
    pub words: Vec<AtomicU64>,
    /// The store's clock when a bit was last set or cleared.
    pub changed: u64,
}

/// The word and the bit of an index.
#[inline]
pub(crate) fn bit_of(index: u32) -> (usize, u64) {
    (index as usize / 64, 1 << (index % 64))
}

impl Bits {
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
    pub all: Vec<(FragmentId, AtomicRefCell<Bits>)>,
    /// By fragment: a position in `all`.
    positions: Vec<Option<u32>>,
}

impl Flags {
    #[inline]
    pub fn get(&self, flag: FragmentId) -> Option<&AtomicRefCell<Bits>> {
        Some(&self.all[(*self.positions.get(flag.index())?)? as usize].1)
    }

    /// The flag's bits, made if need be.
    #[inline]
    pub fn bits(&mut self, flag: FragmentId) -> &mut Bits {
        let position =
            self.positions.get(flag.index()).copied().flatten().unwrap_or_else(|| self.add(flag));
        self.all[position as usize].1.get_mut()
    }

    #[inline]
    pub fn clear(&mut self, entity: Entity, now: u64) {
        self.all.iter_mut().for_each(|(_, bits)| bits.get_mut().set(entity.index(), false, now));
    }

    #[cold]
    fn add(&mut self, flag: FragmentId) -> u32 {
        self.positions.resize(self.positions.len().max(flag.index() + 1), None);
        self.all.push((flag, AtomicRefCell::default()));
        *self.positions[flag.index()].insert(self.all.len() as u32 - 1)
    }
}
