//! The scene of the physics pin: every sort of shape, motion and joint, and a wall that breaks.

use throng_ecs::{Entity, World};
use throng_math::{Purpose, Random, Vec2, Vec3, vec3};
use throng_physics::destruction::{self, DestructionQueue, Effect, Placement, add_asset};
use throng_physics::fields::{Falloff, Field, Ramp};
use throng_physics::fracture::{Blueprint, Bounds, Cut, Solid};
use throng_physics::{
    Attached, Body, BodyFlags, BodySetup, Joint, JointKind, KinematicTarget, Material, Motion,
    PhysicsSettings, Pose, Quat, Response, Responses, Shape, Velocity, add_setup,
};

/// Even, mirrored, and mirrored and uneven.
const SCALES: [Vec3; 3] = [Vec3::splat(0.9), vec3(1.1, -1.1, 1.1), vec3(-0.8, 1.0, 1.3)];

pub(crate) fn build(world: &mut World) {
    throng_physics::install(world, PhysicsSettings::default()).expect("the world is new");
    destruction::install(world).expect("physics is installed");
    let mut dice = Random::new(1, 0, 0, Purpose::new("yard"));
    lay_ground(world, &mut dice);
    drop_shapes(world, &mut dice);
    add_paddle(world);
    hang_joints(world, &mut dice);
    raise_wall(world);
}

/// A point within `reach` of the origin on each axis.
pub(crate) fn point(dice: &mut Random, reach: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| dice.between(-reach, reach)))
}

pub(crate) fn pose(dice: &mut Random, reach: f32) -> Pose {
    Pose::new(point(dice, reach), Quat::from_scaled_axis(point(dice, 2.0)))
}

fn body(world: &World, shapes: impl IntoIterator<Item = Shape>, motion: Motion) -> Body {
    Body::new(add_setup(world, &BodySetup::new(shapes)).expect("the shapes are sound"), motion)
}

/// A floor; on it a mirrored height field to the west, and a painted bowl to the east.
fn lay_ground(world: &mut World, dice: &mut Random) {
    let floor = body(world, [Shape::cuboid(vec3(60.0, 60.0, 1.0))], Motion::STATIC);
    world.spawn((floor, Pose::at(-Vec3::Z)));
    let heights = [(); 49].map(|()| dice.between(0.0, 0.5));
    let mut hills = body(world, [Shape::height_field(7, Vec2::ONE, heights)], Motion::STATIC);
    hills.scale = vec3(-1.2, 1.0, 1.0);
    world.spawn((hills, Pose::at(vec3(-0.5, -3.0, 0.0))));

    let rim = [[-3.0, -3.0], [3.0, -3.0], [3.0, 3.0], [-3.0, 3.0]].map(|[x, y]| vec3(x, y, 1.0));
    let triangles = [0, 1, 2, 3].map(|it| [it, (it + 1) % 4, 4]);
    let bowl = Shape::mesh([&rim[..], &[Vec3::Z * 0.2]].concat(), triangles)
        .painted([Material::new(0.1, 0.4, 1.0), Material::default()], [0, 1, 1, 0])
        .at(Pose::new(Vec3::ZERO, Quat::from_rotation_z(0.3)));
    let mut bowl = body(world, [bowl], Motion::STATIC);
    bowl.scale = SCALES[1];
    world.spawn((bowl, Pose::at(Vec3::X * 4.5)));

    let mut gate = body(world, [Shape::cuboid(vec3(8.0, 3.0, 0.2))], Motion::STATIC);
    (gate.collision.responses, gate.flags) =
        (Responses::all(Response::Overlap), BodyFlags::TRIGGER);
    world.spawn((gate, Pose::at(Vec3::Z * 2.0)));
}

/// Each solid shape, plain and turned, and all together with a mesh; each of those at each scale.
fn drop_shapes(world: &mut World, dice: &mut Random) {
    let plain = [
        Shape::sphere(0.4),
        Shape::capsule(0.25, 0.4),
        Shape::cuboid(vec3(0.5, 0.3, 0.2)),
        Shape::hull([(); 12].map(|()| point(dice, 0.5))),
    ];
    let turned = plain.clone().map(|it| it.at(pose(dice, 0.4)));
    let fin = Shape::mesh(Vec3::AXES.map(|it| it * 0.5), [[0, 1, 2]]).at(pose(dice, 0.2));
    let together = [&turned[..], &[fin]].concat();
    let setups = plain.into_iter().chain(turned).map(|it| vec![it]).chain([together]);
    for (column, shapes) in setups.enumerate() {
        let mut body = body(world, shapes, Motion::DYNAMIC);
        (body.contact_threshold, body.angular_damping) = (200.0, 1.0);
        for (row, scale) in SCALES.into_iter().enumerate() {
            body.scale = scale;
            let mut start = pose(dice, 0.2);
            start.position += vec3(column as f32 * 1.6 - 6.5, row as f32 * 2.0 - 2.0, 3.5);
            let velocity = Velocity { linear: point(dice, 1.0), angular: point(dice, 3.0) };
            world.spawn(body.moving(start, velocity));
        }
    }
}

