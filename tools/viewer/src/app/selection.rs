//! Finds the units under the pointer, or in a box on the screen.

use glam::{Vec2, Vec3};
use throng_battle::Team;
use throng_ecs::Entity;
use throng_math::max;
use throng_render::{Batch, BatchId, Frame, View};

/// A click within this many pixels of a unit hits it, however small the unit is.
const MIN_PICK_RADIUS: f32 = 6.0;

/// A living unit, projected onto the screen.
#[derive(Clone, Copy, Debug)]
pub struct ScreenUnit {
    pub id: Entity,
    pub team: Team,
    pub batch: BatchId,
    /// The centre of the unit's body.
    pub pixel: Vec2,
    /// Half of the unit's height, in pixels.
    radius: f32,
}

/// The batch, slot and id of each living unit. Corpses and turrets are local entities, and are left out.
pub fn units(frame: &Frame) -> impl Iterator<Item = (&Batch, usize, Entity)> {
    frame.batches().iter().filter(|batch| batch.material().is_unit).flat_map(living)
}

pub fn screen_units<'a>(frame: &'a Frame, view: &'a View) -> impl Iterator<Item = ScreenUnit> + 'a {
    frame.batches().iter().filter(|batch| batch.material().is_unit).flat_map(move |batch| {
        let half = 0.5 * batch.model().bounds_at_rest()[1].z * batch.material().scale.z;
        living(batch).filter_map(move |(_, slot, id)| {
            let middle = batch.position(slot, view.fraction) + Vec3::Z * half;
            let radius = half * view.camera.focal_length() / middle.distance(view.camera.eye());
            let team = Team(batch.instance(slot).marks.team() as u8);
            let pixel = view.camera.project(middle)?;
            Some(ScreenUnit { id, team, batch: batch.id(), pixel, radius })
        })
    })
}

/// The unit whose centre is nearest to a pixel, relative to its size.
pub fn under(screen_units: impl Iterator<Item = ScreenUnit>, pixel: Vec2) -> Option<ScreenUnit> {
    let misses =
        screen_units.map(|it| (it.pixel.distance(pixel) / max(it.radius, MIN_PICK_RADIUS), it));
    misses.filter(|(miss, _)| *miss <= 1.0).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| it)
}

/// The unit whose centre is nearest to a pixel, however far that is.
pub fn nearest(screen_units: impl Iterator<Item = ScreenUnit>, pixel: Vec2) -> Option<ScreenUnit> {
    screen_units
        .min_by(|a, b| a.pixel.distance_squared(pixel).total_cmp(&b.pixel.distance_squared(pixel)))
}

/// The units in the box between two corners.
pub fn within(
    screen_units: impl Iterator<Item = ScreenUnit>,
    [a, b]: [Vec2; 2],
) -> impl Iterator<Item = Entity> {
    let (low, high) = (a.min(b), a.max(b));
    let is_inside = move |pixel: Vec2| pixel.cmpge(low).all() && pixel.cmple(high).all();
    screen_units.filter(move |it| is_inside(it.pixel)).map(|it| it.id)
}

fn living(batch: &Batch) -> impl Iterator<Item = (&Batch, usize, Entity)> {
    let slots =
        batch.owners().iter().enumerate().filter(|(_, id)| **id != Entity::NONE && !id.is_local());
    slots.map(move |(slot, &id)| (batch, slot, id))
}
