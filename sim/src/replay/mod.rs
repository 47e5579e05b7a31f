//! Records a game as it is played, and plays it again.
//!
//! A replay holds the orders and the hash of every tick, and now and then a snapshot. A
//! [`Recorder`] writes one, a [`Replay`] reads it, and a [`Playback`] takes a game through it.
//! `docs/replays.md` has the layout.
//!
//! ```
//! use std::fs::File;
//!
//! use throng_ecs::World;
//! use throng_sim::Runner;
//! use throng_sim::replay::{Playback, Recorder, Replay};
//!
//! const RULES: u32 = 1;
//! let new_game = || Runner::new(World::new(), 15);
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("game.replay");
//!
//! let (mut game, mut recorder) = (new_game(), Recorder::new(File::create(&path)?, RULES)?);
//! for _ in 0..100 {
//!     recorder.step(&mut game, &mut ())?;
//! }
//! recorder.finish()?;
//!
//! let (mut again, mut playback) = (new_game(), Playback::new(Replay::open(File::open(&path)?)?, RULES));
//! playback.seek(&mut again, 40, &mut ())?;
//! while playback.step(&mut again, &mut ())? {}
//! assert_eq!(again.hash()?, game.hash()?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Tick number `n` leads from state `n` to state `n + 1`. A snapshot's tick is that of its state.

mod error;
mod frame;
mod index;
mod playback;
mod reader;
mod record;
mod recorder;
mod snapshot_writer;

pub use error::{Damage, ReplayError};
pub use playback::{Playable, Playback};
pub use reader::{Ending, RecordedSnapshot, RecordedTick, Replay, is_file_form};
pub use recorder::Recorder;
