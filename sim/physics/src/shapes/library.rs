//! Hands out shapes at the scales of their instances, and shares each among all who use it.

use std::sync::Arc;

use glam::{Quat, Vec3};
use parking_lot::Mutex;
use rapier3d::dynamics::MassProperties as SolverMass;
use throng_ecs::{Resource, World};

use super::fit::{Fitted, fit};
use super::{Setup, Setups};
use crate::Body;
use crate::error::Result;

/// The resource that remembers fitted shapes by content and scale, so it is never out of date.
/// Its clones share one memory.
#[derive(Clone, Debug, Default, Resource)]
#[channel(derived, name = "physics::ShapeCache")]
pub struct ShapeCache(Arc<Mutex<Shelf>>);

#[derive(Debug, Default)]
struct Shelf {
    shapes: std::collections::BTreeMap<(u128, [u32; 3]), Fitted>,
    /// How many were in use when the rest were last dropped.
    in_use: usize,
}

impl ShapeCache {
    /// The shape must be one of the setup's, and the scale within its limits.
    pub fn fit(&self, setup: &Setup, number: u32, scale: Vec3) -> Result<Fitted> {
        let key = (setup.keys[number as usize], scale.to_array().map(f32::to_bits));
        let mut shelf = self.0.lock();
        if let Some(fitted) = shelf.shapes.get(&key) {
            return Ok(fitted.clone());
        }
        let fitted = fit(setup.shape(number), scale)
            .map_err(|error| error.within(format_args!("shape {number} at scale {scale}")))?;
        if shelf.shapes.len() > 2 * shelf.in_use + 4096 {
            shelf.shapes.retain(|_, it| Arc::strong_count(&it.shape.0) > 1);
            shelf.in_use = shelf.shapes.len();
        }
        Ok(shelf.shapes.entry(key).or_insert(fitted).clone())
    }
}

/// All that it takes to give a body its shapes.
#[derive(Clone, Copy, Debug)]
pub struct Library<'a> {
    pub setups: &'a Setups,
    pub cache: &'a ShapeCache,
}

impl Library<'_> {
    /// The simple shapes of a sound body, with their numbers.
    pub fn shapes(self, body: &Body, subset: Option<&[u32]>) -> Result<Vec<(u32, Fitted)>> {
        let setup = self.setups.get(body.setup)?;
        let fit = |number| Ok((number, self.cache.fit(setup, number, body.scale)?));
        setup.simple(subset)?.into_iter().map(fit).collect()
    }
}

/// The mass of a body with these shapes.
pub fn total_mass(body: &Body, shapes: &[(u32, Fitted)]) -> SolverMass {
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
