//! The game: two ships slide along opposite edges, and shoot at each other. It knows nothing of the network.

use throng_ecs::{Commands, Encode, Entity, Event, Events, Fragment, Processor, Resource, World};
use throng_sim::{Flush, Order, Orders, Runner, ScheduleError, Stage, Time};

pub const RATE: u32 = 60;
pub const LEFT: u8 = 1;
pub const RIGHT: u8 = 2;
pub const FIRE: u8 = 4;

const HALF_WIDTH: f32 = 4.0;
const FIELD_LENGTH: f32 = 3.0;
const SHIP_RADIUS: f32 = 1.0;
const SHIP_SPEED: f32 = 12.0;
const SHOT_SPEED: f32 = 20.0;
const RELOAD_TICKS: u32 = 6;

/// The buttons that a player holds in one tick.
#[derive(Encode)]
pub struct Buttons(pub u8);

impl Order for Buttons {
    const NAME: &'static str = "buttons";
}

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
#[repr(C)]
struct Ship {
    player: u32,
    x: f32,
    reload: u32,
}

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
#[repr(C)]
struct Shot {
    player: u32,
    x: f32,
    distance: f32,
}

/// The hits of each player.
#[derive(Default, Encode, Resource)]
#[channel(sim)]
pub struct Score(pub [u32; 2]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Event)]
#[channel(sim)]
pub enum Combat {
    Fired { player: u32 },
    Hit { player: u32 },
}

pub fn new() -> Result<Runner, ScheduleError> {
    const FLY: Stage = Stage::Named("Fly");
    const SCORE: Stage = Stage::Named("Score");

    let mut world = World::new();
    world.insert_resource(Score::default());
    world.insert_resource(Events::<Combat>::default());
    world.spawn_batch((0..2).map(|player| (Ship { player, x: 0.0, reload: 0 },)));

    let mut runner = Runner::new(world, RATE);
    let schedule = runner.schedule_mut();
    schedule.set_stages(&[FLY, SCORE])?;
    schedule.set_flush(FLY, Flush::All)?;
    schedule.push(Stage::Orders, Processor::new("steer", steer))?;
    schedule.push(FLY, Processor::new("fly", fly))?;
    schedule.push(SCORE, Processor::new("score", score))?;
    Ok(runner)
}

fn steer(world: &World, commands: &mut Commands) {
    let step = SHIP_SPEED * world.resource::<Time>().seconds_per_tick();
    let mut events = world.resource_mut::<Events<Combat>>();
    for (player, Buttons(held)) in world.resource::<Orders>().read() {
        let player = u32::from(player.0);
        for ship in world.query::<&mut Ship>().iter().filter(|ship| ship.player == player) {
            let direction = f32::from(held & RIGHT != 0) - f32::from(held & LEFT != 0);
            ship.x = (ship.x + direction * step).clamp(-HALF_WIDTH, HALF_WIDTH);
            ship.reload = ship.reload.saturating_sub(1);
            if held & FIRE != 0 && ship.reload == 0 {
                ship.reload = RELOAD_TICKS;
                commands.spawn((Shot { player, x: ship.x, distance: 0.0 },));
                events.send(Combat::Fired { player });
            }
        }
    }
}

fn fly(world: &World, commands: &mut Commands) {
    let step = SHOT_SPEED * world.resource::<Time>().seconds_per_tick();
    let mut events = world.resource_mut::<Events<Combat>>();
    for (entity, shot) in &mut world.query::<(Entity, &mut Shot)>() {
        shot.distance += step;
        if shot.distance >= FIELD_LENGTH {
            commands.despawn(entity);
            let is_hit =
                |ship: &Ship| ship.player != shot.player && (ship.x - shot.x).abs() < SHIP_RADIUS;
            if world.query::<&Ship>().iter().any(is_hit) {
                events.send(Combat::Hit { player: shot.player });
            }
        }
    }
}

fn score(world: &World, _: &mut Commands) {
    for event in world.resource::<Events<Combat>>().read() {
        if let Combat::Hit { player } = *event {
            world.resource_mut::<Score>().0[player as usize] += 1;
        }
    }
}
