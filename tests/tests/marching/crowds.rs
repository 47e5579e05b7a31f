//! Units with no formation.

use throng_math::{Vec2, vec2};

use crate::plain::{FRAMES, Plain, each, gaps, mean, size};

#[test]
fn a_crowd_keeps_its_width_round_the_end_of_a_wall() {
    let text = "obstacles = [{ area = <0, 100, 110, 104> }]
        armies = [{ unit = 'porter', team = 0, count = 700, area = <60, 50, 95, 85>, goal = <70, 150> }]";
    // In two files it would take 90 s to pass the corner.
    each(text, |plain| _ = plain.within(55, |it| it.share("", |at| at.y > 104.0) > 0.95));
}

#[test]
fn a_queue_sends_some_to_a_second_door_and_few_change_their_minds() {
    let text = "obstacles = [{ area = <0, 100, 98, 102> }, { area = <100, 100, 136, 102> }, { area = <138, 100, 200, 102> }]
        armies = [{ unit = 'porter', team = 0, count = 1500, area = <70, 40, 120, 85>, goal = <99, 160> }]";
    each(text, |plain| {
        // By unit: the door that it has last stood near, how often that changed, and the door that it went through.
        let mut seen = vec![(None, 0, None); 1500];
        for _ in 0..200 {
            for (at, (near, changes, used)) in plain.run(1).places("").into_iter().zip(&mut seen) {
                let door =
                    [99.0, 137.0].into_iter().position(|x| at.distance(vec2(x, 100.0)) < 12.0);
                if used.is_none() && door.is_some() {
                    *changes += u32::from(near.is_some() && *near != door);
                    (*near, *used) = (door, door.filter(|_| at.y > 102.0));
                }
            }
        }
        let through = |door| seen.iter().filter(|it| it.2 == Some(door)).count();
        assert!(
            through(0) + through(1) == 1500 && through(1) > 400,
            "{} and {}",
            through(0),
            through(1)
        );
        let waverers = seen.iter().filter(|it| it.1 > 1).count();
        assert!(waverers < 15, "{waverers} of 1,500 went back to a door that they had left");
        assert!(plain.battle.outcome().is_none(), "the queue was taken for a stalemate");
    });
}

#[test]
fn armies_that_meet_in_a_door_go_round_by_another() {
    let text = "obstacles = [{ area = <100, 0, 102, 98> }, { area = <100, 100, 102, 160> }, { area = <100, 162, 102, 200> }]
        armies = [
            { unit = 'tough', team = 0, count = 600, area = <60, 84, 90, 114>, goal = 'enemy' },
            { unit = 'tough', team = 1, count = 600, area = <112, 84, 142, 114>, goal = 'enemy' },
        ]";
    each(text, |plain| _ = plain.within(120, |it| it.share("", |at| at.y > 140.0) > 0.1));
}

#[test]
fn idle_friends_let_walkers_through_a_passage_and_go_back() {
    let text = "obstacles = [{ area = <80, 0, 120, 98> }, { area = <80, 102, 120, 200> }]
        armies = [
            { unit = 'man', team = 0, count = 120, area = <85, 98, 115, 102> },
            { unit = 'porter', team = 0, count = 40, area = <60, 94, 70, 106>, goal = <150, 100> },
        ]";
    each(text, |plain| {
        let posts = plain.places("man");
        // With the passage empty, it takes 24 s.
        plain.within(45, |it| it.share("porter", |at| at.x > 121.0) == 1.0);
        let off =
            plain.run(10).places("man").into_iter().zip(posts).map(|(at, post)| at.distance(post));
        let farthest = off.max_by(f32::total_cmp).unwrap();
        assert!(farthest < 1.0, "{farthest}");
    });
}

#[test]
fn idle_friends_do_not_walk_back_into_a_giant_that_is_passing() {
    let text = "units.ogre = { radius = 2.5 }
        armies = [
            { unit = 'man', team = 0, count = 1200, area = <90, 70, 107, 130> },
            { unit = 'ogre', team = 0, count = 1, area = <70, 100, 70, 100>, goal = <150, 100> },
        ]";
    each(text, |plain| {
        // With no crowd, it takes 20 s.
        plain.within(35, |it| it.share("ogre", |at| at.x > 130.0) == 1.0);
    });
}

#[test]
fn riders_behind_a_melee_do_not_crush_their_own_foot() {
    let text =
        "units.rider = { extends = 'tough', radius = 0.8, mass = 700, speed = 8, sight = 25 }
        armies = [
            { unit = 'rider', team = 0, count = 120, area = <60, 75, 74, 125>, goal = 'enemy' },
            { unit = 'tough', team = 0, count = 600, area = <80, 75, 96, 125>, goal = 'enemy' },
            { unit = 'tough', team = 1, count = 900, area = <104, 70, 124, 130>, goal = 'enemy' },
        ]";
    each(text, |plain| {
        let gaps = gaps(&plain.run(15).places("tough"));
        assert!(gaps[6] > 0.6, "{:?}", &gaps[..10]);
    });
}

#[test]
fn those_behind_a_fight_flow_round_it() {
    let text = "armies = [
        { unit = 'tough', team = 0, count = 500, area = <50, 92, 85, 108>, goal = 'enemy' },
        { unit = 'tough', team = 1, count = 40, area = <100, 94, 104, 106> },
    ]";
    each(text, |plain| {
        let enemy = mean(&Vec::from_iter(plain.run(45).units(1, "").iter().map(|it| it.at)));
        let behind =
            plain.share("", |at| at.x > enemy.x + 1.0 && (at.y - enemy.y).abs() < 4.0) * 500.0;
        assert!(behind >= 12.0, "{behind}");
    });
}

