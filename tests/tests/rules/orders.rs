//! Orders, groups, queues and formations.

use throng_battle::orders::{Action, MAX_QUEUE, Refusal, Selection, UnitOrder};
use throng_battle::rules::{Area, Formation};
use throng_battle::{Activity, Event, Team};
use throng_ecs::Entity;
use throng_math::{Vec2, vec2};

use crate::arena::{Arena, assert_near};
use crate::field::positions;
use crate::movement::go;

const DUEL: [(&str, u8, f32, f32); 2] = [("spearman", 0, 20.0, 50.0), ("porter", 1, 28.0, 53.0)];

/// The roles that an order from player 0 sets moving.
fn moved(text: &str, first: &[UnitOrder], units: impl Fn(&Arena) -> Selection) -> Vec<usize> {
    let roles = [
        ("porter", 0, 20.0),
        ("porter", 0, 40.0),
        ("scout", 0, 60.0),
        ("porter", 1, 80.0),
        ("porter", 2, 100.0),
    ];
    let text = format!("{text}\n[units.scout]\ntags = ['light']");
    let mut arena = Arena::new(&text, &roles.map(|(unit, team, x)| (unit, team, x, 50.0)));
    first.iter().for_each(|order| _ = arena.give(0, order.clone()));
    arena.give(0, UnitOrder::new(units(&arena), go(vec2(60.0, 150.0)))).run(5);
    (0..roles.len()).filter(|&role| arena.at(role).y > 50.1).collect()
}

#[test]
fn an_order_names_a_group_ids_or_a_region_and_filter() {
    let west = || Selection::region(Area::new(30.0, 0.0, 90.0, 99.0));
    assert_eq!(moved("", &[], |_| Selection::all()), [0, 1, 2]);
    assert_eq!(
        moved("", &[], |it| Selection::ids([it.ids[2], Entity::NONE, it.ids[0], it.ids[0]])),
        [0, 2]
    );
    assert_eq!(moved("", &[], |_| west()), [1, 2]);
    assert_eq!(moved("", &[], |_| west().only("porter")), [1]);
    assert_eq!(moved("", &[], |_| Selection::all().only("light")), [2]);

    let join = |units, group| UnitOrder::new(units, Action::Group(group));
    let groups =
        [join(Selection::all(), 3), join(west(), 3), join(Selection::all().only("scout"), 4)];
    assert_eq!(
        [3, 4, 5].map(|group| moved("", &groups, |_| Selection::group(group))),
        [vec![1], vec![2], vec![]]
    );

    let two_teams = "[[teams]]\nteam = 2\nplayer = 0";
    assert_eq!(moved(two_teams, &[], |_| Selection::all()), [0, 1, 2, 4]);
    assert_eq!(moved(two_teams, &[], |_| Selection::all().of(Team(2))), [4]);
}

#[test]
fn a_bad_order_is_refused_whole_and_changes_nothing() {
    let mut arena = Arena::new(
        "alliances = [[0, 2]]",
        &[DUEL[0], ("porter", 1, 90.0, 50.0), ("porter", 2, 60.0, 50.0)],
    );
    let ([own, enemy, ally], away) = ([0, 1, 2].map(|role| arena.ids[role]), go(Vec2::ZERO));
    let porter = arena.battle.kind("porter").unwrap();
    let cases = [
        (UnitOrder::new(Selection::ids([own, enemy]), away), Refusal::NotYours),
        (UnitOrder::new(Selection::ids([own, ally]), Action::Group(1)), Refusal::NotYours),
        (UnitOrder::new(Selection::all().of(Team(1)), away), Refusal::NotYours),
        (UnitOrder::new(Selection::ids([own; 1025]), away), Refusal::TooLong),
        (UnitOrder::new(Selection::all(), go(vec2(f32::NAN, 0.0))), Refusal::Malformed),
        (UnitOrder::new(Selection::all(), Action::Patrol(vec2(0.0, 1e30))), Refusal::Malformed),
        (UnitOrder::new(Selection::all().only("dragon"), away), Refusal::Malformed),
        (UnitOrder::new(Selection::all(), Action::Attack(ally)), Refusal::NoTarget),
        (UnitOrder::new(Selection::all(), Action::Attack(Entity::NONE)), Refusal::NoTarget),
        (UnitOrder::spawn(Team(0), porter, 1, Vec2::ONE, None), Refusal::NoAllowance),
        (UnitOrder::spawn(Team(1), porter, 1, Vec2::ONE, None), Refusal::NotYours),
    ];
    let before = positions(&arena.battle);
    cases.iter().for_each(|(order, _)| _ = arena.give(0, order.clone()));
    assert_eq!(arena.run(20).refusals(), cases.map(|(_, reason)| reason));
    assert!(positions(&arena.battle) == before && arena.unit(0).group == 0);
}

