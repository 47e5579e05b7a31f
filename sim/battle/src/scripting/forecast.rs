//! Finds the armies that scripts and triggers will yet deploy, so that a battle does not end before they come.
//!
//! A script's timer is ordinary code, such as a test of `tick()` or a count in `state`. So when the battle is about to
//! end, this module looks ahead: the handlers run as they would if no unit moved, and all that they do is undone.

use throng_ecs::{Encode, Resource, World};
use throng_script::{LookAhead, Scripts};
use throng_sim::Time;

use super::{Compiled, Handles, PlayerOrder, ScriptOutput, event_maps};
use crate::map::Obstacles;
use crate::rules::Timetable;
use crate::state::orders::Action;
use crate::state::{
    Effects, Event, Events, Hits, Reinforcement, Roster, Spawns, StalemateClock, Statistics,
    Verdict,
};

/// A look-ahead goes this far, or until every timed trigger and every army's waves have started.
const HORIZON_SECONDS: f32 = 3600.0;
const MAX_STEPS: u32 = 10_000_000;
/// What is foreseen may never happen. After this many look-aheads with no unit spawned, there are no more.
const MAX_LOOK_AHEADS: u32 = 16;

#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Forecast")]
pub(super) struct Forecast {
    arrivals: Vec<Reinforcement>,
    /// Whether a look-ahead has found no reason to delay the end that is now due.
    is_settled: bool,
    /// How many units had been spawned at the last look-ahead, and how many look-aheads have seen that number.
    spawned: u64,
    rehearsals: u32,
}

/// What a battle waits for.
pub(crate) struct Awaited<'a> {
    pub reinforcement: &'a dyn Fn(&Reinforcement) -> bool,
    /// Whether the battle also waits for a script to name a winner.
    pub win: bool,
}

/// The reinforcements that have been foreseen, and those of the spawn orders that wait for this tick.
pub(crate) fn arrivals(world: &World, tick: u64) -> Vec<Reinforcement> {
    if !world.has_resource::<Forecast>() {
        return Vec::new();
    }
    let (forecast, output) = (world.resource::<Forecast>(), world.resource::<ScriptOutput>());
    let foreseen =
        forecast.arrivals.iter().copied().filter(|reinforcement| reinforcement.tick >= tick);
    foreseen.chain(output.orders.iter().filter_map(|given| spawn_of(given, tick))).collect()
}

/// No end is due, so the next one needs a look-ahead of its own.
pub(crate) fn reopen(world: &World) {
    world.resource_mut::<Forecast>().is_settled = false;
}

/// Whether the scripts will do what is awaited after this tick. If so, the battle goes on until then.
pub(crate) fn foresee(world: &World, awaited: &Awaited<'_>) -> bool {
    if !world.has_resource::<Forecast>() {
        return false;
    }
    let (scripts, roster) = (&world.resource::<Compiled>().scripts, world.resource::<Roster>());
    let may_spawn = roster.rules.teams.iter().any(|team| team.may_spawn > 0);
    let is_possible = scripts.calls("deploy")
        || (scripts.calls("order") && may_spawn)
        || (scripts.calls("win") && awaited.win);
    let (mut forecast, now) = (world.resource_mut::<Forecast>(), world.resource::<Time>().tick());
    let spawned = world.resource::<Statistics>().total(|tally| tally.spawned, |_| true);
    if !is_possible || forecast.is_settled {
        return false;
    } else if std::mem::replace(&mut forecast.spawned, spawned) != spawned {
        forecast.rehearsals = 0;
    }
    forecast.rehearsals = forecast.rehearsals.saturating_add(1);
    let play = |look_ahead: &mut LookAhead<'_>| {
        HandlerSchedule::new(scripts, &roster, now).play(look_ahead, world, &roster, awaited)
    };
    let found = (forecast.rehearsals <= MAX_LOOK_AHEADS)
        .then(|| with_no_effect(world, || scripts.look_ahead(world, MAX_STEPS, play)))
        .flatten();
    forecast.is_settled = found.is_none();
    let Some((tick, reinforcement)) = found else { return false };
    forecast.arrivals.retain(|reinforcement| reinforcement.tick > now);
    forecast.arrivals.extend(reinforcement);
    let mut clock = world.resource_mut::<StalemateClock>();
    clock.last_progress = clock.last_progress.max(tick);
    true
}

/// When each handler is due.
struct HandlerSchedule {
    /// By script, for `on_tick`.
    ticks: Vec<Option<Timetable>>,
    /// By army, for `on_wave`.
    waves: Vec<Option<Timetable>>,
    /// The first and the last tick to look at.
    first: u64,
    last: u64,
}

