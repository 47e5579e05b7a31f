//! What the crowd needs to know of a squad: who makes way for whom, and which way its members go round a fight.

use throng_math::Vec2;

use crate::state::{Movement, Ranks, Regiments, Roster, Squad};

/// Those behind a fight flow round it while at most this share of their regiment is in it.
const FEW_FIGHT: f32 = 0.2;
/// What the speed of a routing unit is multiplied by.
const FLIGHT_PACE: f32 = 1.15;
/// The routes of units that follow no flow field, and that go back to their posts.
pub(super) const NO_ROUTE: u16 = u16::MAX;
const RETURNING: u16 = u16::MAX - 1;
/// The bit in which the routes of shooters differ from those of others.
const SHOOTERS: u16 = 1 << 15;

#[derive(Clone, Copy)]
pub(super) struct Manner {
    pub pace: f32,
    /// By [`Movement::number`].
    pub bearings: [Bearing; 8],
    /// The middle of its regiment and the direction to its left, or zeros if it does not flow round a fight.
    pub centre: Vec2,
    pub left: Vec2,
}

/// How the members with one [`Movement`] stand to others.
#[derive(Clone, Copy)]
pub(super) struct Bearing {
    /// Units that share a flow field are going to the same place.
    pub route: u16,
    pub makes_way: bool,
    /// Whether they keep their ground in a fight.
    pub is_planted: bool,
    /// Whether those that can see their slots walk straight through friends, with no look round.
    pub keeps_slot: bool,
    /// Whether they follow the edge of friends that block them.
    pub flows: bool,
}

impl Manner {
    pub const IDLE: Self = {
        let bearing = Bearing {
            route: NO_ROUTE,
            makes_way: true,
            is_planted: false,
            keeps_slot: false,
            flows: false,
        };
        Self { pace: 1.0, bearings: [bearing; 8], centre: Vec2::ZERO, left: Vec2::ZERO }
    };

    pub fn of(squad: &Squad, roster: &Roster, regiments: &Regiments) -> Self {
        let (route, has_places) = (
            squad.field().map_or(NO_ROUTE, |it| it.to_bits() as u16),
            squad.ranks.are_kept() || squad.keeps_posts(),
        );
        let shoots = roster[squad.kind].is_shooter && !squad.is_in_melee;
        // Others may pass between shooters, but shooters would stop as soon as they were among their like.
        let route = if shoots { route ^ SHOOTERS } else { route };
        let is_firing =
            shoots && regiments.get(squad.regiment).is_some_and(|it| it.census.shooting > 0);
        let mut bearings = Self::IDLE.bearings;
        for movement in Movement::ALL {
            let (route, makes_way) = match movement {
                Movement::ENGAGED if shoots => (route, true),
                Movement::RETURNING => (RETURNING, true),
                _ => (route, movement == Movement::IDLE),
            };
            bearings[movement.number()] = Bearing {
                route,
                makes_way,
                is_planted: movement == Movement::ENGAGED && has_places && !shoots,
                keeps_slot: movement.is_free() && squad.ranks == Ranks::Marching,
                flows: movement == Movement::CHASING
                    || (movement == Movement::APPROACHING && is_firing),
            };
        }
        let flowing = regiments
            .get(squad.regiment)
            .filter(|it| !has_places && it.census.in_melee as f32 <= FEW_FIGHT * it.members as f32);
        Self {
            pace: if squad.is_routing() { FLIGHT_PACE } else { 1.0 },
            bearings,
            centre: flowing.map_or(Vec2::ZERO, |it| it.centre),
            left: flowing.map_or(Vec2::ZERO, |it| it.facing.perp()),
        }
    }
}
