//! Turns a click into an order. That is the only way into the battle, as it is in a network match.

use bevy::prelude::*;
use throng_battle::orders::{Action, Selection, UnitOrder};
use throng_battle::rules::Formation;
use throng_sim::Player;

use crate::Simulation;

pub fn send(
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut simulation: NonSendMut<Simulation>,
) -> Result {
    let (camera, eye) = *camera;
    if buttons.just_pressed(MouseButton::Left)
        && let Some(pointer) = window.cursor_position()
        && let ray = camera.viewport_to_world(eye, pointer)?
        && let Some(distance) = ray.intersect_plane(Vec3::ZERO, InfinitePlane3d::new(Vec3::Y))
    {
        let ground = ray.get_point(distance);
        let action = Action::AttackMove(throng_math::vec2(ground.x, ground.z), Formation::Block);
        let runner = simulation.battle.runner_mut();
        runner.submit(runner.tick(), Player(0), &UnitOrder::new(Selection::all(), action))?;
    }
    Ok(())
}
