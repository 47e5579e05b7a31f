//! What a query asks of an entity: its terms, and which of them must be there.

use std::any::{TypeId, type_name};

use crate::fragment::{FragmentId, Fragments};
use crate::store::Place;

/// One fragment that a query names.
#[derive(Clone, Debug)]
pub struct Term {
    /// `None` if it was given by name.
    pub(crate) type_id: Option<TypeId>,
    pub(crate) name: &'static str,
    /// Where its values are read; `Shared` stands for `Constant` too. `None` for a filter, which borrows nothing.
    pub(super) place: Option<Place>,
    pub(crate) write: bool,
    /// `None` while no archetype can have it.
    pub(super) fragment: Option<FragmentId>,
    pub(super) per_peer: bool,
}

impl Term {
    pub(super) fn borrowing<T: 'static>(place: Place, write: bool) -> Self {
        Self { place: Some(place), write, ..Self::filter(TypeId::of::<T>(), type_name::<T>()) }
    }

    pub(super) fn filter(type_id: TypeId, name: &'static str) -> Self {
        let type_id = Some(type_id);
        Self { type_id, name, place: None, write: false, fragment: None, per_peer: false }
    }

    /// Its id now. A side table can appear with no new archetype, so the plan may not know that of a side fragment.
    #[inline]
    pub(super) fn fragment(&self, fragments: &Fragments) -> Option<FragmentId> {
        match self.fragment {
            None if self.per_peer => self.look_up(fragments),
            known => known,
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn look_up(&self, fragments: &Fragments) -> Option<FragmentId> {
        self.fragment.or_else(|| fragments.id(self.type_id?))
    }

    /// Adds it to a list, and returns the condition that an entity has it, or lacks it.
    pub(super) fn require(self, wanted: bool, terms: &mut Vec<Self>) -> Condition {
        let has = self.add_to(terms);
        if wanted { has } else { Condition::Lacks(terms.len() - 1) }
    }

    /// Adds it to a list, and returns the condition that an entity has it.
    pub(super) fn add_to(self, terms: &mut Vec<Self>) -> Condition {
        terms.push(self);
        Condition::Has(terms.len() - 1)
    }
}

/// A formula over a list of terms.
#[derive(Clone, Debug)]
pub enum Condition {
    /// The entity has the term at this position.
    Has(usize),
    /// It has not.
    Lacks(usize),
    /// Each of these holds, which is so if there are none.
    All(Vec<Self>),
    /// At least one of these holds.
    Any(Vec<Self>),
}

impl Condition {
    /// Whether it can hold, where `has` says whether a term is there, or `None` if that is not known.
    pub(super) fn may_hold(&self, has: &dyn Fn(usize) -> Option<bool>) -> bool {
        match self {
            Self::Has(term) => has(*term) != Some(false),
            Self::Lacks(term) => has(*term) != Some(true),
            Self::All(parts) => parts.iter().all(|part| part.may_hold(has)),
            Self::Any(parts) => parts.iter().any(|part| part.may_hold(has)),
        }
    }
}
