//! Makes the units, projectiles and loot that have been asked for. It runs three times in a tick.

mod projectiles;
mod units;

use throng_ecs::{Commands, Encode, Entity, Resource, World};
use throng_math::{Purpose, Random, Vec2, Vec3};
use throng_sim::Time;

pub(crate) use projectiles::{Launch, MAX_PROJECTILES};
pub(crate) use units::{Muster, Recruits, Troop};

use super::collect_loot::Loot;
use crate::Scenario;
use crate::ground::Ground;
use crate::roster::{Roster, number};
use crate::rules::{Area, Spawn};
use crate::squads::Task;
use crate::unit::{Born, Group, Identity, Kind, Team};

/// The most heaps of loot at one time. More are not dropped.
const MAX_LOOT: usize = 1_000_000;

/// The resource that queues spawns. They are made at the end of the next of the stages `Orders`,
/// `Behaviour` and `PostSim`.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Spawns")]
pub struct Spawns {
    pub(crate) musters: Vec<Muster>,
    pub(crate) launches: Vec<Launch>,
    strays: Vec<Stray>,
    loot: Vec<Loot>,
    /// Whether any unit has yet to be announced.
    pub(crate) has_newcomers: bool,
}

/// A unit that is put down in one place, whoever is there. Contacts make room for it.
#[derive(Clone, Debug, Encode)]
struct Stray {
    troop: Troop,
    from: Vec2,
    to: Vec2,
}

/// The unit or projectile that leaves something behind.
pub(crate) struct Origin<'a> {
    pub by: Identity,
    /// Its own entity, which keys its rolls.
    pub key: Entity,
    /// The unit that it has just hit, if any.
    pub spared: Entity,
    pub at: Vec3,
    pub forward: Vec3,
    pub tasks: &'a [Task],
    pub group: Group,
}

impl Spawns {
    /// Units with no orders, in an area or as near to it as there is room.
    pub fn units(&mut self, team: Team, kind: Kind, count: u32, area: Area) {
        let troop = Troop { team, kind, tasks: Vec::new(), group: Group(0), facing: None };
        self.musters.push(Muster { troop, count, area, stripes: None });
    }

    pub(crate) fn leave(
        &mut self,
        spawns: &[Spawn],
        origin: &Origin<'_>,
        roster: &Roster,
        tick: u64,
    ) {
        const LEAVE: Purpose = Purpose::new("battle::leave");
        let Origin { by, key, spared, at, forward, tasks, group } = *origin;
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
                let troop = Troop { team: by.team, kind, tasks: tasks.to_vec(), group, facing };
                let count = (spawn.count as usize)
                    .min((Scenario::MAX_UNITS as usize).saturating_sub(self.strays.len()));
                self.strays.extend((0..count).map(|_| Stray {
                    troop: troop.clone(),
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
                self.launches.extend((0..count).map(|_| Launch {
                    sort,
                    by,
                    from: at,
                    aim: aim(),
                    target: Entity::NONE,
                    spared,
                }));
            }
        }
    }
}

/// For the `Orders` stage, whose units are in this tick's grid.
pub(crate) fn before_grid(world: &World, commands: &mut Commands) {
    run(world, commands, Born(world.resource::<Time>().tick()));
}

pub(crate) fn after_grid(world: &World, commands: &mut Commands) {
    run(world, commands, Born(world.resource::<Time>().tick() + 1));
}

fn run(world: &World, commands: &mut Commands, born: Born) {
    let mut spawns = world.resource_mut::<Spawns>();
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    projectiles::launch(&std::mem::take(&mut spawns.launches), world, commands);

    if !spawns.loot.is_empty() {
        let room = MAX_LOOT.saturating_sub(world.query::<&Loot>().count());
        for loot in spawns.loot.drain(..).take(room) {
            let position = ground.walls.nearest_free(loot.position, 0.0).unwrap_or(loot.position);
            commands.spawn((Loot { position, ..loot },));
        }
    }

    if !(spawns.musters.is_empty() && spawns.strays.is_empty()) {
        let mut recruits = Recruits::new(world, commands, born);
        recruits.muster(&std::mem::take(&mut spawns.musters));
        for Stray { troop, from, to } in spawns.strays.drain(..) {
            let gait = &roster[troop.kind].gait;
            let place = if gait.flies {
                ground.bounds().clamp(to)
            } else {
                ground.walls.slide(from, to, gait.radius)
            };
            recruits.add(&troop, &[place]);
        }
        spawns.has_newcomers = true;
    }
}
