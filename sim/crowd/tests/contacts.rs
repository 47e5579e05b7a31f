//! The contact solver against brute force, and against itself on every path.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_crowd::{Ball, Grid, Method, Pressure, Simd, Solver};
use throng_math::{Purpose, Random, Vec2, vec2};

const METHODS: [Method; 2] = [Method::Jacobi, Method::GaussSeidel];

#[derive(Clone, Debug)]
struct Crowd {
    positions: Vec<Vec2>,
    radii: Vec<f32>,
    inverse_masses: Vec<f32>,
}

impl Crowd {
    fn alike(positions: Vec<Vec2>, radius: f32) -> Self {
        let count = positions.len();
        Self { positions, radii: vec![radius; count], inverse_masses: vec![1.0; count] }
    }

    fn random(seed: u64, count: usize, density: f32) -> Self {
        let mut random = Random::new(seed, 0, 0, Purpose::new("test"));
        let side = (count as f32 / density).sqrt();
        let masses = [0.0, 4e-9, 0.1, 1.0, 1.0, 1.0, 2.0, 9.0];
        let with_fixed = seed.is_multiple_of(2);
        Self {
            positions: (0..count)
                .map(|_| vec2(random.fraction(), random.fraction()) * side)
                .collect(),
            radii: (0..count).map(|_| random.between(0.2, 0.5)).collect(),
            inverse_masses: (0..count)
                .map(|_| masses[random.below(8).max(if with_fixed { 0 } else { 2 }) as usize])
                .collect(),
        }
    }

    fn grid(&self, cell: f32) -> Grid {
        let mut grid = Grid::new(vec2(200.0, 200.0), cell);
        grid.build(&self.positions);
        grid
    }

    fn solve(&self, grid: &Grid, solver: &mut Solver) -> (Vec<Vec2>, Vec<Pressure>) {
        let ball =
            |at: usize| Ball::new(self.positions[at], self.radii[at], self.inverse_masses[at]);
        let solution = solver.solve(grid, ball);
        (0..self.positions.len()).map(|at| (solution.position(at), solution.pressure(at))).unzip()
    }

    /// The correction of ball `a` by ball `b`, straight from the constraint.
    fn correction(&self, a: usize, b: usize) -> Option<Vec2> {
        let (offset, masses) = (self.positions[a] - self.positions[b], &self.inverse_masses);
        let depth = self.radii[a] + self.radii[b] - offset.length();
        (a != b && depth > 0.0 && masses[a] + masses[b] >= 1e-8)
            .then(|| offset.normalize() * depth * masses[a] / (masses[a] + masses[b]))
    }

    fn corrections(&self, ball: usize) -> Vec<Vec2> {
        (0..self.positions.len()).filter_map(|other| self.correction(ball, other)).collect()
    }
}

