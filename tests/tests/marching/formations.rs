//! Regiments in formation.

use throng_battle::orders::{Action, MarchOrder, Refusal, Selection};
use throng_battle::rules::Formation;
use throng_battle::{Event, RegimentId, Scenario};
use throng_math::{Vec2, vec2};

use crate::plain::{FRAMES, Plain, assert_near, each, gaps, mean, size};

const SPACING: f32 = 1.2;

fn has_arrived(plain: &Plain) -> bool {
    plain.events.iter().any(|event| matches!(event, Event::Arrived { .. }))
}

fn army(more: &str) -> String {
    format!(
        "armies = [{{ unit = 'man', team = 0, count = 144, area = <25, 92, 41, 108>, {more} }}]"
    )
}

#[test]
fn each_formation_has_its_shape_on_the_way_and_at_the_end() {
    // Ranks and files, less one.
    for (formation, [deep, wide]) in [
        ("formation = 'line'", [2.0, 47.0]),
        ("formation = 'block'", [11.0, 11.0]),
        ("formation = 'wedge'", [11.0, 22.0]),
        ("formation = 'column'", [28.0, 4.0]),
        ("formation = 'skirmish'", [4.0, 94.0]),
        ("formation = 'line', width = 21.6", [7.0, 17.0]),
    ] {
        each(&army(&format!("goal = <160, 100>, {formation}")), |plain| {
            plain.within(60, |it| mean(&it.places("")).x > 125.0);
            assert_near(size(&plain.places("")), vec2(deep, wide) * SPACING, 0.8);
            plain.within(30, has_arrived);
            assert_near(size(&plain.run(3).places("")), vec2(deep, wide) * SPACING, 0.4);
            let low = plain.places("").into_iter().reduce(Vec2::min).unwrap();
            assert_near(low + 0.5 * size(&plain.places("")), vec2(160.0, 100.0), 0.2);
            assert!(
                plain.units(0, "").iter().all(|unit| unit.facing.x > 0.99)
                    && gaps(&plain.places(""))[0] > 1.1
            );
        });
    }
}

#[test]
fn a_ring_is_hollow_and_faces_outward() {
    each(&army("goal = <100, 100>, formation = 'ring'"), |plain| {
        plain.within(40, has_arrived);
        for unit in plain.run(3).units(0, "") {
            let out = unit.at - vec2(100.0, 100.0);
            assert!(
                (7.0..13.0).contains(&out.length()) && unit.facing.dot(out.normalize()) > 0.99,
                "{unit:?}"
            );
        }
    });
}

#[test]
fn a_scenarios_own_shape_is_scaled_to_hold_the_regiment() {
    let text = format!(
        "shapes.horns.rows = ['#.#', '###']\n{}",
        army("goal = <120, 100>, shape = 'horns'")
    );
    each(&text, |plain| {
        plain.within(50, has_arrived);
        let places = plain.run(3).places("");
        let front = places.iter().map(|at| at.x).max_by(f32::total_cmp).unwrap();
        // Five squares of 6.4 m hold them.
        assert_near(size(&places), vec2(12.9 - SPACING, 19.3 - SPACING), 1.3);
        assert_eq!(plain.share("", |at| at.x > front - 4.0 && (at.y - 100.0).abs() < 2.0), 0.0);
    });
}

#[test]
fn each_type_has_its_own_place_and_spacing_and_all_keep_the_slowest_pace() {
    let text = "units.cart = { radius = 1, speed = 1.5, place = 'rear', spacing = 5 }
        units.horse = { radius = 0.7, speed = 9, place = 'wings' }
        armies = [
            { unit = 'archer', team = 0, count = 60, area = <34, 90, 40, 110>, regiment = 1 },
            { unit = 'man', team = 0, count = 120, area = <22, 90, 32, 110>, regiment = 1 },
            { unit = 'horse', team = 0, count = 18, area = <10, 90, 20, 110>, regiment = 1 },
            { unit = 'cart', team = 0, count = 4, area = <42, 90, 46, 110>, regiment = 1 },
        ]";
    each(text, |plain| {
        let march = MarchOrder::new(plain.frame.point(170.0, 100.0), Formation::Block);
        let before = mean(&plain.give(Selection::all(), Action::March(march)).run(35).places(""));
        let [men, archers, carts] =
            ["man", "archer", "cart"].map(|kind| mean(&plain.places(kind)).x);
        assert!(
            men > archers + 4.0 && archers > carts + 2.0 && men < carts + 20.0,
            "{men} {archers} {carts}"
        );
        assert_eq!(
            [plain.share("horse", |at| at.y > 108.0), plain.share("horse", |at| at.y < 92.0)],
            [0.5, 0.5]
        );
        assert!(gaps(&plain.places("cart"))[0] > 4.5 && gaps(&plain.places("man"))[119] < 1.4);
        assert_near(mean(&plain.run(10).places("")) - before, vec2(15.0, 0.0), 0.5);

        plain.give(Selection::all(), Action::March(march.at_own_pace())).run(12);
        assert!(mean(&plain.places("horse")).x > mean(&plain.places("cart")).x + 50.0);
    });
}

