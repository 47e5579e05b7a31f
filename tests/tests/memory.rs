//! One tick in which every attacker reaches every victim must not take memory by their product.

mod field;

use field::{army, on_open_ground};
use peak_alloc::PeakAlloc;
use throng_battle::Event;
use throng_tests::on_threads;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SIDE: u32 = 1500;
const HEALTH: f32 = 1e6;

/// It is the only test here, as it measures the heap of the whole process.
#[test]
fn splash_and_piercing_shots_hit_each_victim_once_for_each_attacker_in_little_memory() {
    let lasting =
        "slow = { factor = 0.9, seconds = 9 }, over_time = { seconds = 9 }, knockback = 1e-6";
    // The weapon, how many victims each attack has, and the ticks that it takes.
    for (weapon, victims, ticks) in [
        (format!("damage = {{ normal = 1, radius = 200, {lasting} }}"), SIDE, 5),
        ("damage = { normal = 1, radius = 200, beam = 200 }".to_owned(), SIDE, 5),
        ("damage = 1, projectile = 'bolt'".to_owned(), 400, 12),
    ] {
        let text = format!(
            "[units.mage]\nradius = 0.1\nattack = {{ range = 200, cooldown = 99, {weapon} }}
            [units.ox]\nradius = 0.1\nhealth = {HEALTH}
            [projectiles.bolt]\nflight = 'curved'\nspeed = 1\nradius = 50\npenetration = 399\n{}{}",
            army("mage", 0, SIDE, [5.0, 10.0, 15.0, 20.0], ""),
            army("ox", 1, SIDE, [30.0, 10.0, 40.0, 20.0], ""),
        );
        let mut battle = on_open_ground(50, &text);
        let (at_start, mut announced) = (HEAP.current_usage(), 0.0);
        HEAP.reset_peak_usage();
        on_threads(2, || {
            for _ in 0..ticks {
                battle.step(&mut ());
                for event in battle.events().all() {
                    if let Event::Hit { damage, .. } = event {
                        announced += f64::from(*damage);
                    }
                }
            }
        });
        let (mut lost, mebibytes) = (0.0, (HEAP.peak_usage() - at_start) >> 20);
        battle.for_each_unit(|it| {
            lost += if it.kind == "ox" { f64::from(HEALTH - it.health) } else { 0.0 }
        });
        assert_eq!((lost, announced), (f64::from(SIDE * victims), lost), "{weapon}");
        assert!(mebibytes < 64, "{mebibytes} MiB for {weapon}");
    }
}
