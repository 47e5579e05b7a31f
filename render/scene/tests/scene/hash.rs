//! Neither drawing nor art changes a battle.

use throng_battle::rules::{Asset, Look};
use throng_battle::{Battle, Scenario, Simd, Team};
use throng_state::Snapshot;

use crate::harness::{Harness, built_in};

/// Its obstacles come and go ten times as soon.
fn with_fast_obstacles(name: &str) -> Scenario {
    let mut rules = built_in(name, 200).rules().clone();
    for obstacle in &mut rules.obstacles {
        (obstacle.from, obstacle.until) =
            (obstacle.from / 10.0, obstacle.until.map(|it| it / 10.0));
    }
    Scenario::new(rules).unwrap()
}

fn with_looks(scenario: &Scenario, look: Option<Look>) -> Scenario {
    let mut rules = scenario.rules().clone();
    rules.units.values_mut().for_each(|it| it.look = look.clone());
    rules.projectiles.values_mut().for_each(|it| it.look = look.clone());
    Scenario::new(rules).unwrap()
}

#[test]
fn the_hash_of_every_tick_is_the_same_whoever_looks_on() {
    for name in Scenario::built_in() {
        let scenario = with_fast_obstacles(name);
        let (mut harness, mut unseen) =
            (Harness::new(&scenario), Battle::new(&scenario, Simd::detect()).unwrap());
        for tick in 0..300 {
            harness.scene.set_viewer([None, Some(Team(0)), Some(Team(1))][tick / 20 % 3]);
            harness.scene.update(&harness.battle);
            let (battle, mut units) = (&mut harness.battle, Vec::new());
            battle.for_each_unit(|unit| units.push((unit.id, unit.position)));
            let far = battle.view(Team(0), |view| view.extent());
            for (id, place) in units {
                std::hint::black_box([place, far - place].map(|it| battle.flow_at(id, it)));
            }
            std::hint::black_box(battle.map().revision());
            assert_eq!(battle.step(&mut ()), unseen.step(&mut ()), "{name}, tick {tick}");
        }
    }
}

#[test]
fn looks_reach_neither_the_hash_nor_a_save() {
    let mut look = Look::default();
    (look.model, look.scale, look.hit) = (Some(Asset::Named("giant".into())), Some(3.0), 0.1);
    for name in ["choke-point", "combined-arms"] {
        let mut harness = Harness::new(&with_looks(&with_fast_obstacles(name), Some(look.clone())));
        let mut bare =
            Battle::new(&with_looks(&with_fast_obstacles(name), None), Simd::detect()).unwrap();
        for tick in 0..300 {
            harness.step();
            let hash = harness.battle.runner_mut().hash().unwrap();
            assert_eq!(hash, bare.step(&mut ()), "{name}, {tick}");
        }
        let save = |it: &Battle| Snapshot::of(it.runner().world()).unwrap().to_bytes().unwrap();
        assert!(save(&harness.battle) == save(&bare), "{name}");
    }
}
