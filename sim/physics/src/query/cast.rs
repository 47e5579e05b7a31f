//! Line traces and sweeps.

use glam::Vec3;
use rapier3d::parry::query::{Ray, ShapeCastOptions, cast_shapes};
use rapier3d::parry::shape::Shape;
use throng_ecs::Entity;

use super::candidates::Candidate;
use super::overlap::deepest;
use super::rays;
use crate::error::Result;
use crate::sort::sort_by;
use crate::{CollisionWorld, Filter, Material, Pose, Region, Volume, limits};

/// Where a trace or a sweep first meets a body or a thing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body or the thing.
    pub entity: Entity,
    /// The body's parent, or else the same entity.
    pub owner: Entity,
    /// The number of the shape in its setup.
    pub shape: u32,
    /// The number of the triangle, if the shape is a mesh.
    pub triangle: Option<u32>,
    /// The material of the triangle or of the shape.
    pub material: Material,
    /// Whether it blocks, and does not just overlap. Every hit of an object query does.
    pub blocks: bool,
    /// How far the query had come; 0 if it started inside.
    pub distance: f32,
    /// Where they touch.
    pub point: Vec3,
    /// The surface normal. For a trace that starts inside, it points back along the trace.
    pub normal: Vec3,
}

/// Traces and sweeps. Each refuses a coordinate or a size that is past its limits.
impl CollisionWorld {
    /// The nearest blocker on a line.
    pub fn trace(&self, from: Vec3, to: Vec3, filter: &Filter<'_>) -> Result<Option<Hit>> {
        Ok(self.cast(None, Pose::at(from), to, filter, false)?.pop())
    }

    /// The overlaps along a line, nearest first, and then the nearest blocker. An object query gives every hit on the
    /// line. No body is listed twice.
    pub fn trace_all(&self, from: Vec3, to: Vec3, filter: &Filter<'_>) -> Result<Vec<Hit>> {
        self.cast(None, Pose::at(from), to, filter, true)
    }

    /// As [`trace`](Self::trace), for a volume that moves without turning.
    pub fn sweep(
        &self,
        volume: Volume,
        from: Pose,
        to: Vec3,
        filter: &Filter<'_>,
    ) -> Result<Option<Hit>> {
        volume.check()?;
        Ok(volume.with_shape(|shape| self.cast(Some(shape), from, to, filter, false))?.pop())
    }

    /// As [`trace_all`](Self::trace_all), for a volume that moves without turning.
    pub fn sweep_all(
        &self,
        volume: Volume,
        from: Pose,
        to: Vec3,
        filter: &Filter<'_>,
    ) -> Result<Vec<Hit>> {
        volume.check()?;
        volume.with_shape(|shape| self.cast(Some(shape), from, to, filter, true))
    }

    fn cast(
        &self,
        shape: Option<&dyn Shape>,
        from: Pose,
        to: Vec3,
        filter: &Filter<'_>,
        wants_all: bool,
    ) -> Result<Vec<Hit>> {
        from.check()?;
        limits::vector("the end", to, limits::DISTANCE)?;
        let (start, length) = (from.to_solver(), from.position.distance(to));
        let direction = (to - from.position).normalize_or(Vec3::NEG_Z);
        let half_size = shape.map_or(Vec3::ZERO, |it| it.compute_aabb(&start).half_extents());
        let region = Region { from: from.position, to, half_size };
        let path = Path { start, direction, length };

        let stops = !(wants_all && filter.passes_blockers());
        let (mut hits, mut reach) = (Vec::new(), length);
        for candidate in self.candidates(&region, filter)? {
            if candidate.entry * length > reach {
                break;
            } else if (wants_all || candidate.blocks)
                && let Some(hit) = path.cast_at(shape, &candidate)
            {
                if hit.blocks && stops {
                    reach = throng_math::min(reach, hit.distance);
                }
                hits.push(hit);
            }
        }

        sort_by(&mut hits, |a, b| a.entity.cmp(&b.entity).then(a.distance.total_cmp(&b.distance)));
        hits.dedup_by_key(|hit| hit.entity);
        sort_by(&mut hits, |a, b| a.distance.total_cmp(&b.distance).then(a.blocks.cmp(&b.blocks)));
        if let Some(blocker) = hits.iter().position(|hit| hit.blocks).filter(|_| stops) {
            hits.truncate(blocker + 1);
        }
        Ok(hits)
    }
}

struct Path {
    start: rapier3d::math::Pose,
    direction: Vec3,
    length: f32,
}

/// The distance, the point, the normal and the solver's triangle.
type RawHit = (f32, Vec3, Vec3, u32);

impl Path {
    fn cast_at(&self, shape: Option<&dyn Shape>, candidate: &Candidate<'_>) -> Option<Hit> {
        // Starting from near the target keeps a long cast as exact as a short one.
        let skipped = throng_math::max(0.0, candidate.entry * self.length - 1.0);
        let start = self.start.append_translation(self.direction * skipped);
        let rest = Self { start, length: self.length - skipped, ..*self };
        let (distance, point, normal, triangle) = candidate.with_shape(|target| match shape {
            None => rest.trace(target, candidate),
            Some(shape) => rest.sweep(shape, target, candidate),
        })?;
        let (material, triangle) = candidate.surface(triangle);
        let Candidate { entity, owner, number: shape, blocks, .. } = *candidate;
        let (distance, normal) = (skipped + distance, normal.normalize_or(-self.direction));
        Some(Hit { entity, owner, shape, triangle, material, blocks, distance, point, normal })
    }

    fn trace(&self, target: &dyn Shape, candidate: &Candidate<'_>) -> Option<RawHit> {
        let ray = Ray::new(self.start.translation, self.direction);
        let hit = rays::cast(target, &ray.inverse_transform_by(&candidate.pose), self.length)?;
        let point = ray.point_at(hit.time_of_impact);
        let normal = candidate.pose.rotation * hit.normal;
        Some((hit.time_of_impact, point, normal, hit.subshape))
    }

    fn sweep(
        &self,
        shape: &dyn Shape,
        target: &dyn Shape,
        candidate: &Candidate<'_>,
    ) -> Option<RawHit> {
        let pose = &candidate.pose;
        if let Some(contact) = deepest(pose, target, &self.start, shape) {
            return Some((0.0, contact.point1, contact.normal1, contact.subshape1));
        }
        let options = ShapeCastOptions::with_max_time_of_impact(self.length);
        let hit =
            cast_shapes(pose, Vec3::ZERO, target, &self.start, self.direction, shape, options);
        let hit = hit.ok()??;
        Some((hit.time_of_impact, *pose * hit.witness1, pose.rotation * hit.normal1, hit.subshape1))
    }
}
