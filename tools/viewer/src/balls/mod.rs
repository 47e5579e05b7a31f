//! `throng balls`: a scene for the GPU solver, in a window, in a screenshot, or as a report alone.

mod renderer;
mod scene;
mod window;

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::json;
use throng_crowd::gpu::Gpu;
use throng_frontend::{BallsArguments, Failure, count, outputs, progress_bar, report};
use throng_math::max;
use throng_miniquad::{GlError, Offscreen, Target};
use throng_render::model::Image;

use self::renderer::BallRenderer;
use self::scene::{BallScene, RADIUS};
use crate::desktop::{self, screenshot};

/// The default of `--ticks` with no window. By then the default tower has just fallen.
const DEFAULT_TICKS: u64 = 45;

/// Runs `throng balls`.
pub fn balls(arguments: &BallsArguments) -> Result<(), Failure> {
    if let Some(path) = &arguments.screenshot {
        screenshot::check_name(path)?;
        outputs::check(path, &[])?;
    }
    let gpu = Gpu::new().map_err(Failure::other)?;
    let canvas = arguments.screenshot.as_ref().map(|_| Offscreen::new());
    let canvas = canvas.transpose().map_err(Failure::window)?;
    let is_window = canvas.is_none() && desktop::has_display();

    let mut scene = BallScene::new(&gpu, arguments).map_err(Failure::other)?;
    let ticks = arguments.ticks.unwrap_or(if is_window { 0 } else { DEFAULT_TICKS });
    let bar = progress_bar(ticks);
    (0..ticks).try_for_each(|_| scene.advance().map(|()| bar.inc(1)))?;
    drop(bar);

    let scene = Rc::new(RefCell::new(scene));
    if let Some((canvas, path)) = canvas.zip(arguments.screenshot.as_ref()) {
        let image = draw(canvas, &scene.borrow(), arguments.size).map_err(Failure::window)?;
        screenshot::write(path, &image)?;
    } else if is_window {
        window::run(&scene, arguments.size)?;
    }
    describe(&scene.borrow(), &gpu, arguments.json)
}

fn draw(mut canvas: Offscreen, scene: &BallScene, size: [u32; 2]) -> Result<Image, GlError> {
    let gl = canvas.context();
    let target = Target::new(gl, size, screenshot::SAMPLES)?;
    BallRenderer::new(gl, scene)?.draw(gl, Some(target.pass()), size, 1.0)?;
    Ok(target.read(gl))
}

fn describe(scene: &BallScene, gpu: &Gpu, is_json: bool) -> Result<(), Failure> {
    let (balls, adapter) = (scene.positions.len(), gpu.name());
    let tick_ms = 1000.0 * scene.spent.as_secs_f64() / scene.tick.max(1) as f64;
    let top = scene.positions.iter().map(|it| it.z + RADIUS).fold(0.0, max);
    let mean_height = scene.positions.iter().map(|it| f64::from(it.z)).sum::<f64>() / balls as f64;
    let text = format!(
        "Moved {} balls on {adapter}.\n\n  tick     {}\n  a tick   {tick_ms:.2} ms\n  top      {top:.2} m\n",
        count(balls),
        count(scene.tick),
    );
    let json = json!({
        "tick": scene.tick, "balls": balls, "adapter": adapter, "mean_tick_ms": tick_ms,
        "box": scene.extent.to_array(), "top": top, "mean_height": mean_height,
    });
    report(&text, is_json.then_some(json))
}
