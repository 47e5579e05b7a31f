//! Moves projectiles, and sweeps each step against units and the ground, so that nothing tunnels.

use throng_ecs::{Commands, Entity, Lookup, World};
use throng_math::{Vec3, cos, max, sin};
use throng_sim::Time;

use crate::map::Battlefield;
use crate::rules::{Damage, Flight, ProjectileType, Spawn};
use crate::state::{
    Event, Events, Group, Hit, Hits, Identity, Locomotion, Pierced, Projectile, SpawnSource,
    Spawns, UnitLookup,
};

/// A projectile ends this many metres short of a wall or the ground, so that what it spawns is not inside them.
const SKIN: f32 = 0.01;
/// A homing projectile that is spawned with no target takes the nearest enemy within this many metres.
const HOMING_SIGHT: f32 = 30.0;
/// The projectiles in flight share this many hits in a tick. A projectile that has used its share goes on from its
/// last victim in the next tick.
const HITS_IN_TICK: usize = 1 << 17;
/// Each projectile may have this many hits in a tick, however many are in flight.
const LEAST_SHARE_OF_HITS: usize = 8;

/// A projectile, as it was when something happened to it.
struct FlightEvent {
    entity: Entity,
    projectile: Projectile,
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
    let (battlefield, mut flight_events, mut strikes) =
        (Battlefield::of(world), Vec::new(), Vec::new());
    let (roster, flying) = (&*battlefield.roster, world.query::<&Projectile>().count());
    let context = FlightContext {
        battlefield: &battlefield,
        unit_lookup: UnitLookup::new(world, roster),
        locomotions: world.lookup(),
        longest_step: roster.kinds.iter().map(|kind| kind.gait.speed).fold(0.0, max),
        share_of_hits: LEAST_SHARE_OF_HITS.max(HITS_IN_TICK / flying.max(1)),
        bodies,
    };
    world.query::<(Entity, &mut Projectile, &mut Pierced)>().par_emit(
        &mut flight_events,
        |chunk, flight_events| {
            for (entity, projectile, pierced) in chunk {
                let mut note = |projectile: &Projectile, what| {
                    flight_events.push(FlightEvent { entity, projectile: *projectile, what })
                };
                projectile.fly(&mut pierced.0, &context, &mut note);
            }
        },
    );

