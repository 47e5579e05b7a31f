//! The flags of `throng balls`. The doc comments of the fields are their help text.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};

use super::parse_size;

/// The flags of `throng balls`.
#[derive(Debug, Args)]
#[command(allow_negative_numbers = true)]
pub struct BallsArguments {
    /// How many balls move
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..=4_000_000))]
    pub count: u32,
    /// Two dimensions: the balls fall in one plane
    #[arg(long)]
    pub flat: bool,
    /// Burst in groups of 16, which pass through each other, and are solved by this method
    #[arg(long, value_name = "METHOD", value_enum)]
    pub groups: Option<GroupMethod>,
    /// Run this many ticks first; also spelt --tick [default: 0 in a window, and otherwise 45]
    #[arg(long, alias = "tick", value_name = "N")]
    pub ticks: Option<u64>,
    /// Write a picture, and open no window
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub size: [u32; 2],
    /// Print one JSON object on standard output, and all else on standard error
    #[arg(long)]
    pub json: bool,
}

/// The value of `--groups`.
#[derive(Clone, Copy, Debug, ValueEnum)]
#[expect(missing_docs, reason = "clap would print them in the help")]
pub enum GroupMethod {
    Jacobi,
    GaussSeidel,
}
