//! Large selections, against plain sets of ids.

use std::collections::BTreeSet;

use throng_battle::orders::{Action, MAX_LIST_BYTES, Refusal, Selection, UnitOrder};
use throng_battle::{Battle, Event, Health, Scenario, Simd, UnitReport};
use throng_ecs::{Encode, Entity};
use throng_math::{Purpose, Random};
use throng_sim::{Order, Player};

use crate::field::{army, on_open_ground};

const PLAYER: Player = Player(0);

fn ids(battle: &Battle, mut test: impl FnMut(&UnitReport<'_>) -> bool) -> BTreeSet<Entity> {
    let mut found = BTreeSet::new();
    battle.for_each_unit(|unit| found.extend(test(&unit).then_some(unit.id)));
    found
}

fn select(battle: &Battle, units: &BTreeSet<Entity>) -> Vec<Selection> {
    battle.select(PLAYER, &Vec::from_iter(units.iter().copied()))
}

/// The units that obey an order for a selection in the next tick.
fn obeying(battle: &mut Battle, units: Selection) -> BTreeSet<Entity> {
    let runner = battle.runner_mut();
    runner.submit(runner.tick(), PLAYER, &UnitOrder::new(units, Action::Group(9))).unwrap();
    battle.step(&mut ());
    ids(battle, |unit| unit.group == 9)
}

fn size(units: &Selection) -> usize {
    UnitOrder::new(units.clone(), Action::Hold).seal().len()
}

fn random(seed: u64) -> Random {
    Random::new(seed, 0, 0, Purpose::new("picking"))
}

#[test]
fn a_late_order_is_for_the_picked_that_still_live_and_for_nobody_new() {
    let waves = "waves = { every = 0.1, times = 0 }\n";
    let armies = [0, 1].map(|team| {
        let area = [90.0 * f32::from(team), 0.0, 90.0 * f32::from(team) + 60.0, 150.0];
        army("porter", team, 150, area, "") + &army("porter", team, 12, area, "") + waves
    });
    let (mut battle, mut random) = (on_open_ground(150, &armies.concat()), random(1));
    let (mut reused, mut dead) = (0, BTreeSet::new());
    for round in 0..40 {
        let share = [10, 5, 9, 1][round % 4];
        let picked = &ids(&battle, |_| random.below(10) < share) | &dead;
        let own = &picked & &ids(&battle, |unit| unit.team.0 == 0);
        let [selection] = select(&battle, &picked).try_into().unwrap();
        for _ in 0..round % 5 {
            dead = ids(&battle, |_| random.below(20) == 0);
            for &unit in &dead {
                battle.runner_mut().world_mut().get_mut::<Health>(unit).unwrap().0 = 0.0;
            }
            battle.step(&mut ());
        }
        let obeyed = obeying(&mut battle, selection);
        assert_eq!(obeyed, &own & &ids(&battle, |_| true), "round {round}");
        let is_heir = |id: Entity| own.iter().any(|old| old.index() == id.index() && *old != id);
        reused += ids(&battle, |unit| unit.team.0 == 0 && is_heir(unit.id)).len();
    }
    assert!(reused > 20, "only {reused} indices were reused");
    assert_eq!(select(&battle, &ids(&battle, |unit| unit.team.0 == 1)), []);
}

#[test]
fn an_order_for_50_000_of_100_000_units_is_small() {
    let mut scenario = Scenario::load("clash").unwrap();
    scenario.scale_to(200_000).unwrap();
    let mut battle = Battle::new(&scenario, Simd::detect()).unwrap();
    let (mut xs, mut random) = (Vec::new(), random(2));
    battle.for_each_unit(|unit| xs.extend((unit.team.0 == 0).then_some(unit.position.x)));
    xs.sort_by(f32::total_cmp);
    let all = ids(&battle, |unit| unit.team.0 == 0);
    let left = ids(&battle, |unit| unit.team.0 == 0 && unit.position.x < xs[50_000]);
    let half = ids(&battle, |unit| unit.team.0 == 0 && random.below(2) == 0);
    assert_eq!((all.len(), left.len()), (100_000, 50_000));
    for (units, most) in [(all, 64), (left, 1_000), (half, 15_000)] {
        let [selection] = select(&battle, &units).try_into().unwrap();
        assert!(size(&selection) <= most, "{} bytes", size(&selection));
        assert!(obeying(&mut battle, selection) == units);
    }
}

#[test]
fn a_list_past_the_limit_is_split() {
    let mut battle = on_open_ground(700, &army("porter", 0, 200_000, [0.0, 0.0, 700.0, 700.0], ""));
    let pairs = ids(&battle, |unit| unit.id.index() % 4 < 2);
    let parts = select(&battle, &pairs);
    assert!(parts.len() == 2 && parts.iter().all(|part| size(part) < 32 << 10));
    assert!(parts.into_iter().flat_map(|part| obeying(&mut battle, part)).eq(pairs));
}

#[test]
fn a_forged_list_is_refused_or_touches_only_the_players_own() {
    let forge = |code: &[u8]| {
        let mut bytes = Vec::new();
        // The fifth sort of scope, picked before tick 1, with no team and no label.
        4_u8.encode(&mut bytes);
        1_u64.encode(&mut bytes);
        code.to_vec().encode(&mut bytes);
        bytes.extend([0, 0]);
        Selection::decode(&mut &bytes[..]).unwrap()
    };
    let armies = [0, 1].map(|team| army("porter", team, 20, [0.0, 0.0, 50.0, 50.0], ""));
    let mut battle = on_open_ground(50, &armies.concat());
    let own = ids(&battle, |unit| unit.team.0 == 0);
    for (code, refusal) in [
        (&[0xFF; MAX_LIST_BYTES + 1][..], Refusal::TooLong),
        (&[0; 100], Refusal::Malformed),
        // A gap with no length, and a run of 2³³ − 1.
        (&[1], Refusal::Malformed),
        (&[1, 0, 0, 0, 0xFE, 0xFF, 0xFF, 0xFF, 3], Refusal::Malformed),
    ] {
        assert!(obeying(&mut battle, forge(code)).is_empty());
        let events = battle.events();
        assert!(matches!(events.all(), [Event::Refused { reason, .. }] if *reason == refusal));
    }
    // One run of 2³².
    assert_eq!(obeying(&mut battle, forge(&[1, 0, 0, 0, 2, 0, 0, 0, 0])), own);
    let mut random = random(3);
    for length in 0..300 {
        let noise: Vec<u8> = (0..length % 20).map(|_| random.below(256) as u8).collect();
        assert!(obeying(&mut battle, forge(&noise)).is_subset(&own));
    }
}
