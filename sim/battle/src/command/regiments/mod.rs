//! Keeps regiments in formation, and decides when they break. `state/regiments` has their data.
//!
//! `lead_regiments` gives each regiment that marches in formation an anchor, and moves that in each tick. `form` lays out
//! its slots. Once a second, `steer` sets its course from a `survey` of the route, its `contact` with the enemy, and the `traffic` of its friends.
//! `close_ranks` fills the places of the dead, and `weigh_morale` starts and ends routs.

pub(crate) mod close_ranks;
mod contact;
pub(super) mod divide;
mod form;
pub(crate) mod lead_regiments;
mod muster;
pub(super) mod order_of_battle;
pub(crate) mod steer;
mod survey;
pub(crate) mod traffic;
pub(crate) mod weigh_morale;
