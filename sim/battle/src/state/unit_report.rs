//! A unit's fragments, gathered into one value for games and controllers.

use throng_ecs::{Entity, World};
use throng_math::Vec2;

use crate::state::{
    Activity, Elevation, Facing, Group, Health, Kind, Locomotion, Position, Roster, Team,
};

/// One living unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UnitReport<'a> {
    /// Its entity.
    pub id: Entity,
    /// Its team.
    pub team: Team,
    /// The name of its type in the scenario.
    pub kind: &'a str,
    /// The group that it is in; 0 is none.
    pub group: u16,
    /// Its centre on the map.
    pub position: Vec2,
    /// The height of its feet.
    pub z: f32,
    /// The direction that it faces, as a unit vector.
    pub facing: Vec2,
    /// The velocity of its own walking or flying, in metres a second.
    pub velocity: Vec2,
    /// Its radius.
    pub radius: f32,
    /// The damage that it can still take.
    pub health: f32,
    /// The range of its attack, between the two surfaces, if it has one.
    pub range: Option<f32>,
    /// What it is doing.
    pub activity: Activity,
}

pub(crate) fn for_each_unit(world: &World, roster: &Roster, mut visit: impl FnMut(UnitReport<'_>)) {
    let mut units = world.query::<(
        Entity,
        &Team,
        &Kind,
        &Group,
        &Health,
        &Activity,
        (&Position, &Elevation, &Facing, &Locomotion),
    )>();
    for (id, &team, &kind, group, health, &activity, (position, elevation, facing, locomotion)) in
        &mut units
    {
        let kind = &roster[kind];
        visit(UnitReport {
            id,
            team,
            kind: &kind.name,
            group: group.0,
            position: position.0,
            z: elevation.z,
            facing: facing.0,
            velocity: locomotion.velocity * roster.rate(),
            radius: kind.gait.radius,
            health: health.0,
            range: kind.weapon.as_ref().map(|weapon| weapon.range),
            activity,
        });
    }
}
