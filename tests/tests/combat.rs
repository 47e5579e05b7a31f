//! Fighting, against results worked out by hand.

mod field;

use field::{among_walls, army, on_open_ground, positions};
use throng_battle::{Battle, Event, Health, Outcome, Position, Team};
use throng_ecs::{Entity, Processor};
use throng_math::vec2;
use throng_sim::Stage;
use throng_tests::{finish, on_threads, run};

fn one(unit: &str, team: u8, x: f32, goal: &str) -> String {
    army(unit, team, 1, [x, 20.0, x, 20.0], goal)
}

fn healths(battle: &Battle) -> Vec<f32> {
    let mut healths = Vec::new();
    battle.for_each_unit(|unit| healths.push((unit.id, unit.health)));
    healths.sort_by_key(|&(id, _)| id);
    healths.into_iter().map(|(_, health)| health).collect()
}

#[test]
fn hits_land_once_a_cooldown_until_the_target_dies() {
    let mut battle =
        on_open_ground(40, &(one("spearman", 0, 10.0, "") + &one("porter", 1, 11.7, "")));
    // The first hit is in tick 0 and the rest 18 apart. The ninth takes the last 4 of 100.
    for hits in 1..9 {
        for _ in 0..18 {
            battle.step(&mut ());
            assert_eq!(healths(&battle), [100.0, 100.0 - 12.0 * hits as f32]);
        }
    }
    assert_eq!(battle.outcome(), None);
    battle.step(&mut ());
    assert_eq!(
        (battle.outcome(), battle.alive(), battle.deaths()),
        (Some(Outcome::Victory(Team(0))), 1, 1)
    );
}

#[test]
fn units_that_hold_out_of_range_draw_after_a_minute() {
    let mut battle =
        on_open_ground(40, &(one("spearman", 0, 10.0, "") + &one("spearman", 1, 11.9, "")));
    let before = positions(&battle);
    finish(&mut battle);
    assert_eq!((battle.outcome(), battle.runner().tick()), (Some(Outcome::Stalemate), 900));
    assert_eq!((healths(&battle), positions(&battle)), (vec![100.0; 2], before));
}

#[test]
fn two_units_can_kill_each_other_in_one_tick() {
    let mut battle = on_open_ground(
        40,
        &(one("spearman", 0, 10.0, "'enemy'") + &one("spearman", 1, 18.0, "'enemy'")),
    );
    finish(&mut battle);
    assert_eq!((battle.outcome(), battle.deaths()), (Some(Outcome::Annihilation), 2));
}

#[test]
fn a_unit_strikes_the_nearest_enemy_and_never_a_friend() {
    let units =
        [("spearman", 0, 10.0), ("porter", 0, 10.85), ("porter", 1, 11.7), ("porter", 2, 8.7)];
    let mut battle =
        on_open_ground(40, &units.map(|(unit, team, x)| one(unit, team, x, "")).concat());
    run(&mut battle, 10);
    assert_eq!(healths(&battle), [100.0, 100.0, 100.0, 88.0]);
}

#[test]
fn nobody_strikes_through_a_wall_but_a_seeker_walks_round_it() {
    let pike = "[units.pike]\nattack = { range = 3, damage = 50, cooldown = 1 }\n";
    for (goal, outcome) in [("", Outcome::Stalemate), ("'enemy'", Outcome::Victory(Team(0)))] {
        let text = [pike, &one("pike", 0, 19.5, goal), &one("porter", 1, 21.5, "")].concat();
        let mut battle = among_walls(200, |x, y| x == 20 && y < 190, &text);
        finish(&mut battle);
        assert_eq!(battle.outcome(), Some(outcome));
    }
}

#[test]
fn a_marcher_fights_what_it_meets_even_with_no_range_and_marches_on() {
    let boxer = "[units.boxer]\nattack = { range = 0, damage = 25, cooldown = 0.5 }\n";
    let bystander = army("porter", 1, 1, [40.0, 26.0, 40.0, 26.0], "");
    let mut battle =
        on_open_ground(100, &[boxer, &one("boxer", 0, 5.0, "[90, 20]"), &bystander].concat());
    run(&mut battle, 900);
    assert_eq!(battle.deaths(), 1);
    assert!(positions(&battle)[0].distance(vec2(90.0, 20.0)) < 0.5);
}

