//! What a battle tells the host game and the command line.

use throng_ecs::{Entity, Ref, World};
use throng_math::{Vec2, Vec3};

use crate::Battle;
use crate::calendar::{Calendar, SORT_PERIOD};
use crate::controller::View;
use crate::events::Events;
use crate::fog::FogOfWar;
use crate::ground::Ground;
use crate::processors::collect_loot::Loot;
use crate::processors::fall::Elevation;
use crate::processors::fly_projectiles::Projectile;
use crate::processors::move_units::{Facing, Stride};
use crate::processors::place_obstacles;
use crate::roster::Roster;
use crate::statistics::{Statistics, Tally};
use crate::turns::Turns;
use crate::unit::{Activity, Born, Group, Health, Identity, Kind, Position, Team};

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
    /// The way that it faces, as a unit vector.
    pub facing: Vec2,
    /// Of its own walking or flying, in metres a second.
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

/// One projectile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProjectileReport<'a> {
    /// Its entity.
    pub id: Entity,
    /// The name of its type in the scenario.
    pub kind: &'a str,
    /// The unit that it came from.
    pub by: Identity,
    /// Where it is.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
}

/// One heap of loot on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LootReport<'a> {
    /// Its entity.
    pub id: Entity,
    /// The name of its type in the scenario.
    pub item: &'a str,
    /// How many there are in it.
    pub count: u32,
    /// Where it lies.
    pub position: Vec2,
}

/// How often, in ticks, the work is done that is not done in every tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Periods {
    /// Each unit looks for a target this often, unless its type says otherwise.
    pub targeting: u64,
    /// Each moving unit looks at those in its way. A share of the units does each of these in a tick.
    pub avoidance: u64,
    /// The rows are put in spatial order.
    pub row_sort: u64,
    /// The flow fields toward the enemy get new goals.
    pub enemy_routes: u64,
}

/// Reports.
impl Battle {
    /// How many units are alive.
    pub fn alive(&self) -> u64 {
        self.world().query::<&Born>().count() as u64
    }

    /// How many units have died.
    pub fn deaths(&self) -> u64 {
        self.world().resource::<Statistics>().total(|tally| tally.deaths, |_| true)
    }

    /// How many units there have been.
    pub fn spawned(&self) -> u64 {
        self.world().resource::<Statistics>().total(|tally| tally.spawned, |_| true)
    }

    /// The teams that have taken the field or have an army to come, in order.
    pub fn teams(&self) -> Vec<Team> {
        let mut teams: Vec<Team> = self.tallies().iter().map(|tally| tally.team).collect();
        let roster = self.roster();
        teams.extend(
            roster.rules.armies.iter().filter(|army| army.count > 0).map(|army| Team(army.team)),
        );
        teams.sort();
        teams.dedup();
        teams
    }

    /// The statistics, by team and then by the name of the type.
    pub fn tallies(&self) -> Vec<Tally> {
        self.world().resource::<Statistics>().tallies.clone()
    }

    /// How many of each item a team has collected, by name.
    pub fn collected(&self, team: Team) -> Vec<(String, u64)> {
        let (roster, statistics) = (self.roster(), self.world().resource::<Statistics>());
        let own = statistics.hoards.iter().filter(|hoard| hoard.team == team);
        own.filter_map(|hoard| {
            Some((roster.items.get(usize::from(hoard.item))?.0.clone(), hoard.count))
        })
        .collect()
    }

    /// What happened in the last tick.
    pub fn events(&self) -> Ref<'_, Events> {
        self.world().resource()
    }

    /// The unit type with this name.
    pub fn kind(&self, name: &str) -> Option<Kind> {
        self.roster().kind(&throng_schema::text::normal_name(name))
    }

    /// The name of a unit type.
    pub fn name_of(&self, kind: Kind) -> String {
        self.roster()[kind].name.clone()
    }

    /// Calls `visit` for each living unit, in walk order.
    pub fn for_each_unit(&self, visit: impl FnMut(UnitReport<'_>)) {
        for_each_unit(self.world(), &self.roster(), visit);
    }

    /// Calls `visit` for each projectile.
    pub fn for_each_projectile(&self, mut visit: impl FnMut(ProjectileReport<'_>)) {
        let roster = self.roster();
        for (id, &Projectile { position, velocity, by, sort, .. }) in
            &mut self.world().query::<(Entity, &Projectile)>()
        {
            visit(ProjectileReport {
                id,
                kind: &roster.projectiles[sort as usize].0,
                by,
                position,
                velocity,
            });
        }
    }

    /// Calls `visit` for each heap of loot.
    pub fn for_each_loot(&self, mut visit: impl FnMut(LootReport<'_>)) {
        let roster = self.roster();
        for (id, &Loot { position, count, item, .. }) in
            &mut self.world().query::<(Entity, &Loot)>()
        {
            visit(LootReport { id, item: &roster.items[usize::from(item)].0, count, position });
        }
    }

    /// Lends what one team knows: the view that a controller for it would get.
    pub fn view<T>(&self, team: Team, look: impl FnOnce(&View<'_>) -> T) -> T {
        look(&View::new(self.world(), &self.roster(), &self.world().resource::<FogOfWar>(), team))
    }

    /// Whether a point is in a wall, on too steep a slope, or off the map.
    pub fn is_solid(&self, point: Vec2) -> bool {
        place_obstacles::catch_up(self.world());
        self.world().resource::<Ground>().walls.is_solid(point)
    }

    /// How often the occasional work is done.
    pub fn periods(&self) -> Periods {
        let (turns, enemy_routes) =
            (Turns::PERIOD.into(), Calendar::of(self.runner().world()).hunt_period());
        Periods { targeting: turns, avoidance: turns, row_sort: SORT_PERIOD, enemy_routes }
    }

    fn world(&self) -> &World {
        self.runner().world()
    }

    fn roster(&self) -> Ref<'_, Roster> {
        self.world().resource()
    }
}

pub(crate) fn for_each_unit(world: &World, roster: &Roster, mut visit: impl FnMut(UnitReport<'_>)) {
    let mut units = world.query::<(
        Entity,
        &Team,
        &Kind,
        &Group,
        &Health,
        &Activity,
        (&Position, &Elevation, &Facing, &Stride),
    )>();
    for (id, &team, &kind, group, health, &activity, (position, elevation, facing, stride)) in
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
            velocity: stride.velocity * roster.rate(),
            radius: kind.gait.radius,
            health: health.0,
            range: kind.weapon.as_ref().map(|weapon| weapon.range),
            activity,
        });
    }
}
