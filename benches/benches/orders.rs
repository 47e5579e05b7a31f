//! What it costs to order a hundred groups at once, on a map of 2048 x 2048 cells.
//!
//! `cargo bench -p throng-benches --bench orders`. The status is 1 if the target is missed.

use std::process::ExitCode;

use throng_battle::orders::{Action, Selection, UnitOrder};
use throng_battle::rules::Formation;
use throng_battle::{Battle, Scenario, Simd};
use throng_benches::{Targets, median, time};
use throng_math::{Purpose, Random, Vec2};
use throng_sim::{Player, Snapshot};
use throng_tests::{on_threads, run};

const GROUPS: u16 = 100;
const EXTENT: f32 = 4096.0;
/// The ticks that are timed before the orders, and after them.
const TICKS: usize = 150;
/// A tick does the same work in every round, so its median leaves out the machine's own hiccups.
const ROUNDS: usize = 3;

fn main() -> ExitCode {
    let mut targets = Targets::default();
    for (name, walls) in
        [("rooms", "rooms = { size = 64, door = 6 }"), ("boulders", "boulders.cover = 0.05")]
    {
        let ticks = on_threads(1, || measure(walls));
        let (before, after) = ticks.split_at(TICKS);
        let usual = median(before.iter().copied());
        let (when, longest) =
            after.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).expect("ticks ran");
        println!(
            "{name}: a tick is {usual:.1} ms before; the longest after is {longest:.1} ms, {when} ticks on"
        );
        let name = format!("{name}: longest tick after the orders / usual tick");
        targets.at_most(&name, longest / usual, 2.0);
    }
    targets.status()
}

/// The milliseconds of each tick. The groups are on the march when all get new, far goals.
fn measure(walls: &str) -> Vec<f64> {
    let mut battle = deploy(walls);
    order_all(&mut battle);
    run(&mut battle, 2 * TICKS as u64);
    let start = Snapshot::of(battle.runner().world()).expect("a battle can be saved");
    let rounds = [(); ROUNDS].map(|()| {
        battle.runner_mut().restore(&start).expect("it is this battle's");
        // The first ticks after a restore rebuild the tiles.
        run(&mut battle, 2);
        let tick = |tick: usize| {
            if tick == TICKS {
                order_all(&mut battle);
            }
            time(|| _ = battle.step(&mut ())) / 1e6
        };
        (0..2 * TICKS).map(tick).collect::<Vec<f64>>()
    });
    (0..2 * TICKS).map(|tick| median(rounds.iter().map(|round| round[tick]))).collect()
}

fn deploy(walls: &str) -> Battle {
    let army = |group: u16| {
        let [x, y] = [group % 10, group / 10].map(|place| 150 + 400 * place);
        let area = [x, y, x + 40, y + 40];
        format!(
            "[[armies]]\nunit = 'walker'\nteam = 0\ncount = 1000\narea = {area:?}\ngroup = {}\n",
            group + 1
        )
    };
    let armies: String = (0..GROUPS).map(army).collect();
    let text = format!("[map]\nsize = [2048, 2048]\ncell = 2\n{walls}\n[units.walker]\n{armies}");
    Battle::new(&Scenario::parse(&text, "orders").expect("it is valid"), Simd::detect())
        .expect("they fit")
}

fn order_all(battle: &mut Battle) {
    let tick = battle.runner().tick();
    let mut random = Random::new(1, tick, 0, Purpose::new("goals"));
    for group in 1..=GROUPS {
        let goal = Vec2::new(random.fraction(), random.fraction()) * EXTENT;
        let formation = [Formation::Loose, Formation::Block][usize::from(group % 2)];
        let order = UnitOrder::new(Selection::group(group), Action::AttackMove(goal, formation));
        battle.runner_mut().submit(tick, Player(0), &order).expect("the tick has not begun");
    }
}
