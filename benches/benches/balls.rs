//! A million balls on the GPU, beside the same on the CPU: the grid, and four Jacobi iterations.
//!
//! `cargo bench -p throng-benches --features gpu --bench balls [-- COUNT]`. Its targets are for a real
//! GPU. The status is 1 if one is missed.

use std::error::Error;
use std::hint::black_box;
use std::process::ExitCode;

use throng_benches::{Targets, median, time};
use throng_crowd::gpu::{self, Gpu, Groups, MAX_GROUP, Point};
use throng_crowd::{Ball, Grid, Method, Simd, Solver};
use throng_math::{Purpose, Random, Vec2, Vec3, pow, vec2, vec3};

/// As in the floor: balls of this radius lie at random, one to each cell of a metre.
const RADIUS: f32 = 0.4;
const CELL: f32 = 1.0;
const ITERATIONS: u32 = 4;
/// Each figure is the median of so many steps, after two that are not timed.
const STEPS: usize = 31;
const TARGET_MS: f64 = 2.0;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    compare().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn compare() -> Outcome<ExitCode> {
    let count = std::env::args().find_map(|it| it.parse().ok()).unwrap_or(1_000_000_usize);
    let (gpu, mut targets) = (Gpu::new()?, Targets::default());
    println!("{count} balls and {ITERATIONS} iterations on {}. In ms a step:\n", gpu.name());
    println!("{:<44} {:>9} {:>26}", "", "resident", "with upload and read-back");

    let mut random = Random::new(1, 0, 0, Purpose::new("balls"));
    let (square, cube) = ((count as f32).sqrt(), pow(count as f32, 1.0 / 3.0));
    let mut any = || random.fraction();
    let flat: Vec<Vec2> = (0..count).map(|_| vec2(any(), any()) * square).collect();
    let solid: Vec<Vec3> = (0..count).map(|_| vec3(any(), any(), any()) * cube).collect();
    // These would fill 64% of the space, as much as a heap can.
    let denser: Vec<Vec3> = solid.iter().map(|&it| it * 0.75).collect();

    let resident = [
        ("2D", on_grid(&gpu, "2D", &flat, Vec2::splat(square))?),
        ("3D", on_grid(&gpu, "3D", &solid, Vec3::splat(cube))?),
        ("3D, packed", on_grid(&gpu, "3D, packed", &denser, Vec3::splat(0.75 * cube))?),
    ];
    with_pressures(&gpu, &flat, Vec2::splat(square))?;
    // Each group has the same density as the whole.
    let heaps: Vec<Vec3> = solid.iter().map(|&it| it * (2.5 / cube)).collect();
    in_groups(&gpu, "3D in groups of 16, Jacobi", &heaps, Method::Jacobi)?;
    in_groups(&gpu, "3D in groups of 16, Gauss-Seidel", &heaps, Method::GaussSeidel)?;
    on_cpu(&flat, Vec2::splat(square))?;

    println!();
    for (name, ms) in resident {
        targets.at_most(&format!("{name}: ms for a resident step"), ms, TARGET_MS);
    }
    Ok(targets.status())
}

fn balls<P: Point>(positions: &[P]) -> Vec<gpu::Ball<P>> {
    positions.iter().map(|&position| gpu::Ball::new(position, RADIUS, 1.0)).collect()
}

/// The milliseconds that `work` takes on a subject, each time after `prepare`.
fn measure<S>(
    subject: &mut S,
    mut prepare: impl FnMut(&mut S) -> Result<(), gpu::Error>,
    mut work: impl FnMut(&mut S) -> Result<(), gpu::Error>,
) -> Outcome<f64> {
    let mut times = Vec::new();
    for _ in 0..2 + STEPS {
        prepare(subject)?;
        let mut result = Ok(());
        times.push(time(|| result = work(subject)) / 1e6);
        result?;
    }
    Ok(median(times.split_off(2)))
}

