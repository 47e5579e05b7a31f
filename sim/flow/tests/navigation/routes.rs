//! Where walkers go, and how directly.

use std::path::PathBuf;

use throng_flow::{Cell, CostGrid, FlowField, Pathfinder, Regions, Way, generate, moving_ai};
use throng_math::Vec2;

use crate::rig::{Rig, any_cell, any_map, any_rough_map, cell_of, centre, map_with, random};

const RADII: [f32; 7] = [0.2, 0.5, 0.2, 0.6, 1.0, 1.5, 2.2];

#[test]
fn every_walker_ends_at_the_nearest_cell_that_it_can_reach() {
    for seed in 0..250 {
        let random = &mut random(seed);
        let mut rig = Rig::new(&any_rough_map(random), RADII[seed as usize % RADII.len()]);
        let room = rig.room();
        let (regions, goal) = (Regions::new(&room), any_cell(&room, random));
        let (ends, field) = (regions.nearest_to(goal), rig.ledger.open(0, goal));
        for _ in 0..12 {
            let start = any_cell(&room, random);
            let Some(end) = regions.of(start).map(|region| ends[region]) else { continue };
            let walk = rig.walk(field, centre(start), 3000.0);
            let case = format!("seed {seed}, from {start:?} to {:?}", walk.points.last());
            assert_eq!((walk.end, walk.last_cell()), (Way::Arrived, end), "{case}");
            assert_eq!(rig.navigator.nearest_reachable(0, start, goal), Some(end), "{case}");
        }
    }
}

/// Joins each cell to every neighbour that its direction can take a unit to, and looks for a cycle.
#[test]
fn no_cell_leads_back_to_itself_or_into_a_wall() {
    for seed in 0..250 {
        let random = &mut random(1000 + seed);
        let mut rig = Rig::new(&any_rough_map(random), RADII[seed as usize % RADII.len()]);
        let room = rig.room();
        let mut field = rig.ledger.open(0, any_cell(&room, random));
        if seed % 2 == 0 {
            field = rig.ledger.open_moving(0);
            let goals: Vec<Cell> = (0..1 + seed % 40).map(|_| any_cell(&room, random)).collect();
            rig.ledger.retarget(field, &goals);
        }
        let units: Vec<_> = room.cells().map(|cell| (field, centre(cell))).collect();
        rig.tick(&units, u32::MAX);
        let ways = rig.tick(&units, u32::MAX);
        let index = |cell: Cell| (cell.y * room.width() + cell.x) as usize;
        let next = |cell: Cell| match ways[index(cell)] {
            Way::Toward { direction, .. } => [direction.with_y(0.0), direction.with_x(0.0)]
                .into_iter()
                .filter_map(|step| Some(cell_of(centre(cell) + step.try_normalize()?)))
                .collect(),
            Way::Pending => panic!("seed {seed}: {cell:?} is pending"),
            _ => Vec::new(),
        };
        let cells = || room.cells().filter(|&cell| !room.is_wall(cell));
        let mut entries = vec![0; ways.len()];
        for to in cells().flat_map(next) {
            assert!(!room.is_wall(to), "seed {seed}: {to:?} has no room");
            entries[index(to)] += 1;
        }
        let mut sources: Vec<Cell> = cells().filter(|&cell| entries[index(cell)] == 0).collect();
        while let Some(cell) = sources.pop() {
            for to in next(cell) {
                entries[index(to)] -= 1;
                sources.extend((entries[index(to)] == 0).then_some(to));
            }
        }
        assert_eq!(cells().find(|&cell| entries[index(cell)] > 0), None, "seed {seed}");
    }
}

#[test]
fn a_moving_field_leads_to_the_nearest_goal_or_has_no_route() {
    let (mut walked, mut shortest) = (0.0, 0.0);
    for seed in 0..100 {
        let random = &mut random(2000 + seed);
        let mut rig = Rig::new(&any_map(random, false), 0.2);
        let cells: Vec<Cell> = (0..20 + seed).map(|_| any_cell(&rig.costs, random)).collect();
        let cells: Vec<Cell> = cells.into_iter().filter(|&cell| !rig.costs.is_wall(cell)).collect();
        let (starts, goals) = cells.split_at(cells.len().min(10));
        let (field, exact) =
            (rig.ledger.open_moving(0), FlowField::new(&rig.costs, goals.to_vec()));
        rig.ledger.retarget(field, goals);
        for &start in starts {
            let walk = rig.walk(field, centre(start), 3000.0);
            let Some(distance) = exact.distance(start) else {
                assert_eq!(walk.end, Way::NoRoute, "seed {seed}");
                continue;
            };
            assert!(walk.end == Way::Arrived && goals.contains(&walk.last_cell()), "seed {seed}");
            (walked, shortest) = (walked + walk.length(), shortest + distance);
        }
    }
    assert!(walked < 1.02 * shortest, "{walked} against {shortest}");
}

