//! Painting, placing and the preview.

use std::time::Duration;

use glam::{Vec2, vec2};
use throng_battle::rules::{Area, Goal};
use throng_battle::{Battle, Scenario, Simd};
use throng_flow::Cell;
use throng_frontend::SetUp;

use super::super::{Ask, Lattice, Preview, Previewer, Sort};
use super::{Bench, FIELD, Tool, walls};

fn preview(bench: &Bench, previewer: &mut Previewer) -> Preview {
    let lattice = Lattice { corners: [Vec2::ZERO, vec2(40.0, 20.0)], spacing: 1 };
    previewer.ask(&bench.document, Ask { flow: Some((0, lattice)), focus: None });
    let wait = || std::thread::sleep(Duration::from_millis(2));
    (0..30_000).find_map(|_| previewer.take().ok_or_else(wait).ok()).unwrap()
}

#[test]
fn paint_is_saved_cell_for_cell_and_plays_as_it_will_once_saved() {
    let mut bench = Bench::new(FIELD);
    (bench.hand.radii, bench.hand.cost) = ([0, 4], 40);
    bench.drag(Tool::Wall, &[[21.0, -5.0], [21.0, 13.0]]);
    bench.drag(Tool::Erase, &[[20.5, 5.0]]);
    bench.drag(Tool::Cost, &[[1.0, 19.0]]);
    // Passing over a cell again in one stroke adds nothing.
    bench.drag(Tool::Raise, &[[31.0, 11.0], [31.0, 11.5], [31.0, 11.0]]);
    let (unsaved, saved) = (bench.document.scenario().unwrap(), bench.save());
    assert_eq!(walls(&saved), [0, 1, 3, 4, 5, 6].map(|row| (10, row)));
    let (costs, heights) = saved.cells().unwrap();
    let height = |x, y| heights.as_ref().unwrap().of(Cell::new(x, y));
    assert_eq!(costs.cost(Cell::new(0, 9)), 40);
    assert!((height(15, 5) - 3.0).abs() < 0.002 && height(5, 5) == 0.0);
    assert!((0.5..2.5).contains(&height(17, 5)) && height(17, 5) == height(15, 3));
    let hash = |scenario| {
        let mut battle = Battle::new(scenario, Simd::OFF).unwrap();
        (0..20).map(|_| battle.step(&mut ())).collect::<Vec<_>>()
    };
    assert_eq!(hash(&unsaved), hash(&saved));
}

#[test]
fn generated_ground_survives_its_first_stroke_and_heights_outgrow_their_range() {
    let text = FIELD.replace(
        "cell = 2.0",
        "cell = 2.0\nboulders = { cover = 0.1 }\nhills = { height = 3, size = 5 }",
    );
    let before = Scenario::parse(&text, "").unwrap();
    let mut bench = Bench::new(&text);
    (bench.hand.radii, bench.hand.lift) = ([0, 0], 100.0);
    bench.drag(Tool::Wall, &[[39.0, 19.0]]);
    (0..2).for_each(|_| bench.drag(Tool::Lower, &[[39.0, 19.0]]));
    let [(old_costs, old), (new_costs, new)] = [before, bench.save()].map(|it| it.cells().unwrap());
    let (old, new, corner) = (old.unwrap(), new.unwrap(), Cell::new(19, 9));
    assert!(old_costs.costs().contains(&255) && new_costs.is_wall(corner));
    assert!((new.of(corner) - old.of(corner) + 200.0).abs() < 0.02);
    for cell in old_costs.cells().filter(|&cell| cell != corner) {
        assert!(
            old_costs.cost(cell) == new_costs.cost(cell)
                && (old.of(cell) - new.of(cell)).abs() < 0.01
        );
    }
    bench.drag(Tool::Level, &[[37.0, 19.0], [39.0, 19.0]]);
    let level = bench.save().cells().unwrap().1.unwrap();
    assert!((level.of(corner) - old.of(Cell::new(18, 9))).abs() < 0.02);
}

