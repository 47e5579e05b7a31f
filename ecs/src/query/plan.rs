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
use std::hash::{BuildHasher, BuildHasherDefault};
use std::sync::OnceLock;

use super::condition::{Condition, Term};
use crate::fragment::{FragmentId, Fragments};
use crate::lock::{Claim, conflict};
use crate::map::TypeHasher;
use crate::store::{Archetype, Archetypes, Member, Place, Store, bit_of};
use crate::type_info::check_fragment_type;
use crate::{Disabled, Parent};

const ROOT_BITS: u32 = 6;
const BRANCH_BITS: u32 = 3;

type Link = OnceLock<Box<Plan>>;

/// Adds terms to a list, and returns what must hold of them.
pub(super) type Describe<'a> = &'a dyn Fn(&mut Vec<Term>) -> Condition;

/// What a plan adds to the one that it narrows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// The type is the query's own, and there is no earlier plan.
    Fetch,
    With,
    Without,
    /// The type is a bundle.
    WithAny,
    /// A filter by name: whether the fragment is wanted, and the fragment if the world has it.
    Named(bool, Option<FragmentId>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    /// The number of the plan that this one narrows, or 0.
    base: u64,
    step: Step,
    type_id: TypeId,
}

impl Key {
    #[inline(always)]
    fn hash(self) -> u64 {
        let named = match self.step {
            Step::Named(_, Some(fragment)) => fragment.index() as u64,
            _ => 0,
        };
        let mixed = (self.base ^ named << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
        BuildHasherDefault::<TypeHasher>::new().hash_one(self.type_id) ^ mixed
    }
}

pub(crate) struct Plan {
    key: Key,
    pub(super) number: u64,
    /// Those that borrow come first, in the order of the query type. Then come the filters.
    pub(super) terms: Vec<Term>,
    pub(super) borrowing: usize,
    /// Whether any term is in a side table, so that rows of one archetype can differ in what they have.
    pub(super) has_sides: bool,
    pub(super) names_disabled: bool,
    is_local: bool,
    /// Made when it is first needed, as most plans that are narrowed never need it.
    matches: OnceLock<Matches>,
    pub(super) condition: Condition,
    links: [Link; 1 << BRANCH_BITS],
}

/// The archetypes in which entities can match, disabled ones too.
#[derive(Default)]
pub(super) struct Matches {
    /// In iteration order.
    pub order: Vec<u32>,
    /// A bit for each archetype number.
    pub bits: Vec<u64>,
}

impl Matches {
    #[inline]
    pub fn contains(&self, archetype: usize) -> bool {
        let (word, bit) = bit_of(archetype as u32);
        self.bits.get(word).is_some_and(|word| word & bit != 0)
    }

    fn insert(&mut self, position: usize, archetype: usize) {
        let (word, bit) = bit_of(archetype as u32);
        self.bits.resize(self.bits.len().max(word + 1), 0);
        self.bits[word] |= bit;
        self.order.insert(position, archetype as u32);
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
        fn visit_all(links: &mut [Link], visit: &dyn Fn(&mut Plan)) {
            for plan in links.iter_mut().filter_map(OnceLock::get_mut) {
                visit(plan);
                visit_all(&mut plan.links, visit);
            }
        }
        visit_all(&mut *self.0, &|plan| {
            plan.terms.iter_mut().for_each(|term| term.fragment = term.look_up(fragments));
            if plan.matches.get().is_some() && plan.may_match(new) {
                let matches = plan.matches.get_mut().expect("it was just seen");
                let position =
                    matches.order.partition_point(|&it| ranks[it as usize] < ranks[number]);
                matches.insert(position, number);
            }
        });
    }
}

impl Plan {
    /// The plan that narrows `base` by one step, made if need be.
    #[inline(always)]
    #[track_caller]
    pub(super) fn of<'w>(
        store: &'w Store,
        fragments: &Fragments,
        base: Option<&Self>,
        step: Step,
        type_id: TypeId,
        describe: Describe<'_>,
    ) -> &'w Self {
        let key = Key { base: base.map_or(0, |base| base.number), step, type_id };
        let root = &store.archetypes.plans.0;
        let (mut link, mut rest) =
            (&root[key.hash() as usize % root.len()], key.hash() >> ROOT_BITS);
        while let Some(plan) = link.get() {
            if plan.key == key {
                return plan;
            }
            (link, rest) = (&plan.links[rest as usize % plan.links.len()], rest >> BRANCH_BITS);
        }
        Self::add(store, fragments, base, key, describe)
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
                    matches.insert(matches.order.len(), number);
                }
            }
            matches
        })
    }

    #[cold]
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
            let link = &links[(key.hash() >> used) as usize % links.len()];
            used += width;
            assert!(used < Claim::NUMBER_BITS, "too many plans have one hash");
            new.number = key.hash() % (1 << used) + (1 << used);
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
            if let Some(other) = terms[..at].iter().find(clashes) {
                conflict(term.name, Claim::whole(other.write));
            }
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
            has_sides: false,
            names_disabled: terms.iter().any(is_disabled),
            is_local: store.ids.is_local(),
            terms,
            matches: OnceLock::new(),
            condition,
            links: Default::default(),
        };
        plan.has_sides = plan.terms.iter().any(|term| plan.is_side(term));
        plan
    }
}
