//! Marches across the published Moving AI maps. Their files are not in this repository, so these
//! tests run only on request; `docs/testing.md` says how.

mod field;

use std::path::{Path, PathBuf};

use field::{army, positions, start};
use rayon::prelude::*;
use throng_battle::Battle;
use throng_battle::files::{read_map, read_routes};
use throng_flow::moving_ai::Route;
use throng_flow::{Cell, CostGrid, FlowField};
use throng_math::{Vec2, vec2};
use throng_tests::on_threads;

const MAPS: [&str; 3] = ["64room_000", "maze512-32-0", "random512-10-0"];
const CELL: f32 = 2.0;
const CROWD: usize = 5000;

fn load(name: &str) -> (PathBuf, CostGrid, Vec<Route>) {
    let folder = std::env::var("MOVING_AI_MAPS").expect("MOVING_AI_MAPS names the folder of maps");
    let path = PathBuf::from(format!("{folder}/{name}.map"));
    let map = read_map(&path).unwrap();
    let routes = read_routes(&path.with_extension("map.scen"), Some(&map)).unwrap();
    (path, map, routes)
}

fn middle(cell: Cell) -> Vec2 {
    (vec2(cell.x as f32, cell.y as f32) + 0.5) * CELL
}

fn march(path: &Path, route: &Route, count: usize) -> Battle {
    let (from, goal) = (middle(route.start), format!("{:?}", middle(route.goal).to_array()));
    let army = army("porter", 0, count as u32, [from.x, from.y, from.x, from.y], &goal);
    start(&format!("[map]\nfile = '{}'\ncell = {CELL}\n{army}", path.display()))
}

/// The ticks and the metres that a lone unit takes.
fn walk(path: &Path, route: &Route) -> (u64, f64) {
    let mut battle = march(path, route, 1);
    let (goal, mut at, mut metres) = (middle(route.goal), positions(&battle)[0], 0.0);
    while at.distance(goal) > 0.2 {
        battle.step(&mut ());
        let before = std::mem::replace(&mut at, positions(&battle)[0]);
        metres += f64::from(before.distance(at));
        assert!(!battle.is_solid(at) && battle.outcome().is_none(), "{route:?}: at {at}");
    }
    (battle.runner().tick(), metres + f64::from(at.distance(goal)))
}

#[test]
#[ignore = "needs MOVING_AI_MAPS"]
fn a_lone_unit_walks_at_most_a_twentieth_more_than_the_published_length() {
    for name in MAPS {
        let (path, _, routes) = load(name);
        let ratio = |route: &Route| {
            on_threads(1, || walk(&path, route)).1 / (f64::from(CELL) * route.length)
        };
        let ratios: Vec<f64> = routes.par_iter().step_by(50).map(ratio).collect();
        let worst = ratios.iter().copied().max_by(f64::total_cmp).unwrap();
        let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
        println!("{name}: {} rows, mean {mean:.3}, worst {worst:.3}", ratios.len());
        assert!(worst <= 1.05, "{name}: {ratios:?}");
    }
}

#[test]
#[ignore = "needs MOVING_AI_MAPS"]
fn five_thousand_cross_each_map_with_little_delay() {
    MAPS.into_par_iter().for_each(|name| on_threads(1, || cross(name)));
}

fn cross(name: &str) {
    let (path, map, routes) = load(name);
    let route = routes.iter().max_by(|a, b| a.length.total_cmp(&b.length)).unwrap();
    let lone = walk(&path, route).0;

    // A unit has arrived on the nearest ground to the goal that gives each a square metre.
    let field = FlowField::new(&map, [route.goal]);
    let mut distances: Vec<f32> = map.cells().filter_map(|cell| field.distance(cell)).collect();
    distances.sort_by(f32::total_cmp);
    let edge = distances[(CROWD as f32 / (CELL * CELL)) as usize];

    // All must leave the first of the rooms by one door, which alone takes more than a lone unit's time.
    let most = lone as f64 * if name == "64room_000" { 3.0 } else { 1.9 };
    let (mut battle, mut arrived) = (march(&path, route, CROWD), vec![false; CROWD]);
    while 100 * arrived.iter().filter(|&&it| it).count() < 99 * CROWD {
        battle.step(&mut ());
        battle.for_each_unit(|unit| {
            let cell = Cell::new((unit.position.x / CELL) as u32, (unit.position.y / CELL) as u32);
            assert!(
                !map.is_wall(cell) && unit.position.min_element() > 0.0,
                "{name}: at {}",
                unit.position
            );
            arrived[unit.id.index() as usize] |= field.distance(cell).is_some_and(|it| it <= edge);
        });
        assert!(
            battle.runner().tick() as f64 <= most,
            "{name}: {} arrived",
            arrived.iter().filter(|&&it| it).count()
        );
    }
    println!(
        "{name}: {:.2} times the {lone} ticks of one",
        battle.runner().tick() as f64 / lone as f64
    );
}
