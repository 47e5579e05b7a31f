//! A Throng battle inside a Bevy app. Bevy keeps the clock, draws the units and sends the orders.
//!
//! Click the ground to send the blue army there. F12 saves `battle.png`.

mod orders;
mod units;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use throng_battle::{Battle, InputError, Scenario, Simd};
use throng_render::Frame;
use throng_scene::{Art, Scene};

/// The map, in metres. Throng's (x, y) is Bevy's (x, z).
const FIELD: Vec2 = Vec2::new(300.0, 200.0);

/// The battle, and the scene that turns each of its ticks into a frame.
struct Simulation {
    battle: Battle,
    scene: Scene,
}

#[derive(Resource)]
struct LatestFrame(Frame);

fn main() -> Result<AppExit, InputError> {
    let scenario = Scenario::parse(include_str!("../battle.toml"), "battle.toml")?;
    let battle = Battle::new(&scenario, Simd::detect())?;
    let mut scene = Scene::new(&battle, &Art::default());
    Ok(App::new()
        .add_plugins(DefaultPlugins)
        .insert_resource(Time::<Fixed>::from_hz(scenario.rules().tick_rate.into()))
        .insert_resource(LatestFrame(scene.update(&battle)))
        .insert_non_send_resource(Simulation { battle, scene })
        .init_resource::<units::UnitVisuals>()
        .add_systems(Startup, (set_up_scene, units::follow_frame))
        // Each frame lists only the latest spawns and deaths, so no frame may be skipped.
        .add_systems(FixedUpdate, (step, units::follow_frame).chain())
        .add_systems(Update, (orders::send, units::interpolate, take_screenshot))
        .run())
}

fn step(
    mut simulation: NonSendMut<Simulation>,
    mut latest: ResMut<LatestFrame>,
    mut window: Single<&mut Window>,
) {
    let Simulation { battle, scene } = &mut *simulation;
    battle.step(&mut ());
    latest.0 = scene.update(battle);
    window.title = format!("Throng in Bevy: tick {}, {} alive", latest.0.tick(), battle.alive());
}

fn set_up_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let middle = Vec3::new(FIELD.x, 0.0, FIELD.y) / 2.0;
    let eye = Transform::from_translation(middle + Vec3::new(0.0, 170.0, 190.0));
    commands.spawn((Camera3d::default(), Tonemapping::None, eye.looking_at(middle, Vec3::Y)));
    let sun = Transform::default().looking_to(Vec3::new(0.4, -1.0, -0.6), Vec3::Y);
    commands.spawn((DirectionalLight { illuminance: 2500.0, ..default() }, sun));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, FIELD / 2.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.36, 0.46, 0.26))),
        Transform::from_translation(middle),
    ));
}

fn take_screenshot(mut commands: Commands, keys: Res<ButtonInput<KeyCode>>) {
    if keys.just_pressed(KeyCode::F12) {
        commands.spawn(Screenshot::primary_window()).observe(save_to_disk("battle.png"));
    }
}
