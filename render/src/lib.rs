//! Turns entities into arrays that any graphics back end can draw.
//!
//! Once a tick, [`Batches`] walks the entities and publishes a [`Frame`]. On any thread and at any
//! rate, [`DrawLists`] culls that frame for a [`Camera`] and gives the arrays to upload.
//!
//! Vectors, quaternions and matrices are those of `glam` 0.33.
//!
//! ```
//! use std::sync::Arc;
//!
//! use glam::{Vec3, vec3};
//! use throng_ecs::World;
//! use throng_render::model::{Baker, Vertex};
//! use throng_render::{Batches, Camera, DrawLists, Instance, Surface, View};
//!
//! let mut baker = Baker::new(vec![Vertex::default(); 3], vec![vec![0, 1, 2]]);
//! baker.clip("still", 0.0, 1, |_, corners, _| corners.extend(Vec3::AXES))?;
//! let mut batches = Batches::new();
//! let tents = batches.batch(&Arc::new(baker.bake()?), Surface::default());
//!
//! let mut world = World::new();
//! world.spawn_batch([(vec3(0.0, 0.0, 0.0),), (vec3(0.0, 900.0, 0.0),)]);
//! batches.fill::<&Vec3>(&mut world.query(), |_, &place, _| {
//!     Some((tents, Instance::new(place, Vec3::X)))
//! });
//! let frame = batches.publish(1, 15);
//!
//! let mut lists = DrawLists::new();
//! lists.update(&frame, &View::new(Camera::new(vec3(9.0, 0.0, 9.0), Vec3::ZERO, [640, 360])));
//! assert_eq!(lists.iter().map(|list| list.len()).sum::<usize>(), 1);
//! # Ok::<(), throng_render::model::ModelError>(())
//! ```

mod backdrop;
mod batches;
mod camera;
mod draw;
mod effects;
mod frame;
mod instance;
mod layer;
mod material;
pub mod model;
mod plain;
pub mod rigid;

pub use backdrop::{Backdrop, Fog, Ground, team_colour};
pub use batches::{BatchId, Batches};
pub use camera::Camera;
pub use draw::{DrawList, DrawLists, Highlights, View};
pub use effects::{Effect, Effects, Shape};
pub use frame::{Batch, Frame};
pub use instance::{Animation, Flags, Instance, Marks, Pose, Status};
pub use material::{Array, Detail, Material, Surface};
pub use plain::{Plain, Transform, Up};
