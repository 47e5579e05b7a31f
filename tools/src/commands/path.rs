//! `throng path`.

use rayon::prelude::*;
use serde_json::json;
use throng_battle::files::{read_map, read_routes};
use throng_flow::Pathfinder;
use throng_flow::moving_ai::Route;

use crate::arguments::PathArguments;
use crate::failure::Failure;
use crate::terminal::{progress_bar, report};

pub fn run(arguments: &PathArguments) -> Result<(), Failure> {
    let map = read_map(&arguments.map)?;
    let routes = read_routes(&arguments.scen, Some(&map))?;
    let bar = progress_bar(routes.len() as u64);
    let measure = |finder: &mut Pathfinder<'_>, route: &Route| {
        bar.inc(1);
        finder.length(route.start, route.goal)
    };
    let lengths: Vec<_> = routes.par_iter().map_init(|| Pathfinder::new(&map), measure).collect();
    drop(bar);

    if arguments.json {
        return report("", Some(json!({ "lengths": lengths })));
    }
    let line = |(Route { start, goal, length: given, .. }, length): (&Route, Option<f64>)| {
        let length = length.map_or("no route".to_owned(), |length| format!("{length:.5}"));
        format!(
            "({}, {}) to ({}, {}): {length} (the file says {given})\n",
            start.x, start.y, goal.x, goal.y
        )
    };
    report(&routes.iter().zip(lengths).map(line).collect::<String>(), None)
}
