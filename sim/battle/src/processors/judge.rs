//! Decides when a battle is over, and who has won.

use throng_ecs::{Commands, Encode, Resource, World};
use throng_sim::Time;

use super::fly_projectiles::Projectile;
use super::send_waves::last_tick;
use crate::roster::{Roster, number};
use crate::rules::{Army, Occupation, ProjectileType, Verb, Victory};
use crate::statistics::{Statistics, Tally};
use crate::unit::{Born, Health, Position, Team};

/// How a battle ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// This team has met a condition of victory, or its alliance is the last of several. It is then
    /// the lowest team of that alliance.
    Victory(Team),
    /// Nobody is left.
    Annihilation,
    /// The `stalemate` time has passed with no damage done, nobody nearer to a goal, and nothing still to come.
    Stalemate,
    /// The time limit has been reached.
    TimeUp,
    /// A script has called it a draw.
    Draw,
    /// A script has failed, and there is no result. `Battle::script_failure` says why.
    ScriptFailed,
}

/// When something last happened.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Lull")]
pub(crate) struct Lull {
    pub last_damage: Option<u64>,
    /// It is in the future while units are appearing.
    pub last_progress: u64,
}

#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Verdict")]
pub(crate) struct Verdict {
    /// The first to have met a condition of victory.
    pub winner: Option<Team>,
    /// By condition: the tick since which its area has been held.
    held_since: Vec<Option<u64>>,
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, statistics) = (world.resource::<Roster>(), world.resource::<Statistics>());
    let (verdict, tick) = (&mut *world.resource_mut::<Verdict>(), world.resource::<Time>().tick());
    verdict.held_since.resize(roster.rules.victories.len(), None);
    for (victory, since) in roster.rules.victories.iter().zip(&mut verdict.held_since) {
        let side = roster.side(Team(victory.team));
        if let Some(occupy) = victory.occupy.filter(|_| tick.is_multiple_of(roster.ticks(1.0))) {
            *since = is_held(&occupy, side, world, &roster).then_some(since.unwrap_or(tick));
        }
        let has_held = |occupy: Occupation| {
            since.is_some_and(|since| tick.saturating_sub(since) >= roster.ticks(occupy.seconds))
        };
        if victory.occupy.is_none_or(has_held)
            && is_met(victory, side, &statistics, &roster, tick + 1)
        {
            verdict.winner.get_or_insert(Team(victory.team));
        }
    }
}

pub(crate) fn outcome(world: &World) -> Option<Outcome> {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    #[cfg(feature = "script")]
    if let Some(outcome) = crate::scripts::outcome(world) {
        return Some(outcome);
    }
    if let Some(winner) = world.resource::<Verdict>().winner {
        return Some(Outcome::Victory(winner));
    }
    let (rules, mut living) = (&roster.rules, world.query::<&Team>().with::<Born>());
    let spawns =
        rules.orders.iter().filter(|order| order.action == Verb::Spawn && order.tick >= tick);
    let to_come = coming(&roster, tick).map(|army| army.team).chain(spawns.map(|order| order.team));
    let mut sides = to_come
        .map(Team)
        .chain(hatching(world, &roster))
        .chain(living.chunks().flatten().copied())
        .map(|team| roster.side(team));
    let Some(first) = sides.next() else { return Some(Outcome::Annihilation) };
    let had_enemies =
        world.resource::<Statistics>().tallies.iter().any(|tally| roster.side(tally.team) != first);
    if rules.last_standing && had_enemies && sides.all(|side| side == first) {
        Some(Outcome::Victory(Team(first)))
    } else if rules.time_limit.is_some_and(|limit| tick >= roster.ticks(limit)) {
        Some(Outcome::TimeUp)
    } else {
        let quiet = tick.saturating_sub(last_event(world, &roster));
        (rules.stalemate > 0.0 && quiet >= roster.ticks(rules.stalemate))
            .then_some(Outcome::Stalemate)
    }
}

