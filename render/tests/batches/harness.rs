//! Small models, and entities that hold the instance to draw.

use std::sync::Arc;

use glam::{Vec3, vec3};
use throng_ecs::{Entity, World};
use throng_math::{Purpose, Random};
use throng_render::model::{Baker, Model, Vertex};
use throng_render::{
    Animation, BatchId, Batches, Flags, Frame, Instance, Marks, Material, Status, Surface,
};

/// The triangles in each level of [`triangle_model`].
pub const TRIANGLES: [usize; 3] = [100, 20, 4];

/// What an entity is drawn as, unless it is hidden.
#[derive(Clone, Copy, Debug)]
pub struct Drawn(pub Option<(BatchId, Instance)>);

pub struct Harness<M = Surface> {
    pub world: World,
    pub batches: Batches<M>,
    tick: u64,
}

impl<M: Material> Harness<M> {
    pub fn new() -> Self {
        Self { world: World::with_chunk_rows(16), batches: Batches::new(), tick: 0 }
    }

    pub fn spawn(&mut self, batch: BatchId, instance: Instance) -> Entity {
        self.world.spawn((Drawn(Some((batch, instance))),))
    }

    pub fn set_drawn(&mut self, entity: Entity, drawn: Option<(BatchId, Instance)>) {
        self.world.get_mut::<Drawn>(entity).unwrap().0 = drawn;
    }

    pub fn fill(&mut self) {
        self.batches.fill::<&Drawn>(&mut self.world.query(), |_, drawn, _| drawn.0);
    }

    pub fn publish(&mut self) -> Frame<M> {
        self.tick += 1;
        self.batches.publish(self.tick, 15)
    }

    pub fn tick(&mut self) -> Frame<M> {
        self.fill();
        self.publish()
    }
}

/// One triangle, 2 m high, many times over. Frames 0 to 2 are "idle", and 3 to 7 are "walk".
pub fn triangle_model() -> Arc<Model> {
    let levels = TRIANGLES.map(|count| [0, 1, 2].repeat(count));
    let mut baker = Baker::new(vec![Vertex::default(); 3], levels.into());
    for (name, frames) in [("idle", 3), ("walk", 5)] {
        let corners = [-Vec3::Y, Vec3::X, 2.0 * Vec3::Z];
        baker.clip(name, 1.0, frames, |_, positions, _| positions.extend(corners)).unwrap();
    }
    Arc::new(baker.bake().unwrap())
}

/// It reads every array.
pub fn unit() -> Surface {
    let mut it = Surface::default();
    (it.moves, it.is_animated, it.is_unit, it.varies_in_size) = (true, true, true, true);
    it
}

pub fn seeded(seed: u64) -> Random {
    Random::new(seed, 0, 0, Purpose::new("test"))
}

pub fn in_cube(random: &mut Random, half: f32) -> Vec3 {
    vec3(random.between(-half, half), random.between(-half, half), random.between(-half, half))
}

/// No field of it is likely to be that of another.
pub fn any_instance(random: &mut Random, position: Vec3) -> Instance {
    let mut it = Instance::new(position, random.direction().extend(0.0));
    let [hit, ice, fire, poison, before, now, ..] = random.bits().to_le_bytes();
    it.animation = Animation::new([0; 3].map(|_| random.bits() as u16), [before, now]);
    it.status = Status { hit, ice, fire, poison };
    it.marks = Marks::new(random.below(1024) as u16, random.below(1024) as u16, Flags::NONE);
    (it.health, it.scale) = (random.fraction(), random.between(0.5, 3.0));
    it
}
