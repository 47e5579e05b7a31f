//! Finds which pieces share a face, and which solids overlap.

use throng_ecs::Encode;

use super::Bounds;
use super::polytope::{Plane, Polygon, Polytope, edges};
use crate::sort::sort_by;

/// Faces this many metres apart, or into each other, still touch.
const GAP: f64 = 1e-3;
/// The least area that joins two pieces, in square metres.
const MIN_AREA: f64 = 1e-6;
/// The cosine of the angle between the normals of faces that touch is below this.
const OPPOSED: f64 = -1.0 + 1e-6;

/// Two leaves that share a face.
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub struct Connection {
    pub(super) pieces: [u32; 2],
    area: f32,
}

impl Connection {
    /// The two pieces, the lower number first.
    pub fn pieces(self) -> [u32; 2] {
        self.pieces
    }

    /// The area that they share, in square metres.
    pub fn area(self) -> f32 {
        self.area
    }
}

/// The connections between numbered shapes, sorted by their numbers, which must ascend.
pub(super) fn connect(leaves: &[(u32, Polytope)]) -> Vec<Connection> {
    let connection = |[a, b]: [usize; 2]| {
        let ((first, one), (second, other)) = (&leaves[a], &leaves[b]);
        let pairs = one.faces.iter().flat_map(|a| other.faces.iter().map(move |b| (a, b)));
        let area: f64 = pairs.map(|(a, b)| shared_area(a, b)).sum();
        (area >= MIN_AREA).then_some(Connection { pieces: [*first, *second], area: area as f32 })
    };
    near_pairs(leaves.iter().map(|(_, shape)| shape)).into_iter().filter_map(connection).collect()
}

/// The first two solids that reach into each other.
pub(super) fn find_overlap(solids: &[Polytope]) -> Option<[usize; 2]> {
    near_pairs(solids.iter()).into_iter().find(|&[a, b]| {
        let mut common = solids[a].clone();
        solids[b].faces.iter().for_each(|face| common.clip(face.plane.moved(-GAP), true));
        !common.faces.is_empty()
    })
}

/// The broad phase: sweep and prune along the axis on which the shapes are most spread out.
fn near_pairs<'a>(shapes: impl Iterator<Item = &'a Polytope>) -> Vec<[usize; 2]> {
    let mut boxes: Vec<_> = shapes.map(|it| it.bounds().grow(GAP as f32)).enumerate().collect();
    let spread = Bounds::around(boxes.iter().map(|(_, bounds)| bounds.low));
    let axis = (spread.high - spread.low).max_position();
    sort_by(&mut boxes, |a, b| a.1.low[axis].total_cmp(&b.1.low[axis]));
    let mut pairs = Vec::new();
    for (at, &(a, bounds)) in boxes.iter().enumerate() {
        let ahead = boxes[at + 1..].iter().take_while(|it| it.1.low[axis] <= bounds.high[axis]);
        pairs.extend(ahead.filter(|it| it.1.touches(bounds)).map(|&(b, _)| [a.min(b), a.max(b)]));
    }
    sort_by(&mut pairs, Ord::cmp);
    pairs
}

fn shared_area(one: &Polygon, other: &Polygon) -> f64 {
    if one.plane.normal.dot(other.plane.normal) > OPPOSED {
        return 0.0;
    }
    let mut common = one.clone();
    other.plane.moved(GAP).clip(&mut common.corners);
    other.plane.flipped().moved(GAP).clip(&mut common.corners);
    // The direction of a very short edge is only rounding.
    for (from, to) in edges(&other.corners).filter(|(from, to)| from.distance(*to) > 1e-7) {
        let outwards = (to - from).cross(other.plane.normal).normalize();
        Plane::through(from, outwards).clip(&mut common.corners);
    }
    common.area()
}
