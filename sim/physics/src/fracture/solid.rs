//! A convex solid, and how it is to be cut.

use glam::{DVec3, Quat};
use throng_ecs::Encode;
use throng_math::Vec3;

use super::hull::hull;
use super::polytope::Polytope;
use super::{Cut, MAX_HULL_POINTS, MAX_REACH, MIN_THICKNESS, is_in_reach};

/// How a piece moves. A dynamic state field names these by number, as `i32::from` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode)]
#[non_exhaustive]
pub enum DynamicState {
    /// It never moves.
    Static = 1,
    /// It follows its instance's pose.
    Kinematic = 2,
    /// It is moved by gravity, contacts and fields.
    Dynamic = 3,
    /// It is dynamic, but at rest until something wakes it.
    Sleeping = 4,
    /// Whichever of the others its solid was given. On a solid it means dynamic.
    UserDefined = 5,
}

impl DynamicState {
    /// The state with this number. No state has 0, so a field can leave a piece as it is.
    pub fn from_number(number: i32) -> Option<Self> {
        [Self::Static, Self::Kinematic, Self::Dynamic, Self::Sleeping, Self::UserDefined]
            .into_iter()
            .find(|&state| i32::from(state) == number)
    }
}

impl From<DynamicState> for i32 {
    fn from(state: DynamicState) -> Self {
        state as Self
    }
}

/// One convex part of a [`Blueprint`](super::Blueprint), in the collection's frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid {
    shape: Shape,
    pub(super) cuts: Vec<Cut>,
    pub(super) group: u32,
    pub(super) state: DynamicState,
}

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Cuboid { centre: Vec3, rotation: Quat, half_size: Vec3 },
    Hull(Vec<Vec3>),
}

impl Solid {
    /// A box along the axes.
    pub fn cuboid(centre: Vec3, half_size: Vec3) -> Self {
        Self::rotated_cuboid(centre, Quat::IDENTITY, half_size)
    }

    /// A box that is turned about its centre. Slices follow its axes.
    pub fn rotated_cuboid(centre: Vec3, rotation: Quat, half_size: Vec3) -> Self {
        Self::new(Shape::Cuboid { centre, rotation, half_size })
    }

    /// The convex hull of some points.
    pub fn hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::new(Shape::Hull(points.into_iter().collect()))
    }

    /// Adds a level. The first cut makes the pieces of level 0; with none, the solid is that piece.
    pub fn cut(mut self, cut: Cut) -> Self {
        self.cuts.push(cut);
        self
    }

    /// Puts it in a cluster group, in place of group 0. Solids hold together only within a group.
    pub fn group(self, group: u32) -> Self {
        Self { group, ..self }
    }

    /// Sets the state in which its pieces start, in place of dynamic.
    pub fn state(self, state: DynamicState) -> Self {
        let is_own = state != DynamicState::UserDefined;
        Self { state: if is_own { state } else { DynamicState::Dynamic }, ..self }
    }

    fn new(shape: Shape) -> Self {
        Self { shape, cuts: Vec::new(), group: 0, state: DynamicState::Dynamic }
    }

    pub(super) fn axes(&self) -> [DVec3; 3] {
        match self.shape {
            Shape::Cuboid { rotation, .. } => {
                DVec3::AXES.map(|axis| rotation.as_dquat().normalize() * axis)
            }
            Shape::Hull(_) => DVec3::AXES,
        }
    }

    pub(super) fn polytope(&self) -> Result<Polytope, String> {
        let too_far = || format!("it is not within {MAX_REACH} m of the origin");
        let polytope = match &self.shape {
            Shape::Cuboid { rotation, .. } if !rotation.is_normalized() => {
                return Err("its rotation does not have length 1".to_owned());
            }
            &Shape::Cuboid { centre, half_size, .. } => {
                if !is_in_reach(centre) || !is_in_reach(half_size) {
                    return Err(too_far());
                }
                if !half_size.cmpgt(Vec3::ZERO).all() {
                    return Err("its size must be above 0 along each axis".to_owned());
                }
                Polytope::cuboid(centre.as_dvec3(), self.axes(), half_size.as_dvec3())
            }
            Shape::Hull(points) if points.len() > MAX_HULL_POINTS => {
                return Err(format!("a hull can have at most {MAX_HULL_POINTS} points"));
            }
            Shape::Hull(points) if !points.iter().all(|&point| is_in_reach(point)) => {
                return Err(too_far());
            }
            Shape::Hull(points) => hull(&points.iter().map(|it| it.as_dvec3()).collect::<Vec<_>>()),
        };
        if polytope.is_sliver() {
            return Err(format!("it is flat, or thinner than {MIN_THICKNESS} m"));
        }
        let is_near = polytope.corners().all(|corner| is_in_reach(corner.as_vec3()));
        if is_near { Ok(polytope) } else { Err(too_far()) }
    }
}
