//! The command line's spelling. The doc comments here are its help text.

use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, value_parser};
use throng_battle::Scenario;

use crate::contacts::ContactChoice;
use crate::overrides::Override;

pub const MAX_THREADS: i64 = 256;
const MAX_SIDE: u32 = 8192;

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
    /// Those of this program, whose `default` scenario the help names. It exits if they are wrong.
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
    #[cfg(not(target_arch = "wasm32"))]
    Host(crate::multiplayer::HostArguments),
    /// Play or watch a match that another machine hosts
    #[cfg(not(target_arch = "wasm32"))]
    Join(crate::multiplayer::JoinArguments),
    /// Check that threads, SIMD, stepping by stages and restoring change no tick's hash
    Verify(BattleArguments),
    /// Fight a battle over many seeds and values, from both sides, and report the win rates
    #[cfg(not(target_arch = "wasm32"))]
    Sweep(crate::sweep::SweepArguments),
    /// Validate a scenario, a snapshot, a replay, a Moving AI map, a PNG of costs or a .scen file
    Check(CheckArguments),
    /// Find the shortest length for each row of a Moving AI .scen file
    Path(PathArguments),
    /// List the entities, fragments and fields in which two snapshots differ
    Diff(DiffArguments),
    /// Print every key of a scenario file, with its unit, limits and default
    Keys,
    /// Pour balls into a box, with their contacts solved on the GPU
    #[cfg(not(target_arch = "wasm32"))]
    Balls(crate::balls::BallsArguments),
    /// Start a game: a crate with a scenario, a processor and all of these commands
    #[cfg(not(target_arch = "wasm32"))]
    New(crate::commands::new::NewArguments),
    /// Print a script with which a shell completes these commands
    #[cfg(not(target_arch = "wasm32"))]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Debug, Default, Args)]
#[command(allow_negative_numbers = true)]
pub struct BattleArguments {
    /// A scenario file, or a built-in name: skirmish, clash, combined-arms, horde, choke-point, crossing, valley, siege, tower-defence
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
    /// Change a key as if the file said so, such as units.knight.health=300 or armies.0.count=50
    #[arg(long, value_name = "KEY=VALUE", value_parser = Override::parse)]
    pub set: Vec<Override>,
    /// Let the sides change places, by half a turn about the middle of the armies
    #[arg(long)]
    pub swap: bool,
    /// Where to solve contacts. A GPU gives other hashes, so a match, a replay and `verify` refuse it
    #[arg(long, value_enum, default_value_t)]
    pub contacts: ContactChoice,
    /// Print one JSON object on standard output, and all else on standard error
    #[arg(long)]
    pub json: bool,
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

#[derive(Debug, Default, Args)]
#[command(mut_arg("ticks", |ticks| {
    ticks.alias("tick").help("Run this many ticks before the first picture, or start a replay at this tick; also spelt --tick [default: 0]")
}))]
pub struct ViewArguments {
    #[command(flatten)]
    pub battle: BattleArguments,
    /// How many threads the battle uses [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    pub threads: Option<u16>,
    /// Carry on from a snapshot of this scenario, or play a replay of it. Either can also stand in for the scenario
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// The file for quick save and load [default: SCENARIO.quick.save]
    #[arg(long, value_name = "FILE", conflicts_with = "screenshot")]
    pub save: Option<PathBuf>,
    /// Command this team, and see through its fog [default: the lowest in a window; none in a screenshot]
    #[arg(long, value_name = "N")]
    pub team: Option<u8>,
    /// Command nobody, see everything, and leave the scenario exactly as it is written
    #[arg(long, conflicts_with = "team")]
    pub spectate: bool,
    /// Start paused
    #[arg(long)]
    pub paused: bool,
    /// Write a replay as the battle goes, with your orders. A quick load ends it
    #[arg(long, value_name = "FILE", conflicts_with = "screenshot")]
    pub record: Option<PathBuf>,
    #[command(flatten)]
    pub picture: PictureArguments,
    /// Write a picture, and open no window
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    /// Write this many pictures, as FILE-0001.png and so on
    #[arg(long, value_name = "N", requires = "screenshot", value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub frames: Option<u32>,
    /// The pictures in a second of game time [default: 30]
    #[arg(long, value_name = "N", requires = "frames", value_parser = value_parser!(u32).range(1..=1000))]
    pub fps: Option<u32>,
}

#[derive(Debug, Args)]
pub struct EditArguments {
    /// A scenario file. A path with nothing at it, or a built-in name, starts a new file
    pub scenario: PathBuf,
    /// The window's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "1280x720")]
    pub size: [u32; 2],
}

/// What every window takes.
#[derive(Clone, Debug, Default, Args)]
pub struct PictureArguments {
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// What the camera looks at and from how far, in metres; and in degrees its turn and its tilt
    #[arg(long, value_name = "X,Y,DISTANCE[,TURN[,TILT]]", value_parser = camera, allow_hyphen_values = true)]
    pub camera: Option<[f32; 5]>,
    /// What to show over the battle. A window starts with the hud
    #[arg(long, value_name = "NAME,...", value_enum, value_delimiter = ',')]
    pub overlay: Vec<Overlay>,
    /// The most triangles in the units of one picture; past it they are drawn coarser [default: 1000000]
    #[arg(long, value_name = "N")]
    pub triangles: Option<u32>,
}

impl PictureArguments {
    /// In degrees down from the horizon.
    pub const USUAL_TILT: f32 = 42.0;

    pub fn size(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Overlay {
    /// The clock, the armies, the selection and the minimap
    Hud,
    /// The controls
    Help,
    /// The flow field of the selected units, or of those nearest the camera
    Flow,
    /// The cells of the spatial grid
    Grid,
    /// The time of each processor
    Times,
    /// A colour for each level of detail
    Levels,
    /// A colour for the state of each piece, and the numbers of the one under the pointer
    Pieces,
    /// Any archetype, chunk, entity or processor
    Inspector,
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

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("write it like 1280x720, with each side from 1 to {MAX_SIDE}"))
}

fn camera(text: &str) -> Result<[f32; 5], String> {
    let number = |text: &str| text.trim().parse().ok().filter(|it: &f32| it.abs() <= 1e6);
    match text.split(',').map(number).collect::<Option<Vec<f32>>>().as_deref() {
        Some(given @ [_, _, distance, ..]) if given.len() <= 5 && *distance > 0.0 => {
            let usual = [0.0, 0.0, 0.0, 0.0, PictureArguments::USUAL_TILT];
            Ok(std::array::from_fn(|at| *given.get(at).unwrap_or(&usual[at])))
        }
        _ => Err("give three to five numbers, with a distance above 0, like 100,60,80".to_owned()),
    }
}
