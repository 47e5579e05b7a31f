//! The methods of [`Battle`] that make it and change it.

use throng_crowd::Simd;
use throng_ecs::{Commands, Probe, Processor, World};
use throng_schema::InputError;
use throng_sim::{
    FloatMode, Order, Orders, Player, Runner, ScheduleError, Snapshot, SnapshotError, Stage,
    StateHash,
};
use throng_state::Migration;

use crate::command::controller;
use crate::command::controller::Controller;
use crate::host::saves;
use crate::map::{Battlefield, FogOfWar, Ground, UnitGrid};
use crate::rules::RulesInForce;
use crate::scenario::Scenario;
use crate::stages::{CARRY_OUT_ORDERS, SCRIPT_ORDERS, SEND_WAVES};
use crate::state::orders::Refusal;
use crate::state::{Event, Events, Roster, Team};
use crate::{spawning, stages};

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
        stages::install(&mut world, scenario.rules_on(&terrain)?, terrain, simd)
            .map_err(|error| scenario.unit_error(error))?;
        #[cfg(feature = "script")]
        crate::scripting::install(&mut world, scenario.origins())?;
        #[cfg(feature = "physics")]
        if scenario.rules().has_bodies() {
            crate::bodies::build(&mut world, scenario.rules())
                .map_err(|it| scenario.body_error(it))?;
        }
        let mut commands = Commands::new();
        spawning::deploy_armies(&world, &mut commands)
            .map_err(|army| scenario.no_room_error(army, world.resource::<Ground>().bounds()))?;
        commands.apply(&mut world);
        let mut battle = Self { runner: stages::runner(world) };
        // The first tick's orders are checked before the fog is updated, and need to know what is in view.
        if scenario.rules().fog.is_some() {
            battle.battlefield();
            let world = battle.runner.world();
            world.resource_mut::<FogOfWar>().refresh(&world.resource(), &world.resource());
        }
        Ok(battle)
    }

    /// The battle in a snapshot, and the migrations that this build applied to it. To roll back within one battle, use
    /// `Runner::capture` and `Runner::restore`.
    ///
    /// `set_up` makes a game's own changes, as it would to a new battle, though the resumed battle has no units yet.
    /// The snapshot then replaces any state that `set_up` has changed.
    pub fn resume(
        snapshot: Snapshot,
        simd: Simd,
        set_up: impl FnOnce(&mut Self),
    ) -> Result<(Self, Vec<Migration>), SnapshotError> {
        let _mode = FloatMode::standard();
        let mut battle = Self { runner: stages::runner(saves::empty_world(&snapshot, simd)?) };
        set_up(&mut battle);
        let migrations = saves::restore(&mut battle.runner, snapshot)?;
        Ok((battle, migrations))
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
            // The orders are copied out, so that carrying one out may give another.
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

    /// Takes a team from its computer player, as when a person takes over in a saved battle. It changes
    /// the rules and so the hash: do it before a match or a recording begins.
    pub fn remove_controller(&mut self, team: Team) {
        let mut rules = self.rules().clone();
        let own = rules.teams.iter_mut().filter(|it| it.team == team.0);
        own.for_each(|it| it.controller = None);
        let world = self.runner_mut().world_mut();
        world.resource_mut::<Roster>().rules = rules.clone();
        world.insert_resource(RulesInForce(rules));
    }

    /// Has a GPU solve the contacts of later ticks. If it fails, the CPU takes over in that tick.
    ///
    /// That changes no hash. A snapshot does not keep the choice. Rules that ask for Gauss-Seidel are refused.
    #[cfg(feature = "gpu")]
    pub fn solve_contacts_on(&mut self, gpu: &crate::Gpu) -> Result<(), crate::GpuError> {
        if self.rules().contacts.method != crate::rules::ContactMethod::Jacobi {
            let cause = "the GPU solves a battle's contacts by Jacobi's method only, and this \
                battle's `contacts.method` is another";
            return Err(crate::GpuError::Setting(cause.to_owned()));
        }
        self.runner_mut().world_mut().insert_resource(crate::movement::contact_solver::OnGpu(
            throng_crowd::gpu::Contacts::new(gpu),
        ));
        Ok(())
    }
}

impl AsMut<Runner> for Battle {
    fn as_mut(&mut self) -> &mut Runner {
        &mut self.runner
    }
}
