//! Decides when a battle is over, and who has won.

use throng_ecs::{Commands, World};
use throng_sim::Time;

use super::reinforcements;
use crate::rules::{Occupation, Victory};
#[cfg(feature = "script")]
use crate::scripting::forecast::{self, Awaited, foresee};
use crate::state::{
    Born, Health, Outcome, Position, Regiments, Reinforcement, Roster, SquadMember, Squads,
    StalemateClock, Statistics, Tally, Team, Verdict, number,
};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    world.resource_mut::<Verdict>().held_since.resize(roster.rules.victories.len(), None);
    for (at, victory) in roster.rules.victories.iter().enumerate() {
        let side = roster.side(Team(victory.team));
        let has_held = victory.occupy.is_none_or(|occupy| {
            let since = &mut world.resource_mut::<Verdict>().held_since[at];
            if tick.is_multiple_of(roster.ticks(1.0)) {
                *since = is_held(&occupy, side, world, &roster).then_some(since.unwrap_or(tick));
            }
            since.is_some_and(|since| tick.saturating_sub(since) >= roster.ticks(occupy.seconds))
        });
        let is_to_come = |label: &String| {
            let is_marked =
                |it: &Reinforcement| roster.side(it.team) != side && roster[it.kind].is(label);
            let is_known = reinforcements::due_from(tick + 1, world).iter().any(is_marked);
            #[cfg(feature = "script")]
            let is_known =
                is_known || foresee(world, &Awaited { reinforcement: &is_marked, win: false });
            is_known
        };
        if has_held
            && world.resource::<Verdict>().winner.is_none()
            && is_met(victory, side, &world.resource(), &roster, tick + 1)
            && !victory.destroy.as_ref().is_some_and(is_to_come)
        {
            world.resource_mut::<Verdict>().winner = Some(Team(victory.team));
        }
    }
    #[cfg(feature = "script")]
    if roster.rules.is_scripted() && world.resource::<Verdict>().winner.is_none() {
        wait_for_scripts(world, &roster, tick + 1);
    }
}

/// If the battle would end once `ticks` are complete, asks whether its scripts will still deploy an army or name a winner.
#[cfg(feature = "script")]
fn wait_for_scripts(world: &World, roster: &Roster, ticks: u64) {
    // This tick's spawns and deaths are not yet among the entities.
    let is_beaten = |team: Team| {
        let (squads, regiments) = (world.resource::<Squads>(), world.resource::<Regiments>());
        let mut own = squads.0.iter().flatten().filter(|squad| squad.team == team).peekable();
        own.peek().is_some() && own.all(|squad| regiments.is_shattered(squad.regiment))
    };
    let living =
        Vec::from_iter((world.resource::<Statistics>().tallies.iter()).filter_map(|tally| {
            (tally.spawned > tally.deaths && !is_beaten(tally.team)).then_some(tally.team)
        }));
    loop {
        let ending = natural_end(world, roster, ticks, living.iter().copied());
        let winner = match ending {
            Some(Outcome::Victory(Team(side))) => Some(side),
            Some(Outcome::Annihilation | Outcome::Stalemate) => None,
            Some(_) => return,
            None => return forecast::reopen(world),
        };
        let reinforcement = |it: &Reinforcement| Some(roster.side(it.team)) != winner;
        if !foresee(
            world,
            &Awaited { reinforcement: &reinforcement, win: ending == Some(Outcome::Stalemate) },
        ) {
            return;
        }
    }
}

pub(crate) fn outcome(world: &World) -> Option<Outcome> {
    let (roster, tick) = (world.resource::<Roster>(), world.resource::<Time>().tick());
    #[cfg(feature = "script")]
    if let Some(outcome) = crate::scripting::outcome(world) {
        return Some(outcome);
    }
    if let Some(winner) = world.resource::<Verdict>().winner {
        return Some(Outcome::Victory(winner));
    }
    let (squads, regiments) = (world.resource::<Squads>(), world.resource::<Regiments>());
    let is_beaten = |member: SquadMember| regiments.is_shattered(squads.regiment(member));
    let mut units = world.query::<(&Team, &SquadMember)>().with::<Born>();
    let living = units.iter().filter(|(_, member)| !is_beaten(**member)).map(|(&team, _)| team);
    let in_flight = reinforcements::teams_in_flight(world, &roster).into_iter();
    natural_end(world, &roster, tick, in_flight.chain(living))
}

/// The outcome if no condition of victory is met, when `ticks` are complete and these teams have units.
fn natural_end(
    world: &World,
    roster: &Roster,
    ticks: u64,
    teams: impl Iterator<Item = Team>,
) -> Option<Outcome> {
    let (rules, to_come) = (&roster.rules, reinforcements::due_from(ticks, world));
    let mut sides = to_come.iter().map(|it| it.team).chain(teams).map(|team| roster.side(team));
    let Some(first) = sides.next() else { return Some(Outcome::Annihilation) };
    let had_enemies =
        world.resource::<Statistics>().tallies.iter().any(|tally| roster.side(tally.team) != first);
    if rules.last_standing && had_enemies && sides.all(|side| side == first) {
        Some(Outcome::Victory(Team(first)))
    } else if rules.time_limit.is_some_and(|limit| ticks >= roster.ticks(limit)) {
        Some(Outcome::TimeUp)
    } else {
        let quiet = ticks.saturating_sub(last_event(world, roster));
        (rules.stalemate > 0.0 && quiet >= roster.ticks(rules.stalemate))
            .then_some(Outcome::Stalemate)
    }
}

/// The last tick in which something happened, or is scheduled to happen.
fn last_event(world: &World, roster: &Roster) -> u64 {
    let (rules, clock, verdict) =
        (&roster.rules, world.resource::<StalemateClock>(), world.resource::<Verdict>());
    let waves = rules
        .armies
        .iter()
        .filter(|army| army.count > 0)
        .filter_map(|army| Some(army.timetable(rules)?.last));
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
    set.chain(clock.last_damage).fold(clock.last_progress, u64::max)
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

/// Whether a victory is met when `ticks` are complete, leaving aside `occupy` and reinforcements.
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
        statistics.total(|tally| tally.spawned, is_marked) > 0
            && statistics.total(alive, is_marked) == 0
    };
    let has_collected = |(name, &least): (&String, &u64)| {
        let hoards =
            statistics.hoards.iter().filter(|collected| roster.side(collected.team) == side);
        let counts = hoards
            .filter(|collected| Some(collected.item) == number(&roster.items, name))
            .map(|collected| collected.count);
        counts.fold(0, u64::saturating_add) >= least
    };
    victory.survive.is_none_or(|seconds| {
        ticks >= roster.ticks(seconds) && statistics.total(alive, is_ours) > 0
    }) && victory.kills.is_none_or(|kills| statistics.total(|tally| tally.kills, is_ours) >= kills)
        && victory.destroy.as_ref().is_none_or(has_destroyed)
        && victory.collect.iter().all(has_collected)
}
