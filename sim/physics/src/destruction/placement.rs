//! Makes an instance of an asset.

use throng_ecs::{Commands, Entity, Pending, World};
use throng_math::min;

use super::assets::{Asset, Assets};
use super::fragments::{Record, Records};
use super::working_copy::{ActiveField, BodyCopy, Request, TickInputs, WorkingCopy};
use super::{AssetId, Cluster, Destructible, Effect};
use crate::error::{Result, invalid, require};
use crate::fracture::{DynamicState, MAX_LEVELS, Piece};
use crate::{Body, Collision, Motion, Pose, limits};

/// A collision is recorded if its impulse in one substep is above this share of the least damage
/// threshold. Without a floor, each resting contact would be an event.
const MIN_COLLISION_SHARE: f32 = 1.0 / 16.0;

/// How to place an instance of an asset in the world.
#[derive(Clone, Debug)]
#[must_use]
pub struct Placement {
    asset: AssetId,
    pose: Pose,
    state: DynamicState,
    thresholds: Option<Vec<f32>>,
    collision: Collision,
    group: i32,
    damping: [f32; 2],
    sleep_thresholds: [f32; 2],
    disable_thresholds: [f32; 2],
    fields: Vec<Effect>,
}

type Instance = (Destructible, Pose, Records);

impl Placement {
    /// An instance with the asset's own thresholds and states.
    pub fn new(asset: AssetId, pose: Pose) -> Self {
        Self {
            asset,
            pose,
            state: DynamicState::UserDefined,
            thresholds: None,
            collision: Collision::default(),
            group: 0,
            // A heap sleeps only as a whole, and with a lone body's defaults a large one creeps on.
            damping: [0.1, 0.5],
            sleep_thresholds: [0.3, 1.0],
            disable_thresholds: [0.0; 2],
            fields: Vec::new(),
        }
    }

    /// Starts every piece in this state. Anchors still hold.
    pub fn state(self, state: DynamicState) -> Self {
        Self { state, ..self }
    }

    /// Gives it damage thresholds of its own, from level 0. Deeper levels reuse the last.
    pub fn thresholds(self, thresholds: impl IntoIterator<Item = f32>) -> Self {
        Self { thresholds: Some(thresholds.into_iter().collect()), ..self }
    }

    /// Sets the channel and responses of its bodies.
    pub fn collision(self, collision: Collision) -> Self {
        Self { collision, ..self }
    }

    /// Sets the [collision group](Body::group) of its pieces.
    pub fn collision_group(self, group: i32) -> Self {
        Self { group, ..self }
    }

    /// Sets the rates at which its bodies lose speed and spin, in 1/s; 0.1 and 0.5 by default.
    pub fn damping(self, linear: f32, angular: f32) -> Self {
        Self { damping: [linear, angular], ..self }
    }

    /// A body sleeps once it has stayed under both this speed and this spin; 0.3 m/s and 1 rad/s
    /// by default.
    pub fn sleep_thresholds(self, linear: f32, angular: f32) -> Self {
        Self { sleep_thresholds: [linear, angular], ..self }
    }

    /// A body is disabled once it has stayed under both this speed and this spin. By default they
    /// are 0, so none is.
    pub fn disable_thresholds(self, linear: f32, angular: f32) -> Self {
        Self { disable_thresholds: [linear, angular], ..self }
    }

    /// Adds a field that acts once, on this instance alone, during construction. Its breaks raise no events.
    pub fn field(mut self, effect: Effect) -> Self {
        self.fields.push(effect);
        self
    }

    /// Spawns the instance and its bodies, and returns the instance.
    ///
    /// # Panics
    /// If destruction is not [installed](super::install) in the world.
    pub fn spawn(&self, world: &mut World) -> Result<Entity> {
        let (instance, bodies) = self.construct(world)?;
        let entity = world.spawn(instance);
        world.spawn_batch(bodies.into_iter().map(|copy| copy.bundle(entity, self.pose)));
        Ok(entity)
    }

