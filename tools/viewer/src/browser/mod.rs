//! The viewer in a browser, where the simulation runs between frames. `tools/web` has the page.

mod page;

use std::panic;
use std::time::Duration;

use clap::{Args, FromArgMatches};
use miniquad::{EventHandler, window};
use throng_battle::Scenario;
use throng_frontend::{Failure, SetUp, ViewArguments, clock};

use crate::app::{App, Link, window_settings};
use crate::messages::{Report, Request};
use crate::platform::{Adapter, Platform};
use crate::simulation::drivers::LocalDriver;
use crate::simulation::{Simulation, start};

/// The limits on the simulation's time in one frame. A stage is never cut short.
const MIN_BUDGET: Duration = Duration::from_millis(6);
const MAX_BUDGET: Duration = Duration::from_millis(40);
/// The flags that a page refuses: it has no files, one thread, and a size of its own.
const DESKTOP_ONLY: [&str; 9] =
    ["map", "load", "save", "record", "screenshot", "frames", "fps", "threads", "size"];

struct InlineLink {
    simulation: Simulation<LocalDriver>,
    /// The requests that came in the middle of a tick.
    waiting: Vec<Request>,
    worked_at: Duration,
    shows_json: bool,
}

/// The event handler after a failure, when there is no battle to show.
struct Blank;

/// Opens the viewer on the page's canvas, and returns at once. It shows `default` unless the address names a scenario.
pub fn run_in_browser(default: &'static str, set_up: SetUp) {
    miniquad::start(window_settings(String::new(), [0, 0]), move || {
        // Replace miniquad's panic hook, which writes only to the console.
        panic::set_hook(Box::new(|panic| page::fail(&panic.to_string())));
        open(default, &set_up).unwrap_or_else(|failure| {
            page::fail(&failure.to_string());
            Box::new(Blank)
        })
    });
}

fn open(default: &str, set_up: &SetUp) -> Result<Box<dyn EventHandler>, Failure> {
    let mut arguments = arguments(default, &page::query())?;
    arguments.picture.size = Some(<[f32; 2]>::from(window::screen_size()).map(|side| side as u32));
    let simulation = start::battle(&arguments, arguments.optional_scenario()?, set_up)?;
    let (report, shows_json) = (simulation.report(), arguments.battle.json);
    let link = InlineLink { simulation, waiting: Vec::new(), worked_at: clock::now(), shows_json };
    Ok(Box::new(Adapter::new(Platform::current(), App::new(link, &arguments.picture, report))))
}

/// Reads `scenario=horde&units=500&paused` as `throng view horde --units=500 --paused`.
fn arguments(default: &str, query: &[(String, String)]) -> Result<ViewArguments, Failure> {
    let (mut scenario, mut words) = (default, Vec::new());
    for (name, value) in query {
        match &**name {
            "scenario" => scenario = value,
            "" => {}
            _ if DESKTOP_ONLY.contains(&&**name) => {
                return Err(Failure::Other(format!("`{name}` cannot be used in a browser")));
            }
            _ if value.is_empty() => words.push(format!("--{name}")),
            _ => words.push(format!("--{name}={value}")),
        }
    }
    if !Scenario::built_in().any(|name| name == scenario) {
        let known = Vec::from_iter(Scenario::built_in()).join(", ");
        let cause = format!("there is no scenario `{scenario}`; a browser has only {known}");
        return Err(Failure::Other(cause));
    }
    words.push(scenario.to_owned());
    let command = ViewArguments::augment_args(clap::Command::new("throng"))
        .no_binary_name(true)
        .disable_help_flag(true)
        .override_usage("?scenario=horde&units=5000&spectate");
    let matches = command.try_get_matches_from(words);
    matches
        .and_then(|it| ViewArguments::from_arg_matches(&it))
        .map_err(|error| Failure::Other(error.to_string().trim_start_matches("error: ").to_owned()))
}

impl InlineLink {
    /// Runs the simulation until `deadline`, and returns whether there is anything new to report.
    fn work(&mut self, deadline: Duration) -> Result<bool, Failure> {
        let mut has_changed = false;
        loop {
            if !self.simulation.driver.is_in_mid_tick() && !self.waiting.is_empty() {
                self.simulation.handle(std::mem::take(&mut self.waiting))?;
                self.show_json()?;
                has_changed = true;
            }
            if (has_changed && clock::now() > deadline) || !self.simulation.work(deadline)? {
                return Ok(has_changed);
            }
            self.show_json()?;
            has_changed = true;
        }
    }

    fn show_json(&mut self) -> Result<(), Failure> {
        if self.shows_json {
            page::show_json(&self.simulation.summary()?.to_string());
        }
        Ok(())
    }
}

impl Link for InlineLink {
    fn exchange(&mut self, requests: Vec<Request>) -> Option<Report> {
        self.waiting.extend(requests);
        // Where drawing is slow, a fixed budget would slow the battle and gain few frames.
        let now = clock::now();
        let budget = (now.saturating_sub(self.worked_at) / 2).clamp(MIN_BUDGET, MAX_BUDGET);
        let has_changed = self.work(now + budget).map_err(|failure| self.fail(failure));
        self.worked_at = clock::now();
        has_changed.ok()?.then(|| self.simulation.report())
    }

    fn fail(&mut self, failure: Failure) {
        page::fail(&failure.to_string());
    }

    /// Miniquad reads the scale only once, but zooming the page changes it.
    fn dpi_scale(&self) -> f32 {
        page::dpi_scale()
    }
}

impl EventHandler for Blank {
    fn update(&mut self) {}

    fn draw(&mut self) {}
}
