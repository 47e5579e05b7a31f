//! Types of ground, and slopes.

use throng_battle::Obstacles;
use throng_battle::rules::{Area, GroundType};

use crate::plain::{FRAMES, Plain, each, mean, size};

/// The metres a second of one unit that crosses the whole map.
fn speed(text: &str, travel: &str) -> f32 {
    let army = "armies = [{ unit = 'one', team = 0, count = 1, area = <21, 101, 21, 101>, goal = <190, 101> }]";
    let mut plain =
        Plain::new(FRAMES[1], &format!("units.one.travel = '{travel}'\n{text}\n{army}"));
    let from = plain.run(2).places("")[0];
    plain.run(10).places("")[0].distance(from) / 10.0
}

#[test]
fn each_way_of_moving_has_its_speed_on_each_type_of_ground() {
    for (ground, travel, factor) in [
        ("road", "foot", 1.2),
        ("road", "wheels", 1.5),
        ("wood", "foot", 0.7),
        ("wood", "hooves", 0.4),
        ("marsh", "foot", 0.5),
        ("shallow_water", "hooves", 0.6),
        ("deep_water", "amphibious", 0.6),
    ] {
        let found = speed(
            &format!("obstacles = [{{ area = [0, 0, 200, 200], ground = '{ground}' }}]"),
            travel,
        );
        assert!((found - 3.0 * factor).abs() < 0.03, "{travel} on {ground}: {found}");
    }
    let wood =
        "grounds.wood.hooves = 0.9\nobstacles = [{ area = [0, 0, 200, 200], ground = 'wood' }]";
    assert!((speed(wood, "hooves") - 2.7).abs() < 0.03 && (speed(wood, "foot") - 2.1).abs() < 0.03);
    assert!(
        (speed("obstacles = [{ area = [0, 0, 200, 200], cost = 9, speed = 0.25 }]", "foot") - 0.75)
            .abs()
            < 0.03
    );
}

#[test]
fn a_climb_is_slower_by_its_formula_and_a_descent_is_not() {
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    let mut encoder = png::Encoder::new(file.reopen().unwrap(), 200, 200);
    encoder.set_color(png::ColorType::Grayscale);
    let ramp = Vec::from_iter((0..200).flat_map(|y| [y as u8; 200]));
    encoder.write_header().unwrap().write_image_data(&ramp).unwrap();
    let map = |low, high| {
        format!(
            "map = {{ heights = {{ file = '{}', low = {low}, high = {high} }} }}",
            file.path().display()
        )
    };
    // The case's +x is the map's +y, which rises by 0.4 m in a metre.
    let (up, down) = (speed(&map(0, 102), "foot"), speed(&map(102, 0), "foot"));
    assert!((up - 3.0 / 1.6).abs() < 0.03 && (down - 3.0).abs() < 0.03, "{up} and {down}");
}

#[test]
fn a_river_is_forded_on_foot_and_swum_by_the_amphibious() {
    let text = "units.frog.travel = 'amphibious'
        obstacles = [{ area = <96, 0, 104, 200>, ground = 'deep_water' }, { area = <96, 150, 104, 160>, ground = 'shallow_water' }]
        armies = [
            { unit = 'porter', team = 0, count = 80, area = <70, 90, 82, 102>, goal = <130, 96> },
            { unit = 'frog', team = 0, count = 20, area = <70, 70, 80, 80>, goal = <130, 75> },
        ]";
    each(text, |plain| {
        for _ in 0..70 {
            plain.run(1);
            assert_eq!(
                plain.share("porter", |at| (96.0..104.0).contains(&at.x)
                    && !(150.0..160.0).contains(&at.y)),
                0.0
            );
            assert_eq!(plain.share("frog", |at| at.y > 100.0), 0.0);
        }
        assert_eq!(plain.share("", |at| at.x > 115.0), 1.0);
    });
}

#[test]
fn a_cart_takes_a_road_that_is_longer_but_quicker() {
    let text = "units.cart.travel = 'wheels'
        obstacles = [{ area = <0, 110, 200, 116>, ground = 'road' }]
        armies = [{ unit = 'cart', team = 0, count = 1, area = <10, 100, 10, 100>, goal = <190, 100> }]";
    each(text, |plain| {
        assert!((110.0..116.0).contains(&plain.run(20).places("")[0].y));
        plain.within(30, |it| it.places("")[0].x > 189.0);
    });
}

#[test]
fn a_wood_stops_half_of_a_shot_and_nothing_of_a_blow_and_water_stops_no_sight() {
    let text = "obstacles = [{ area = <96, 0, 100, 200>, ground = 'deep_water' }]
        armies = [
            { unit = 'archer', team = 0, count = 1, area = <90, 50, 90, 50> },
            { unit = 'man', team = 0, count = 1, area = <109, 150, 109, 150> },
            { unit = 'porter', team = 1, count = 1, area = <110, 50, 110, 50> },
            { unit = 'porter', team = 1, count = 1, area = <110.2, 150, 110.2, 150> },
        ]";
    let losses = |has_wood: bool| {
        let mut plain = Plain::new(FRAMES[0], text);
        if has_wood {
            let world = plain.battle.runner().world();
            world
                .resource_mut::<Obstacles>()
                .add_ground(Area::new(104.0, 0.0, 200.0, 200.0), GroundType::Wood);
        }
        Vec::from_iter(plain.run(8).units(1, "").iter().map(|unit| unit.lost))
    };
    let (open, wood) = (losses(false), losses(true));
    assert!(
        open[0] >= 4.0 && open[1] >= 70.0 && wood == [0.5 * open[0], open[1]],
        "{open:?} {wood:?}"
    );
}

#[test]
fn a_regiment_keeps_its_ranks_through_a_wood() {
    let text = "obstacles = [{ area = <60, 0, 100, 200>, ground = 'wood' }]
        armies = [{ unit = 'man', team = 0, count = 100, area = <30, 94, 42, 106>, goal = <170, 100>, formation = 'block' }]";
    each(text, |plain| {
        plain.within(60, |it| mean(&it.places("")).x > 80.0);
        assert!(size(&plain.places("")).max_element() < 12.5);
    });
}
