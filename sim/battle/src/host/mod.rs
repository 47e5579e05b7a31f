//! All that a game calls. The methods of [`Battle`] that change it are in `battle.rs`, and those that only read it
//! in `inspect.rs`. They are thin: the work is done by the areas below.

mod battle;
mod inspect;
mod reports;
mod saves;
mod scenario_names;

pub use self::battle::Battle;
pub use self::reports::*;
