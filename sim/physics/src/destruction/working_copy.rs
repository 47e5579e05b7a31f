//! A working copy of one instance and its bodies.
//!
//! Only what differs is written back, so a field that changes nothing costs no hashing.

use glam::Vec3;
use throng_ecs::{Bundle, Commands, Entity, World};
use throng_math::{Purpose, Random};

use super::assets::{Asset, Assets};
use super::fragments::{Record, Records};
use super::{Break, Cluster, Destructible, Effect};
use crate::fields::Sample;
use crate::fracture::Bounds;
use crate::{Activity, Body, Forces, Motion, Pose, Subset, Velocity};

const SAMPLE: Purpose = Purpose::new("field sample");

pub(super) struct WorkingCopy<'a> {
    pub asset: &'a Asset,
    /// [`Entity::NONE`] during construction.
    pub entity: Entity,
    pub instance: Destructible,
    pub pose: Pose,
    pub records: Vec<Record>,
    pub bodies: Vec<BodyCopy>,
    /// By piece: what this tick's fields ask of its body.
    pub requests: Vec<Request>,
    /// Whether a leaf may have lost a connection.
    pub may_split: bool,
}

/// The fragments of one body.
#[derive(Clone, Debug)]
pub(super) struct BodyCopy {
    /// `None` until it is spawned.
    pub entity: Option<Entity>,
    pub body: Body,
    pub pose: Pose,
    pub velocity: Velocity,
    pub activity: Activity,
    pub forces: Forces,
    pub cluster: Cluster,
    pub shapes: Vec<u32>,
}

/// What a field asks of the activity of a leaf's body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Request {
    #[default]
    None,
    Sleep,
    Wake,
    /// Wake, even if it is disabled.
    Activate,
}

impl Request {
    pub fn wakes(self) -> bool {
        matches!(self, Self::Wake | Self::Activate)
    }
}

/// A collision of the last step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Impact {
    pub shape: u32,
    /// The impulse on the leaf.
    pub impulse: Vec3,
    /// The mass of the other body, if that was dynamic and the leaf was not.
    pub other_mass: Option<f32>,
}

/// A field as it is in one tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct ActiveField<'a> {
    effect: &'a Effect,
    /// The field's age.
    seconds: f32,
    /// The field changes nothing outside this box.
    pub reach: Bounds,
}

impl<'a> ActiveField<'a> {
    pub fn new(effect: &'a Effect, seconds: f32) -> Self {
        Self { effect, seconds, reach: effect.reach() }
    }
}

/// The fields, impacts and releases that act on an instance in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TickInputs<'a> {
    pub tick: u64,
    pub fields: &'a [ActiveField<'a>],
    pub impacts: &'a [Impact],
    pub releases: &'a [u32],
}

impl<'a> WorkingCopy<'a> {
    /// `None` if the entity is not an instance, or a game or a damaged file has made it invalid.
    pub fn load(
        world: &World,
        assets: &'a Assets,
        entity: Entity,
        bodies: &[Entity],
    ) -> Option<Self> {
        let instance: Destructible = read(world, entity)?;
        let (asset, Records(records)) = (assets.get(instance.asset).ok()?, read(world, entity)?);
        let bodies = bodies.iter().filter_map(|&body| BodyCopy::load(world, body));
        let bodies = bodies.filter(|body| asset.has_shapes(&body.shapes)).collect();
        let (pose, requests) = (read(world, entity)?, vec![Request::None; records.len()]);
        if records.len() != asset.collection.pieces().len() {
            return None;
        }
        Some(Self { asset, entity, instance, pose, records, bodies, requests, may_split: false })
    }

    /// Forces come last, so that a blast throws the pieces that it frees.
    pub fn advance(&mut self, inputs: TickInputs<'_>, breaks: &mut Vec<Break>) {
        let key = Random::new(0, inputs.tick, self.entity.to_bits(), SAMPLE).bits();
        let sampler =
            |&ActiveField { seconds, reach, .. }: &ActiveField<'_>| Sampler { seconds, key, reach };
        self.record_impacts(inputs.impacts);
        inputs.fields.iter().for_each(|it| self.set_targets(it.effect, sampler(it)));
        self.break_pieces(inputs.releases, breaks);
        self.regroup();
        self.transfer_impacts(inputs.impacts);
        inputs.fields.iter().for_each(|it| self.push(it.effect, sampler(it)));
    }

