//! The simulation's side of the viewer: a driver and a presenter, which take requests and give reports.

pub mod drivers;
pub mod initial_view;
pub mod pieces;
pub mod presenter;
pub mod quick_save;
pub mod start;
mod unit_summary;

use std::time::Duration;

use serde_json::json;
use throng_frontend::{Failure, contacts_json};

use crate::messages::{Report, Request};
use crate::simulation::drivers::{Driver, OfflineDriver};
use crate::simulation::presenter::Presenter;

pub struct Simulation<D: ?Sized> {
    pub presenter: Presenter,
    pub driver: D,
}

impl<D: Driver + ?Sized> Simulation<D> {
    pub fn report(&self) -> Report {
        self.driver.describe(self.presenter.report())
    }

    /// Does the work that is due, or some of it if `deadline` passes. Returns whether there is anything new to report.
    pub fn work(&mut self, deadline: Duration) -> Result<bool, Failure> {
        self.driver.work(&mut self.presenter, deadline)
    }

    /// Handles the window's requests. Call it only between ticks.
    pub fn handle(&mut self, requests: Vec<Request>) -> Result<(), Failure> {
        let (Self { driver, presenter }, mut is_stale) = (self, false);
        for request in requests {
            match request {
                Request::Select(units) => (presenter.selection, is_stale) = (units, true),
                Request::ShowFlow(area) => {
                    // A moving camera asks in every frame, so wait for the next tick if one is coming.
                    (presenter.flow_area, is_stale) = (area, is_stale || driver.is_stopped());
                }
                Request::ShowPieces(is_on) => presenter.show_pieces(driver.battle(), is_on),
                Request::Inspect(focus) => {
                    (is_stale, presenter.focus) = (is_stale || focus != presenter.focus, focus)
                }
                Request::Order { action, queued } => driver.order(action, queued, presenter),
                Request::Control(control) => driver.control(control, presenter)?,
            }
        }
        if is_stale {
            presenter.refresh(driver.battle());
        }
        Ok(())
    }
}

impl<D: OfflineDriver> Simulation<D> {
    /// Runs the ticks up to this one at once.
    pub fn run_to(&mut self, tick: u64) -> Result<(), Failure> {
        self.driver.run_to(tick, &mut self.presenter)
    }

    /// What `--json` prints. Call it only between ticks.
    pub fn summary(&mut self) -> Result<serde_json::Value, Failure> {
        let (Report { speed, is_paused, .. }, battle) = (self.report(), self.driver.battle_mut());
        let hash = battle.runner_mut().hash()?.to_string();
        Ok(json!({
            "tick": battle.runner().tick(), "hash": hash, "alive": battle.alive(),
            "speed": speed, "paused": is_paused, "contacts": contacts_json(battle),
        }))
    }
}
