//! A small game whose state depends on every order, and on when and in what order it came.

use throng_ecs::{Encode, Processor, Resource, World};
use throng_sim::{Order, Orders, Player, Runner, Stage};

pub const RULES: u32 = 7;

#[derive(Encode, Resource)]
#[channel(sim, name = "Pot")]
pub struct Pot(pub u64);

#[derive(Encode)]
pub struct Stir(pub u64);

impl Order for Stir {
    const NAME: &'static str = "stir";
}

pub fn game() -> Runner {
    game_with(31)
}

/// Another factor makes other rules.
pub fn game_with(factor: u64) -> Runner {
    let mut world = World::new();
    world.insert_resource(Pot(1));
    let mut runner = Runner::new(world, 15);
    let stir = Processor::new("stir", move |world, _| {
        let mut pot = world.resource_mut::<Pot>();
        pot.0 = pot.0.wrapping_mul(factor);
        for (player, Stir(amount)) in world.resource::<Orders>().read() {
            pot.0 = pot.0.rotate_left(u32::from(player.0) + 1).wrapping_add(amount);
        }
    });
    runner.schedule_mut().push(Stage::Move, stir).unwrap();
    runner
}

/// What the players say in a tick.
pub fn orders(tick: u64) -> Vec<(Player, Vec<u8>)> {
    let players: &[u8] = [&[1, 0, 1][..], &[], &[2], &[], &[]][tick as usize % 5];
    (tick..).zip(players).map(|(amount, &player)| (Player(player), Stir(amount).seal())).collect()
}

pub fn submit(runner: &mut Runner) {
    let tick = runner.tick();
    for (player, sealed) in orders(tick) {
        runner.submit_sealed(tick, player, sealed).unwrap();
    }
}
