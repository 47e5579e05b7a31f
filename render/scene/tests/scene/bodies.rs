//! Structures and loose bodies, against what physics says of them.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use glam::{Vec2, Vec3, vec3};
use throng_battle::Team;
use throng_ecs::Entity;
use throng_physics::destruction::{BreakEvents, PieceState, read_leaves};
use throng_physics::{Body, BodySetup, Motion, Pose, Quat, Shape, add_setup};
use throng_render::rigid::{Corner, Finish};
use throng_render::{Frame, Up};
use throng_scene::state_colour;

use crate::harness::{Harness, RATE};

/// A pier that stands, and a lintel that falls and breaks.
const RUIN: &str = "[structures.ruin]
    colour = [90, 60, 30]
    thresholds = [500]
    anchors = [{ size = [3, 3, 0.2] }]
    solids = [
        { size = [2, 2, 3], centre = [0, 0, 1.5], cuts = [{ voronoi = 4 }] },
        { size = [4, 2, 1], centre = [8, 0, 4], cuts = [{ voronoi = 3 }, { voronoi = 2 }] },
    ]
    [[placements]]
    structure = 'ruin'
    at = [50, 10]
    facing = 30";

/// Its corners in the world, and the first as it is in the mesh.
type Triangle = ([Vec3; 3], Corner);

/// By owner and by piece.
fn drawn(frame: &Frame) -> BTreeMap<(Entity, u32), Vec<Triangle>> {
    let mut all = BTreeMap::new();
    for batch in frame.rigids() {
        let mesh = batch.mesh();
        for (owner, piece, slot) in batch.shown() {
            let place = |it: Corner| slot.transform(1.0).transform_point3(it.position - it.pivot);
            let triangles =
                mesh.triangles().iter().map(|it| it.map(|at| mesh.corners()[at as usize]));
            let own = triangles.filter(|it| it[0].piece == piece).map(|it| (it.map(place), it[0]));
            all.insert((owner, piece), own.collect());
        }
    }
    all
}

/// The volume and the centroid of what a surface encloses. It is negative if that is inside out.
fn measure(triangles: &[Triangle]) -> (f32, Vec3) {
    let (apex, mut volume, mut moment) = (triangles[0].0[0], 0.0, Vec3::ZERO);
    for (corners, _) in triangles {
        let [a, b, c] = corners.map(|it| it - apex);
        let own = a.dot(b.cross(c)) / 6.0;
        (volume, moment) = (volume + own, moment + own * (a + b + c) / 4.0);
    }
    (volume, apex + moment / volume)
}

#[test]
fn each_leaf_is_drawn_where_it_is_with_its_volume_and_its_state() {
    let (mut harness, mut states) = (Harness::duel("", 4.0, RUIN).0, Vec::new());
    for _ in 0..3 * RATE {
        harness.step();
        let mut seen = drawn(&harness.frame);
        let marks = harness.frame.rigids()[0].shown().map(|(_, piece, slot)| (piece, slot.mark()));
        let marks: BTreeMap<_, _> = marks.collect();
        read_leaves(harness.battle.runner().world(), |leaf| {
            let (volume, centroid) =
                measure(&seen.remove(&(leaf.instance(), leaf.number())).unwrap());
            assert!((volume / leaf.piece().volume() - 1.0).abs() < 0.01, "{leaf:?}: {volume}");
            assert!(centroid.distance(leaf.position()) < 0.01, "{leaf:?}: {centroid}");
            assert_eq!(marks[&leaf.number()], state_colour(leaf.state()));
            states.push(leaf.state());
        });
        assert!(seen.is_empty(), "{:?} are no leaves", seen.keys());
    }
    assert!(states.contains(&PieceState::Static) && states.contains(&PieceState::Dynamic));
}

#[test]
fn the_outside_has_the_structures_colour_and_a_break_is_lighter_and_rough() {
    let (harness, mut outside) = (Harness::duel("", 4.0, RUIN).0, 0.0);
    for ([a, b, c], corner) in drawn(&harness.frame).into_values().flatten() {
        if corner.colour == [90, 60, 30] {
            outside += 0.5 * (b - a).cross(c - a).length();
        } else {
            assert!(corner.colour[0] > 90 && corner.finish == Finish::Rough as u8);
        }
    }
    assert!((outside - (32.0 + 28.0)).abs() < 0.1, "{outside} m²");
}

