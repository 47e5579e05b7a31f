//! Appearing, sleeping, patrolling, chasing, lifespans, and types that extend others.

use throng_battle::orders::Action;
use throng_battle::rules::Formation;
use throng_battle::{Activity, Cause, Event};
use throng_math::{Vec2, vec2};

use crate::arena::{Arena, assert_near};

const GUARD: &str = "[units.guard]\nattack = { range = 1, damage = 500, cooldown = 0.5 }";

#[test]
fn a_unit_does_nothing_while_it_appears_but_can_be_hit() {
    let text = format!("{GUARD}\nappear.seconds = 2");
    let mut arena = Arena::new(&text, &[("guard", 0, 50.0, 50.0), ("spearman", 1, 51.5, 50.0)]);
    assert_eq!(arena.run(20).unit(0).activity, Activity::APPEARING);
    assert_eq!((arena.hits(0).len(), arena.until(|it| it.is_dead(1))), (2, 20));
}

#[test]
fn a_dropped_unit_falls_in_the_textbook_time() {
    let mut arena =
        Arena::new("gravity = 10\n[units.crate]\nappear.drop = 44", &[("crate", 0, 50.0, 50.0)]);
    assert_near(arena.run(20).unit(0).z, 44.0 - 20.0, 1e-3);
    // The square root of 8.8 is 2.97.
    assert_eq!(arena.until(|it| it.unit(0).z == 0.0), 29);
}

#[test]
fn a_sleeper_wakes_to_a_near_enemy_to_damage_or_to_an_order() {
    let asleep = |wall: &str| {
        let text = format!("{wall}\n{GUARD}\nsleep.wake = 3");
        let mut arena = Arena::new(&text, &[("guard", 0, 50.0, 50.0), ("dummy", 1, 53.9, 50.0)]);
        assert_eq!(
            arena.run(20).unit(0).activity,
            Activity::ASLEEP,
            "though the enemy is in sight"
        );
        arena
    };
    let is_awake = |arena: &mut Arena| arena.run(5).unit(0).activity != Activity::ASLEEP;
    assert!(is_awake(asleep("").strike(1, -Vec2::X, "knockback = 0.2")));
    assert!(!is_awake(asleep("[[obstacles]]\narea = [51, 0, 52, 99]").strike(
        1,
        -Vec2::X,
        "knockback = 0.2"
    )));
    assert!(is_awake(asleep("").strike(0, Vec2::X, "normal = 1")));
    assert!(is_awake(asleep("").tell(0, Action::Hold)));
}

#[test]
fn chasing_comes_before_approaching_and_that_before_patrolling() {
    let text = format!("{GUARD}\npatrol = {{ radius = 5, every = 3, pace = 0.5 }}");
    let mut arena = Arena::new(&text, &[("guard", 0, 50.0, 50.0), ("dummy", 1, 90.0, 55.0)]);
    let (mut walked, mut last) = (0.0, arena.at(0));
    for _ in 0..600 {
        let unit = arena.run(1).unit(0);
        assert!(unit.position.distance(vec2(50.0, 50.0)) < 5.1 && unit.velocity.length() < 1.501);
        assert!([Activity::PATROLLING, Activity::IDLE].contains(&unit.activity));
        walked += std::mem::replace(&mut last, unit.position).distance(unit.position);
    }
    assert!(walked > 40.0, "{walked}");

    arena.tell(0, Action::AttackMove(vec2(130.0, 50.0), Formation::Loose));
    let mut seen: Vec<_> = (0..400).map(|_| arena.run(1).unit(0).activity).collect();
    seen.dedup();
    let expected = [
        Activity::APPROACHING,
        Activity::CHASING,
        Activity::WAITING,
        Activity::APPROACHING,
        Activity::IDLE,
    ];
    assert!(seen == expected && arena.is_dead(1), "{seen:?}");
}

#[test]
fn a_unit_dies_of_age_and_leaves_heirs_that_carry_on_its_orders() {
    let text = "[units.mayfly]\nlifespan = 3\nloot = [{ unit = 'porter', count = 3, spread = 1 }]";
    let mut arena = Arena::new(text, &[("mayfly", 0, 50.0, 50.0)]);
    arena.tell(0, Action::Group(7)).tell(0, Action::Move(vec2(90.0, 50.0), Formation::Loose));
    assert_eq!(arena.until(|it| it.is_dead(0)), 29);
    assert!(matches!(arena.events.last(), Some((_, Event::Died { cause: Cause::Age, .. }))));
    arena.run(200).battle.for_each_unit(|unit| {
        assert!(unit.group == 7 && unit.position.distance(vec2(90.0, 50.0)) < 1.5)
    });
    assert_eq!([arena.battle.spawned(), arena.battle.alive(), arena.battle.deaths()], [4, 3, 1]);
}

#[test]
fn loot_drops_at_its_chance_and_is_collected_by_enemies_or_spoils() {
    let text = "[items.gold]\nlifespan = 30\n[units.mule]\nlifespan = 0.1\nloot = [{ item = 'gold', count = 5, chance = 0.25 }]";
    let mules =
        (0..400).map(|at| ("mule", 0, 20.0 + (at % 100) as f32, 50.0 + 10.0 * (at / 100) as f32));
    let mut arena = Arena::new(
        text,
        &[("porter", 1, 10.0, 50.0), ("porter", 0, 10.0, 60.0)]
            .into_iter()
            .chain(mules)
            .collect::<Vec<_>>(),
    );
    let heaps = |arena: &Arena| {
        let mut heaps = Vec::new();
        arena.battle.for_each_loot(|heap| heaps.push(heap.position));
        heaps
    };
    let dropped = heaps(arena.run(1));
    // Three standard deviations of 400 rolls are 26.
    assert!((74..=126).contains(&dropped.len()), "{}", dropped.len());
    (0..2).for_each(|role| {
        _ = arena.tell(role, Action::Move(arena.at(role) + Vec2::X * 60.0, Formation::Loose))
    });
    let on_its_way = dropped.iter().filter(|heap| heap.y == 50.0 && heap.x <= 71.0).count();
    assert_eq!(heaps(arena.run(290)).len(), dropped.len() - on_its_way);
    let collected = [1, 0].map(|team| arena.battle.collected(throng_battle::Team(team)));
    assert_eq!(collected, [vec![("gold".to_owned(), 5 * on_its_way as u64)], vec![]]);
    let is_pick_up = |(_, event): &&(u64, Event)| matches!(event, Event::Collected { unit, count: 5, .. } if unit.entity == arena.ids[0]);
    assert_eq!(arena.events.iter().filter(is_pick_up).count(), on_its_way);
    assert!(heaps(arena.run(10)).is_empty());
}
