//! The heap over a battle without end.

use throng_battle::{Battle, Scenario, Simd};
use throng_benches::Targets;
use throng_tests::run;

use crate::{HEAP, resident};

/// About so many units are alive in `waves.toml`.
const LIVING: f64 = 10_000.0;
const STRETCHES: usize = 10;
const TICKS_IN_A_STRETCH: u64 = 10_000;

pub fn judge(targets: &mut Targets) {
    let scenario = Scenario::parse(include_str!("waves.toml"), "waves.toml").expect("valid");
    let mut battle = Battle::new(&scenario, Simd::detect()).expect("the scenario is valid");

    println!(
        "\nEndless waves. The living and the heap are means over the ticks since the last row"
    );
    let heads = ["tick", "living", "spawned", "killed", "heap, kB", "resident, kB"];
    println!("{}", heads.map(|head| format!("{head:>13}")).concat());
    let heaps = [(); STRETCHES].map(|()| stretch(&mut battle));
    // The first stretch fills the field.
    let highest = heaps[2..].iter().copied().max_by(f64::total_cmp).unwrap_or(f64::NAN);
    targets.at_most("heap, in the highest later row / in the second", highest / heaps[1], 1.05);
}

/// Runs a stretch, checks that it renews the crowd many times, and gives its mean heap in bytes.
fn stretch(battle: &mut Battle) -> f64 {
    let kills = |battle: &Battle| battle.tallies().iter().map(|tally| tally.kills).sum::<u64>();
    let before = [battle.spawned(), kills(battle)];
    let mut sums = [0; 2];
    for _ in 0..TICKS_IN_A_STRETCH {
        run(battle, 1);
        sums = [sums[0] + battle.alive(), sums[1] + HEAP.allocated() as u64];
    }
    let [living, heap] = sums.map(|sum| sum as f64 / TICKS_IN_A_STRETCH as f64);
    let [spawned, killed] =
        [battle.spawned() - before[0], kills(battle) - before[1]].map(|count| count as f64);

    let (tick, resident) = (battle.runner().tick() as f64, resident("VmRSS").unwrap_or(f64::NAN));
    let row = [tick, living, spawned, killed, heap / 1e3, resident / 1e3];
    println!("{}", row.map(|value| format!("{value:>13.0}")).concat());
    assert!((living / LIVING - 1.0).abs() <= 0.15, "about {LIVING} units should be alive");
    assert!(spawned >= 10.0 * living && killed >= 5.0 * living, "too few come and fall");
    heap
}
