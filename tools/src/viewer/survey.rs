//! What a player starts with: control groups, and ground to look at.

use glam::Vec3;
use throng_battle::{Battle, Team};
use throng_ecs::Entity;

/// The members of control groups 0 to 9.
pub type Groups = [Vec<Entity>; 10];

#[derive(Debug, Default)]
pub struct Survey {
    /// The scenario's groups among the viewer's units.
    pub groups: Groups,
    /// Round all that is in view, unless the viewer's own army would be lost in that.
    pub bounds: [Vec3; 2],
}

impl Survey {
    pub fn of(battle: &Battle, viewer: Option<Team>) -> Self {
        let (mut groups, [mut all, mut own]) = (Groups::default(), [None::<[Vec3; 2]>; 2]);
        let rules = battle.rules();
        let extent = battle.view(viewer.unwrap_or_default(), |view| {
            battle.for_each_unit(|unit| {
                let [feet, head] = [0.0, rules.units[unit.kind].body_height()]
                    .map(|up| unit.position.extend(unit.z + up));
                let grow = |bounds: &mut Option<[Vec3; 2]>| {
                    let [low, high] = bounds.unwrap_or([feet; 2]);
                    *bounds = Some([low.min(feet), high.max(head)]);
                };
                if viewer.is_none() || view.sees(unit.team, unit.position, unit.radius) {
                    grow(&mut all);
                }
                if viewer == Some(unit.team) {
                    grow(&mut own);
                    groups
                        .get_mut(usize::from(unit.group))
                        .filter(|_| unit.group > 0)
                        .into_iter()
                        .for_each(|it| it.push(unit.id));
                }
            });
            view.extent()
        });
        let (all, across) =
            (all.unwrap_or([Vec3::ZERO, extent.extend(0.0)]), |[low, high]: [Vec3; 2]| {
                low.distance(high)
            });
        let bounds = own.filter(|&own| 2.5 * across(own) < across(all)).unwrap_or(all);
        Self { groups, bounds }
    }
}
