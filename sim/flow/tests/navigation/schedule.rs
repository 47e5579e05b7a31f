//! What is computed, when, and how long it is kept.

use throng_flow::{Cell, CostGrid, FieldId, Ledger, Navigator, Way, generate};
use throng_math::Vec2;

use crate::rig::{Rig, any_cell, centre, map_with, random};

fn rooms() -> Rig {
    let mut costs = CostGrid::new(256, 256).unwrap();
    generate::rooms(&mut costs, 24, 4, 1);
    Rig::new(&costs, 0.2)
}

fn size(ledger: &Ledger) -> usize {
    let mut bytes = Vec::new();
    ledger.encode(&mut bytes);
    bytes.len()
}

fn distance(way: Way) -> f32 {
    let Way::Toward { distance, .. } = way else { panic!("{way:?}") };
    distance
}

#[test]
fn fields_are_shared_until_they_are_dropped() {
    let mut rig = rooms();
    let (goal, point) = (Cell::new(5, 5), Vec2::splat(60.5));
    let (first, moving) = (rig.ledger.open(0, goal), rig.ledger.open_moving(0));
    rig.ledger.retarget(moving, &[goal]);
    assert_ne!(first, rig.ledger.open(1, goal));
    rig.ledger.keep_only(&[]);
    assert_eq!(first, rig.ledger.open(0, goal));
    for x in 10..50 {
        let field = rig.ledger.open(0, Cell::new(x, 9));
        rig.ledger.keep_only(&[field]);
    }
    let of_no_class = rig.ledger.open(1, goal);
    for field in [first, moving, of_no_class, FieldId::from_bits(0), FieldId::from_bits(u32::MAX)] {
        assert_eq!(rig.way(field, point), Way::NoRoute);
    }
}

#[test]
fn points_and_goals_off_the_map_count_as_its_edge() {
    let mut rig = Rig::new(&map_with(40, 40, &[]), 0.2);
    let field = rig.ledger.open(0, Cell::new(u32::MAX, 7));
    assert_eq!(rig.walk(field, Vec2::splat(3.5), 50.0).last_cell(), Cell::new(39, 7));
    for point in [Vec2::NAN, Vec2::INFINITY, Vec2::splat(-5.0)] {
        assert!(distance(rig.way(field, point)) < 52.0);
    }
}

#[test]
fn old_directions_serve_until_new_ones_are_ready() {
    let mut rig = rooms();
    let (field, point) = (rig.ledger.open_moving(0), Vec2::splat(250.5));
    rig.ledger.retarget(field, &[Cell::new(200, 200), Cell::new(3, 3)]);
    let before = rig.way(field, point);
    rig.ledger.retarget(field, &[Cell::new(3, 3), Cell::new(200, 200), Cell::new(3, 3)]);
    assert_eq!(rig.navigator.update(&mut rig.ledger, u32::MAX), 0);

    rig.ledger.retarget(field, &[Cell::new(3, 3)]);
    let ways: Vec<Way> = (0..200).map(|_| rig.tick(&[(field, point)], 5000)[0]).collect();
    assert!(ways[1] == before && !ways.contains(&Way::Pending));
    assert!(distance(ways[199]) > distance(before) + 200.0);
}

#[test]
fn constant_changes_starve_nobody() {
    for changes_costs in [false, true] {
        let (mut rig, random) = (rooms(), &mut random(1));
        let mut units = Vec::new();
        for at in 0..6 {
            let moving = rig.ledger.open_moving(0);
            let field = if at % 2 == 0 { moving } else { rig.ledger.open(0, Cell::new(3, at)) };
            units.extend([(field, Vec2::splat(250.5)), (field, Vec2::new(250.5, 100.5))]);
        }
        let mut ways = Vec::new();
        for tick in 0..1000 {
            // The goals are far from the units at first, and then near them.
            let corner = if tick < 500 { 2 } else { 230 };
            for &(field, _) in &units {
                rig.ledger.retarget(field, &[Cell::new(corner + tick % 7, corner)]);
            }
            if changes_costs {
                let cell = Cell::new(100 + random.below(10), 100);
                rig.navigator.set_cost(cell, 1 + random.below(9) as u8);
                rig.ledger.costs_changed(cell, cell);
            }
            ways = rig.tick(&units, 20_000);
            assert!(tick < 499 || !ways.contains(&Way::Pending), "tick {tick}: {ways:?}");
        }
        assert!(ways.iter().step_by(4).all(|&way| distance(way) < 100.0), "{ways:?}");
    }
}

#[test]
fn an_update_keeps_near_its_budget() {
    let (mut rig, random) = (rooms(), &mut random(2));
    let mut place = || any_cell(&rig.costs, random);
    let units: Vec<_> = (0..100).map(|_| (rig.ledger.open(0, place()), centre(place()))).collect();
    for _ in 0..100 {
        assert!(rig.navigator.update(&mut rig.ledger, 300_000) < 340_000);
        rig.tick(&units, 0);
    }
    assert!(!rig.tick(&units, 0).contains(&Way::Pending));
}

#[test]
fn a_marching_unit_finds_its_tiles_ready_and_leaves_few_behind() {
    let mut rig = rooms();
    let (field, mut point) = (rig.ledger.open(0, Cell::new(250, 250)), Vec2::splat(3.5));
    let (mut waits, mut largest) = (0, 0);
    loop {
        match rig.tick(&[(field, point)], Navigator::DEFAULT_BUDGET)[0] {
            Way::Toward { direction, .. } => point += 0.25 * direction,
            Way::Pending => waits += 1,
            _ => break,
        }
        largest = largest.max(size(&rig.ledger));
    }
    assert!(waits <= 2 && largest < 800, "{waits} waits, {largest} bytes");
    (0..200).for_each(|_| _ = rig.tick(&[], Navigator::DEFAULT_BUDGET));
    assert!(size(&rig.ledger) < 50);
}

#[test]
fn a_pace_spreads_a_renewal_out_and_delays_no_first_route() {
    let points = (0..64).map(|tile| centre(Cell::new(tile % 8 * 32 + 5, tile / 8 * 32 + 5)));
    let run = |pace: u32| {
        let mut rig = rooms();
        let field = rig.ledger.open_moving(0);
        // For each goal: the ticks that did work, and the distances in the end.
        [Cell::new(3, 3), Cell::new(250, 250)].map(|goal| {
            rig.ledger.retarget(field, &[goal]);
            let (mut busy, mut ways) = (0, Vec::new());
            for _ in 0..100 {
                let budget = Navigator::DEFAULT_BUDGET;
                busy += u32::from(rig.navigator.update_evenly(&mut rig.ledger, budget, pace) > 0);
                ways = points.clone().map(|point| rig.navigator.way(field, point)).collect();
                rig.navigator.note_use(&mut rig.ledger);
            }
            (busy, ways)
        })
    };
    let ([first, renewed], [first_paced, paced]) = (run(u32::MAX), run(100_000));
    assert_eq!((first, &renewed.1), (first_paced, &paced.1));
    assert!(paced.0 > 3 * renewed.0, "{} ticks against {}", paced.0, renewed.0);
}