#[test]
fn the_ids_of_the_dead_are_recycled() {
    let mut battle =
        on_open_ground(40, &(one("spearman", 0, 10.0, "") + &one("porter", 1, 11.0, "")));
    let victim = battle.runner().world().query::<Entity>().iter().last().unwrap();
    finish(&mut battle);
    let heir = battle.runner_mut().world_mut().spawn((Health(1.0),));
    assert_eq!((heir.index(), heir.generation()), (victim.index(), victim.generation() + 1));
}

#[test]
fn a_game_can_spawn_its_own_entities_in_mid_tick() {
    let armies = [(0, 10.0), (1, 30.0)]
        .map(|(team, x)| army("spearman", team, 60, [x, 10.0, x + 8.0, 20.0], "'enemy'"));
    let [mut plain, mut busy] = [(); 2].map(|()| on_open_ground(50, &armies.concat()));
    let litter = Processor::new("litter", |_, commands| {
        commands.spawn((Position(vec2(24.0, 15.0)), Team(3)));
    });
    busy.runner_mut().schedule_mut().push(Stage::Sense, litter).unwrap();
    run(&mut plain, 300);
    run(&mut busy, 300);
    assert!(plain.deaths() > 0 && positions(&plain) == positions(&busy));
}

#[test]
fn mirror_image_armies_win_about_equally_often() {
    // The second pair fills its lattice exactly, so ids line up with files.
    for (count, side, goals) in [(50, 10.0, ["'enemy'"; 2]), (100, 20.0, ["[100, 40]", "[20, 40]"])]
    {
        let wins_on_the_left = |seed: &u32| {
            let sides = [(0, 30.0 - side), (1, 90.0)].map(|(team, x)| {
                army(
                    "spearman",
                    team,
                    count,
                    [x, 30.0, x + side, 30.0 + side],
                    goals[usize::from(team)],
                )
            });
            let map = format!("seed = {seed}\n[map]\nsize = [60, 40]\ncell = 2\n");
            let mut battle = field::start(&(map + &sides.concat()));
            finish(&mut battle);
            let mut lead = 0;
            battle.for_each_unit(|unit| lead += 1 - 2 * i32::from(unit.team.0));
            lead > 0
        };
        let wins = on_threads(1, || (0..200).filter(wins_on_the_left).count());
        // Three standard deviations of 200 fair tosses are 21.
        assert!((79..=121).contains(&wins), "{wins} of 200 with {count} a side");
    }
}

#[test]
fn a_long_charge_is_not_a_stalemate() {
    let scout = "[units.scout]\nsight = 400\nattack = { range = 1, damage = 100, cooldown = 1 }\n";
    let mut battle = on_open_ground(
        400,
        &[scout, &one("scout", 0, 10.0, "[12, 20]"), &one("porter", 1, 350.0, "")].concat(),
    );
    finish(&mut battle);
    assert_eq!(battle.outcome(), Some(Outcome::Victory(Team(0))));
}

#[test]
fn the_tiles_of_the_flow_fields_favour_neither_side_of_the_map() {
    // Tiles are 64 m wide, so they lie differently under the two armies.
    let archer = "[map]\nsize = [80, 30]\ncell = 2\n[units.archer]\nattack = { range = 20, damage = 9, cooldown = 1.5 }\n";
    let side = |team: u8, [front, rear]: [f32; 2]| {
        army("spearman", team, 30, [front - 4.0, 20.0, front + 4.0, 40.0], "'enemy'")
            + &army("archer", team, 15, [rear - 2.0, 20.0, rear + 2.0, 40.0], "'enemy'")
    };
    let wins_on_the_left = |seed: &u32| {
        let mut battle = field::start(&format!(
            "seed = {seed}\n{archer}{}{}",
            side(0, [30.0, 20.0]),
            side(1, [130.0, 140.0])
        ));
        finish(&mut battle);
        battle.outcome() == Some(Outcome::Victory(Team(0)))
    };
    let wins = on_threads(1, || (0..600).filter(wins_on_the_left).count());
    // Three standard deviations of 600 fair tosses are 36.
    assert!((264..=336).contains(&wins), "{wins} of 600");
}

