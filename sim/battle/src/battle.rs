//! Sets a battle up and runs it.

use throng_crowd::Simd;
use throng_ecs::{Commands, Probe, Processor, World};

use throng_sim::{FloatMode, Order, Orders, Player, Runner, ScheduleError, Stage, StateHash};

use crate::battlefield::Battlefield;
use crate::controller::{self, Controller, Minds};
use crate::events::{Event, Events};
use crate::fog::FogOfWar;
use crate::ground::Ground;
use crate::orders::Refusal;
use crate::processors::afflict::Afflictions;
use crate::processors::apply_damage::Hits;
use crate::processors::build_grid::UnitGrid;
use crate::processors::bury::Casualties;
use crate::processors::carry_out_orders::Levies;
use crate::processors::judge::{self, Lull, Outcome, Verdict};
use crate::processors::knock_back::Shoves;
use crate::processors::place_obstacles::{self, Obstacles};
use crate::processors::spawn::{Muster, Recruits, Spawns};
use crate::roster::{Roster, Unfit};
use crate::routes::{Fields, Routes};
use crate::rules::{Rules, RulesInForce};
use crate::squads::Squads;
use crate::stages::{CARRY_OUT_ORDERS, SCRIPT_ORDERS, SEND_WAVES, stages};
use crate::statistics::Statistics;
use crate::terrain::Terrain;
use crate::unit::Born;
use crate::{InputError, Scenario, deploy};

/// A [`Runner`] that holds a battle. Parallel work runs on the current rayon pool.
#[derive(Debug)]
pub struct Battle {
    runner: Runner,
}

impl Battle {
    /// Reads or generates the map, and deploys the armies.
    pub fn new(scenario: &Scenario, simd: Simd) -> Result<Self, InputError> {
        let _mode = FloatMode::standard();
        let (terrain, mut world) = (scenario.terrain()?, World::new());
        furnish(&mut world, scenario.rules_on(&terrain)?, terrain, simd)
            .map_err(|unfit| scenario.unfit(unfit))?;
        #[cfg(feature = "script")]
        crate::scripts::install(&mut world, scenario.origins())?;
        #[cfg(feature = "physics")]
        if scenario.rules().has_bodies() {
            crate::bodies::build(&mut world, scenario.rules())
                .map_err(|it| scenario.unbuilt(it))?;
        }
        let mut commands = Commands::new();
        deploy_armies(&world, &mut commands)
            .map_err(|army| scenario.no_room(army, &world.resource()))?;
        commands.apply(&mut world);
        let mut battle = Self::holding(world);
        // Orders come before the first tick's own look, and need to know what is in view.
        if scenario.rules().fog.is_some() {
            battle.battlefield();
            let world = battle.runner.world();
            world.resource_mut::<FogOfWar>().refresh(&world.resource(), &world.resource());
        }
        Ok(battle)
    }

    pub(crate) fn holding(world: World) -> Self {
        let rate = world.resource::<Roster>().rules.tick_rate;
        let mut runner = Runner::new(world, rate);
        for (stage, processor) in stages() {
            runner.schedule_mut().push(stage, processor).expect("the stage list is valid");
        }
        #[cfg(feature = "physics")]
        if runner.world().resource::<Roster>().rules.has_bodies() {
            crate::stages::add_bodies(runner.schedule_mut()).expect("the stage list is valid");
        }
        #[cfg(feature = "script")]
        if runner.world().resource::<Roster>().rules.is_scripted() {
            crate::stages::add_scripts(runner.schedule_mut()).expect("the stage list is valid");
        }
        Self { runner }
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
        let _mode = FloatMode::standard();
        judge::outcome(self.runner.world())
    }

    /// The units and the ground as they are now. It takes about a tenth of a tick to make.
    ///
    /// # Panics
    /// In mid-tick, when the stages share one; see [`Battlefield::of`].
    pub fn battlefield(&mut self) -> Battlefield<'_> {
        assert!(
            matches!(self.runner.next_stage(), Stage::Orders | Stage::Network),
            "a tick is under way"
        );
        let _mode = FloatMode::standard();
        let world = self.runner.world();
        place_obstacles::catch_up(world);
        world.resource_mut::<UnitGrid>().rebuild(world);
        Battlefield::of(world)
    }

    /// Adds a type of order, as a processor with the order's name.
    ///
    /// Each order goes to `validate`, which may refuse it with a reason, and then to `carry_out`. Both
    /// run on every peer, after the tick's [`UnitOrder`](crate::orders::UnitOrder)s.
    pub fn add_order<O: Order>(
        &mut self,
        validate: impl Fn(&World, Player, &O) -> Result<(), String> + Send + Sync + 'static,
        carry_out: impl Fn(&World, &mut Commands, Player, O) + Send + Sync + 'static,
    ) -> Result<(), ScheduleError> {
        let processor = Processor::new(O::NAME, move |world, commands| {
            // They are copied out, so that carrying one out may give another.
            let orders: Vec<(Player, O)> = world.resource::<Orders>().read().collect();
            for (player, order) in orders {
                match validate(world, player, &order).map_err(Refusal::Game) {
                    Ok(()) => carry_out(world, commands, player, order),
                    Err(reason) => {
                        world.resource_mut::<Events>().0.push(Event::Refused { player, reason })
                    }
                }
            }
        });
        self.runner.schedule_mut().insert_before(SEND_WAVES, processor)
    }

    /// Adds a computer player, as a processor with its name. It plays each team that names it.
    pub fn add_controller<C: Controller>(&mut self) -> Result<(), ScheduleError> {
        let schedule = self.runner.schedule_mut();
        let is_scripted = schedule.names(Stage::Orders).any(|name| name == SCRIPT_ORDERS);
        let next = if is_scripted { SCRIPT_ORDERS } else { CARRY_OUT_ORDERS };
        schedule.insert_before(next, controller::processor::<C>())
    }

    /// A controller that the scenario names and the game has not added. Its teams get no orders.
    pub fn missing_controller(&self) -> Option<String> {
        let roster = self.runner.world().resource::<Roster>();
        let added = || {
            self.runner.schedule().names(Stage::Orders).take_while(|&name| name != CARRY_OUT_ORDERS)
        };
        let mut named = roster.rules.teams.iter().filter_map(|team| team.controller.as_ref());
        named.find(|&name| added().all(|other| other != name)).cloned()
    }
}

