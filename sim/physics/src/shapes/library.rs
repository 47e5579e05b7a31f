//! Caches shapes at the scales of their instances, and shares each among all its users.

use std::sync::Arc;

use glam::{Quat, Vec3};
use parking_lot::Mutex;
use rapier3d::dynamics::MassProperties as SolverMass;
use throng_ecs::{Resource, World};

use super::scale::{ScaledShape, scale_shape};
use super::{Setup, Setups};
use crate::error::Result;
use crate::fracture::Bounds;
use crate::{Body, Pose};

/// The resource that caches scaled shapes by content and scale, so it is never out of date. Its clones share one cache.
#[derive(Clone, Debug, Default, Resource)]
#[channel(derived, name = "physics::ShapeCache")]
pub struct ShapeCache(Arc<Mutex<Entries>>);

#[derive(Debug, Default)]
struct Entries {
    shapes: crate::table::Map<(u128, [u32; 3]), ScaledShape>,
    /// How many were in use when the rest were last dropped.
    in_use: usize,
}

impl ShapeCache {
    /// The shape must be one of the setup's, and the scale within its limits.
    pub fn scaled(&self, setup: &Setup, number: u32, scale: Vec3) -> Result<ScaledShape> {
        let key = (setup.keys[number as usize], scale.to_array().map(f32::to_bits));
        let mut entries = self.0.lock();
        if let Some(scaled) = entries.shapes.get(&key) {
            return Ok(scaled.clone());
        }
        let scaled = scale_shape(setup.shape(number), scale)
            .map_err(|error| error.within(format_args!("shape {number} at scale {scale}")))?;
        if entries.shapes.len() > 2 * entries.in_use + 4096 {
            entries.shapes.retain(|_, it| Arc::strong_count(&it.shape.0) > 1);
            entries.in_use = entries.shapes.len();
        }
        Ok(entries.shapes.entry(key).or_insert(scaled).clone())
    }
}

/// The resources that give a body its shapes.
#[derive(Clone, Copy, Debug)]
pub struct Library<'a> {
    pub setups: &'a Setups,
    pub cache: &'a ShapeCache,
}

impl Library<'_> {
    /// The simple shapes of a valid body, with their numbers.
    pub fn shapes(self, body: &Body, subset: Option<&[u32]>) -> Result<Vec<(u32, ScaledShape)>> {
        let setup = self.setups.get(body.setup)?;
        let scale_shape = |number| Ok((number, self.cache.scaled(setup, number, body.scale)?));
        setup.simple(subset)?.into_iter().map(scale_shape).collect()
    }
}

/// The mass of a body with these shapes.
pub fn total_mass(body: &Body, shapes: &[(u32, ScaledShape)]) -> SolverMass {
    let mut total = match shapes {
        [(_, only)] => only.mass,
        _ => super::inertia::sum(shapes.iter().map(|(_, it)| it.mass)),
    };
    if body.mass > 0.0 && total.mass() > 0.0 {
        total.set_mass(body.mass, true);
    }
    total
}

/// How a body's mass is spread, in its own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// Its mass; 0 if it has no solid shape.
    pub mass: f32,
    /// Its centre of mass.
    pub centre: Vec3,
    /// Its moments of inertia about the principal axes through that centre.
    pub inertia: Vec3,
    /// Turns the body's axes into the principal ones.
    pub axes: Quat,
}

/// The mass that the step gives this body, with all its simple shapes or with a subset. The body
/// need not have been spawned.
///
/// # Panics
/// If physics is not installed in the world.
pub fn mass_properties(
    world: &World,
    body: &Body,
    subset: Option<&[u32]>,
) -> Result<MassProperties> {
    body.check()?;
    let library = Library { setups: &world.resource(), cache: &world.resource() };
    let total = total_mass(body, &library.shapes(body, subset)?);
    Ok(MassProperties {
        mass: total.mass(),
        centre: total.local_com,
        inertia: total.principal_inertia(),
        axes: total.principal_inertia_local_frame,
    })
}

/// An axis-aligned box round a body at this pose, with all its simple shapes or with a subset. The body need not have
/// been spawned. With no shapes, the box touches nothing.
///
/// # Panics
/// If physics is not installed in the world.
pub fn bounding_box(
    world: &World,
    body: &Body,
    subset: Option<&[u32]>,
    pose: Pose,
) -> Result<Bounds> {
    body.check()?;
    pose.check()?;
    let library = Library { setups: &world.resource(), cache: &world.resource() };
    let (shapes, pose) = (library.shapes(body, subset)?, pose.to_solver());
    let boxes = shapes.iter().map(|(_, it)| it.shape.compute_aabb(&(pose * it.pose)));
    Ok(Bounds::around(boxes.flat_map(|it| [it.mins, it.maxs])))
}
