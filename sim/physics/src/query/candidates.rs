//! The broad phase of every query: the shapes that it may touch, in a deterministic order.

use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::shape::Shape;
use throng_ecs::Entity;

use super::world::MARGIN;
use crate::error::Result;
use crate::{CollisionWorld, Filter, Material, Region, Response, Thing};

/// A shape of a body, or a thing.
pub struct Candidate<'a> {
    /// The fraction of the query's path at which it enters this candidate's box.
    pub entry: f32,
    pub entity: Entity,
    pub owner: Entity,
    pub number: u32,
    pub blocks: bool,
    pub pose: Pose,
    kind: CandidateShape<'a>,
}

enum CandidateShape<'a> {
    Body(&'a dyn Shape, &'a crate::Shape),
    Thing(Thing),
}

impl Candidate<'_> {
    pub fn with_shape<T>(&self, work: impl FnOnce(&dyn Shape) -> T) -> T {
        match self.kind {
            CandidateShape::Body(shape, _) => work(shape),
            CandidateShape::Thing(thing) => thing.volume.with_shape(work),
        }
    }

    /// The material of one of the solver's triangles and, in a mesh, our number for it.
    pub fn surface(&self, triangle: u32) -> (Material, Option<u32>) {
        match self.kind {
            CandidateShape::Body(_, source) => source.surface(triangle),
            CandidateShape::Thing(thing) => (thing.material, None),
        }
    }
}

impl CollisionWorld {
    /// The candidates that the filter does not ignore, sorted by entry and then by id.
    pub(super) fn candidates(
        &self,
        region: &Region,
        filter: &Filter<'_>,
    ) -> Result<Vec<Candidate<'_>>> {
        let blocks = |ids, collision| match filter.response(ids, collision) {
            Response::Ignore => None,
            response => Some(response == Response::Block),
        };
        let mut all = Vec::new();
        for (entry, leaf, body) in self.near(region) {
            let (entity, owner, number) = (leaf.entity, body.placement.owner, leaf.number);
            if leaf.serves[usize::from(filter.is_complex)]
                && let Some(blocks) = blocks([entity, owner], body.placement.collision)
            {
                let kind = CandidateShape::Body(&*leaf.shape, body.setup.shape(number));
                all.push(Candidate { entry, entity, owner, number, blocks, pose: leaf.pose, kind });
            }
        }

        let mut outcome = Ok(());
        let mut add = |thing: Thing| {
            let Thing { entity, volume, .. } = thing;
            let Some(blocks) = blocks([entity; 2], thing.collision) else { return };
            if let Err(error) = volume.check().and_then(|()| thing.pose.check()) {
                outcome = Err(error.within(format_args!("the thing {entity:?}")));
                return;
            }
            let (pose, kind) = (thing.pose.to_solver(), CandidateShape::Thing(thing));
            let bounds = volume.with_shape(|shape| shape.compute_aabb(&pose)).loosened(MARGIN);
            if let Some(entry) = region.entry(bounds.mins, bounds.maxs) {
                all.push(Candidate { entry, entity, owner: entity, number: 0, blocks, pose, kind });
            }
        };
        filter.things.inspect(|things| things.near(region, &mut add));

        let id = |it: &Candidate<'_>| (it.entity, it.number);
        all.sort_by(|a, b| a.entry.total_cmp(&b.entry).then(id(a).cmp(&id(b))));
        outcome.map(|()| all)
    }
}