#[test]
fn each_sort_of_thing_is_placed_moved_and_deleted() {
    let mut bench = Bench::new(FIELD);
    (bench.hand.team, bench.hand.count) = (1, 7);
    bench.drag(Tool::Add(Sort::Army), &[[36.2, 18.1], [30.4, 11.8]]);
    bench.drag(Tool::Goal, &[[3.0, 15.0]]);
    // Drag the army's corner, its goal, and then the whole army, as far as the map allows.
    bench.drag(Tool::Select, &[[30.0, 12.0], [28.0, 13.0]]);
    bench.drag(Tool::Select, &[[3.0, 15.0], [4.0, 16.0]]);
    bench.drag(Tool::Select, &[[32.0, 15.0], [33.0, 95.0]]);
    for (sort, x) in
        [(Sort::Obstacle, 12.0), (Sort::Building, 18.0), (Sort::Body, 24.0), (Sort::Field, 27.0)]
    {
        bench.drag(Tool::Add(sort), &[[x, 10.0]]);
        bench.drag(Tool::Select, &[[x, 10.0], [x, 8.0]]);
    }
    let saved = bench.save();
    let (rules, army) = (saved.rules(), &saved.rules().armies[1]);
    assert_eq!((&*army.unit, army.team, army.count), ("walker", 1, 7));
    assert_eq!(
        (army.area, army.goal),
        (Area::new(29.0, 15.0, 37.0, 20.0), Some(Goal::Point(vec2(4.0, 16.0))))
    );
    assert_eq!(rules.obstacles[0].area, Area::new(10.0, 6.0, 14.0, 10.0));
    let points = [rules.placements[0].at, rules.bodies[0].at, rules.fields[0].at];
    assert_eq!(points, [18.0, 24.0, 27.0].map(|x| vec2(x, 8.0)));
    assert_eq!(Battle::new(&saved, Simd::OFF).unwrap().alive(), 17);

    for place in [[33.0, 17.0], [12.0, 8.0], [18.0, 8.0], [24.0, 8.0], [27.0, 8.0]] {
        bench.drag(Tool::Select, &[place]);
        bench.hand.delete(&mut bench.document);
    }
    let mut rules = bench.save().rules().clone();
    rules.structures.remove("wall").unwrap();
    assert_eq!(&rules, Scenario::parse(FIELD, "").unwrap().rules());
}

#[test]
fn the_preview_follows_the_paint_and_has_the_games_own_set_up() {
    let (mut bench, mut previewer) = (Bench::new(FIELD), Previewer::new(SetUp::new(|_| {})));
    let way =
        |preview: &Preview, place| preview.arrows.iter().find(|it| it.0 == place).map(|it| it.1);
    let open = preview(&bench, &mut previewer);
    assert!(open.alive == 10 && open.units.len() == 10 && !open.closed.contains(&true));
    assert!(way(&open, vec2(17.0, 5.0)).unwrap().abs_diff_eq(Vec2::X, 0.01));

    (bench.hand.radii, bench.hand.lift) = ([0, 0], 9.0);
    bench.drag(Tool::Wall, &[[21.0, 0.0], [21.0, 15.0]]);
    bench.drag(Tool::Raise, &[[1.0, 19.0]]);
    let walled = preview(&bench, &mut previewer);
    assert!(way(&walled, vec2(17.0, 5.0)).unwrap().y > 0.9, "it leads to the gap in the south");
    assert!(way(&walled, vec2(21.0, 5.0)).is_none() && walled.closed[9 * 20] && !walled.closed[10]);

    let mut previewer = Previewer::new(SetUp::new(|battle| assert!(battle.alive() > 10)));
    assert!(preview(&bench, &mut previewer).fault.unwrap().contains("set-up panicked"));
    bench.drag(Tool::Add(Sort::Army), &[[10.0, 10.0]]);
    assert_eq!(preview(&bench, &mut previewer).fault, None);
}
