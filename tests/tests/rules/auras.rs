//! Auras, which give an effect to the units near their bearer.

use throng_math::{Vec2, vec2};

use crate::arena::{Arena, CENTRE, role, toward};

fn captain(aura: &str) -> String {
    format!(
        "alliances = [[0, 2]]\neffects.cure.heal = 4
        effects.pride = {{ stacks = 5, changes = [{{ key = 'health', add = 50 }}] }}
        effects.memory = {{ extends = 'pride', seconds = 5 }}
        [units.captain]\nauras = [{{ radius = 10, {aura} }}]"
    )
}

#[test]
fn an_aura_reaches_its_recipients_whose_edges_are_within_its_radius() {
    let roles = [
        role("captain", 0, CENTRE),
        role("dummy", 0, CENTRE + toward(40.0) * 10.3),
        role("dummy", 0, CENTRE + toward(130.0) * 10.5),
        role("porter", 2, CENTRE + toward(220.0) * 5.0),
        role("dummy", 1, CENTRE + toward(310.0) * 5.0),
    ];
    for (keys, expected) in [
        ("on = 'allies'", [1, 1, 0, 1, 0]),
        ("on = 'enemies'", [0, 0, 0, 0, 1]),
        ("on = 'all'", [1, 1, 0, 1, 1]),
        ("on = 'all', only = ['dummy']", [0, 1, 0, 0, 1]),
    ] {
        let mut arena = Arena::new(&captain(&format!("effect = 'pride', {keys}")), &roles);
        arena.run(11);
        assert_eq!([0, 1, 2, 3, 4].map(|role| arena.stacks(role, "pride")), expected, "{keys}");
    }
}

#[test]
fn an_aura_has_no_gaps_does_not_stack_and_ends_after_its_seconds() {
    let roles =
        [role("porter", 0, CENTRE), ("captain", 0, 104.0, 100.0), ("captain", 0, 96.0, 100.0)];
    for (effect, ticks) in [("pride", 11), ("memory", 50)] {
        let mut arena = Arena::new(&captain(&format!("effect = '{effect}'")), &roles);
        arena.until(|it| it.unit(0).full_health > 100.0);
        assert!((0..70).all(|_| arena.run(1).unit(0).full_health == 150.0));
        // It was renewed in the last tick.
        let renewed = arena.tick() - 1;
        let ended = arena.put(0, vec2(9.0, 9.0)).until(|it| it.unit(0).full_health == 100.0);
        assert_eq!(ended - renewed, ticks, "{effect}");
    }
}

#[test]
fn a_healing_aura_heals_once_a_second_however_many_bear_it() {
    let roles =
        [role("porter", 0, CENTRE), ("captain", 0, 104.0, 100.0), ("captain", 0, 96.0, 100.0)];
    let mut arena = Arena::new(&captain("effect = 'cure'"), &roles);
    let before = arena.strike(0, Vec2::X, "normal = 90").run(1).lost(0);
    assert_eq!(before - arena.run(100).lost(0), 40.0);
}
