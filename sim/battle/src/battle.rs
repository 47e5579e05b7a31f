//! Sets a battle up, and reports on it.

use throng_crowd::Simd;
use throng_ecs::{Entity, Probe, World};
use throng_math::Vec2;
use throng_sim::{Runner, StateHash};

use crate::processors::apply_damage::{Hits, Toll};
use crate::processors::build_grid::UnitGrid;
use crate::processors::refresh_routes::{self, Quarry, Routes};
use crate::processors::track_progress::Progress;
use crate::processors::{find_targets, sort_rows};
use crate::rules::Rules;
use crate::stages::stages;
use crate::terrain::Terrain;
use crate::unit::{Army, Health, Kind, Position, Team, recruit, template};
use crate::{InputError, Scenario, deploy};

/// A [`Runner`] that holds a battle. Parallel work runs on the current rayon pool.
#[derive(Debug)]
pub struct Battle {
    runner: Runner,
}

/// How a battle ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Of several teams, only this one is left.
    Victory(Team),
    /// Nobody is left.
    Annihilation,
    /// A minute has passed with no damage done and no army nearer to its goal.
    Stalemate,
}

/// One living unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UnitReport<'a> {
    /// Its entity.
    pub id: Entity,
    /// Its side.
    pub team: Team,
    /// The name of its type in the scenario.
    pub kind: &'a str,
    /// Its centre.
    pub position: Vec2,
    /// Its radius.
    pub radius: f32,
    /// The damage that it can still take.
    pub health: f32,
    /// The range of its attack, between the two surfaces, if it has one.
    pub range: Option<f32>,
}

/// How often, in ticks, the work is done that is not done in every tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Periods {
    /// Each unit looks for a target this often. A share of them does so in each tick.
    pub targeting: u64,
    /// The rows are put in spatial order.
    pub row_sort: u64,
    /// The flow fields toward the enemy are made again.
    pub enemy_routes: u64,
}

impl Battle {
    /// Reads or generates the map, and deploys the armies.
    pub fn new(scenario: &Scenario, simd: Simd) -> Result<Self, InputError> {
        let mut world = World::new();
        let (rules, terrain) = (scenario.rules(), scenario.terrain()?);
        let armies =
            deploy::place(rules, &terrain).map_err(|army| scenario.no_room(army, &terrain))?;
        for (positions, army) in armies.into_iter().zip(0..) {
            let recruits = positions.into_iter().map(|at| recruit(rules, Army(army), at));
            template().spawn(&mut world, recruits).expect("the template has only typed fragments");
        }
        world.insert_resource(Quarry::default());
        world.insert_resource(Hits::default());
        world.insert_resource(Toll::default());
        world.insert_resource(Progress::new(rules));
        world.insert_resource(rules.clone());
        world.insert_resource(terrain);
        derive_resources(&mut world);

        let mut runner = Runner::new(world, rules.rate);
        for (stage, processor) in stages(simd) {
            runner.schedule_mut().push(stage, processor).expect("the stage list is valid");
        }
        Ok(Self { runner })
    }

    /// The runner, and through it the world.
    pub fn runner(&self) -> &Runner {
        &self.runner
    }

    /// The runner, to pace it, give orders, or add a game's own processors.
    pub fn runner_mut(&mut self) -> &mut Runner {
        &mut self.runner
    }

    /// Runs one tick and returns its hash.
    ///
    /// # Panics
    /// If a game has added a type with no channel. [`Runner::step`] returns that as an error.
    pub fn step(&mut self, probe: &mut dyn Probe) -> StateHash {
        self.runner.step(probe).unwrap_or_else(|error| panic!("{error}"))
    }

    /// How the battle has ended, if it has. It can be stepped further all the same.
    pub fn outcome(&self) -> Option<Outcome> {
        let world = self.runner.world();
        let rules = world.resource::<Rules>();
        let mut query = world.query::<&Team>().with::<Army>();
        let mut teams = query.chunks().flatten();
        let Some(&first) = teams.next() else { return Some(Outcome::Annihilation) };
        let had_enemies = rules.armies.iter().any(|army| army.count > 0 && army.team != first);
        if had_enemies && teams.all(|&team| team == first) {
            return Some(Outcome::Victory(first));
        }
        let stalemate = world.resource::<Progress>().is_stalemate(
            &rules,
            &world.resource(),
            self.runner.tick(),
        );
        stalemate.then_some(Outcome::Stalemate)
    }

