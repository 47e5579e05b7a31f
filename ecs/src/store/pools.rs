//! The values that archetypes share: shared and constant fragments, and the first value of each
//! chunk fragment. A value keeps its position for the life of the world, as archetypes name it so.

use super::{Member, Place, Values};
use crate::fragment::{FragmentId, Fragments};

#[derive(Debug)]
pub(crate) struct Pool {
    pub fragment: FragmentId,
    pub place: Place,
    pub values: Values,
}

/// Pools are never removed, so query plans can name them by position.
#[derive(Debug, Default)]
pub(crate) struct Pools(pub Vec<Pool>);

impl Pools {
    pub fn position(&self, fragment: FragmentId, place: Place) -> Option<usize> {
        self.0.iter().position(|pool| (pool.fragment, pool.place) == (fragment, place))
    }

    /// The pool that holds a member's value.
    pub fn of(&self, member: Member) -> &Values {
        &self.0[self.position(member.fragment, member.place).expect("it was pooled")].values
    }

    /// A pool, made if need be.
    pub fn values(
        &mut self,
        fragment: FragmentId,
        place: Place,
        fragments: &Fragments,
    ) -> &mut Values {
        let position = self.position(fragment, place).unwrap_or_else(|| {
            let values = Values::new(&fragments[fragment].element, 0);
            self.0.push(Pool { fragment, place, values });
            self.0.len() - 1
        });
        &mut self.0[position].values
    }

    /// The member for the first pooled value that equals this one, which is added if none does.
    pub fn intern<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        place: Place,
        value: &T,
        fragments: &mut Fragments,
    ) -> Member {
        let fragment = fragments.register::<T>();
        let values = self.values(fragment, place, fragments);
        let position = values.as_mut_slice::<T>().iter().position(|known| known == value);
        let position = position.unwrap_or_else(|| {
            values.push_last_of(&mut Values::prototype(value.clone()));
            values.len() - 1
        });
        Member { fragment, place, value: position as u32 }
    }
}
