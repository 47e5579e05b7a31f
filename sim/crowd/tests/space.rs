//! Searches among many sizes against brute force.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_crowd::{Body, Gait, Simd, Space};
use throng_math::{Purpose, Random, Vec2, vec2};

const EXTENT: Vec2 = vec2(80.0, 50.0);
const RADII: [f32; 7] = [0.4, 8.0, 0.2, 0.3, 1.5, 0.4, 3.0];
/// Distances that differ by less than this may fall either way.
const ROUNDING: f32 = 1e-3;

fn space() -> Space {
    let mut gaits = RADII.map(|radius| Gait::new(radius, 0.2));
    (gaits[5].flies, gaits[6].speed) = (true, 0.0);
    Space::new(EXTENT, &gaits, Simd::detect())
}

/// On and off the map, and often on the border of a cell or on top of another.
fn point(random: &mut Random) -> Vec2 {
    let point = vec2(random.between(-15.0, 95.0), random.between(-15.0, 65.0));
    if random.below(3) == 0 { (point / 4.0).round() * 4.0 } else { point }
}

fn scatter(random: &mut Random, count: usize) -> Vec<Body> {
    let gaits = 1 + random.below(7);
    let body = |_| {
        let position = point(random);
        Body::new(position, random.below(gaits) as u16, (position.x / 13.0) as u8 % 3)
    };
    (0..count).map(body).collect()
}

/// Checks that a search visits once each body whose edge is within `gap` of a shape, and no other.
fn check(
    bodies: &[Body],
    gap: f32,
    distance: impl Fn(Vec2) -> f32,
    search: impl FnOnce(&mut dyn FnMut(usize)),
) {
    let mut visits = vec![0; bodies.len()];
    search(&mut |index| visits[index] += 1);
    for (body, visits) in bodies.iter().zip(visits) {
        let excess = distance(body.position) - RADII[usize::from(body.gait)] - gap;
        let is_right =
            visits == u32::from(excess <= 0.0) || (visits < 2 && excess.abs() < ROUNDING);
        assert!(is_right, "{body:?}, {excess} too far, had {visits} visits");
    }
}

fn distance_to_line(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    if (point - from).dot(to - from) <= 0.0 {
        point.distance(from)
    } else if (point - to).dot(from - to) <= 0.0 {
        point.distance(to)
    } else {
        (point - from).perp_dot(to - from).abs() / from.distance(to)
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        cases: 60,
        ..ProptestConfig::default()
    })]

    #[test]
    fn searches_agree_with_brute_force(
        seed: u64,
        counts in prop::array::uniform2(prop_oneof![0..40_usize, 0..5000_usize]),
    ) {
        let (mut space, random) = (space(), &mut Random::new(seed, 0, 0, Purpose::new("test")));
        // The second build must keep nothing of the first.
        for count in counts {
            let bodies = scatter(random, count);
            space.set_offset(vec2(random.below(4) as f32, random.below(4) as f32) / 3.0);
            space.build(&bodies);
            for side in (0..3).cycle().take(15) {
                let (a, b, radius) = (point(random), point(random), random.below(4) as f32 * 3.3);
                check(&bodies, radius, |at| at.distance(a), |visit| space.touching(a, radius, visit));
                let (low, high) = (a.min(b), a.max(b));
                let to_box = |at: Vec2| (low - at).max(at - high).max(Vec2::ZERO).length();
                check(&bodies, 0.0, to_box, |visit| space.in_box(low, high, visit));
                for end in [b, a, vec2(a.x, b.y), vec2(b.x, a.y), a + random.in_disc(3.0)] {
                    let to_line = |at| distance_to_line(at, a, end);
                    check(&bodies, radius, to_line, |visit| space.along(a, end, radius, visit));

                    let (mut all, mut rivals) = (Vec::new(), Vec::new());
                    space.along(a, end, radius, |at| all.push(at));
                    space.rivals_along(a, end, radius, Some(side), |at| rivals.push(at));
                    all.retain(|&at| bodies[at].side != side);
                    prop_assert!(all.is_empty() || space.may_have_rival_along(a, end, radius, Some(side)));
                    prop_assert_eq!(rivals, all);
                }

                let gap = |at: usize| bodies[at].position.distance(a) - RADII[usize::from(bodies[at].gait)];
                let accept = |at: usize| !at.is_multiple_of(5);
                let mut sorted: Vec<usize> = (0..count).filter(|&at| accept(at)).collect();
                sorted.sort_by(|&one, &other| gap(one).total_cmp(&gap(other)));
                let wanted = random.below(50) as usize;
                prop_assert_eq!(&space.nearest(a, wanted, accept), &sorted[..wanted.min(sorted.len())]);

                sorted.retain(|&at| bodies[at].side != side && gap(at) <= radius);
                let rival = space.nearest_rival(a, radius, side, u32::MAX, |at, _| accept(at));
                prop_assert!(rival.is_none_or(|at| sorted.contains(&at)));
                prop_assert_eq!(rival.map(gap), sorted.first().copied().map(gap));
            }
        }
    }
}

#[test]
fn a_search_for_a_rival_gives_up_when_its_patience_runs_out() {
    let mut space = space();
    space.build(&[Body::new(vec2(9.0, 9.0), 0, 1); 100]);
    let mut asked = 0;
    let refuse = |_, _| {
        asked += 1;
        false
    };
    assert_eq!((space.nearest_rival(Vec2::ZERO, 50.0, 0, 7, refuse), asked), (None, 7));
}

