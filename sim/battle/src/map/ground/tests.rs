//! The short cuts of sight and casts, against a walk of the whole line and against close sampling.

use throng_flow::{CostGrid, HeightMap};
use throng_math::{Purpose, Random, Vec2, Vec3};

use super::Ground;
use crate::rules::Rules;
use crate::state::Terrain;

/// A line that is this near to a surface, in metres, may count as on either side.
const TOLERANCE: f32 = 0.05;

/// Boulders on one cell in 25. `hills` are a height in metres and a size in cells.
fn ground(cell: f32, hills: Option<(f32, u32)>, wall_height: f32, random: &mut Random) -> Ground {
    let mut costs = CostGrid::new(61, 47).unwrap();
    for cell in costs.cells().filter(|_| random.below(25) == 0) {
        costs.set(cell, CostGrid::WALL);
    }
    let heights = hills.map(|(height, size)| HeightMap::hills(&costs, height, size, 5));
    let mut rules = Rules::default();
    // The steepest cells are solid to walkers, but are not built walls.
    (rules.map.wall_height, rules.map.max_slope) = (wall_height, 20.0);
    Ground::new(&Terrain { costs, cell, heights }, &rules, &[])
}

/// Calls `check` with short and long lines on several maps: low and high, along the axes, and partly off the map.
fn for_each_line(count: u32, mut check: impl FnMut(&Ground, Vec3, Vec3)) {
    let random = &mut Random::new(1, 0, 0, Purpose::new("test"));
    for (cell, hills, wall_height) in [
        (2.0, Some((6.0, 48)), 10.0),
        (1.5, Some((7.0, 8)), 2.0),
        (0.7, Some((3.0, 12)), 0.0),
        (1.0, None, 2.0),
    ] {
        let ground = ground(cell, hills, wall_height, random);
        for line in 0..count as usize {
            let extent = ground.bounds().high;
            let start = (extent + 4.0) * Vec2::new(random.fraction(), random.fraction()) - 2.0;
            let axes = [Vec2::X, Vec2::Y, Vec2::ZERO].get(line % 23).unwrap_or(&Vec2::ONE);
            let travel = random.in_disc([3.0, 12.0, 50.0][line % 3]) * *axes;
            let (low, high) = [(1.0, 1.5), (1.0, 1.5), (-0.5, 3.0), (0.0, 14.0)][line % 4];
            let [from, to] = [start, start + travel]
                .map(|end| end.extend(ground.height_at(end) + random.between(low, high)));
            check(&ground, from, to);
        }
    }
}

#[test]
fn a_cast_gives_the_bits_of_a_walk_along_the_whole_line() {
    let mut counts = [0; 2];
    for_each_line(20_000, |ground, from, to| {
        let walked = ground.first_hit(from, to, 0.0, false, |cell| ground.is_closed(cell));
        assert_eq!(ground.cast(from, to), walked, "{from} to {to}");
        assert_eq!(ground.cast_past_bodies(from, to), walked, "{from} to {to}");
        counts[usize::from(walked.is_some())] += 1;
    });
    assert!(counts.iter().all(|&count| count > 10_000), "{counts:?}");
}

#[test]
fn sight_and_casts_agree_with_close_sampling() {
    let mut counts = [0; 2];
    for_each_line(1500, |ground, from, to| {
        let depth = |point: Vec3| {
            let is_wall = ground.built.is_wall(ground.cell_at(point.truncate()));
            let top = if is_wall { ground.wall_height } else { 0.0 };
            ground.height_at(point.truncate()) + top - point.z
        };
        if [from, to].iter().any(|end| !ground.bounds().contains(end.truncate())) {
            return;
        }
        let hit = ground.cast(from, to);
        let mut before = (0..500).map(|at| from.lerp(to, hit.unwrap_or(1.0) * at as f32 / 500.0));
        assert!(hit == Some(0.0) || before.all(|it| depth(it) < TOLERANCE), "{from} to {to}");
        if let Some(share) = hit {
            let inside = from.lerp(to, share).move_towards(to, 1e-4);
            assert!(depth(inside) > -TOLERANCE, "{from} to {to}");
        }
        if from.z.is_sign_positive() && to.z.is_sign_positive() {
            assert_eq!(ground.is_visible(from, to), hit.is_none(), "{from} to {to}");
        }
        counts[usize::from(hit.is_some())] += 1;
    });
    assert!(counts.iter().all(|&count| count > 700), "{counts:?}");
}
