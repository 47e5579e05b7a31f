//! The searches that list many rivals, and the shortlist, against brute force on every instruction set.

use std::collections::BTreeSet;

use throng_crowd::{Body, Gait, Rival, RivalSearch, Shortlist, Simd, Space};
use throng_math::{Purpose, Random, Vec2, min, vec2};

const RADII: [f32; 5] = [0.4, 0.3, 6.0, 0.4, 1.5];
/// Distances that differ by less than this may fall either way.
const ROUNDING: f32 = 2e-3;

/// Each gait has a mark of its own.
struct Scene {
    bodies: Vec<Body>,
    extent: Vec2,
    /// One for each instruction set, and one with no SIMD.
    spaces: Vec<Space>,
}

impl Scene {
    fn new(extent: Vec2, bodies: Vec<Body>, offset: Vec2) -> Self {
        let mut gaits = RADII.map(|radius| Gait::new(radius, 0.2));
        gaits.iter_mut().zip(0..).for_each(|(gait, bit)| gait.marks = 1 << bit);
        gaits[3].flies = true;
        let space = |simd| {
            let mut space = Space::new(extent, &gaits, simd);
            space.set_offset(offset);
            space.build(&bodies);
            space
        };
        let spaces = Simd::available().into_iter().chain([Simd::OFF]).map(space).collect();
        Self { bodies, extent, spaces }
    }

    /// Clumps of one side, on and off the map.
    fn random(random: &mut Random) -> Self {
        let extent =
            [vec2(80.0, 50.0), vec2(900.0, 40.0), vec2(300.0, 700.0)][random.below(3) as usize];
        let (gaits, mut bodies) = (1 + random.below(5), Vec::new());
        for _ in 0..random.below(40) {
            let (middle, side) = (point(random, extent), random.below(3) as u8);
            let spread = random.between(0.0, 25.0);
            bodies.extend((0..1 + random.below(60)).map(|_| {
                let position = middle + random.in_disc(spread);
                let position = if random.below(4) == 0 { position.round() } else { position };
                Body::new(position, random.below(gaits) as u16, side)
            }));
        }
        Self::new(extent, bodies, vec2(random.fraction(), random.fraction()))
    }

    fn random_search(&self, random: &mut Random) -> RivalSearch {
        let mut search = RivalSearch::default();
        search.centre = point(random, self.extent);
        search.gap = [0.0, 4.0, 30.0, 120.0, 2000.0][random.below(5) as usize];
        search.side = random.below(3) as u8;
        search.marks = if random.below(2) == 0 { u32::MAX } else { random.below(32) };
        search
    }

    /// The index and the gap of each body that a search may find, at any distance.
    fn wanted(&self, search: &RivalSearch) -> Vec<(u32, f32)> {
        let gap =
            |body: &Body| body.position.distance(search.centre) - RADII[usize::from(body.gait)];
        (self.bodies.iter().zip(0..))
            .filter(|&(body, index)| {
                body.side != search.side && accepts(search.marks, index, body.gait)
            })
            .map(|(body, index)| (index, gap(body)))
            .collect()
    }

    /// Runs a search in each space. Checks that all agree, and that each rival is described rightly and listed once.
    fn find(&self, centre: Vec2, mut search: impl FnMut(&Space, &mut Vec<Rival>)) -> Vec<Rival> {
        let (mut found, mut other) = (Vec::new(), Vec::new());
        search(&self.spaces[0], &mut found);
        for space in &self.spaces {
            search(space, &mut other);
            assert_eq!(other, found, "{}", space.simd().name());
        }
        for rival in &found {
            let body = self.bodies[rival.index as usize];
            let radius = RADII[usize::from(body.gait)];
            assert_eq!(
                (rival.position, rival.gait, rival.radius),
                (body.position, body.gait, radius)
            );
            assert!((rival.gap - (body.position.distance(centre) - radius)).abs() < ROUNDING);
        }
        assert_eq!(indices(&found).len(), found.len());
        found
    }
}

fn point(random: &mut Random, extent: Vec2) -> Vec2 {
    vec2(random.between(-0.1, 1.1), random.between(-0.1, 1.1)) * extent
}

fn accepts(marks: u32, index: u32, gait: u16) -> bool {
    marks >> gait & 1 == 1 && !index.is_multiple_of(5)
}

fn indices(rivals: &[Rival]) -> BTreeSet<u32> {
    rivals.iter().map(|rival| rival.index).collect()
}

fn within(wanted: &[(u32, f32)], reach: f32) -> BTreeSet<u32> {
    wanted.iter().filter(|(_, gap)| *gap <= reach).map(|&(index, _)| index).collect()
}

fn seeded(seed: u64) -> Random {
    Random::new(seed, 0, 0, Purpose::new("test"))
}

#[test]
fn the_nearest_rivals_are_all_those_within_the_limit_of_the_nearest() {
    let (random, mut total) = (&mut seeded(1), 0);
    for _ in 0..60 {
        let scene = Scene::random(random);
        for (factor, slack) in [(1.0, 0.0), (1.0, 2.0), (1.5, 9.0), (1.0, 1e4)].repeat(8) {
            let mut search = scene.random_search(random);
            let (wanted, marks) = (scene.wanted(&search), search.marks);
            let limit = |gap: f32| gap + (factor - 1.0) * throng_math::max(gap, 0.0) + slack;
            let accept = |rival: &Rival| accepts(marks, rival.index, rival.gait);
            let found = indices(&scene.find(search.centre, |space, found| {
                space.nearest_rivals(&mut search, limit, accept, found);
            }));
            let nearest = wanted.iter().map(|&(_, gap)| gap).fold(1e9, min);
            let reach = min(search.gap, limit(nearest));
            assert!(found.is_superset(&within(&wanted, reach - ROUNDING)), "{search:?}");
            assert!(found.is_subset(&within(&wanted, reach + ROUNDING)), "{search:?}");
            assert!(!found.is_empty() || nearest > search.gap - ROUNDING, "{search:?}");
            total += found.len();
        }
    }
    assert!(total > 10_000, "{total}");
}