    /// Records a [`spawn`](Self::spawn), as a processor must.
    ///
    /// # Panics
    /// If destruction is not [installed](super::install) in the world.
    pub fn record(&self, world: &World, commands: &mut Commands) -> Result<Pending> {
        let ((instance, bodies), pose) = (self.construct(world)?, self.pose);
        let pending = commands.spawn(instance);
        for copy in bodies {
            commands.spawn_with(pending, move |entity| copy.bundle(entity, pose));
        }
        Ok(pending)
    }

    /// Starts with all the leaves in one body, and runs one tick's passes to split it.
    fn construct(&self, world: &World) -> Result<(Instance, Vec<BodyCopy>)> {
        self.check()?;
        let assets = world.resource::<Assets>();
        let asset = assets.get(self.asset)?;
        let thresholds = std::array::from_fn(|level| match &self.thresholds {
            Some(own) => own[level.min(own.len() - 1)],
            None => asset.collection.threshold(level as u32),
        });
        let unbroken = self.unbroken(asset, thresholds.into_iter().fold(f32::INFINITY, min))?;
        let pieces = asset.collection.pieces().iter();
        let (records, requests) =
            pieces.map(|piece| self.initial_record(asset, piece, &unbroken.body)).unzip();
        let mut copy = WorkingCopy {
            asset,
            entity: Entity::NONE,
            instance: Destructible { asset: self.asset, thresholds, is_unsettled: 0 },
            pose: self.pose,
            records,
            bodies: vec![unbroken],
            requests,
            may_split: true,
        };
        let fields: Vec<_> =
            self.fields.iter().map(|effect| ActiveField::new(effect, 0.0)).collect();
        copy.advance(TickInputs { fields: &fields, ..TickInputs::default() }, &mut Vec::new());
        let WorkingCopy { instance, records, mut bodies, .. } = copy;
        bodies.retain(|body| !body.shapes.is_empty());
        Ok(((instance, self.pose, Records(records)), bodies))
    }

    fn check(&self) -> Result<()> {
        self.pose.check()?;
        if let Some(thresholds) = &self.thresholds {
            limits::count("damage thresholds", thresholds.len(), [1, MAX_LEVELS])?;
            for &it in thresholds {
                let is_valid = it > 0.0 && it.is_finite();
                require!(is_valid, "a damage threshold is {it}, not finite and above 0");
            }
        }
        limits::each("a disable threshold", &self.disable_thresholds, [0.0, f32::INFINITY])?;
        self.fields.iter().try_for_each(Effect::check).map_err(invalid)
    }

    fn unbroken(&self, asset: &Asset, least_threshold: f32) -> Result<BodyCopy> {
        let mut body = Body::new(asset.setup, Motion::DYNAMIC);
        body.collision = self.collision;
        body.contact_threshold = least_threshold * MIN_COLLISION_SHARE;
        [body.linear_damping, body.angular_damping] = self.damping;
        [body.linear_sleep_threshold, body.angular_sleep_threshold] = self.sleep_thresholds;
        body.check()?;
        let (body, pose, velocity, activity, forces) = body.at(self.pose);
        let cluster = Cluster {
            instance: Entity::NONE,
            offset: Pose::IDENTITY,
            disable_thresholds: self.disable_thresholds,
            rested: 0.0,
        };
        let shapes = (0..asset.leaves.len() as u32).collect();
        Ok(BodyCopy { entity: None, body, pose, velocity, activity, forces, cluster, shapes })
    }

    fn initial_record(&self, asset: &Asset, piece: &Piece, body: &Body) -> (Record, Request) {
        // With clustering off, only an anchor is left to break away from.
        let is_loose = !(asset.collection.is_clustered() || piece.is_leaf() && piece.is_anchored());
        let mut record = Record {
            collision_impulse: 0.0,
            external_strain: 0.0,
            internal_strain: 0.0,
            group: self.group,
            sleep_thresholds: [body.linear_sleep_threshold, body.angular_sleep_threshold],
            disable_thresholds: self.disable_thresholds,
            motion: Motion::DYNAMIC,
            is_anchored: piece.is_anchored().into(),
            is_released: is_loose.into(),
            is_killed: 0,
        };
        let is_asleep = record.set_state(self.state, piece) == DynamicState::Sleeping;
        (record, if is_asleep { Request::Sleep } else { Request::None })
    }
}
