//! The cache of which archetypes match each query type, and where their values are.

use std::any::TypeId;
use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use std::sync::RwLock;

use super::spans::Span;
use crate::fragment::{FragmentId, Fragments};
use crate::store::{Block, Column, Member, Place, Pools, Store};
use crate::{Disabled, Entity, TypeMap};

/// `Columns::terms` of some query type.
pub(super) type ListTerms = fn(bool, &mut Vec<Term>);

/// One fragment that a query names.
#[derive(Debug)]
pub struct Term {
    pub(super) type_id: TypeId,
    pub(super) name: &'static str,
    /// `Shared` stands for `Constant` too.
    pub(super) place: Place,
    pub(super) write: bool,
    pub(super) required: bool,
}

/// Where a member's values are in the blocks of one archetype.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    /// A position in the block's columns, in its chunk values or in the store's pools, as the place says.
    position: u32,
    /// The position within the pool.
    value: u32,
}

impl Address {
    /// The address of the archetype's member with this fragment and place.
    pub fn of(store: &Store, archetype: usize, fragment: FragmentId, place: Place) -> Option<Self> {
        let archetype = &store.archetypes[archetype];
        let at = archetype.position(Member { fragment, place, value: 0 })?;
        let member = archetype.members[at];
        let (position, value) = match place {
            Place::Row => (at, 0),
            Place::Chunk => (at - archetype.columns, 0),
            _ => (store.pools.position(fragment, member.place)?, member.value),
        };
        Some(Self { position: position as u32, value })
    }

    /// The column, and the row of the first value.
    #[inline]
    pub fn resolve<'a>(
        self,
        place: Place,
        block: &'a Block,
        pools: &'a Pools,
    ) -> (&'a Column, usize) {
        match place {
            Place::Row => (&block.columns()[self.position as usize], 0),
            Place::Chunk => (block.chunk_values[self.position as usize].column(), 0),
            _ => (pools.0[self.position as usize].values.column(), self.value as usize),
        }
    }
}

/// Gives each term, in turn, its values in one block.
#[derive(Debug)]
pub struct ColumnFinder<'a> {
    block: &'a Block,
    pools: &'a Pools,
    addresses: slice::Iter<'a, Option<Address>>,
}

impl<'a> ColumnFinder<'a> {
    #[inline]
    pub(super) fn new(store: &'a Store, span: &Span<'a>) -> Self {
        Self { block: span.block, pools: &store.pools, addresses: span.addresses.iter() }
    }

    #[inline]
    pub(super) fn entities(&self) -> &'a [Entity] {
        self.block.entities()
    }

    #[inline]
    pub(super) fn next(&mut self, place: Place) -> Option<(NonNull<u8>, &'a AtomicU64)> {
        let (column, row) = (*self.addresses.next()?)?.resolve(place, self.block, self.pools);
        Some((NonNull::new(column.address(row))?, &column.changed))
    }
}

pub(super) struct Plan {
    pub terms: Vec<PlannedTerm>,
    /// The matches, in iteration order.
    pub matches: Vec<Match>,
    /// How many archetypes there were.
    archetypes: usize,
}

pub(super) struct PlannedTerm {
    pub term: Term,
    /// `None` if the type was not registered, so that no archetype can have it.
    pub fragment: Option<FragmentId>,
    pub per_peer: bool,
}

pub(super) struct Match {
    pub archetype: usize,
    /// Whether it is disabled, and no term asks for that.
    pub hidden: bool,
    /// One for each term.
    pub addresses: Box<[Option<Address>]>,
}

#[derive(Default)]
pub(crate) struct Plans(RwLock<TypeMap<Arc<Plan>>>);

impl Plan {
    /// The plan for a query type, made again only if there are new archetypes.
    #[inline]
    pub fn of(query: TypeId, list: ListTerms, store: &Store, fragments: &Fragments) -> Arc<Self> {
        if let Some(plan) = store.plans.0.read().unwrap().get(&query)
            && plan.archetypes == store.archetypes.iteration_order().len()
        {
            return Arc::clone(plan);
        }
        Self::make(query, list, store, fragments)
    }

    /// The name of a chunk fragment that the query writes, which forbids cutting its chunks up.
    pub fn chunk_writer(&self) -> Option<&'static str> {
        let mut terms = self.terms.iter().map(|planned| &planned.term);
        terms.find(|term| term.place == Place::Chunk && term.write).map(|term| term.name)
    }

    #[cold]
    fn make(query: TypeId, list: ListTerms, store: &Store, fragments: &Fragments) -> Arc<Self> {
        let mut terms = Vec::new();
        list(true, &mut terms);
        let terms: Vec<_> = (terms.into_iter())
            .map(|term| PlannedTerm {
                fragment: fragments.id(term.type_id),
                per_peer: fragments.is_per_peer(term.type_id),
                term,
            })
            .collect();
        let unasked = |id: &FragmentId| terms.iter().all(|planned| planned.fragment != Some(*id));
        let disabled = fragments.of::<Disabled>().filter(unasked);
        let matching = |&archetype: &usize| {
            let address = |planned: &PlannedTerm| {
                let place = planned.term.place;
                let address =
                    planned.fragment.and_then(|id| Address::of(store, archetype, id, place));
                (address.is_some() || !planned.term.required).then_some(address)
            };
            let hidden = disabled.is_some_and(|id| store.archetypes[archetype].has(id));
            let addresses = terms.iter().map(address).collect::<Option<_>>()?;
            Some(Match { archetype, hidden, addresses })
        };
        let order = store.archetypes.iteration_order();
        let matches = order.iter().filter_map(matching).collect();
        let plan = Arc::new(Self { terms, matches, archetypes: order.len() });
        store.plans.0.write().unwrap().insert(query, Arc::clone(&plan));
        plan
    }
}
