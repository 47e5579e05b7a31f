//! Cosmetic bodies, outside the simulation.

use std::collections::VecDeque;
use std::fmt;

use throng_ecs::{Entity, World};

use crate::error::{Result, require};
use crate::shapes::{Library, Setups, ShapeCache};
use crate::solver::{BodyState, Scene};
use crate::{
    Activity, Body, Motion, PhysicsEvents, PhysicsSettings, Pose, Subset, Velocity, limits,
};

/// The name of a piece in a [`DebrisScene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DebrisId(u64);

impl DebrisId {
    /// An id with the bit of a local entity, which no static body has.
    fn key(self) -> Entity {
        Entity::from_bits(self.0.rotate_left(32) | 1 << 31)
    }
}

#[derive(Debug)]
struct Piece {
    id: DebrisId,
    seconds_left: f32,
}

/// A local scene, in which cosmetic pieces bounce off the world's static bodies.
///
/// It only ever reads the world, and only in [`follow`](Self::follow). So it cannot change the
/// hash, and it can be advanced on any thread, at any pace.
pub struct DebrisScene {
    scene: Scene,
    settings: PhysicsSettings,
    setups: Setups,
    cache: ShapeCache,
    /// The oldest first.
    pieces: VecDeque<Piece>,
    capacity: usize,
    spawned: u64,
    /// The seconds that have passed and have not been stepped.
    unstepped: f32,
}

impl DebrisScene {
    const STEP: f32 = 1.0 / 60.0;
    /// A slow machine drops the time beyond this, so that it does not fall further and further behind.
    const MAX_UNSTEPPED: f32 = 0.25;

    /// An empty scene. Past `capacity` pieces, the oldest makes way for a new one.
    pub fn new(capacity: usize) -> Self {
        Self {
            scene: Scene::new(Self::STEP),
            settings: PhysicsSettings::default(),
            setups: Setups::default(),
            cache: ShapeCache::default(),
            pieces: VecDeque::new(),
            capacity,
            spawned: 0,
            unstepped: 0.0,
        }
    }

    /// Takes the world's gravity, setups and static bodies, and shares their shapes. Call it after
    /// each tick. If a restore has taken setups away, every piece goes.
    ///
    /// # Panics
    /// If physics is not installed in the world.
    pub fn follow(&mut self, world: &World) {
        let (setups, settings) = (world.resource::<Setups>(), world.resource::<PhysicsSettings>());
        if !setups.extends(&self.setups) {
            *self = Self { spawned: self.spawned, ..Self::new(self.capacity) };
        }
        if !self.setups.extends(&setups) {
            self.setups = setups.clone();
        }
        if settings.check().is_ok() {
            self.settings = PhysicsSettings { substeps: 1, ..*settings };
        }
        self.cache = world.resource::<ShapeCache>().clone();

        let library = Library { setups: &self.setups, cache: &self.cache };
        let mut all = world.query::<(Entity, &Body, Option<&Subset>, &Pose, Option<&Activity>)>();
        for (entity, body, subset, pose, activity) in &mut all {
            if body.motion == Motion::STATIC && activity != Some(&Activity::DISABLED) {
                // The step reports a body that is refused.
                _ = BodyState::new(body, subset, Some(pose), None, None)
                    .and_then(|state| self.scene.declare_body(entity, &state, library));
            }
        }
        self.pieces.iter().for_each(|piece| self.scene.keep_body(piece.id.key()));
        self.scene.remove_undeclared_bodies();
    }

    /// Adds a dynamic piece that lasts for `seconds`. Its setup is one of the world's.
    pub fn spawn(
        &mut self,
        body: &Body,
        subset: Option<&Subset>,
        pose: Pose,
        velocity: Velocity,
        seconds: f32,
    ) -> Result<DebrisId> {
        require!(body.motion == Motion::DYNAMIC, "debris must be dynamic");
        limits::number("the lifetime", seconds, [0.0, f32::INFINITY])?;
        let id = DebrisId(self.spawned);
        let state =
            BodyState::new(body, subset, Some(&pose), Some(&velocity), Some(&Activity::AWAKE))?;
        let library = Library { setups: &self.setups, cache: &self.cache };
        self.scene.declare_body(id.key(), &state, library)?;
        self.spawned += 1;
        self.pieces.push_back(Piece { id, seconds_left: seconds });
        if self.pieces.len() > self.capacity
            && let Some(oldest) = self.pieces.pop_front()
        {
            self.scene.remove_body(oldest.id.key());
        }
        Ok(id)
    }

    /// Lets time pass, in steps of 1/60 s and by at most 0.25 s.
    pub fn advance(&mut self, seconds: f32) {
        self.unstepped =
            throng_math::min(self.unstepped + throng_math::max(0.0, seconds), Self::MAX_UNSTEPPED);
        while self.unstepped >= Self::STEP {
            self.unstepped -= Self::STEP;
            self.pieces.retain_mut(|piece| {
                piece.seconds_left -= Self::STEP;
                if piece.seconds_left < 0.0 {
                    self.scene.remove_body(piece.id.key());
                }
                piece.seconds_left >= 0.0
            });
            let ignored_events = &mut PhysicsEvents::default();
            self.scene.step(&self.settings, &self.setups, Self::STEP, ignored_events);
        }
    }

    /// Each piece and where it is, the oldest first.
    pub fn pieces(&self) -> impl Iterator<Item = (DebrisId, &Body, Pose)> {
        self.pieces.iter().filter_map(|piece| {
            let record = self.scene.body(piece.id.key())?;
            Some((piece.id, &record.body, record.pose))
        })
    }
}

impl fmt::Debug for DebrisScene {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("DebrisScene").field("pieces", &self.pieces).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::Vec3;
    use throng_sim::{Runner, Stage};

    use super::*;
    use crate::{BodySetup, Shape, add_setup};

    #[test]
    fn a_static_body_has_one_shape_for_both_scenes() {
        let mut runner = Runner::new(World::new(), 15);
        runner.schedule_mut().push(Stage::Move, crate::step_bodies()).unwrap();
        let world = runner.world_mut();
        crate::install(world, PhysicsSettings::default()).unwrap();
        let setup = add_setup(world, &BodySetup::new([Shape::cuboid(Vec3::ONE)])).unwrap();
        let body = Body::new(setup, Motion::STATIC);
        world.spawn((body, Pose::IDENTITY));
        let setups = world.resource::<Setups>().clone();
        let cache = world.resource::<ShapeCache>().clone();
        let scaled = cache.scaled(setups.get(setup).unwrap(), 0, Vec3::ONE).unwrap();
        let holders = || Arc::strong_count(&scaled.shape.0);
        let before = holders();
        runner.step(&mut ()).unwrap();
        assert_eq!(holders(), before + 1);
        let mut debris = DebrisScene::new(1);
        debris.follow(runner.world());
        assert_eq!(holders(), before + 2);
    }
}
