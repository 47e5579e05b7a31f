//! Each side's win rate and score in each setting, with their intervals.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::{Map, Value, json};
use throng_battle::rules::Rules;
use throng_frontend::count;
use throng_frontend::teams::with_armies;

use super::journal::Journal;
use super::plan::{Plan, Setting};

/// A normal variable is within this many standard deviations of its mean 95% of the time.
const Z: f64 = 1.959_963_984_540_054;

pub struct Standings<'p> {
    seeds: usize,
    /// The number of matches in each setting.
    matches: usize,
    is_swapped: bool,
    asymmetry: Option<&'static str>,
    tables: Vec<Table<'p>>,
}

struct Table<'p> {
    setting: &'p Setting,
    draws: usize,
    /// The lowest team of each alliance, and its wins.
    sides: Vec<(u8, usize)>,
}

/// A fraction of the matches, and the ends of its confidence interval.
struct Rate {
    fraction: f64,
    interval: [f64; 2],
}

impl<'p> Standings<'p> {
    /// Rows of seeds that are not in the plan are not counted.
    pub fn new(plan: &'p Plan<'_>, journal: &Journal) -> Self {
        let table = |(index, setting): (usize, &'p Setting)| {
            let rules = setting.scenarios[0].rules();
            let rows = plan.matches_of(index).filter_map(|one| journal.row(one));
            let winners = Vec::from_iter(rows.map(|row| row.winner.map(|team| side(rules, team))));
            let wins = |side: Option<u8>| winners.iter().filter(|&&it| it == side).count();
            let sides = with_armies(rules).into_iter().map(|team| side(rules, team));
            let sides = BTreeSet::from_iter(sides.chain(winners.iter().flatten().copied()));
            let sides = sides.into_iter().map(|side| (side, wins(Some(side)))).collect();
            Table { setting, draws: wins(None), sides }
        };
        let (seeds, tables) = (plan.seeds().len(), plan.settings.iter().enumerate().map(table));
        Self {
            seeds,
            matches: seeds * plan.swaps().len(),
            is_swapped: plan.is_swapped(),
            asymmetry: plan.asymmetry,
            tables: tables.collect(),
        }
    }

    /// `fought` is how many of the matches were not in the file before.
    pub fn json(&self, fought: usize) -> Value {
        let setting = |table: &Table<'_>| {
            let side = |&(team, wins): &(u8, usize)| {
                let [won, score] = self.rates(wins, table.draws);
                json!({
                    "team": team, "wins": wins, "losses": self.matches - wins - table.draws,
                    "win_rate": won.fraction, "win_rate_interval": won.interval,
                    "score": score.fraction, "score_interval": score.interval,
                })
            };
            let values = table.setting.values.iter().map(|it| (it.key().into(), it.value().into()));
            json!({
                "values": values.collect::<Map<_, _>>(),
                "matches": self.matches,
                "draws": table.draws,
                "sides": table.sides.iter().map(side).collect::<Value>(),
            })
        };
        json!({
            "seeds": self.seeds,
            "matches": self.matches * self.tables.len(),
            "fought": fought,
            "swapped": self.is_swapped,
            "asymmetry": self.asymmetry,
            "settings": self.tables.iter().map(setting).collect::<Value>(),
        })
    }

    /// The win rate, and the score, in which a draw is half a win.
    fn rates(&self, wins: usize, draws: usize) -> [Rate; 2] {
        [2 * wins, 2 * wins + draws]
            .map(|halves| wilson(halves as f64 / (2 * self.matches) as f64, self.seeds))
    }
}

fn side(rules: &Rules, team: u8) -> u8 {
    let alliance = rules.alliances.iter().find(|it| it.contains(&team));
    alliance.and_then(|it| it.iter().copied().min()).unwrap_or(team)
}

/// Wilson's interval, with a seed as one trial.
///
/// The two matches of a seed share their map and their random numbers, so they are not independent trials. A seed's
/// mean result is between 0 and 1, so its variance is at most that of a coin with the same mean. The interval is
/// therefore wide enough, however the two matches are correlated.
fn wilson(fraction: f64, seeds: usize) -> Rate {
    let z2_over_n = Z * Z / seeds as f64;
    let half_width = (z2_over_n * (fraction * (1.0 - fraction) + z2_over_n / 4.0)).sqrt();
    let end = |half_width: f64| (fraction + z2_over_n / 2.0 + half_width) / (1.0 + z2_over_n);
    let interval = [end(-half_width).clamp(0.0, fraction), end(half_width).clamp(fraction, 1.0)];
    Rate { fraction, interval }
}

impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fraction = 100.0 * self.fraction;
        let [low, high] = self.interval.map(|it| 100.0 * it);
        out.pad(&format!("{fraction:.1}% ({low:.1} to {high:.1})"))
    }
}

impl fmt::Display for Standings<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seeds, matches) = (count(self.seeds), count(self.matches));
        writeln!(out, "Seeds: {seeds}; matches in each setting: {matches}.")?;
        if !self.is_swapped {
            writeln!(out, "Each seed was fought only as written, with no swap of sides.")?;
        }
        writeln!(out, "In a score, a draw is half a win. The intervals are of 95%.")?;
        for Table { setting, draws, sides } in &self.tables {
            writeln!(out)?;
            if !setting.values.is_empty() {
                writeln!(out, "{}", setting.name())?;
            }
            writeln!(out, "  team     won   drawn    lost {:>24} {:>24}", "win rate", "score")?;
            for &(team, wins) in sides {
                let ([won, score], lost) = (self.rates(wins, *draws), self.matches - wins - draws);
                writeln!(out, "  {team:<4} {wins:>7} {draws:>7} {lost:>7} {won:>24} {score:>24}")?;
            }
        }
        Ok(())
    }
}
