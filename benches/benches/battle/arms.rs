//! `combined-arms` on one thread beside the floor: on the march, and with its projectiles in the air.

use throng_battle::{Battle, Event, Simd};
use throng_benches::{Targets, floor};
use throng_math::Vec3;
use throng_tests::{built_in, on_threads, run};

use crate::bout::{Bout, MEASURED, WARM_UP};

/// The floor is taken between runs of this many ticks. It is also longer than an archer's cycle, so
/// a mean over it is that of whole volleys.
const STRETCH: u64 = 60;
/// The hosts are under fire with one projectile in flight for this many units.
const UNITS_PER_PROJECTILE: u32 = 50;
/// Or with this many in all: only those near the front can shoot, and large hosts meet on a narrow one.
const ENOUGH_AT_ANY_SIZE: u32 = 250;
/// The map grows with the count, and the hosts meet later; but never as late as this.
const LAST_TICK: u64 = 30_000;

/// Means over the measured ticks.
#[derive(Default)]
struct Phase {
    bout: Bout,
    floor: f64,
    in_flight: f64,
    impacts: f64,
    hits: f64,
}

pub fn judge(units: u32, targets: &mut Targets) {
    println!("\n`combined-arms`, {units} units, one thread, {MEASURED} ticks at a time");
    let mut battle = built_in("combined-arms", units, Simd::detect());
    on_threads(2, || run(&mut battle, WARM_UP));
    let march = on_threads(1, || measure("On the march", &mut battle, units));
    let enough = f64::from((units / UNITS_PER_PROJECTILE).min(ENOUGH_AT_ANY_SIZE));
    on_threads(2, || run_until_under_fire(&mut battle, enough));
    let fire = on_threads(1, || measure("Under fire", &mut battle, units));
    assert!(fire.in_flight >= enough / 2.0, "the fire has died down");
    assert!(fire.impacts >= 1.0 && fire.hits >= 1.0, "the projectiles hit nothing");
    for (name, phase) in [("on the march", march), ("under fire", fire)] {
        let ratio = phase.bout.per_unit() / phase.floor;
        targets.at_most(&format!("`combined-arms` {name} / floor"), ratio, 3.0);
    }
}

/// Runs until `enough` projectiles are in flight, and a stretch adds less than a twentieth to them.
fn run_until_under_fire(battle: &mut Battle, enough: f64) {
    let mut before = 0.0;
    loop {
        let is_on = battle.outcome().is_none() && battle.runner().tick() < LAST_TICK;
        assert!(is_on, "the battle never had {enough} projectiles in flight");
        let tick = |_| {
            run(battle, 1);
            in_flight(battle)
        };
        let mean = (0..STRETCH).map(tick).sum::<f64>() / STRETCH as f64;
        if mean >= enough && mean < 1.05 * before {
            return;
        }
        before = mean;
    }
}

fn measure(name: &str, battle: &mut Battle, units: u32) -> Phase {
    let (mut phase, first, alive) = (Phase::default(), battle.runner().tick(), battle.alive());
    let share = 1.0 / MEASURED as f64;
    for tick in 0..MEASURED {
        if tick.is_multiple_of(STRETCH) {
            phase.floor += floor(units as usize) * share * STRETCH as f64;
        }
        phase.bout.run(battle, 1);
        phase.in_flight += share * in_flight(battle);
        for event in battle.events().all() {
            match event {
                Event::Impact { .. } => phase.impacts += share,
                Event::Hit { .. } => phase.hits += share,
                _ => {}
            }
        }
    }
    let Phase { bout, floor, in_flight, impacts, hits } = &phase;
    println!("  {name}, from tick {first}, with {alive} alive and then {}", battle.alive());
    println!("    {:.1} ns per unit, and the floor {floor:.1}", bout.per_unit());
    println!(
        "    {in_flight:.0} projectiles in flight; {impacts:.1} impacts, {hits:.1} hits a tick"
    );
    phase
}

/// Embers are projectiles too, but they lie still.
fn in_flight(battle: &Battle) -> f64 {
    let mut count = 0_u32;
    battle.for_each_projectile(|projectile| count += u32::from(projectile.velocity != Vec3::ZERO));
    count.into()
}
