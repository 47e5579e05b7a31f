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
//! | Act from a game's processor | The resources [`Hits`], [`Effects`], [`Spawns`] and [`Obstacles`] |
//! | Replace targeting, attacks or steering | The fragments [`Target`], [`Movement`] and [`Heading`] |
//! | Change its rules with no Rust | [`rules::Trigger`]s and [`rules::Script`]s |
//!
//! To see the whole tick in order, read `stages.rs`.

// Each module uses only the modules in the groups above it. `tests/layers.rs` checks that.
pub mod rules;

mod state;

mod map;
mod scenario;

mod combat;
mod command;
mod movement;
mod spawning;

#[cfg(feature = "physics")]
pub mod bodies;
#[cfg(feature = "script")]
mod scripting;

mod dormancy;
mod victory;

mod stages;

mod host;

pub use command::controller::{Controller, Outbox, View};
pub use host::{AfflictionReport, Battle, LootReport, MapReport, Periods, ProjectileReport};
pub use map::{Battlefield, Contact, ObstacleId, Obstacles, Sector};
pub use movement::contact_solver::ContactSolver;
pub use scenario::{Scenario, files};
pub use state::{
    AbilityId, ActiveEffects, Activity, AttackCycle, Born, Caster, Cause, Conditions, EffectId,
    Effects, Elements, Elevation, Event, Events, Facing, Heading, Health, Hits, Identity, Kind,
    Loot, MoraleState, Movement, Outcome, Phase, Position, Projectile, RegimentId, RegimentReport,
    ShapeId, Spawns, Tally, Target, Team, TurretState, Turrets, UnitReport, UnitStance, orders,
};
pub use throng_crowd::Simd;
#[cfg(feature = "gpu")]
pub use throng_crowd::gpu::{Error as GpuError, Gpu};
pub use throng_schema::{InputError, Key, Shape};

/// Goes up whenever a change to the engine changes the hash of an unchanged scenario.
pub const RULES_VERSION: u32 = 7;
