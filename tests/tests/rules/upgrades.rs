//! Upgrades, which change the numbers of a whole team.

use throng_battle::rules::Area;
use throng_battle::{Effects, Spawns, Team};
use throng_math::Vec2;

use crate::arena::Arena;

const HARDY: &str =
    "effects.hardy = { seconds = 1, stacks = 2, changes = [{ key = 'health', add = 50 }] }
    effects.giant.changes = [{ key = 'health', factor = 2 }]";

fn camp(teams: &str) -> Arena {
    let roles = [("porter", 0, 10.0, 10.0), ("spearman", 0, 20.0, 10.0), ("porter", 1, 90.0, 90.0)];
    Arena::new(&format!("{HARDY}\n{teams}"), &roles)
}

fn upgrade(arena: &mut Arena, only: Option<&str>) {
    let hardy = arena.battle.effect("hardy").unwrap();
    arena.battle.runner().world().resource_mut::<Effects>().upgrade(Team(0), only, hardy);
    arena.run(1);
}

fn healths(arena: &Arena) -> [f32; 3] {
    [0, 1, 2].map(|role| arena.unit(role).health)
}

#[test]
fn a_team_starts_with_the_upgrades_of_its_scenario_and_keeps_them() {
    let mut arena = camp(
        "teams = [{ team = 0, upgrades = [{ effect = 'hardy' }, { effect = 'giant', only = 'porter' }] }]",
    );
    assert_eq!(healths(&arena), [300.0, 150.0, 100.0]);
    assert_eq!(healths(arena.run(50)), [300.0, 150.0, 100.0]);
}

#[test]
fn an_upgrade_keeps_each_share_of_health_and_counts_as_often_as_it_stacks() {
    let mut arena = camp("");
    arena.strike(0, Vec2::X, "normal = 50").run(1);
    for expected in [[75.0, 150.0, 100.0], [100.0, 200.0, 100.0], [100.0, 200.0, 100.0]] {
        upgrade(&mut arena, None);
        assert_eq!(healths(&arena), expected);
    }
}

#[test]
fn an_upgrade_combines_with_a_units_own_effects_and_reaches_later_units() {
    let mut arena = camp("");
    upgrade(arena.affect(0, "giant").run(1), Some("porter"));
    assert_eq!(healths(&arena), [300.0, 100.0, 100.0]);

    let porter = arena.battle.kind("porter").unwrap();
    let area = Area::new(50.0, 50.0, 51.0, 51.0);
    arena.battle.runner().world().resource_mut::<Spawns>().units(Team(0), porter, 1, area);
    let mut recruits = Vec::new();
    arena.run(1).battle.for_each_unit(|unit| {
        recruits.extend(area.contains(unit.position).then_some([unit.health, unit.full_health]));
    });
    assert_eq!(recruits, [[150.0; 2]]);
}