    /// How many units are alive.
    pub fn alive(&self) -> u64 {
        self.runner.world().query::<&Army>().count() as u64
    }

    /// How many units have been killed.
    pub fn deaths(&self) -> u64 {
        self.runner.world().resource::<Toll>().deaths
    }

    /// How many units there have been.
    pub fn spawned(&self) -> u64 {
        self.runner
            .world()
            .resource::<Rules>()
            .armies
            .iter()
            .map(|army| u64::from(army.count))
            .sum()
    }

    /// The teams that took the field, in order.
    pub fn teams(&self) -> Vec<Team> {
        self.runner.world().resource::<Rules>().teams(|army| army.count > 0)
    }

    /// Calls `visit` for each living unit, in walk order.
    pub fn for_each_unit(&self, mut visit: impl FnMut(UnitReport<'_>)) {
        let world = self.runner.world();
        let rules = world.resource::<Rules>();
        for (id, &team, &kind, position, health) in
            &mut world.query::<(Entity, &Team, &Kind, &Position, &Health)>()
        {
            let kind = &rules[kind];
            visit(UnitReport {
                id,
                team,
                kind: &kind.name,
                position: position.0,
                radius: kind.radius,
                health: health.0,
                range: kind.attack.map(|attack| attack.range),
            });
        }
    }

    /// Whether a point is in a wall or off the map.
    pub fn is_solid(&self, point: Vec2) -> bool {
        self.runner.world().resource::<Terrain>().walls.is_solid(point)
    }

    /// How often the occasional work is done.
    pub fn periods(&self) -> Periods {
        let enemy_routes = refresh_routes::period(&self.runner.world().resource());
        Periods {
            targeting: find_targets::PERIOD.into(),
            row_sort: sort_rows::PERIOD,
            enemy_routes,
        }
    }
}

/// Makes the resources that follow from the rules and the terrain.
pub(crate) fn derive_resources(world: &mut World) {
    let (rules, terrain) = (world.resource::<Rules>(), world.resource::<Terrain>());
    let (grid, routes) = (UnitGrid::new(&rules, &terrain), Routes::new(&rules, &terrain));
    drop((rules, terrain));
    world.insert_resource(grid);
    world.insert_resource(routes);
}

#[cfg(test)]
mod tests {
    use throng_ecs::state::State;
    use throng_ecs::{Encode, Signals};
    use throng_sim::Time;

    use super::*;
    use crate::processors::apply_damage::Hit;

    /// Changes each byte of a resource in turn, where that leaves a valid value.
    fn each_field_counts<T: Encode + Send + Sync + 'static>(battle: &mut Battle) {
        let runner = battle.runner_mut();
        let (before, mut bytes, mut tried) = (runner.hash().unwrap(), Vec::new(), 0);
        runner.world().resource::<T>().encode(&mut bytes);
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 1;
            if let Some(value) = T::decode(&mut &changed[..]) {
                runner.world_mut().insert_resource(value);
                assert_ne!(
                    runner.hash().unwrap(),
                    before,
                    "{} byte {at}",
                    std::any::type_name::<T>()
                );
                tried += 1;
            }
        }
        runner.world_mut().insert_resource(T::decode(&mut &bytes[..]).unwrap());
        assert_eq!(runner.hash().unwrap(), before);
        assert!(2 * tried > bytes.len());
    }

    #[test]
    fn changing_any_field_of_any_resource_changes_the_hash() {
        let mut scenario = Scenario::load("skirmish").unwrap();
        scenario.scale_to(100).unwrap();
        let mut battle = Battle::new(&scenario, Simd::detect()).unwrap();
        (0..200).for_each(|_| _ = battle.step(&mut ()));
        let world = battle.runner.world();
        world.resource_mut::<Hits>().0.push(Hit { target: Entity::NONE, damage: 1.0 });
        world.resource_mut::<Signals>().raise("test", [Entity::NONE], 3);
        assert_eq!(State::new(world, false).unwrap().resources().len(), 8, "all are listed below");
        each_field_counts::<Signals>(&mut battle);
        each_field_counts::<Hits>(&mut battle);
        each_field_counts::<Progress>(&mut battle);
        each_field_counts::<Quarry>(&mut battle);
        each_field_counts::<Rules>(&mut battle);
        each_field_counts::<Terrain>(&mut battle);
        each_field_counts::<Time>(&mut battle);
        each_field_counts::<Toll>(&mut battle);
    }
}
