//! The methods of [`Battle`] that only read it.

use throng_ecs::{Entity, Ref, World};
use throng_math::Vec2;
use throng_schema::text::normal_name;
use throng_sim::{FloatMode, Player, Stage};

use crate::combat::find_targets::SEARCH_PERIOD;
use crate::command::controller::View;
use crate::command::picked;
use crate::host::{AfflictionReport, Battle, LootReport, MapReport, Periods, ProjectileReport};
use crate::map::{FogOfWar, Ground, Routes, UnitGrid};
use crate::movement::contact_solver::ContactSolver;
use crate::rules::{Rules, RulesInForce, TeamRules};
use crate::scenario::Scenario;
use crate::stages::CARRY_OUT_ORDERS;
use crate::state::orders::Selection;
use crate::state::{
    AbilityId, Afflictions, Born, Calendar, Effect, EffectId, Elements, Events, Kind, Loot,
    Outcome, Projectile, RegimentReport, Roster, SORT_PERIOD, ShapeId, SquadMember, Squads,
    Stagger, Statistics, Tally, Task, Team, Terrain, UnitReport, for_each_regiment, for_each_unit,
};
use crate::victory::judge;

impl Battle {
    /// How the battle has ended, if it has. A battle that has ended can still be stepped.
    pub fn outcome(&self) -> Option<Outcome> {
        let _mode = FloatMode::standard();
        judge::outcome(self.world())
    }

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

