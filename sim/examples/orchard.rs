//! A game that is not the battle: two players plant trees, which grow, drop seeds and are felled.
//!
//! `cargo run -p throng-sim --example orchard` plays it by frames and then a stage at a time, and
//! shows that both end on one hash.

use std::error::Error;
use std::time::Duration;

use throng_ecs::{Commands, Encode, Entity, Fragment, Processor, Resource, World};
use throng_math::{Purpose, Random};
use throng_sim::{Order, Orders, Player, Runner, Stage, Time};

const SEED: u64 = 7;
const TICKS: u64 = 300;
const FULL_HEIGHT: f32 = 4.0;

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Height(f32);

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Owner(u8);

/// The trees that each player has felled.
#[derive(Default, Encode, Resource)]
#[channel(sim)]
struct Timber([u32; 2]);

#[derive(Encode)]
struct Plant {
    trees: u32,
}

impl Order for Plant {
    const NAME: &'static str = "plant";
}

fn plant(world: &World, commands: &mut Commands) {
    for (player, order) in world.resource::<Orders>().read::<Plant>() {
        (0..order.trees).for_each(|_| _ = commands.spawn((Height(0.0), Owner(player.0))));
    }
}

fn grow(world: &World, commands: &mut Commands) {
    const GROWTH: Purpose = Purpose::new("growth");
    let time = *world.resource::<Time>();
    world.query::<(Entity, &mut Height, &Owner)>().par_emit(commands, |chunk, commands| {
        for (tree, height, &owner) in chunk {
            let mut random = Random::new(SEED, time.tick(), tree.to_bits(), GROWTH);
            height.0 += random.between(0.0, 2.0) * time.seconds_per_tick();
            if height.0 > FULL_HEIGHT / 2.0 && random.below(20) == 0 {
                commands.spawn((Height(0.0), owner));
            }
        }
    });
}

fn fell(world: &World, commands: &mut Commands) {
    let mut timber = world.resource_mut::<Timber>();
    for (tree, height, owner) in &mut world.query::<(Entity, &Height, &Owner)>() {
        if height.0 >= FULL_HEIGHT {
            timber.0[usize::from(owner.0)] += 1;
            commands.despawn(tree);
        }
    }
}

fn new_game() -> Result<Runner, Box<dyn Error>> {
    let mut world = World::new();
    world.insert_resource(Timber::default());
    let mut runner = Runner::new(world, Time::DEFAULT_RATE);
    let schedule = runner.schedule_mut();
    schedule.push(Stage::Orders, Processor::new("plant", plant))?;
    schedule.push(Stage::Behaviour, Processor::new("grow", grow))?;
    schedule.push(Stage::Damage, Processor::new("fell", fell))?;
    runner.submit(0, Player(0), &Plant { trees: 500 })?;
    runner.submit(60, Player(1), &Plant { trees: 900 })?;
    Ok(runner)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut by_frames = new_game()?;
    while by_frames.tick() < TICKS {
        by_frames.advance(Duration::from_millis(16), &mut ())?;
    }
    let mut by_stages = new_game()?;
    while by_stages.tick() < TICKS {
        by_stages.step_stage(&mut ())?;
    }

    let [first, second] = by_frames.world().resource::<Timber>().0;
    println!("{} trees stand; the players felled {first} and {second}", by_frames.world().len());
    println!("by frames: {}\nby stages: {}", by_frames.hash()?, by_stages.hash()?);
    if by_frames.hash()? == by_stages.hash()? { Ok(()) } else { Err("the hashes differ".into()) }
}
