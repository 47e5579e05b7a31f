//! The scripts' turn in the `Damage` stage. They see each hit before it lands, and may change its damage.
//!
//! This processor takes the place of `apply_damage`, and only in a battle whose scripts have the handler.

use throng_ecs::{Commands, Resource, World};
use throng_math::{max, min};
use throng_script::{Library, Value};

use super::Compiled;
use super::event_maps::describe_hit;
use crate::combat::apply_damage::{self, IncomingHit};
use crate::state::Roster;

const HANDLER: &str = "on_hitting";

/// The damage of the hit that the handlers are being called for. It is `None` at all other times.
#[derive(Debug, Default, Resource)]
#[channel(derived, name = "battle::DamageUnderReview")]
pub(super) struct DamageUnderReview(Option<f32>);

pub(super) fn add_to(library: &mut Library) {
    library.handler(HANDLER, 1).function("set_damage", 1, |world, _, call| {
        match &mut world.resource_mut::<DamageUnderReview>().0 {
            Some(damage) => *damage = bounded(call.number(0)? as f32),
            None => return Err(format!("`set_damage` can be used only within `{HANDLER}`")),
        }
        Ok(Value::Nothing)
    });
}

pub(crate) fn is_needed(world: &World) -> bool {
    world.resource::<Compiled>().scripts.handles(HANDLER)
}

pub(crate) fn run(world: &World, commands: &mut Commands) {
    let compiled = world.resource::<Compiled>();
    let mut turn = compiled.scripts.turn(world, commands);
    let mut review = |hit: &mut IncomingHit| {
        world.resource_mut::<DamageUnderReview>().0 = Some(bounded(hit.amount));
        let damage = || world.resource::<DamageUnderReview>().0.unwrap_or_default();
        // Each script sees the damage as those before it have left it.
        turn.call_with(HANDLER, || [describe_hit(hit, damage(), &world.resource::<Roster>())]);
        hit.amount = damage();
    };
    apply_damage::run_with(world, Some(&mut review));
    world.resource_mut::<DamageUnderReview>().0 = None;
}

/// A hit cannot heal, and a script cannot work with infinity.
fn bounded(damage: f32) -> f32 {
    min(max(0.0, damage), f32::MAX)
}
