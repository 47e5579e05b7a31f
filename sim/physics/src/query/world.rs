//! A bounding volume hierarchy of the shapes that queries can find, kept up to date from the fragments.

use std::sync::Arc;

use glam::Vec3;
use parking_lot::Mutex;
use rapier3d::math::Pose as SolverPose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::shape::SharedShape;
use throng_ecs::{Entity, Parent, Plain, Resource, World};

use crate::error::Result;
use crate::shapes::{Setup, Setups, ShapeCache};
use crate::table::{Table, same_bits};
use crate::{Activity, Body, Collision, Pose, Region, Subset, Usage, limits};

/// What is added around each shape's box, so that rounding hides no hit.
pub(super) const MARGIN: f32 = 0.01;

/// The resource that keeps the last [`CollisionWorld`], for the next to start from.
#[derive(Debug, Default, Resource)]
#[channel(derived, name = "physics::Index")]
pub struct Index(Mutex<Arc<CollisionWorld>>);

/// The bodies of one moment, for traces, sweeps and overlaps. Any number of threads can ask at once.
#[derive(Clone, Debug, Default)]
pub struct CollisionWorld {
    pub(super) bodies: Table<Entry>,
    leaves: Vec<Option<Leaf>>,
    free: Vec<u32>,
    tree: Bvh,
    /// The leaves that were added, removed or moved since the tree was last updated.
    changed: Vec<u32>,
    /// How many changes the tree has taken since it was built. Each makes it a little worse.
    changes_since_build: usize,
}

/// All that a query needs to know of a body, but for its shapes. It is part of the collision file.
#[derive(Clone, Copy, Debug, Plain)]
#[repr(C)]
pub(super) struct Placement {
    pub owner: Entity,
    pub pose: Pose,
    pub scale: Vec3,
    pub collision: Collision,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub placement: Placement,
    pub setup: Arc<Setup>,
    pub subset: Option<Vec<u32>>,
    leaves: Vec<u32>,
}

/// One shape of one body.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    pub entity: Entity,
    pub number: u32,
    pub shape: SharedShape,
    pub pose: SolverPose,
    pub bounds: Aabb,
    /// Whether it serves simple queries, and whether complex ones.
    pub serves: [bool; 2],
    local: SolverPose,
}

impl CollisionWorld {
    /// The bodies as their fragments have them now, except those that are disabled, physics-only or invalid. It visits
    /// every body, so call it once for many queries. Drop the result before the next call, or that call must copy it.
    ///
    /// # Panics
    /// If physics is not installed in the world, or a body's fragments are borrowed mutably.
    pub fn of(world: &World) -> Arc<Self> {
        let index = world.resource::<Index>();
        let mut latest = index.0.lock();
        Arc::make_mut(&mut latest).follow(world);
        Arc::clone(&latest)
    }

    /// How many bodies it has.
    pub fn len(&self) -> usize {
        self.bodies.rows().len()
    }

