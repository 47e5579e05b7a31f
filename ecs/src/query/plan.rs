//! The cache of which archetypes match each query type, and in which columns.

use std::any::TypeId;
use std::sync::Arc;

use parking_lot::RwLock;

use super::fetch::{Fetch, Term};
use crate::Map;
use crate::fragment::{FragmentId, Fragments};
use crate::store::Archetypes;

pub(super) struct Plan {
    pub terms: Vec<PlannedTerm>,
    /// The matching archetypes, in walk order.
    pub matches: Vec<usize>,
    /// For each archetype that exists, the column of each term; `None` if it does not match.
    pub columns: Vec<Option<Box<[Option<u32>]>>>,
}

pub(super) struct PlannedTerm {
    pub term: Term,
    /// `None` if no archetype can have it, as the world had not met the type.
    pub fragment: Option<FragmentId>,
    pub per_peer: bool,
}

#[derive(Default)]
pub(crate) struct Plans(RwLock<Map<TypeId, Arc<Plan>>>);

impl Plans {
    /// The plan for `Q`, made again only if there are new archetypes.
    pub(super) fn get<Q: Fetch>(
        &self,
        archetypes: &Archetypes,
        fragments: &Fragments,
    ) -> Arc<Plan> {
        if let Some(plan) = self.0.read().get(&TypeId::of::<Q>())
            && plan.columns.len() == archetypes.walk_order().len()
        {
            return Arc::clone(plan);
        }
        let mut terms = Vec::new();
        Q::terms(true, &mut terms);
        let plan = Arc::new(Plan::new(terms, archetypes, fragments));
        self.0.write().insert(TypeId::of::<Q>(), Arc::clone(&plan));
        plan
    }
}

impl Plan {
    fn new(terms: Vec<Term>, archetypes: &Archetypes, fragments: &Fragments) -> Self {
        let terms: Vec<_> = (terms.into_iter())
            .map(|term| PlannedTerm {
                fragment: fragments.id(term.type_id),
                per_peer: fragments.is_per_peer(term.type_id),
                term,
            })
            .collect();
        let columns_in = |archetype: usize| {
            let column = |planned: &PlannedTerm| {
                let column = planned.fragment.and_then(|id| archetypes[archetype].column(id));
                (column.is_some() || !planned.term.required).then(|| column.map(|at| at as u32))
            };
            terms.iter().map(column).collect()
        };
        let order = archetypes.walk_order();
        let columns: Vec<Option<_>> = (0..order.len()).map(columns_in).collect();
        let matches = order.iter().copied().filter(|&each| columns[each].is_some()).collect();
        Self { terms, matches, columns }
    }
}
