//! Overlaps.

use glam::Vec3;
use rapier3d::math::Pose as SolverPose;
use rapier3d::parry::query::{Contact, contact};
use rapier3d::parry::shape::Shape;
use throng_ecs::Entity;

use super::candidates::Candidate;
use crate::error::Result;
use crate::{CollisionWorld, Filter, Material, Pose, Region, Response, Volume};

/// A shape that reaches into a volume.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// The body or the thing.
    pub entity: Entity,
    /// The body's parent, or else the same entity.
    pub owner: Entity,
    /// The number of the shape in its setup.
    pub shape: u32,
    /// The material of the shape, or of its deepest triangle.
    pub material: Material,
    /// Whether its response is to block. In an object query it always is.
    pub blocks: bool,
    /// How far the volume would have to move along the normal to be clear of it.
    pub depth: f32,
    /// The shape's deepest point in the volume.
    pub point: Vec3,
    /// Out of the shape.
    pub normal: Vec3,
}

/// Overlaps. Each refuses a coordinate or a size that is past its limits.
impl CollisionWorld {
    /// Of the blocking shapes in a volume, the one that reaches deepest.
    pub fn overlap(
        &self,
        volume: Volume,
        pose: Pose,
        filter: &Filter<'_>,
    ) -> Result<Option<Overlap>> {
        let blockers = self.overlap_all(volume, pose, filter)?.into_iter().filter(|it| it.blocks);
        Ok(blockers.max_by(|a, b| a.depth.total_cmp(&b.depth)))
    }

    /// Every shape in a volume that the filter does not ignore, by entity and number.
    pub fn overlap_all(
        &self,
        volume: Volume,
        pose: Pose,
        filter: &Filter<'_>,
    ) -> Result<Vec<Overlap>> {
        volume.check()?;
        pose.check()?;
        volume.with_shape(|own| {
            let placed = pose.to_solver();
            let half_size = own.compute_aabb(&placed).half_extents();
            let region = Region { from: pose.position, to: pose.position, half_size };
            let test = |candidate: &Candidate<'_>| {
                let touch =
                    candidate.with_shape(|other| deepest(&candidate.pose, other, &placed, own))?;
                let Candidate { entity, owner, number: shape, blocks, .. } = *candidate;
                let (material, _) = candidate.surface(touch.subshape1);
                let (depth, point, normal) = (touch.dist.abs(), touch.point1, touch.normal1);
                Some(Overlap { entity, owner, shape, material, blocks, depth, point, normal })
            };
            Ok(self.candidates(&region, filter)?.iter().filter_map(test).collect())
        })
    }

    /// Calls `found`, once or more, for each body that touches this one with the response overlap.
    pub(crate) fn overlapping(&self, entity: Entity, mut found: impl FnMut(Entity)) {
        let Some(body) = self.bodies.get(entity) else { return };
        for own in self.leaves_of(body).filter(|leaf| leaf.serves[0]) {
            let (centre, half_size) = (own.bounds.center(), own.bounds.half_extents());
            for (_, other, entry) in self.near(&Region { from: centre, to: centre, half_size }) {
                let (a, b) = if own.shape.is_convex() { (other, own) } else { (own, other) };
                if other.serves[0]
                    && entry.placement.owner != body.placement.owner
                    && entry.placement.collision.response(body.placement.collision)
                        == Response::Overlap
                    && b.shape.is_convex()
                    && deepest(&a.pose, &*a.shape, &b.pose, &*b.shape).is_some()
                {
                    found(other.entity);
                }
            }
        }
    }
}

/// The deepest contact between any shape and a convex one, if they touch.
pub(super) fn deepest(
    pose: &SolverPose,
    shape: &dyn Shape,
    convex_pose: &SolverPose,
    convex: &dyn Shape,
) -> Option<Contact> {
    let test = |part: &dyn Shape| {
        contact(pose, part, convex_pose, convex, 0.0).ok().flatten().filter(|it| it.dist <= 0.0)
    };
    let Some(field) = shape.as_heightfield() else { return test(shape) };
    // Parry has no contact query for a whole height field.
    let mut deepest: Option<Contact> = None;
    let bounds = convex.compute_aabb(&pose.inv_mul(convex_pose));
    field.map_elements_in_local_aabb(&bounds, &mut |_, triangle| {
        deepest =
            test(triangle).into_iter().chain(deepest).min_by(|a, b| a.dist.total_cmp(&b.dist));
    });
    deepest
}
