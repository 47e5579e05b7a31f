//! Units with no target follow their army's route, and make camp at its end.

use throng_ecs::{Commands, World};
use throng_math::{Vec2, max};

use super::find_targets::Target;
use super::move_units::{Heading, Stride};
use super::refresh_routes::Routes;
use super::track_progress::Progress;
use crate::rules::Rules;
use crate::terrain::Terrain;
use crate::unit::{Army, Position};

/// The seconds in which a camp aims to centre itself. It is measured once a second, so a shorter
/// time would overshoot.
const CENTRING_SECONDS: f32 = 2.0;
/// A camper whose pace the crowd has cut to this stops closing in.
const SNUG: f32 = 0.8;

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (rules, terrain) = (world.resource::<Rules>(), world.resource::<Terrain>());
    let (routes, progress) = (world.resource::<Routes>(), world.resource::<Progress>());
    let steer = |position: Vec2, army: Army, pace: f32| {
        let (route, kind) = (routes.of(army)?, &rules[rules[army].kind]);
        if progress.has_stalled(army) && route.is_in_camp(&terrain, position) {
            return None;
        }
        let Some((to_centre, radius)) = route.across_camp(&terrain, position) else {
            let leg = route.next_leg(&terrain, position, kind.radius)?;
            return Some(toward(leg.end - position, kind.stride));
        };
        let flow = progress.camp_flow(army).at(to_centre / radius) * radius;
        let flow = toward(flow, kind.stride * rules.rate as f32 * CENTRING_SECONDS);
        // Those with room, and with speed to spare, also close in.
        let room = max(0.0, (pace - SNUG) / (1.0 - SNUG));
        Some(flow + toward(to_centre, kind.stride) * (room * (1.0 - flow.length())))
    };
    world.query::<(&Position, &Army, &Target, &Stride, &mut Heading)>().par_for_each(|chunk| {
        for (position, &army, target, stride, heading) in chunk {
            if target.is_none() {
                *heading =
                    steer(position.0, army, 1.0 - stride.restraint).map_or(Heading::STAND, Heading);
            }
        }
    });
}

/// The direction of `offset`, shortened if `offset` is shorter than `stride`.
#[inline]
fn toward(offset: Vec2, stride: f32) -> Vec2 {
    offset / max(offset.length(), max(stride, f32::MIN_POSITIVE))
}
