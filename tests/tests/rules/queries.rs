//! Queries against brute force, which treats a unit as a stack of balls.

use throng_battle::{Battle, Identity, Sector};
use throng_ecs::Entity;
use throng_math::{Purpose, Random, Vec3, atan2, vec2, vec3};
use throng_tests::run;

use crate::field::{army, start};

/// Brute force is not exact, so it does not judge what is within this of the edge.
const DOUBT: f32 = 0.02;

struct Body {
    id: Entity,
    foot: Vec3,
    radius: f32,
}

impl Body {
    /// The least of some measure of distance from its balls, less their radius.
    fn gap(&self, distance: impl Fn(Vec3) -> f32) -> f32 {
        let steps = (self.radius * 100.0) as u32;
        let ball = |step: u32| {
            self.foot + Vec3::Z * (self.radius * (1.0 + 2.5 * step as f32 / steps as f32))
        };
        (0..=steps).map(|step| distance(ball(step))).min_by(f32::total_cmp).unwrap() - self.radius
    }
}

fn scene(map: &str) -> (Battle, Vec<Body>, Random) {
    let types = "[units.mite]\nradius = 0.2\n[units.ogre]\nradius = 1.5\n[units.titan]\nradius = 8\n[units.crow]\naltitude = 6\n";
    let armies = [("titan", 2), ("ogre", 20), ("porter", 300), ("mite", 300), ("crow", 100)];
    let armies =
        armies.map(|(unit, count)| army(unit, 0, count, [0.0, 0.0, 80.0, 80.0], "[30, 50]"));
    let mut battle = start(&format!("[map]\nsize = [80, 80]\n{map}\n{types}{}", armies.concat()));
    run(&mut battle, 40);
    let mut bodies = Vec::new();
    battle.for_each_unit(|it| {
        bodies.push(Body { id: it.id, foot: it.position.extend(it.z), radius: it.radius })
    });
    (battle, bodies, Random::new(1, 0, 0, Purpose::new("queries")))
}

fn point(random: &mut Random) -> Vec3 {
    vec3(random.between(-5.0, 85.0), random.between(-5.0, 85.0), random.between(0.0, 9.0))
}

/// `beyond` is negative for a unit that must be found. Returns how many were.
#[track_caller]
fn check(found: &[Identity], bodies: &[Body], beyond: impl Fn(&Body) -> f32) -> usize {
    for body in bodies {
        let (times, beyond) =
            (found.iter().filter(|unit| unit.entity == body.id).count(), beyond(body));
        assert!(
            times <= 1 && (beyond.abs() < DOUBT || (times == 1) == (beyond < 0.0)),
            "{times} at {beyond}"
        );
    }
    found.len()
}

fn greatest(values: [f32; 3]) -> f32 {
    values.into_iter().max_by(f32::total_cmp).unwrap()
}

#[test]
fn spheres_boxes_sectors_and_the_nearest_agree_with_brute_force() {
    let ((mut battle, bodies, mut random), mut totals) = (scene("hills = { height = 3 }"), [0; 3]);
    let field = battle.battlefield();
    for _ in 0..250 {
        let (centre, radius) = (point(&mut random), random.between(0.0, 14.0));
        totals[0] += check(&field.sphere(centre, radius), &bodies, |it| {
            it.gap(|ball| ball.distance(centre)) - radius
        });

        let high = centre + vec3(radius, random.between(0.0, 20.0), random.between(0.0, 3.0));
        totals[1] += check(&field.cuboid(centre, high), &bodies, |it| {
            it.gap(|ball| ball.distance(ball.clamp(centre, high)))
        });

        let mut sector =
            Sector::new(centre, random.direction() * 3.0, radius, random.between(0.0, 360.0));
        sector.height = random.between(0.0, 9.0);
        let edge = |it: &Body| (it.foot - centre).truncate().length() - it.radius;
        totals[2] += check(&field.sector(sector), &bodies, |it| {
            let offset = (it.foot - centre).truncate();
            let angle =
                atan2(sector.facing.perp_dot(offset), sector.facing.dot(offset)).abs().to_degrees();
            greatest([
                edge(it) - radius,
                0.1 * (angle - 0.5 * sector.angle),
                (it.foot.z - centre.z).abs() - sector.height,
            ])
        });

        let (count, is_even) =
            (random.below(30) as usize, |id: Entity| id.index().is_multiple_of(2));
        let mut sorted: Vec<_> = bodies.iter().filter(|it| is_even(it.id)).collect();
        sorted.sort_by(|a, b| edge(a).total_cmp(&edge(b)));
        let nearest = field.nearest(centre.truncate(), count, |unit| is_even(unit.entity));
        assert!(nearest.iter().map(|unit| unit.entity).eq(sorted[..count].iter().map(|it| it.id)));
    }
    assert!(totals.iter().all(|&total| total > 200), "{totals:?}");
}

#[test]
fn rays_and_sweeps_agree_with_brute_force() {
    for map in [
        "",
        "wall_height = 3\nboulders.cover = 0.05",
        "max_slope = 90\nhills = { height = 7, size = 6 }\nwall_height = 3\nrooms = { size = 40, door = 30 }",
    ] {
        let ((mut battle, bodies, mut random), mut totals) = (scene(map), [0; 2]);
        let solid: Vec<bool> = (0..6400)
            .map(|at| battle.is_solid(vec2((at % 80) as f32 + 0.5, (at / 80) as f32 + 0.5)))
            .collect();
        let field = battle.battlefield();
        let depth = |at: Vec3| {
            let is_on_map = (0.0..80.0).contains(&at.x) && (0.0..80.0).contains(&at.y);
            let top = || if solid[at.y as usize * 80 + at.x as usize] { 3.0 } else { 0.0 };
            if is_on_map { field.height_at(at.truncate()) + top() - at.z } else { -1.0 }
        };
        for round in 0..60 {
            let (from, to) = (point(&mut random), point(&mut random) - Vec3::Z * 2.0);
            let radius = if round % 2 == 0 { 0.0 } else { random.between(0.0, 2.0) };
            let contacts = field.sweep(from, to, radius, |_| true);
            assert!(contacts.is_sorted_by_key(|it| it.distance));
            assert!(radius > 0.0 || field.ray(from, to, |_| true) == contacts.first().copied());

            let blocked = contacts.last().filter(|it| it.unit.is_none());
            let end = blocked.map_or(to, |it| it.point);
            assert!(
                end == from
                    || (0..2000).all(|step| depth(from.lerp(end, step as f32 / 2001.0)) < DOUBT)
            );
            assert!(blocked.is_none() || depth(end.move_towards(to, 1e-3)) > -DOUBT);

            let along = |ball: Vec3| {
                ((ball - from).dot(end - from) / (1e-9 + from.distance_squared(end)))
                    .clamp(0.0, 1.0)
            };
            let units: Vec<_> = contacts.iter().filter_map(|it| it.unit).collect();
            totals[0] += check(&units, &bodies, |it| {
                it.gap(|ball| ball.distance(from.lerp(end, along(ball)))) - radius
            });
            totals[1] += usize::from(blocked.is_some());
            for contact in contacts.iter().filter(|it| it.distance > 0.0) {
                let body =
                    bodies.iter().find(|it| contact.unit.is_some_and(|unit| unit.entity == it.id));
                assert!(body.is_none_or(|it| {
                    (it.gap(|ball| ball.distance(contact.point)) - radius).abs() < DOUBT
                }));
            }
        }
        assert!(totals[0] > 20 && totals[1] > 3, "{totals:?}");
    }
}
