//! The time of a picture of `clash` at 1080p, with the camera moving and the battle running.
//!
//! `cargo bench -p throng-benches --bench gpu`. It needs EGL, and its targets are for a real GPU. The
//! status is 1 if one is missed.

use std::process::ExitCode;

use miniquad::Context;
use throng_battle::{Simd, Team};
use throng_benches::{Flyover, Targets, percentile, time};
use throng_miniquad::{GlError, Offscreen, Renderer, Statistics, Target};
use throng_render::{Backdrop, Frame, Plain, Up, View};
use throng_scene::{Art, Scene};
use throng_tests::{built_in, run};

/// The samples in a pixel. The targets are for one; the viewer smooths edges with four.
const SAMPLES: [u32; 2] = [1, 4];
/// Sixty pictures a second, at fifteen ticks.
const PICTURES_IN_A_TICK: u8 = 4;
/// For each camera: ticks to load the shaders and size the buffers, and ticks that are timed.
const TICKS: (usize, usize) = (5, 60);

fn main() -> Result<ExitCode, GlError> {
    let (mut offscreen, mut targets) = (Offscreen::new()?, Targets::default());
    println!("On {}.", offscreen.device());
    let gl = offscreen.context();
    // A million have a target only when all are in view.
    for (units, limit, judged) in [(100_000, 4.0, Flyover::ALL.len()), (1_000_000, 16.0, 1)] {
        let mut battle = built_in("clash", units, Simd::detect());
        run(&mut battle, 100);
        let (mut scene, extent) =
            (Scene::new(&battle, &Art::default()), battle.view(Team(0), |it| it.extent()));
        let mut screens = [Screen::new(gl, SAMPLES[0])?, Screen::new(gl, SAMPLES[1])?];
        for (at, (name, flyover)) in Flyover::ALL.into_iter().enumerate() {
            for _ in 0..TICKS.0 + TICKS.1 {
                battle.step(&mut ());
                let frame = scene.update(&battle);
                let (effects, camera) =
                    (scene.effects().take(), flyover.camera(extent, frame.seconds(1.0)));
                scene.effects().watch(camera);
                let is_seen = |unit: Plain<'_>| {
                    camera.may_see(unit.current.position.into(), unit.current.position.into())
                };
                assert!(at > 0 || frame.plain(Up::Z).all(is_seen), "a unit is out of view");
                for screen in &mut screens {
                    screen.renderer.add_effects(effects.iter().copied());
                    for picture in 0..PICTURES_IN_A_TICK {
                        let fraction = f32::from(picture) / f32::from(PICTURES_IN_A_TICK);
                        let mut view = View::new(flyover.camera(extent, frame.seconds(fraction)));
                        view.fraction = fraction;
                        screen.draw(gl, &frame, scene.backdrop(), &view)?;
                    }
                }
            }
            for (screen, samples) in screens.iter_mut().zip(SAMPLES) {
                let name = format!("{units} units, {name}, {samples}x");
                let warm_up = TICKS.0 * usize::from(PICTURES_IN_A_TICK);
                let mean = describe(&name, &screen.pictures[warm_up..], battle.alive());
                screen.pictures.clear();
                if at < judged && samples == 1 {
                    targets.at_most(&format!("{name}: mean ms a picture"), mean, limit);
                }
            }
        }
    }
    Ok(targets.status())
}

struct Screen {
    renderer: Renderer,
    target: Target,
    /// The milliseconds of each picture, from culling until the GPU has finished.
    pictures: Vec<(f64, Statistics)>,
}

impl Screen {
    fn new(gl: &mut Context, samples: u32) -> Result<Self, GlError> {
        Ok(Self {
            renderer: Renderer::new(gl)?,
            target: Target::new(gl, Flyover::SIZE, samples)?,
            pictures: Vec::new(),
        })
    }

    fn draw(
        &mut self,
        gl: &mut Context,
        frame: &Frame,
        backdrop: &Backdrop,
        view: &View,
    ) -> Result<(), GlError> {
        let mut drawn = Ok(Statistics::default());
        let nanoseconds = time(|| {
            drawn = self.renderer.draw(gl, Some(self.target.pass()), frame, backdrop, view);
            gl.commit_frame();
            self.target.finish(gl);
        });
        self.pictures.push((nanoseconds / 1e6, drawn?));
        Ok(())
    }
}

/// Prints what the pictures took, and returns their mean time.
fn describe(name: &str, pictures: &[(f64, Statistics)], alive: u64) -> f64 {
    let times: Vec<f64> = pictures.iter().map(|&(time, _)| time).collect();
    let [median, p99, longest] = [50, 99, 100].map(|percent| percentile(&times, percent));
    let mean = |of: fn(&Statistics) -> usize| {
        pictures.iter().map(|(_, it)| of(it)).sum::<usize>() / pictures.len()
    };
    let overall = times.iter().sum::<f64>() / times.len() as f64;
    println!(
        "{name}: mean {overall:.2} ms, median {median:.2}, p99 {p99:.2}, longest {longest:.2}; {alive} alive at the end\n  \
         a picture has {} meshes, {} sprites, {} points, {} triangles, {} calls, {} kB uploaded",
        mean(|it| it.meshes),
        mean(|it| it.sprites),
        mean(|it| it.points),
        mean(|it| it.triangles),
        mean(|it| it.draw_calls),
        mean(|it| it.uploaded_bytes) / 1000,
    );
    overall
}
