//! Lands the blows that units have struck at structures.

use throng_ecs::{Commands, World};
use throng_math::Vec3;
use throng_physics::{CollisionWorld, Filter};

use super::PIECES;
use super::impact::{is_rubble, strain, strike};
use crate::state::{Blows, Roster, UnitLookup};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let blows = &mut world.resource_mut::<Blows>().on_structures;
    if blows.is_empty() {
        return;
    }
    let roster = world.resource::<Roster>();
    let (units, mut shapes) = (UnitLookup::new(world, &roster), None);
    for blow in blows.drain(..) {
        let Some(impact) = &roster.payload(blow.by, blow.source, None).0.impact else { continue };
        let Some(target) = units.victim(blow.victim) else { continue };
        let centre = target.body.middle();
        // A weapon that grinds clears the rubble in its way first.
        if impact.grind > 0.0
            && let Some((_, attacker)) = units.find(blow.by.entity)
            && let shapes = shapes.get_or_insert_with(|| CollisionWorld::of(world))
            && let Ok(Some(hit)) = shapes.trace(attacker.eye(), centre, &Filter::objects([PIECES]))
            && is_rubble(world, hit.entity)
        {
            strike(world, impact, hit.entity, hit.shape, direction(blow.direction));
        } else {
            strain(&mut world.resource_mut(), impact, centre, direction(blow.direction));
        }
    }
}

/// A blow throws pieces level, away from the attacker.
fn direction(of_blow: Vec3) -> Vec3 {
    of_blow.with_z(0.0).normalize_or(Vec3::X)
}
