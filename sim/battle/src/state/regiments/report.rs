//! A regiment, as games and controllers see it.

use throng_ecs::World;
use throng_math::Vec2;

use super::{MoraleState, RegimentId, Regiments};
use crate::rules::Formation;
use crate::state::{Roster, Squad, Squads, Task, Team};

/// One regiment. Its numbers are renewed once a second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegimentReport<'a> {
    /// Its id, for [`Selection::regiment`](crate::orders::Selection::regiment).
    pub id: RegimentId,
    /// Its team.
    pub team: Team,
    /// The name of the type that most of its members have.
    pub kind: &'a str,
    /// How many members it has.
    pub members: u32,
    /// The mean of their positions.
    pub centre: Vec2,
    /// The direction of its front, as a unit vector.
    pub facing: Vec2,
    /// The formation of its last march.
    pub formation: Formation,
    /// The width of its front, while it is in formation.
    pub width: Option<f32>,
    /// How many of its members fight hand to hand.
    pub in_melee: u32,
    /// Whether it has finished its marches, or has none.
    pub has_arrived: bool,
    /// Whether it has been told to seek the enemy, now or after its marches.
    pub is_seeking: bool,
    /// The share of its members that it has lost.
    pub losses: f32,
    /// Its morale, if it can break.
    pub morale: Option<f32>,
    /// Whether it stands.
    pub state: MoraleState,
}

pub(crate) fn for_each_regiment<'a>(
    world: &World,
    roster: &'a Roster,
    mut visit: impl FnMut(RegimentReport<'a>),
) {
    let (regiments, squads) = (world.resource::<Regiments>(), world.resource::<Squads>());
    let mut largest = vec![None; regiments.0.len()];
    for squad in squads.0.iter().flatten().filter(|it| it.progress.members > 0) {
        if let Some(best) = largest.get_mut(squad.regiment.index()) {
            let is_larger = |best: &Squad| squad.progress.members > best.progress.members;
            *best = best.filter(|&best| !is_larger(best)).or(Some(squad));
        }
    }
    for ((regiment, squad), number) in regiments.0.iter().zip(largest).zip(1..) {
        let Some((regiment, squad)) = regiment.as_ref().zip(squad) else { continue };
        visit(RegimentReport {
            id: RegimentId(number),
            team: regiment.team,
            kind: &roster[squad.kind].name,
            members: regiment.members,
            centre: regiment.centre,
            facing: regiment.facing,
            formation: regiment.arrangement.formation,
            width: regiment.anchor.map(|anchor| anchor.width()),
            in_melee: regiment.census.in_melee,
            has_arrived: squad.march().is_none() || squad.progress.has_arrived,
            is_seeking: squad.tasks.contains(&Task::Seek),
            losses: regiment.spirit.losses,
            morale: regiment.spirit.morale,
            state: regiment.spirit.state,
        });
    }
}
