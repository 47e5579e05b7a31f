//! What a world remembers of each query type, and of each chain of filters on it: its terms and its archetypes.
//!
//! # Layout
//!
//! Plans are made through `&World` and never removed. They form a hash trie whose links are set once, so a look-up takes
//! no lock. A plan's *number* is its path from the root, after which comes a single one bit.
//!
//! # Invariant
//!
//! A plan's `matches`, once made, are always up to date: each new archetype is offered to every plan.

use std::any::TypeId;
use std::sync::OnceLock;

use super::condition::{Condition, Term};
use super::row_set::RowCache;
use crate::fragment::{FragmentId, Fragments};
use crate::lock::Claim;
use crate::map::type_hash;
use crate::store::{Archetype, Archetypes, Member, Place, Store, bit_of};
use crate::type_info::check_fragment_type;
use crate::{Disabled, Parent};

const ROOT_BITS: u32 = 8;
const BRANCH_BITS: u32 = 3;

type Link = OnceLock<Box<Plan>>;

/// Adds terms to a list, and returns what must hold of them.
pub(super) type Describe<'a> = &'a dyn Fn(&mut Vec<Term>) -> Condition;

/// What a plan adds to the one that it narrows, as one number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Step(u64);

impl Step {
    /// The type is the query's own, and there is no earlier plan.
    pub const FETCH: Self = Self(0);
    pub const WITH: Self = Self(1);
    pub const WITHOUT: Self = Self(2);
    /// The type is a bundle.
    pub const WITH_ANY: Self = Self(3);

    /// A filter by name, of a fragment that the world may not have.
    pub fn named(wanted: bool, fragment: Option<FragmentId>) -> Self {
        Self(4 + u64::from(wanted) + fragment.map_or(0, |it| 2 + 2 * it.index() as u64))
    }
}

#[derive(Clone, Copy)]
struct Key {
    /// The number of the plan that this one narrows, or 0.
    base: u64,
    step: Step,
    type_id: TypeId,
    /// It does not depend on `base` itself, so for known types it is a constant, and so is the path to the plan.
    hash: u64,
}

impl PartialEq for Key {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        (self.type_id == other.type_id) & (self.base == other.base) & (self.step == other.step)
    }
}

/// A plan, and the hash of its key. A query keeps that beside the plan, so that it stays a constant.
#[derive(Clone, Copy)]
pub(super) struct PlanRef<'w> {
    pub plan: &'w Plan,
    pub hash: u64,
}

/// What every query reads comes first.
#[repr(C)]
pub(crate) struct Plan {
    key: Key,
    pub(super) number: u64,
    /// Those that borrow come first, in the order of the query type. Then come the filters.
    pub(super) terms: Vec<Term>,
    pub(super) borrowing: usize,
    /// The fragment of each term that borrows, and whether it writes.
    pub(super) locks: Option<Vec<(FragmentId, bool)>>,
    /// Whether any term is in a side table, so that rows of one archetype can differ in what they have.
    pub(super) has_sides: bool,
    pub(super) names_disabled: bool,
    /// Whether a simulation processor may use all its terms.
    pub(super) is_allowed_in_simulation: bool,
    pub(super) is_local: bool,
    /// Made when it is first needed, as most plans that are narrowed never need it.
    matches: OnceLock<Matches>,
    pub(super) condition: Condition,
    pub(super) rows: RowCache,
    links: [Link; 1 << BRANCH_BITS],
}

/// The archetypes in which entities can match, disabled ones too.
#[derive(Default)]
pub(super) struct Matches {
    /// In iteration order: those that are not disabled, and then all.
    orders: [Vec<u32>; 2],
    /// A bit for each archetype number.
    pub bits: Vec<u64>,
}

impl Matches {
    #[inline]
    pub fn contains(&self, archetype: usize) -> bool {
        let (word, bit) = bit_of(archetype as u32);
        self.bits.get(word).is_some_and(|word| word & bit != 0)
    }

    #[inline(always)]
    pub fn order(&self, shows_disabled: bool) -> &[u32] {
        &self.orders[usize::from(shows_disabled)]
    }

