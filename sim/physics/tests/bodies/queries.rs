//! Traces, sweeps and overlaps, against closed forms tried on everything.

use throng_math::{max, min};

use crate::harness::*;

#[derive(Clone, Copy)]
struct Solid {
    entity: Entity,
    volume: Volume,
    pose: Pose,
    response: Response,
}

impl Solid {
    /// From a point to the surface; negative inside.
    fn distance(&self, point: Vec3) -> f32 {
        let local = self.pose.rotation.inverse() * (point - self.pose.position);
        match self.volume {
            Volume::Sphere(radius) => local.length() - radius,
            Volume::Cuboid(half) => {
                let out = local.abs() - half;
                out.max(Vec3::ZERO).length() + min(out.max_element(), 0.0)
            }
            Volume::Capsule { radius, half_height } => {
                local.distance(Vec3::Z * local.z.clamp(-half_height, half_height)) - radius
            }
            _ => unreachable!(),
        }
    }

    /// How far a ball goes before it touches; and whether it is too near a graze to be sure.
    /// Distance is convex along a line, so its least value and its first zero can be searched for.
    fn cast(&self, radius: f32, from: Vec3, to: Vec3) -> (Option<f32>, bool) {
        let gap = |share: f32| self.distance(from.lerp(to, share)) - radius;
        let [mut low, mut high] = [0.0, 1.0];
        for _ in 0..40 {
            let third = (high - low) / 3.0;
            if gap(low + third) < gap(high - third) { high -= third } else { low += third }
        }
        let least = gap(high);
        low = 0.0;
        for _ in 0..30 {
            let middle = (low + high) / 2.0;
            if gap(middle) > 0.0 { low = middle } else { high = middle }
        }
        (
            (least < 0.0).then(|| high * from.distance(to)),
            least.abs() < 0.01 || gap(0.0).abs() < 0.01,
        )
    }
}

/// Bodies and things, some of which have moved or gone since the first query.
fn field(random: &mut Random) -> (Harness, Vec<Thing>, Vec<Solid>) {
    let (mut harness, mut things, mut solids) = (Harness::new(), Vec::new(), Vec::new());
    for number in 0..160 {
        let size = point(random, 1.0).abs() + 0.3;
        let (radius, half_height) = (size.x, size.y);
        let corner = |at: u32| {
            size * (vec3((at & 1) as f32, (at >> 1 & 1) as f32, (at >> 2) as f32) * 2.0 - 1.0)
        };
        let (volume, shape) = match number % 4 {
            0 => (Volume::Sphere(radius), Shape::sphere(radius)),
            1 => (Volume::Cuboid(size), Shape::cuboid(size)),
            2 => (Volume::Cuboid(size), Shape::hull(Vec::from_iter((0..8).map(corner)))),
            _ => (Volume::Capsule { radius, half_height }, Shape::capsule(radius, half_height)),
        };
        let response = [Response::Ignore, Response::Overlap, Response::Block][number % 3];
        let pose = Pose::new(point(random, 10.0), turn(random));
        let mut body = harness.body(shape, Motion::STATIC);
        body.collision.responses = Responses::all(response);
        let entity = harness.world_mut().spawn((pose,));
        if number % 5 == 0 {
            things.push(Thing::new(entity, volume, pose, body.collision));
        } else {
            harness.world_mut().insert(entity, body).unwrap();
        }
        solids.push(Solid { entity, volume, pose, response });
        harness.collision();
    }
    for number in (1..160).step_by(5).rev() {
        solids[number].pose = Pose::new(point(random, 10.0), turn(random));
        *harness.edit(solids[number].entity) = solids[number].pose;
        harness.world_mut().despawn(solids.remove(number + 1).entity).unwrap();
        harness.collision();
    }
    (harness, things, solids)
}

#[test]
fn traces_and_sweeps_find_what_brute_force_does() {
    let mut random = random(2);
    let (harness, things, solids) = field(&mut random);
    let (world, mut checked) = (harness.collision(), 0);
    for round in 0..600 {
        let (from, to) = (point(&mut random, 12.0), point(&mut random, 12.0));
        let radius = if round % 2 == 0 { 0.0 } else { 0.1 + random.fraction() };
        let casts: Vec<_> = solids.iter().map(|it| (it, it.cast(radius, from, to))).collect();
        let mut all: Vec<_> = casts.iter().filter_map(|&(it, (at, _))| Some((it, at?))).collect();
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        let has_tie = all.windows(2).any(|pair| pair[1].1 - pair[0].1 < 0.01);
        if has_tie || casts.iter().any(|(_, (_, is_unsure))| *is_unsure) {
            continue;
        }
        let mut seen: Vec<_> =
            all.iter().copied().filter(|it| it.0.response != Response::Ignore).collect();
        let blocker = seen.iter().position(|it| it.0.response == Response::Block);
        seen.truncate(blocker.map_or(usize::MAX, |at| at + 1));

        for (filter, expected, first) in [
            (any(), &seen, blocker.map(|at| seen[at])),
            (Filter::objects([channel(0)]), &all, all.first().copied()),
        ] {
            let (filter, ball, start) =
                (filter.including(&things), Volume::Sphere(radius), Pose::at(from));
            let (one, many) = match round % 2 {
                0 => (world.trace(from, to, &filter), world.trace_all(from, to, &filter)),
                _ => (
                    world.sweep(ball, start, to, &filter),
                    world.sweep_all(ball, start, to, &filter),
                ),
            };
            let many = many.unwrap();
            assert_eq!(one.unwrap().map(|it| it.entity), first.map(|it| it.0.entity));
            let entities = Vec::from_iter(expected.iter().map(|it| it.0.entity));
            assert_eq!(Vec::from_iter(many.iter().map(|it| it.entity)), entities);
            for (hit, (solid, distance)) in many.iter().zip(expected) {
                close(hit.distance, *distance, 0.005);
                if hit.distance > 0.0 {
                    close(solid.distance(hit.point), 0.0, 0.005);
                    close(solid.distance(hit.point + hit.normal), 1.0, 0.005);
                }
                checked += 1;
            }
        }
    }
    assert!(checked > 1000, "only {checked} hits were checked");
}

