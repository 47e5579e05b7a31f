//! Gives units other types, in place.

use throng_ecs::{Commands, Entity, World};

use crate::map::Ground;
use crate::state::{
    Carried, EffectsEnd, Elevation, Health, Identity, Kind, Movement, Position, Profile, Resting,
    Roster, Spawns, SquadMember, Squads, Statistics, add, custom_fragments, parts,
};

/// A new type needs other fragments, so the change waits for the flush.
pub(crate) fn run(world: &World, commands: &mut Commands) {
    let changes = std::mem::take(&mut world.resource_mut::<Spawns>().type_changes);
    if changes.is_empty() {
        return;
    }
    commands.run(move |world| {
        let rules = world.resource::<Roster>().rules.clone();
        let specs = Vec::from_iter(rules.units.values());
        for (unit, kind) in changes {
            if let Some(old) =
                specs.get(kind.index()).and_then(|_| change_numbers(world, unit, kind))
            {
                parts::refit(world, unit, specs[kind.index()], &rules);
                custom_fragments::exchange(world, unit, specs[old.index()], specs[kind.index()]);
                // What was too far to disturb the old type may not be for the new.
                _ = (world.remove::<Resting>(unit), world.remove::<Carried>(unit));
            }
        }
    });
}

/// The part of a change that adds and removes no fragment. Returns the old type, unless there is nothing to change.
fn change_numbers(world: &World, unit: Entity, new: Kind) -> Option<Kind> {
    let Identity { kind: old, team, .. } = Identity::of(world, unit).filter(|it| it.kind != new)?;
    let (roster, mut squads) = (world.resource::<Roster>(), world.resource_mut::<Squads>());
    let mut units = world.lookup::<(
        (&mut Kind, &mut Profile, &mut Health, &mut SquadMember, &mut Movement),
        (&Position, &mut Elevation),
        Option<&mut EffectsEnd>,
    )>();
    let ((kind, profile, health, member, movement), (position, elevation), effects) =
        units.get_mut(unit)?;
    let share = health.0 / roster.of(old, team, *profile).spec.health;
    (*kind, *profile, *movement) = (new, Profile(0), Movement::IDLE);
    health.0 = share * roster.of(new, team, *profile).spec.health;
    if !elevation.is_airborne() {
        let floor = world.resource::<Ground>().height_at(position.0);
        *elevation = Elevation::resting(floor + roster[new].spec.altitude.unwrap_or(0.0));
    }
    // `apply_effects` then finds the profile that its effects make of the new type.
    effects.into_iter().for_each(|end| end.0 = 0);
    let tasks = squads.tasks(*member).to_vec();
    let regiment = squads.regiment(*member);
    *member = squads.find_or_add(team, new, regiment, &tasks);

    let mut statistics = world.resource_mut::<Statistics>();
    let spawned = &mut statistics.of(team, old).spawned;
    *spawned = spawned.saturating_sub(1);
    add(&mut statistics.of(team, new).spawned, 1);
    Some(roster[old].kind)
}
