//! Computer players. They run inside the simulation, on every peer.

use throng_ecs::{Encode, Processor, Resource, World};
use throng_math::Vec2;
use throng_sim::{Order, Orders, Player, Time};

use crate::map::{FogOfWar, Ground};
use crate::rules::Rules;
use crate::state::{
    Calendar, PeriodicTask, RegimentReport, Roster, Statistics, Tally, Team, UnitReport, entry,
    for_each_regiment, for_each_unit,
};

/// A computer player. The value is its whole memory: each team that uses it has its own, which starts as
/// the default and is hashed and saved.
///
/// Add one with [`Battle::add_controller`](crate::Battle::add_controller).
pub trait Controller: Encode + Default {
    /// What a scenario calls it, in `teams.controller`.
    const NAME: &'static str;

    /// Called once a second. The orders are carried out in the same tick, or refused like a player's.
    fn think(&mut self, view: &View<'_>, orders: &mut Outbox<'_>);
}

/// What one team knows.
#[derive(Debug)]
pub struct View<'w> {
    pub(super) world: &'w World,
    pub(super) roster: &'w Roster,
    fog: &'w FogOfWar,
    team: Team,
}

impl<'w> View<'w> {
    pub(crate) fn new(world: &'w World, roster: &'w Roster, fog: &'w FogOfWar, team: Team) -> Self {
        Self { world, roster, fog, team }
    }

    /// The team.
    pub fn team(&self) -> Team {
        self.team
    }

    /// The tick under way.
    pub fn tick(&self) -> u64 {
        self.world.resource::<Time>().tick()
    }

    /// The scenario's rules.
    pub fn rules(&self) -> &Rules {
        &self.roster.rules
    }

    /// The far corner of the map.
    pub fn extent(&self) -> Vec2 {
        self.world.resource::<Ground>().bounds().high
    }

    /// The statistics of the team's own units.
    pub fn tallies(&self) -> Vec<Tally> {
        let statistics = self.world.resource::<Statistics>();
        statistics.tallies.iter().filter(|tally| tally.team == self.team).copied().collect()
    }

    /// Whether a team is outside this one's alliance.
    #[inline]
    pub fn is_enemy(&self, team: Team) -> bool {
        self.roster.side(team) != self.roster.side(self.team)
    }

    /// Whether the alliance sees a point now. With no fog, it sees all.
    pub fn is_visible(&self, point: Vec2) -> bool {
        self.fog.shows(self.roster.side(self.team), point, 0.0)
    }

    /// Whether the alliance has ever seen a point.
    pub fn is_explored(&self, point: Vec2) -> bool {
        self.fog.has_shown(self.roster.side(self.team), point)
    }

    /// The side of a cell of the fog, if there is any.
    pub fn fog_cell(&self) -> Option<f32> {
        self.fog.cell()
    }

    /// Whether the alliance sees a unit of `team` with this centre and radius. Allies are always seen.
    #[inline]
    pub fn sees(&self, team: Team, centre: Vec2, radius: f32) -> bool {
        !self.is_enemy(team) || self.fog.shows(self.roster.side(self.team), centre, radius)
    }

    /// Whether the same player commands a team and this one.
    pub fn commands(&self, team: Team) -> bool {
        self.roster.player(team) == self.player()
    }

    /// The team's player.
    pub fn player(&self) -> Player {
        self.roster.player(self.team)
    }

    /// Calls `visit` for each regiment of the alliance.
    pub fn for_each_regiment(&self, mut visit: impl FnMut(RegimentReport<'w>)) {
        for_each_regiment(self.world, self.roster, |regiment| {
            if !self.is_enemy(regiment.team) {
                visit(regiment);
            }
        });
    }

    /// Calls `visit` for each unit of the alliance, and each enemy that it sees.
    pub fn for_each_unit(&self, mut visit: impl FnMut(UnitReport<'_>)) {
        for_each_unit(self.world, self.roster, |unit| {
            if self.sees(unit.team, unit.position, unit.radius) {
                visit(unit);
            }
        });
    }
}

/// Takes a controller's orders.
#[derive(Debug)]
pub struct Outbox<'a> {
    orders: &'a mut Orders,
    player: Player,
}

impl Outbox<'_> {
    /// Gives an order of any type, as the team's player.
    pub fn give(&mut self, order: &impl Order) {
        self.orders.give(self.player, order);
    }
}

/// The memory of each team's controller, by team.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Minds")]
pub(crate) struct ControllerStates(Vec<ControllerState>);

#[derive(Debug, Encode)]
struct ControllerState {
    team: Team,
    bytes: Vec<u8>,
}

/// Runs a controller for each team that names it.
pub(crate) fn processor<C: Controller>() -> Processor {
    Processor::new(C::NAME, |world, _| {
        let (roster, fog) = (world.resource::<Roster>(), world.resource::<FogOfWar>());
        if !Calendar::of(world).is_due(PeriodicTask::Think) {
            return;
        }
        let (mut states, mut orders) =
            (world.resource_mut::<ControllerStates>(), world.resource_mut::<Orders>());
        for rules in
            roster.rules.teams.iter().filter(|it| it.controller.as_deref() == Some(C::NAME))
        {
            let team = Team(rules.team);
            let state =
                entry(&mut states.0, ControllerState { team, bytes: Vec::new() }, |state| {
                    state.team
                });
            let mut controller = C::decode(&mut &state.bytes[..]).unwrap_or_default();
            let mut outbox = Outbox { orders: &mut orders, player: roster.player(team) };
            controller.think(&View::new(world, &roster, &fog, team), &mut outbox);
            state.bytes.clear();
            controller.encode(&mut state.bytes);
        }
    })
}
