//! Moves units by the knockback and launches of this tick.

use throng_ecs::{Commands, World};
use throng_math::max;

use crate::map::Ground;
use crate::state::{
    Conditions, Elevation, Kind, Knockback, Knockbacks, Locomotion, Position, Profile, Roster, Team,
};

/// A unit that is knocked more than this many metres down falls, and does not slide.
const LEDGE: f32 = 1.0;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    let mut knockbacks = std::mem::take(&mut *world.resource_mut::<Knockbacks>());
    knockbacks.sum_by_unit();
    let mut units = world.lookup::<(
        (&Kind, &Team, &Profile, &Locomotion),
        &mut Position,
        &mut Elevation,
        &mut Conditions,
    )>();
    for Knockback { unit, offset, launch } in knockbacks.0 {
        // A unit with no `Locomotion` never moves.
        let Some(((&kind, &team, &profile, _), position, elevation, conditions)) =
            units.get_mut(unit)
        else {
            continue;
        };
        let (kind, from) = (roster.of(kind, team, profile), position.0);
        let to = ground.bounds().clamp(from + offset.clamp_length_max(kind.spec.max_knockback));
        if kind.gait.flies {
            position.0 = to;
            continue;
        }
        // A unit never walks over a cliff, but it can be pushed over one.
        let eye = kind.body_at(from.extend(elevation.z)).eye();
        let is_over_a_ledge = ground.height_at(to) < elevation.z - LEDGE
            && ground.is_unbuilt(from, to)
            && ground.is_visible(eye, to.extend(eye.z));
        let landing =
            is_over_a_ledge.then(|| ground.walls.nearest_free(to, kind.gait.radius)).flatten();
        position.0 = landing.unwrap_or_else(|| ground.walls.slide(from, to, kind.gait.radius));

        if launch > 0.0 || (is_over_a_ledge && !elevation.is_airborne()) {
            *elevation = Elevation::airborne(elevation.z, max(launch, elevation.climb()));
            conditions.set(Conditions::AIRBORNE, true);
            conditions.set(Conditions::ASLEEP, false);
        }
    }
}