/// Every step starts from the same overlaps, and is timed from the call until the GPU has finished.
fn on_grid<P: Point>(gpu: &Gpu, name: &str, positions: &[P], extent: P) -> Outcome<f64> {
    let (balls, mut moved) = (balls(positions), Vec::new());
    let solver = &mut gpu::Solver::new(gpu, extent, CELL)?;
    let resident = measure(
        solver,
        |it| it.upload(&balls).and_then(|()| gpu.wait()),
        |it| it.step(ITERATIONS).and_then(|()| gpu.wait()),
    )?;
    let whole = measure(solver, |_| Ok(()), |it| it.solve(&balls, ITERATIONS, &mut moved))?;
    println!("{:<44} {resident:>9.2} {whole:>26.2}", format!("GPU, {name}"));
    Ok(resident)
}

fn in_groups(gpu: &Gpu, name: &str, positions: &[Vec3], method: Method) -> Outcome<()> {
    let (balls, mut moved) = (balls(positions), Vec::new());
    let sizes: Vec<u8> = balls.chunks(MAX_GROUP).map(|group| group.len() as u8).collect();
    let groups = &mut Groups::new(gpu, method)?;
    let resident = measure(
        groups,
        |it| it.upload(&balls, &sizes).and_then(|()| gpu.wait()),
        |it| it.step(ITERATIONS).and_then(|()| gpu.wait()),
    )?;
    let whole = measure(groups, |_| Ok(()), |it| it.solve(&balls, &sizes, ITERATIONS, &mut moved))?;
    println!("{:<44} {resident:>9.2} {whole:>26.2}", format!("GPU, {name}"));
    Ok(())
}

/// All that a crowd needs back. It also says how near the result is to the CPU's.
fn with_pressures(gpu: &Gpu, positions: &[Vec2], extent: Vec2) -> Outcome<()> {
    let (balls, mut moved, mut pressures) = (balls(positions), Vec::new(), Vec::new());
    let solver = &mut gpu::Solver::new(gpu, extent, CELL)?;
    let whole = measure(
        solver,
        |_| Ok(()),
        |it| it.solve(&balls, ITERATIONS, &mut moved).and(it.read_pressures(&mut pressures)),
    )?;
    println!("{:<44} {:>9} {whole:>26.2}", "GPU, 2D, pressures read back too", "");

    let mut grid = Grid::new(extent, CELL);
    grid.build(positions);
    for iterations in [1, ITERATIONS] {
        solver.solve(&balls, iterations, &mut moved)?;
        let mut on_cpu = Solver::new(Method::Jacobi, iterations, Simd::detect());
        let solution = on_cpu.solve(&grid, |index| Ball::new(positions[index], RADIUS, 1.0));
        let beyond = |gap: f32| {
            (0..moved.len()).filter(|&it| moved[it].distance(solution.position(it)) > gap).count()
        };
        let (at_all, far) = (beyond(0.0), beyond(0.001));
        println!("  after {iterations}: {at_all} differ from the CPU's, {far} by more than 1 mm");
    }
    Ok(())
}

/// The CPU is also given its balls in the grid's order, as a battle keeps them.
fn on_cpu(scattered: &[Vec2], extent: Vec2) -> Outcome<()> {
    let (mut grid, mut sorted) = (Grid::new(extent, CELL), scattered.to_vec());
    sorted.sort_by_cached_key(|&position| grid.sort_key()(position));
    let mut solver = Solver::new(Method::Jacobi, ITERATIONS, Simd::detect());
    for threads in [1, rayon::current_num_threads()] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        for (order, positions) in [("scattered", scattered), ("sorted", &sorted)] {
            let step = |grid: &mut Grid| {
                pool.install(|| {
                    grid.build(positions);
                    black_box(solver.solve(grid, |it| Ball::new(positions[it], RADIUS, 1.0)));
                });
                Ok(())
            };
            let ms = measure(&mut grid, |_| Ok(()), step)?;
            println!("{:<44} {ms:>9.2}", format!("CPU, 2D, {order}, threads: {threads}"));
        }
    }
    Ok(())
}
