//! The basic operations of an ECS, in Throng, in other libraries and in plain vectors.
//!
//! `cargo bench -p throng-benches --features peers --bench ecs [-- WORD]` runs the rows whose names
//! contain the word. Each library is used in the fastest way it offers, safe or not. The
//! status is 1 if Throng misses a target.

mod bevy;
mod columns;
mod flecs;
mod fragments;
mod hecs;
mod row;
mod scene;
mod shared;
mod table;
mod targets;
mod throng;
mod vecs;
mod workload;

use std::process::ExitCode;

use row::Row;
use table::{Contender, Figures};

const CONTENDERS: &[Contender] = &[
    Contender { name: "vecs", prepare: vecs::prepare },
    Contender { name: "throng", prepare: throng::prepare },
    Contender { name: "hecs", prepare: hecs::prepare },
    Contender { name: "bevy", prepare: bevy::prepare },
    Contender { name: "flecs", prepare: flecs::prepare },
];

fn main() -> ExitCode {
    // Cargo passes `--bench`.
    let word = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let rows = Row::all().filter(|row| row.name().contains(&word));
    let figures = Figures::measure(CONTENDERS, rows);
    figures.print();
    println!();
    targets::judge(&figures).status()
}
