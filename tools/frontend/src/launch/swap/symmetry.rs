//! Whether a swap gives the same match from the other side.
//!
//! It does if everything that the swap leaves in place is symmetric under a rotation by 180 degrees. Boulders and hills
//! always pass: each seed generates new ones, which favour one side as often as the other.

use glam::Vec2;
use throng_battle::rules::{Area, LooseBody, Obstacle, Placement, Rules};
use throng_battle::{InputError, Scenario};
use toml_edit::{DocumentMut, Item};

use super::HalfTurn;
use crate::toml_items::{entries, items};

/// Positions and angles that are closer than this, in metres or degrees, count as equal.
const ROUNDING: f32 = 0.01;

/// Why a swap would give a different match in this scenario, or `None` if it is symmetric.
pub fn asymmetry(scenario: &Scenario) -> Result<Option<&'static str>, InputError> {
    let (rules, (costs, heights)) = (scenario.rules(), scenario.cells()?);
    let (map, turn) = (&rules.map, HalfTurn::of(rules));
    let extent = Vec2::new(costs.width() as f32, costs.height() as f32) * map.cell;
    let is_centred = is_near(turn.origin, extent);
    let fixed_costs = map.file.as_ref().map(|_| costs.costs());
    let fixed_heights = map.heights.as_ref().and(heights.as_ref()).map(|it| it.heights());
    let reasons = [
        (!rules.scripts.is_empty(), "a script may name places, which are not turned"),
        (has_trigger_with_position(rules), "a trigger names a place or runs a script"),
        (!rules.fields.is_empty(), "the fields are not turned"),
        (
            !has_mirrors(&rules.placements, |a, b| is_turned_placement(a, b, turn)),
            "the structures are not the same for both sides",
        ),
        (
            !has_mirrors(&rules.bodies, |a, b| is_turned_body(a, b, turn)),
            "the loose bodies are not the same for both sides",
        ),
        // A map has a whole number of cells, so `--units` may make it up to one cell too large.
        (
            !turn.origin.abs_diff_eq(extent, map.cell + ROUNDING),
            "the armies are not centred on the map, so its edges are not the same for both sides",
        ),
        (
            !obstacles_are_symmetric(&rules.obstacles, turn, extent, map.cell),
            "the obstacles are not the same for both sides",
        ),
        (map.rooms.is_some(), "the walls of the rooms are not turned"),
        (
            fixed_costs.is_some_and(|cells| !is_symmetric(cells, is_centred)),
            "the map's cells are not the same for both sides",
        ),
        (
            fixed_heights.is_some_and(|cells| !is_symmetric(cells, is_centred)),
            "the map's heights are not the same for both sides",
        ),
    ];
    Ok(reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason)))
}

fn is_near(a: Vec2, b: Vec2) -> bool {
    a.abs_diff_eq(b, ROUNDING)
}

/// Half a turn about the middle of a grid reverses the order of its cells.
fn is_symmetric<T: PartialEq>(cells: &[T], is_centred: bool) -> bool {
    cells.iter().all(|cell| *cell == cells[0])
        || (is_centred && cells.iter().eq(cells.iter().rev()))
}

fn has_mirrors<T>(all: &[T], is_turned: impl Fn(&T, &T) -> bool) -> bool {
    all.iter().all(|one| all.iter().any(|other| is_turned(one, other)))
}

fn are_opposite(a: f32, b: f32) -> bool {
    ((a - b).rem_euclid(360.0) - 180.0).abs() < ROUNDING
}

fn is_turned_placement(a: &Placement, b: &Placement, turn: HalfTurn) -> bool {
    is_near(turn.point(a.at), b.at) && are_opposite(a.facing, b.facing) && a.fields.is_empty() && {
        let mut turned = a.clone();
        turned.at = b.at;
        turned.facing = b.facing;
        turned.clears = a.clears.map(|area| Area { low: -area.high, high: -area.low });
        turned == *b
    }
}

fn is_turned_body(a: &LooseBody, b: &LooseBody, turn: HalfTurn) -> bool {
    // A box looks the same after half a turn, and a ball after any turn.
    let is_alike = a.radius.is_some() || (a.size.is_some() && a.facing == b.facing);
    is_near(turn.point(a.at), b.at) && (is_alike || are_opposite(a.facing, b.facing)) && {
        let (mut turned, [x, y, z]) = (a.clone(), a.velocity);
        turned.at = b.at;
        turned.facing = b.facing;
        turned.colour = b.colour;
        turned.velocity = [-x, -y, z];
        turned == *b
    }
}

fn obstacles_are_symmetric(all: &[Obstacle], turn: HalfTurn, extent: Vec2, cell: f32) -> bool {
    // The whole cells that an obstacle covers.
    let cover = |Obstacle { area, .. }: &Obstacle| {
        let low = (area.low / cell).floor();
        let high = (area.high / cell).ceil().max(low + 1.0);
        [low, high].map(|corner| (corner * cell).clamp(Vec2::ZERO, extent))
    };
    let surface = |it: &Obstacle| (it.cost, it.speed, it.ground);
    let mirror_of = |a: &Obstacle| {
        let [high, low] = cover(a).map(|corner| turn.point(corner));
        all.iter().position(|b| {
            let [mirror_low, mirror_high] = cover(b);
            (surface(a), a.from, a.until) == (surface(b), b.from, b.until)
                && is_near(low, mirror_low)
                && is_near(high, mirror_high)
        })
    };
    let Some(mirrors) = all.iter().map(mirror_of).collect::<Option<Vec<usize>>>() else {
        return false;
    };
    // Where two obstacles overlap, the later one sets the cost. So their mirror images must be in the same order.
    let conflicts = |a: &Obstacle, b: &Obstacle| {
        let ([a_low, a_high], [b_low, b_high]) = (cover(a), cover(b));
        surface(a) != surface(b) && a_low.cmplt(b_high).all() && b_low.cmplt(a_high).all()
    };
    (0..all.len()).all(|later| {
        (0..later).all(|earlier| {
            mirrors[earlier] < mirrors[later] || !conflicts(&all[earlier], &all[later])
        })
    })
}

/// Whether a trigger names a position or runs a script. In a node's TOML, a position is a list of numbers.
fn has_trigger_with_position(rules: &Rules) -> bool {
    fn has_position(item: &Item) -> bool {
        item.get("node").and_then(Item::as_str) == Some("script")
            || items(Some(item)).any(|it| it.is_integer() || it.is_float() || has_position(it))
            || entries(Some(item)).any(|(_, value)| has_position(value))
    }
    let mut only_triggers = Rules::default();
    only_triggers.triggers.clone_from(&rules.triggers);
    let tree = only_triggers.to_toml().parse::<DocumentMut>().ok();
    tree.is_none_or(|tree| tree.get("triggers").is_some_and(has_position))
}