fn bits(solved: &(Vec<Vec2>, Vec<Pressure>)) -> Vec<[u32; 4]> {
    let bits = |(at, pressure): (&Vec2, &Pressure)| {
        [at.x, at.y, pressure.against(Vec2::X), pressure.against(Vec2::Y)].map(f32::to_bits)
    };
    solved.0.iter().zip(&solved.1).map(bits).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        cases: 48,
        ..ProptestConfig::default()
    })]

    #[test]
    fn jacobi_moves_each_ball_by_its_mean_correction(seed: u64, count in 0..500_usize, density in 0.1..4.0_f32) {
        let crowd = Crowd::random(seed, count, density);
        let (moved, pressures) = crowd.solve(&crowd.grid(1.0), &mut Solver::new(Method::Jacobi, 1, Simd::detect()));
        for ball in 0..count {
            let all = crowd.corrections(ball);
            let mean = all.iter().sum::<Vec2>() / all.len().max(1) as f32;
            prop_assert!(moved[ball].distance(crowd.positions[ball] + mean) < 1e-4);
            if crowd.inverse_masses[ball] >= 0.1 {
                let depth = |other: usize| crowd.radii[ball] + crowd.radii[other] - crowd.positions[ball].distance(crowd.positions[other]);
                let depth: f32 = (0..count).filter(|&other| crowd.correction(ball, other).is_some()).map(depth).sum();
                let lengths: f32 = all.iter().map(|push| push.length()).sum();
                let ahead = depth / 4.0 * (1.0 - all.iter().sum::<Vec2>().x / (lengths + 1e-12));
                prop_assert!((pressures[ball].against(Vec2::X) - ahead).abs() < 1e-3);
            }
        }
    }

    #[test]
    fn gauss_seidel_corrects_each_pair_in_turn(seed: u64, count in 0..300_usize, density in 0.1..1.5_f32, is_backward: bool) {
        let mut crowd = Crowd::random(seed, count, density);
        // Cells so wide that no pair can meet from beyond the next one.
        let grid = crowd.grid(3.0);
        let mut solver = Solver::new(Method::GaussSeidel, 2, Simd::OFF);
        solver.set_backward(is_backward);
        let (moved, _) = crowd.solve(&grid, &mut solver);
        let mut order: Vec<_> = (0..count).collect();
        order.sort_by_key(|&ball| grid.sort_key()(crowd.positions[ball]));
        if is_backward {
            order.reverse();
        }
        for (at, &a) in order.iter().enumerate().cycle().take(2 * count) {
            for &b in &order[at + 1..] {
                if let Some((for_a, for_b)) = crowd.correction(a, b).zip(crowd.correction(b, a)) {
                    crowd.positions[a] += for_a;
                    crowd.positions[b] += for_b;
                }
            }
        }
        prop_assert!(moved.iter().zip(&crowd.positions).all(|(a, b)| a.distance(*b) < 2e-3));
    }

    #[test]
    fn every_instruction_set_and_thread_count_gives_the_same_bits(
        seed: u64,
        count in 300..6000_usize,
        density in 0.2..12.0_f32,
    ) {
        let mut crowd = Crowd::random(seed, count, density);
        let (pile, pair) = (crowd.positions[0], crowd.positions[200]);
        crowd.positions[..(seed % 200) as usize].fill(pile);
        crowd.positions[201] = pair;
        crowd.positions[202] = Vec2::NAN;
        crowd.positions[203..205].copy_from_slice(&[Vec2::ZERO, vec2(1e-22, -0.0)]);
        let run = |simd, threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            // The cells are too small, so that some balls touch from beyond the next one.
            let mut all = bits(&pool.install(|| crowd.solve(&crowd.grid(0.7), &mut Solver::new(Method::Jacobi, 3, simd))));
            all.remove(202);
            all
        };
        let expected = run(Simd::OFF, 1);
        prop_assert!(expected.iter().flatten().all(|&bits| f32::from_bits(bits).is_finite()));
        for (simd, threads) in Simd::available().into_iter().zip([7, 2, 1].into_iter().cycle()) {
            prop_assert!(run(simd, threads) == expected, "{} on {threads}", simd.name());
        }
    }
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn there_is_a_simd_path_to_compare() {
    assert_ne!(Simd::detect().name(), "off");
    assert_eq!(Simd::available().last().unwrap().name(), Simd::detect().name());
}

#[test]
fn a_pair_parts_by_inverse_mass() {
    for method in METHODS {
        for (masses, expected) in [
            ([3.0, 1.0], [4.625, 5.625]),
            ([0.0, 1.0], [5.0, 6.0]),
            ([0.0, 0.0], [5.0, 5.5]),
            ([4e-9, 4e-9], [5.0, 5.5]),
            ([6e-9, 6e-9], [4.75, 5.75]),
        ] {
            let mut crowd = Crowd::alike(vec![vec2(5.0, 5.0), vec2(5.5, 5.0)], 0.5);
            crowd.inverse_masses = masses.to_vec();
            let (moved, _) =
                crowd.solve(&crowd.grid(1.0), &mut Solver::new(method, 1, Simd::detect()));
            assert_eq!(moved, expected.map(|x| vec2(x, 5.0)), "{method:?} {masses:?}");
        }
    }
}

#[test]
fn thousands_on_one_point_spread_out() {
    for method in METHODS {
        let mut crowd = Crowd::alike(vec![vec2(100.0, 100.0); 2000], 0.4);
        let mut solver = Solver::new(method, 4, Simd::detect());
        for _ in 0..1500 {
            crowd.positions = crowd.solve(&crowd.grid(1.0), &mut solver).0;
        }
        assert!(crowd.positions.iter().all(|position| position.is_finite()));
        // Each ball takes half of an overlap, so 0.1 is a quarter of the sum of the radii.
        let is_deep =
            |&ball: &usize| crowd.corrections(ball).iter().any(|push| push.length() > 0.1);
        let deep = (0..2000).filter(is_deep).count();
        assert!(deep <= 20, "{method:?}: {deep}");
    }
}