    /// `ranks` has each archetype's position in the iteration order.
    fn insert(&mut self, number: usize, archetype: &Archetype, ranks: &[u32]) {
        let (word, bit) = bit_of(number as u32);
        self.bits.resize(self.bits.len().max(word + 1), 0);
        self.bits[word] |= bit;
        let is_earlier = |it: &u32| ranks[*it as usize] < ranks[number];
        for order in &mut self.orders[usize::from(archetype.is_disabled)..] {
            let position = if order.last().is_none_or(is_earlier) {
                order.len()
            } else {
                order.partition_point(is_earlier)
            };
            order.insert(position, number as u32);
        }
    }
}

pub(crate) struct Plans(Box<[Link; 1 << ROOT_BITS]>);

impl Default for Plans {
    fn default() -> Self {
        Self(Box::new([const { OnceLock::new() }; _]))
    }
}

impl Plans {
    /// The plan that has this number.
    pub(super) fn numbered(&self, number: u64) -> &Plan {
        let (mut link, mut rest) = (&self.0[number as usize % self.0.len()], number >> ROOT_BITS);
        loop {
            let plan = link.get().expect("the number is a plan's");
            if rest == 1 {
                return plan;
            }
            (link, rest) = (&plan.links[rest as usize % plan.links.len()], rest >> BRANCH_BITS);
        }
    }

    /// Tells every plan of a new archetype. `ranks` has each archetype's position in the iteration order.
    pub(crate) fn offer(
        &mut self,
        number: usize,
        new: &Archetype,
        ranks: &[u32],
        fragments: &Fragments,
    ) {
        self.visit_all(&|plan| {
            let mut has_found = false;
            for term in plan.terms.iter_mut().filter(|term| term.fragment.is_none()) {
                term.fragment = term.look_up(fragments);
                has_found |= term.fragment.is_some();
            }
            if has_found {
                plan.list_locks();
            }
            if plan.matches.get().is_some() && plan.may_match(new) {
                plan.matches.get_mut().expect("it was just seen").insert(number, new, ranks);
            }
        });
    }

    /// Frees the rows that filters have cached.
    pub(crate) fn forget_rows(&mut self) {
        self.visit_all(&|plan| plan.rows.clear());
    }

    fn visit_all(&mut self, visit: &dyn Fn(&mut Plan)) {
        fn visit_all(links: &mut [Link], visit: &dyn Fn(&mut Plan)) {
            for plan in links.iter_mut().filter_map(OnceLock::get_mut) {
                visit(plan);
                visit_all(&mut plan.links, visit);
            }
        }
        visit_all(&mut *self.0, visit);
    }
}

