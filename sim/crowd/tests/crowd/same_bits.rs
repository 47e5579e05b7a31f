//! One result, whatever runs it and whatever it ran before.

use throng_crowd::{Crowd, Gait, Method, Simd, Space};
use throng_math::vec2;

use crate::harness::{Harness, by_side, soldier};

fn melee(simd: Simd, method: Method, threads: usize, starts_afresh: bool) -> String {
    melee_in_runs(&[usize::MAX], simd, method, threads, starts_afresh)
}

/// Two crowds of mixed sizes meet among pillars, with a pile between them.
fn melee_in_runs(
    run_lengths: &'static [usize],
    simd: Simd,
    method: Method,
    threads: usize,
    starts_afresh: bool,
) -> String {
    let mut gaits =
        [soldier(), Gait::new(0.2, 0.2), Gait::new(3.0, 0.3), Gait::new(0.5, 0.2), soldier()];
    gaits[4].flies = true;
    let mut harness = Harness::new(&gaits, |x, y| x % 7 == 0 && y % 9 == 0);
    harness.add_block(0, 0, vec2(20.0, 20.0), [40, 60], 0.9);
    harness.add_block(1, 1, vec2(57.0, 20.0), [30, 80], 0.45);
    harness.add_block(2, 1, vec2(62.0, 60.0), [2, 3], 7.0);
    harness.add_block(3, 1, vec2(57.0, 8.0), [10, 10], 1.1);
    harness.add_block(4, 0, vec2(50.0, 30.0), [10, 10], 0.7);
    (0..300).for_each(|at| harness.add(at % 5, 0, vec2(90.0, 40.0)));
    harness.space = Space::new(harness.walls.extent(), &gaits, simd);
    harness.run_lengths = run_lengths;
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        for tick in 0..50 {
            if starts_afresh {
                (harness.crowd, harness.space) =
                    (Crowd::new(), Space::new(harness.walls.extent(), &gaits, simd));
            }
            // Losing a gait changes the tiers.
            harness.units.retain(|unit| tick < 30 || unit.gait != 3);
            harness.crowd.configure(method, None);
            harness.tick(by_side);
        }
    });
    // Floats print exactly, with the sign of a zero.
    format!("{:?}", harness.units)
}

#[test]
fn every_instruction_set_and_thread_count_gives_the_same_bits() {
    let expected = melee(Simd::OFF, Method::Jacobi, 1, false);
    assert!(!expected.contains("NaN") && !expected.contains("inf"));
    for (simd, threads) in Simd::available().into_iter().zip([7, 2, 1].into_iter().cycle()) {
        assert!(
            melee(simd, Method::Jacobi, threads, false) == expected,
            "{} on {threads}",
            simd.name()
        );
    }
}

#[test]
fn how_the_units_are_cut_into_runs_changes_no_bit() {
    let expected = melee(Simd::detect(), Method::Jacobi, 1, false);
    let run_lengths: [&[usize]; 3] = [&[1], &[7, 0, 9, 8, 3, 64, 65, 250], &[1023]];
    for (run_lengths, simd) in
        run_lengths.into_iter().zip([Simd::detect(), Simd::detect(), Simd::OFF])
    {
        assert!(
            melee_in_runs(run_lengths, simd, Method::Jacobi, 1, false) == expected,
            "{run_lengths:?}"
        );
    }
}

#[test]
fn nothing_but_the_units_survives_a_tick() {
    for method in [Method::Jacobi, Method::GaussSeidel] {
        assert!(melee(Simd::detect(), method, 1, true) == melee(Simd::detect(), method, 1, false));
    }
}