/// It is steered by its target, and carries an arm.
fn add_paddle(world: &mut World) {
    let blade = Shape::cuboid(vec3(0.2, 1.5, 0.6));
    let blade = blade.at(Pose::new(Vec3::ZERO, Quat::from_rotation_y(0.2)));
    let paddle = world.spawn(body(world, [blade], Motion::KINEMATIC).at(Pose::IDENTITY));
    world.insert(paddle, KinematicTarget(Pose::IDENTITY)).expect("it is alive");
    let offset = Pose::new(vec3(1.0, 0.0, 0.3), Quat::from_rotation_y(1.4));
    let arm = body(world, [Shape::capsule(0.2, 0.8)], Motion::KINEMATIC);
    let arm = world.spawn(arm.at(offset));
    world.insert(arm, Attached(offset)).expect("it is alive");
    world.set_parent(arm, paddle).expect("both are alive");
}

/// Of each kind, a chain of two links, thrown against its limits. The lower fixed link breaks off.
fn hang_joints(world: &mut World, dice: &mut Random) {
    let link = body(world, [Shape::cuboid(vec3(0.2, 0.4, 0.2))], Motion::DYNAMIC);
    let any = [f32::NEG_INFINITY, f32::INFINITY];
    let kinds = [
        (JointKind::FIXED, any),
        (JointKind::BALL, any),
        (JointKind::HINGE, [-0.7, 0.2]),
        (JointKind::SLIDER, [-0.1, 0.4]),
        (JointKind::ROPE, [0.0, 0.6]),
    ];
    for (column, (kind, range)) in kinds.into_iter().enumerate() {
        let hook = vec3(column as f32 * 4.0 - 8.0, 10.0, 5.0);
        let mut above = (Entity::NONE, Pose::at(hook));
        for (reach, strength) in [(0.5, f32::INFINITY), (1.5, 1000.0)] {
            let velocity = Velocity::linear(point(dice, 3.0));
            let below = world.spawn(link.moving(Pose::at(hook + Vec3::Y * reach), velocity));
            let mut joint = Joint::new(kind, [above.0, below], [above.1, Pose::at(Vec3::Y * -0.5)]);
            joint.range = range;
            joint.break_force = strength * if kind == JointKind::FIXED { 1.0 } else { 1000.0 };
            world.spawn((joint,));
            above = (below, Pose::at(Vec3::Y * 0.5));
        }
    }
}

/// A blast cracks it, and then a bullet strikes it.
fn raise_wall(world: &mut World) {
    let wall =
        Solid::rotated_cuboid(Vec3::Z * 1.5, Quat::from_rotation_z(0.2), vec3(2.0, 0.4, 1.5));
    let blueprint = Blueprint::new(3)
        .solid(wall.cut(Cut::slices([2, 1, 2], 0.3)).cut(Cut::voronoi(4)))
        .anchor(Bounds::new(vec3(-9.0, -9.0, -0.1), vec3(9.0, 9.0, 0.1)))
        .thresholds([4e3, 6e3]);
    let collection = blueprint.build().expect("the blueprint is sound");
    let asset = add_asset(world, collection, Material::default()).expect("its pieces are sound");
    let site = Vec3::Y * -12.0;
    Placement::new(asset, Pose::at(site)).spawn(world).expect("the asset is the world's");

    let centre = site + vec3(1.0, 0.0, 2.5);
    let blast = Field::radial_falloff(centre, 2.0, Ramp::new(Falloff::Logarithmic, 2e4));
    let gust = Field::random_vector(300.0, 1);
    let mut queue = world.resource_mut::<DestructionQueue>();
    (queue.apply(Effect::ExternalStrain(blast)).and(queue.apply(Effect::Impulse(gust))))
        .expect("the queue is empty");
    drop(queue);
    let mut bullet = body(world, [Shape::sphere(0.3)], Motion::DYNAMIC);
    (bullet.mass, bullet.flags, bullet.angular_damping) = (600.0, BodyFlags::BULLET, 5.0);
    let start = Pose::at(site + vec3(-1.0, -12.0, 2.8));
    world.spawn(bullet.moving(start, Velocity::linear(Vec3::Y * 35.0)));
}