    /// Whether it has no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn follow(&mut self, world: &World) {
        let (setups, cache) = (world.resource::<Setups>(), world.resource::<ShapeCache>());
        let mut all = world.query::<(
            Entity,
            &Body,
            &Pose,
            Option<&Subset>,
            Option<&Activity>,
            Option<&Parent>,
        )>();
        for (entity, body, &pose, subset, activity, parent) in &mut all {
            if body.usage.has(Usage::QUERY)
                && activity != Some(&Activity::DISABLED)
                && let Ok(setup) = setups.get(body.setup)
            {
                let owner = parent.map_or(entity, |it| it.get());
                let placement =
                    Placement { owner, pose, scale: body.scale, collision: body.collision };
                // The step reports a body that is refused.
                _ = self.declare(entity, placement, setup, subset.map(|it| &it.0[..]), &cache);
            }
        }
        self.settle();
    }

    /// Adds or updates a body. A body that is refused is removed.
    pub(super) fn declare(
        &mut self,
        entity: Entity,
        placement: Placement,
        setup: &Arc<Setup>,
        subset: Option<&[u32]>,
        cache: &ShapeCache,
    ) -> Result<()> {
        let check = || placement.pose.check().and_then(|()| placement.collision.check());
        if let Some(entry) = self.bodies.mark(entity) {
            let keeps_shapes = entry.setup.key == setup.key
                && same_bits(&entry.placement.scale, &placement.scale)
                && entry.subset.as_deref() == subset;
            if keeps_shapes && same_bits(&entry.placement, &placement) {
                return Ok(());
            } else if keeps_shapes && check().is_ok() {
                entry.placement = placement;
                for &id in &entry.leaves {
                    self.leaves[id as usize].iter_mut().for_each(|it| it.place(placement.pose));
                }
                self.changed.extend(&entry.leaves);
                return Ok(());
            }
            self.bodies.remove(entity).into_iter().for_each(|entry| self.release(entry));
        }
        check()?;
        limits::scale(placement.scale)?;

        let complex = setup.complex(subset);
        let simple = setup.simple(subset)?.into_iter().map(|it| (it, [true, complex.is_empty()]));
        let make_leaf = |(number, serves)| {
            let scaled = cache.scaled(setup, number, placement.scale)?;
            let (shape, local, bounds) = (scaled.shape, scaled.pose, Aabb::new_invalid());
            let mut leaf = Leaf { entity, number, shape, pose: local, bounds, serves, local };
            leaf.place(placement.pose);
            Ok(leaf)
        };
        let leaves: Result<Vec<Leaf>> =
            simple.chain(complex.clone().map(|it| (it, [false, true]))).map(make_leaf).collect();
        let leaves = leaves?.into_iter().map(|leaf| self.store(leaf)).collect();
        let (setup, subset) = (Arc::clone(setup), subset.map(<[u32]>::to_vec));
        self.bodies.insert(entity, Entry { placement, setup, subset, leaves });
        Ok(())
    }

    /// Removes the bodies that were not declared, and brings the tree up to date.
    pub(super) fn settle(&mut self) {
        self.bodies.remove_unmarked().into_iter().for_each(|entry| self.release(entry));
        self.changes_since_build += self.changed.len();
        let count = self.leaves.len() - self.free.len();
        if self.changes_since_build > 4 * count || 2 * self.changed.len() > count {
            (self.tree, self.changes_since_build) = (build_tree(&self.leaves), 0);
            self.changed.clear();
        }
        for id in self.changed.drain(..) {
            self.tree.remove(id);
            if let Some(leaf) = &self.leaves[id as usize] {
                self.tree.insert(leaf.bounds, id);
            }
        }
    }

    /// The leaves whose boxes the region meets, each with its entry fraction and its body, in no defined order.
    pub(super) fn near(&self, region: &Region) -> impl Iterator<Item = (f32, &Leaf, &Entry)> {
        let ids = self.tree.leaves(|node| region.entry(node.mins(), node.maxs()).is_some());
        ids.filter_map(|id| {
            let leaf = self.leaves[id as usize].as_ref()?;
            let entry = region.entry(leaf.bounds.mins, leaf.bounds.maxs)?;
            Some((entry, leaf, self.bodies.get(leaf.entity)?))
        })
    }

    pub(super) fn leaves_of<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Leaf> {
        entry.leaves.iter().filter_map(|&id| self.leaves[id as usize].as_ref())
    }

    fn store(&mut self, leaf: Leaf) -> u32 {
        let id = self.free.pop().unwrap_or_else(|| {
            self.leaves.push(None);
            self.leaves.len() as u32 - 1
        });
        self.leaves[id as usize] = Some(leaf);
        self.changed.push(id);
        id
    }

    fn release(&mut self, entry: Entry) {
        entry.leaves.iter().for_each(|&id| self.leaves[id as usize] = None);
        self.changed.extend(&entry.leaves);
        self.free.extend(entry.leaves);
    }
}

/// A tree of the leaves that are present, each under its index.
fn build_tree(leaves: &[Option<Leaf>]) -> Bvh {
    let boxes =
        leaves.iter().enumerate().filter_map(|(id, leaf)| Some((id, leaf.as_ref()?.bounds)));
    if boxes.clone().nth(2).is_some() {
        return Bvh::from_iter(BvhBuildStrategy::Binned, boxes);
    }
    // Given one or two leaves, parry's `from_iter` takes their ids to be 0 and 1, and panics if not.
    let mut tree = Bvh::new();
    boxes.for_each(|(id, bounds)| tree.insert(bounds, id as u32));
    tree
}

impl Leaf {
    fn place(&mut self, body: Pose) {
        self.pose = body.to_solver() * self.local;
        self.bounds = self.shape.compute_aabb(&self.pose).loosened(MARGIN);
    }
}
