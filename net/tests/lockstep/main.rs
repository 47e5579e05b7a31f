//! Whole matches on a network in memory, with a clock that the tests turn.

mod ledger;
mod lobby;
mod network;
mod play;
mod resync;
mod storm;
mod table;
