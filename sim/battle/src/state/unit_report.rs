//! A unit's fragments, gathered into one value for games and controllers.

use throng_ecs::{Entity, World};
use throng_math::Vec2;

use crate::rules::Stance;
use crate::state::{
    Activity, Elevation, Facing, Group, Health, Kind, Locomotion, Position, Profile, RegimentId,
    Roster, Squad, SquadMember, Squads, Target, Team, UnitStance,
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
    /// The regiment that it is in, or [`RegimentId::NONE`].
    pub regiment: RegimentId,
    /// Whether it runs away with its regiment.
    pub is_routing: bool,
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
    /// The health that it has when unhurt, with any effects and upgrades.
    pub full_health: f32,
    /// The longest range of its weapons, between the two surfaces, if it has any.
    pub range: Option<f32>,
    /// What it is doing.
    pub activity: Activity,
    /// How readily it fights.
    pub stance: Stance,
    /// The enemy that it chases or attacks.
    pub target: Option<Entity>,
}

pub(crate) fn for_each_unit(world: &World, roster: &Roster, mut visit: impl FnMut(UnitReport<'_>)) {
    let squads = world.resource::<Squads>();
    let mut units = world.query::<(
        (Entity, &Team, &Kind, &Profile, &Group, &SquadMember),
        (&Health, &Activity, &UnitStance, Option<&Target>),
        (&Position, &Elevation, &Facing, Option<&Locomotion>),
    )>();
    for (who, state, motion) in &mut units {
        let (id, &team, &kind, &profile, group, &member) = who;
        let (health, &activity, stance, target) = state;
        let (position, elevation, facing, locomotion) = motion;
        let kind = roster.of(kind, team, profile);
        visit(UnitReport {
            id,
            team,
            kind: &kind.name,
            group: group.0,
            regiment: squads.regiment(member),
            is_routing: squads.get(member).is_some_and(Squad::is_routing),
            position: position.0,
            z: elevation.z,
            facing: facing.0,
            velocity: locomotion.map_or(Vec2::ZERO, |it| it.velocity * roster.rate()),
            radius: kind.gait.radius,
            health: health.0,
            full_health: kind.spec.health,
            range: kind.weapons.iter().map(|weapon| weapon.range).reduce(throng_math::max),
            activity,
            stance: stance.get(),
            target: target.and_then(|target| target.get()),
        });
    }
}
