//! The result of fracture: a forest of pieces, and the graph that joins its leaves.

use std::ops::Range;

use throng_ecs::Encode;
use throng_math::Vec3;

use super::{Bounds, Connection, ConvexMesh, DynamicState, MAX_LEVELS, MAX_PIECES, is_in_reach};

/// Fractured solids, with the rules by which they break. A collection is immutable.
///
/// Pieces are numbered depth first: a cluster is followed by all its descendants.
#[derive(Clone, Debug, PartialEq)]
pub struct Collection {
    pub(super) pieces: Vec<Piece>,
    pub(super) connections: Vec<Connection>,
    pub(super) rules: Rules,
}

#[derive(Clone, Debug, PartialEq, Encode)]
pub(super) struct Rules {
    pub thresholds: Vec<f32>,
    pub max_level: u32,
    pub clustering: bool,
}

impl Rules {
    pub fn has_valid_thresholds(&self) -> bool {
        (1..=MAX_LEVELS).contains(&self.thresholds.len())
            && self.thresholds.iter().all(|&it| it > 0.0 && it.is_finite())
    }
}

/// A convex part of a [`Collection`]: a leaf, or a cluster that its children fill.
#[derive(Clone, Debug, PartialEq, Encode)]
pub struct Piece {
    pub(super) parent: Option<u32>,
    /// The start and end of the range of piece numbers that covers this piece and its descendants.
    pub(super) span: [u32; 2],
    pub(super) level: u32,
    pub(super) solid: u32,
    pub(super) group: u32,
    pub(super) state: DynamicState,
    pub(super) is_anchored: bool,
    pub(super) volume: f32,
    pub(super) centroid: Vec3,
    pub(super) bounds: Bounds,
    pub(super) mesh: ConvexMesh,
}

impl Collection {
    /// Every piece at every level, by number.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The pieces that have no children, with their numbers. They fill the solids.
    pub fn leaves(&self) -> impl Iterator<Item = (u32, &Piece)> {
        (0..).zip(&self.pieces).filter(|(_, piece)| piece.is_leaf())
    }

    /// The pairs of leaves that hold together, sorted. With clustering off there are none.
    pub fn connections(&self) -> &[Connection] {
        &self.connections
    }

    /// The strain at which a piece of a level breaks off. Deeper levels reuse the last threshold.
    pub fn threshold(&self, level: u32) -> f32 {
        let thresholds = &self.rules.thresholds;
        thresholds[(level as usize).min(thresholds.len() - 1)]
    }

    /// The deepest level whose pieces can break off.
    pub fn max_level(&self) -> u32 {
        self.rules.max_level
    }

    /// Whether its pieces start out joined.
    pub fn is_clustered(&self) -> bool {
        self.rules.clustering
    }

    fn is_valid(&self) -> bool {
        let (count, mut open) = (self.pieces.len(), Vec::<&Piece>::new());
        let fits = |(number, piece): (u32, _)| {
            open.retain(|cluster| cluster.span[1] > number);
            let (above, level) = (open.last().map(|cluster| cluster.span), open.len());
            open.push(piece);
            let Piece { parent, span: [start, end], volume, bounds, .. } = *piece;
            (start, parent, piece.level as usize) == (number, above.map(|it| it[0]), level)
                && (start + 1..=above.map_or(count as u32, |it| it[1])).contains(&end)
                && level < MAX_LEVELS
                && piece.state != DynamicState::UserDefined
                && (volume > 0.0 && volume.is_finite())
                && [piece.centroid, bounds.low, bounds.high].into_iter().all(is_in_reach)
                && piece.mesh.is_valid()
        };
        let is_leaf = |number: u32| self.pieces.get(number as usize).is_some_and(Piece::is_leaf);
        (1..=MAX_PIECES).contains(&count)
            && (0..).zip(&self.pieces).all(fits)
            && self.connections.iter().all(|it| it.pieces.into_iter().all(is_leaf))
            && self.rules.has_valid_thresholds()
    }
}

impl Encode for Collection {
    fn encode(&self, output: &mut Vec<u8>) {
        self.pieces.encode(output);
        self.connections.encode(output);
        self.rules.encode(output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        let (pieces, connections) = (Vec::decode(input)?, Vec::decode(input)?);
        Some(Self { pieces, connections, rules: Rules::decode(input)? }).filter(Self::is_valid)
    }
}

impl Piece {
    /// The cluster that holds it; `None` at level 0.
    pub fn parent(&self) -> Option<u32> {
        self.parent
    }

    /// The numbers of this piece and of its descendants.
    pub fn span(&self) -> Range<u32> {
        self.span[0]..self.span[1]
    }

    /// Whether it has no children.
    pub fn is_leaf(&self) -> bool {
        self.span().len() == 1
    }

    /// How many clusters hold it.
    pub fn level(&self) -> u32 {
        self.level
    }

    /// The index of its solid in the blueprint.
    pub fn solid(&self) -> u32 {
        self.solid
    }

    /// Its solid's cluster group.
    pub fn group(&self) -> u32 {
        self.group
    }

    /// The state in which it starts.
    pub fn initial_state(&self) -> DynamicState {
        self.state
    }

    /// Whether it reaches into an anchor.
    pub fn is_anchored(&self) -> bool {
        self.is_anchored
    }

    /// Its volume, in cubic metres.
    pub fn volume(&self) -> f32 {
        self.volume
    }

    /// Its centre of mass, in the collection's frame.
    pub fn centroid(&self) -> Vec3 {
        self.centroid
    }

    /// Its bounding box, in the collection's frame.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Its surface.
    pub fn mesh(&self) -> &ConvexMesh {
        &self.mesh
    }
}
