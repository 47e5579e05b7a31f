//! The cost of a whole flow field beside Dijkstra's search from the `pathfinding` crate, and of
//! opening many fields at once.
//!
//! `cargo bench -p throng-benches --features battle-peers --bench fields`. If `MOVING_AI_MAPS`
//! names a folder, its maps are measured too. The status is 1 if a target is missed.

use std::hint::black_box;
use std::process::ExitCode;

use pathfinding::prelude::dijkstra_all;
use throng_benches::{Targets, median, time};
use throng_flow::{Cell, CostGrid, FieldId, Ledger, Navigator, Way, generate, moving_ai};
use throng_math::{Purpose, Random, Vec2};

/// Everything is measured this often, in turn, so that a slow spell of the machine hits all alike.
const ROUNDS: usize = 7;
const FIELDS: usize = 100;
const UNITS_PER_FIELD: usize = 1000;
const GOALS: usize = 200_000;
/// The side of the square that each field's units stand in.
const ARMY_WIDTH: u32 = 48;

fn main() -> ExitCode {
    let mut targets = Targets::default();
    println!("A whole field, on one thread: the median of {ROUNDS} goals");
    for (name, costs) in generated(512).into_iter().chain(published()) {
        let ratio = whole_field(&name, &costs);
        targets.at_least(&format!("{name}: Dijkstra / field"), ratio, 5.0);
    }
    println!("\n{FIELDS} fields opened at once, with {UNITS_PER_FIELD} units each");
    let open = ("open 2048".to_owned(), CostGrid::new(2048, 2048).expect("the size is allowed"));
    for (name, costs) in generated(2048).into_iter().chain([open]) {
        let longest = many_fields(&name, &costs);
        println!("    longest update {:.2} ms", longest / 1e6);
    }
    targets.status()
}

fn generated(side: u32) -> [(String, CostGrid); 3] {
    let map = |name: &str, build: fn(&mut CostGrid)| {
        let mut costs = CostGrid::new(side, side).expect("the size is allowed");
        build(&mut costs);
        (format!("{name} {side}"), costs)
    };
    [
        map("rooms", |costs| generate::rooms(costs, 40, 6, 1)),
        map("boulders", |costs| generate::boulders(costs, 0.15, 4, 1)),
        map("pebbles", |costs| generate::boulders(costs, 0.1, 1, 1)),
    ]
}

fn published() -> Vec<(String, CostGrid)> {
    let Some(folder) = std::env::var_os("MOVING_AI_MAPS") else { return Vec::new() };
    let read = |name: &str| {
        let path = std::path::Path::new(&folder).join(format!("{name}.map"));
        let text = std::fs::read_to_string(path).expect("the map is in MOVING_AI_MAPS");
        (name.to_owned(), moving_ai::parse_map(&text).expect("the map is valid"))
    };
    ["64room_000", "maze512-32-0", "random512-10-0"].map(read).into()
}

/// How many times faster than Dijkstra's search a coarse search and every tile are.
fn whole_field(name: &str, costs: &CostGrid) -> f64 {
    let (mut navigator, build) = navigator(costs);
    let mut random = Random::new(1, 0, 0, Purpose::new("benches::goals"));
    let rounds = [(); ROUNDS].map(|()| {
        let goal = free_cell(costs, &mut random, Cell::new(0, 0), costs.width());
        let mut ledger = Ledger::default();
        navigator.sync(&ledger);
        let field = ledger.open(0, goal);
        let some = costs.cells().filter(|cell| cell.x % 16 == 0 && cell.y % 16 == 0);
        let units: Vec<_> = some.map(|cell| (field, centre(cell))).collect();
        let ours = time(|| {
            navigator.sync(&ledger);
            pending(&navigator, &units);
            navigator.note_use(&mut ledger);
            navigator.update(&mut ledger, u32::MAX);
        });
        assert!(costs.cells().all(|cell| navigator.way(field, centre(cell)) != Way::Pending));
        [ours, dijkstra(costs, goal)]
    });
    let [ours, theirs] = [0, 1].map(|at| median(rounds.map(|round| round[at])) / 1e6);
    println!("  {name}: graph {:.1} ms, field {ours:.2} ms, Dijkstra {theirs:.2} ms", build / 1e6);
    theirs / ours
}

/// The peer gets its best case: small keys, whole costs, no bounds tests and no allocation per cell.
fn dijkstra(costs: &CostGrid, goal: Cell) -> f64 {
    let stride = costs.width() as i32 + 2;
    let index = |cell: Cell| (cell.y as i32 + 1) * stride + cell.x as i32 + 1;
    let mut padded = vec![CostGrid::WALL; stride as usize * (costs.height() as usize + 2)];
    costs.cells().for_each(|cell| padded[index(cell) as usize] = costs.cost(cell));
    let cost = |at: i32| padded[at as usize];
    let neighbours = |&at: &i32| {
        let steps = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)];
        steps.into_iter().filter_map(move |(dx, dy)| {
            let next = at + dy * stride + dx;
            let length = if dx != 0 && dy != 0 { 99 } else { 70 };
            let is_open = [next, at + dx, next - dx].iter().all(|&at| cost(at) != CostGrid::WALL);
            is_open.then(|| (next, length * u32::from(cost(next))))
        })
    };
    let mut reached = None;
    time(|| reached = Some(black_box(dijkstra_all(&index(goal), neighbours))))
}

