//! The recipe for a collection, and the fracture that follows it.

use glam::DVec3;
use throng_math::{Purpose, Random};

use super::collection::Rules;
use super::connections::{connect, find_overlap};
use super::polytope::{Plane, Polytope};
use super::{
    Bounds, Collection, ConvexMesh, FractureError, MAX_LEVELS, MAX_PIECES, MAX_REACH, MAX_SOLIDS,
    Piece, Solid, is_in_reach,
};

const FRACTURE: Purpose = Purpose::new("fracture");

/// Solids, anchors and damage thresholds, from which to build a [`Collection`].
///
/// ```
/// use throng_math::vec3;
/// use throng_physics::fracture::{Blueprint, Cut, Solid};
///
/// let wall = Solid::cuboid(vec3(0.0, 0.0, 2.0), vec3(6.0, 0.5, 2.0))
///     .cut(Cut::slices([3, 1, 2], 0.0))
///     .cut(Cut::voronoi(4));
/// let collection = Blueprint::new(7).solid(wall).thresholds([5e3, 2e4]).build()?;
/// assert_eq!(collection.leaves().count(), 24);
/// # Ok::<(), throng_physics::fracture::FractureError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Blueprint {
    seed: u64,
    solids: Vec<Solid>,
    anchors: Vec<Bounds>,
    rules: Rules,
}

impl Blueprint {
    /// The damage threshold unless others are given, in newton seconds.
    const DEFAULT_THRESHOLD: f32 = 5_000.0;

    /// A blueprint with no solids yet. The seed decides the sites and the jitter.
    pub fn new(seed: u64) -> Self {
        let thresholds = vec![Self::DEFAULT_THRESHOLD];
        let rules = Rules { thresholds, max_level: MAX_LEVELS as u32 - 1, clustering: true };
        Self { seed, solids: Vec::new(), anchors: Vec::new(), rules }
    }

    /// Adds a solid. It may touch the others, but not overlap them.
    pub fn solid(mut self, solid: Solid) -> Self {
        self.solids.push(solid);
        self
    }

    /// Fixes to the world each leaf that reaches into a box, until that leaf itself breaks off.
    pub fn anchor(mut self, region: Bounds) -> Self {
        self.anchors.push(region);
        self
    }

    /// Sets the damage threshold of each level, in newton seconds, from level 0. Deeper levels reuse
    /// the last. The default is 5,000.
    pub fn thresholds(mut self, thresholds: impl IntoIterator<Item = f32>) -> Self {
        self.rules.thresholds = thresholds.into_iter().collect();
        self
    }

    /// Keeps the pieces below a level from ever breaking off.
    pub fn max_level(mut self, level: u32) -> Self {
        self.rules.max_level = level;
        self
    }

    /// With `false`, nothing holds together: each leaf is a body from the start.
    pub fn clustering(mut self, on: bool) -> Self {
        self.rules.clustering = on;
        self
    }

    /// Cuts the solids and connects the leaves.
    pub fn build(&self) -> Result<Collection, FractureError> {
        let mut builder = Builder { blueprint: self, pieces: Vec::new(), leaves: Vec::new() };
        for (solid, shape) in self.shapes()?.into_iter().enumerate() {
            for piece in builder.cut(solid, 0, &shape).unwrap_or_else(|| vec![shape]) {
                builder.add(solid, None, 0, piece)?;
            }
        }
        let Builder { pieces, leaves, .. } = builder;
        let mut connections = if self.rules.clustering { connect(&leaves) } else { Vec::new() };
        let group = |number: u32| pieces[number as usize].group;
        connections.retain(|it| group(it.pieces[0]) == group(it.pieces[1]));
        Ok(Collection { pieces, connections, rules: self.rules.clone() })
    }

