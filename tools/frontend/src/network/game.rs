//! The adapter between a battle and the lockstep session.

use std::path::Path;

use throng_battle::{Battle, Health, Outcome, Position, RULES_VERSION, Scenario, Simd};
use throng_ecs::Entity;
use throng_net::{Digest, Fingerprint, Game, GameError, Order, StateHash};
use throng_sim::{Player, Snapshot};

use crate::{BattlePlayback, Failure, SetUp, Stopwatch, launch, note};

/// How far `--corrupt-at` moves a unit, in metres.
const NUDGE: f32 = 0.125;

/// A battle as a [`Game`] that a session can run.
#[derive(Debug)]
pub struct NetworkBattle {
    /// A guest has no battle until the host's snapshot arrives.
    pub battle: Option<Battle>,
    /// Times the ticks that the session runs.
    pub stopwatch: Stopwatch,
    /// When the match ends. Only the host's value is used.
    pub end_condition: EndCondition,
    /// The tick of `--corrupt-at`, until it has been run.
    pub corrupt_at: Option<u64>,
    base: Fingerprint,
    simd: Simd,
    set_up: SetUp,
}

/// When a host ends the match.
#[derive(Clone, Copy, Debug)]
pub enum EndCondition {
    /// At the tick that `--ticks` gives.
    AtTick(u64),
    /// At any outcome, as in `throng run`.
    AtAnyOutcome,
    /// At any outcome but a stalemate, as people may do nothing for a minute while they think.
    NotAtStalemate,
}

impl NetworkBattle {
    /// Creates a game with no battle yet. `written` is this machine's copy of the scenario, if it has one.
    pub fn new(written: Option<&Scenario>, simd: Simd, set_up: &SetUp) -> Result<Self, Failure> {
        let mut base = Fingerprint::new(RULES_VERSION);
        if let Some([rules, map]) = written.map(Scenario::content).transpose()? {
            base = base.with_content("scenario", &rules).with_content("map", &map);
        }
        Ok(Self {
            battle: None,
            stopwatch: Stopwatch::default(),
            end_condition: EndCondition::AtAnyOutcome,
            corrupt_at: None,
            base,
            simd,
            set_up: set_up.clone(),
        })
    }

    /// Replaces the battle with the last state of a replay.
    pub(super) fn seek_to_end(&mut self, replay: &Path) -> Result<(), Failure> {
        let mut playback = BattlePlayback::open(replay, self.simd, &self.set_up)?;
        playback.seek(playback.replay().last_tick())?;
        self.battle = Some(playback.into_battle());
        Ok(())
    }
}

impl Game for NetworkBattle {
    type State = Snapshot;

    fn fingerprint(&self) -> Fingerprint {
        let Some(schedule) = self.battle.as_ref().map(|it| it.runner().schedule()) else {
            return self.base.clone();
        };
        let names = schedule.stages().flat_map(|stage| schedule.names(stage));
        let shared: Vec<&str> = names.filter(|name| schedule.is_local(name) == Ok(false)).collect();
        self.base.clone().with_content("list of processors", shared.join("\n").as_bytes())
    }

    fn step(&mut self, orders: &[Order]) -> Result<Digest, GameError> {
        let battle = existing(&mut self.battle)?;
        let tick = battle.runner().tick();
        for order in orders {
            // The battle refuses an order for units that are not this player's.
            let (player, bytes) = (Player(order.team()), order.bytes().to_vec());
            battle.runner_mut().submit_sealed(tick, player, bytes)?;
        }
        self.stopwatch.step(battle)?;
        if self.corrupt_at.take_if(|at| *at <= tick + 1).is_some() {
            corrupt(battle)?;
        }
        Ok(battle.runner().digest().expect("a tick ends with a hash"))
    }

    fn hash(&mut self) -> Result<StateHash, GameError> {
        Ok(existing(&mut self.battle)?.runner_mut().hash()?)
    }

    fn capture(&mut self) -> Result<Snapshot, GameError> {
        Ok(Snapshot::of(existing(&mut self.battle)?.runner().world())?)
    }

    /// The snapshot holds the map and the rules, so no file is opened for it.
    fn restore(&mut self, state: Snapshot) -> Result<(), GameError> {
        let (battle, _) = launch::restore(state, self.simd, &self.set_up)?;
        self.battle = Some(battle);
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.battle.as_ref().is_some_and(|battle| match self.end_condition {
            EndCondition::AtTick(tick) => {
                battle.runner().tick() >= tick || battle.script_failure().is_some()
            }
            EndCondition::AtAnyOutcome => battle.outcome().is_some(),
            EndCondition::NotAtStalemate => {
                battle.outcome().is_some_and(|it| it != Outcome::Stalemate)
            }
        })
    }
}

fn existing(battle: &mut Option<Battle>) -> Result<&mut Battle, GameError> {
    Ok(battle.as_mut().ok_or("there is no battle yet")?)
}

/// Moves the healthiest unit, as it is the likeliest to live until the two states are compared.
fn corrupt(battle: &mut Battle) -> Result<(), GameError> {
    let runner = battle.runner_mut();
    let mut units = runner.world().query::<(Entity, &Health, &mut Position)>();
    match units.iter().max_by(|(_, a, _), (_, b, _)| a.0.total_cmp(&b.0)) {
        Some((unit, _, Position(position))) => {
            position.x += if position.x < 1.0 { NUDGE } else { -NUDGE };
            note(&format!("tick {}: moved entity {unit:?} on this machine only", runner.tick()));
        }
        None => note("--corrupt-at found no unit to move"),
    }
    drop(units);
    runner.hash()?;
    Ok(())
}