#[test]
fn long_walks_among_obstacles_are_about_as_short_as_dijkstras() {
    let builders: [fn(&mut CostGrid); 3] = [
        |costs| generate::rooms(costs, 40, 6, 1),
        |costs| generate::boulders(costs, 0.15, 4, 1),
        |costs| generate::boulders(costs, 0.02, 3, 1),
    ];
    for build in builders {
        let (mut costs, random) = (map_with(700, 500, &[]), &mut random(1));
        build(&mut costs);
        let (mut rig, mut finder) = (Rig::new(&costs, 0.2), Pathfinder::new(&costs));
        let mut ratios = Vec::new();
        for [start, goal] in [(); 30].map(|()| [(); 2].map(|()| any_cell(&costs, random))) {
            let Some(shortest) = finder.length(start, goal) else { continue };
            let field = rig.ledger.open(0, goal);
            ratios.push(rig.walk(field, centre(start), 2000.0).length() / shortest as f32);
        }
        assert!(percentile(&ratios, 100) < 1.05, "{ratios:.3?}");
    }
}

#[test]
fn routes_over_mud_and_roads_cost_little_more_than_the_cheapest() {
    let mut ratios = Vec::new();
    for seed in 0..150 {
        let random = &mut random(3000 + seed);
        let mut costs = any_map(random, true);
        costs.cells().for_each(|cell| costs.set(cell, costs.cost(cell).max(1)));
        let (mut rig, goal) = (Rig::new(&costs, 0.2), any_cell(&costs, random));
        let (field, exact) = (rig.ledger.open(0, goal), FlowField::new(&costs, [goal]));
        for start in [(); 6].map(|()| any_cell(&costs, random)) {
            let Some(cheapest) = exact.distance(start).filter(|&it| it > 30.0) else { continue };
            let price = |it: &[Vec2]| it[0].distance(it[1]) * f32::from(costs.cost(cell_of(it[0])));
            let paid: f32 =
                rig.walk(field, centre(start), 3000.0).points.windows(2).map(price).sum();
            ratios.push(paid / cheapest);
        }
    }
    let [usual, rare] = [50, 90].map(|percent| percentile(&ratios, percent));
    assert!(usual < 1.0 && rare < 1.1, "{usual}, {rare}");
}

fn percentile(values: &[f32], percent: usize) -> f32 {
    let mut values = values.to_vec();
    values.sort_by(f32::total_cmp);
    values[(values.len() - 1) * percent / 100]
}

/// About the angle between each direction and the straight line to the goal, in radians.
fn misses(costs: &CostGrid, goal: Cell, starts: impl Iterator<Item = Cell>) -> Vec<f32> {
    let mut rig = Rig::new(costs, 0.2);
    let field = rig.ledger.open(0, goal);
    let miss = |start: Cell| match rig.way(field, centre(start)) {
        Way::Toward { direction, distance } => {
            let line = centre(goal) - centre(start);
            assert!((distance - line.length()).abs() < 1.0 + 0.02 * distance, "{start:?}");
            direction.distance(line.normalize())
        }
        way => panic!("{way:?} at {start:?}"),
    };
    starts.filter(|&start| start != goal).map(miss).collect()
}

#[test]
fn directions_on_open_ground_point_at_the_goal() {
    let costs = map_with(300, 200, &[]);
    let misses = misses(&costs, Cell::new(77, 130), costs.cells().step_by(7));
    assert!(percentile(&misses, 100) < 1e-4);
}

#[test]
fn a_wall_behind_the_goal_hardly_bends_the_way_to_it() {
    let costs = map_with(500, 400, &[[33, 128, 33, 150]]);
    let far = costs.cells().step_by(13).filter(|cell| cell.x > 100);
    let misses = misses(&costs, Cell::new(50, 140), far);
    let [usual, rare] = [50, 98].map(|percent| percentile(&misses, percent));
    assert!(usual < 0.005 && rare < 0.05, "{usual}, {rare}");
}