impl Plan {
    /// The plan that narrows `base` by one step, made if need be.
    #[inline(always)]
    #[track_caller]
    pub(super) fn of<'w>(
        store: &'w Store,
        fragments: &Fragments,
        base: Option<PlanRef<'_>>,
        step: Step,
        type_id: TypeId,
        describe: Describe<'_>,
    ) -> PlanRef<'w> {
        let earlier = base.map_or(0, |base| base.hash).wrapping_add(step.0);
        let hash = type_hash(type_id) ^ earlier.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
        // A key that existed before the test would be written to memory even when the test passes.
        let key = || Key { base: base.map_or(0, |base| base.plan.number), step, type_id, hash };
        let root = &store.archetypes.plans.0;
        let plan = match root[hash as usize % root.len()].get() {
            Some(plan) if plan.key == key() => plan,
            _ => Self::find(store, fragments, base.map(|base| base.plan), key(), describe),
        };
        PlanRef { plan, hash }
    }

    #[inline]
    pub(super) fn matches(&self, archetypes: &Archetypes) -> &Matches {
        self.matches.get().unwrap_or_else(|| self.find_matches(archetypes))
    }

    /// Whether an archetype has a term; `None` if each entity answers for itself.
    pub(super) fn has(&self, term: usize, archetype: &Archetype) -> Option<bool> {
        let term = &self.terms[term];
        let has = |fragment| match term.place {
            Some(place) => archetype.position(Member { fragment, place, value: 0 }).is_some(),
            None => archetype.has(fragment),
        };
        (!self.is_side(term)).then(|| term.fragment.is_some_and(has))
    }

    #[inline]
    pub(super) fn is_side(&self, term: &Term) -> bool {
        term.per_peer && !self.is_local && matches!(term.place, None | Some(Place::Row))
    }

    /// The name of a chunk fragment that the query writes, which forbids cutting its chunks up.
    pub(super) fn chunk_writer(&self) -> Option<&'static str> {
        let writer = self.terms.iter().find(|term| term.place == Some(Place::Chunk) && term.write);
        writer.map(|term| term.name)
    }

    fn may_match(&self, archetype: &Archetype) -> bool {
        self.condition.may_hold(&|term| self.has(term, archetype))
    }

    #[cold]
    fn find_matches(&self, archetypes: &Archetypes) -> &Matches {
        self.matches.get_or_init(|| {
            let mut matches = Matches::default();
            for &number in archetypes.iteration_order() {
                if self.may_match(&archetypes[number]) {
                    matches.insert(number, &archetypes[number], &archetypes.ranks);
                }
            }
            matches
        })
    }

    /// Looks past the root.
    #[cold]
    #[track_caller]
    fn find<'w>(
        store: &'w Store,
        fragments: &Fragments,
        base: Option<&Self>,
        key: Key,
        describe: Describe<'_>,
    ) -> &'w Self {
        let root = &store.archetypes.plans.0;
        let (mut link, mut rest) = (&root[key.hash as usize % root.len()], key.hash >> ROOT_BITS);
        while let Some(plan) = link.get() {
            if plan.key == key {
                return plan;
            }
            (link, rest) = (&plan.links[rest as usize % plan.links.len()], rest >> BRANCH_BITS);
        }
        Self::add(store, fragments, base, key, describe)
    }

    #[inline(never)]
    #[track_caller]
    fn add<'w>(
        store: &'w Store,
        fragments: &Fragments,
        base: Option<&Self>,
        key: Key,
        describe: Describe<'_>,
    ) -> &'w Self {
        let mut new = Box::new(Self::new(store, fragments, base, key, describe));
        let (mut links, mut width, mut used) = (&store.archetypes.plans.0[..], ROOT_BITS, 0);
        // Another thread may be adding plans too, even this one.
        loop {
            let link = &links[(key.hash >> used) as usize % links.len()];
            used += width;
            assert!(used < Claim::NUMBER_BITS, "too many plans have one hash");
            new.number = key.hash % (1 << used) + (1 << used);
            let refused = link.set(new);
            let plan = link.get().expect("it is set now");
            match refused {
                Err(unused) if plan.key != key => {
                    (new, links, width) = (unused, &plan.links, BRANCH_BITS)
                }
                _ => return plan,
            }
        }
    }

    #[track_caller]
    fn new(
        store: &Store,
        fragments: &Fragments,
        base: Option<&Self>,
        key: Key,
        describe: Describe<'_>,
    ) -> Self {
        let mut terms = base.map_or(Vec::new(), |base| base.terms.clone());
        let mut condition = describe(&mut terms);
        if let Some(base) = base {
            condition = Condition::All(vec![base.condition.clone(), condition]);
        }
        for term in &mut terms {
            if let Some(type_id) = term.type_id {
                check_fragment_type(type_id, term.name);
                term.name = fragments.stable_name(type_id).unwrap_or(term.name);
                (term.fragment, term.per_peer) =
                    (fragments.id(type_id), fragments.is_per_peer(type_id));
            }
        }
        let borrowing = terms.partition_point(|term| term.place.is_some());
        for (at, term) in terms[..borrowing].iter().enumerate() {
            let clashes =
                |other: &&Term| other.type_id == term.type_id && (other.write || term.write);
            let name = term.name;
            assert!(
                !terms[..at].iter().any(|it| clashes(&it)),
                "`{name}` is already in the query, which writes it: ask for it once"
            );
            Parent::check_write(term.type_id.filter(|_| term.write));
        }
        let is_disabled = |term: &Term| match term.type_id {
            Some(type_id) => type_id == TypeId::of::<Disabled>(),
            None => term.fragment.is_some() && term.fragment == fragments.of::<Disabled>(),
        };
        let mut plan = Self {
            key,
            number: 0,
            borrowing,
            locks: None,
            has_sides: false,
            names_disabled: terms.iter().any(is_disabled),
            is_local: store.ids.is_local(),
            terms,
            matches: OnceLock::new(),
            condition,
            rows: RowCache::default(),
            is_allowed_in_simulation: false,
            links: Default::default(),
        };
        plan.is_allowed_in_simulation =
            !plan.is_local && !plan.terms.iter().any(|term| term.per_peer);
        plan.list_locks();
        plan.has_sides = plan.terms.iter().any(|term| plan.is_side(term));
        plan
    }
}
