//! The sets of fragments that entities have, and the order in which queries walk them.

use std::any::TypeId;
use std::ops::{Index, IndexMut};

use crate::fragment::{FragmentId, Fragments};
use crate::{Map, TypeMap};

/// How many values of a fragment an archetype has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// One in each row.
    #[default]
    Row,
    /// One in each chunk, which starts as a clone of a pooled value.
    Chunk,
    /// One, in a pool, that can change.
    Shared,
    /// One, in a pool, that cannot.
    Constant,
}

/// One part of an archetype's identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Member {
    pub fragment: FragmentId,
    pub place: Place,
    /// Which value of the pool; 0 for a row.
    pub value: u32,
}

impl Member {
    pub fn row(fragment: FragmentId) -> Self {
        Self { fragment, place: Place::Row, value: 0 }
    }

    /// Whether the two members exclude each other in one archetype.
    pub fn clashes(self, other: Self) -> bool {
        let sort = |member: Self| (member.fragment, member.place.min(Place::Shared));
        sort(self) == sort(other)
    }
}

/// What adding or removing one row fragment does to an archetype.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    /// Whether the archetype has the fragment, so that `to` lacks it.
    pub has: bool,
    pub to: usize,
    /// The fragment's column, in whichever of the two has it.
    pub column: usize,
}

#[derive(Default)]
pub(crate) struct Archetype {
    /// Sorted by place and then by name. So a row fragment's position is its column, and the chunk fragments come next,
    /// in the order of a block's chunk values.
    pub members: Box<[Member]>,
    /// How many members are in rows.
    pub columns: usize,
    /// Whether any row member needs dropping.
    pub(super) drops: bool,
    /// Its blocks in iteration order. None is empty.
    pub blocks: Vec<usize>,
    /// An emptied block, kept so that churn at a chunk's edge does not allocate.
    pub(super) spare: Option<usize>,
    pub(super) edges: TypeMap<Edge>,
    /// The edge last used.
    recent: Option<(TypeId, Edge)>,
}

impl Archetype {
    #[inline]
    pub fn column(&self, fragment: FragmentId) -> Option<usize> {
        self.members[..self.columns].iter().position(|member| member.fragment == fragment)
    }

    /// The position of the member that `like` clashes with.
    pub fn position(&self, like: Member) -> Option<usize> {
        self.members.iter().position(|member| member.clashes(like))
    }

    /// Whether it has the fragment in any place.
    pub fn has(&self, fragment: FragmentId) -> bool {
        self.members.iter().any(|member| member.fragment == fragment)
    }

    #[inline(always)]
    pub(super) fn recent_edge(&self, type_id: TypeId) -> Option<Edge> {
        self.recent.filter(|(recent, _)| *recent == type_id).map(|(_, edge)| edge)
    }

    pub(super) fn known_edge(&mut self, type_id: TypeId) -> Option<Edge> {
        Some(self.recent.insert((type_id, *self.edges.get(&type_id)?)).1)
    }
}

/// Archetypes by number. None is ever removed, so a cache is up to date while their count stays the same.
#[derive(Default)]
pub(crate) struct Archetypes {
    all: Vec<Archetype>,
    by_members: Map<Box<[Member]>, usize>,
    /// Sorted by the fragments' stable names, so that it does not depend on the order in which archetypes appeared.
    iteration_order: Vec<usize>,
    /// Orders the types that have no stable name, by first use in this store.
    ranks: Map<FragmentId, usize>,
}

impl Archetypes {
    #[inline]
    pub fn iteration_order(&self) -> &[usize] {
        &self.iteration_order
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Archetype> {
        self.all.iter_mut()
    }

    /// The archetype of these members, none of which clash, made if need be.
    pub fn of(&mut self, mut members: Vec<Member>, fragments: &Fragments) -> usize {
        for member in &members {
            let next = self.ranks.len();
            self.ranks.entry(member.fragment).or_insert(next);
        }
        let key = |it: &Member| {
            (it.place, fragments.sort_key(it.fragment).0, self.ranks[&it.fragment], it.value)
        };
        members.sort_by_key(key);
        if let Some(&known) = self.by_members.get(&members[..]) {
            return known;
        }
        let place = self.iteration_order.partition_point(|&other| {
            self.all[other].members.iter().map(key).lt(members.iter().map(key))
        });
        let number = self.all.len();
        self.iteration_order.insert(place, number);
        self.by_members.insert(members.clone().into(), number);
        let columns = members.partition_point(|member| member.place == Place::Row);
        let needs_drop = |it: &Member| fragments[it.fragment].element.drop.is_some();
        let drops = members[..columns].iter().any(needs_drop);
        let members = members.into();
        self.all.push(Archetype { members, columns, drops, ..Archetype::default() });
        number
    }

    /// The archetype that is `from` without what clashes with `like`, and with `added`.
    pub fn replace(
        &mut self,
        from: usize,
        like: Member,
        added: Option<Member>,
        fragments: &Fragments,
    ) -> usize {
        let kept = self.all[from].members.iter().copied().filter(|member| !member.clashes(like));
        self.of(kept.chain(added).collect(), fragments)
    }

    pub fn edge(&mut self, from: usize, fragment: FragmentId, fragments: &Fragments) -> Edge {
        let (member, had) = (Member::row(fragment), self.all[from].column(fragment));
        let to = self.replace(from, member, had.is_none().then_some(member), fragments);
        let column = had.or(self.all[to].column(fragment)).expect("one of the two has it");
        Edge { has: had.is_some(), to, column }
    }
}

impl Index<usize> for Archetypes {
    type Output = Archetype;

    #[inline]
    fn index(&self, number: usize) -> &Archetype {
        &self.all[number]
    }
}

impl IndexMut<usize> for Archetypes {
    #[inline]
    fn index_mut(&mut self, number: usize) -> &mut Archetype {
        &mut self.all[number]
    }
}
