//! The time of a picture of `clash` at 1080p, with the camera moving and the battle running.
//!
//! `cargo bench -p throng-benches --bench gpu`. It needs EGL, and its targets are for a real GPU. The
//! status is 1 if one is missed.

use std::process::ExitCode;

use throng_battle::{Simd, Team};
use throng_benches::{Flyover, Targets, time};
use throng_miniquad::{GlError, Offscreen, Renderer, Statistics, Target};
use throng_render::View;
use throng_scene::{Art, Scene};
use throng_tests::{built_in, run};

/// As the viewer has.
const SAMPLES: u32 = 4;
/// Sixty pictures a second, at fifteen ticks.
const PICTURES_IN_A_TICK: u8 = 4;
/// For each camera: ticks to load the shaders and size the buffers, and ticks that are timed.
const TICKS: (usize, usize) = (5, 60);

fn main() -> Result<ExitCode, GlError> {
    let (mut offscreen, mut targets) = (Offscreen::new()?, Targets::default());
    println!("On {}, with {SAMPLES} samples in a pixel.", offscreen.device());
    let gl = offscreen.context();
    let target = Target::new(gl, Flyover::SIZE, SAMPLES)?;
    let all = [("whole", Flyover::WHOLE), ("half", Flyover::HALF), ("close", Flyover::CLOSE)];
    for (units, limit, judged) in [(100_000, 4.0, 3), (1_000_000, 16.0, 1)] {
        let mut battle = built_in("clash", units, Simd::detect());
        run(&mut battle, 100);
        let (mut scene, mut renderer) = (Scene::new(&battle, &Art::default()), Renderer::new(gl)?);
        let extent = battle.view(Team(0), |view| view.extent());
        for (at, (name, flyover)) in all.into_iter().enumerate() {
            let mut pictures: Vec<(f64, Statistics)> = Vec::new();
            for _ in 0..TICKS.0 + TICKS.1 {
                battle.step(&mut ());
                let frame = scene.update(&battle);
                for picture in 0..PICTURES_IN_A_TICK {
                    let fraction = f32::from(picture) / f32::from(PICTURES_IN_A_TICK);
                    let (mut view, mut drawn) =
                        (View::new(flyover.camera(extent, frame.seconds(fraction))), None);
                    view.fraction = fraction;
                    let nanoseconds = time(|| {
                        scene.effects().watch(view.camera);
                        renderer.add_effects(scene.effects().take());
                        drawn = Some(renderer.draw(
                            gl,
                            Some(target.pass()),
                            &frame,
                            scene.backdrop(),
                            &view,
                        ));
                        gl.commit_frame();
                        target.finish(gl);
                    });
                    pictures.push((nanoseconds / 1e6, drawn.expect("it has run")?));
                }
                if at == 0 {
                    let is_seen = |place| {
                        View::new(flyover.camera(extent, frame.seconds(0.0)))
                            .camera
                            .may_see(place, place)
                    };
                    let in_view = frame
                        .plain(throng_render::Up::Z)
                        .all(|it| is_seen(it.current.position.into()));
                    assert!(in_view, "a unit is out of view");
                }
            }
            let name = format!("{units} units, {name}");
            let mean = describe(
                &name,
                &pictures[TICKS.0 * usize::from(PICTURES_IN_A_TICK)..],
                battle.alive(),
            );
            if at < judged {
                targets.at_most(&format!("{name}: mean ms a picture"), mean, limit);
            }
        }
    }
    Ok(targets.status())
}

/// Prints what the pictures took, and returns their mean time.
fn describe(name: &str, pictures: &[(f64, Statistics)], alive: u64) -> f64 {
    let mut times: Vec<f64> = pictures.iter().map(|&(time, _)| time).collect();
    times.sort_by(f64::total_cmp);
    let [median, p99, longest] =
        [50, 99, 100].map(|percent| times[(times.len() * percent).div_ceil(100) - 1]);
    let mean = |of: fn(&Statistics) -> usize| {
        pictures.iter().map(|(_, it)| of(it)).sum::<usize>() / pictures.len()
    };
    println!(
        "{name}: median {median:.2} ms, p99 {p99:.2}, longest {longest:.2}; {alive} alive at the end\n  \
         a picture has {} meshes, {} sprites, {} points, {} triangles, {} calls, {} kB uploaded",
        mean(|it| it.meshes),
        mean(|it| it.sprites),
        mean(|it| it.points),
        mean(|it| it.triangles),
        mean(|it| it.draw_calls),
        mean(|it| it.uploaded_bytes) / 1000,
    );
    times.iter().sum::<f64>() / times.len() as f64
}