#[test]
fn ground_that_a_structure_closes_has_no_wall_and_a_break_raises_dust() {
    let (mut harness, mut puffs) = (Harness::duel("", 4.0, RUIN).0, 0);
    let foot = Vec2::new(50.0, 10.0);
    assert!(harness.battle.is_solid(foot));
    let paint = harness.scene.backdrop().ground.as_ref().unwrap().paint();
    assert!(paint.pixels().iter().all(|it| it[3] == 0), "the grass is covered");
    let props =
        harness.scene.backdrop().props.plain(Up::Z).map(|it| Vec3::from(it.current.position));
    assert_eq!(props.filter(|it| it.truncate().distance(foot) < 10.0).count(), 0);
    for _ in 0..2 * RATE {
        harness.step();
        let breaks = harness.battle.runner().world().resource::<BreakEvents>();
        let dust = harness.scene.effects().take();
        assert_eq!(dust.is_empty(), breaks.all().is_empty());
        assert!(dust.iter().all(|puff| breaks.all().iter().any(|it| it.position == puff.position)));
        puffs += dust.len();
    }
    assert!(puffs > 0);
}

#[test]
fn a_body_of_any_shape_is_drawn_right_side_out_even_if_it_is_mirrored() {
    let mut harness = Harness::duel("", 4.0, "[physics]").0;
    assert!(drawn(&harness.frame).is_empty(), "the floor is drawn");
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let sides = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    // A surface with two sides encloses nothing.
    let shapes = [
        (Shape::sphere(1.0), 4.0 / 3.0 * PI, Vec3::ZERO),
        (Shape::capsule(1.0, 2.0), 16.0 / 3.0 * PI, Vec3::ZERO),
        (Shape::cuboid(vec3(1.0, 2.0, 3.0)).at(Pose::at(Vec3::X)), 48.0, Vec3::X),
        (Shape::hull(corners), 1.0 / 6.0, Vec3::splat(0.25)),
        (Shape::mesh(corners, sides), 0.0, Vec3::ZERO),
        (Shape::height_field(3, Vec2::ONE, [0.0, 1.0, 0.0, 2.0, 0.0, 1.0]), 0.0, Vec3::ZERO),
    ];
    let world = harness.battle.runner_mut().world_mut();
    let setup = add_setup(world, &BodySetup::new(shapes.clone().map(|it| it.0))).unwrap();
    let pose = Pose::new(vec3(40.0, 20.0, 9.0), Quat::from_rotation_x(0.7));
    let bodies = [vec3(1.0, 2.0, 0.5), vec3(2.0, 0.5, 1.0), vec3(-2.0, 0.5, 1.0)].map(|scale| {
        let mut body = Body::new(setup, Motion::KINEMATIC);
        body.scale = scale;
        (world.spawn(body.at(pose)), scale)
    });
    let frame = harness.scene.update(&harness.battle);
    assert_eq!(frame.rigids().len(), 2, "only a mirror image needs a mesh of its own");
    let seen = drawn(&frame);
    for (body, scale) in bodies {
        for (number, &(_, volume, centroid)) in (0..).zip(&shapes) {
            let (triangles, place) = (&seen[&(body, number)], pose.transform(scale * centroid));
            let (inside, middle) = measure(triangles);
            // Facets cut a little off what is round.
            assert!((inside - volume).abs() <= 0.08 * volume + 1e-3, "shape {number}: {inside}");
            let is_right =
                if volume > 0.0 { middle.distance(place) < 0.02 } else { triangles.len() == 8 };
            assert!(is_right, "shape {number} is at {middle}, and not {place}");
        }
    }
}

#[test]
fn fog_hides_a_loose_body_but_not_a_structure() {
    let more = format!("{RUIN}\n[fog]\n[[bodies]]\nradius = 1\nat = [78, 2]\ncolour = [1, 2, 3]");
    let mut harness = Harness::duel("", 4.0, &more).0;
    let colours = [None, Some(Team(0))].map(|viewer| {
        harness.scene.set_viewer(viewer);
        harness.step();
        let corners: Vec<_> = drawn(&harness.frame).into_values().flatten().collect();
        [[90, 60, 30], [1, 2, 3]].map(|colour| corners.iter().any(|it| it.1.colour == colour))
    });
    assert_eq!(colours, [[true, true], [true, false]]);
}
