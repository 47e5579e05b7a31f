//! The drivers, which run a battle's ticks: at the player's own pace, from a replay, or in a network match.

mod local;
#[cfg(not(target_arch = "wasm32"))]
mod network;
mod pace;
#[cfg(not(target_arch = "wasm32"))]
mod replay;

use std::time::Duration;

pub use local::LocalDriver;
#[cfg(not(target_arch = "wasm32"))]
pub use network::NetworkDriver;
#[cfg(not(target_arch = "wasm32"))]
pub use replay::ReplayDriver;
use throng_battle::Battle;
use throng_battle::orders::Action;
use throng_frontend::Failure;

use super::presenter::Presenter;
use crate::messages::{Control, Report};

/// Runs a battle's ticks. It shows the presenter each tick, and each battle that replaces the last.
pub trait Driver {
    fn battle(&self) -> &Battle;

    /// Adds the pace and the source to the presenter's report.
    fn describe(&self, report: Report) -> Report;

    /// Whether no tick will run until something changes, as in a pause.
    fn is_stopped(&self) -> bool;

    /// How long the caller can sleep, unless a request comes.
    #[cfg(not(target_arch = "wasm32"))]
    fn idle_time(&self) -> Duration;

    /// Does the work that is due, and returns whether to report. It may stop in mid-tick if `deadline` passes.
    fn work(&mut self, presenter: &mut Presenter, deadline: Duration) -> Result<bool, Failure>;

    /// Gives the selection an order.
    fn order(&mut self, action: Action, queued: bool, presenter: &mut Presenter);

    fn control(&mut self, control: Control, presenter: &mut Presenter) -> Result<(), Failure>;
}

/// A driver that waits for no other machine, and so can run ticks at any speed.
pub trait OfflineDriver: Driver {
    /// The battle, for hashing.
    fn battle_mut(&mut self) -> &mut Battle;

    /// The last tick that the driver can reach.
    #[cfg(not(target_arch = "wasm32"))]
    fn last_tick(&self) -> u64;

    /// Runs the ticks up to this one at once.
    fn run_to(&mut self, tick: u64, presenter: &mut Presenter) -> Result<(), Failure>;

    /// Closes the driver's files, and returns any failure that it has put off reporting.
    #[cfg(not(target_arch = "wasm32"))]
    fn close(self) -> Result<(), Failure>;
}
