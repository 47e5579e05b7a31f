//! The values that archetypes share: shared and constant fragments, and the first value of each
//! chunk fragment. A value keeps its position for the life of the world, as archetypes name it so.
//!
//! Two values of a type with an encoding are the same if their bytes are, so a hash finds them. Any other type has only
//! `==`, and is searched for.
#![expect(unsafe_code, reason = "reads pooled values as bytes")]

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

use super::{Member, Place, Values};
use crate::Map;
use crate::fragment::{FragmentId, Fragments};

#[derive(Debug)]
pub(crate) struct Pool {
    pub fragment: FragmentId,
    pub place: Place,
    pub values: Values,
    index: ValueIndex,
}

/// Each of the first `covered` positions is under the hash of its value's bytes, or else is in `written`. It may also be
/// under the hashes of values that it once had.
#[derive(Debug, Default)]
struct ValueIndex {
    by_hash: Map<u64, SmallVec<[u32; 2]>>,
    covered: usize,
    /// How many positions have been added to `by_hash`.
    entries: usize,
    /// It stops growing when it is longer than `covered`. The index is then made anew.
    written: Mutex<Vec<u32>>,
}

impl Pool {
    /// Notes that a value is about to change.
    pub fn note_write(&self, position: u32) {
        let mut written = self.index.written.lock().unwrap_or_else(PoisonError::into_inner);
        if written.len() <= self.index.covered {
            written.push(position);
        }
    }

    /// The first position whose value has the bytes of the one value in `wanted`.
    #[expect(clippy::disallowed_methods, reason = "the hash only finds candidates")]
    fn find_bytes(&mut self, wanted: &Values) -> Option<usize> {
        let Self { values, index, .. } = self;
        let mut written = index.written.get_mut().unwrap_or_else(PoisonError::into_inner).clone();
        if index.entries + written.len() > 2 * index.covered {
            (*index, written) = Default::default();
        }
        let bytes = |values, position: u32| -> Cow<'_, [u8]> {
            // SAFETY: the pool is borrowed exclusively, and `wanted` is in no world.
            unsafe { Values::column(values).value_bytes(position as usize) }
        };
        for position in written.into_iter().chain(index.covered as u32..values.len() as u32) {
            let hash = index.by_hash.hasher().hash_one(bytes(values, position));
            index.by_hash.entry(hash).or_default().push(position);
            index.entries += 1;
        }
        (index.covered, index.written) = (values.len(), Mutex::default());
        let wanted = bytes(wanted, 0);
        let candidates = index.by_hash.get(&index.by_hash.hasher().hash_one(&wanted))?;
        candidates.iter().filter(|&&at| bytes(values, at) == wanted).min().map(|&at| at as usize)
    }
}

/// Pools are never removed.
#[derive(Debug, Default)]
pub(crate) struct Pools(pub Vec<Pool>);

impl Pools {
    pub fn position(&self, fragment: FragmentId, place: Place) -> Option<usize> {
        self.0.iter().position(|pool| (pool.fragment, pool.place) == (fragment, place))
    }

    /// The pool that holds a member's value.
    pub fn pool(&self, member: Member) -> &Pool {
        &self.0[self.position(member.fragment, member.place).expect("it was pooled")]
    }

    /// The values of that pool.
    pub fn of(&self, member: Member) -> &Values {
        &self.pool(member).values
    }

    /// A pool's values, made if need be. If the caller replaces them, it must call `forget_indices`.
    pub fn values(
        &mut self,
        fragment: FragmentId,
        place: Place,
        fragments: &Fragments,
    ) -> &mut Values {
        &mut self.pool_mut(fragment, place, fragments).values
    }

    pub fn forget_indices(&mut self) {
        self.0.iter_mut().for_each(|pool| pool.index = ValueIndex::default());
    }

    /// The member for the first pooled value that is the same as this one, which is added if none is.
    #[track_caller]
    pub fn intern<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        place: Place,
        value: &T,
        fragments: &mut Fragments,
    ) -> Member {
        let fragment = fragments.register::<T>();
        fragments.refuse_links(&[fragment]);
        let pool = self.pool_mut(fragment, place, fragments);
        let position = match fragments[fragment].schema() {
            Some(_) => pool.find_bytes(&Values::filled(&fragments[fragment].element, 1, 1, value)),
            None => pool.values.as_mut_slice::<T>().iter().position(|known| known == value),
        };
        let position = position.unwrap_or_else(|| {
            pool.values.push_last_of(&mut Values::prototype(value.clone()));
            pool.values.len() - 1
        });
        Member { fragment, place, value: position as u32 }
    }

    fn pool_mut(&mut self, fragment: FragmentId, place: Place, fragments: &Fragments) -> &mut Pool {
        let position = self.position(fragment, place).unwrap_or_else(|| {
            let values = Values::new(&fragments[fragment].element, 0);
            self.0.push(Pool { fragment, place, values, index: ValueIndex::default() });
            self.0.len() - 1
        });
        &mut self.0[position]
    }
}