impl HandlerSchedule {
    fn new(scripts: &Scripts, roster: &Roster, now: u64) -> Self {
        let (rules, horizon) = (&roster.rules, now + roster.ticks(HORIZON_SECONDS));
        let always = Timetable { first: 0, period: 1, last: horizon };
        let timers = (rules.scripts.iter().map(|_| None))
            .chain(rules.triggers.iter().map(|trigger| trigger.timetable(rules)));
        let ticks = Vec::from_iter(timers.enumerate().map(|(script, timer)| {
            scripts.defines(script, "on_tick").then(|| timer.unwrap_or(always))
        }));
        let armies = rules.armies.iter().filter(|_| scripts.handles("on_wave"));
        let waves = Vec::from_iter(armies.map(|army| army.timetable(rules)));
        let last = ticks.iter().chain(&waves).flatten().map(|it| it.first).fold(horizon, u64::max);
        let limit = rules.time_limit.map_or(u64::MAX, |limit| roster.ticks(limit));
        Self { ticks, waves, first: now + 1, last: last.min(limit.saturating_sub(1)) }
    }

    /// The first tick in which the awaited event happens, and the reinforcement if that is what it is.
    fn play(
        &self,
        look_ahead: &mut LookAhead<'_>,
        world: &World,
        roster: &Roster,
        awaited: &Awaited<'_>,
    ) -> Option<(u64, Option<Reinforcement>)> {
        let mut from = self.first;
        loop {
            let timetables = self.ticks.iter().chain(&self.waves).flatten();
            let tick = timetables.filter_map(|it| it.next_from(from)).min();
            let tick = tick.filter(|&tick| tick <= self.last)?;
            let is_due = |script: usize| self.ticks[script].and_then(|it| it.number_at(tick));
            look_ahead.call(tick, |script| is_due(script).is_some(), "on_tick", &[]);
            for (waves, army) in self.waves.iter().zip(0..) {
                if let Some(number) = waves.and_then(|it| it.number_at(tick)) {
                    let event = event_maps::describe(&Event::Wave { army, number }, roster);
                    look_ahead.call(tick, |_| true, "on_wave", &[event]);
                }
            }
            if let Some(reinforcement) =
                take_reinforcements(world, tick).find(awaited.reinforcement)
            {
                return Some((tick, Some(reinforcement)));
            } else if world.resource::<Verdict>().winner.is_some() {
                return awaited.win.then_some((tick, None));
            } else if world.resource::<ScriptOutput>().is_draw || look_ahead.has_stopped() {
                return None;
            }
            from = tick + 1;
        }
    }
}

/// What the scripts have deployed and ordered since the last call.
fn take_reinforcements(world: &World, tick: u64) -> impl Iterator<Item = Reinforcement> {
    let musters = std::mem::take(&mut world.resource_mut::<Spawns>().musters);
    let orders = std::mem::take(&mut world.resource_mut::<ScriptOutput>().orders);
    let deployed = musters.into_iter().filter(|deployment| deployment.count > 0);
    (deployed.map(move |it| Reinforcement { team: it.params.team, kind: it.params.kind, tick }))
        .chain(orders.into_iter().filter_map(move |given| spawn_of(&given, tick)))
}

fn spawn_of(PlayerOrder { order, .. }: &PlayerOrder, tick: u64) -> Option<Reinforcement> {
    let Action::Spawn { kind, count: 1.., .. } = order.action else { return None };
    Some(Reinforcement { team: order.units.team?, kind, tick })
}

/// Does some work with an empty stand-in for each resource that a script's functions write to. The [`Handles`]
/// keep their contents meanwhile, so that a script gets the numbers that it will really get.
fn with_no_effect<T>(world: &World, work: impl FnOnce() -> T) -> T {
    fn set_aside<R: Default + Send + Sync + 'static>(world: &World) -> Box<dyn FnOnce() + '_> {
        let real =
            world.has_resource::<R>().then(|| std::mem::take(&mut *world.resource_mut::<R>()));
        Box::new(move || real.into_iter().for_each(|real| *world.resource_mut() = real))
    }
    let undo = [
        set_aside::<ScriptOutput>(world),
        set_aside::<Effects>(world),
        set_aside::<Events>(world),
        set_aside::<Hits>(world),
        set_aside::<Obstacles>(world),
        set_aside::<Spawns>(world),
        set_aside::<Verdict>(world),
        #[cfg(feature = "physics")]
        set_aside::<throng_physics::destruction::DestructionQueue>(world),
    ];
    let handles = world.resource::<Handles>().clone();
    let result = work();
    *world.resource_mut() = handles;
    undo.into_iter().for_each(|put_back| put_back());
    result
}