#[test]
fn the_quick_test_for_rivals_misses_none_and_rules_out_many_empty_places() {
    let (random, mut counts) = (&mut seeded(5), [0; 2]);
    for _ in 0..60 {
        let scene = Scene::random(random);
        for _ in 0..40 {
            let RivalSearch { centre, gap, side, .. } = scene.random_search(random);
            let is_there = scene.bodies.iter().any(|body| {
                body.side != side
                    && body.position.distance(centre) - RADII[usize::from(body.gait)] <= gap
            });
            let may_be = scene.spaces[0].may_have_rival_near(centre, gap, side);
            assert!(may_be || !is_there, "{centre}, {gap}, {side}");
            counts[usize::from(may_be)] += usize::from(!is_there);
        }
    }
    assert!(2 * counts[0] > counts[1], "{counts:?}");
}

#[test]
fn a_sample_has_only_wanted_rivals_and_all_of_them_if_it_is_large_enough() {
    let (random, mut total) = (&mut seeded(2), 0);
    for _ in 0..60 {
        let scene = Scene::random(random);
        for (turn, count) in [1, 48, 1 << 30].repeat(8).into_iter().enumerate() {
            let mut search = scene.random_search(random);
            let (wanted, marks) = (scene.wanted(&search), search.marks);
            let accept = |rival: &Rival| accepts(marks, rival.index, rival.gait);
            let found = indices(&scene.find(search.centre, |space, found| {
                space.sample_rivals(&mut search, (count, turn), accept, found);
            }));
            let certain = within(&wanted, search.gap - ROUNDING);
            assert!(found.is_subset(&within(&wanted, search.gap + ROUNDING)), "{search:?}");
            assert!(certain.is_empty() || !found.is_empty(), "{search:?}");
            assert!(count < 1 << 30 || found.is_superset(&certain), "{search:?}");
            total += found.len();
        }
    }
    assert!(total > 10_000, "{total}");
}

#[test]
fn a_sample_of_an_army_is_small_keeps_a_lone_rival_and_differs_by_turn() {
    let mut bodies = vec![Body::new(vec2(190.0, 190.0), 0, 1)];
    bodies.extend((0..2500).map(|at| Body::new(vec2((at % 50) as f32, (at / 50) as f32), 0, 1)));
    let scene = Scene::new(vec2(200.0, 200.0), bodies, Vec2::ZERO);
    let mut search = RivalSearch::default();
    (search.centre, search.gap, search.marks) = (vec2(100.0, 100.0), 200.0, u32::MAX);
    let samples = [0, 5].map(|turn| {
        indices(&scene.find(search.centre, |space, found| {
            space.sample_rivals(&mut search, (48, turn), |_| true, found);
        }))
    });
    for sample in &samples {
        assert!(sample.contains(&0) && (24..=96).contains(&sample.len()), "{sample:?}");
    }
    assert_ne!(samples[0], samples[1]);
}

#[test]
fn a_shortlist_picks_the_first_rival_with_the_least_gap_and_penalty() {
    let (random, mut shortlist, mut picks) = (&mut seeded(3), Shortlist::default(), 0);
    // On a small lattice, so that there are ties.
    let place = |random: &mut Random| vec2(random.below(12) as f32, random.below(12) as f32);
    for count in (0..40).chain([200, 3]) {
        let bodies =
            (0..count).map(|_| Body::new(place(random), random.below(2) as u16, 1)).collect();
        let scene = Scene::new(vec2(12.0, 12.0), bodies, Vec2::ZERO);
        let mut search = RivalSearch::default();
        (search.gap, search.marks) = (99.0, u32::MAX);
        let rivals = scene.find(search.centre, |space, found| {
            space.nearest_rivals(&mut search, |_| 99.0, |_| true, found);
        });
        assert_eq!(rivals.len(), count);
        shortlist.fill(&rivals);
        let mut penalties = vec![0.0; count];
        for _ in 0..50 {
            let (point, near, far) =
                (place(random), random.between(-3.0, 4.0), random.between(0.0, 12.0));
            let score = |(at, rival): (usize, &Rival)| {
                let gap = rival.position.distance(point) - rival.radius;
                let score = gap + (penalties[at] + if gap < near { 5.0 } else { 0.0 });
                (gap <= far && score < f32::INFINITY).then_some((at, score))
            };
            let best =
                rivals.iter().enumerate().filter_map(score).min_by(|a, b| a.1.total_cmp(&b.1));
            for simd in scene.spaces.iter().map(Space::simd) {
                let found = shortlist.best(simd, point, [near, far], 5.0);
                assert_eq!(found, best.map(|(at, _)| at), "{}", simd.name());
            }
            if let Some((at, _)) = best {
                penalties[at] = [0.0, 2.5, f32::INFINITY][random.below(3) as usize];
                *shortlist.penalty(at) = penalties[at];
                picks += 1;
            }
        }
    }
    assert!(picks > 500, "{picks}");
}
