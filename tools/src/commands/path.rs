//! `throng path`.

use std::collections::BTreeMap;

use indicatif::ProgressBar;
use rayon::prelude::*;
use serde_json::json;
use throng_battle::files::{read_layers, read_routes};
use throng_flow::Pathfinder;
use throng_flow::moving_ai::{Layers, Route};
use throng_frontend::{Failure, count, note, progress_bar, report};

use crate::arguments::PathArguments;

pub fn run(arguments: &PathArguments) -> Result<(), Failure> {
    let map = read_layers(&arguments.map)?;
    let routes = read_routes(&arguments.scen, Some(&map.land))?;
    let mut rows_by_size = BTreeMap::<_, Vec<usize>>::new();
    for (row, route) in routes.iter().enumerate() {
        rows_by_size.entry(route.map_size).or_default().push(row);
    }
    let (bar, mut lengths) = (progress_bar(routes.len() as u64), vec![None; routes.len()]);
    for (size, rows) in rows_by_size {
        if size != map.size() {
            let ([width, height], rows) = (size, count(rows.len()));
            let text = format!("rows for which the map is scaled to {width} x {height}: {rows}");
            bar.suspend(|| note(&format!("{}: {text}", arguments.scen.display())));
        }
        let scaled = map.scaled(size).expect("the reader has checked each row's size");
        let measured = measure(&scaled, &Vec::from_iter(rows.iter().map(|&row| routes[row])), &bar);
        rows.into_iter().zip(measured).for_each(|(row, length)| lengths[row] = length);
    }
    drop(bar);

    if arguments.json {
        return report("", Some(json!({ "lengths": lengths })));
    }
    let line = |(Route { start, goal, length: given, .. }, length): (&Route, Option<f64>)| {
        let length = length.map_or("no route".to_owned(), |length| format!("{length:.5}"));
        let [start, goal] = [start, goal].map(|cell| format!("({}, {})", cell.x, cell.y));
        format!("{start} to {goal}: {length} (the file says {given})\n")
    };
    report(&routes.iter().zip(lengths).map(line).collect::<String>(), None)
}

/// The shortest length of each route: on water if it starts there, and otherwise on land.
fn measure(map: &Layers, routes: &[Route], bar: &ProgressBar) -> Vec<Option<f64>> {
    let finders = || (Pathfinder::new(&map.land), map.water.as_ref().map(Pathfinder::new));
    let lengths = routes.par_iter().map_init(finders, |(land, water), route| {
        bar.inc(1);
        let by_water = water.as_mut().and_then(|water| water.length(route.start, route.goal));
        by_water.or_else(|| land.length(route.start, route.goal))
    });
    lengths.collect()
}
