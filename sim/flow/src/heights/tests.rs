//! Heights and their bounds, against close sampling.

use super::*;

/// Hills with a few spikes and pits, on a map whose sides are no multiple of a block.
fn rough(random: &mut Random) -> HeightMap {
    let grid = CostGrid::new(61, 43).unwrap();
    let hills = HeightMap::hills(&grid, 6.0, 10, 3);
    HeightMap::new(&grid, |cell| {
        hills.of(cell) + [9.0, -9.0].get(random.below(1500) as usize).unwrap_or(&0.0)
    })
}

fn anywhere(random: &mut Random) -> Vec2 {
    Vec2::new(random.fraction() * 67.0, random.fraction() * 49.0) - 3.0
}

#[test]
fn a_height_is_the_weighted_mean_of_the_cells_around() {
    let mut random = Random::new(1, 0, 0, Purpose::new("test"));
    let map = rough(&mut random);
    let points: Vec<Vec2> = (0..500).map(|_| anywhere(&mut random)).collect();
    let mut heights = vec![f32::NAN; points.len()];
    map.at_each(points.iter().copied(), &mut heights);
    for (point, height) in points.into_iter().zip(heights) {
        let inside = point.clamp(Vec2::splat(0.5), Vec2::new(60.5, 42.5)) - 0.5;
        let weight = |at: f32, cell: u32| max(0.0, 1.0 - (at - cell as f32).abs());
        let part = |cell| map.of(cell) * weight(inside.x, cell.x) * weight(inside.y, cell.y);
        let mean: f32 = CostGrid::new(61, 43).unwrap().cells().map(part).sum();
        assert!(height == map.at(point) && (height - mean).abs() < 1e-4, "at {point}");
    }
}

#[test]
fn no_point_of_a_box_is_above_its_peak() {
    let mut random = Random::new(3, 0, 0, Purpose::new("test"));
    let map = rough(&mut random);
    for _ in 0..10_000 {
        let a = anywhere(&mut random);
        let size = random.in_disc(5.0);
        let peak = map.peak_in_box(a, a + size);
        assert!(peak.is_finite() || size.abs().max_element() >= 2.0, "{a} and {size}");
        for (x, y) in (0..=8).flat_map(|x| (0..=8).map(move |y| (x as f32, y as f32))) {
            let point = a + size * Vec2::new(x, y) / 8.0;
            assert!(map.at(point) <= peak + 1e-5, "{a} and {size}");
        }
    }
}

#[test]
fn a_passage_agrees_with_close_sampling_and_is_mostly_sure() {
    let mut random = Random::new(2, 0, 0, Purpose::new("test"));
    let (map, mut counts) = (rough(&mut random), [0; 3]);
    for _ in 0..10_000 {
        let (start, length) = (anywhere(&mut random), 30.0 * random.fraction());
        let [from, to] = [start, start + random.in_disc(length)]
            .map(|end| end.extend(map.at(end) + 2.0 * random.fraction()));
        let samples = (0..=400).map(|at| from.lerp(to, at as f32 / 400.0));
        let least = samples.map(|at| at.z - map.at(at.truncate())).fold(f32::MAX, min);
        let line_of_sight = map.line_of_sight(from, to);
        assert!(line_of_sight != LineOfSight::Clear || least > -1e-4, "{from} to {to}");
        assert!(line_of_sight != LineOfSight::Blocked || least < 0.1, "{from} to {to}");
        counts[line_of_sight as usize] += 1;

        let clear = map.clear_until(from, to);
        assert_eq!(clear.is_none(), line_of_sight == LineOfSight::Clear, "{from} to {to}");
        if let Some(clear) = clear.filter(|&share| share > 0.0) {
            let mut samples = (0..=100).map(|at| from.lerp(to, clear * at as f32 / 100.0));
            assert!(samples.all(|at| at.z - map.at(at.truncate()) > -1e-4), "{from} to {to}");
        }
    }
    // A spike leaves the low lines in nine blocks unsure.
    assert!(counts[0] > 5000 && counts[1] > 1000, "{counts:?}");
}