#[test]
fn a_line_wheels_to_a_facing_and_keeps_each_man_in_his_file() {
    each(&army("goal = <70, 100>, formation = 'line', width = 28.8"), |plain| {
        plain.within(30, has_arrived);
        let before = plain.run(3).places("");
        let march = MarchOrder::new(plain.frame.point(70.0, 100.0), Formation::Line).width(28.8);
        plain.give(Selection::all(), Action::March(march.facing(plain.frame.way(Vec2::Y))));
        for _ in 0..25 {
            assert!(gaps(&plain.run(1).places(""))[0] > 0.9, "the ranks broke");
        }
        for (unit, before) in plain.units(0, "").into_iter().zip(before) {
            assert_near(unit.at - vec2(70.0, 100.0), (before - vec2(70.0, 100.0)).perp(), 0.2);
            assert!(unit.facing.y > 0.99);
        }
    });
}

#[test]
fn a_line_turns_about_on_the_spot() {
    each(&army("goal = <100, 100>, formation = 'line'"), |plain| {
        plain.within(40, has_arrived);
        let before = plain.run(3).places("");
        plain
            .give(Selection::all(), Action::Move(plain.frame.point(30.0, 100.0), Formation::Line))
            .run(10);
        for (at, before) in plain.places("").into_iter().zip(before) {
            assert_near(at - before, vec2(-28.0, 0.0), 3.0);
        }
    });
}

#[test]
fn a_block_files_through_a_gate_and_forms_again_before_it_goes_on() {
    let walls = "obstacles = [{ area = <70, 0, 72, 98> }, { area = <70, 102, 72, 200> }]";
    each(&format!("{walls}\n{}", army("goal = <185, 100>, formation = 'block'")), |plain| {
        plain.within(70, |it| mean(&it.places("")).x > 140.0);
        assert_near(size(&plain.places("")), Vec2::splat(11.0 * SPACING), 1.5);
        plain.within(25, has_arrived);
    });
}

#[test]
fn a_line_flows_round_boulders_and_keeps_its_front() {
    let map = "map = { size = [100, 100], cell = 2.0, boulders = { cover = 0.03, size = 2 } }";
    each(&format!("{map}\n{}", army("goal = <170, 100>, formation = 'line'")), |plain| {
        plain.within(70, |it| mean(&it.places("")).x > 120.0);
        assert!(
            size(&plain.places("")).y > 50.0
                && plain.share("", |at| (at.x - 121.0).abs() < 10.0) > 0.9
        );
        plain.within(40, has_arrived);
    });
}

#[test]
fn two_regiments_pass_through_each_other_with_little_delay() {
    let text = "armies = [
        { unit = 'man', team = 0, count = 400, area = <38, 88, 62, 112>, goal = <160, 100>, formation = 'block' },
        { unit = 'porter', team = 0, count = 400, area = <138, 88, 162, 112>, goal = <40, 100.5>, formation = 'block' },
    ]";
    // Alone, each takes 37 s.
    each(text, |plain| {
        _ = plain.within(48, |it| {
            it.share("man", |at| at.x > 147.0) + it.share("porter", |at| at.x < 53.0) == 2.0
        })
    });
}

#[test]
fn one_order_keeps_the_order_of_battle_and_gives_the_whole_front_its_width() {
    let text = "units.left = {}\nunits.right = {}
        armies = [
            { unit = 'left', team = 0, count = 100, area = <40, 50, 48, 70>, facing = <@1, 0> },
            { unit = 'man', team = 0, count = 200, area = <40, 25, 48, 49>, facing = <@1, 0> },
            { unit = 'right', team = 0, count = 100, area = <40, 4, 48, 24>, facing = <@1, 0> },
            { unit = 'archer', team = 0, count = 100, area = <20, 25, 28, 49>, facing = <@1, 0> },
        ]
        orders = [{ tick = 0, team = 0, action = 'move', to = <120, 130>, formation = 'line', facing = <@0, 1>, width = 84 }]";
    each(text, |plain| {
        plain.run(100);
        let [left, men, right, archers] =
            ["left", "man", "right", "archer"].map(|kind| mean(&plain.places(kind)));
        assert_near(left - men, vec2(-32.0, 0.0), 1.5);
        assert_near(right - men, vec2(32.0, 0.0), 1.5);
        assert!(archers.y < men.y - 10.0 && (archers.x - 120.0).abs() < 2.0, "{archers} {men}");
        assert!((size(&plain.places("")).x - 83.0).abs() < 2.0 && gaps(&plain.places(""))[0] > 1.0);
    });
}