    pub fn store(self, world: &World, commands: &mut Commands) {
        write(world, self.entity, self.instance);
        write(world, self.entity, Records(self.records));
        for mut copy in self.bodies {
            let Some(entity) = copy.entity else {
                commands.spawn(copy.bundle(self.entity, self.pose));
                continue;
            };
            if copy.shapes.is_empty() {
                // A despawn waits for the end of the tick, and the step comes before that.
                copy.activity = Activity::DISABLED;
                commands.despawn(entity);
            }
            write(world, entity, copy.body);
            write(world, entity, copy.velocity);
            write(world, entity, copy.activity);
            write(world, entity, copy.forces);
            write(world, entity, copy.cluster);
            if copy.body.motion == Motion::KINEMATIC {
                write(world, entity, copy.cluster.target(self.pose));
            }
            write(world, entity, Subset(copy.shapes));
        }
    }
}

impl BodyCopy {
    fn load(world: &World, entity: Entity) -> Option<Self> {
        Some(Self {
            entity: Some(entity),
            body: read(world, entity)?,
            pose: read(world, entity)?,
            velocity: read(world, entity)?,
            activity: read(world, entity)?,
            forces: read(world, entity)?,
            cluster: read(world, entity)?,
            shapes: read::<Subset>(world, entity)?.0,
        })
    }

    /// Every body has the same fragments, so that a change of state moves no row.
    pub fn bundle(self, instance: Entity, frame: Pose) -> impl Bundle {
        let Self { body, pose, velocity, activity, forces, cluster, shapes, .. } = self;
        let (cluster, target) = (Cluster { instance, ..cluster }, cluster.target(frame));
        (body, pose, velocity, activity, forces, cluster, Subset(shapes), target)
    }

    pub fn is_pushable(&self) -> bool {
        self.body.motion == Motion::DYNAMIC && self.activity != Activity::DISABLED
    }

    pub fn movement(&self, asset: &Asset) -> RigidVelocity {
        RigidVelocity::new(asset, &self.body, self.pose, self.velocity, &self.shapes)
    }
}

/// The velocity of every point of a body.
#[derive(Clone, Copy, Debug)]
pub(super) struct RigidVelocity {
    pose: Pose,
    velocity: Velocity,
    /// The point whose velocity that is, in the collection's frame.
    centre: Vec3,
}

impl RigidVelocity {
    pub fn new(asset: &Asset, body: &Body, pose: Pose, velocity: Velocity, shapes: &[u32]) -> Self {
        // Only a dynamic body has a centre of mass.
        let needs_centre = body.motion == Motion::DYNAMIC && velocity.angular != Vec3::ZERO;
        let centre = if needs_centre { asset.mass_of(shapes).1 } else { Vec3::ZERO };
        Self { pose, velocity, centre }
    }

    /// At a point in the collection's frame.
    pub fn at(self, point: Vec3) -> Velocity {
        let linear = self.velocity.at(self.pose.rotation * (point - self.centre));
        Velocity { linear, ..self.velocity }
    }
}

/// Makes the samples of one field for one instance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sampler {
    seconds: f32,
    key: u64,
    reach: Bounds,
}

impl Sampler {
    pub fn may_reach(self, asset: &Asset, copy: &BodyCopy) -> bool {
        self.reach.touches(asset.bounds_of(&copy.shapes, copy.pose))
    }

    pub fn at(self, piece: usize, position: Vec3) -> Sample {
        Sample::new(position).after(self.seconds).keyed(self.key ^ piece as u64)
    }
}

fn read<T: Clone + Send + Sync + 'static>(world: &World, entity: Entity) -> Option<T> {
    world.get::<T>(entity).ok().map(|value| T::clone(&value))
}

/// Borrows a fragment mutably only if it has changed.
pub(super) fn write<T: PartialEq + Send + Sync + 'static>(world: &World, entity: Entity, value: T) {
    if world.get::<T>(entity).is_ok_and(|old| *old != value) {
        *world.lookup::<&mut T>().get_mut(entity).expect("it has just been read") = value;
    }
}
