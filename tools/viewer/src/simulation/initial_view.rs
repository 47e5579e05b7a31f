//! What a player starts with: control groups, and the area that the camera shows.

use glam::Vec3;
use throng_battle::{Battle, Team};
use throng_ecs::Entity;
use throng_physics::destruction::read_leaves;

use crate::app::orbit_camera::OrbitCamera;

/// A siege is seen from this many degrees to the side of the line of fire.
const SIEGE_ANGLE: f32 = 55.0;

/// The members of control groups 0 to 9.
pub type Groups = [Vec<Entity>; 10];

#[derive(Debug, Default)]
pub struct InitialView {
    /// The scenario's groups among the viewer's units.
    pub groups: Groups,
    /// The box to show: all visible units, or only the viewer's army if that would be too small to see. In a siege, it
    /// holds the structures and the units that can break them.
    pub bounds: [Vec3; 2],
    /// The camera's turn.
    pub turn: f32,
}

impl InitialView {
    pub fn of(battle: &Battle, viewer: Option<Team>) -> Self {
        let mut groups = Groups::default();
        // The bounding boxes of all visible units, the viewer's, the siege engines, and the structures.
        let [mut all, mut own, mut engines, mut walls] = [None; 4];
        let rules = battle.rules();
        read_leaves(battle.runner().world(), |leaf| {
            let bounds = leaf.bounds();
            grow(&mut walls, [bounds.low, bounds.high]);
        });
        let breaks_walls = |kind: &str| {
            let mut shots = rules.units[kind].weapons().filter_map(|it| it.projectile.as_ref());
            shots.any(|name| rules.projectiles[name].impact.is_some())
        };
        let extent = battle.view(viewer.unwrap_or_default(), |view| {
            battle.for_each_unit(|unit| {
                let body = [0.0, rules.units[unit.kind].body_height()]
                    .map(|up| unit.position.extend(unit.z + up));
                if viewer.is_none() || view.sees(unit.team, unit.position, unit.radius) {
                    grow(&mut all, body);
                    if walls.is_some() && breaks_walls(unit.kind) {
                        grow(&mut engines, body);
                    }
                }
                if viewer == Some(unit.team) {
                    grow(&mut own, body);
                    if let Some(group) = groups.get_mut(usize::from(unit.group))
                        && unit.group > 0
                    {
                        group.push(unit.id);
                    }
                }
            });
            view.extent()
        });
        if let Some((from, to)) = engines.zip(walls) {
            let line = to[0].midpoint(to[1]) - from[0].midpoint(from[1]);
            let turn = OrbitCamera::turn_toward(line.truncate()) + SIEGE_ANGLE;
            return Self { groups, bounds: [from[0].min(to[0]), from[1].max(to[1])], turn };
        }
        walls.into_iter().for_each(|walls| grow(&mut all, walls));
        let all = all.unwrap_or([Vec3::ZERO, extent.extend(0.0)]);
        let across = |[low, high]: [Vec3; 2]| low.distance(high);
        let bounds = own.filter(|&own| 2.5 * across(own) < across(all)).unwrap_or(all);
        Self { groups, bounds, turn: 0.0 }
    }
}

fn grow(bounds: &mut Option<[Vec3; 2]>, more: [Vec3; 2]) {
    let [low, high] = bounds.unwrap_or(more);
    *bounds = Some([low.min(more[0]), high.max(more[1])]);
}