#[test]
fn a_player_spawns_only_what_the_scenario_allows() {
    let mut arena = Arena::new("[[teams]]\nteam = 0\nmay_spawn = 30", &DUEL);
    let porter = arena.battle.kind("porter").unwrap();
    for count in [20, 11, u32::MAX, 10, 1] {
        arena.give(0, UnitOrder::spawn(Team(0), porter, count, vec2(100.0, 100.0), Some(9)));
    }
    // Those spawned take orders from the next tick on.
    arena.run(1).give(0, UnitOrder::new(Selection::group(9), go(vec2(100.0, 150.0)))).run(250);
    assert_eq!(
        arena.refusals(),
        [Refusal::NoAllowance, Refusal::NoAllowance, Refusal::NoAllowance]
    );
    assert_eq!(
        positions(&arena.battle).iter().filter(|at| at.distance(vec2(100.0, 150.0)) < 4.0).count(),
        30
    );
}

#[test]
fn move_passes_an_enemy_attack_move_fights_it_hold_stands_and_stop_chases() {
    let end = vec2(60.0, 50.0);
    for (action, kills, place) in [
        (go(end), false, end),
        (Action::AttackMove(end, Formation::Loose), true, end),
        (Action::Hold, false, vec2(20.0, 50.0)),
        (Action::Stop, true, vec2(20.0, 50.0)),
    ] {
        let mut arena = Arena::new("", &DUEL);
        arena.tell(0, action).run(300);
        assert!(
            arena.is_dead(1) == kills && arena.at(0).distance(place) < 0.6,
            "{action:?}: {}",
            arena.at(0)
        );
    }
}

#[test]
fn a_move_breaks_off_a_fight_and_the_unit_fights_again_once_it_is_there() {
    let mut arena = Arena::new("", &[DUEL[0], ("dummy", 1, 21.5, 50.0), ("dummy", 1, 20.0, 85.0)]);
    arena.run(5).tell(0, go(vec2(20.0, 80.0))).run(200);
    assert!(arena.hits(1).len() == 1 && !arena.hits(2).is_empty());
}

#[test]
fn an_attack_hunts_one_unit_round_a_wall_and_ignores_the_rest() {
    let wall = "[[obstacles]]\narea = [50, 0, 51, 120]\n[units.snail]\nspeed = 1";
    let mut arena =
        Arena::new(wall, &[DUEL[0], ("porter", 1, 25.0, 60.0), ("snail", 1, 80.0, 50.0)]);
    arena.tell(2, go(vec2(150.0, 20.0)));
    arena.tell(0, Action::Attack(arena.ids[2]));
    arena
        .give(0, UnitOrder::new(Selection::all(), go(vec2(100.0, 100.0))).queued())
        .until(|it| it.is_dead(2));
    assert!(arena.hits(1).is_empty());
    assert_near(arena.run(400).at(0).distance(vec2(100.0, 100.0)), 0.0, 0.3);
}

#[test]
fn queued_orders_are_carried_out_in_turn_up_to_a_limit() {
    let mut arena = Arena::new("", &[("porter", 0, 20.0, 20.0), ("porter", 0, 20.0, 22.0)]);
    let (first, points) =
        (Selection::ids([arena.ids[0]]), [vec2(50.0, 20.0), vec2(50.0, 50.0), vec2(20.0, 50.0)]);
    arena.give(0, UnitOrder::new(Selection::all(), go(points[0])));
    for point in &points[1..] {
        arena.give(0, UnitOrder::new(first.clone(), go(*point)).queued());
    }
    points.iter().for_each(|&point| _ = arena.until(|it| it.at(0).distance(point) < 1.2));
    assert!(arena.tick() < 340 && arena.at(1).distance(points[0]) < 1.2);

    for count in 0..=MAX_QUEUE {
        arena.give(0, UnitOrder::new(first.clone(), go(vec2(100.0, count as f32))).queued());
    }
    assert_eq!(arena.run(1).refusals(), [Refusal::TooLong, Refusal::TooLong]);
}

#[test]
fn a_patrol_goes_round_its_points_for_ever() {
    let mut arena = Arena::new("", &[("porter", 0, 20.0, 20.0)]);
    arena.tell(0, Action::Patrol(vec2(40.0, 20.0)));
    arena
        .give(0, UnitOrder::new(Selection::all(), Action::Patrol(vec2(20.0, 40.0))).queued())
        .run(900);
    let place = |(_, event): &(u64, Event)| {
        if let Event::Arrived { to, .. } = event { Some(*to) } else { None }
    };
    let visits: Vec<Vec2> = arena.events.iter().filter_map(place).take(9).collect();
    assert_eq!(visits, [[vec2(40.0, 20.0), vec2(20.0, 40.0), vec2(20.0, 20.0)]; 3].concat());
}