/// Every contact in a pile adds the same to the load, so the load counts the work.
#[test]
fn the_work_for_each_ball_of_a_pile_does_not_grow_with_the_pile() {
    for method in METHODS {
        let crowd = Crowd::alike(vec![vec2(100.0, 100.0); 50_000], 0.4);
        let (_, pressures) =
            crowd.solve(&crowd.grid(1.0), &mut Solver::new(method, 1, Simd::detect()));
        let load: f32 = pressures.iter().map(|pressure| 2.0 * pressure.against(Vec2::ZERO)).sum();
        assert!((0.1..=64.1).contains(&(load / 0.4 / 50_000.0)), "{method:?}: {load}");
    }
}

/// Checks a crowd's first iteration against brute force, and its third on every instruction set.
fn check_every_path(crowd: &Crowd, extent: Vec2, name: &str) {
    let mut grid = Grid::new(extent, 1.0);
    grid.build(&crowd.positions);
    let solve =
        |simd, iterations| crowd.solve(&grid, &mut Solver::new(Method::Jacobi, iterations, simd));
    let (moved, mut touching) = (solve(Simd::OFF, 1).0, 0);
    for (ball, &start) in crowd.positions.iter().enumerate() {
        let all = crowd.corrections(ball);
        let mean = all.iter().sum::<Vec2>() / all.len().max(1) as f32;
        // Far from the origin, one rounding is a quarter of a millimetre.
        assert!(moved[ball].distance(start + mean) < 1e-3, "{name}: ball {ball}");
        touching += usize::from(!all.is_empty());
    }
    assert!(2 * touching > moved.len(), "{name}: only {touching} touch");
    let expected = bits(&solve(Simd::OFF, 3));
    for simd in Simd::available() {
        assert!(bits(&solve(simd, 3)) == expected, "{name}: {}", simd.name());
    }
}

/// A batch of a narrow column spans several rows, so the rows of its candidates overlap.
#[test]
fn narrow_columns_give_the_same_bits_on_every_instruction_set() {
    for across in 1..=5 {
        for (spacing, lean) in [(0.3, 0.0), (0.55, 0.0), (0.6, 0.3), (0.6, -0.1)] {
            let mut crowd = Crowd::random(2 * across as u64 + 1, 150 * across + 3, 1.0);
            let random = &mut Random::new(across as u64, 0, 0, Purpose::new("column"));
            for (at, position) in crowd.positions.iter_mut().enumerate() {
                let (column, row) = ((at % across) as f32, (at / across) as f32);
                let place = vec2(column + lean * row, row) * spacing;
                *position = vec2(15.0, 1.0) + place + random.direction() * 0.1;
            }
            check_every_path(&crowd, vec2(200.0, 200.0), &format!("{across} at {spacing}, {lean}"));
        }
    }
}

/// One batch can hold balls of several clumps, with empty rows and sections between them.
#[test]
fn clumps_that_are_far_apart_give_the_same_bits_on_every_instruction_set() {
    for size in [3, 7, 13, 60] {
        for extent in [vec2(3000.0, 3000.0), vec2(3000.0, 3.0), vec2(3.0, 3000.0)] {
            let mut crowd = Crowd::random(2 * size as u64 + 1, 600, 1.0);
            let random = &mut Random::new(size as u64, 0, 0, Purpose::new("clumps"));
            for clump in crowd.positions.chunks_mut(size) {
                let mut point = || vec2(random.fraction(), random.fraction());
                let corner = point() * extent;
                clump.fill_with(|| corner + point() * 0.5 * (size as f32).sqrt());
            }
            check_every_path(&crowd, extent, &format!("{size} on {extent}"));
        }
    }
}

/// The dense part gives a band more than 65,535 steps, and the pile has batches with none.
#[test]
fn a_pile_within_a_dense_crowd_gives_the_same_bits_on_every_instruction_set() {
    let mut positions = Crowd::random(1, 8100, 100.0).positions;
    positions.extend([vec2(0.5, 0.5); 400]);
    let crowd = Crowd::alike(positions, 0.1);
    let grid = crowd.grid(1.0);
    let solve = |simd| bits(&crowd.solve(&grid, &mut Solver::new(Method::Jacobi, 2, simd)));
    let expected = solve(Simd::OFF);
    for simd in Simd::available() {
        assert!(solve(simd) == expected, "{}", simd.name());
    }
}
