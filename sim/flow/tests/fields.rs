//! Flow fields against Bellman-Ford, and generated maps.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_flow::{Cell, CostGrid, FlowField, Pathfinder, Regions, generate, moving_ai};

/// The cost of a legal step.
fn step(grid: &CostGrid, from: Cell, to: Cell) -> Option<f64> {
    let (dx, dy) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
    let corners = [from, to, Cell::new(from.x, to.y), Cell::new(to.x, from.y)];
    let legal = dx.max(dy) == 1 && corners.iter().all(|&cell| !grid.is_wall(cell));
    let mean = (f64::from(grid.cost(from)) + f64::from(grid.cost(to))) / 2.0;
    legal.then(|| f64::from(dx + dy).sqrt() * mean)
}

fn bellman_ford(grid: &CostGrid, goals: &[Cell]) -> Vec<f64> {
    let cells: Vec<_> = grid.cells().collect();
    let start =
        |cell| if goals.contains(cell) && !grid.is_wall(*cell) { 0.0 } else { f64::INFINITY };
    let mut best: Vec<f64> = cells.iter().map(start).collect();
    loop {
        let before = best.clone();
        for (at, &from) in cells.iter().enumerate() {
            for (via, &to) in cells.iter().enumerate() {
                match step(grid, from, to) {
                    Some(cost) if best[via] + cost < best[at] => best[at] = best[via] + cost,
                    _ => {}
                }
            }
        }
        if best == before {
            return best;
        }
    }
}

fn any_grid() -> impl Strategy<Value = CostGrid> {
    let cost = prop_oneof![Just(0), Just(1), Just(254), Just(255), any::<u8>()];
    (1..14_u32, 1..14_u32, prop::collection::vec(cost, 169)).prop_map(|(width, height, costs)| {
        let mut grid = CostGrid::new(width, height).unwrap();
        grid.cells().zip(costs).for_each(|(cell, cost)| grid.set(cell, cost));
        grid
    })
}

fn any_cell() -> impl Strategy<Value = Cell> {
    (0..10_u32, 0..10_u32).prop_map(|(x, y)| Cell::new(x, y))
}

fn close(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-6 * (1.0 + b) && b.is_finite()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn following_a_field_costs_the_least_there_is(
        grid in any_grid(),
        goals in prop::collection::vec(any_cell(), 0..4),
    ) {
        let field = FlowField::new(&grid, goals.iter().copied());
        for (start, least) in grid.cells().zip(bellman_ford(&grid, &goals)) {
            prop_assert!(close(field.distance(start).map_or(f64::INFINITY, f64::from), least));
            let (mut at, mut spent) = (start, 0.0);
            for _ in grid.cells() {
                let Some(next) = field.next(at) else { break };
                spent += step(&grid, at, next).unwrap();
                at = next;
            }
            let arrived = goals.contains(&at) && close(spent, least);
            prop_assert!(arrived || (least.is_infinite() && at == start));
        }
    }

    #[test]
    fn lengths_and_regions_agree_with_brute_force(grid in any_grid(), goal in any_cell()) {
        let (mut finder, regions) = (Pathfinder::new(&grid), Regions::new(&grid));
        for (start, least) in grid.cells().zip(bellman_ford(&grid, &[goal])) {
            prop_assert!(close(finder.length(start, goal).unwrap_or(f64::INFINITY), least));
            let joined = regions.of(start).is_some() && regions.of(start) == regions.of(goal);
            prop_assert_eq!(joined, least.is_finite());
        }
    }

    #[test]
    fn generated_maps_are_connected(
        (width, height) in (1..60_u32, 1..60_u32),
        (size, door) in (0..12_u32, 0..5_u32),
        seed: u64,
    ) {
        let mut grid = CostGrid::new(width, height).unwrap();
        generate::rooms(&mut grid, size, door, seed);
        prop_assert_eq!(Regions::new(&grid).sizes().len(), 1);
        generate::boulders(&mut grid, 0.3, 2, seed);
        prop_assert!(Regions::new(&grid).sizes().len() <= 1);
    }
}

#[test]
fn generated_maps_have_the_walls_asked_for_and_follow_the_seed() {
    let make = |build: &dyn Fn(&mut CostGrid)| {
        let mut grid = CostGrid::new(200, 200).unwrap();
        build(&mut grid);
        (grid.cells().filter(|&cell| grid.is_wall(cell)).count(), grid)
    };
    let rooms = |seed| make(&|grid| generate::rooms(grid, 50, 3, seed));
    assert_eq!(rooms(1).0, 6 * 200 - 9 - 24 * 3, "six lines, nine crossings, 24 doors");
    let boulders = |seed| make(&|grid| generate::boulders(grid, 0.1, 2, seed));
    assert!((3600..4400).contains(&boulders(1).0));
    assert!(rooms(1) == rooms(1) && rooms(1) != rooms(2));
    assert!(boulders(1) == boulders(1) && boulders(1) != boulders(2));
}

#[test]
fn each_region_has_its_own_nearest_cell_to_a_goal_in_a_wall() {
    let grid = moving_ai::parse_map("height 3\nwidth 5\nmap\n..@@.\n..@@.\n..@@.").unwrap();
    assert_eq!(Regions::new(&grid).nearest_to(Cell::new(2, 1)), [Cell::new(1, 1), Cell::new(4, 1)]);
}
