//! Structures and loose rigid bodies, through [`throng_physics`]. A battle whose rules have no bodies has none of this.
//!
//! Read the pieces with [`throng_physics::destruction::read_leaves`], from the battle's world.
//! A query sees the units too if it includes the [`Battlefield`](crate::Battlefield):
//!
//! ```
//! use throng_battle::{Battle, Scenario, Simd, bodies};
//! use throng_math::vec3;
//! use throng_physics::Filter;
//!
//! let mut battle = Battle::new(&Scenario::load("siege")?, Simd::detect())?;
//! let (shapes, field) = (battle.collision_world(), battle.battlefield());
//! let filter = Filter::objects([bodies::UNITS, bodies::PIECES]).including(&field);
//! let hits = shapes.trace_all(vec3(0.0, 90.0, 1.0), vec3(260.0, 90.0, 1.0), &filter)?;
//! assert!(hits.len() > 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod block_ways;
mod build;
pub(crate) mod crush_units;
mod floor;
mod impact;
pub(crate) mod land_blows;
mod pieces;
pub(crate) mod place_targets;
pub(crate) mod place_walls;
mod queries;
pub(crate) mod send_fields;
pub(crate) mod settle_bodies;
mod standing;
pub(crate) mod strike_bodies;
mod wall_boxes;

pub(crate) use build::{build, install};
use throng_ecs::Fragment;
use throng_physics::{Collision, CollisionChannel, Response, Responses};

/// The object type of the terrain. The map's walls collide as this type too, but no query finds them.
pub const GROUND: CollisionChannel = CollisionChannel::new(0).unwrap();
/// The object type of a structure's pieces, standing or fallen.
pub const PIECES: CollisionChannel = CollisionChannel::new(1).unwrap();
/// The object type of loose bodies.
pub const LOOSE: CollisionChannel = CollisionChannel::new(2).unwrap();
/// The object type of units.
pub const UNITS: CollisionChannel = CollisionChannel::new(3).unwrap();

/// The fragment of a structure that one of the scenario's placements made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Building")]
pub struct Building(u32);

impl Building {
    /// Its index in `Rules::placements`, which names its structure.
    pub fn placement(self) -> usize {
        self.0 as usize
    }
}

/// The fragment of one of the scenario's loose bodies.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Loose")]
#[repr(C)]
pub struct Loose {
    number: u32,
    mass: f32,
    /// The distance from its origin to its farthest point.
    reach: f32,
}

impl Loose {
    /// Its index in `Rules::bodies`.
    pub fn number(self) -> usize {
        self.number as usize
    }
}

/// The collision of an object of this type that blocks everything.
const fn solid(channel: CollisionChannel) -> Collision {
    Collision::new(channel, Responses::all(Response::Block))
}
