//! A runner with physics, and short ways to fill and read it.

pub use throng_ecs::{Entity, Ref, World};
pub use throng_math::{Purpose, Random, Vec2, Vec3, vec3};
pub use throng_physics::*;
pub use throng_sim::{Runner, Stage};

pub const G: f32 = 9.81;
pub const RATE: u32 = 15;
pub const TICK: f32 = 1.0 / RATE as f32;

pub struct Harness(pub Runner);

impl Harness {
    pub fn new() -> Self {
        let mut runner = Runner::new(World::new(), RATE);
        install(runner.world_mut(), PhysicsSettings::default()).unwrap();
        runner.schedule_mut().push(Stage::Move, step_bodies()).unwrap();
        Self(runner)
    }

    pub fn weightless() -> Self {
        let harness = Self::new();
        harness.world().resource_mut::<PhysicsSettings>().gravity = Vec3::ZERO;
        harness
    }

    pub fn world(&self) -> &World {
        self.0.world()
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn body(&self, shape: Shape, motion: Motion) -> Body {
        Body::new(add_setup(self.world(), &BodySetup::new([shape])).unwrap(), motion)
    }

    pub fn put(&mut self, body: Body, position: Vec3) -> Entity {
        self.world_mut().spawn(body.at(Pose::at(position)))
    }

    pub fn add(&mut self, shape: Shape, motion: Motion, position: Vec3) -> Entity {
        self.put(self.body(shape, motion), position)
    }

    /// Its top is at height 0.
    pub fn floor(&mut self, material: Material) -> Entity {
        self.add(Shape::cuboid(vec3(50.0, 50.0, 1.0)).made_of(material), Motion::STATIC, -Vec3::Z)
    }

    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.0.step(&mut ()).unwrap();
            assert_eq!(self.events().refused(), []);
        }
    }

    /// What `read` finds in the events of each of some ticks.
    pub fn gather<T: Clone>(&mut self, ticks: u32, read: fn(&PhysicsEvents) -> &[T]) -> Vec<T> {
        let tick = |_| {
            self.run(1);
            read(&self.events()).to_vec()
        };
        (0..ticks).flat_map(tick).collect()
    }

    pub fn get<T: Copy + Send + Sync + 'static>(&self, entity: Entity) -> T {
        *self.world().get(entity).unwrap()
    }

    pub fn edit<T: Send + Sync + 'static>(&mut self, entity: Entity) -> &mut T {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<Pose>(entity).position
    }

    pub fn events(&self) -> Ref<'_, PhysicsEvents> {
        self.world().resource()
    }

    pub fn collision(&self) -> std::sync::Arc<CollisionWorld> {
        CollisionWorld::of(self.world())
    }
}

/// A cube of 1 m, which weighs 1,000 kg.
pub fn cube() -> Shape {
    Shape::cuboid(Vec3::splat(0.5))
}

/// The corner of a cube of 1 m.
pub fn wedge() -> Shape {
    Shape::hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z])
}

/// A square about the origin: triangle 0 is where x > y, and triangle 1 is the rest.
pub fn square(half: f32) -> Shape {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    Shape::mesh(corners.map(|[x, y]| vec3(x, y, 0.0) * half), [[0, 1, 2], [0, 2, 3]])
}

pub fn channel(number: u32) -> CollisionChannel {
    CollisionChannel::new(number).unwrap()
}

pub fn any() -> Filter<'static> {
    Filter::channel(channel(0))
}

pub fn random(seed: u64) -> Random {
    Random::new(seed, 0, 0, Purpose::new("test"))
}

/// A point within `reach` of the origin on each axis.
pub fn point(random: &mut Random, reach: f32) -> Vec3 {
    (vec3(random.fraction(), random.fraction(), random.fraction()) * 2.0 - 1.0) * reach
}

pub fn turn(random: &mut Random) -> Quat {
    Quat::from_scaled_axis(point(random, 2.0))
}

#[track_caller]
pub fn close(found: f32, exact: f32, slack: f32) {
    assert!((found - exact).abs() <= slack, "{found} is not within {slack} of {exact}");
}

#[track_caller]
pub fn near(found: Vec3, exact: Vec3, slack: f32) {
    assert!(found.distance(exact) <= slack, "{found} is not within {slack} of {exact}");
}
