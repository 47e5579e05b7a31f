//! Painting, placing and the preview.

use std::time::Duration;

use glam::{Vec2, vec2};
use throng_battle::rules::{Area, Goal};
use throng_battle::{Battle, Scenario, Simd};
use throng_flow::Cell;
use throng_frontend::SetUp;

use super::super::{ObjectKind, Preview, PreviewRequest, Previewer, SampleGrid};
use super::{FIELD, Fixture, Tool, walls};

fn preview(fixture: &Fixture, previewer: &mut Previewer) -> Preview {
    let grid = SampleGrid { corners: [Vec2::ZERO, vec2(40.0, 20.0)], spacing: 1 };
    previewer.request(&fixture.document, PreviewRequest { flow: Some((0, grid)), focus: None });
    let wait = || std::thread::sleep(Duration::from_millis(2));
    (0..30_000).find_map(|_| previewer.take().ok_or_else(wait).ok()).unwrap()
}

#[test]
fn paint_is_saved_cell_for_cell_and_plays_as_it_will_once_saved() {
    let mut fixture = Fixture::new(FIELD);
    (fixture.tools.radii, fixture.tools.cost) = ([0, 4], 40);
    fixture.drag(Tool::Wall, &[[21.0, -5.0], [21.0, 13.0]]);
    fixture.drag(Tool::Erase, &[[20.5, 5.0]]);
    fixture.drag(Tool::Cost, &[[1.0, 19.0]]);
    // Passing over a cell again in one stroke adds nothing.
    fixture.drag(Tool::Raise, &[[31.0, 11.0], [31.0, 11.5], [31.0, 11.0]]);
    let (error, saved) = (fixture.document.scenario().unwrap(), fixture.save());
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
    assert_eq!(hash(&error), hash(&saved));
}

#[test]
fn generated_ground_survives_its_first_stroke_and_heights_outgrow_their_range() {
    let text = FIELD.replace(
        "cell = 2.0",
        "cell = 2.0\nboulders = { cover = 0.1 }\nhills = { height = 3, size = 5 }",
    );
    let before = Scenario::parse(&text, "").unwrap();
    let mut fixture = Fixture::new(&text);
    (fixture.tools.radii, fixture.tools.lift) = ([0, 0], 100.0);
    fixture.drag(Tool::Wall, &[[39.0, 19.0]]);
    (0..2).for_each(|_| fixture.drag(Tool::Lower, &[[39.0, 19.0]]));
    let [(old_costs, old), (new_costs, new)] =
        [before, fixture.save()].map(|it| it.cells().unwrap());
    let (old, new, corner) = (old.unwrap(), new.unwrap(), Cell::new(19, 9));
    assert!(old_costs.costs().contains(&255) && new_costs.is_wall(corner));
    assert!((new.of(corner) - old.of(corner) + 200.0).abs() < 0.02);
    for cell in old_costs.cells().filter(|&cell| cell != corner) {
        assert_eq!(old_costs.cost(cell), new_costs.cost(cell));
        assert!((old.of(cell) - new.of(cell)).abs() < 0.01);
    }
    fixture.drag(Tool::Level, &[[37.0, 19.0], [39.0, 19.0]]);
    let level = fixture.save().cells().unwrap().1.unwrap();
    assert!((level.of(corner) - old.of(Cell::new(18, 9))).abs() < 0.02);
}

#[test]
fn each_kind_of_object_is_placed_moved_and_deleted() {
    let mut fixture = Fixture::new(FIELD);
    (fixture.tools.team, fixture.tools.count) = (1, 7);
    fixture.drag(Tool::Add(ObjectKind::Army), &[[36.2, 18.1], [30.4, 11.8]]);
    fixture.drag(Tool::Goal, &[[3.0, 15.0]]);
    // Drag the army's corner, its goal, and then the whole army, as far as the map allows.
    fixture.drag(Tool::Select, &[[30.0, 12.0], [28.0, 13.0]]);
    fixture.drag(Tool::Select, &[[3.0, 15.0], [4.0, 16.0]]);
    fixture.drag(Tool::Select, &[[32.0, 15.0], [33.0, 95.0]]);
    for (kind, x) in [
        (ObjectKind::Obstacle, 12.0),
        (ObjectKind::Building, 18.0),
        (ObjectKind::Body, 24.0),
        (ObjectKind::Field, 27.0),
    ] {
        fixture.drag(Tool::Add(kind), &[[x, 10.0]]);
        fixture.drag(Tool::Select, &[[x, 10.0], [x, 8.0]]);
    }
    let saved = fixture.save();
    let (rules, army) = (saved.rules(), &saved.rules().armies[1]);
    assert_eq!((&*army.unit, army.team, army.count), ("walker", 1, 7));
    assert_eq!(army.area, Area::new(29.0, 15.0, 37.0, 20.0));
    assert_eq!(army.goal, Some(Goal::Point(vec2(4.0, 16.0))));
    assert_eq!(rules.obstacles[0].area, Area::new(10.0, 6.0, 14.0, 10.0));
    let points = [rules.placements[0].at, rules.bodies[0].at, rules.fields[0].at];
    assert_eq!(points, [18.0, 24.0, 27.0].map(|x| vec2(x, 8.0)));
    assert_eq!(Battle::new(&saved, Simd::OFF).unwrap().alive(), 17);

    for position in [[33.0, 17.0], [12.0, 8.0], [18.0, 8.0], [24.0, 8.0], [27.0, 8.0]] {
        fixture.drag(Tool::Select, &[position]);
        fixture.tools.delete(&mut fixture.document);
    }
    let mut rules = fixture.save().rules().clone();
    rules.structures.remove("wall").unwrap();
    assert_eq!(&rules, Scenario::parse(FIELD, "").unwrap().rules());
}

#[test]
fn the_preview_follows_the_paint_and_has_the_games_own_set_up() {
    let (mut fixture, mut previewer) = (Fixture::new(FIELD), Previewer::new(SetUp::new(|_| {})));
    let way = |preview: &Preview, position| {
        preview.arrows.iter().find(|it| it.0 == position).map(|it| it.1)
    };
    let open = preview(&fixture, &mut previewer);
    assert!(open.alive == 10 && open.units.len() == 10 && !open.closed.contains(&true));
    assert!(way(&open, vec2(17.0, 5.0)).unwrap().abs_diff_eq(Vec2::X, 0.01));

    (fixture.tools.radii, fixture.tools.lift) = ([0, 0], 9.0);
    fixture.drag(Tool::Wall, &[[21.0, 0.0], [21.0, 15.0]]);
    fixture.drag(Tool::Raise, &[[1.0, 19.0]]);
    let walled = preview(&fixture, &mut previewer);
    assert!(way(&walled, vec2(17.0, 5.0)).unwrap().y > 0.9, "it leads to the gap in the south");
    assert!(way(&walled, vec2(21.0, 5.0)).is_none() && walled.closed[9 * 20] && !walled.closed[10]);

    let mut previewer = Previewer::new(SetUp::new(|battle| assert!(battle.alive() > 10)));
    assert!(preview(&fixture, &mut previewer).error.unwrap().contains("set-up panicked"));
    fixture.drag(Tool::Add(ObjectKind::Army), &[[10.0, 10.0]]);
    assert_eq!(preview(&fixture, &mut previewer).error, None);
}
