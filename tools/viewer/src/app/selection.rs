//! Finds the units under the pointer, or in a box on the screen.

use glam::{Vec2, Vec3};
use throng_battle::Team;
use throng_ecs::Entity;
use throng_math::max;
use throng_render::{Batch, BatchId, Frame, View};

/// A click within this many pixels of a unit hits it, however small the unit is.
const LEEWAY: f32 = 6.0;

/// A living unit, projected onto the screen.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub id: Entity,
    pub team: Team,
    pub batch: BatchId,
    /// The centre of the unit's body.
    pub pixel: Vec2,
    /// Half of the unit's height, in pixels.
    radius: f32,
}

/// The batch, slot and id of each living unit. Corpses are local entities, and are left out.
pub fn units(frame: &Frame) -> impl Iterator<Item = (&Batch, usize, Entity)> {
    frame.batches().iter().filter(|batch| batch.material().is_unit).flat_map(living)
}

pub fn sightings<'a>(frame: &'a Frame, view: &'a View) -> impl Iterator<Item = Sighting> + 'a {
    frame.batches().iter().filter(|batch| batch.material().is_unit).flat_map(move |batch| {
        let half = 0.5 * batch.model().bounds_at_rest()[1].z * batch.material().scale.z;
        living(batch).filter_map(move |(_, slot, id)| {
            let middle = batch.position(slot, view.fraction) + Vec3::Z * half;
            let radius = half * view.camera.focal_length() / middle.distance(view.camera.eye());
            let team = Team(batch.instance(slot).marks.team() as u8);
            Some(Sighting {
                id,
                team,
                batch: batch.id(),
                pixel: view.camera.project(middle)?,
                radius,
            })
        })
    })
}

/// The unit whose centre is nearest to a pixel, relative to its size.
pub fn under(sightings: impl Iterator<Item = Sighting>, pixel: Vec2) -> Option<Sighting> {
    let misses = sightings.map(|it| (it.pixel.distance(pixel) / max(it.radius, LEEWAY), it));
    misses.filter(|(miss, _)| *miss <= 1.0).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| it)
}

/// The units in the box between two corners.
pub fn within(
    sightings: impl Iterator<Item = Sighting>,
    [a, b]: [Vec2; 2],
) -> impl Iterator<Item = Entity> {
    let (low, high) = (a.min(b), a.max(b));
    sightings
        .filter(move |it| it.pixel.cmpge(low).all() && it.pixel.cmple(high).all())
        .map(|it| it.id)
}

fn living(batch: &Batch) -> impl Iterator<Item = (&Batch, usize, Entity)> {
    let slots =
        batch.owners().iter().enumerate().filter(|(_, id)| **id != Entity::NONE && !id.is_local());
    slots.map(move |(slot, &id)| (batch, slot, id))
}