    /// The uncut solids, after every check that needs no cutting.
    fn shapes(&self) -> Result<Vec<Polytope>, FractureError> {
        let refuse = |place: &str, cause: String| Err(FractureError::new(place, cause));
        if !(1..=MAX_SOLIDS).contains(&self.solids.len()) {
            return refuse("solids", format!("there must be 1 to {MAX_SOLIDS}"));
        }
        if !self.rules.has_valid_thresholds() {
            let cause = format!("there must be 1 to {MAX_LEVELS}, each finite and above 0");
            return refuse("thresholds", cause);
        }
        if self.anchors.len() > MAX_SOLIDS {
            return refuse("anchors", format!("there can be at most {MAX_SOLIDS}"));
        }
        let is_box = |it: &Bounds| is_in_reach(it.low) && is_in_reach(it.high) && it.touches(*it);
        if let Some(at) = self.anchors.iter().position(|anchor| !is_box(anchor)) {
            let cause = format!("it must run from low to high, within {MAX_REACH} m of the origin");
            return refuse(&format!("anchors[{at}]"), cause);
        }
        let mut shapes = Vec::new();
        for (at, solid) in self.solids.iter().enumerate() {
            let place = format!("solids[{at}]");
            if solid.cuts.len() > MAX_LEVELS {
                return refuse(&place, format!("it can have at most {MAX_LEVELS} cuts"));
            }
            for (level, cut) in solid.cuts.iter().enumerate() {
                cut.check()
                    .map_err(|it| FractureError::new(format!("{place}.cuts[{level}]"), it))?;
            }
            shapes.push(solid.polytope().map_err(|cause| FractureError::new(place, cause))?);
        }
        match find_overlap(&shapes) {
            Some([a, b]) => refuse(&format!("solids[{b}]"), format!("it overlaps solids[{a}]")),
            None => Ok(shapes),
        }
    }
}

/// The pieces so far, and the exact shapes of the leaves among them.
struct Builder<'a> {
    blueprint: &'a Blueprint,
    pieces: Vec<Piece>,
    leaves: Vec<(u32, Polytope)>,
}

impl Builder<'_> {
    /// The pieces of a level, if the solid has that level and the shape comes apart.
    fn cut(&self, solid: usize, level: u32, shape: &Polytope) -> Option<Vec<Polytope>> {
        let Blueprint { seed, solids, .. } = self.blueprint;
        let mut random = Random::new(*seed, level.into(), self.pieces.len() as u64, FRACTURE);
        let cut = solids[solid].cuts.get(level as usize)?;
        Some(cut.apply(shape, solids[solid].axes(), &mut random)).filter(|all| all.len() > 1)
    }

    fn add(
        &mut self,
        solid: usize,
        parent: Option<u32>,
        level: u32,
        shape: Polytope,
    ) -> Result<(), FractureError> {
        if self.pieces.len() == MAX_PIECES {
            let cause = format!("its cuts take the collection past {MAX_PIECES} pieces");
            return Err(FractureError::new(format!("solids[{solid}]"), cause));
        }
        let (number, bounds) = (self.pieces.len() as u32, shape.bounds());
        let Solid { group, state, .. } = self.blueprint.solids[solid];
        let mut anchors = self.blueprint.anchors.iter().filter(|anchor| anchor.touches(bounds));
        self.pieces.push(Piece {
            parent,
            span: [number, number + 1],
            level,
            solid: solid as u32,
            group,
            state,
            is_anchored: anchors.any(|&anchor| reaches_into(&shape, anchor)),
            volume: shape.volume() as f32,
            centroid: shape.centroid().as_vec3(),
            bounds,
            mesh: ConvexMesh::new(&shape),
        });
        let Some(children) = self.cut(solid, level + 1, &shape) else {
            self.leaves.push((number, shape));
            return Ok(());
        };
        children.into_iter().try_for_each(|it| self.add(solid, Some(number), level + 1, it))?;
        self.pieces[number as usize].span[1] = self.pieces.len() as u32;
        Ok(())
    }
}

fn reaches_into(shape: &Polytope, region: Bounds) -> bool {
    let mut common = shape.clone();
    for axis in DVec3::AXES {
        common.clip(Plane::through(region.high.as_dvec3(), axis), false);
        common.clip(Plane::through(region.low.as_dvec3(), -axis), false);
    }
    !common.faces.is_empty()
}
