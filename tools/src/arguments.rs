//! The commands and their flags. The doc comments of the fields and the variants are their help text.

use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, value_parser};
use throng_frontend::{BallsArguments, BattleArguments, MAX_THREADS, ViewArguments, parse_size};

use crate::multiplayer::{HostArguments, JoinArguments};

#[derive(Debug, Parser)]
#[command(name = "throng", version)]
#[command(
    after_help = "Exit status: 0 success, 1 a check found a difference or a match broke off, 2 bad input, a failed script or an output that cannot be written, 130 or 143 a run or a replay was interrupted."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
}

impl Arguments {
    /// Parses the program's arguments, and exits if they are wrong. The help names the `default` scenario.
    pub fn read(default: &str) -> Self {
        let about = format!(
            "A deterministic mass-battle engine. With no command, it opens `{default}` in a window, \
            or fights it to its end if there is no display"
        );
        let matches = Self::command().about(about).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Fight a battle and report on it
    Run(RunArguments),
    /// Play a replay, and check the hash of every tick
    Replay(ReplayArguments),
    /// Play or watch a battle or a replay in a window, or draw it to PNG files
    View(ViewArguments),
    /// Edit a scenario in a window: paint its map, place its armies, change its types and play it
    Edit(EditArguments),
    /// Open a network match
    Host(HostArguments),
    /// Play or watch a match that another machine hosts
    Join(JoinArguments),
    /// Check that threads, SIMD, stepping by stages and restoring change no tick's hash
    Verify(BattleArguments),
    /// Fight a battle over many seeds and values, from both sides, and report the win rates
    Sweep(crate::commands::sweep::SweepArguments),
    /// Validate a scenario, a snapshot, a replay, a Moving AI map, a PNG of costs or a .scen file
    Check(CheckArguments),
    /// Find the shortest length for each row of a Moving AI .scen file
    Path(PathArguments),
    /// List the entities, fragments and fields in which two snapshots differ
    Diff(DiffArguments),
    /// Print every key of a scenario file, with its unit, limits and default
    Keys,
    /// Pour balls into a box, with their contacts solved on the GPU
    Balls(BallsArguments),
    /// Start a game: a crate with a scenario, a processor and all of these commands
    New(crate::commands::new::NewArguments),
    /// Print a script with which a shell completes these commands
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Default, Args)]
pub struct RunArguments {
    #[command(flatten)]
    pub battle: BattleArguments,
    #[command(flatten)]
    pub headless: HeadlessArguments,
    /// Write a replay as the battle goes
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Carry on from a snapshot of this scenario. A snapshot can also stand in for the scenario
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// Write when each tick, stage, processor and thread ran, as JSON that Perfetto opens
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(allow_negative_numbers = true)]
pub struct ReplayArguments {
    /// A replay, as --record writes it
    pub file: PathBuf,
    /// Start at this tick, by way of the nearest snapshot [default: the first]
    #[arg(long, value_name = "TICK")]
    pub from: Option<u64>,
    /// Play at most this many ticks [default: all]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    #[command(flatten)]
    pub headless: HeadlessArguments,
    /// Print one JSON object on standard output, and all else on standard error
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Default, Args)]
pub struct HeadlessArguments {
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
    /// Write the state, velocities, strain and mass of each piece of a structure at the end
    #[arg(long, value_name = "FILE.json")]
    pub pieces: Option<PathBuf>,
    /// Write a snapshot at the end
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct EditArguments {
    /// A scenario file. A path with nothing at it, or a built-in name, starts a new file
    pub scenario: PathBuf,
    /// The window's size in pixels
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "1280x720")]
    pub size: [u32; 2],
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum SimdChoice {
    #[default]
    Auto,
    Off,
}

#[derive(Debug, Args)]
pub struct CheckArguments {
    /// A snapshot, a replay, or a .map, .png or .scen file; anything else is read as a scenario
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
