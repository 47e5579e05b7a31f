//! The sets of fragments that entities have, and the order in which queries walk them.

use std::any::TypeId;
use std::ops::{Index, IndexMut};

#[cfg(feature = "derive")]
use smallvec::SmallVec;

use super::bit_of;
use crate::fragment::{FragmentId, Fragments};
use crate::query::Plans;
use crate::world::Watch;
use crate::{Disabled, Map};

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

    fn to_bits(self) -> u64 {
        (self.fragment.index() as u64) << 34 | (self.place as u64) << 32 | u64::from(self.value)
    }

    /// Whether the two members exclude each other in one archetype.
    pub fn clashes(self, other: Self) -> bool {
        let sort = |member: Self| (member.fragment, member.place.min(Place::Shared));
        sort(self) == sort(other)
    }
}

#[derive(Default)]
pub(crate) struct Archetype {
    /// Sorted by place and then by name. So a row fragment's position is its column, and the chunk fragments come next,
    /// in the order of a block's chunk values.
    pub members: Box<[Member]>,
    /// How many members are in rows.
    pub columns: usize,
    /// The row members that are not tags, and so can change.
    #[cfg(feature = "derive")]
    pub(super) with_values: SmallVec<[FragmentId; 4]>,
    /// Its blocks in iteration order. None is empty.
    pub blocks: Vec<usize>,
    /// An emptied block, kept so that churn at a chunk's edge does not allocate.
    pub(super) spare: Option<usize>,
    pub is_disabled: bool,
    /// All that is watched of its fragments.
    pub watch: Watch,
    /// The transition that was last used from here, and the pair of bundle types that asked for it.
    pub(super) recent: Option<(TypeId, usize)>,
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

    #[inline]
    pub fn row_members(&self) -> &[Member] {
        &self.members[..self.columns]
    }
}

/// Stands for no block.
pub(crate) const NO_BLOCK: u32 = u32::MAX;

/// What a walk or a move needs of an archetype. These lie side by side, as a world can have many archetypes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Head {
    /// The ends of its list of blocks. Each listed block names the next.
    pub first: u32,
    pub last: u32,
    pub rows: u32,
    /// Whether any row member needs dropping.
    pub(super) drops: bool,
}

/// Archetypes by number. None is ever removed, so a cache is up to date while their count stays the same.
#[derive(Default)]
pub(crate) struct Archetypes {
    all: Vec<Archetype>,
    pub heads: Vec<Head>,
    /// A bit for each archetype: whether its head has a first block.
    pub(super) has_blocks: Vec<u64>,
    /// The key is the sorted bits of the members.
    by_members: Map<Box<[u64]>, usize>,
    /// Sorted by the fragments' stable names, so that it does not depend on the order in which archetypes appeared.
    iteration_order: Vec<usize>,
    /// By archetype: its position in `iteration_order`.
    pub ranks: Vec<u32>,
    /// Orders the types that have no stable name, by first use in this store.
    first_uses: Map<FragmentId, usize>,
    pub any_disabled: bool,
    pub plans: Plans,
}

impl Archetypes {
    #[inline]
    pub fn iteration_order(&self) -> &[usize] {
        &self.iteration_order
    }

    #[inline]
    pub(super) fn set_first_block(&mut self, archetype: usize, first: u32) {
        self.heads[archetype].first = first;
        let (word, bit) = bit_of(archetype as u32);
        let word = &mut self.has_blocks[word];
        *word = if first == NO_BLOCK { *word & !bit } else { *word | bit };
    }

    /// The archetypes that have blocks, in iteration order. The others cost only a bit each.
    #[cfg(feature = "derive")]
    pub(super) fn in_use(&self) -> impl Iterator<Item = usize> {
        let ranks =
            super::ones(self.has_blocks.iter().copied()).map(|number| self.ranks[number] as usize);
        super::flags::sorted(ranks, self.ranks.len()).map(|rank| self.iteration_order[rank])
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Archetype> {
        self.all.iter_mut()
    }

    /// The archetype of these members, none of which clash, made if need be.
    pub fn of(&mut self, mut members: Vec<Member>, fragments: &Fragments) -> usize {
        let mut unordered = Vec::from_iter(members.iter().map(|it| it.to_bits()));
        unordered.sort_unstable();
        if let Some(&known) = self.by_members.get(&unordered[..]) {
            return known;
        }
        for member in &members {
            let next = self.first_uses.len();
            self.first_uses.entry(member.fragment).or_insert(next);
        }
        let key = |it: &Member| {
            (it.place, fragments.sort_key(it.fragment).0, self.first_uses[&it.fragment], it.value)
        };
        // All but a few are in order already, so an insertion sort is the fastest.
        for at in 1..members.len() {
            let own = key(&members[at]);
            if own < key(&members[at - 1]) {
                let place = members[..at].partition_point(|other| key(other) < own);
                let member = members.remove(at);
                members.insert(place, member);
            }
        }
        let rank = self.iteration_order.partition_point(|&other| {
            let others = &self.all[other].members;
            let same = others.iter().zip(&members).take_while(|(a, b)| a == b).count();
            others.get(same).map(key) < members.get(same).map(key)
        });
        let number = self.all.len();
        // A new shared value comes after all earlier ones of its group, so often few archetypes follow it.
        match &self.iteration_order[rank..] {
            few if few.len() < number / 8 => few.iter().for_each(|&later| self.ranks[later] += 1),
            _ => self.ranks.iter_mut().for_each(|it| *it += u32::from(*it >= rank as u32)),
        }
        self.iteration_order.insert(rank, number);
        self.ranks.push(rank as u32);
        self.by_members.insert(unordered.into(), number);

        let columns = members.partition_point(|member| member.place == Place::Row);
        let needs_drop = |it: &Member| fragments[it.fragment].element.drop.is_some();
        let drops = members[..columns].iter().any(needs_drop);
        self.heads.push(Head { first: NO_BLOCK, last: NO_BLOCK, rows: 0, drops });
        self.has_blocks.resize(self.heads.len().div_ceil(64), 0);
        let mut new = Archetype {
            columns,
            #[cfg(feature = "derive")]
            with_values: (members[..columns].iter().map(|it| it.fragment))
                .filter(|&id| !fragments[id].element.is_tag())
                .collect(),
            watch: fragments.watch_of(members.iter().map(|it| it.fragment)),
            members: members.into(),
            ..Archetype::default()
        };
        new.is_disabled = fragments.of::<Disabled>().is_some_and(|id| new.has(id));
        self.any_disabled |= new.is_disabled;
        self.plans.offer(number, &new, &self.ranks, fragments);
        self.all.push(new);
        number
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
