//! The queue of units, projectiles and loot that are to be spawned.

use throng_ecs::{Encode, Entity, Fragment, Resource};
use throng_math::{Purpose, Random, Vec2, Vec3};

use crate::rules::{Area, Army, MAX_UNITS, Spawn, Stance, Stripes, direction_of};
use crate::state::{Arrangement, Group, Identity, Kind, Loot, Roster, Source, Task, Team, number};

/// The most heaps of loot at one time. Any more are not dropped.
pub(crate) const MAX_LOOT: usize = 1_000_000;

/// The most projectiles at one time. More are not launched.
pub(crate) const MAX_PROJECTILES: usize = 1_000_000;

/// The resource that queues spawns. They are made when the next `Orders`, `Behaviour` or `PostSim` stage ends.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Spawns")]
pub struct Spawns {
    pub(crate) musters: Vec<Deployment>,
    pub(crate) launches: Vec<Launch>,
    pub(crate) strays: Vec<DroppedUnit>,
    pub(crate) loot: Vec<Loot>,
    /// Whether any new unit still needs its `Event::Spawned`.
    pub(crate) has_newcomers: bool,
    /// Units, each with the type that it is to have.
    pub(crate) type_changes: Vec<(Entity, Kind)>,
}

/// The number of the script's deployment that a new unit came from. The unit loses it once that has been announced.
#[derive(Clone, Copy, Debug, Fragment)]
#[channel(sim, name = "battle::Ticket")]
pub(crate) struct Ticket(pub u32);

/// What some new units have in common.
#[derive(Clone, Debug, Encode)]
pub(crate) struct SpawnParams {
    pub team: Team,
    pub kind: Kind,
    pub tasks: Vec<Task>,
    pub group: Group,
    /// With `None`, they face their goal, or else the middle of the map.
    pub facing: Option<Vec2>,
    /// With `None`, that of their type.
    pub stance: Option<Stance>,
    /// The number of their [`Ticket`].
    pub ticket: Option<u32>,
    pub regiment: Enlistment,
}

/// The regiment that new units join.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode)]
pub(crate) enum Enlistment {
    #[default]
    None,
    /// A new one, which they share with those of their team that enter with them and have the same number.
    New(Arrangement, Option<u16>),
}

impl SpawnParams {
    /// Units with no orders and no group.
    fn idle(team: Team, kind: Kind) -> Self {
        let (tasks, group) = (Vec::new(), Group(0));
        Self {
            team,
            kind,
            tasks,
            group,
            facing: None,
            stance: None,
            ticket: None,
            regiment: Enlistment::None,
        }
    }
}

/// Units that are spread over an area, clear of walls and of each other.
#[derive(Clone, Debug, Encode)]
pub(crate) struct Deployment {
    pub params: SpawnParams,
    pub count: u32,
    pub area: Area,
    pub stripes: Option<Stripes>,
}

impl Deployment {
    /// Units with no orders and no group.
    pub fn idle(team: Team, kind: Kind, count: u32, area: Area) -> Self {
        Self { params: SpawnParams::idle(team, kind), count, area, stripes: None }
    }

    pub fn of(army: &Army, roster: &Roster) -> Self {
        let kind = roster.kind(&army.unit).expect("the rules were checked");
        let params = SpawnParams {
            team: Team(army.team),
            kind,
            tasks: Task::first_of(army, &roster[kind].spec, roster),
            regiment: Enlistment::New(Arrangement::of(army, roster), army.regiment),
            group: Group(army.group.unwrap_or(0)),
            facing: army.facing.map(direction_of),
            stance: army.stance,
            ticket: None,
        };
        Self { params, count: army.count, area: army.area, stripes: army.stripes }
    }
}

/// A unit that is spawned at one point, even if another unit is there. Contacts then make room for it.
#[derive(Clone, Debug, Encode)]
pub(crate) struct DroppedUnit {
    pub params: SpawnParams,
    pub from: Vec2,
    pub to: Vec2,
}

#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Launch {
    /// Its type, as an index into the roster's projectiles.
    pub sort: u16,
    pub by: Identity,
    pub from: Vec3,
    pub aim: Vec3,
    /// The unit to lead or to home on, if any.
    pub target: Entity,
    /// The unit that its parent has just hit, if any.
    pub spared: Entity,
    pub source: Source,
    /// The health that it is expected to take from its target.
    pub claim: f32,
    /// Whether a ballistic one takes the arc that its type does not prefer.
    pub takes_other_arc: bool,
}

