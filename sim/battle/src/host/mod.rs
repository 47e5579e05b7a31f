//! The API for the game that hosts a battle. The methods that change a [`Battle`] are in `battle.rs`, and the read-only
//! methods in `inspect.rs`. They are thin wrappers: the crate's other folders do the work.

mod battle;
mod inspect;
mod reports;
mod saves;
mod scenario_names;

pub use self::battle::Battle;
pub use self::reports::*;
