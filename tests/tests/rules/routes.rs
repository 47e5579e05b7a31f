//! Routes as units follow them.

use throng_battle::rules::Area;
use throng_battle::{Event, Obstacles};
use throng_math::{Vec2, vec2};

use crate::arena::{Arena, assert_near};
use crate::movement::{go, picture};

const FROM: Vec2 = vec2(20.0, 20.0);
const TO: Vec2 = vec2(80.0, 20.0);

/// A wall at x = 50, with gaps of these starts and widths.
fn wall(gaps: &[(u32, u32)]) -> String {
    let gap = |(y, width): &(u32, u32)| {
        format!("[[obstacles]]\narea = [50, {y}, 51, {}]\ncost = 1\n", y + width)
    };
    "[[obstacles]]\narea = [50, 0, 51, 200]\n".to_owned()
        + &gaps.iter().map(gap).collect::<String>()
}

/// Walks until it says that it has arrived, and returns the y at which it passed x = 50.5, if it did.
fn crossing(arena: &mut Arena) -> Option<f32> {
    let mut crossed = None;
    while !arena.events.iter().any(|(_, event)| matches!(event, Event::Arrived { .. })) {
        let at = arena.run(1).at(0);
        assert!(!arena.battle.is_solid(at) && arena.tick() < 3000, "at {at}");
        crossed = crossed.or((at.x > 50.5).then_some(at.y));
    }
    crossed
}

fn walker(map: &str, text: &str, unit: &str) -> Arena {
    let mut arena = Arena::on(map, text, &[(unit, 0, FROM.x, FROM.y)]);
    arena.tell(0, go(TO));
    arena
}

#[test]
fn a_unit_wider_than_a_gap_takes_another_way_or_goes_as_near_as_it_can() {
    for (radius, expected) in [(0.4, Some(20.0)), (1.4, Some(42.0)), (3.0, Some(74.0)), (8.0, None)]
    {
        let text =
            format!("[units.walker]\nradius = {radius}\n{}", wall(&[(19, 2), (40, 4), (70, 8)]));
        let mut arena = walker("size = [100, 100]", &text, "walker");
        let crossed = crossing(&mut arena);
        assert!(crossed.is_some() == expected.is_some(), "{radius}: {crossed:?}");
        assert_near(crossed.unwrap_or(0.0), expected.unwrap_or(0.0), 1.5);
        assert_near(arena.run(50).at(0).x, if crossed.is_some() { 80.0 } else { 42.0 }, 1.5);
    }
}

#[test]
fn nobody_is_routed_between_two_walls_that_touch_at_a_corner() {
    let text = "[[obstacles]]\narea = [50, 0, 51, 20]\n[[obstacles]]\narea = [51, 20, 52, 70]\n[units.mite]\nradius = 0.05";
    let mut arena = walker("size = [100, 100]", text, "mite");
    // Round the far end is 117 m.
    assert_near(0.3 * arena.until(|it| it.at(0).distance(TO) < 0.5) as f32, 117.5, 4.0);
}

#[test]
fn a_march_is_rerouted_when_a_gate_shuts_and_a_sealed_goal_is_reached_when_it_opens() {
    let shuts = wall(&[(70, 4)]) + "[[obstacles]]\narea = [50, 18, 51, 22]\ncost = 1\nuntil = 8";
    let mut arena = walker("size = [100, 100]", &shuts, "porter");
    assert_near(crossing(&mut arena).unwrap(), 71.0, 1.0);

    let mut arena = walker("size = [100, 100]", &wall(&[]), "porter");
    assert_eq!(crossing(&mut arena), None);
    assert_near(arena.run(100).at(0).distance(vec2(49.6, 20.0)), 0.0, 1.0);
    let gate = arena
        .battle
        .runner()
        .world()
        .resource_mut::<Obstacles>()
        .add(Area::new(50.0, 60.0, 51.0, 64.0), 1);
    arena.until(|it| it.at(0).distance(TO) < 0.5);
    assert!(arena.battle.runner().world().resource_mut::<Obstacles>().remove(gate));
    assert!(arena.run(1).battle.is_solid(vec2(50.5, 62.0)));
}

#[test]
fn a_unit_under_a_new_wall_is_put_beside_it() {
    let mut arena = Arena::new(
        "[[obstacles]]\narea = [10, 10, 22, 30]\nfrom = 1",
        &[("porter", 0, 20.0, 20.0)],
    );
    assert_eq!(arena.run(10).at(0), FROM);
    assert_near(arena.run(1).at(0).distance(vec2(22.4, 20.4)), 0.0, 0.81);
}

#[test]
fn a_unit_that_is_pushed_off_its_route_takes_the_best_from_there() {
    let text = "[units.leaf]\nmax_knockback = 100\n".to_owned() + &wall(&[(18, 4), (80, 4)]);
    let mut arena = walker("size = [100, 100]", &text, "leaf");
    arena.run(70).strike(0, Vec2::Y, "knockback = 70");
    assert_near(crossing(&mut arena).unwrap(), 81.0, 1.0);
}

#[test]
fn a_route_goes_round_dear_ground_of_a_png_and_through_cheap() {
    for (grey, is_direct) in [(253, true), (230, false), (0, false)] {
        let file = picture(|x, y| if (48..53).contains(&x) && y < 60 { grey } else { 255 });
        let crossed =
            crossing(&mut walker(&format!("file = '{}'", file.path().display()), "", "porter"))
                .unwrap();
        assert!(if is_direct { crossed < 22.0 } else { crossed >= 59.5 }, "{grey}: {crossed}");
    }
}

#[test]
fn a_small_budget_makes_a_route_later_and_no_worse() {
    let ticks = ["", "route_budget = 300\n"].map(|budget| {
        let mut arena =
            walker("size = [100, 100]", &(budget.to_owned() + &wall(&[(90, 4)])), "porter");
        arena.until(|it| it.at(0).distance(TO) < 0.5)
    });
    assert!(ticks[0] < ticks[1] && ticks[1] < 2 * ticks[0], "{ticks:?}");
}