    let (mut hits, mut spawns) = (world.resource_mut::<Hits>(), world.resource_mut::<Spawns>());
    let (mut events, tick) = (world.resource_mut::<Events>(), world.resource::<Time>().tick());
    for FlightEvent { entity, projectile, what } in flight_events {
        let Projectile { position: at, velocity, by, .. } = projectile;
        let (name, spec) = &roster.projectiles[projectile.sort as usize];
        let hit = |victim| {
            projectile.damage(spec, &battlefield).map(|damage| Hit {
                damage: damage.into(),
                by: Some(by),
                victim,
                at,
                direction: velocity,
            })
        };
        let remains: &[Spawn] = match what {
            FlightEventKind::Birth => &spec.on_birth,
            FlightEventKind::Hit(victim) => {
                hits.0.extend(hit(victim));
                &spec.on_hit
            }
            FlightEventKind::Strike(body_hit) => {
                strikes.push((projectile, body_hit));
                continue;
            }
            FlightEventKind::Removal(goes_off) => {
                hits.0.extend(hit(Entity::NONE).filter(|hit| goes_off && hit.damage.has_area()));
                events.0.push(Event::Impact {
                    projectile: entity,
                    kind: name.clone(),
                    position: at,
                });
                commands.despawn(entity);
                &spec.on_removal
            }
        };
        let spared = if let FlightEventKind::Hit(victim) = what { victim } else { Entity::NONE };
        let source = SpawnSource {
            by,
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
    fn damage(&self, spec: &ProjectileType, battlefield: &Battlefield<'_>) -> Option<Damage> {
        spec.damage.or_else(|| {
            battlefield.roster[self.by.kind].weapon.as_ref()?.damage.as_deref().copied()
        })
    }

    fn fly(
        &mut self,
        pierced: &mut Vec<Entity>,
        context: &FlightContext<'_>,
        note: &mut impl FnMut(&Self, FlightEventKind),
    ) {
        let FlightContext {
            battlefield,
            unit_lookup,
            locomotions,
            longest_step,
            share_of_hits,
            bodies,
        } = context;
        let (spec, seconds) = (
            &battlefield.roster.projectiles[self.sort as usize].1,
            1.0 / battlefield.roster.rate(),
        );
        if self.age == 0 && !spec.on_birth.is_empty() {
            note(self, FlightEventKind::Birth);
        }
        if self.age == 0 && spec.flight == Flight::Homing && self.target == Entity::NONE {
            let (at, side) = (self.position.truncate(), battlefield.roster.side(self.by.team));
            let is_fresh =
                |index: usize, _| battlefield.grid.units[index].unit.entity != self.spared;
            let nearest =
                battlefield.grid.space.nearest_rival(at, HOMING_SIGHT, side, u32::MAX, is_fresh);
            self.target =
                nearest.map_or(Entity::NONE, |index| battlefield.grid.units[index].unit.entity);
        }
        if let Some((_, target)) =
            (spec.flight == Flight::Homing).then(|| unit_lookup.find(self.target)).flatten()
        {
            self.velocity = turn(
                self.velocity,
                target.middle() - self.position,
                spec.turn_rate.to_radians() * seconds,
            );
        }
        // This is exact for a constant acceleration.
        let end = self.position + (self.velocity + self.acceleration * (0.5 * seconds)) * seconds;
        self.velocity += self.acceleration * seconds;
        self.age = self.age.saturating_add(1);

        let hits_allies = self.damage(spec, battlefield).is_some_and(|damage| damage.friendly_fire);
        let can_hit = |unit: Identity| {
            ![self.by.entity, self.spared].contains(&unit.entity)
                && (hits_allies || !battlefield.are_allies(unit.team, self.by.team))
                && !pierced.contains(&unit.entity)
        };
        // A unit will take a step too, and must not step over a projectile.
        let (from, step) = (self.position, |unit| {
            can_hit(unit).then(|| locomotions.get(unit.entity))?.map(|it| it.velocity)
        });
        let ground = battlefield.ground.cast_past_bodies(from, end);
        let body_hit = bodies.and_then(|trace| trace(from, end));
        let body_hit =
            body_hit.filter(|body_hit| ground.is_none_or(|share| body_hit.share < share));
        let blocked = body_hit.map(|body_hit| body_hit.share).or(ground);
        let contacts =
            battlefield.sweep_among([from, end], blocked, spec.radius, *longest_step, step);
        for contact in contacts.iter().take(*share_of_hits) {
            self.position = contact.point;
            let Some(unit) = contact.unit else {
                self.position = contact.point.move_towards(from, SKIN);
                body_hit
                    .into_iter()
                    .for_each(|body_hit| note(self, FlightEventKind::Strike(body_hit)));
                return note(self, FlightEventKind::Removal(true));
            };
            note(self, FlightEventKind::Hit(unit.entity));
            if pierced.len() >= usize::from(spec.penetration) {
                return note(self, FlightEventKind::Removal(false));
            }
            pierced.push(unit.entity);
        }
        if contacts.len() <= *share_of_hits {
            self.position = end;
        }
        if self.age >= battlefield.roster.rules.ticks(spec.lifespan) {
            note(self, FlightEventKind::Removal(spec.bursts));
        } else if !battlefield.ground.bounds().contains(self.position.truncate()) {
            note(self, FlightEventKind::Removal(false));
        }
    }
}

/// A velocity, turned toward `wanted` by at most `limit` radians.
fn turn(velocity: Vec3, wanted: Vec3, limit: f32) -> Vec3 {
    let (speed, ahead) = (velocity.length(), velocity.normalize_or(Vec3::Z));
    let wanted = wanted.normalize_or(ahead);
    if limit >= std::f32::consts::PI || ahead.dot(wanted) >= cos(limit) {
        return wanted * speed;
    }
    let aside = wanted.reject_from_normalized(ahead).normalize_or(ahead.any_orthonormal_vector());
    (ahead * cos(limit) + aside * sin(limit)).normalize() * speed
}
