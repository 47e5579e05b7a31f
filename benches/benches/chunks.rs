//! Iteration by chunk size and fragment count, and the memory that an entity costs.
//!
//! `cargo bench -p throng-benches --bench chunks [-- ENTITIES]`. The status is 1 if the memory
//! target is missed.

use std::alloc::System;
use std::hint::black_box;
use std::process::ExitCode;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use throng_benches::{Targets, median, time};
use throng_ecs::World;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const CHUNK_ROWS: [usize; 6] = [16, 128, 1024, 4096, 8192, 65_536];

#[derive(Clone, Copy)]
struct Part<const N: usize>([f32; 4]);

/// For worlds of these fragments, prints the cost of adding them all to fragment 0.
macro_rules! sweep {
    ($entities:expr; $($name:ident $number:literal)*) => {{
        let worlds = CHUNK_ROWS.map(|rows| {
            let mut world = World::with_chunk_rows(rows);
            world.spawn_batch((0..$entities).map(|_| (Part::<0>([0.0; 4]), $(Part::<$number>([1.0; 4]),)*)));
            world
        });
        let pass = |world: &World| {
            world.query::<(&mut Part<0>, $(&Part<$number>,)*)>().iter().for_each(|(sum, $($name,)*)| {
                sum.0 = std::array::from_fn(|lane| 1.0 - sum.0[lane] $(+ $name.0[lane])*);
            });
        };
        // The sizes take turns, so that a slow spell of the machine hits all alike.
        let rounds = [(); 15].map(|()| worlds.each_ref().map(|world| {
            pass(world);
            time(|| pass(black_box(world)))
        }));
        print!("  {:<9}", 1 + <[usize]>::len(&[$($number),*]));
        for size in 0..CHUNK_ROWS.len() {
            print!("{:>8.2}", median(rounds.map(|round| round[size])) / $entities as f64);
        }
        println!();
    }};
}

fn main() -> ExitCode {
    let entities: usize = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(1_000_000);
    println!(
        "Nanoseconds per entity over {entities}, by fragments of 16 bytes and rows in a chunk"
    );
    println!("  fragments{}", CHUNK_ROWS.map(|rows| format!("{rows:>8}")).concat());
    sweep!(entities;);
    sweep!(entities; a 1);
    sweep!(entities; a 1 b 2 c 3);
    sweep!(entities; a 1 b 2 c 3 d 4 e 5 f 6 g 7);
    println!();
    memory(entities).status()
}

fn memory(entities: usize) -> Targets {
    let unit = || (Part::<0>([0.0; 4]), Part::<1>([0.0; 4]));
    let (mut targets, fragments) = (Targets::default(), size_of_val(&unit()) as f64);
    let per_entity = |since: f64| (bytes_in_use() - since) / entities as f64;
    let overhead = |since: f64| per_entity(since) - fragments;

    let (start, mut world) = (bytes_in_use(), World::new());
    (0..entities).for_each(|_| _ = world.spawn(unit()));
    targets.at_most("bytes beyond its fragments, spawned singly", overhead(start), 24.0);

    let (start, mut world) = (bytes_in_use(), World::new());
    let batch = world.spawn_batch((0..entities).map(|_| unit()));
    targets.at_most("bytes beyond its fragments, spawned in a batch", overhead(start), 24.0);

    let start = bytes_in_use();
    batch.for_each(|entity| world.set_flag::<Part<2>>(entity, true).expect("it is alive"));
    // To the nearest hundredth, as the flag's type has a fixed cost too.
    targets.at_most("bits for a flag", (800.0 * per_entity(start)).round() / 100.0, 1.0);
    targets
}

fn bytes_in_use() -> f64 {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}