/// Walks a rank of 41, one cell apart, and returns where each crosses a column.
fn crossings(costs: &CostGrid, goal: Cell, first: Cell, column: f32) -> Vec<f32> {
    let mut rig = Rig::new(costs, 0.2);
    let field = rig.ledger.open(0, goal);
    let cross = |file: u32| {
        let walk = rig.walk(field, centre(Cell::new(first.x, first.y + file)), 400.0);
        walk.points.iter().find(|point| point.x >= column).unwrap().y
    };
    (0..=40).map(cross).collect()
}

#[test]
fn a_rank_keeps_its_spread_across_tiles() {
    // The wall is out of the way, but keeps the goal from being taken as in plain sight.
    let costs = map_with(1000, 500, &[[985, 225, 985, 450]]);
    for goal in [Cell::new(970, 240), Cell::new(970, 420)] {
        let rows = crossings(&costs, goal, Cell::new(10, 210), 250.0);
        // A quarter of the way to the goal, straight lines are three quarters of a cell apart.
        assert!(rows.windows(6).all(|six| (1.8..5.7).contains(&(six[5] - six[0]))), "{rows:.2?}");
    }
}

#[test]
fn a_wide_gap_is_used_over_its_width() {
    for wall in [128, 140] {
        let costs = map_with(600, 200, &[[wall, 0, wall, 79], [wall, 121, wall, 199]]);
        let rows = crossings(&costs, Cell::new(590, 100), Cell::new(60, 80), wall as f32);
        let is_spread = rows.windows(6).all(|six| six[5] - six[0] > 1.8);
        assert!(is_spread && rows[40] - rows[0] > 28.0, "{rows:.2?}");
    }
}

#[test]
fn a_walker_on_the_line_of_a_corner_gets_past_it() {
    let costs = map_with(40, 40, &[[20, 20, 20, 20]]);
    let cases = [((10.0, 21.0), (30, 21)), ((10.0, 20.0), (30, 20)), ((10.5, 10.5), (30, 30))];
    for (start, (x, y)) in cases {
        let mut rig = Rig::new(&costs, 0.4);
        let field = rig.ledger.open(0, Cell::new(x, y));
        assert_eq!(rig.walk(field, start.into(), 35.0).end, Way::Arrived, "from {start:?}");
    }
}

#[test]
fn a_walker_takes_another_way_when_costs_change() {
    let mut rig = Rig::new(&map_with(200, 100, &[[100, 10, 100, 44], [100, 55, 100, 99]]), 0.2);
    let field = rig.ledger.open(0, Cell::new(190, 50));
    let mut point = centre(Cell::new(10, 50));
    for (cost, rows) in [(255, 0..10), (1, 45..55), (254, 0..10)] {
        point = rig.walk(field, point, 10.0).points.pop().unwrap();
        rig.set_costs(Cell::new(100, 45), Cell::new(100, 54), cost);
        let walk = rig.walk(field, point, 400.0);
        let crossing = walk.points.iter().find(|point| point.x >= 100.5).unwrap();
        assert!(walk.end == Way::Arrived && rows.contains(&cell_of(*crossing).y), "cost {cost}");
    }
}

#[test]
#[ignore = "needs MOVING_AI_MAPS"]
fn walks_are_about_as_short_as_the_published_routes() {
    let folder = PathBuf::from(std::env::var_os("MOVING_AI_MAPS").expect("MOVING_AI_MAPS"));
    for name in ["64room_000", "maze512-32-0", "random512-10-0"] {
        let read =
            |ending| std::fs::read_to_string(folder.join(format!("{name}.{ending}"))).unwrap();
        let mut rig = Rig::new(&moving_ai::parse_map(&read("map")).unwrap(), 0.2);
        let routes = moving_ai::parse_routes(&read("map.scen"), Some(&rig.costs)).unwrap();
        let ratio = |route: &moving_ai::Route| {
            let field = rig.ledger.open(0, route.goal);
            rig.ledger.keep_only(&[field]);
            let walk = rig.walk(field, centre(route.start), 2.0 * route.length as f32 + 2.0);
            assert_eq!((walk.end, walk.last_cell()), (Way::Arrived, route.goal), "{route:?}");
            walk.length() / route.length as f32
        };
        let ratios: Vec<f32> = routes.iter().step_by(50).map(ratio).collect();
        let worst = percentile(&ratios, 100);
        let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
        println!("{name}: {} routes, mean {mean:.4}, worst {worst:.4}", ratios.len());
        assert!(worst <= 1.05, "{name}");
    }
}
