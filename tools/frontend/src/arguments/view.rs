//! The flags of `throng view`, and of every other command that opens a window.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};

use super::{BattleArguments, MAX_THREADS};

const MAX_SIDE: u32 = 8192;

/// The flags of `throng view`.
#[derive(Debug, Default, Args)]
#[command(mut_arg("ticks", |ticks| {
    ticks.alias("tick").help("Run this many ticks before the first picture, or start a replay at this tick; also spelt --tick [default: 0]")
}))]
pub struct ViewArguments {
    /// The battle to show.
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
    /// How to show it.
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

/// The flags that every window takes.
#[derive(Clone, Debug, Default, Args)]
pub struct PictureArguments {
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[u32; 2]>,
    /// What the camera looks at and from how far, in metres; and in degrees its turn and its tilt
    #[arg(long, value_name = "X,Y,DISTANCE[,TURN[,TILT]]", value_parser = parse_camera, allow_hyphen_values = true)]
    pub camera: Option<[f32; 5]>,
    /// What to show over the battle. A window starts with the hud
    #[arg(long, value_name = "NAME,...", value_enum, value_delimiter = ',')]
    pub overlay: Vec<Overlay>,
    /// The most triangles in the units of one picture; past it they are drawn coarser [default: 1000000]
    #[arg(long, value_name = "N")]
    pub triangles: Option<u32>,
}

impl PictureArguments {
    /// The camera's default tilt, in degrees down from the horizon.
    pub const DEFAULT_TILT: f32 = 42.0;

    /// The size in pixels, or the default.
    pub fn size(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }
}

/// A value of `--overlay`.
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

/// Reads a size in pixels, such as `1280x720`.
pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("write it like 1280x720, with each side from 1 to {MAX_SIDE}"))
}

fn parse_camera(text: &str) -> Result<[f32; 5], String> {
    let number = |text: &str| text.trim().parse().ok().filter(|it: &f32| it.abs() <= 1e6);
    match text.split(',').map(number).collect::<Option<Vec<f32>>>().as_deref() {
        Some(given @ [_, _, distance, ..]) if given.len() <= 5 && *distance > 0.0 => {
            let usual = [0.0, 0.0, 0.0, 0.0, PictureArguments::DEFAULT_TILT];
            Ok(std::array::from_fn(|at| *given.get(at).unwrap_or(&usual[at])))
        }
        _ => Err("give three to five numbers, with a distance above 0, like 100,60,80".to_owned()),
    }
}
