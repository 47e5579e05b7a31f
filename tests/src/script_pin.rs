//! The run whose digest `pins/scripts-N.txt` holds. It has no battle, so only a change to scripts can
//! move it. It uses all that could differ between machines, and ends at the limit of steps.

use throng_ecs::{Encode, Processor, World};
use throng_script::{Library, Memory, Scripts};
use throng_sim::{Runner, Stage};
use twox_hash::XxHash3_64;

/// The N of the file whose pin applies.
pub const VERSION: u32 = 1;

const SCRIPT: &str = r#"
fn on_tick() {
    let x = (random() - 0.5) * pow(7, tick() - 10);
    let size = abs(x);
    let maths = [sin(x), cos(x), atan2(x, 3), exp(x % 20), ln(size), pow(size, 0.37), sqrt(size)];
    let wholes = [floor(x), round(x), random(1000), 1 << (20 + tick()), -7 / 2, -7 % 3];
    let text = `${x} ${maths} ${distance([x % 900, 1], [2, 3])} ${"héllo"[tick() % 5]}`;
    let name = switch tick() % 4 { 0 => "none", 1 | 2 => "few", _ => "many" };
    let map = #{ b: 1, a: 2 };
    map[name] = -0.0;
    state[`tick ${tick()}`] = [sorted(maths + wholes), text, map.keys(), map];
    if tick() == 24 {
        let heap = [];
        loop {
            heap.push(#{ text: text });
            state.heap = heap.len();
        }
    }
}"#;

/// Plays the run, and gives a digest of the state that it leaves.
pub fn play() -> u64 {
    let (mut world, mut library) = (World::new(), Library::new());
    world.insert_resource(Memory::default());
    library.handler("on_tick", 0);
    let scripts = Scripts::new(library, &[SCRIPT], 5, 20_000).expect("the script is sound");
    let turn = Processor::new("script", move |world, commands| {
        scripts.turn(world, commands).call("on_tick", &[]);
    });
    let mut runner = Runner::new(world, 15);
    runner.schedule_mut().push(Stage::Orders, turn).expect("it is the only one");
    (0..25).for_each(|_| _ = runner.step(&mut ()).expect("the types have channels"));

    let (memory, mut bytes) = (runner.world().resource::<Memory>(), Vec::new());
    let failure = memory.failure().expect("the last tick has no end");
    assert!(failure.cause().contains("20000 steps"), "{failure}");
    for name in (0..25).map(|tick| format!("tick {tick}")).chain(["heap".to_owned()]) {
        memory.get(&name).expect("the script has set it").encode(&mut bytes);
    }
    (failure.line() as u64).encode(&mut bytes);
    XxHash3_64::oneshot(&bytes)
}
