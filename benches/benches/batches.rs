//! What it costs to fill the batches of `clash` and compact them, beside a copy of as many bytes.
//!
//! `cargo bench -p throng-benches --bench batches`. The status is 1 if the target is missed.

use std::hint::black_box;
use std::process::ExitCode;

use throng_battle::{Activity, AttackCycle, Elevation, Facing, Health, Kind, Position, Simd, Team};
use throng_benches::{Flyover, Targets, time};
use throng_ecs::Entity;
use throng_render::{
    Animation, Array, DrawList, DrawLists, Frame, Instance, Marks, Pose, Status, View,
};
use throng_scene::{Art, Scene};
use throng_tests::{built_in, on_threads};

/// For each camera. It takes in two sorts of the rows, and two of the slots.
const TICKS: u32 = 64;

/// What the walk reads for a unit: its fragments, and what it needs of the last frame. Look-ups,
/// bounds and events are not counted.
const READ: usize = size_of::<(Entity, Position, Elevation, Facing, Health, AttackCycle)>()
    + size_of::<(Kind, Team, Activity)>()
    + size_of::<(Pose, Animation, Status, f32)>();
const CORPSE: usize = size_of::<(Entity, Instance, Animation)>();
const WRITTEN: usize = size_of::<(Entity, Pose, Animation, Status, Marks, f32)>();

fn main() -> ExitCode {
    let mut targets = Targets::default();
    on_threads(1, || {
        let mut battle = built_in("clash", 100_000, Simd::detect());
        let (mut scene, mut lists) = (Scene::new(&battle, &Art::default()), DrawLists::new());
        for _ in 0..300 {
            battle.step(&mut ());
            scene.update(&battle);
        }
        let extent = battle.view(Team(0), |view| view.extent());
        let mut buffers = [(); 2].map(|()| (vec![1_u8; 32 << 20], vec![2_u8; 32 << 20]));
        for (name, flyover) in Flyover::ALL {
            let ([mut filling, mut compacting, mut bytes, mut units], mut copying) =
                ([0.0; 4], [0.0; 2]);
            for _ in 0..TICKS {
                battle.step(&mut ());
                let view = View::new(flyover.camera(extent, battle.runner().tick() as f64 / 15.0));
                scene.effects().watch(view.camera);
                let mut frame = Frame::default();
                filling += time(|| frame = scene.update(&battle));
                compacting += time(|| lists.update(&frame, &view));
                scene.effects().take();

                let moved = filled(battle.alive() as usize, &frame) + 2 * compacted(&lists, &frame);
                for ((total, len), (source, copy)) in
                    copying.iter_mut().zip([moved, moved / 2]).zip(&mut buffers)
                {
                    *total += time(|| black_box(&mut copy[..len]).copy_from_slice(&source[..len]));
                }
                (bytes, units) = (bytes + moved as f64, units + battle.alive() as f64);
            }
            let [filling, compacting, whole, half, bytes] =
                [filling, compacting, copying[0], copying[1], bytes].map(|it| it / units);
            println!(
                "{name}: for a unit, {filling:.1} ns to fill and {compacting:.1} to compact; {whole:.1} to copy {bytes:.0} bytes"
            );
            // A copy both reads and writes its bytes, so one of half as many makes the same traffic.
            println!("{name}: {:.2} times a copy of half as many", (filling + compacting) / half);
            let name = format!("{name}: batches / memcpy of the bytes read and written");
            targets.at_most(&name, (filling + compacting) / whole, 3.0);
        }
    });
    targets.status()
}

/// The bytes that the walk read and wrote. The instances beyond `alive` are corpses.
fn filled(alive: usize, frame: &Frame) -> usize {
    let owners = frame.batches().iter().flat_map(|it| it.owners());
    let all = owners.filter(|&&it| it != Entity::NONE).count();
    alive * READ + (all - alive) * CORPSE + all * WRITTEN
}

/// The bytes that were copied into the lists. One that has a whole batch copies only the marks.
fn compacted(lists: &DrawLists, frame: &Frame) -> usize {
    let of_list = |list: &DrawList| {
        let is_whole = list.len() == frame.batches()[list.batch().index()].owners().len();
        let copied = list.arrays().filter(|&(array, ..)| !is_whole || array == Array::Marks);
        copied.map(|(_, bytes, _)| bytes.len()).sum::<usize>()
    };
    lists.iter().map(of_list).sum()
}
