//! Giving memory back. This is the only test in its program, as it counts every allocation.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use throng_ecs::World;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn after_a_million_are_despawned_only_their_ids_are_kept() {
    let in_use = || ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated;
    let (start, mut world) = (in_use(), World::new());
    let batch = world.spawn_batch((0..1_000_000).map(|_| ([0_u8; 100],)));
    assert!(in_use() - start > 100_000_000);
    batch.for_each(|entity| world.despawn(entity).unwrap());
    world.shrink_to_fit();
    assert_eq!((in_use() - start) / 100_000, 160, "8 bytes for each index, and 8 for each free id");
    assert_eq!(world.spawn(()).generation(), 2);
}
