//! Upgrades a save that was made under rules 6.
//!
//! [`prepare`] lets the usual migration carry over all that kept its meaning. Once the world is restored,
//! [`Upgrade::finish`] turns each unit's one activity and two counters into its separate states, gives it the parts of
//! its type, and fills in the last tick's events.

use std::collections::BTreeMap;

use throng_ecs::{Entity, World};
use throng_sim::{Snapshot, SnapshotError};
use throng_state::Migration;

use super::rules_6_types::{self as old, Cooldown, Timer, activity};
use crate::state::{
    Activity, AttackCycle, Conditions, Elevation, Event, Events, Grade, Identity, Kind, Modifiers,
    Movement, Phase, Position, Profile, Roster, Target, Team, UnitStance, now, number, parts,
};

/// What is still to be done after the restore.
pub(super) struct Upgrade {
    events: Vec<old::Event>,
}

/// Describes the old types of a save under rules 6. Returns `None` for a later save.
pub(super) fn prepare(snapshot: &mut Snapshot) -> Result<Option<Upgrade>, SnapshotError> {
    if snapshot.resource::<Modifiers>().is_some() {
        return Ok(None);
    }
    snapshot.describe::<Vec<old::Event>>("battle::Events", "0")?;
    snapshot.describe::<Vec<Option<old::Squad>>>("battle::Squads", "0")?;
    snapshot.describe::<Vec<old::Deployment>>("battle::Spawns", "musters")?;
    snapshot.describe::<Vec<old::Launch>>("battle::Spawns", "launches")?;
    snapshot.describe::<Vec<old::DroppedUnit>>("battle::Spawns", "strays")?;
    for list in ["wanted", "placed"] {
        snapshot.describe::<Vec<old::PlacedObstacle>>("battle::Obstacles", list)?;
    }
    Ok(Some(Upgrade { events: snapshot.field("battle::Events", "0").unwrap_or_default() }))
}

impl Upgrade {
    /// Also replaces the migration's notes on the battle's own types by one.
    pub fn finish(self, world: &mut World, migrations: &mut Vec<Migration>) {
        upgrade_units(world);
        fill_in_events(world, &self.events);
        migrations.retain(|it| !it.to_string().starts_with("`battle::"));
        migrations.push(Migration::new(
            "the battle was saved under rules 6, and its units carry on under today's",
        ));
    }
}

/// A unit, as the save has it.
struct OldUnit {
    entity: Entity,
    kind: Kind,
    activity: u8,
    timer: Timer,
    cooldown: Cooldown,
    target: Target,
}

fn upgrade_units(world: &mut World) {
    let units = Vec::from_iter(
        (world
            .query::<(Entity, &Kind, &Activity, &Timer, &Cooldown, &Target)>()
            .including_disabled()
            .iter())
        .map(|(entity, &kind, &Activity(activity), &timer, &cooldown, &target)| OldUnit {
            entity,
            kind,
            activity,
            timer,
            cooldown,
            target,
        }),
    );
    let (rules, now) = (world.resource::<Roster>().rules.clone(), now(world));
    let specs = Vec::from_iter(rules.units.values());
    for unit in units {
        // A kind that the rules lack is refused later.
        let Some(spec) = specs.get(unit.kind.index()) else { continue };
        let (conditions, movement, cycle) = (unit.conditions(), unit.movement(), unit.cycle(now));
        let activity = Activity::of(conditions, movement, cycle.phase());
        let states = (conditions, movement, Profile(0), UnitStance::new(spec.stance));
        world.exchange::<(Timer, Cooldown), _>(unit.entity, states).expect("the walk found it");
        parts::refit(world, unit.entity, spec, &rules);
        set(world, unit.entity, activity);
        set(world, unit.entity, cycle);
        set(world, unit.entity, unit.target());
    }
}

/// Writes a fragment, if the unit has the part that it belongs to.
fn set<T: Send + Sync + 'static>(world: &mut World, unit: Entity, value: T) {
    if let Ok(fragment) = world.get_mut::<T>(unit) {
        *fragment = value;
    }
}

impl OldUnit {
    fn conditions(&self) -> Conditions {
        match self.activity {
            activity::APPEARING => Conditions::APPEARING,
            activity::AIRBORNE => Conditions::AIRBORNE,
            activity::ASLEEP => Conditions::ASLEEP,
            _ => Conditions::NONE,
        }
    }

    fn movement(&self) -> Movement {
        match self.activity {
            activity::RECOVERING..=activity::CHASING if self.target.is_none() => Movement::IDLE,
            activity::RECOVERING..=activity::WAITING => Movement::ENGAGED,
            activity::CHASING => Movement::CHASING,
            activity::APPROACHING => Movement::APPROACHING,
            activity::PATROLLING => Movement::PATROLLING,
            _ => Movement::IDLE,
        }
    }

    /// `now` is the next tick to run, which would have counted the first tick off.
    fn cycle(&self, now: u32) -> AttackCycle {
        let (phase, ticks_left) = match self.activity {
            activity::RECOVERING => (Phase::RECOVERING, self.timer.0),
            activity::WINDING_UP => (Phase::WINDING_UP, self.timer.0),
            activity::AIMING => (Phase::AIMING, self.timer.0),
            _ => (Phase::COOLING, self.cooldown.0),
        };
        AttackCycle::new(0, phase, now.saturating_add(ticks_left.saturating_sub(1)))
    }

    fn target(&self) -> Target {
        let with_weapon = |entity| Target::with(entity, 0, self.target.reach, Grade::default());
        self.target.get().map_or(Target::NONE, with_weapon)
    }
}

/// The migration has left the new fields of the events empty. A unit is now where the tick left it, which is within a
/// step of where its event happened. Nothing says who launched a projectile that has ended.
fn fill_in_events(world: &World, saved: &[old::Event]) {
    let (roster, events) = (world.resource::<Roster>(), &mut world.resource_mut::<Events>().0);
    let deaths = events.iter().filter_map(|event| match *event {
        Event::Died { unit, position, .. } => Some((unit.entity, position)),
        _ => None,
    });
    let (deaths, feet) = (BTreeMap::from_iter(deaths), world.lookup::<(&Position, &Elevation)>());
    let foot = |unit: &Identity| match feet.get(unit.entity) {
        Some((position, elevation)) => position.0.extend(elevation.z),
        None => deaths.get(&unit.entity).copied().unwrap_or_default(),
    };
    for pair in events.iter_mut().zip(saved) {
        match pair {
            (Event::Spawned { unit, position } | Event::Attacked { unit, position, .. }, _) => {
                *position = foot(unit);
            }
            (Event::Hit { unit, by, weapon, position, .. }, _) => {
                *position = roster[unit.kind].body_at(foot(unit)).middle();
                *weapon = by.filter(|by| !roster[by.kind].weapons.is_empty()).map(|_| 0);
            }
            (Event::Impact { type_index, by, .. }, old::Event::Impact { kind, .. }) => {
                *type_index = number(&roster.projectiles, kind).unwrap_or(0);
                *by = Identity::new(Entity::NONE, Kind(0), Team(0));
            }
            (
                Event::Collected { unit, item_index, position, .. },
                old::Event::Collected { item, .. },
            ) => {
                *item_index = number(&roster.items, item).unwrap_or(0);
                *position = foot(unit).truncate();
            }
            _ => {}
        }
    }
}
