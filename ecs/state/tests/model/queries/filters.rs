//! Each filter, as a step of a query and as a test of a record.

use std::collections::BTreeSet;

use throng_ecs::{Census, Disabled, Entity, Fetch, Mark, Query, World};

use super::Reach;
use crate::naive::{Model, Record};
use crate::types::*;

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: u64) -> u64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % end
    }
}

#[derive(Debug)]
enum Kind {
    WithSmall,
    WithoutName,
    WithPing,
    WithoutMemo,
    WithAny,
    WithoutMana,
    WithDisabled,
    IncludingDisabled,
    Flagged,
    Unflagged,
    WhereFixed,
    Only(Vec<Entity>),
    Due(u64),
    AsOf(Census),
    Changed,
    WithNote,
    WithoutNote,
    Hovered,
}

#[derive(Debug)]
pub struct Filter {
    kind: Kind,
    /// The model has no chunks. So a filter that depends on them must keep what it keeps when it is alone.
    kept_alone: BTreeSet<Entity>,
}

impl Filter {
    pub fn new(world: &World, model: &Model, random: &mut Random, reach: Reach) -> Self {
        let n = random.below(256) as u8;
        let listed = || {
            let mut listed = crate::entities::some(model, n);
            listed.extend([listed.first().copied().unwrap_or(Entity::NONE), Entity::NONE]);
            listed
        };
        let kind = match random.below(if reach == Reach::Local { 21 } else { 17 }) {
            0 => Kind::WithSmall,
            1 => Kind::WithoutName,
            2 => Kind::WithPing,
            3 => Kind::WithoutMemo,
            4 => Kind::WithAny,
            5 => Kind::WithoutMana,
            6 if n < 64 => Kind::WithDisabled,
            6 | 7 => Kind::IncludingDisabled,
            8 | 9 => Kind::Flagged,
            10 => Kind::Unflagged,
            11 => Kind::WhereFixed,
            12..=14 => Kind::Only(listed()),
            15 => Kind::Due(n.into()),
            // It has only the first rows of some chunks.
            16 => Kind::AsOf(world.query::<()>().only(&listed()).census()),
            // All that has ever changed, as the walks themselves leave stamps.
            17 => Kind::Changed,
            18 => Kind::WithNote,
            19 => Kind::WithoutNote,
            _ => Kind::Hovered,
        };
        let mut filter = Self { kind, kept_alone: BTreeSet::new() };
        if let Kind::Only(listed) = &filter.kind {
            filter.kept_alone.extend(listed);
        } else if let Kind::Due(_) | Kind::AsOf(_) = filter.kind {
            filter.kept_alone =
                filter.narrow(world.query::<Entity>().including_disabled()).iter().collect();
        }
        filter
    }

    pub fn shows_disabled(&self) -> bool {
        matches!(self.kind, Kind::WithDisabled | Kind::IncludingDisabled)
    }

    pub fn narrow<'w, Q: Fetch, const EXCLUSIVE: bool>(
        &self,
        query: Query<'w, Q, EXCLUSIVE>,
    ) -> Query<'w, Q, EXCLUSIVE> {
        match &self.kind {
            Kind::WithSmall => query.with::<Small>(),
            Kind::WithoutName => query.without::<Name>(),
            Kind::WithPing => query.with::<Ping>(),
            Kind::WithoutMemo => query.without_named("Memo"),
            Kind::WithAny => query.with_any::<(List, Ping, Fixed)>(),
            Kind::WithoutMana => query.without_named("Mana"),
            Kind::WithDisabled => query.with::<Disabled>(),
            Kind::IncludingDisabled => query.including_disabled(),
            Kind::Flagged => query.flagged::<Alert>(),
            Kind::Unflagged => query.unflagged::<Alert>(),
            Kind::WhereFixed => query.where_chunk(|it: &Fixed| it.0 == 1),
            Kind::Only(listed) => query.only(listed),
            Kind::Due(tick) => query.due(*tick),
            Kind::AsOf(census) => query.as_of(census),
            Kind::Changed => query.changed_since::<Small>(Mark::default()),
            Kind::WithNote => query.with::<Note>(),
            Kind::WithoutNote => query.without::<Note>(),
            Kind::Hovered => query.flagged::<Hovered>(),
        }
    }

    pub fn keeps(&self, entity: Entity, it: &Record) -> bool {
        match self.kind {
            Kind::WithSmall | Kind::Changed => it.small.is_some(),
            Kind::WithoutName => it.name.is_none(),
            Kind::WithPing => it.ping.is_some(),
            Kind::WithoutMemo => it.memo.is_none(),
            Kind::WithAny => it.list.is_some() || it.ping.is_some() || it.fixed.is_some(),
            Kind::WithoutMana => it.mana.is_none(),
            Kind::WithDisabled => it.disabled,
            Kind::IncludingDisabled => true,
            Kind::Flagged => it.alert,
            Kind::Unflagged => !it.alert,
            Kind::WhereFixed => it.fixed == Some(1),
            Kind::Only(_) | Kind::Due(_) | Kind::AsOf(_) => self.kept_alone.contains(&entity),
            Kind::WithNote => it.note.is_some(),
            Kind::WithoutNote => it.note.is_none(),
            Kind::Hovered => it.hovered,
        }
    }
}
