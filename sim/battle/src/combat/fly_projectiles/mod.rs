//! Moves projectiles, and sweeps each step against units and the ground, so that nothing tunnels.

mod step;

use throng_ecs::{Commands, Entity, Lookup, World};
use throng_math::Vec3;
use throng_sim::Time;
use throng_tasks::Scratch;

use self::step::Clearance;
use crate::map::Battlefield;
use crate::rules::{Damage, Spawn};
use crate::state::{
    Blow, Blows, Event, Events, Group, Locomotion, Pierced, Projectile, Roster, SpawnSource,
    Spawns, TaskOutputs, UnitLookup,
};

/// The projectiles in flight share this many hits in a tick. A projectile that has used its share goes on from its
/// last victim in the next tick.
const HITS_IN_TICK: usize = 1 << 17;
/// Each projectile may have this many hits in a tick, however many are in flight.
const LEAST_SHARE_OF_HITS: usize = 8;
/// Projectiles are tested for clearance this many at a time, so that the sweeps find the same data in the cache.
const BATCH: usize = 64;

/// Something that happened to a projectile, and where it was then.
#[derive(Clone, Copy)]
struct FlightEvent {
    entity: Entity,
    position: Vec3,
    velocity: Vec3,
    what: FlightEventKind,
}

#[derive(Clone, Copy, PartialEq)]
enum FlightEventKind {
    Birth,
    Hit(Entity),
    Strike(BodyHit),
    /// The flag says whether area damage is dealt there.
    Removal(bool),
}

/// Where a line first meets a rigid body.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BodyHit {
    /// How far along the line, from 0 to 1.
    pub share: f32,
    pub body: Entity,
    pub shape: u32,
}

/// Finds the first rigid body between two points.
type Trace<'a> = &'a (dyn Fn(Vec3, Vec3) -> Option<BodyHit> + Sync);

/// What projectiles fly through.
struct FlightContext<'w> {
    battlefield: &'w Battlefield<'w>,
    unit_lookup: UnitLookup<'w>,
    locomotions: Lookup<'w, &'static Locomotion>,
    /// The length of a tick.
    seconds: f32,
    /// By type of projectile, in ticks.
    lifespans: &'w [u32],
    longest_step: f32,
    share_of_hits: usize,
    bodies: Option<Trace<'w>>,
}

pub(crate) fn run(world: &World, commands: &mut Commands) {
    fly_among(world, commands, None);
}

/// Returns each projectile that ended on a body.
pub(crate) fn fly_among(
    world: &World,
    commands: &mut Commands,
    bodies: Option<Trace<'_>>,
) -> Vec<(Projectile, BodyHit)> {
    let flying = world.query::<&Projectile>().count();
    if flying == 0 {
        return Vec::new();
    }
    let (battlefield, scratch, mut strikes) = (Battlefield::of(world), Scratch::new(), Vec::new());
    let roster = &*battlefield.roster;
    let context = FlightContext {
        battlefield: &battlefield,
        unit_lookup: UnitLookup::new(world, roster),
        locomotions: world.lookup(),
        seconds: 1.0 / roster.rate(),
        lifespans: scratch
            .slice(roster.projectiles.iter().map(|it| roster.rules.ticks(it.1.lifespan))),
        longest_step: battlefield.space().greatest_speed(),
        share_of_hits: LEAST_SHARE_OF_HITS.max(HITS_IN_TICK / flying),
        bodies,
    };
    let outputs = TaskOutputs::of(world);
    let flight_events = outputs.of_chunks(
        &mut world.query::<(Entity, &mut Projectile, &mut Pierced)>(),
        |chunk, flight_events| {
            let (entities, projectiles, pierced) = chunk.slices();
            let scratch = Scratch::new();
            let (mut clearances, mut touched) = ([Clearance::default(); BATCH], scratch.vec());
            let batches = projectiles.chunks_mut(BATCH).zip(pierced.chunks_mut(BATCH));
            for ((projectiles, pierced), entities) in batches.zip(entities.chunks(BATCH)) {
                context.find_clearances(projectiles, &mut clearances);
                let rows = projectiles.iter_mut().zip(pierced).zip(entities).zip(&clearances);
                for (((projectile, pierced), &entity), &clearance) in rows {
                    let mut note = |&Projectile { position, velocity, .. }: &Projectile, what| {
                        flight_events.push(FlightEvent { entity, position, velocity, what })
                    };
                    projectile.fly(&mut pierced.0, &context, clearance, &mut touched, &mut note);
                }
            }
        },
    );

    let (mut blows, mut spawns) = (world.resource_mut::<Blows>(), world.resource_mut::<Spawns>());
    let (mut events, tick) = (world.resource_mut::<Events>(), world.resource::<Time>().tick());
    let projectiles = world.lookup::<&Projectile>();
    for &FlightEvent { entity, position, velocity, what } in flight_events.iter().copied().flatten()
    {
        let projectile = Projectile {
            position,
            velocity,
            ..*projectiles.get(entity).expect("it has just flown")
        };
        let Projectile { position: at, by, source, sort, .. } = projectile;
        let (spec, damage) = (&roster.projectiles[sort as usize].1, projectile.damage(roster));
        let blow = |victim| Blow {
            by,
            source,
            projectile: Some(sort as u16),
            victim,
            at,
            direction: velocity,
            charge: 0.0,
        };
        let remains: &[Spawn] = match what {
            FlightEventKind::Birth => &spec.on_birth,
            FlightEventKind::Hit(victim) => {
                blows.on_units.extend(damage.map(|_| blow(victim)));
                &spec.on_hit
            }
            FlightEventKind::Strike(body_hit) => {
                strikes.push((projectile, body_hit));
                continue;
            }
            FlightEventKind::Removal(goes_off) => {
                let bursts = goes_off && damage.is_some_and(Damage::has_area);
                blows.on_units.extend(bursts.then(|| blow(Entity::NONE)));
                events.0.push(Event::Impact {
                    projectile: entity,
                    type_index: sort as u16,
                    by,
                    position: at,
                });
                commands.despawn(entity);
                &spec.on_removal
            }
        };
        let spared = if let FlightEventKind::Hit(victim) = what { victim } else { Entity::NONE };
        let source = SpawnSource {
            by,
            weapon: source,
            key: entity,
            spared,
            at,
            forward: velocity,
            tasks: &[],
            group: Group(0),
        };
        spawns.queue_remains(remains, &source, roster, tick);
    }
    strikes
}

impl Projectile {
    #[inline]
    fn damage<'r>(&self, roster: &'r Roster) -> Option<&'r Damage> {
        roster.payload(self.by, self.source, Some(self.sort as u16)).1
    }
}