#[test]
fn overlaps_find_what_brute_force_does() {
    let mut random = random(3);
    let (harness, things, solids) = field(&mut random);
    let (world, mut checked) = (harness.collision(), 0);
    for _ in 0..500 {
        let (centre, radius) = (point(&mut random, 10.0), 0.2 + 3.0 * random.fraction());
        let filter = any().including(&things);
        let found = world.overlap_all(Volume::Sphere(radius), Pose::at(centre), &filter).unwrap();
        assert!(found.is_sorted_by_key(|it| it.entity));
        for solid in &solids {
            let depth = radius - solid.distance(centre);
            let overlap = found.iter().find(|it| it.entity == solid.entity);
            if solid.response == Response::Ignore {
                assert_eq!(overlap, None);
            } else {
                close(overlap.map_or(0.0, |it| it.depth), max(depth, 0.0), 0.005);
                checked += usize::from(overlap.is_some());
            }
        }
    }
    assert!(checked > 500, "only {checked} overlaps were checked");
}

/// Each step also takes the solver's own tree through the same counts.
#[test]
fn overlaps_find_what_brute_force_does_as_bodies_are_removed_down_to_none() {
    let (mut random, mut harness) = (random(4), Harness::weightless());
    let mut balls: Vec<(Entity, Vec3)> = Vec::new();
    let mut times_with_few = [0; 3];
    for _ in 0..300 {
        let count = balls.len() as u32;
        let wanted = match random.below(4) {
            0 => count + random.below(24),
            1 => count.saturating_sub(1),
            _ => random.below(4),
        } as usize;
        while balls.len() > wanted {
            let (entity, _) = balls.swap_remove(random.below(balls.len() as u32) as usize);
            harness.world_mut().despawn(entity).unwrap();
        }
        while balls.len() < wanted {
            let centre = point(&mut random, 10.0);
            balls.push((harness.add(Shape::sphere(1.0), Motion::STATIC, centre), centre));
        }
        times_with_few.get_mut(wanted).into_iter().for_each(|times| *times += 1);
        harness.run(1);

        let world = harness.collision();
        let reopened = CollisionWorld::from_bytes(&world.to_bytes().unwrap()).unwrap();
        let probes = balls.iter().map(|&(_, centre)| (centre, 2.0)).chain([(Vec3::ZERO, 30.0)]);
        for (probe, radius) in probes {
            let gap = |centre: Vec3| centre.distance(probe) - radius - 1.0;
            if balls.iter().any(|&(_, centre)| gap(centre).abs() < 0.01) {
                continue;
            }
            let touching = balls.iter().filter(|&&(_, centre)| gap(centre) < 0.0);
            let mut expected = Vec::from_iter(touching.map(|&(entity, _)| entity));
            expected.sort();
            for world in [&*world, &reopened] {
                let found = world.overlap_all(Volume::Sphere(radius), Pose::at(probe), &any());
                assert_eq!(Vec::from_iter(found.unwrap().iter().map(|it| it.entity)), expected);
            }
        }
    }
    assert!(times_with_few.iter().all(|&times| times > 20), "{times_with_few:?}");
}

#[test]
fn boxes_and_capsules_sweep_and_overlap_every_sort_of_ground() {
    let flat =
        Shape::height_field(3, Vec2::splat(5.0), [0.0; 9]).at(Pose::at(vec3(-5.0, -5.0, 0.0)));
    for ground in [flat, square(5.0), Shape::cuboid(vec3(5.0, 5.0, 1.0)).at(Pose::at(-Vec3::Z))] {
        let mut harness = Harness::new();
        harness.add(ground, Motion::STATIC, Vec3::Z);
        let tilt = Quat::from_rotation_y(std::f32::consts::FRAC_PI_3);
        let capsule = Volume::Capsule { radius: 0.3, half_height: 1.0 };
        for (volume, reach) in [(capsule, 0.8), (Volume::Cuboid(Vec3::ONE), 0.5 + 0.75_f32.sqrt())]
        {
            let at = |height| Pose::new(vec3(2.5, 0.5, 1.0 + height), tilt);
            let world = harness.collision();
            let hit = world.sweep(volume, at(9.0), at(-9.0).position, &any()).unwrap().unwrap();
            close(hit.distance, 9.0 - reach, 0.005);
            close(hit.point.z, 1.0, 0.005);
            near(hit.normal, Vec3::Z, 0.01);
            assert_eq!(world.overlap(volume, at(reach + 0.01), &any()).unwrap(), None);
            close(
                world.overlap(volume, at(reach - 0.1), &any()).unwrap().unwrap().depth,
                0.1,
                0.005,
            );
        }
    }
}