/// The team of each projectile that may yet spawn a unit.
fn hatching(world: &World, roster: &Roster) -> Vec<Team> {
    let lays = |spec: &ProjectileType| {
        [&spec.on_birth, &spec.on_hit, &spec.on_removal]
            .into_iter()
            .flatten()
            .any(|spawn| spawn.unit.is_some())
    };
    let eggs: Vec<bool> = roster.projectiles.iter().map(|(_, spec)| lays(spec)).collect();
    if !eggs.contains(&true) {
        return Vec::new();
    }
    world
        .query::<&Projectile>()
        .iter()
        .filter(|it| eggs[it.sort as usize])
        .map(|it| it.by.team)
        .collect()
}

/// The last tick in which something happened, or is set to.
fn last_event(world: &World, roster: &Roster) -> u64 {
    let (rules, lull, verdict) =
        (&roster.rules, world.resource::<Lull>(), world.resource::<Verdict>());
    let waves = rules
        .armies
        .iter()
        .filter(|army| army.count > 0)
        .filter_map(|army| Some(last_tick(&army.waves?, roster)));
    let obstacles =
        rules.obstacles.iter().flat_map(|obstacle| [Some(obstacle.from), obstacle.until]);
    let times = obstacles.chain(rules.victories.iter().map(|victory| victory.survive)).flatten();
    let times = times.chain(rules.fields.iter().map(|field| field.from));
    let holds = rules.victories.iter().zip(&verdict.held_since);
    let holds = holds.filter_map(|(victory, since)| {
        Some((*since)?.saturating_add(roster.ticks(victory.occupy?.seconds)))
    });
    let set = waves
        .chain(holds)
        .chain(times.map(|it| roster.ticks(it)))
        .chain(rules.orders.iter().map(|it| it.tick));
    set.chain(lull.last_damage).fold(lull.last_progress, u64::max)
}

/// The armies that have a wave to come in this tick or later.
fn coming(roster: &Roster, tick: u64) -> impl Iterator<Item = &Army> {
    let armies = roster.rules.armies.iter().filter(|army| army.count > 0);
    armies.filter(move |army| army.waves.is_some_and(|waves| last_tick(&waves, roster) >= tick))
}

fn is_held(occupy: &Occupation, side: u8, world: &World, roster: &Roster) -> bool {
    let mut counts = [0, 0];
    for (position, &team, health) in
        &mut world.query::<(&Position, &Team, &Health)>().with::<Born>()
    {
        counts[usize::from(roster.side(team) != side)] +=
            u32::from(occupy.area.contains(position.0) && health.0 > 0.0);
    }
    counts[0] >= occupy.count && counts[1] == 0
}

/// All but `occupy`, when `ticks` are complete.
fn is_met(
    victory: &Victory,
    side: u8,
    statistics: &Statistics,
    roster: &Roster,
    ticks: u64,
) -> bool {
    let is_ours = |tally: &Tally| roster.side(tally.team) == side;
    let alive = |tally: &Tally| tally.spawned.saturating_sub(tally.deaths);
    let has_destroyed = |label: &String| {
        let is_marked = |tally: &Tally| !is_ours(tally) && roster[tally.kind].is(label);
        let is_coming = |army: &Army| {
            roster.side(Team(army.team)) != side
                && roster.kind(&army.unit).is_some_and(|kind| roster[kind].is(label))
        };
        statistics.total(|tally| tally.spawned, is_marked) > 0
            && statistics.total(alive, is_marked) == 0
            && !coming(roster, ticks).any(is_coming)
    };
    let has_collected = |(name, &least): (&String, &u64)| {
        let hoards = statistics.hoards.iter().filter(|hoard| roster.side(hoard.team) == side);
        let counts = hoards
            .filter(|hoard| Some(hoard.item) == number(&roster.items, name))
            .map(|hoard| hoard.count);
        counts.fold(0, u64::saturating_add) >= least
    };
    victory.survive.is_none_or(|seconds| {
        ticks >= roster.ticks(seconds) && statistics.total(alive, is_ours) > 0
    }) && victory.kills.is_none_or(|kills| statistics.total(|tally| tally.kills, is_ours) >= kills)
        && victory.destroy.as_ref().is_none_or(has_destroyed)
        && victory.collect.iter().all(has_collected)
}
