//! Pictures of a battle, drawn with no window.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;
use throng_frontend::{
    Failure, ViewArguments, contacts_json, count, launch, outputs, progress_bar, report,
};
use throng_miniquad::{Offscreen, Statistics, Target};
use throng_render::model::Image;

use crate::app::display::{Display, Settings};
use crate::simulation::Simulation;
use crate::simulation::drivers::OfflineDriver;

pub const SAMPLES: u32 = 4;

pub fn run<D: OfflineDriver + Send>(
    arguments: &ViewArguments,
    path: &Path,
    start: impl FnOnce() -> Result<Simulation<D>, Failure> + Send,
) -> Result<(), Failure> {
    check_name(path)?;
    let frames = arguments.frames.unwrap_or(1);
    let fps = u64::from(arguments.fps.unwrap_or(30));
    let size = arguments.picture.size();
    let file = |number: u32| {
        arguments.frames.map_or(path.into(), |frames| numbered(path, number + 1, frames))
    };
    let scenario = arguments.optional_scenario()?;
    let inputs: Vec<&Path> =
        scenario.iter().flat_map(|it| it.files()).chain(arguments.replay()).collect();
    (0..frames)
        .take(if inputs.is_empty() { 1 } else { usize::MAX })
        .try_for_each(|it| outputs::check(&file(it), &inputs))?;

    let pool = launch::pool(arguments.threads)?;
    let mut simulation = pool.install(start)?;
    let (first, last) = (simulation.report(), simulation.driver.last_tick());
    let most = (last - first.frame.tick()).saturating_mul(fps) / u64::from(first.rate);
    if u64::from(frames - 1) > most {
        let cause =
            format!("the replay ends at tick {last}, so `--frames` can be at most {}", most + 1);
        return Err(Failure::Other(cause));
    }
    let settings = Settings::new(&arguments.picture, &first, false);
    let mut offscreen = Offscreen::new().map_err(Failure::window)?;
    let (device, gl) = (offscreen.device(), offscreen.context());
    let mut display = Display::new(gl)?;
    let target = Target::new(gl, size, SAMPLES).map_err(Failure::window)?;
    simulation.handle(settings.requests().into())?;

    let bar = progress_bar(frames.into());
    let mut statistics = Statistics::default();
    for number in 0..frames {
        // `moment` is in ticks times `fps`, from the end of the first tick.
        let moment = u64::from(number) * u64::from(first.rate);
        let ticks = moment.div_ceil(fps);
        pool.install(|| simulation.run_to(first.frame.tick() + ticks))?;
        let report = simulation.report();
        let fraction = 1.0 - (ticks * fps - moment) as f32 / fps as f32;
        let view = settings.view(&report, size, fraction);
        statistics = display.draw(gl, Some(target.pass()), &report, &settings, &view)?;
        write(&file(number), &target.read(gl))?;
        bar.inc(1);
    }
    drop(bar);

    let battle = simulation.driver.battle_mut();
    let (hash, tick) = (battle.runner_mut().hash()?.to_string(), battle.runner().tick());
    let files = match frames {
        1 => file(0).display().to_string(),
        _ => format!("{} to {}", file(0).display(), file(frames - 1).display()),
    };
    let json = json!({
        "tick": tick, "hash": hash, "alive": battle.alive(), "frames": frames, "device": device,
        "draw_calls": statistics.draw_calls, "triangles": statistics.triangles,
        "contacts": contacts_json(battle),
    });
    let text = format!(
        "Drew {files} on {device}.\n\n  tick     {}\n  contacts {}\n  hash     {hash}\n",
        count(tick),
        battle.contact_solver()
    );
    report(&text, arguments.battle.json.then_some(json)).and(simulation.driver.close())
}

pub fn check_name(path: &Path) -> Result<(), Failure> {
    if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")) {
        let error = io::Error::other("a screenshot's name must end in .png");
        return Err(Failure::Write(path.into(), error));
    }
    Ok(())
}

/// The file name of one frame. All numbers have the same width, so that the names sort in order.
fn numbered(path: &Path, number: u32, last: u32) -> PathBuf {
    let mut name = OsString::from(path.file_stem().unwrap_or_default());
    name.push(format!("-{number:0width$}.png", width = last.to_string().len().max(4)));
    path.with_file_name(name)
}

pub fn write(path: &Path, image: &Image) -> Result<(), Failure> {
    let written = encode(image).and_then(|bytes| outputs::write(path, &bytes));
    written.map_err(|error| Failure::Write(path.into(), error))
}

fn encode(image: &Image) -> io::Result<Vec<u8>> {
    let ([width, height], mut bytes) = (image.size(), Vec::new());
    let colours: Vec<[u8; 3]> =
        image.pixels().iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(colours.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
