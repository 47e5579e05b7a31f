//! Fog of war, and the computer player.

use throng_battle::orders::{Action, Refusal, UnitOrder};
use throng_battle::{Battle, Outcome, Scenario, Simd, Team};
use throng_math::{Vec2, vec2};
use throng_tests::finish;

use crate::arena::Arena;
use crate::field::{army, start};
use crate::movement::go;

const GUN: &str =
    "[fog]\ncell = 2\n[units.gun]\nvision = 5\nattack = { range = 80, damage = 1, cooldown = 0.1 }";

#[test]
fn an_alliance_sees_what_is_within_the_vision_of_any_of_its_units() {
    let map = "alliances = [[0, 2]]\nfog.cell = 1.5\n[map]\nsize = [300, 140]\n[units.hawk]\nvision = 33.3\n";
    let armies = [("porter", 0), ("hawk", 2), ("hawk", 1)].map(|(unit, team)| {
        army(unit, team, 6, [0.0, 0.0, 300.0, 140.0 - 50.0 * f32::from(team)], "")
    });
    let battle = start(&(map.to_owned() + &armies.concat()));
    let mut eyes = Vec::new();
    battle.for_each_unit(|unit| {
        eyes.extend(
            (unit.team.0 != 1)
                .then_some((unit.position, if unit.kind == "hawk" { 33.7 } else { 10.4 })),
        )
    });
    let mut hidden = 0;
    for point in (0..42_000).map(|at| vec2((at % 300) as f32 + 0.3, (at / 300) as f32 + 0.6)) {
        let beyond = eyes
            .iter()
            .map(|(eye, vision)| eye.distance(point) - vision)
            .min_by(f32::total_cmp)
            .unwrap();
        let is_visible = battle.view(Team(0), |view| view.is_visible(point));
        // It errs by at most the diagonals of two cells and the rounding of the vision.
        assert!(
            if is_visible { beyond < 1.5 * (2.0 * 1.42 + 1.0) } else { beyond > 0.0 },
            "{point}"
        );
        hidden += u32::from(!is_visible);
    }
    assert!(hidden > 5000);
}

#[test]
fn fog_gates_targeting_and_what_was_seen_stays_explored() {
    let text = format!("alliances = [[0, 2]]\n{GUN}");
    let mut arena = Arena::new(
        &text,
        &[("gun", 0, 20.0, 50.0), ("dummy", 1, 80.0, 50.0), ("porter", 2, 80.0, 90.0)],
    );
    let knows = |arena: &Arena| {
        arena.battle.view(Team(0), |view| {
            let mut enemies = 0;
            view.for_each_unit(|unit| enemies += u32::from(view.is_enemy(unit.team)));
            (enemies, view.is_visible(arena.at(1)), view.is_explored(arena.at(1)))
        })
    };
    assert!(arena.run(20).hits(1).is_empty() && knows(&arena) == (0, false, false));
    arena.tell(2, go(vec2(80.0, 55.0))).run(130);
    assert!(!arena.hits(1).is_empty() && knows(&arena) == (1, true, true));
    let hits = arena.tell(2, go(vec2(80.0, 120.0))).run(60).hits(1).len();
    assert!(arena.run(60).hits(1).len() == hits && knows(&arena) == (0, false, true));
}

#[test]
fn fog_gates_orders() {
    let text = format!("{GUN}\n[[teams]]\nteam = 0\nmay_spawn = 9");
    let mut arena = Arena::new(
        &text,
        &[("gun", 0, 20.0, 50.0), ("dummy", 1, 80.0, 50.0), ("dummy", 1, 24.0, 50.0)],
    );
    let porter = arena.battle.kind("porter").unwrap();
    for enemy in [arena.ids[1], arena.ids[2]] {
        arena.tell(0, Action::Attack(enemy));
    }
    for x in [80.0, 18.0] {
        arena.give(0, UnitOrder::spawn(Team(0), porter, 1, Vec2::new(x, 50.0), None));
    }
    assert_eq!(arena.run(1).refusals(), [Refusal::NoTarget, Refusal::Hidden]);
    assert_eq!((arena.battle.spawned(), arena.hits(2).len()), (4, 1));
}

#[test]
fn the_commander_wins_a_skirmish_against_an_equal_army_that_holds() {
    let mut rules = Scenario::load("skirmish").unwrap().rules().clone();
    rules.armies.iter_mut().for_each(|army| army.goal = None);
    for (seed, team, fog) in [(1, 0, false), (2, 1, false), (3, 0, true)] {
        rules.teams = vec![Default::default()];
        (rules.seed, rules.teams[0].team, rules.teams[0].controller) =
            (seed, team, Some("commander".into()));
        rules.fog = fog.then(Default::default);
        let mut scenario = Scenario::new(rules.clone()).unwrap();
        scenario.scale_to(600).unwrap();
        let mut battle = Battle::new(&scenario, Simd::detect()).unwrap();
        finish(&mut battle);
        assert_eq!(
            battle.outcome(),
            Some(Outcome::Victory(Team(team))),
            "{seed}: {:?}",
            battle.tallies()
        );
    }
}
