//! The flags that both the command line and the viewer read. Clap makes the help text from the fields' doc comments.

mod balls;
mod view;

use std::path::PathBuf;

pub use balls::{BallsArguments, GroupMethod};
use clap::{Args, value_parser};
use throng_battle::Scenario;
pub use view::{Overlay, PictureArguments, ViewArguments, parse_size};

use crate::{ContactChoice, Override};

/// The limit of `--threads`.
pub const MAX_THREADS: i64 = 256;

/// The flags that choose a battle.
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
    /// Where to solve contacts. It changes no hash
    #[arg(long, value_enum, default_value_t)]
    pub contacts: ContactChoice,
    /// Print one JSON object on standard output, and all else on standard error
    #[arg(long)]
    pub json: bool,
}
