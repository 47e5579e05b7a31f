//! What a structural change does to the entities of one archetype. It is worked out once, and kept.

use std::any::TypeId;

use smallvec::SmallVec;

use super::{Member, Store};
use crate::Map;
use crate::bundle::Members;
use crate::fragment::{FragmentId, Fragments};
use crate::type_info::TypeInfo;
use crate::world::Watch;

/// Stands for the archetype of an entity that does not exist yet, and for a column that is not there.
pub(super) const NONE: u32 = u32::MAX;

/// A change to an entity, by fragment.
#[derive(Clone, Copy, Default)]
pub(crate) struct Change<'a> {
    pub removed: &'a [FragmentId],
    pub added: &'a [FragmentId],
    /// Pooled members that it gains, in place of any that clash with them.
    pub joined: &'a [Member],
    /// It loses the pooled member that clashes with this.
    pub left: Option<Member>,
}

/// One fragment that is removed or added.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub fragment: FragmentId,
    /// Its column before the change. For an added fragment, that of a value which is replaced and must be dropped.
    pub from: u32,
    /// Its column after the change.
    pub to: u32,
    pub is_side: bool,
    /// Whether it is both removed and added.
    pub is_exchanged: bool,
}

/// Where one column of the old archetype goes.
#[derive(Clone, Copy, Debug)]
pub(super) struct ColumnMove {
    /// `NONE` if its value stays behind.
    pub to: u32,
    pub size: usize,
}

/// Which code can carry a transition out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// The row moves, or is new. All parts are columns, every removed one is there, and nothing needs dropping.
    Move,
    /// Nothing is removed, and each added value replaces one in a column.
    Replace,
    General,
}

#[derive(Debug)]
pub(crate) struct Transition {
    pub(super) route: Route,
    /// What is watched of its parts.
    pub watch: Watch,
    pub(super) to: usize,
    pub(super) moves: Box<[ColumnMove]>,
    pub(super) removed: Box<[Part]>,
    pub(super) added: Box<[Part]>,
    /// Those of both lists of parts.
    fragments: Box<[FragmentId]>,
}

impl Transition {
    /// The fragments that it removes and then those that it adds, and how many it removes.
    #[inline]
    pub fn fragments(&self) -> (SmallVec<[FragmentId; 8]>, usize) {
        (SmallVec::from_slice(&self.fragments), self.removed.len())
    }

    fn refresh_watch(&mut self, fragments: &Fragments) {
        self.watch = fragments.watch_of(self.fragments.iter().copied());
    }
}

#[derive(Default)]
pub(crate) struct Transitions {
    pub all: Vec<Transition>,
    /// By the old archetype and a [`Change`], as numbers.
    by_change: Map<Box<[u32]>, usize>,
    /// By the old archetype and the pair of bundle types.
    by_type: Map<(u32, TypeId), usize>,
    /// The entry of `by_type` that a spawn last used.
    recent_spawn: Option<(TypeId, usize)>,
    /// The entry of `by_change` that a spawn with no pooled members last used.
    recent_list: Option<usize>,
}

type ListTypes = fn() -> Vec<&'static TypeInfo>;

impl Store {
    /// The transition that spawns a bundle.
    #[inline(always)]
    #[track_caller]
    pub fn spawning<I: Members>(&mut self, fragments: &mut Fragments) -> usize {
        match self.transitions.recent_spawn {
            Some((recent, number)) if recent == TypeId::of::<I>() => number,
            _ => self.typed_transition(NONE, TypeId::of::<I>(), [<()>::types, I::types], fragments),
        }
    }

    /// The transition that removes one bundle from the entities of a block, and adds another.
    #[inline(always)]
    #[track_caller]
    pub fn exchanging<R: Members, I: Members>(
        &mut self,
        block: usize,
        fragments: &mut Fragments,
    ) -> usize {
        let (from, type_id) = (self.blocks[block].archetype, TypeId::of::<(R, I)>());
        match self.archetypes[from].recent {
            Some((recent, number)) if recent == type_id => number,
            _ => self.typed_transition(from as u32, type_id, [R::types, I::types], fragments),
        }
    }

