//! A *dormant* unit is one that nothing is near enough to disturb. It does not search, steer or collide.
//!
//! These are its tags, and what it must go on doing. `dormancy/` gives the tags.

use throng_crowd::Gait;
use throng_ecs::{Commands, Entity, Fetch, Fragment, Query, World};
use throng_math::{Vec2, max};

use crate::state::{Anchor, Ranks, Regiments, Roster, Squad, SquadMember, Squads, Stage};

/// A unit is in its place within this many metres.
pub(crate) const IN_PLACE: f32 = 0.3;
/// After its step, a member of a formation is a straggler from this many metres off its slot.
pub(crate) const STRAGGLING: f32 = 0.5;
/// A regiment goes straight if its outer files spend at most this share of its speed on a wheel.
const STRAIGHT: f32 = 0.05;
/// Two velocities are alike if they differ by at most this share of a unit's speed.
const ALIKE: f32 = 0.12;

/// Marks a dormant unit that stands.
#[derive(Clone, Copy, Debug, Default, Fragment)]
#[channel(sim, name = "battle::Resting")]
pub(crate) struct Resting;

/// Marks a dormant unit that its regiment's anchor carries along.
#[derive(Clone, Copy, Debug, Default, Fragment)]
#[channel(sim, name = "battle::Carried")]
pub(crate) struct Carried;

/// Filters for a query of units.
pub(crate) trait Dormancy {
    fn awake(self) -> Self;
    fn dormant(self) -> Self;
}

impl<Q: Fetch> Dormancy for Query<'_, Q> {
    fn awake(self) -> Self {
        self.without::<Resting>().without::<Carried>()
    }

    fn dormant(self) -> Self {
        self.with_any::<(Resting, Carried)>()
    }
}

pub(crate) fn is_dormant(world: &World, unit: Entity) -> bool {
    world.has::<Resting>(unit) || world.has::<Carried>(unit)
}

/// Takes a tag from some units at the flush. A chunk in which all lose it moves as a whole.
pub(crate) fn wake<Tag: Send + Sync + 'static>(units: Vec<Entity>, commands: &mut Commands) {
    if !units.is_empty() {
        commands.remove_all::<Tag>(move |world| {
            world.query::<Entity>().with::<Tag>().only(&units).select()
        });
    }
}

/// What the members of a squad do for as long as they are left alone.
#[derive(Clone, Copy)]
pub(crate) enum Routine<'a> {
    /// Nothing that can be foreseen.
    None,
    /// They stand at their posts, or in their slots round this anchor.
    Rest(Option<&'a Anchor>),
    /// They go straight on in their slots.
    March(&'a Anchor),
}

/// By squad.
pub(crate) struct Routines<'a>(pub Vec<Routine<'a>>);

impl<'a> Routines<'a> {
    pub fn new(squads: &Squads, regiments: &'a Regiments, roster: &Roster) -> Self {
        let of = |squad: &Squad| Routine::of(squad, regiments, roster);
        Self(squads.0.iter().map(|squad| squad.as_ref().map_or(Routine::None, of)).collect())
    }

    #[inline]
    pub fn of(&self, member: SquadMember) -> Routine<'a> {
        self.0.get(member.0 as usize).copied().unwrap_or(Routine::None)
    }
}

impl<'a> Routine<'a> {
    fn of(squad: &Squad, regiments: &'a Regiments, roster: &Roster) -> Self {
        let kind = &roster[squad.kind];
        match (squad.ranks, regiments.anchor(squad.regiment)) {
            (Ranks::None, _) if squad.is_encamped() => Self::Rest(None),
            (Ranks::None, _) if squad.keeps_posts() && kind.spec.patrol.is_none() => {
                Self::Rest(None)
            }
            (Ranks::Marching, Some(anchor)) if kind.gait.speed > 0.0 => {
                let is_straight =
                    anchor.spin.abs() * anchor.reach() < STRAIGHT * anchor.velocity.length();
                match anchor.stage {
                    Stage::Arrived if anchor.is_still() && !anchor.faces_outward => {
                        Self::Rest(Some(anchor))
                    }
                    Stage::Marching if is_straight => Self::March(anchor),
                    _ => Self::None,
                }
            }
            _ => Self::None,
        }
    }
}

/// A member of a formation, before its step.
pub(crate) struct Marcher<'a> {
    pub gait: &'a Gait,
    pub position: Vec2,
    pub slot: Vec2,
    pub velocity: Vec2,
    pub heading: Vec2,
    /// What slows and the ground multiply its speed by.
    pub pace: f32,
}

impl Marcher<'_> {
    /// Its next step, if it is in its slot, is heading along with that, and can keep up.
    #[inline]
    pub fn step_with(&self, anchor: &Anchor) -> Option<Vec2> {
        let (place, speed) = (anchor.place(self.slot), self.gait.speed * self.pace);
        let (step, alike) = (anchor.velocity_at(place), ALIKE * speed);
        let error = max(
            step.distance_squared(self.velocity),
            (self.heading * speed).distance_squared(self.velocity),
        );
        // One that is a little behind at full speed can never close up, and does not hold its regiment back.
        let lag = place - self.position;
        let is_in_place = (lag.length_squared() < IN_PLACE * IN_PLACE)
            | (lag.distance_squared(step) < STRAGGLING * STRAGGLING);
        let is_steady = is_in_place
            & (error < alike * alike)
            & (step.length_squared() < (1.0 + STRAIGHT) * speed * speed);
        is_steady.then_some(step)
    }
}
