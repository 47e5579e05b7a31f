//! Contacts between a height field and a shape that spans much of it.
//!
//! Parry keeps about 400 bytes for each triangle within a shape's axis-aligned bounds, touched or not. That speeds up a
//! small shape, but a long diagonal beam would need them for most of a map. Here only touching triangles are kept.

use std::sync::LazyLock;

use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData, NarrowPhase};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance,
    ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{HeightField, Shape};

/// A shape is wide if its bounds cover more cells than this.
const WIDE: usize = 1024;

/// Parry's own dispatcher, as rapier has compiled it. To name its type here would compile all its generic code again.
fn parry() -> &'static dyn PersistentQueryDispatcher<ContactManifoldData, ContactData> {
    static DEFAULT: LazyLock<NarrowPhase> = LazyLock::new(NarrowPhase::new);
    DEFAULT.query_dispatcher()
}

/// Parry's dispatcher, except for that one case. Rapier does not save it.
pub(super) struct Dispatcher;

/// A height field and a convex shape.
struct Pair<'a> {
    field: &'a HeightField,
    shape: &'a dyn Shape,
    /// The shape's pose, in the field's frame.
    pose: Pose,
    is_field_first: bool,
}

impl<'a> Pair<'a> {
    fn if_wide(pose: &Pose, first: &'a dyn Shape, second: &'a dyn Shape) -> Option<Self> {
        let (field, shape, pose, is_field_first) = match first.as_heightfield() {
            Some(field) => (field, second, *pose, true),
            None => (second.as_heightfield()?, first, pose.inverse(), false),
        };
        let bounds = shape.is_convex().then(|| shape.compute_aabb(&pose))?;
        let under = bounds.intersection(field.root_aabb())?.extents();
        let cells = (under.x / field.cell_width()) * (under.z / field.cell_height());
        (cells > WIDE as f32).then_some(Self { field, shape, pose, is_field_first })
    }

    /// Updates the manifolds. Manifolds that persist keep their impulses.
    fn update_manifolds(&self, margin: f32, manifolds: &mut Vec<ContactManifold>) {
        let Self { field, shape, pose, is_field_first } = *self;
        let triangle_of =
            |it: &ContactManifold| if is_field_first { it.subshape1 } else { it.subshape2 };
        let mut old = std::mem::take(manifolds);
        crate::sort::sort_by(&mut old, |a, b| triangle_of(a).cmp(&triangle_of(b)));
        let (inverse, own_bounds) = (pose.inverse(), shape.compute_local_aabb().loosened(margin));
        let bounds = shape.compute_aabb(&pose).loosened(margin);
        field.map_elements_in_local_aabb(&bounds, &mut |id, triangle| {
            if !triangle.aabb(&inverse).intersects(&own_bounds) {
                return;
            }
            let mut pair = match old.binary_search_by_key(&id, triangle_of) {
                Ok(at) => old[at].take(),
                Err(_) if is_field_first => ContactManifold::with_data(id, 0, Default::default()),
                Err(_) => ContactManifold::with_data(0, id, Default::default()),
            };
            let normals = field.triangle_normal_constraints(id);
            let normals = normals.as_ref().map(|it| it as &dyn NormalConstraints);
            let (pose, [a, b], [on_a, on_b]): (_, [&dyn Shape; 2], _) = match is_field_first {
                true => (&pose, [triangle, shape], [normals, None]),
                false => (&inverse, [shape, triangle], [None, normals]),
            };
            let found =
                parry().contact_manifold_convex_convex(pose, a, b, on_a, on_b, margin, &mut pair);
            if found.is_ok() && !pair.points.is_empty() {
                manifolds.push(pair);
            }
        });
    }
}