    /// The transition of any change, from an archetype or for a new entity. Panics if a list has a fragment twice.
    #[track_caller]
    pub fn transition(
        &mut self,
        from: Option<usize>,
        change: Change<'_>,
        fragments: &Fragments,
    ) -> usize {
        let Change { removed, added, joined, left } = change;
        let is_plain_spawn = from.is_none() && joined.is_empty();
        if let Some(recent) = self.transitions.recent_list.filter(|_| is_plain_spawn) {
            let parts = &self.transitions.all[recent].added;
            if parts.len() == added.len()
                && parts.iter().zip(added).all(|(part, id)| part.fragment == *id)
            {
                return recent;
            }
        }
        let mut key = SmallVec::<[u32; 32]>::new();
        key.extend(
            [from.unwrap_or(usize::MAX), removed.len(), added.len(), joined.len()]
                .map(|it| it as u32),
        );
        key.extend(removed.iter().chain(added).map(|it| it.index() as u32));
        for member in joined.iter().chain(&left) {
            key.extend([member.fragment.index() as u32, member.place as u32, member.value]);
        }
        let mut number = self.transitions.all.len();
        if let Some(&known) = self.transitions.by_change.get(&key[..]) {
            number = known;
        } else {
            let transition = self.new_transition(from, change, fragments);
            self.transitions.by_change.insert(key[..].into(), number);
            self.transitions.all.push(transition);
        }
        if is_plain_spawn {
            self.transitions.recent_list = Some(number);
        }
        number
    }

    /// Copies what is watched of each fragment to the archetypes and the transitions that have it.
    pub fn refresh_watch(&mut self, fragments: &Fragments) {
        self.transitions.all.iter_mut().for_each(|it| it.refresh_watch(fragments));
        for archetype in self.archetypes.iter_mut() {
            archetype.watch = fragments.watch_of(archetype.members.iter().map(|it| it.fragment));
        }
    }

    #[inline(never)]
    #[track_caller]
    fn typed_transition(
        &mut self,
        from: u32,
        type_id: TypeId,
        types: [ListTypes; 2],
        fragments: &mut Fragments,
    ) -> usize {
        let archetype = (from != NONE).then_some(from as usize);
        let number = match self.transitions.by_type.get(&(from, type_id)) {
            Some(&known) => known,
            None => {
                let (removed, added) =
                    (fragments.register_all(types[0]), fragments.register_all(types[1]));
                let change = Change { removed: &removed, added: &added, ..Change::default() };
                let number = self.transition(archetype, change, fragments);
                self.transitions.by_type.insert((from, type_id), number);
                number
            }
        };
        let recent = archetype
            .map_or(&mut self.transitions.recent_spawn, |it| &mut self.archetypes[it].recent);
        recent.insert((type_id, number)).1
    }

    #[cold]
    #[track_caller]
    fn new_transition(
        &mut self,
        from: Option<usize>,
        change: Change<'_>,
        fragments: &Fragments,
    ) -> Transition {
        let Change { removed, added, joined, left } = change;
        for list in [removed, added] {
            for (at, fragment) in list.iter().enumerate() {
                assert!(
                    !list[..at].contains(fragment),
                    "the bundle has `{}` twice",
                    fragments[*fragment].name
                );
            }
        }
        let in_rows = |list: &[FragmentId]| -> Vec<Member> {
            list.iter()
                .filter(|&&id| !self.is_side(id, fragments))
                .map(|&id| Member::row(id))
                .collect()
        };
        let gained = [joined, &in_rows(added)].concat();
        let lost = [&gained[..], &in_rows(removed), left.as_slice()].concat();
        let mut members = from.map_or(Vec::new(), |from| self.archetypes[from].members.to_vec());
        members.retain(|member| !lost.iter().any(|it| it.clashes(*member)));
        members.extend(gained);
        let to = self.archetypes.of(members, fragments);

        let column = |archetype: Option<usize>, fragment| {
            archetype
                .and_then(|it| self.archetypes[it].column(fragment))
                .map_or(NONE, |at| at as u32)
        };
        let part = |&fragment: &FragmentId| Part {
            fragment,
            from: column(from, fragment),
            to: column(Some(to), fragment),
            is_side: self.is_side(fragment, fragments),
            is_exchanged: removed.contains(&fragment) && added.contains(&fragment),
        };
        let column_move = |&Member { fragment, .. }: &Member| ColumnMove {
            to: if added.contains(&fragment) { NONE } else { column(Some(to), fragment) },
            size: fragments[fragment].element.layout.size(),
        };
        let moves = from
            .map_or(&[][..], |from| self.archetypes[from].row_members())
            .iter()
            .map(column_move)
            .collect();
        let (removed, mut added): (Box<[Part]>, Box<[Part]>) =
            (removed.iter().map(part).collect(), added.iter().map(part).collect());
        let replaces_all = removed.is_empty() && added.iter().all(|it| it.from != NONE);
        for part in &mut added {
            if part.is_exchanged || fragments[part.fragment].element.drop.is_none() {
                part.from = NONE;
            }
        }
        let is_simple = removed.iter().all(|it| it.from != NONE)
            && added.iter().all(|it| !it.is_side && it.from == NONE);
        let route = match from == Some(to) {
            true if replaces_all => Route::Replace,
            false if is_simple => Route::Move,
            _ => Route::General,
        };
        let mut transition = Transition {
            route,
            watch: Watch::NONE,
            to,
            moves,
            removed,
            added,
            fragments: [change.removed, change.added].concat().into(),
        };
        transition.refresh_watch(fragments);
        transition
    }
}