impl Launch {
    /// A launch at a point.
    pub fn new(sort: u16, by: Identity, source: Source, from: Vec3, aim: Vec3) -> Self {
        let (target, spared) = (Entity::NONE, Entity::NONE);
        Self { sort, by, from, aim, target, spared, source, claim: 0.0, takes_other_arc: false }
    }
}

/// A dying unit, or a projectile, that spawns something.
pub(crate) struct SpawnSource<'a> {
    pub by: Identity,
    /// The weapon that its projectiles count as coming from.
    pub weapon: Source,
    /// Its own entity, which seeds its random numbers.
    pub key: Entity,
    /// The unit that it has just hit, if any.
    pub spared: Entity,
    pub at: Vec3,
    pub forward: Vec3,
    pub tasks: &'a [Task],
    pub group: Group,
}

impl Spawns {
    /// Queues units with no orders, in an area or as near to it as there is room.
    pub fn units(&mut self, team: Team, kind: Kind, count: u32, area: Area) {
        self.musters.push(Deployment::idle(team, kind, count, area));
    }

    /// Queues a projectile, whether or not it can land. `type_index` is its type's index in `Rules::projectiles`. It
    /// leads or homes on any `target`. If it has no damage of its own, it has that of the attacker's first weapon.
    pub fn projectile(
        &mut self,
        by: Identity,
        type_index: u16,
        [from, aim]: [Vec3; 2],
        target: Option<Entity>,
    ) {
        if [from, aim].iter().all(|point| point.abs().cmple(Vec3::splat(1e6)).all()) {
            let launch = Launch::new(type_index, by, Source::default(), from, aim);
            self.launches.push(Launch { target: target.unwrap_or(Entity::NONE), ..launch });
        }
    }

    /// Gives a unit another type when the tick ends. It keeps its id, place, orders, effects and share of health.
    pub fn change_type(&mut self, unit: Entity, kind: Kind) {
        self.type_changes.push((unit, kind));
    }

    /// Queues what a unit's `loot`, or a projectile's `on_birth`, `on_hit` or `on_removal`, lists.
    pub(crate) fn queue_remains(
        &mut self,
        spawns: &[Spawn],
        source: &SpawnSource<'_>,
        roster: &Roster,
        tick: u64,
    ) {
        const LEAVE: Purpose = Purpose::new("battle::leave");
        let SpawnSource { by, weapon, key, spared, at, forward, tasks, group } = *source;
        // One projectile may hit several units in a tick, so the place is part of the key.
        let place = u64::from(at.x.to_bits()) << 32 | u64::from(at.y.to_bits());
        let mut random = Random::new(roster.rules.seed ^ place, tick, key.to_bits(), LEAVE);
        for spawn in spawns {
            if random.fraction() >= spawn.chance {
                continue;
            }
            let mut place = || at.truncate() + random.in_disc(spawn.spread);
            if let Some(item) = spawn.item.as_ref().and_then(|name| number(&roster.items, name)) {
                let (position, count) = (place(), spawn.count);
                let loot = Loot { dropped: tick, position, count, item, team: by.team, spare: 0 };
                self.loot.extend((self.loot.len() < MAX_LOOT).then_some(loot));
            } else if let Some(kind) = spawn.unit.as_ref().and_then(|name| roster.kind(name)) {
                let facing = forward.truncate().try_normalize();
                let params = SpawnParams {
                    tasks: tasks.iter().filter(|it| !it.is_flight()).copied().collect(),
                    group,
                    facing,
                    ..SpawnParams::idle(by.team, kind)
                };
                let count = (spawn.count as usize)
                    .min((MAX_UNITS as usize).saturating_sub(self.strays.len()));
                self.strays.extend((0..count).map(|_| DroppedUnit {
                    params: params.clone(),
                    from: at.truncate(),
                    to: place(),
                }));
            } else if let Some(sort) =
                spawn.projectile.as_ref().and_then(|name| number(&roster.projectiles, name))
            {
                let count =
                    (spawn.count as usize).min(MAX_PROJECTILES.saturating_sub(self.launches.len()));
                let onward = at.truncate() + forward.truncate().normalize_or_zero() * 1e-2;
                let mut aim = || if spawn.spread > 0.0 { place() } else { onward }.extend(at.z);
                self.launches.extend(
                    (0..count)
                        .map(|_| Launch { spared, ..Launch::new(sort, by, weapon, at, aim()) }),
                );
            }
        }
    }
}