    /// The teams that have had units or have an army to come, in order.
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
        let own = statistics.hoards.iter().filter(|collected| collected.team == team);
        own.filter_map(|collected| {
            Some((roster.items.get(usize::from(collected.item))?.0.clone(), collected.count))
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

    /// The effect with this name.
    pub fn effect(&self, name: &str) -> Option<EffectId> {
        self.roster().effect(&throng_schema::text::normal_name(name))
    }

    /// The ability with this name, which one unit type has, or several.
    pub fn ability(&self, name: &str) -> Option<AbilityId> {
        self.roster().ability(&throng_schema::text::normal_name(name))
    }

    /// The name of a unit type.
    pub fn name_of(&self, kind: Kind) -> String {
        self.roster()[kind].name.clone()
    }

    /// Calls `visit` for each living unit, in iteration order.
    pub fn for_each_unit(&self, visit: impl FnMut(UnitReport<'_>)) {
        for_each_unit(self.world(), &self.roster(), visit);
    }

    /// Calls `visit` for each projectile.
    pub fn for_each_projectile(&self, mut visit: impl FnMut(ProjectileReport<'_>)) {
        let roster = self.roster();
        for (id, projectile) in &mut self.world().query::<(Entity, &Projectile)>() {
            let Projectile { position, velocity, by, .. } = *projectile;
            let kind = &roster.projectiles[projectile.type_index()].0;
            visit(ProjectileReport { id, kind, by, position, velocity });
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

    /// Calls `look` with what one team knows: the view that a controller for it would get.
    pub fn view<T>(&self, team: Team, look: impl FnOnce(&View<'_>) -> T) -> T {
        look(&View::new(self.world(), &self.roster(), &self.world().resource::<FogOfWar>(), team))
    }

    /// Whether a point is in a wall, on too steep a slope, or off the map.
    pub fn is_solid(&self, point: Vec2) -> bool {
        self.world().resource::<Ground>().walls.is_solid(point)
    }

    /// How often each periodic task runs.
    pub fn periods(&self) -> Periods {
        let (stagger, enemy_routes) =
            (Stagger::PERIOD.into(), Calendar::of(self.world()).pursuit_period());
        Periods {
            targeting: SEARCH_PERIOD.into(),
            avoidance: stagger,
            row_sort: SORT_PERIOD,
            enemy_routes,
        }
    }

    /// The rules in force. They have no looks, and their map is only a size.
    pub fn rules(&self) -> Ref<'_, Rules> {
        Ref::map(self.world().resource::<RulesInForce>(), |rules| &rules.0)
    }

    /// The map.
    pub fn map(&self) -> MapReport<'_> {
        MapReport(self.world().resource())
    }

    /// Calls `visit` for each affliction that acted in the last tick.
    pub fn for_each_affliction(&self, mut visit: impl FnMut(AfflictionReport)) {
        for it in &self.world().resource::<Afflictions>().0 {
            let (slows, elements) = match it.effect {
                Effect::Slow(_) => (true, Elements::default()),
                Effect::Harm(_, _, elements) => (false, elements),
            };
            visit(AfflictionReport { unit: it.victim, slows, elements });
        }
    }

    /// Calls `visit` for each regiment.
    pub fn for_each_regiment(&self, mut visit: impl FnMut(RegimentReport<'_>)) {
        for_each_regiment(self.world(), &self.world().resource(), &mut visit);
    }

    /// The scenario's own formation with this name.
    pub fn shape(&self, name: &str) -> Option<ShapeId> {
        self.world().resource::<Roster>().shape(&normal_name(name))
    }

    /// The side of a cell in the grid of the smallest units, once a tick has run.
    pub fn grid_cell(&self) -> Option<f32> {
        self.world().resource::<UnitGrid>().awake.least_cell()
    }

    /// The direction that a unit's flow field points at a place, if it follows one and that tile is ready.
    /// Where the way is a straight line, no tile is needed.
    pub fn flow_at(&self, unit: Entity, place: Vec2) -> Option<Vec2> {
        let world = self.world();
        let (squads, ground) = (world.resource::<Squads>(), world.resource::<Ground>());
        let squad = squads.get(*world.get::<SquadMember>(unit).ok()?)?;
        let goal = match squad.tasks.first()? {
            Task::March(march) => Some(march.to),
            _ => squad.pursuit_point,
        };
        match goal
            .filter(|_| ground.is_plain() || world.resource::<Roster>()[squad.kind].gait.flies)
        {
            Some(goal) => (goal - place).try_normalize(),
            None => world.resource::<Routes>().peek(squad.field()?, place),
        }
    }

    /// A compact selection of the `units` that are the player's and alive. An order for them can wait any
    /// number of ticks: it skips units that have died, and includes none that was spawned since.
    ///
    /// It gives no selection if there are no such units, and several only if one would pass
    /// [`MAX_LIST_BYTES`](crate::orders::MAX_LIST_BYTES). Give each the same order.
    pub fn select(&self, player: Player, units: &[Entity]) -> Vec<Selection> {
        picked::select(self.world(), player, units)
    }

    /// The bodies as they are now, for traces, sweeps and overlaps. It is empty in a battle that has
    /// none. To find units too, pass the [`Battlefield`](crate::Battlefield) to `Filter::including`.
    #[cfg(feature = "physics")]
    pub fn collision_world(&self) -> std::sync::Arc<throng_physics::CollisionWorld> {
        match self.world().has_resource::<throng_physics::PhysicsSettings>() {
            true => throng_physics::CollisionWorld::of(self.world()),
            false => Default::default(),
        }
    }

    /// The file, line and cause of the failure that has stopped the scripts, if any. The scripts' `state` is in the
    /// resource [`throng_script::Memory`].
    #[cfg(feature = "script")]
    pub fn script_failure(&self) -> Option<crate::InputError> {
        crate::scripting::failure(self.world())
    }

    /// The line that a script has put on screen, such as a score. It is empty if there is none.
    #[cfg(feature = "script")]
    pub fn caption(&self) -> String {
        crate::scripting::caption(self.world())
    }

    /// Where its contacts are solved.
    pub fn contact_solver(&self) -> ContactSolver {
        ContactSolver::of(self.world())
    }

    /// A controller that the scenario names and the game has not added. Its teams get no orders.
    pub fn missing_controller(&self) -> Option<String> {
        let roster = self.world().resource::<Roster>();
        let added = || {
            self.runner()
                .schedule()
                .names(Stage::Orders)
                .take_while(|&name| name != CARRY_OUT_ORDERS)
        };
        let mut named = roster.rules.teams.iter().filter_map(|team| team.controller.as_ref());
        named.find(|&name| added().all(|other| other != name)).cloned()
    }

    /// Whether it has the unit types and the number of armies that a scenario has.
    pub fn resembles(&self, scenario: &Scenario) -> bool {
        let (ours, theirs) = (&self.world().resource::<RulesInForce>().0, scenario.rules());
        ours.units.keys().eq(theirs.units.keys()) && ours.armies.len() == theirs.armies.len()
    }

    /// Whether it began from this scenario: its map, and the value of every key but the looks and the
    /// controllers, which a viewer may change.
    pub fn began_from(&self, scenario: &Scenario) -> bool {
        let world = self.world();
        scenario.terrain().is_ok_and(|terrain| {
            *world.resource::<Terrain>() == terrain
                && scenario.rules_on(&terrain).map(without_controllers)
                    == Ok(without_controllers(self.rules().clone()))
        })
    }

    fn world(&self) -> &World {
        self.runner().world()
    }

    fn roster(&self) -> Ref<'_, Roster> {
        self.world().resource()
    }
}

fn without_controllers(mut rules: Rules) -> Rules {
    rules.teams.iter_mut().for_each(|team| team.controller = None);
    rules.teams.retain(|it| *it != TeamRules { team: it.team, ..TeamRules::default() });
    rules
}
