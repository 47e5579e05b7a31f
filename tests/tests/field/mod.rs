//! Small battles written in place.
#![allow(dead_code, reason = "each test file uses its own part")]

use throng_battle::{Battle, Scenario, Simd};
use throng_math::Vec2;

pub const UNITS: &str = "
    [units.spearman]
    attack = { range = 1.0, damage = 12, cooldown = 1.2 }
    [units.porter]
";

pub fn army(unit: &str, team: u8, count: u32, area: [f32; 4], goal: &str) -> String {
    let goal = if goal.is_empty() { String::new() } else { format!("goal = {goal}") };
    format!(
        "[[armies]]\nunit = '{unit}'\nteam = {team}\ncount = {count}\narea = {area:?}\n{goal}\n"
    )
}

pub fn start(text: &str) -> Battle {
    Battle::new(&Scenario::parse(&format!("{text}\n{UNITS}"), "test").unwrap(), Simd::detect())
        .unwrap()
}

pub fn on_open_ground(side: u32, text: &str) -> Battle {
    start(&format!("[map]\nsize = [{side}, {side}]\n{text}"))
}

/// A battle on a square map of 1 m cells.
pub fn among_walls(side: u32, is_wall: impl Fn(u32, u32) -> bool, text: &str) -> Battle {
    let row = |y| (0..side).map(|x| if is_wall(x, y) { '@' } else { '.' }).chain(['\n']).collect();
    let rows: String = (0..side).map(row).collect::<Vec<String>>().concat();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("type octile\nheight {side}\nwidth {side}\nmap\n{rows}"))
        .unwrap();
    start(&format!("[map]\nfile = '{}'\n{text}", file.path().display()))
}

/// By entity id.
pub fn positions(battle: &Battle) -> Vec<Vec2> {
    let mut units = Vec::new();
    battle.for_each_unit(|unit| units.push((unit.id, unit.position)));
    units.sort_by_key(|&(id, _)| id);
    units.into_iter().map(|(_, position)| position).collect()
}

pub fn farthest(battle: &Battle, from: Vec2) -> f32 {
    positions(battle).iter().map(|at| at.distance(from)).max_by(f32::total_cmp).unwrap()
}
