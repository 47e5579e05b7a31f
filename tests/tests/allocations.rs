//! A steady tick takes its scratch memory from arenas, so it seldom calls the allocator, however many units there are.

use throng_battle::Simd;
use throng_tests::{built_in, on_threads, run};

/// The calls of the allocator in the median tick of a fight.
fn calls_in_a_tick(name: &str, units: u32) -> u64 {
    // The counter sees one thread.
    on_threads(1, || {
        let mut battle = built_in(name, units, Simd::detect());
        while battle.deaths() == 0 {
            run(&mut battle, 10);
        }
        let calls = |_| allocation_counter::measure(|| run(&mut battle, 1)).count_total;
        let mut calls = Vec::from_iter((0..61).map(calls));
        calls.sort();
        calls[30]
    })
}

#[test]
fn ten_times_the_units_call_the_allocator_hardly_more_often() {
    for name in ["clash", "combined-arms"] {
        let [small, large] = [2_000, 20_000].map(|units| calls_in_a_tick(name, units));
        println!("{name}: {small}, {large}");
        assert!(small <= 60 && large <= small + 30, "{name}: {small} and then {large}");
    }
}