impl AsMut<Runner> for Battle {
    fn as_mut(&mut self) -> &mut Runner {
        &mut self.runner
    }
}

/// Gives a world every resource of a battle that has not begun.
pub(crate) fn furnish(
    world: &mut World,
    rules: Rules,
    terrain: Terrain,
    simd: Simd,
) -> Result<(), Unfit> {
    rules.declare(world).expect("the rules were checked");
    let (roster, obstacles) = (Roster::new(&rules, world)?, Obstacles::at_start(&rules));
    let ground = Ground::new(&terrain, &rules, &obstacles.placed);
    #[cfg(feature = "physics")]
    if rules.has_bodies() {
        crate::bodies::install(world, &rules);
    }
    world.insert_resource(RulesInForce(rules));
    world.insert_resource(terrain);

    world.insert_resource(obstacles);
    world.insert_resource(FogOfWar::new(&roster, &ground));
    world.insert_resource(Afflictions::default());
    world.insert_resource(Casualties::default());
    world.insert_resource(Events::default());
    world.insert_resource(Fields::default());
    world.insert_resource(Hits::default());
    world.insert_resource(Levies::default());
    world.insert_resource(Lull::default());
    world.insert_resource(Minds::default());
    world.insert_resource(Shoves::default());
    world.insert_resource(Spawns::default());
    world.insert_resource(Squads::default());
    world.insert_resource(Statistics::default());
    world.insert_resource(Verdict::default());

    world.insert_resource(UnitGrid::new(&roster, &ground, simd));
    world.insert_resource(Routes::new(&roster, &ground));
    world.insert_resource(ground);
    world.insert_resource(roster);
    Ok(())
}

/// Records the spawns of the armies that are there from the start, or says which does not fit.
fn deploy_armies(world: &World, commands: &mut Commands) -> Result<(), usize> {
    let roster = world.resource::<Roster>();
    let armies = roster.rules.armies.iter().enumerate().filter(|(_, army)| army.waves.is_none());
    let (numbers, musters): (Vec<usize>, Vec<Muster>) =
        armies.map(|(at, army)| (at, Muster::of(army, &roster))).unzip();
    let short = deploy::first_too_large(&musters, &roster, &world.resource())
        .or_else(|| Recruits::new(world, commands, Born(0)).muster(&musters));
    short.map_or(Ok(()), |at| Err(numbers[at]))
}

#[cfg(test)]
mod tests {
    use throng_ecs::state::State;
    use throng_ecs::{Encode, Signals};
    use throng_sim::Time;

    use super::*;

    /// Changes up to 500 bytes of a resource in turn, where that leaves another valid value.
    fn each_field_counts<T: Encode + Send + Sync + 'static>(battle: &mut Battle) {
        let encode = |value: &T| {
            let mut bytes = Vec::new();
            value.encode(&mut bytes);
            bytes
        };
        let (runner, name) = (battle.runner_mut(), std::any::type_name::<T>());
        let (before, bytes) = (runner.hash().unwrap(), encode(&runner.world().resource()));
        for at in (0..bytes.len()).step_by(bytes.len().div_ceil(500)) {
            let mut changed = bytes.clone();
            changed[at] ^= 1;
            if let Some(value) = T::decode(&mut &changed[..]).filter(|value| encode(value) != bytes)
            {
                runner.world_mut().insert_resource(value);
                assert_ne!(runner.hash().unwrap(), before, "{name} byte {at}");
            }
        }
        runner.world_mut().insert_resource(T::decode(&mut &bytes[..]).unwrap());
        assert_eq!(runner.hash().unwrap(), before, "{name}");
    }

    #[test]
    fn changing_any_field_of_any_resource_changes_the_hash() {
        let mut scenario = Scenario::load("choke-point").unwrap();
        scenario.scale_to(100).unwrap();
        let mut battle = Battle::new(&scenario, Simd::detect()).unwrap();
        while battle.deaths() == 0 {
            battle.step(&mut ());
        }
        macro_rules! check {
            ($($resource:ty),*) => { [$(each_field_counts::<$resource>(&mut battle)),*].len() };
        }
        let checked = check!(
            Afflictions,
            Casualties,
            Events,
            Fields,
            FogOfWar,
            Hits,
            Levies,
            Lull,
            Minds,
            Obstacles,
            RulesInForce,
            Shoves,
            Signals,
            Spawns,
            Squads,
            Statistics,
            Terrain,
            Time,
            Verdict
        );
        assert_eq!(State::new(battle.runner.world(), false).unwrap().resources().len(), checked);
    }
}
