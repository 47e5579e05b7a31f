//! A fixed-step runner for any game on `throng-ecs`: the same orders give the same hash.
//!
//! ```
//! use throng_ecs::{Fragment, Processor, World};
//! use throng_sim::{Runner, Stage, Time};
//!
//! #[derive(Clone, Copy, Fragment)]
//! #[channel(sim)]
//! struct Height(f32);
//!
//! let mut world = World::new();
//! let balloon = world.spawn((Height(0.0),));
//! let mut runner = Runner::new(world, Time::DEFAULT_RATE);
//! runner.schedule_mut().push(Stage::Move, Processor::new("rise", |world, _| {
//!     let seconds = world.resource::<Time>().seconds_per_tick();
//!     world.query::<&mut Height>().iter().for_each(|height| height.0 += 30.0 * seconds);
//! }))?;
//!
//! let hash = runner.step(&mut ())?;
//! assert_eq!(runner.world().get::<Height>(balloon)?.0, 2.0);
//! assert_ne!(runner.step(&mut ())?, hash);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Runner`] runs the [`Stage`]s of a [`Schedule`], one tick at a time. [`Order`]s are the only input from outside.
//! A [`Pacer`] turns the time between frames into ticks. A [`SyncTest`] finds the processor that is not deterministic,
//! and a [`replay`] keeps a game in a file.
//!
//! A game can [name its own stages](Schedule::set_stages), run [with no hash](Runner::without_hash), and
//! [roll back](Runner::roll_back) to correct its orders. Sound and effects [subscribe](Runner::subscribe) to events.

mod orders;
mod pacer;
pub mod replay;
mod rollback;
mod runner;
mod schedule;
mod stage;
mod subscription;
mod sync_test;
mod tick;
mod time;

pub use orders::{LateOrder, Order, Orders, Player};
pub use pacer::Pacer;
pub use rollback::RollbackError;
pub use runner::{NoHash, Runner, TickHash};
pub use schedule::{Schedule, ScheduleError};
pub use stage::{Flush, Stage};
pub use subscription::{EventStatus, Notice};
pub use sync_test::{Desync, Symptom, SyncError, SyncTest};
pub use throng_state::{Difference, Digest, Snapshot, SnapshotError, StateHash};
pub use throng_tasks::{FloatMode, for_each_task, par_tasks};
pub use time::Time;
