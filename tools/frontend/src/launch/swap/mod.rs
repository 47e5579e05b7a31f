//! `--swap`: the same battle, with each side where the other stood.

mod symmetry;

use glam::Vec2;
pub use symmetry::asymmetry;
use throng_battle::rules::{Area, Army, Rules};
use throng_battle::{InputError, Scenario};

/// Rotates everything that belongs to a team by 180 degrees, about the centre of the armies' bounding box. So no army
/// leaves that box. The ground, the structures and the teams' numbers do not change.
pub fn sides(scenario: &Scenario) -> Result<Scenario, InputError> {
    let mut rules = scenario.rules().clone();
    let turn = HalfTurn::of(&rules);
    rules.armies.iter_mut().for_each(turn_in_place);
    rules.orders.iter_mut().for_each(|order| order.facing = order.facing.map(opposite));
    let (areas, mut points) = rules.team_places_mut();
    for Area { low, high } in areas {
        std::mem::swap(low, high);
        points.extend([low, high]);
    }
    points.into_iter().for_each(|point| *point = turn.point(*point));
    Scenario::new(rules)
}

/// A rotation by 180 degrees about the centre of the armies' bounding box.
#[derive(Clone, Copy)]
struct HalfTurn {
    /// Where the origin goes, which is twice that centre.
    origin: Vec2,
}

impl HalfTurn {
    fn of(rules: &Rules) -> Self {
        let areas = || rules.armies.iter().filter(|army| army.count > 0).map(|army| army.area);
        let low = areas().map(|area| area.low).fold(Vec2::INFINITY, Vec2::min);
        let high = areas().map(|area| area.high).fold(Vec2::NEG_INFINITY, Vec2::max);
        Self { origin: low + high }
    }

    fn point(self, point: Vec2) -> Vec2 {
        self.origin - point
    }
}

fn opposite(angle: f32) -> f32 {
    if angle > 0.0 { angle - 180.0 } else { angle + 180.0 }
}

fn turn_in_place(army: &mut Army) {
    army.facing = army.facing.map(opposite);
    if let Some(stripes) = &mut army.stripes {
        // Stripes are measured from the area's low side, which was its high side.
        let rest = army.area.high.x - army.area.low.x - stripes.offset - stripes.width;
        stripes.offset = rest.rem_euclid(stripes.period);
    }
}
