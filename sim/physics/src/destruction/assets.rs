//! The collections of a world, which its instances share.

use std::sync::Arc;

use glam::Vec3;
use throng_ecs::{Encode, Plain, Resource, World};
use twox_hash::XxHash3_128;

use super::hulls::hull;
use crate::error::{Result, invalid, require};
use crate::fracture::{Bounds, Collection, Piece};
use crate::{Body, BodySetup, Material, Motion, Pose, SetupId, add_setup, limits, mass_properties};

const DENSITY: [f32; 2] = [1.0, 1e5];

/// The name of a collection in one world; see [`add_asset`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Plain)]
pub struct AssetId(u32);

/// Cooks a collection's leaves and adds it to the world's state, where it stays. An equal
/// collection of an equal material gives the same id. A simulation processor may call it.
///
/// # Panics
/// If destruction is not [installed](super::install) in the world.
pub fn add_asset(world: &World, collection: Collection, material: Material) -> Result<AssetId> {
    limits::number("the density", material.density, DENSITY)?;
    let volume: f32 = collection.leaves().map(|(_, leaf)| leaf.volume()).sum();
    limits::number("the mass", volume * material.density, limits::MASS)?;
    let hulls = collection.leaves().map(|(_, leaf)| hull(leaf, material));
    let setup = add_setup(world, &BodySetup::new(hulls))?;
    // A hull that the solver cannot use is refused now, and not by the first step.
    mass_properties(world, &Body::new(setup, Motion::DYNAMIC), None)?;

    let asset = Asset::new(collection, setup, material.density);
    let mut assets = world.resource_mut::<Assets>();
    let is_same = |it: &Asset| it.setup == setup && it.collection == asset.collection;
    if let Some(at) = assets.list.iter().position(is_same) {
        return Ok(AssetId(at as u32));
    }
    let id = AssetId(assets.list.len() as u32);
    require!((id.0 as usize) < limits::SETUPS, "the world already has {} assets", id.0);
    let mut bytes = assets.digest.to_le_bytes().to_vec();
    asset.encode(&mut bytes);
    assets.digest = XxHash3_128::oneshot(&bytes);
    assets.list.push(asset);
    Ok(id)
}

/// The world's collections, in the order of their ids; none if destruction is not installed.
pub fn assets(world: &World) -> Vec<(AssetId, Arc<Collection>)> {
    if !world.has_resource::<Assets>() {
        return Vec::new();
    }
    let assets = world.resource::<Assets>();
    (0..).map(AssetId).zip(assets.list.iter().map(|it| Arc::clone(&it.collection))).collect()
}

/// A collection, and the setup that has one shape for each of its leaves.
#[derive(Debug)]
pub(super) struct Asset {
    pub collection: Arc<Collection>,
    pub setup: SetupId,
    pub density: f32,
    /// By shape: its piece.
    pub leaves: Vec<u32>,
    /// By piece, and one more: how many leaves come before it. For a leaf, that is its shape.
    pub shapes_before: Vec<u32>,
    /// The box around all its pieces.
    bounds: Bounds,
}

impl Asset {
    fn new(collection: Collection, setup: SetupId, density: f32) -> Self {
        let leaves: Vec<u32> = collection.leaves().map(|(number, _)| number).collect();
        let before = |piece| leaves.partition_point(|&leaf| leaf < piece) as u32;
        let shapes_before = (0..=collection.pieces().len() as u32).map(before).collect();
        let corners = collection.pieces().iter().flat_map(|it| [it.bounds().low, it.bounds().high]);
        let bounds = Bounds::around(corners);
        Self { collection: Arc::new(collection), setup, density, leaves, shapes_before, bounds }
    }

    /// The number and the piece of each of these shapes, which must be the setup's.
    pub fn leaves_of<'a>(&'a self, shapes: &'a [u32]) -> impl Iterator<Item = (usize, &'a Piece)> {
        let numbers = shapes.iter().map(|&shape| self.leaves[shape as usize] as usize);
        numbers.map(|number| (number, &self.collection.pieces()[number]))
    }

    pub fn has_shapes(&self, shapes: &[u32]) -> bool {
        shapes.iter().all(|&shape| (shape as usize) < self.leaves.len())
    }

    /// A box in the world around some shapes, which are in ascending order. It is the box of the smallest piece that
    /// holds them all, so many shapes take no longer than one.
    pub fn bounds_of(&self, shapes: &[u32], pose: Pose) -> Bounds {
        let piece = |number: u32| &self.collection.pieces()[number as usize];
        let [first, last] =
            [shapes.first(), shapes.last()].map(|it| self.leaves.get(*it? as usize).copied());
        let enclosing = std::iter::successors(first.map(piece), |it| it.parent().map(piece))
            .find(|it| last.is_some_and(|last| it.span().contains(&last)));
        let Bounds { low, high } = enclosing.map_or(self.bounds, Piece::bounds);
        let half_axes = Vec3::AXES.map(|axis| (pose.rotation * (axis * (high - low) / 2.0)).abs());
        Bounds::safely_around(pose.transform(low.midpoint(high)), half_axes.iter().sum())
    }

    /// The mass of some shapes, and its centre in the collection's frame.
    pub fn mass_of(&self, shapes: &[u32]) -> (f32, Vec3) {
        let (mut volume, mut moment) = (0.0, Vec3::ZERO);
        for (_, leaf) in self.leaves_of(shapes) {
            volume += leaf.volume();
            moment += leaf.centroid() * leaf.volume();
        }
        (volume * self.density, if volume > 0.0 { moment / volume } else { Vec3::ZERO })
    }
}

impl Encode for Asset {
    fn encode(&self, output: &mut Vec<u8>) {
        self.collection.encode(output);
        self.setup.encode(output);
        self.density.encode(output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        let (collection, setup) = (Collection::decode(input)?, SetupId::decode(input)?);
        let density = f32::decode(input).filter(|it| (DENSITY[0]..=DENSITY[1]).contains(it))?;
        Some(Self::new(collection, setup, density))
    }
}

/// The resource that holds the assets. A digest stands for them in the hash.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "physics::Assets")]
pub(super) struct Assets {
    digest: u128,
    #[unhashed]
    list: Vec<Asset>,
}

impl Assets {
    pub fn get(&self, id: AssetId) -> Result<&Asset> {
        let unknown = || invalid(format!("the world has no asset {}", id.0));
        self.list.get(id.0 as usize).ok_or_else(unknown)
    }
}
