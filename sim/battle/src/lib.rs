//! A mass battle in which units march, find targets, fight and die, to the same bits everywhere.
//!
//! ```
//! use throng_battle::{Battle, Outcome, Scenario, Simd};
//!
//! let mut scenario = Scenario::load("skirmish")?;
//! scenario.scale_to(200)?;
//! let mut battle = Battle::new(&scenario, Simd::detect())?;
//! while battle.outcome().is_none() {
//!     battle.step(&mut ());
//! }
//! assert!(matches!(battle.outcome(), Some(Outcome::Victory(_))));
//! # Ok::<(), throng_battle::InputError>(())
//! ```
//!
//! To see the whole tick in order, read `stages.rs`.

mod battle;
mod deploy;
pub mod files;
mod huddle;
mod processors;
mod resume;
mod route;
mod rules;
mod scenario;
mod stages;
mod terrain;
mod unit;

pub use battle::{Battle, Outcome, Periods, UnitReport};
pub use files::InputError;
pub use scenario::Scenario;
pub use throng_crowd::Simd;
pub use unit::{Health, Position, Team};

/// Goes up whenever a change to the engine changes the hash of an unchanged scenario.
pub const RULES_VERSION: u32 = 2;
