//! Replay files: writing one as a battle runs, and playing one back.

mod playback;
mod recording;

pub use playback::BattlePlayback;
pub use recording::Recording;
