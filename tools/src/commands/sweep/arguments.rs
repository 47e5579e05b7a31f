//! The flags of `throng sweep`. The doc comments of the fields are their help text.

use std::path::PathBuf;

use clap::{Args, value_parser};
use throng_battle::Scenario;
use throng_frontend::{MAX_THREADS, Override};

#[derive(Debug, Args)]
#[command(allow_negative_numbers = true)]
pub struct SweepArguments {
    /// A scenario file, or a built-in name
    pub scenario: PathBuf,
    /// Try each of these values, such as units.knight.health=200,250,300. Several keys give every combination
    #[arg(long, value_name = "KEY=A,B,...", value_parser = variation)]
    pub vary: Vec<Variation>,
    /// Change a key in every match, as if the file said so
    #[arg(long, value_name = "KEY=VALUE", value_parser = Override::parse)]
    pub set: Vec<Override>,
    /// How many seeds each setting is fought with
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
    pub seeds: u32,
    /// The first of them
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub first_seed: u64,
    /// Fight each seed only as the scenario is written, and not again with the sides swapped
    #[arg(long)]
    pub no_swap: bool,
    /// Swap the sides even where that is not the same match from the other side [default: only where it is]
    #[arg(long, conflicts_with = "no_swap")]
    pub swap: bool,
    /// A match that is not over after this many ticks is a draw
    #[arg(long, value_name = "N", default_value_t = 54_000, value_parser = value_parser!(u64).range(1..))]
    pub max_ticks: u64,
    /// Scale the armies to this many units in all, and a generated map with them
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Scenario::MAX_UNITS)))]
    pub units: Option<u32>,
    /// Replace the scenario's map with a Moving AI file or a PNG of costs
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,
    /// Append a row here for each match. Those that it has are not fought again
    #[arg(long, value_name = "FILE.csv", default_value = "sweep.csv")]
    pub out: PathBuf,
    /// How many matches are fought at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    pub threads: Option<u16>,
    /// Print one JSON object on standard output, and all else on standard error
    #[arg(long)]
    pub json: bool,
}

/// One key, with each of its values. There is at least one.
#[derive(Clone, Debug)]
pub struct Variation(pub Vec<Override>);

fn variation(text: &str) -> Result<Variation, String> {
    Override::parse_each(text).map(Variation)
}