#[test]
fn a_mirrored_fight_favours_no_direction_of_march() {
    // The low corners of the two armies, along x and along y.
    let (along_x, along_y) = ([[2.0, 18.0], [34.0, 18.0]], [[18.0, 2.0], [18.0, 34.0]]);
    for (corners, fog) in [(along_x, ""), (along_y, ""), (along_y, "fog = {}")] {
        let first_wins = |seed: &u32| {
            let side = |(team, [x, y]): (u8, [f32; 2])| {
                army("spearman", team, 64, [x, y, x + 12.0, y + 12.0], "'enemy'")
            };
            let sides: String = (0..).zip(corners).map(side).collect();
            let mut battle =
                field::start(&format!("seed = {seed}\n{fog}\nmap.size = [48, 48]\n{sides}"));
            finish(&mut battle);
            battle.outcome() == Some(Outcome::Victory(Team(0)))
        };
        let wins = on_threads(1, || (0..200).filter(first_wins).count());
        // Three standard deviations of 200 fair tosses are 21.
        assert!((79..=121).contains(&wins), "{wins} of 200 from {corners:?} {fog}");
    }
}

#[test]
fn where_the_cells_of_the_grid_fall_favours_neither_of_two_fast_packed_armies() {
    let types = "map.size = [80, 80]\n[units.racer]\nspeed = 9\nattack = { range = 1, damage = 10, cooldown = 1 }\n";
    let sides = army("racer", 0, 190, [10.0, 34.0, 22.0, 46.0], "'enemy'")
        + &army("racer", 1, 190, [58.0, 34.0, 70.0, 46.0], "'enemy'");
    let first_wins = |seed: &u32| {
        let mut battle = field::start(&format!("seed = {seed}\n{types}{sides}"));
        finish(&mut battle);
        battle.outcome() == Some(Outcome::Victory(Team(0)))
    };
    let wins = on_threads(1, || (0..64).filter(first_wins).count());
    // Three standard deviations of 64 fair tosses are 12.
    assert!((20..=44).contains(&wins), "{wins} of 64");
}

#[test]
fn two_that_circle_each_other_for_ever_are_a_stalemate() {
    // A unit that means to charge does not brake, and so overshoots.
    let types = "map = { size = [135, 135], boulders = { cover = 0.085, size = 4 } }
        units.a = { speed = 12, acceleration = 1, braking = 4, charge = { damage = 1, speed = 1 }, attack = { range = 1, damage = 25, cooldown = 1 } }
        units.b = { radius = 0.2, turn_rate = 90, sight = 0, attack = { range = 0, damage = 25, cooldown = 1 } }\n";
    let armies = army("a", 0, 1, [3.0, 3.0, 25.0, 25.0], "'enemy'")
        + &army("b", 1, 1, [110.0, 110.0, 132.0, 132.0], "'enemy'");
    let mut stalemates = 0;
    for seed in 150..170 {
        let mut battle = field::start(&format!("seed = {seed}\ntick_rate = 30\n{types}{armies}"));
        let mut last_damage = 0;
        while battle.outcome().is_none() {
            battle.step(&mut ());
            if battle.events().all().iter().any(|it| matches!(it, Event::Hit { .. })) {
                last_damage = battle.runner().tick();
            }
            assert!(battle.runner().tick() - last_damage < 30 * 600, "seed {seed}");
        }
        stalemates += u32::from(battle.outcome() == Some(Outcome::Stalemate));
    }
    assert!(stalemates > 0);
}

#[test]
fn a_slow_hunter_that_is_left_far_behind_has_time_to_catch_up() {
    let types = "[units.hare]\nspeed = 20\n[units.hound]\nspeed = 2\nattack = { range = 1, damage = 100, cooldown = 1 }\n";
    let text =
        [types, &one("hound", 0, 10.0, "'enemy'"), &one("hare", 1, 25.0, "[390, 20]")].concat();
    let mut battle = on_open_ground(400, &text);
    finish(&mut battle);
    assert_eq!(battle.outcome(), Some(Outcome::Victory(Team(0))));
    assert!(battle.runner().tick() > 15 * 180);
}
