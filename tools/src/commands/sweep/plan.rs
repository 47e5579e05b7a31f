//! Lists the matches of a sweep, and runs one.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use throng_battle::{Scenario, Simd};
use throng_frontend::{BattleArguments, Failure, Override, SetUp, count, launch, program};
use twox_hash::XxHash3_64;

use super::arguments::{SweepArguments, Variation};
use super::row::Row;

const MAX_SETTINGS: u64 = 1000;
const MAX_MATCHES: u64 = 1_000_000;

pub struct Plan<'a> {
    pub settings: Vec<Setting>,
    /// Why a swap gives a different match, in the first setting where it does. It is `None` with `--no-swap`.
    pub asymmetry: Option<&'static str>,
    arguments: &'a SweepArguments,
    set_up: &'a SetUp,
}

pub struct Setting {
    /// A value for each varied key.
    pub values: Vec<Override>,
    /// A hash of everything that decides the setting's matches, except the seed, the swap and the program's code.
    pub fingerprint: u64,
    /// The scenario as written, and swapped. The files that it names are read again for each match.
    pub scenarios: [Scenario; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    /// An index into [`Plan::settings`].
    pub setting: usize,
    pub seed: u64,
    pub is_swapped: bool,
}

impl<'a> Plan<'a> {
    /// Reads every setting and builds its battle once, so that a bad value is found before any match is run.
    pub fn new(arguments: &'a SweepArguments, set_up: &'a SetUp) -> Result<Self, Failure> {
        let mut plan = Self { settings: Vec::new(), asymmetry: None, arguments, set_up };
        plan.check_flags().map_err(Failure::Other)?;
        for values in combinations(&arguments.vary) {
            let setting = plan.read(values)?;
            let mut earlier = plan.settings.iter();
            if let Some(duplicate) = earlier.find(|it| it.fingerprint == setting.fingerprint) {
                let (a, b) = (duplicate.name(), setting.name());
                return Err(Failure::Other(format!("`{a}` and `{b}` give the same battle")));
            }
            if plan.asymmetry.is_none() && !arguments.no_swap {
                plan.asymmetry = launch::asymmetry(&setting.scenarios[0])?;
            }
            plan.settings.push(setting);
        }
        let matches = plan.settings.len() * plan.swaps().len();
        if matches as u64 * u64::from(arguments.seeds) > MAX_MATCHES {
            let cause =
                format!("the sweep has more than the limit of {} matches", count(MAX_MATCHES));
            return Err(Failure::Other(cause));
        }
        Ok(plan)
    }

    fn check_flags(&self) -> Result<(), String> {
        let SweepArguments { vary, set, seeds, first_seed, .. } = self.arguments;
        let settings = vary.iter().fold(1, |all: u64, it| all.saturating_mul(it.0.len() as u64));
        if set.iter().chain(vary.iter().flat_map(|it| &it.0)).any(Override::is_seed) {
            Err("a sweep takes its seeds from --seeds and --first-seed".into())
        } else if settings > MAX_SETTINGS {
            Err(format!("--vary gives more than the limit of {} settings", count(MAX_SETTINGS)))
        } else if first_seed.checked_add(u64::from(seeds - 1)).is_none() {
            Err(format!("the last seed would be more than {}", u64::MAX))
        } else {
            Ok(())
        }
    }

    /// Builds a setting through the flags of `run`, so that [`command`](Self::command) gives the same battle.
    fn read(&self, values: Vec<Override>) -> Result<Setting, Failure> {
        let SweepArguments { scenario, set, units, map, first_seed, .. } = self.arguments;
        let flags = BattleArguments {
            scenario: scenario.clone(),
            set: [&set[..], &values].concat(),
            seed: Some(*first_seed),
            units: *units,
            map: map.clone(),
            ..BattleArguments::default()
        };
        let written = flags.scenario()?;
        // A fault in the set-up shows now, and not in every match.
        launch::start(&written, Simd::OFF, self.set_up)?;
        let swapped = BattleArguments { swap: !self.arguments.no_swap, ..flags }.scenario()?;
        let fingerprint = self.fingerprint(&written)?;
        Ok(Setting { values, fingerprint, scenarios: [written, swapped] })
    }

    fn fingerprint(&self, written: &Scenario) -> Result<u64, Failure> {
        let mut scenario = written.clone();
        scenario.set_seed(0);
        let [rules, map] = scenario.content()?;
        let max_ticks = self.arguments.max_ticks.to_le_bytes();
        Ok(XxHash3_64::oneshot(&[&rules[..], &map, &max_ticks].concat()))
    }

    /// Fails if a map or a script has been edited, as a row would then have the wrong fingerprint.
    fn check_files(&self, setting: &Setting) -> Result<(), Failure> {
        let [written, _] = &setting.scenarios;
        if written.files().next().is_some() && self.fingerprint(written)? != setting.fingerprint {
            return Err(Failure::Other("a map or a script has changed during the sweep".into()));
        }
        Ok(())
    }