#[test]
fn the_sort_key_is_that_of_the_fullest_tier() {
    let (mut space, body) = (space(), |gait| Body::new(Vec2::ZERO, gait, 0));
    let tells_apart =
        |space: &Space| space.sort_key()(Vec2::ONE) != space.sort_key()(Vec2::splat(3.0));
    assert!(!tells_apart(&space));
    space.build(&[0, 0, 1].map(body));
    assert!(tells_apart(&space));
    space.build(&[0, 1, 1].map(body));
    assert!(!tells_apart(&space));
}

#[test]
fn what_is_not_finite_is_never_found_and_finds_nothing() {
    let mut space = space();
    let places = [Vec2::NAN, Vec2::INFINITY, Vec2::ONE, Vec2::NEG_INFINITY];
    space.build(&places.map(|position| Body::new(position, 0, 0)));
    assert_eq!(space.nearest(Vec2::ZERO, 9, |_| true), [2]);
    assert_eq!(space.nearest(Vec2::NAN, 9, |_| true), []);
    assert_eq!(space.nearest_rival(Vec2::NAN, 9.0, 1, 9, |_, _| true), None);
    space.along(Vec2::NAN, Vec2::ONE, 1.0, |index| panic!("found {index}"));
}

/// Checks `nearest_rival` from each centre against brute force, with one answer on every
/// instruction set. Returns how many of the searches found a rival.
fn check_rivals(extent: Vec2, bodies: &[Body], centres: &[Vec2], sights: &[f32]) -> usize {
    let spaces = Simd::available().into_iter().map(|simd| {
        let mut space = Space::new(extent, &RADII.map(|radius| Gait::new(radius, 0.2)), simd);
        space.set_offset(vec2(0.3, 0.8) * (bodies.len() % 2) as f32);
        space.build(bodies);
        (simd.name(), space)
    });
    let (spaces, mut found) = (spaces.collect::<Vec<_>>(), 0);
    for (number, &centre) in centres.iter().enumerate() {
        let side = bodies[number % bodies.len()].side;
        let gap =
            |at: usize| bodies[at].position.distance(centre) - RADII[usize::from(bodies[at].gait)];
        // A refusal of the nearest takes another path.
        for (&sight, refused) in sights.iter().flat_map(|sight| [(sight, 0), (sight, 2)]) {
            let accept = |at: usize| at % 3 >= refused;
            let is_fit = |&at: &usize| bodies[at].side != side && accept(at) && gap(at) <= sight;
            let least = (0..bodies.len()).filter(is_fit).map(gap).min_by(f32::total_cmp);
            let search = |space: &Space| {
                space.nearest_rival(centre, sight, side, u32::MAX, |at, _| accept(at))
            };
            let (rival, case) = (search(&spaces[0].1), (centre, sight, side, refused));
            assert!(rival.iter().all(is_fit), "{case:?}");
            assert_eq!(rival.map(gap), least, "{case:?}");
            for (name, space) in &spaces {
                assert_eq!(search(space), rival, "{name}: {case:?}");
            }
            found += usize::from(rival.is_some());
        }
    }
    found
}

#[test]
fn ties_between_rivals_on_a_lattice_fall_the_same_way_on_every_instruction_set() {
    let random = &mut Random::new(1, 0, 0, Purpose::new("test"));
    for (across, spacing) in [(1, 1.0), (3, 0.25), (9, 1.0), (40, 0.5), (40, 2.0)] {
        let place = |at: u32| vec2((at % across) as f32, (at / across) as f32) * spacing;
        // Each place has two bodies.
        let body = |at| Body::new(place(at / 2), 0, random.below(2) as u8);
        let bodies: Vec<Body> = (0..40 * across).map(body).collect();
        let centre =
            |at: u32| place(random.below(20 * across)) + place(at % 2 * (across + 1)) / 2.0;
        let centres: Vec<Vec2> = (0..100).map(centre).collect();
        assert!(check_rivals(EXTENT, &bodies, &centres, &[0.0, 0.6, 1.6, 30.0]) > 300);
    }
}

#[test]
fn the_nearest_rival_is_found_from_afar_among_many_sides_on_wide_and_sparse_maps() {
    let random = &mut Random::new(2, 0, 0, Purpose::new("test"));
    for extent in [EXTENT, vec2(4000.0, 30.0), vec2(30.0, 4000.0), vec2(16_000.0, 9000.0)] {
        for (count, sides, gaits) in [(9, 2, 1), (60, 256, 7), (1500, 2, 1), (1500, 256, 3)] {
            let point = |random: &mut Random| {
                vec2(random.between(-0.05, 1.05), random.between(-0.05, 1.05)) * extent
            };
            // In clumps of one side, which a search steps over.
            let clump = |random: &mut Random| (point(random), random.below(sides) as u8);
            let clumps: Vec<_> = (0..count / 20 + 9).map(|_| clump(random)).collect();
            let body = |&(middle, side): &(Vec2, u8)| {
                let position = middle + random.direction() * random.between(0.0, 4.0);
                Body::new(position, random.below(gaits) as u16, side)
            };
            let bodies: Vec<Body> = clumps.iter().cycle().take(count).map(body).collect();
            let mut centres: Vec<Vec2> = bodies.iter().take(20).map(|it| it.position).collect();
            centres.extend((0..20).map(|_| point(random)));
            let found = check_rivals(extent, &bodies, &centres, &[3.0, 40.0, 700.0, 1e5]);
            assert!(found >= centres.len(), "{extent}, {count}: {found}");
        }
    }
}