#[test]
fn a_deep_crowd_of_shooters_spreads_until_nearly_all_are_in_range() {
    let text = "armies = [
        { unit = 'archer', team = 0, count = 400, area = <20, 92, 60, 108>, goal = 'enemy' },
        { unit = 'tough', team = 1, count = 1, area = <110, 100, 110, 100> },
    ]";
    each(text, |plain| {
        plain.within(70, |it| it.share("", |at| at.distance(vec2(110.0, 100.0)) < 31.0) > 0.9);
        assert!(gaps(&plain.places(""))[4] > 0.6);
    });
}

#[test]
fn a_line_that_seeks_keeps_its_front_past_an_outpost() {
    let text = "armies = [
        { unit = 'man', team = 0, count = 900, area = <5, 30, 14, 170>, goal = 'enemy' },
        { unit = 'tough', team = 1, count = 5, area = <150, 88, 153, 92> },
        { unit = 'tough', team = 1, count = 200, area = <190, 30, 194, 170> },
    ]";
    each(text, |plain| {
        let width = size(&plain.run(42).places("")).y;
        assert!(width > 125.0 && mean(&plain.places("")).x > 125.0, "{width}");
    });
}

/// Armies of one `block` each, 2 m apart along `x = 100`.
fn wall_of_blocks(first: u32, count: u32) -> String {
    let block =
        |y| format!("{{ unit = 'block', team = 0, count = 1, area = <100, {y}, 100, {y}> }},");
    (0..count).map(|at| block(first + 2 * at)).collect()
}

#[test]
fn units_of_speed_0_stand_exactly_where_they_are_put_and_routes_go_round_them() {
    let wall = wall_of_blocks(71, 30);
    let text = format!(
        "units.block = {{ speed = 0, radius = 1 }}
        armies = [{wall} {{ unit = 'porter', team = 0, count = 60, area = <70, 95, 80, 105>, goal = <130, 100> }}]"
    );
    each(&text, |plain| {
        plain.within(45, |it| it.share("porter", |at| at.x > 120.0) == 1.0);
        assert_eq!(
            plain.places("block"),
            Vec::from_iter((0..30).map(|at| vec2(100.0, (71 + 2 * at) as f32)))
        );
    });
}

#[test]
fn an_enemy_behind_a_wall_of_units_is_reached_round_its_end() {
    let wall = wall_of_blocks(91, 10);
    let text = format!(
        "units.block = {{ speed = 0, radius = 1 }}
        armies = [{wall} {{ unit = 'man', team = 0, count = 1, area = <97, 100, 97, 100>, goal = 'enemy' }},
            {{ unit = 'porter', team = 1, count = 1, area = <104, 100, 104, 100> }}]"
    );
    each(&text, |plain| _ = plain.within(30, |it| it.units(1, "").is_empty()));
}

#[test]
fn a_few_who_arrive_in_a_dense_crowd_start_there_and_soon_have_room() {
    let text = "armies = [
        { unit = 'man', team = 0, count = 2500, area = <75, 75, 125, 125> },
        { unit = 'porter', team = 0, count = 5, area = <98, 98, 102, 102>, waves = { start = 2 } },
    ]";
    each(text, |plain| {
        assert_eq!(plain.run(8).share("porter", |at| at.distance(Vec2::splat(100.0)) < 4.0), 1.0);
        assert!(gaps(&plain.places(""))[0] > 0.75);
    });
}

#[test]
fn holders_close_their_ranks_and_keep_their_ground() {
    let text = "armies = [
        { unit = 'man', team = 0, count = 240, area = <88, 85, 100, 115>, facing = <@1, 0> },
        { unit = 'man', team = 1, count = 120, area = <115, 85, 121, 115>, goal = 'enemy' },
    ]";
    each(text, |plain| {
        plain.within(90, |it| it.units(1, "").is_empty());
        let places = plain.run(10).places("");
        assert!(places.len() > 125, "{} are left", places.len());
        assert!(
            plain.share("", |at| (87.0..101.0).contains(&at.x) && (84.0..116.0).contains(&at.y))
                == 1.0
        );
        // The dead fell at the front, but it is the rear that is empty.
        assert!(mean(&places).x > 95.0, "{}", mean(&places));
    });
}

/// Laboratories find 1.6 to 1.9 people a metre a second.
#[test]
fn people_with_a_headway_pass_a_gap_in_proportion_to_its_width() {
    for (width, frame) in [1.5, 2.5, 4.0].into_iter().zip(FRAMES) {
        let text = format!(
            "map = {{ size = [800, 800], cell = 0.25 }}
            units.person = {{ radius = 0.2, speed = 1.34, headway = 0.55 }}
            obstacles = [{{ area = <100, 0, 101, 99> }}, {{ area = <100, {}, 101, 200> }}]
            armies = [{{ unit = 'person', team = 0, count = 500, area = <87, 93, 99, 107>, goal = <125, 100> }}]",
            99.0 + width
        );
        let mut plain = Plain::new(frame, &text);
        let mut passed = |seconds| plain.run(seconds).share("", |at: Vec2| at.x > 101.0) * 500.0;
        let before = passed(8);
        let flow = (passed(40) - before) / (40.0 * width);
        assert!((1.4..2.2).contains(&flow), "{flow} through {width} m");
    }
}