    /// The varied keys.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.arguments.vary.iter().map(|it| it.0[0].key())
    }

    pub fn seeds(&self) -> impl ExactSizeIterator<Item = u64> + use<> {
        let first = self.arguments.first_seed;
        (0..self.arguments.seeds).map(move |offset| first + u64::from(offset))
    }

    /// Whether each seed is also fought with the sides swapped. All settings are treated alike, so
    /// that their rates can be compared.
    pub fn is_swapped(&self) -> bool {
        self.arguments.swap || (!self.arguments.no_swap && self.asymmetry.is_none())
    }

    /// The values of `is_swapped` that each seed is run with.
    pub fn swaps(&self) -> &'static [bool] {
        if self.is_swapped() { &[false, true] } else { &[false] }
    }

    /// A note for the user, if a swap gives a different match.
    pub fn swap_note(&self) -> Option<String> {
        let reason = self.asymmetry?;
        Some(match self.is_swapped() {
            true => format!("--swap pools two different matches into each rate: {reason}"),
            false => format!("the sides are not swapped, as that would be another match: {reason}"),
        })
    }

    /// All matches, seed by seed, so that a stopped sweep has about as many matches of each setting.
    pub fn matches(&self) -> impl Iterator<Item = Match> + use<> {
        let (settings, swaps) = (self.settings.len(), self.swaps());
        let pairs = self.seeds().flat_map(move |seed| (0..settings).map(move |it| (it, seed)));
        pairs.flat_map(move |(setting, seed)| {
            swaps.iter().map(move |&is_swapped| Match { setting, seed, is_swapped })
        })
    }

    /// The matches of one setting.
    pub fn matches_of(&self, setting: usize) -> impl Iterator<Item = Match> + use<> {
        let swaps = self.swaps();
        self.seeds().flat_map(move |seed| {
            swaps.iter().map(move |&is_swapped| Match { setting, seed, is_swapped })
        })
    }

    /// Runs a match on the current rayon pool. A failure names the match.
    pub fn run_match(&self, one: Match) -> Result<Row, Failure> {
        let setting = &self.settings[one.setting];
        let mut scenario = setting.scenarios[usize::from(one.is_swapped)].clone();
        scenario.set_seed(one.seed);
        let run_match = || -> Result<Row, Failure> {
            let mut battle = launch::start(&scenario, Simd::detect(), self.set_up)?;
            self.check_files(setting)?;
            while battle.outcome().is_none() && battle.runner().tick() < self.arguments.max_ticks {
                battle.runner_mut().step(&mut ())?;
            }
            battle.script_failure().map_or(Ok(()), Err)?;
            Ok(Row::of(&mut battle)?)
        };
        let cause = match panic::catch_unwind(AssertUnwindSafe(run_match)) {
            Ok(Ok(row)) => return Ok(row),
            Ok(Err(failure)) => failure.to_string(),
            Err(_) => "the game panicked".to_owned(),
        };
        Err(Failure::Other(format!("{cause}\n  in the match `{}`", self.command(one))))
    }

    /// The command that runs this match again, quoted for a POSIX shell.
    pub fn command(&self, one: Match) -> String {
        let SweepArguments { scenario, set, units, map, .. } = self.arguments;
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut words = vec![program(), "run".to_owned(), text(scenario)];
        for change in set.iter().chain(&self.settings[one.setting].values) {
            words.extend(["--set".to_owned(), change.to_string()]);
        }
        words.extend(map.iter().flat_map(|map| ["--map".to_owned(), text(map)]));
        words.extend(units.iter().flat_map(|units| ["--units".to_owned(), units.to_string()]));
        words.extend(["--seed".to_owned(), one.seed.to_string()]);
        words.extend(one.is_swapped.then(|| "--swap".to_owned()));
        let line = shlex::try_join(words.iter().map(String::as_str));
        // A row is one line, even for a file with a line break in its name.
        line.expect("no argument has a NUL").replace(['\n', '\r'], "?")
    }
}

impl Setting {
    /// The setting's keys and values. It is empty if no key is varied.
    pub fn name(&self) -> String {
        Vec::from_iter(self.values.iter().map(Override::to_string)).join(" ")
    }
}

/// Each choice of one value for every key. The last key changes fastest.
fn combinations(variations: &[Variation]) -> Vec<Vec<Override>> {
    let mut all = vec![Vec::new()];
    for Variation(values) in variations {
        let longer = |start: Vec<Override>| {
            values.iter().map(move |value| [&start[..], std::slice::from_ref(value)].concat())
        };
        all = all.into_iter().flat_map(longer).collect();
    }
    all
}
