//! The command line's spelling. The doc comments here are its help text.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use throng_battle::Scenario;

const MAX_THREADS: i64 = 256;

/// A deterministic mass-battle engine. With no command, it fights the built-in `skirmish`.
#[derive(Debug, Parser)]
#[command(name = "throng", version)]
#[command(after_help = "Exit status: 0 success, 1 a check found a difference, 2 bad input.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Fight a battle and report on it
    Run(RunArguments),
    /// Check that threads, SIMD, stepping by stages and restoring change no tick's hash
    Verify(BattleArguments),
    /// Validate a scenario, a snapshot, a Moving AI map, a PNG of costs or a .scen file
    Check(CheckArguments),
    /// Find the shortest length for each row of a Moving AI .scen file
    Path(PathArguments),
    /// List the entities, fragments and fields in which two snapshots differ
    Diff(DiffArguments),
    /// Print every key of a scenario file, with its unit, limits and default
    Keys,
}

impl Default for Command {
    fn default() -> Self {
        let battle = BattleArguments { scenario: "skirmish".into(), ..BattleArguments::default() };
        Self::Run(RunArguments { battle, ..RunArguments::default() })
    }
}

#[derive(Debug, Default, Args)]
#[command(allow_negative_numbers = true)]
pub struct BattleArguments {
    /// A scenario file, or a built-in name: skirmish, clash, combined-arms, horde, choke-point, crossing
    pub scenario: PathBuf,
    /// Run exactly this many more ticks [default: until the battle ends]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Replace the scenario's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Scale the armies to this many units in all, and a generated map with them
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Scenario::MAX_UNITS)))]
    pub units: Option<u32>,
    /// Replace the scenario's map with a Moving AI file or a PNG of costs
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,
    /// Print one JSON object on standard output, and all else on standard error
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Default, Args)]
pub struct RunArguments {
    #[command(flatten)]
    pub battle: BattleArguments,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    pub threads: Option<u16>,
    /// Whether to use the processor's vector instructions
    #[arg(long, value_enum, default_value_t)]
    pub simd: SimdChoice,
    /// Write the units that are alive at the end as CSV
    #[arg(long, value_name = "FILE.csv")]
    pub dump: Option<PathBuf>,
    /// Write the statistics of each team and unit type as CSV. They are also in --json
    #[arg(long, value_name = "FILE.csv")]
    pub stats: Option<PathBuf>,
    /// Write a snapshot at the end
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Carry on from a snapshot of this scenario. A snapshot can also stand in for the scenario
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum SimdChoice {
    #[default]
    Auto,
    Off,
}

#[derive(Debug, Args)]
pub struct CheckArguments {
    /// A snapshot, or a .map, .png or .scen file; anything else is read as a scenario
    pub file: PathBuf,
    /// Print one JSON object on standard output, and all else on standard error
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct PathArguments {
    /// A Moving AI map
    pub map: PathBuf,
    /// Its routes
    pub scen: PathBuf,
    /// Print {"lengths": [...]}, with null where there is no route
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct DiffArguments {
    /// A snapshot
    pub a: PathBuf,
    /// Another
    pub b: PathBuf,
    /// List at most this many differences [default: all]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// Print one JSON object on standard output, and all else on standard error
    #[arg(long)]
    pub json: bool,
}
