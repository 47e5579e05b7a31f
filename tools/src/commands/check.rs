//! `throng check`.

use serde_json::json;
use throng_battle::files::{read_map, read_routes};
use throng_battle::{Scenario, Simd};
use throng_frontend::{BattlePlayback, Failure, SetUp, count, launch, note, report};
use throng_scene::Art;

use super::replay::describe;
use crate::arguments::CheckArguments;
use crate::reports::joined;

pub fn run(arguments: &CheckArguments, set_up: &SetUp) -> Result<(), Failure> {
    let path = &arguments.file;
    let has_extension =
        |wanted: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    let (text, json) = if launch::is_snapshot(path) {
        let battle = launch::resume(path, Simd::OFF, set_up)?;
        let (tick, alive) = (battle.runner().tick(), battle.alive());
        (
            format!("a snapshot; tick: {}, units: {}", count(tick), count(alive)),
            json!({ "ok": true, "kind": "snapshot", "tick": tick, "units": alive }),
        )
    } else if launch::is_replay(path) || has_extension("replay") {
        let playback = BattlePlayback::open(path, Simd::OFF, set_up)?;
        playback.check_intact()?;
        playback.notes().iter().for_each(|text| note(text));
        let (first, last) = (playback.replay().first_tick(), playback.replay().last_tick());
        (
            format!("a replay of ticks {} to {}", count(first), count(last)),
            joined(json!({ "ok": true, "kind": "replay" }), describe(&playback)),
        )
    } else if has_extension("map") || has_extension("png") {
        let map = read_map(path)?;
        let (width, height) = (map.width(), map.height());
        let free = map.cells().filter(|&cell| !map.is_wall(cell)).count();
        (
            format!("a map of {width} x {height} cells, {} of them free", count(free)),
            json!({ "ok": true, "kind": "map", "width": width, "height": height, "free": free }),
        )
    } else if has_extension("scen") {
        let routes = read_routes(path, None)?.len();
        (
            format!("a list of {} routes", count(routes)),
            json!({ "ok": true, "kind": "routes", "routes": routes }),
        )
    } else {
        // Deploying the armies also checks the map, and that they fit on it.
        let scenario = Scenario::load(path)?;
        let battle = launch::start(&scenario, Simd::OFF, set_up)?;
        Art::load(&scenario)?;
        let (units, teams) = (battle.spawned(), battle.teams().len());
        (
            format!("a scenario; units: {}, teams: {teams}", count(units)),
            json!({ "ok": true, "kind": "scenario", "units": units, "teams": teams }),
        )
    };
    report(&format!("{}: ok, {text}\n", path.display()), arguments.json.then_some(json))
}
