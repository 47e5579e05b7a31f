//! The report at the end of a run, for people and as JSON.

use std::fmt;

use serde_json::{Map, Value, json};
use throng_battle::{Battle, Outcome, RULES_VERSION, Simd, Team};
use throng_frontend::{Stopwatch, contacts_json, count, game_time};
use throng_sim::{StateHash, Time};

use super::{pieces, statistics};

pub struct Summary<'a> {
    pub battle: &'a Battle,
    pub stopwatch: &'a Stopwatch,
    pub hash: StateHash,
    pub threads: usize,
    pub simd: Simd,
}

impl Summary<'_> {
    pub fn json(&self) -> Value {
        let Self { battle, stopwatch, .. } = *self;
        let (outcome, winner) = match battle.outcome() {
            None => ("undecided", None),
            Some(Outcome::Victory(team)) => ("victory", Some(team.0)),
            Some(_) => ("draw", None),
        };
        let team = |(team, alive): (Team, u64)| {
            let collected =
                battle.collected(team).into_iter().map(|(item, count)| (item, count.into()));
            json!({ "team": team.0, "alive": alive, "collected": collected.collect::<Map<_, _>>() })
        };
        let work = stopwatch.totals.iter();
        let work = work
            .map(|&(name, time)| (name.into(), stopwatch.nanoseconds_per_unit_tick(time).into()));
        let ([p50, p99, max], periods) = (stopwatch.percentiles(), battle.periods());
        json!({
            "tick": battle.runner().tick(),
            "hash": self.hash.to_string(),
            "rules_version": RULES_VERSION,
            "outcome": outcome,
            "winner": winner,
            "spawned": battle.spawned(),
            "alive": battle.alive(),
            "deaths": battle.deaths(),
            "teams": self.survivors().into_iter().map(team).collect::<Value>(),
            "statistics": statistics::json(battle),
            "pieces": pieces::counts(battle),
            "tick_ms": { "p50": p50, "p99": p99, "max": max },
            "ns_per_unit_tick": stopwatch.nanoseconds_per_unit_tick(stopwatch.total()),
            "ns_per_unit_tick_by_processor": work.collect::<Map<_, _>>(),
            "threads": self.threads,
            "simd": self.simd.name(),
            "contacts": contacts_json(battle),
            "periods": {
                "targeting": periods.targeting,
                "avoidance": periods.avoidance,
                "row_sort": periods.row_sort,
                "enemy_routes": periods.enemy_routes,
            },
        })
    }

    fn survivors(&self) -> Vec<(Team, u64)> {
        let mut alive = [0; 256];
        self.battle.for_each_unit(|unit| alive[usize::from(unit.team.0)] += 1);
        self.battle.teams().into_iter().map(|team| (team, alive[usize::from(team.0)])).collect()
    }

    fn write_result(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let battle = self.battle;
        match battle.outcome() {
            None => writeln!(out, "The battle is not over."),
            Some(Outcome::Victory(team)) => writeln!(out, "Team {} won.", team.0),
            Some(Outcome::Annihilation) => writeln!(out, "A draw: nobody is left."),
            Some(Outcome::Draw) => writeln!(out, "A draw."),
            Some(Outcome::TimeUp) => writeln!(out, "A draw: time is up."),
            Some(_) => writeln!(out, "A draw: there was no more damage and no more progress."),
        }?;
        let time = *battle.runner().world().resource::<Time>();
        let clock = game_time(time.tick(), time.rate());
        writeln!(out, "\n  ticks    {} ({clock} of game time)", count(time.tick()))?;
        let [spawned, deaths, alive] =
            [battle.spawned(), battle.deaths(), battle.alive()].map(count);
        writeln!(out, "  units    {spawned} spawned, {deaths} dead, {alive} alive")?;
        for (team, alive) in self.survivors() {
            writeln!(out, "  team {:<3} {} alive", team.0, count(alive))?;
        }
        writeln!(out, "  contacts {}", battle.contact_solver())?;
        writeln!(out, "  hash     {} (rules version {RULES_VERSION})", self.hash)
    }

    fn write_speed(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (stopwatch, periods) = (self.stopwatch, self.battle.periods());
        let [p50, p99, max] = stopwatch.percentiles();
        writeln!(out, "  threads  {}, with SIMD {}", self.threads, self.simd.name())?;
        writeln!(out, "  tick     {p50:.2} ms median, {p99:.2} ms p99, {max:.2} ms longest")?;
        writeln!(
            out,
            "  periods  targeting {}, avoidance {}, row sort {}, routes to enemies {} (in ticks)",
            periods.targeting, periods.avoidance, periods.row_sort, periods.enemy_routes
        )?;
        let width = stopwatch.totals.iter().map(|(name, _)| name.len()).fold(16, usize::max);
        writeln!(out, "\n  {:<width$}   ms/tick   ns/unit  share", "processor")?;
        for &(name, time) in stopwatch.totals.iter().chain(&[("whole tick", stopwatch.total())]) {
            let millis = time.as_secs_f64() * 1e3 / stopwatch.ticks() as f64;
            let nanos = stopwatch.nanoseconds_per_unit_tick(time);
            let percent = 100.0 * time.div_duration_f64(stopwatch.total());
            writeln!(out, "  {name:<width$} {millis:>9.3} {nanos:>9.1} {percent:>5.0}%")?;
        }
        Ok(())
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_result(out)?;
        if self.stopwatch.ticks() > 0 { self.write_speed(out) } else { Ok(()) }
    }
}
