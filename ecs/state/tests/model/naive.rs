//! The naive model: a map from ids to records.

use std::collections::BTreeMap;

use throng_ecs::{Disabled, Entity, Value, World};

use crate::links::Link;
use crate::types::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub small: Option<u8>,
    pub list: Option<Vec<u16>>,
    pub marked: bool,
    pub disabled: bool,
    pub alert: bool,
    pub mana: Option<u8>,
    /// A position in `Model::groups`.
    pub group: Option<usize>,
    pub fixed: Option<u8>,
    pub heated: bool,
    pub name: Option<String>,
    pub memo: Option<String>,
    pub ping: Option<u8>,
    pub note: Option<u8>,
    pub hovered: bool,
}

impl Record {
    /// An observer raises the flag of each entity that gains the tag.
    pub fn mark(&mut self) {
        self.alert |= !self.marked;
        self.marked = true;
    }
}

#[derive(Clone, Default)]
pub struct Model {
    pub records: BTreeMap<Entity, Record>,
    pub groups: Vec<u8>,
    /// The ticks left until each entity wakes.
    pub alarms: Vec<(u64, Entity)>,
    /// Oldest first.
    pub links: Vec<Link>,
    /// What the world's own tracker last saw.
    pub tracked: BTreeMap<Entity, u8>,
    /// Each event, after how many deliveries it has had.
    pub shouts: Vec<(u32, Entity, String)>,
    /// About how many entities one operation may spawn.
    pub crowd: usize,
}

impl Model {
    pub fn born(&mut self, entity: Entity, record: Record) {
        assert!(self.records.insert(entity, record).is_none(), "a living id is not given again");
    }

    pub fn change(&mut self, entity: Entity, change: impl FnOnce(&mut Record)) -> bool {
        self.records.get_mut(&entity).map(change).is_some()
    }

    /// Makes the change that the world was asked for, and checks that both accept it or both refuse it.
    #[track_caller]
    pub fn follow<E>(&mut self, done: Result<(), E>, id: Entity, change: impl FnOnce(&mut Record)) {
        assert_eq!(done.is_ok(), self.change(id, change));
    }

    pub fn kill(&mut self, entity: Entity) -> bool {
        let was_alive = self.records.remove(&entity).is_some();
        self.cut_links_of(entity);
        was_alive
    }

    /// The same, with nothing that is local.
    pub fn shared_part(&self) -> Self {
        let mut part = self.clone();
        part.records.retain(|id, _| !id.is_local());
        part.records.values_mut().for_each(|it| (it.note, it.hovered) = (None, false));
        part.links.retain(|link| !link.source.is_local());
        part
    }

    /// The world's simulation entities that the model does not have yet, in iteration order.
    pub fn newcomers(&self, world: &World) -> Vec<Entity> {
        let mut all = world.query::<Entity>().including_disabled();
        all.iter().filter(|id| !self.records.contains_key(id)).collect()
    }

    pub fn group(&mut self, value: u8) -> usize {
        self.groups.iter().position(|&it| it == value).unwrap_or_else(|| {
            self.groups.push(value);
            self.groups.len() - 1
        })
    }

    pub fn select(&self, test: impl Fn(Entity, &Record) -> bool) -> Vec<Entity> {
        self.records.iter().filter(|(id, it)| test(**id, it)).map(|(id, _)| *id).collect()
    }

    /// The simulation entities that a query sees, and that pass.
    pub fn visible(&self, test: impl Fn(&Record) -> bool) -> Vec<Entity> {
        self.select(|id, it| !id.is_local() && !it.disabled && test(it))
    }

    /// Reads an entity back through the world's API.
    pub fn check(&self, world: &World, entity: Entity) {
        let expected = self.records.get(&entity);
        assert_eq!(world.contains(entity), expected.is_some());
        let expected = expected.cloned().unwrap_or_default();
        let group = world.shared::<Group>(entity).ok().map(|it| it.0);
        assert_eq!(group, expected.group.map(|at| self.groups[at]));
        let byte = |value| if let Value::U8(byte) = value { byte } else { panic!() };
        let found = Record {
            small: world.get::<Small>(entity).ok().map(|it| it.0),
            list: world.get::<List>(entity).ok().map(|it| it.0.clone()),
            marked: world.has::<Marked>(entity),
            disabled: world.has::<Disabled>(entity),
            alert: world.flag::<Alert>(entity),
            mana: world.field(entity, "Mana", "points").ok().map(byte),
            group: expected.group,
            fixed: world.shared::<Fixed>(entity).ok().map(|it| it.0),
            heated: world.has::<Heat>(entity),
            name: world.entity(entity).ok().and_then(|it| it.get::<Name>()).map(|it| it.0.clone()),
            memo: world.query_one::<&Memo>(entity).ok().map(|mut it| it.get().0.clone()),
            ping: world.get::<Ping>(entity).ok().map(|it| it.0),
            note: world.get::<Note>(entity).ok().map(|it| it.0),
            hovered: world.flag::<Hovered>(entity),
        };
        assert_eq!(found, expected, "{entity:?}");
    }
}
