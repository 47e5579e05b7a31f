//! Whole battles. `SEEDS=N` plays that many of each, as `docs/performance.md` reports them.

use rayon::prelude::*;
use throng_battle::rules::{Army, Goal, Rules};
use throng_battle::{Battle, Event, MoraleState, Outcome, Scenario, Simd, Team};
use throng_math::Vec2;
use throng_tests::on_threads;

/// The share of some seeds for which a test of a battle passes.
fn share(rules: &Rules, usual_seeds: u64, test: impl Fn(Battle) -> bool + Sync) -> f32 {
    let seeds = std::env::var("SEEDS").map_or(usual_seeds, |count| count.parse().unwrap());
    let passes = |&seed: &u64| {
        let mut scenario = Scenario::new(rules.clone()).unwrap();
        scenario.set_seed(seed);
        on_threads(1, || test(Battle::new(&scenario, Simd::detect()).unwrap()))
    };
    let count = (100..100 + seeds).into_par_iter().filter(passes).count();
    println!("{count} of {seeds}");
    count as f32 / seeds as f32
}

fn scaled(name: &str, units: u32) -> Rules {
    let mut scenario = Scenario::load(name).unwrap();
    scenario.scale_to(units).unwrap();
    scenario.rules().clone()
}

fn winner(mut battle: Battle) -> Option<Team> {
    while battle.outcome().is_none() {
        battle.step(&mut ());
    }
    if let Some(Outcome::Victory(team)) = battle.outcome() { Some(team) } else { None }
}

/// Whether, before the fourth legion breaks, Carthaginians stand beyond the legions on all four sides.
fn envelops(battle: &mut Battle) -> bool {
    let mut routs = 0;
    // The first two to break are the Roman horse.
    while routs < 6 && battle.outcome().is_none() {
        battle.step(&mut ());
        let is_rout = |it: &&Event| {
            matches!(it, Event::Morale { team: Team(1), state: MoraleState::Routing, .. })
        };
        routs += battle.events().all().iter().filter(is_rout).count();
        if battle.runner().tick().is_multiple_of(15) && is_surrounded(battle) {
            return true;
        }
    }
    false
}

fn is_surrounded(battle: &Battle) -> bool {
    let (mut legions, mut enemies) = (Vec::new(), Vec::new());
    battle.for_each_unit(|unit| match unit.team {
        Team(0) if !unit.is_routing => enemies.push(unit.position),
        Team(1) if unit.kind == "legionary" => legions.push(unit.position),
        _ => {}
    });
    [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].into_iter().all(|way| {
        let mut along = Vec::from_iter(legions.iter().map(|at| at.dot(way)));
        along.sort_by(f32::total_cmp);
        enemies.iter().filter(|at| at.dot(way) > along[along.len() * 19 / 20]).count()
            > enemies.len() / 20
    })
}

#[test]
fn at_cannae_the_smaller_army_wins_by_envelopment() {
    let wins = |mut battle| envelops(&mut battle) && winner(battle) == Some(Team(0));
    assert!(share(&scaled("cannae", 12_000), 4, wins) >= 0.75);
}

#[test]
fn at_cannae_the_smaller_army_loses_if_it_only_advances() {
    let mut rules = scaled("cannae", 12_000);
    rules.orders.retain(|order| order.team == 1);
    rules
        .armies
        .iter_mut()
        .filter(|army| army.team == 0)
        .for_each(|army| army.goal = Some(Goal::Enemy));
    assert!(share(&rules, 4, |battle| winner(battle) == Some(Team(0))) <= 0.25);
}

/// The first army of `valley`, against a copy of it on the far side that only seeks.
#[test]
fn the_commander_beats_an_equal_army_that_seeks() {
    let mut rules = scaled("valley", 2000);
    let far = Vec2::from(rules.map.size.unwrap().map(|cells| cells as f32)) * rules.map.cell;
    rules.armies.retain(|army| army.team == 0);
    let opposite = |army: &Army| {
        let mut copy = army.clone();
        (copy.team, copy.goal) = (1, Some(Goal::Enemy));
        (copy.area.low, copy.area.high) = (far - army.area.high, far - army.area.low);
        copy
    };
    rules.armies.extend(Vec::from_iter(rules.armies.iter().map(opposite)));
    rules.teams.retain(|team| team.team == 0);
    rules.obstacles.clear();
    assert!(share(&rules, 10, |battle| winner(battle) == Some(Team(0))) >= 0.8);
}

#[test]
fn valley_forms_fronts_and_ends_in_a_victory() {
    let forms_and_ends = |mut battle: Battle| {
        while battle.alive() > 4600 {
            battle.step(&mut ());
        }
        let mut spears = Vec::new();
        battle.for_each_unit(|unit| {
            spears.extend((unit.kind == "spearman").then_some(unit.position))
        });
        let spread = |axis: usize| {
            let mut along = Vec::from_iter(spears.iter().map(|at| at[axis]));
            along.sort_by(f32::total_cmp);
            along[along.len() * 9 / 10] - along[along.len() / 10]
        };
        spread(1) > 60.0 && spread(0) < 0.5 * spread(1) && winner(battle).is_some()
    };
    assert_eq!(share(&scaled("valley", 5000), 2, forms_and_ends), 1.0);
}