/// Hands each of these methods on to parry.
macro_rules! forward_to_parry {
    ($($name:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> Result<$answer, Unsupported> {
            parry().$name($($argument),*)
        }
    )*};
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        margin: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let Some(pair) = Pair::if_wide(pose, a, b) else {
            return parry().contact_manifolds(pose, a, b, margin, manifolds, workspace);
        };
        pair.update_manifolds(margin, manifolds);
        // The workspace tells rapier that manifolds come and go, and parry must find no stale entry in it. Its type is
        // private, so an empty one is made by testing the same shapes far apart.
        let apart = Pose::from_translation(Vector::splat(1e30));
        *workspace = None;
        parry().contact_manifolds(&apart, a, b, margin, &mut Vec::new(), workspace)
    }

    forward_to_parry! {
        contact_manifold_convex_convex(
            pose: &Pose, a: &dyn Shape, b: &dyn Shape, on_a: Option<&dyn NormalConstraints>,
            on_b: Option<&dyn NormalConstraints>, margin: f32, manifold: &mut ContactManifold
        ) -> ();
    }
}

impl QueryDispatcher for Dispatcher {
    forward_to_parry! {
        intersection_test(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection;
        distance(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        contact(pose: &Pose, a: &dyn Shape, b: &dyn Shape, margin: f32) -> Option<Contact>;
        closest_points(pose: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32) -> ClosestPoints;
        cast_shapes(
            pose: &Pose, velocity: Vector, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            of_a: &NonlinearRigidMotion, a: &dyn Shape, of_b: &NonlinearRigidMotion, b: &dyn Shape,
            start: f32, end: f32, stops_within: bool
        ) -> Option<ShapeCastHit>;
    }
}

#[cfg(test)]
mod tests {
    use rapier3d::parry::shape::Cuboid;
    use rapier3d::parry::utils::Array2;

    use super::*;

    /// The triangles that a shape is sunk into, and how deep.
    fn depths(manifolds: &[ContactManifold]) -> Vec<(u32, u32, f32)> {
        let depth = |it: &ContactManifold| Some(it.find_deepest_contact()?.dist);
        let all = manifolds.iter().filter_map(|it| Some((it.subshape1, it.subshape2, depth(it)?)));
        all.filter(|it| it.2 < 0.0).collect()
    }

    /// The beam turns from along a row, where it is not wide, to aslant, and on to along a column.
    #[test]
    fn a_long_beam_touches_what_parry_finds_and_keeps_no_more() {
        let heights = Array2::from_fn(101, 101, |row, column| ((row * 7 + column * 3) % 5) as f32);
        let field = HeightField::new(heights, Vector::new(100.0, 0.2, 100.0));
        let beam = Cuboid::new(Vector::new(60.0, 0.5, 0.5));
        for is_field_first in [true, false] {
            let (mut ours, mut workspace) = (Vec::<ContactManifold>::new(), None);
            for (turn, is_wide) in [(0.0, false), (0.7, true), (0.9, true), (1.57, false)] {
                let pose = Pose::new(Vector::new(0.2, 0.9, 0.3), Vector::Y * turn);
                let (pose, [a, b]): (_, [&dyn Shape; 2]) = match is_field_first {
                    true => (pose, [&field, &beam]),
                    false => (pose.inverse(), [&beam, &field]),
                };
                let mut theirs = Vec::<ContactManifold>::new();
                parry().contact_manifolds(&pose, a, b, 0.02, &mut theirs, &mut None).unwrap();
                Dispatcher.contact_manifolds(&pose, a, b, 0.02, &mut ours, &mut workspace).unwrap();
                let (found, expected) = (depths(&ours), depths(&theirs));
                assert!(expected.len() > 100 && found.len() == expected.len(), "at {turn}");
                for (found, expected) in found.iter().zip(expected) {
                    assert_eq!((found.0, found.1), (expected.0, expected.1));
                    assert!((found.2 - expected.2).abs() < 0.01, "{found:?}, {expected:?}");
                }
                assert_eq!(ours.len() < theirs.len() / 10, is_wide, "at {turn}");
                assert!(workspace.is_some());
            }
        }
    }
}