#[test]
fn regiments_divide_and_those_on_one_march_merge() {
    each(&army("facing = <@1, 0>"), |plain| {
        let regiments = |plain: &Plain| {
            let mut all = Vec::new();
            plain.battle.for_each_regiment(|it| all.push((it.id, it.members)));
            all
        };
        let parts =
            regiments(plain.give(Selection::all(), Action::Regiments(3, Formation::Loose)).run(3));
        assert_eq!(Vec::from_iter(parts.iter().map(|it| it.1)), [48; 3]);
        for (id, _) in parts {
            assert_eq!(plain.units(0, "").iter().filter(|unit| unit.regiment == id).count(), 48);
            plain.give(
                Selection::regiment(id),
                Action::Move(plain.frame.point(90.0, 100.0), Formation::Block),
            );
        }
        assert_near(size(&plain.run(35).places("")), Vec2::splat(11.0 * SPACING), 0.3);
        assert!(matches!(regiments(plain)[..], [(id, 144)] if id != RegimentId::NONE));
    });
}

#[test]
fn in_a_fight_the_next_rank_steps_up_and_the_line_holds() {
    let text = "armies = [
        { unit = 'man', team = 0, count = 240, area = <88, 85, 100, 115>, goal = <94, 100>, facing = <@1, 0>, formation = 'line', width = 28.8, stance = 'defensive' },
        { unit = 'man', team = 1, count = 200, area = <140, 87, 150, 113>, goal = <40, 100>, formation = 'line', width = 24 },
    ]";
    each(text, |plain| {
        plain.within(60, |it| it.places("").len() < 170);
        let places = plain.places("");
        // Each stretch of the front has a man in it, and nobody has run out or been driven back.
        for stretch in 0..8 {
            let own = places.iter().filter(|at| (at.y - (89.5 + 3.0 * stretch as f32)).abs() < 1.5);
            let foremost = own.map(|at| at.x).max_by(f32::total_cmp).unwrap();
            assert!((95.0..104.0).contains(&foremost), "{foremost}");
        }
        assert!(plain.units(1, "").iter().all(|unit| unit.at.x > 92.0) && size(&places).y < 34.0);
    });
}

#[test]
fn skirmishers_fall_back_as_they_shoot() {
    let text = "units.slow = { extends = 'tough', speed = 1.5 }
        armies = [
            { unit = 'archer', team = 0, count = 40, area = <120, 85, 126, 115>, goal = 'enemy', formation = 'skirmish', facing = <@1, 0> },
            { unit = 'slow', team = 1, count = 60, area = <170, 85, 174, 115>, goal = 'enemy' },
        ]";
    each(text, |plain| {
        let lost =
            |plain: &Plain, team| plain.units(team, "").iter().map(|it| it.lost).sum::<f32>();
        let (before, from) = (lost(plain.run(25), 1), mean(&plain.places("")));
        assert!(mean(&plain.run(35).places("")).x < from.x - 35.0 && lost(plain, 0) == 0.0);
        // Standing, they would shoot 700 times.
        assert!(lost(plain, 1) - before > 450.0, "{}", lost(plain, 1) - before);
    });
}

#[test]
fn a_march_that_cannot_be_is_refused() {
    let mut plain = Plain::new(FRAMES[0], &army("facing = 0"));
    let march = MarchOrder::new(vec2(50.0, 50.0), Formation::Line);
    let marches = [
        march.width(0.0),
        march.width(f32::NAN),
        march.facing(Vec2::ZERO),
        march.facing(Vec2::INFINITY),
    ];
    for action in
        marches.map(Action::March).into_iter().chain([Action::Regiments(0, Formation::Line)])
    {
        plain.give(Selection::all(), action).run(1);
        assert!(
            matches!(plain.events.pop(), Some(Event::Refused { reason: Refusal::Malformed, .. })),
            "{action:?}"
        );
    }
}

#[test]
fn keys_that_cannot_go_together_are_named() {
    let head = "map.size = [9, 9]\nunits.man = {}\narmies = [{ unit = 'man', team = 0, count = 1, area = [1, 1, 2, 2] }]\n";
    for (text, message) in [
        (
            "orders = [{ tick = 0, team = 0, action = 'move', to = [1, 1], width = 5 }]",
            "is for a march with a `formation`",
        ),
        ("shapes.a.rows = ['#', '##']", "must be of one length"),
        ("shapes.a.rows = ['x']", "may have only `#` and `.`"),
        ("shapes.a.rows = []", "must end with a row"),
        ("obstacles = [{ area = [0, 0, 1, 1], speed = 0.5 }]", "give a `cost` below 255"),
        (
            "obstacles = [{ area = [0, 0, 1, 1], cost = 5, ground = 'wood' }]",
            "cannot go with `ground`",
        ),
    ] {
        let error = Scenario::parse(&format!("{head}{text}"), "case").unwrap_err().to_string();
        assert!(error.contains(message) && error.contains('4'), "{error}");
    }
}
