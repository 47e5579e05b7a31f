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
//! | To | Use |
//! |---|---|
//! | Describe a battle | A [`Scenario`], from a file or from [`rules`] |
//! | Command it | [`orders`], or a [`Controller`] |
//! | Follow it | [`Event`]s, [`UnitReport`]s and [`Tally`]s |
//! | Ask what is where | The [`Battlefield`] |
//! | Act from a game's processor | The resources [`Hits`], [`Spawns`] and [`Obstacles`] |
//! | Change its rules with no Rust | [`rules::Trigger`]s and [`rules::Script`]s |
//!
//! To see the whole tick in order, read `stages.rs`.

mod ballistics;
mod battle;
mod battlefield;
#[cfg(feature = "physics")]
pub mod bodies;
mod calendar;
mod camp;
mod capsule;
mod commander;
mod contact_solver;
mod controller;
mod deploy;
mod elements;
mod events;
mod extras;
pub mod files;
mod fog;
mod formation;
mod ground;
mod guide;
mod huddle;
pub mod orders;
mod picked;
mod processors;
mod report;
mod resume;
mod roster;
mod routes;
pub mod rules;
mod runs;
mod scenario;
#[cfg(feature = "script")]
mod scripts;
mod selector;
mod squads;
mod stages;
mod statistics;
mod survey;
mod terrain;
mod turns;
mod unit;
mod upgrade;
mod wounds;

pub use battle::Battle;
pub use battlefield::{Battlefield, Contact, Sector};
pub use contact_solver::ContactSolver;
pub use controller::{Controller, Outbox, View};
pub use elements::Elements;
pub use events::{Cause, Event, Events};
pub use files::InputError;
pub use processors::apply_damage::Hits;
pub use processors::attack::Cooldown;
pub use processors::collect_loot::Loot;
pub use processors::fall::Elevation;
pub use processors::fly_projectiles::Projectile;
pub use processors::judge::Outcome;
pub use processors::move_units::Facing;
pub use processors::place_obstacles::{ObstacleId, Obstacles};
pub use processors::spawn::Spawns;
pub use report::{LootReport, Periods, ProjectileReport, UnitReport};
pub use scenario::Scenario;
pub use statistics::Tally;
pub use survey::{AfflictionReport, MapReport};
pub use throng_crowd::Simd;
#[cfg(feature = "gpu")]
pub use throng_crowd::gpu::{Error as GpuError, Gpu};
pub use throng_schema::{Key, Shape};
pub use unit::{Activity, Health, Identity, Kind, Position, Team, Timer};

/// Goes up whenever a change to the engine changes the hash of an unchanged scenario.
pub const RULES_VERSION: u32 = 7;