/// The nanoseconds of the longest update until every unit has its way.
fn many_fields(name: &str, costs: &CostGrid) -> f64 {
    let (mut navigator, build) = navigator(costs);
    let (mut ledger, mut units) = (Ledger::default(), Vec::new());
    let random = &mut Random::new(1, 0, 0, Purpose::new("benches::armies"));
    for _ in 0..FIELDS {
        let [goal, camp] =
            [(); 2].map(|()| free_cell(costs, random, Cell::new(0, 0), costs.width() - ARMY_WIDTH));
        let field = ledger.open(0, goal);
        let mut army = [(); UNITS_PER_FIELD].map(|()| free_cell(costs, random, camp, ARMY_WIDTH));
        // A battle keeps its rows in spatial order.
        army.sort_by_key(|cell| (cell.y, cell.x));
        units.extend(army.map(|cell| (field, centre(cell))));
    }
    let (mut longest, mut ticks, mut waits) = (0.0, 0, 0);
    loop {
        let update = time(|| _ = navigator.update(&mut ledger, Navigator::DEFAULT_BUDGET));
        longest = std::cmp::max_by(longest, update, f64::total_cmp);
        let waiting = pending(&navigator, &units);
        navigator.note_use(&mut ledger);
        if waiting == 0 {
            break;
        }
        (ticks, waits) = (ticks + 1, waits + waiting);
    }
    let typical = |work: &mut dyn FnMut()| median((0..25).map(|_| time(&mut *work)));
    let way = typical(&mut || _ = pending(&navigator, &units)) / units.len() as f64;
    let sync = typical(&mut || navigator.sync(&ledger)) / 1e3;
    let mut bytes = Vec::new();
    let encode = typical(&mut || {
        bytes.clear();
        ledger.encode(&mut bytes);
    });
    let (build, wait) = (build / 1e6, waits as f64 / units.len() as f64);
    println!("  {name}: graph {build:.0} ms; all served in {ticks} ticks, {wait:.1} on average");
    let (size, encode) = (bytes.len(), encode / 1e3);
    println!("    way {way:.1} ns, idle sync {sync:.1} us, ledger {size} bytes in {encode:.0} us");
    changes(&mut navigator, &mut ledger, costs, random);
    longest
}

/// Prints what the calls outside the budget cost: a new wall, and a great many new goals.
fn changes(navigator: &mut Navigator, ledger: &mut Ledger, costs: &CostGrid, random: &mut Random) {
    let mut anywhere = || free_cell(costs, random, Cell::new(0, 0), costs.width());
    let wall = median((0..ROUNDS).map(|_| {
        navigator.set_cost(anywhere(), CostGrid::WALL);
        time(|| navigator.sync(ledger))
    }));
    let (field, goals) = (ledger.open_moving(0), Vec::from_iter((0..GOALS).map(|_| anywhere())));
    let retarget = median((0..ROUNDS).map(|skip| time(|| ledger.retarget(field, &goals[skip..]))));
    let (wall, retarget) = (wall / 1e6, retarget / 1e6);
    println!("    sync after a new wall {wall:.2} ms, retarget to {GOALS} cells {retarget:.2} ms");
}

/// A navigator for the smallest class, and the nanoseconds that it took to build.
fn navigator(costs: &CostGrid) -> (Navigator, f64) {
    let mut navigator = None;
    let nanoseconds = time(|| navigator = Some(Navigator::new(costs.clone(), &[0])));
    (navigator.expect("it was just built"), nanoseconds)
}

/// Asks each unit's way, and counts those that must wait.
fn pending(navigator: &Navigator, units: &[(FieldId, Vec2)]) -> usize {
    let (mut waiting, mut sum) = (0, Vec2::ZERO);
    for &(field, point) in units {
        match navigator.way(field, point) {
            Way::Toward { direction, distance } => sum += direction * distance,
            Way::Pending => waiting += 1,
            _ => {}
        }
    }
    black_box(sum);
    waiting
}

fn free_cell(costs: &CostGrid, random: &mut Random, corner: Cell, width: u32) -> Cell {
    loop {
        let cell = Cell::new(corner.x + random.below(width), corner.y + random.below(width));
        if !costs.is_wall(cell) {
            return cell;
        }
    }
}

fn centre(cell: Cell) -> Vec2 {
    Vec2::new(cell.x as f32, cell.y as f32) + 0.5
}
