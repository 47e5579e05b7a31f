//! Friendly armies that must get past each other, or through a door, in a real battle.

mod field;

use field::{among_walls, army, on_open_ground, positions};
use throng_battle::Battle;
use throng_math::Vec2;
use throng_tests::{Survey, run};

/// Runs until 99% are `through`, which is asked about a unit's army, 0 or 1, and its position.
/// That must take no more than `seconds`, and on the way few may be crushed.
fn assert_through(mut battle: Battle, seconds: u32, through: impl Fn(usize, Vec2) -> bool) {
    for _ in 0..seconds {
        run(&mut battle, 15);
        let (places, survey) = (positions(&battle), Survey::of(&battle));
        assert!(survey.in_walls == 0 && survey.uncrushed >= 0.97, "{survey:?}");
        let count =
            (0..places.len()).filter(|&id| through(2 * id / places.len(), places[id])).count();
        if 100 * count >= 99 * places.len() {
            return;
        }
    }
    panic!("they are not through after {seconds} s");
}

/// Two armies on the line y = 80, each bound for the ground behind the other.
fn head_on(count: u32, depth: f32, width: f32) -> String {
    let (low, high) = (80.0 - 0.5 * width, 80.0 + 0.5 * width);
    army("porter", 0, count, [60.0 - depth, low, 60.0, high], "[140, 80]")
        + &army("porter", 0, count, [100.0, low, 100.0 + depth, high], "[20, 80]")
}

fn have_swapped(army: usize, at: Vec2) -> bool {
    if army == 0 { at.x > 100.0 } else { at.x < 60.0 }
}

#[test]
fn two_units_exactly_head_on_pass_with_no_touch_and_little_delay() {
    let mut battle = on_open_ground(160, &head_on(1, 0.0, 0.0));
    // Alone, each would walk these 40 m in 202 ticks.
    for _ in 0..215 {
        run(&mut battle, 1);
        assert_eq!(Survey::of(&battle).worst_overlap, 0.0);
    }
    assert!(positions(&battle).into_iter().enumerate().all(|(army, at)| have_swapped(army, at)));
}

/// Unhindered, the rear rank would take 20 s.
#[test]
fn two_crowds_head_on_pass() {
    assert_through(on_open_ground(160, &head_on(500, 20.0, 20.0)), 40, have_swapped);
}

/// Unhindered, the rear rank would take 32 s.
#[test]
fn two_columns_head_on_pass() {
    assert_through(on_open_ground(160, &head_on(500, 55.0, 8.0)), 50, have_swapped);
}

/// Unhindered, the rear rank would take 20 s.
#[test]
fn two_crowds_at_right_angles_get_through() {
    let east = army("porter", 0, 500, [40.0, 70.0, 60.0, 90.0], "[140, 80]");
    let north = army("porter", 0, 500, [70.0, 40.0, 90.0, 60.0], "[80, 140]");
    assert_through(on_open_ground(160, &(east + &north)), 60, |army, at| at[army] > 100.0);
}

#[test]
fn two_crowds_pass_in_a_corridor_or_a_gate() {
    for (length, width, count, seconds) in [(30, 4, 200, 100), (2, 4, 200, 100), (2, 2, 100, 100)] {
        let is_wall = |x: u32, y: u32| {
            (2 * x + 1).abs_diff(160) < length && (2 * y + 1).abs_diff(160) > width
        };
        assert_through(
            among_walls(160, is_wall, &head_on(count, 20.0, 20.0)),
            seconds,
            have_swapped,
        );
    }
}

#[test]
fn a_deep_crowd_passes_a_two_metre_door_at_five_and_a_half_a_second() {
    let porters = army("porter", 0, 1200, [15.0, 25.0, 49.0, 65.0], "[95, 95]");
    let mut battle = among_walls(60, |x, y| x == 25 && y != 25, &format!("cell = 2\n{porters}"));
    let counts = [(); 11].map(|()| {
        run(&mut battle, 150);
        assert!(Survey::of(&battle).is_orderly(), "{:?}", Survey::of(&battle));
        positions(&battle).iter().filter(|at| at.x > 52.0).count()
    });
    // An arch would show as ten slow seconds.
    assert!(counts.windows(2).all(|pair| pair[1] - pair[0] >= 50), "{counts:?}");
    assert!(counts[10] - counts[0] >= 550, "{counts:?}");
}

#[test]
fn a_door_is_no_slower_for_a_crowd_that_turns_as_it_comes_out() {
    for goal in ["[58, 115]", "[58, 5]"] {
        let porters = army("porter", 0, 700, [20.0, 15.0, 49.0, 45.0], goal);
        let mut battle =
            among_walls(60, |x, y| x == 25 && y != 25, &format!("cell = 2\n{porters}"));
        let [before, after] = [300, 900].map(|ticks| {
            run(&mut battle, ticks);
            positions(&battle).iter().filter(|at| at.x > 52.0).count()
        });
        assert!(after - before >= 330, "{} in a minute", after - before);
    }
}
