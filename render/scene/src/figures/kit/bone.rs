//! Bones, and their transforms in a pose.
//!
//! Poses move hands and feet directly. Elbows and knees follow by inverse kinematics, so a planted foot stays planted.

use glam::{Affine3A, EulerRot, Mat3, Quat, Vec3};

use super::{Move, vector};

/// The root of the skeleton. Its pivot is on the ground.
pub const ROOT: Bone = Bone { link: Link::Root, pivot: [0; 3], right: false };

/// A pivot that parts are attached to. A bone off the centre line is declared on the left, at +y.
#[derive(Clone, Copy, PartialEq)]
pub struct Bone {
    pivot: [i32; 3],
    right: bool,
    link: Link,
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Root,
    On(&'static Bone),
    Between(&'static Bone, &'static Bone),
}

impl Bone {
    /// A bone that follows its parent. `pivot` is its place in the model at rest.
    pub const fn on(parent: &'static Self, pivot: [i32; 3]) -> Self {
        Self { link: Link::On(parent), pivot, right: false }
    }

    /// An elbow or a knee. It bends towards the side that it is on at rest.
    pub const fn between(top: &'static Self, end: &'static Self, pivot: [i32; 3]) -> Self {
        Self { link: Link::Between(top, end), pivot, right: false }
    }

    /// The bone's mirror image. A bone on the centre line is its own twin.
    pub const fn twin(self) -> Self {
        Self { right: !self.right && self.pivot[1] != 0, ..self }
    }

    /// The pivot's position in the model at rest.
    pub(super) fn pivot(self) -> Vec3 {
        vector(self.pivot) * self.mirror()
    }

    /// The transform from the bone's space, whose origin is the pivot, to the posed model.
    pub(super) fn transform(self, pose: &[Move]) -> Affine3A {
        let same_side = |bone: &Self| if self.right { bone.twin() } else { *bone };
        let carried = match self.link {
            Link::Root => Affine3A::IDENTITY,
            Link::On(parent) => {
                let offset = self.pivot() - same_side(parent).pivot();
                same_side(parent).transform(pose) * Affine3A::from_translation(offset)
            }
            Link::Between(top, end) => self.bend(same_side(top), same_side(end), pose),
        };
        carried * self.own_movement(pose)
    }

    /// Like `transform`, but aimed at another bone and stretched to reach it.
    pub(super) fn reach(self, end: Self, pose: &[Move]) -> Affine3A {
        let (aimed, stretch) = self.aim(end, pose);
        let axis = (end.pivot() - self.pivot()).normalize();
        let [x, y, z] = Vec3::AXES.map(|it| it + it.project_onto(axis) * (stretch - 1.0));
        aimed * Affine3A::from_mat3(Mat3::from_cols(x, y, z))
    }

    /// The bone's transform when it is rotated to face `end`, and their distance divided by their rest distance.
    fn aim(self, end: Self, pose: &[Move]) -> (Affine3A, f32) {
        let (transform, rest) = (self.transform(pose), end.pivot() - self.pivot());
        let posed = transform.inverse().transform_point3(end.transform(pose).translation.into());
        let swing = Quat::from_rotation_arc(rest.normalize(), posed.normalize());
        (transform * Affine3A::from_quat(swing), posed.length() / rest.length())
    }

    /// Two-bone inverse kinematics: the transform of the elbow or knee between `top` and `end`.
    fn bend(self, top: Self, end: Self, pose: &[Move]) -> Affine3A {
        let (aimed, stretch) = top.aim(end, pose);
        let (upper, whole) = (self.pivot() - top.pivot(), end.pivot() - top.pivot());
        let (above, below) = (upper.length(), upper.distance(whole));
        let span = whole.length() * stretch;
        // The law of cosines. A limb that is too short comes out straight.
        let along = (above * above - below * below + span * span) / (2.0 * span);
        let aside = (above * above - along * along).max(0.0).sqrt();
        let joint = whole.normalize() * along + upper.reject_from(whole).normalize() * aside;
        aimed * Affine3A::from_translation(joint)
    }

    fn own_movement(self, pose: &[Move]) -> Affine3A {
        let (mut shift, mut turn, mut size) = (Vec3::ZERO, Vec3::ZERO, 1.0);
        for movement in pose.iter().filter(|it| it.bone == self) {
            shift += vector(movement.shift) * movement.weight;
            turn += vector(movement.turn) * movement.weight;
            size -= f32::from(movement.vanish) * movement.weight;
        }
        // Mirroring y reverses the rotations about x and z.
        let turn = (turn * self.mirror() * self.mirror().y).map(f32::to_radians);
        let turn = Quat::from_euler(EulerRot::ZYX, turn.z, turn.y, turn.x);
        Affine3A::from_scale_rotation_translation(Vec3::splat(size), turn, shift * self.mirror())
    }

    fn mirror(self) -> Vec3 {
        Vec3::ONE.with_y(if self.right { -1.0 } else { 1.0 })
    }
}
