//! What makes a battle go on: the player's own pace, a replay, or a network match.

mod local;
#[cfg(not(target_arch = "wasm32"))]
mod network;
mod pace;
#[cfg(not(target_arch = "wasm32"))]
mod replay;

use std::time::Duration;

pub use local::Local;
#[cfg(not(target_arch = "wasm32"))]
pub use network::NetworkDriver;
#[cfg(not(target_arch = "wasm32"))]
pub use replay::ReplayDriver;
use throng_battle::Battle;
use throng_battle::orders::Action;
use throng_frontend::Failure;

use super::presenter::Presenter;
use crate::messages::{Control, Report};

/// It runs a battle's ticks, and shows the presenter each of them, and each battle that is new.
pub trait Driver {
    fn battle(&self) -> &Battle;

    /// Adds the pace and the source to the presenter's report.
    fn describe(&self, report: Report) -> Report;

    /// Whether no tick is on its way.
    fn is_still(&self) -> bool;

    /// How long there is nothing to do, unless a request comes.
    #[cfg(not(target_arch = "wasm32"))]
    fn idle_time(&self) -> Duration;

    /// Does the work that is due. It may stop in mid-tick if `deadline` passes. Says whether there
    /// is news.
    fn work(&mut self, presenter: &mut Presenter, deadline: Duration) -> Result<bool, Failure>;

    /// Gives the selection an order.
    fn order(&mut self, action: Action, queued: bool, presenter: &mut Presenter);

    fn control(&mut self, control: Control, presenter: &mut Presenter) -> Result<(), Failure>;
}

/// A driver that waits for nobody.
pub trait OfflineDriver: Driver {
    /// The battle, to hash it.
    fn battle_mut(&mut self) -> &mut Battle;

    /// The tick that it cannot go past.
    #[cfg(not(target_arch = "wasm32"))]
    fn last_tick(&self) -> u64;

    /// Runs the ticks up to this one at once.
    fn run_to(&mut self, tick: u64, presenter: &mut Presenter) -> Result<(), Failure>;

    /// Closes its files, and gives any failure that it has carried on past.
    #[cfg(not(target_arch = "wasm32"))]
    fn close(self) -> Result<(), Failure>;
}
