//! Runs the scene in a window, for a screenshot, or for its report alone.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use serde_json::json;
use throng_crowd::gpu::Gpu;
use throng_math::max;
use throng_miniquad::{Offscreen, Target};

use super::BallsArguments;
use super::picture::Picture;
use super::pour::{Pour, RADIUS};
use crate::failure::Failure;
use crate::terminal::{count, progress_bar, report};
use crate::viewer::{desktop, screenshot};
use crate::{clock, outputs};

/// With no window: by then the usual tower has just fallen.
const USUAL_TICKS: u64 = 45;

/// The scene, and the time that its ticks have taken.
pub struct Show {
    pub pour: Pour,
    spent: Duration,
}

impl Show {
    pub fn advance(&mut self) -> Result<(), Failure> {
        let start = clock::now();
        self.pour.advance()?;
        self.spent += clock::now() - start;
        Ok(())
    }
}

pub fn run(arguments: &BallsArguments) -> Result<(), Failure> {
    if let Some(path) = &arguments.screenshot {
        screenshot::check_name(path)?;
        outputs::check(path, &[])?;
    }
    let gpu = Gpu::new()?;
    let canvas = arguments.screenshot.as_ref().map(|_| Offscreen::new()).transpose()?;
    let is_window = canvas.is_none() && desktop::has_display();

    let mut show = Show { pour: Pour::new(&gpu, arguments)?, spent: Duration::ZERO };
    let ticks = arguments.ticks.unwrap_or(if is_window { 0 } else { USUAL_TICKS });
    let bar = progress_bar(ticks);
    (0..ticks).try_for_each(|_| show.advance().map(|()| bar.inc(1)))?;
    drop(bar);

    let show = Rc::new(RefCell::new(show));
    if let Some((canvas, path)) = canvas.zip(arguments.screenshot.as_ref()) {
        draw(canvas, &show.borrow().pour, arguments.size, path)?;
    } else if is_window {
        super::window::run(&show, arguments.size)?;
    }
    describe(&show.borrow(), &gpu, arguments.json)
}

fn draw(mut canvas: Offscreen, pour: &Pour, size: [u32; 2], path: &Path) -> Result<(), Failure> {
    let gl = canvas.context();
    let target = Target::new(gl, size, screenshot::SAMPLES)?;
    Picture::new(gl, pour)?.draw(gl, Some(target.pass()), size, 1.0)?;
    screenshot::write(path, &target.read(gl)).map_err(|error| Failure::Write(path.into(), error))
}

fn describe(Show { pour, spent }: &Show, gpu: &Gpu, is_json: bool) -> Result<(), Failure> {
    let (balls, adapter) = (pour.positions.len(), gpu.name());
    let tick_ms = 1000.0 * spent.as_secs_f64() / pour.tick.max(1) as f64;
    let top = pour.positions.iter().map(|it| it.z + RADIUS).fold(0.0, max);
    let mean_height = pour.positions.iter().map(|it| f64::from(it.z)).sum::<f64>() / balls as f64;
    let text = format!(
        "Moved {} balls on {adapter}.\n\n  tick     {}\n  a tick   {tick_ms:.2} ms\n  top      {top:.2} m\n",
        count(balls),
        count(pour.tick),
    );
    let json = json!({
        "tick": pour.tick, "balls": balls, "adapter": adapter, "mean_tick_ms": tick_ms,
        "box": pour.extent.to_array(), "top": top, "mean_height": mean_height,
    });
    report(&text, is_json.then_some(json))
}
