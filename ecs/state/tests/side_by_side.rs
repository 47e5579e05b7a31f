//! Processors that run side by side give the hashes of list order, on any number of threads.

use throng_ecs::{
    Commands, Encode, Entity, Fragment, Observer, Processor, Resource, Subsystem, Tag, World,
};
use throng_state::{Hasher, StateHash};

macro_rules! numbers {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, Fragment)]
        #[channel(sim)]
        struct $name(u32);
    )*};
}
numbers!(Food Water Age);

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
struct Thirsty;

/// A digest that depends on the order of what is added to it.
#[derive(Encode, Resource)]
#[channel(sim)]
struct Journal(u64);

fn note(world: &World, value: u64) {
    let mut journal = world.resource_mut::<Journal>();
    journal.0 = journal.0.wrapping_mul(31).wrapping_add(value);
}

type Work = fn(&World, &mut Commands);
type Declare = fn(Processor) -> Processor;

/// Most pairs of these give another result in the other order.
const PROCESSORS: [(Work, Declare); 7] = [
    (
        |world, commands| {
            world.query::<(Entity, &mut Food)>().par_emit(commands, |chunk, commands| {
                for (entity, food) in chunk {
                    food.0 = (food.0 * 3 + 1) % 1009;
                    if food.0 % 97 == 0 {
                        let child =
                            commands.spawn((Food(food.0 + 1), Water(entity.index()), Age(0)));
                        commands.set_parent(child, entity);
                    }
                }
            });
        },
        |it| it.writes::<Food>(),
    ),
    (
        |world, commands| {
            for (entity, age) in &mut world.query::<(Entity, &mut Age)>() {
                age.0 += 1;
                if age.0 % 89 == 0 {
                    commands.despawn(entity);
                    commands.spawn((Age(age.0 + 1), Water(5)));
                }
            }
        },
        |it| it.writes::<Age>(),
    ),
    (
        |world, _| {
            world
                .query::<(&mut Water, &Food)>()
                .iter()
                .for_each(|(water, food)| water.0 = (water.0 + food.0) % 997)
        },
        |it| it.writes::<Water>().reads::<Food>(),
    ),
    (
        |world, _| {
            let thirsty = world.flag_mut::<Thirsty>();
            world
                .query::<(Entity, &Water)>()
                .iter()
                .for_each(|(id, water)| thirsty.set(id, water.0 < 30));
        },
        |it| it.writes::<Thirsty>().reads::<Water>(),
    ),
    (
        |world, commands| {
            for entity in &mut world.query::<Entity>().flagged::<Thirsty>() {
                note(world, entity.to_bits());
                commands.insert(entity, Food(entity.index() % 1000));
            }
        },
        |it| it.reads::<Thirsty>().writes::<Journal>(),
    ),
    (
        |world, _| note(world, world.query::<&Age>().iter().map(|age| u64::from(age.0)).sum()),
        |it| it.reads::<Age>().writes::<Journal>(),
    ),
    (
        |_, commands| {
            commands.spawn((Age(7),));
            commands.despawn_all(|world| world.query::<&Age>().without::<Water>().select());
            commands.spawn((Age(9),));
        },
        |it| it.reads::<Age>(),
    ),
];

/// The hash after each of some ticks, whose views are drawn at random. `declares` has a bit for each processor.
fn hashes(declares: u8, threads: usize) -> Vec<StateHash> {
    let (mut world, mut subsystem) = (World::with_chunk_rows(200), Subsystem::new());
    world.insert_resource(Journal(0));
    world.add_flag::<Thirsty>();
    world.spawn_batch((0..700).map(|n| (Food(n), Water(n * 7), Age(n))));
    world.on_remove::<Water>(Observer::new(|world, gone, commands| {
        gone.iter().for_each(|entity| note(world, entity.to_bits()));
        commands.spawn((Food(gone.len() as u32),));
    }));
    let add = |(at, (work, declare)): (usize, (Work, Declare))| {
        let processor = Processor::new("step", work);
        subsystem.add(if declares >> at & 1 == 1 { declare(processor) } else { processor })
    };
    let ids: Vec<_> = PROCESSORS.into_iter().enumerate().map(add).collect();
    let (mut hasher, mut random) = (Hasher::new(), 1_u64);
    let tick = |_| {
        let view = [(); 9].map(|()| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            ids[(random >> 33) as usize % ids.len()]
        });
        subsystem.run(&view, &mut world, &mut ());
        subsystem.flush(&mut world);
        hasher.hash(&world).unwrap()
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| (0..25).map(tick).collect())
}

#[test]
fn declarations_and_threads_change_no_hash() {
    let in_order = hashes(0, 1);
    for (declares, threads) in [(u8::MAX, 1), (u8::MAX, 4), (0b110_1011, 4)] {
        assert_eq!(hashes(declares, threads), in_order, "{declares:b} on {threads} threads");
    }
}