#[test]
fn a_group_arrives_in_a_line_a_block_or_a_wedge_even_through_a_gate() {
    let roles: Vec<_> = (0..64)
        .map(|at| {
            (
                ["porter", "dummy"][at % 2],
                0,
                90.0 + 2.0 * (at % 8) as f32,
                20.0 + 2.0 * (at / 8) as f32,
            )
        })
        .collect();
    let gate = "[[obstacles]]\narea = [0, 60, 95, 61]\n[[obstacles]]\narea = [99, 60, 200, 61]";
    for (formation, ranks) in [
        (Formation::Line, vec![32, 32]),
        (Formation::Block, vec![8; 8]),
        (Formation::Wedge, vec![1, 3, 5, 7, 9, 11, 13, 15]),
    ] {
        for text in ["", gate] {
            let mut arena = Arena::new(text, &roles);
            arena
                .give(
                    0,
                    UnitOrder::new(Selection::all(), Action::Move(vec2(97.0, 120.0), formation)),
                )
                .run(700);
            let found = positions(&arena.battle);
            for (rank, &files) in ranks.iter().enumerate() {
                for file in 0..files {
                    let offset = vec2(
                        file as f32 - 0.5 * (files - 1) as f32,
                        0.5 * (ranks.len() - 1) as f32 - rank as f32,
                    );
                    let post = vec2(97.0, 120.0) + 1.2 * offset;
                    assert!(
                        found.iter().any(|at| at.distance(post) < 0.2),
                        "{formation:?}: nobody at {post}"
                    );
                }
            }
            assert!((0..64).all(|role| arena.unit(role).activity == Activity::IDLE));
        }
    }
}

#[test]
fn a_scenario_gives_orders_by_tick() {
    let script = "
        [[teams]]\nteam = 0\nmay_spawn = 2
        [[orders]]\ntick = 10\nteam = 0\naction = 'group'\njoin = 4\nregion = [0, 0, 25, 99]
        [[orders]]\ntick = 30\nteam = 0\ngroup = 4\naction = 'attack'\nto = [99, 99]
        [[orders]]\ntick = 30\nteam = 0\ngroup = 4\naction = 'move'\nto = [20, 90]\nqueued = true
        [[orders]]\ntick = 40\nteam = 0\naction = 'spawn'\nunit = 'dummy'\ncount = 2\nto = [150, 150]";
    let mut arena =
        Arena::new(script, &[DUEL[0], ("porter", 1, 30.0, 30.0), ("porter", 1, 40.0, 70.0)]);
    assert_eq!(arena.until(|it| it.at(0) != vec2(20.0, 50.0)), 30);
    assert_eq!(arena.until(|it| it.battle.spawned() == 5), 40);
    assert!(
        arena.run(500).is_dead(2)
            && !arena.is_dead(1)
            && arena.at(0).distance(vec2(20.0, 90.0)) < 0.3
    );
}

#[test]
fn repeating_an_order_does_not_undo_a_wind_up() {
    let text = "[units.ogre]\nattack = { range = 1, damage = 1, wind_up = 0.6, cooldown = 0 }";
    for kind in 0..3 {
        let mut arena = Arena::new(text, &[("ogre", 0, 20.0, 50.0), ("dummy", 1, 21.5, 50.0)]);
        for round in 0..10 {
            let onward = Action::AttackMove(vec2(90.0, round as f32), Formation::Loose);
            arena.tell(0, [Action::Attack(arena.ids[1]), Action::Seek, onward][kind]).run(4);
        }
        // A wind-up takes 6 of the 40 ticks.
        assert_eq!(arena.hits(1).len(), 6);
    }
}

#[test]
fn a_queue_is_not_held_up_by_a_patrol_or_by_a_target_that_cannot_be_attacked() {
    for kind in 0..2 {
        let mut arena =
            Arena::new("[units.crow]\naltitude = 9", &[DUEL[0], ("crow", 1, 30.0, 50.0)]);
        arena.tell(0, [Action::Patrol(vec2(30.0, 50.0)), Action::Attack(arena.ids[1])][kind]);
        arena.give(0, UnitOrder::new(Selection::all(), go(vec2(20.0, 70.0))).queued()).run(200);
        assert!((0..100).all(|_| arena.run(1).at(0).distance(vec2(20.0, 70.0)) < 0.3));
    }
}

#[test]
fn a_hunter_with_no_way_to_its_enemy_goes_as_near_as_it_can_and_shoots() {
    let text = "[units.archer]\nattack = { range = 30, damage = 999, cooldown = 1 }
        [[obstacles]]\narea = [90, 0, 91, 200]\n[[obstacles]]\narea = [40, 0, 41, 120]";
    for kind in 0..2 {
        let roles = [("archer", 0, 20.0, 50.0), ("porter", 1, 100.0, 50.0)];
        let mut arena = Arena::on("size = [200, 200]\nwall_height = 0.5", text, &roles);
        arena.tell(0, [Action::Seek, Action::Attack(arena.ids[1])][kind]).until(|it| it.is_dead(1));
        assert!(arena.at(0).x > 41.0);
    }
}
