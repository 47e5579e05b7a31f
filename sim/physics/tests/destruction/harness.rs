//! A small world in which to break things.

use throng_ecs::{Entity, World};
use throng_math::{Vec3, vec3};
use throng_physics::destruction::{
    self, BreakEvents, DestructionQueue, Effect, PieceState, Placement, Readout, add_asset,
    break_collections, read_leaves, read_pieces,
};
use throng_physics::fields::Field;
use throng_physics::fracture::{Blueprint, Bounds, Cut, DynamicState, Solid};
use throng_physics::{
    Body, BodySetup, Material, Motion, PhysicsEvents, PhysicsSettings, Pose, Shape, Velocity,
    add_setup, step_bodies,
};
use throng_sim::{Runner, Stage};

/// The seconds in a tick.
pub const TICK: f32 = 1.0 / 15.0;

pub struct Harness(pub Runner);

impl Harness {
    /// With no gravity and no ground.
    pub fn in_space() -> Self {
        let mut settings = PhysicsSettings::default();
        settings.gravity = Vec3::ZERO;
        Self::new(settings)
    }

    /// With ground at a height of 0.
    pub fn on_ground() -> Self {
        let mut harness = Self::new(PhysicsSettings::default());
        let slab = BodySetup::new([Shape::cuboid(vec3(200.0, 200.0, 1.0))]);
        let slab = add_setup(harness.world(), &slab).unwrap();
        harness.0.world_mut().spawn(Body::new(slab, Motion::STATIC).at(Pose::at(-Vec3::Z)));
        harness
    }

    fn new(settings: PhysicsSettings) -> Self {
        let mut runner = Runner::new(World::new(), 15);
        throng_physics::install(runner.world_mut(), settings).unwrap();
        destruction::install(runner.world_mut()).unwrap();
        runner.schedule_mut().push(Stage::Damage, break_collections()).unwrap();
        runner.schedule_mut().push(Stage::Move, step_bodies()).unwrap();
        Self(runner)
    }

    pub fn world(&self) -> &World {
        self.0.world()
    }

    /// At the origin, undamped, and of 1,000 kg/m³.
    pub fn placement(&self, blueprint: &Blueprint) -> Placement {
        let asset = add_asset(self.world(), blueprint.build().unwrap(), Material::default());
        Placement::new(asset.unwrap(), Pose::IDENTITY).damping(0.0, 0.0)
    }

    pub fn place(&mut self, blueprint: &Blueprint) -> Entity {
        self.place_with(blueprint, |placement| placement)
    }

    pub fn place_with(
        &mut self,
        blueprint: &Blueprint,
        adjust: impl FnOnce(Placement) -> Placement,
    ) -> Entity {
        adjust(self.placement(blueprint)).spawn(self.0.world_mut()).unwrap()
    }

    /// Throws a ball of radius 0.3 m.
    pub fn throw(&mut self, mass: f32, from: Vec3, velocity: Vec3) -> Entity {
        let ball = add_setup(self.world(), &BodySetup::new([Shape::sphere(0.3)])).unwrap();
        let mut body = Body::new(ball, Motion::DYNAMIC);
        body.mass = mass;
        self.0.world_mut().spawn(body.moving(Pose::at(from), Velocity::linear(velocity)))
    }

    pub fn queue(&self) -> throng_ecs::RefMut<'_, DestructionQueue> {
        self.world().resource_mut()
    }

    /// Applies a field, and runs a tick.
    pub fn apply(&mut self, effect: Effect) -> Vec<u32> {
        self.queue().apply(effect).unwrap();
        self.run(1)
    }

    /// Returns the pieces that broke off.
    pub fn run(&mut self, ticks: u32) -> Vec<u32> {
        let mut broken = Vec::new();
        for _ in 0..ticks {
            self.0.step(&mut ()).unwrap();
            assert_eq!(self.world().resource::<PhysicsEvents>().refused(), []);
            broken.extend(self.world().resource::<BreakEvents>().all().iter().map(|it| it.piece));
        }
        broken
    }

    /// Something of each leaf, by instance and number.
    pub fn leaves<T>(&self, pick: impl Fn(Readout<'_>) -> T) -> Vec<T> {
        let mut all = Vec::new();
        read_leaves(self.world(), |it| all.push(((it.instance(), it.number()), pick(it))));
        all.sort_by_key(|(key, _)| *key);
        all.into_iter().map(|(_, value)| value).collect()
    }

    /// Something of each leaf and whole cluster, with its number.
    pub fn pieces<T>(&self, pick: impl Fn(Readout<'_>) -> T) -> Vec<(u32, T)> {
        let mut all = Vec::new();
        read_pieces(self.world(), |it| all.push((it.number(), pick(it))));
        all.sort_by_key(|(number, _)| *number);
        all
    }

    pub fn states(&self) -> Vec<PieceState> {
        self.leaves(|leaf| leaf.state())
    }

    /// For each leaf, the position of the first leaf of its body.
    pub fn grouping(&self) -> Vec<usize> {
        let bodies = self.leaves(|leaf| leaf.body());
        bodies.iter().map(|body| bodies.iter().position(|it| it == body).unwrap()).collect()
    }
}

/// A cube of side 1 m.
pub fn cube(centre: Vec3) -> Solid {
    Solid::cuboid(centre, Vec3::splat(0.5))
}

/// Cubes of side 1 m, one on another from a height of 0, with the lowest anchored.
pub fn column(count: u32) -> Blueprint {
    let half = count as f32 / 2.0;
    let solid = Solid::cuboid(Vec3::Z * half, vec3(0.5, 0.5, half));
    Blueprint::new(1).solid(solid.cut(Cut::slices([1, 1, count], 0.0))).anchor(footing())
}

/// Eight cubes of side 1 m along x from 0, halved three times. Its leaves are at level 2.
pub fn beam() -> Blueprint {
    let solid = Solid::cuboid(Vec3::X * 4.0, vec3(4.0, 0.5, 0.5));
    Blueprint::new(1).solid((0..3).fold(solid, |it, _| it.cut(Cut::slices([2, 1, 1], 0.0))))
}

/// All that is near or below a height of 0.
pub fn footing() -> Bounds {
    Bounds::new(Vec3::splat(-50.0), vec3(50.0, 50.0, 0.1))
}

pub fn state(state: DynamicState) -> Field<i32> {
    Field::uniform(state.into())
}

/// A strain on the leaf whose centroid is here.
pub fn strain_at(point: Vec3, strain: f32) -> Effect {
    Effect::ExternalStrain(Field::uniform(strain).within(point, 0.4))
}

#[track_caller]
pub fn assert_near(found: Vec3, exact: Vec3) {
    assert!(found.distance(exact) < 0.002 + 0.01 * exact.length(), "{found} is not {exact}");
}
