//! Rigid bodies, collision queries and destruction, inside the deterministic tick.
//!
//! Lengths are in metres, masses in kilograms and times in seconds. Up is z.
//!
//! ```
//! use throng_ecs::World;
//! use throng_math::vec3;
//! use throng_physics::{Body, BodySetup, Motion, PhysicsSettings, Pose, Shape, add_setup};
//! use throng_sim::{Runner, Stage};
//!
//! let mut runner = Runner::new(World::new(), 15);
//! throng_physics::install(runner.world_mut(), PhysicsSettings::default())?;
//! runner.schedule_mut().push(Stage::Move, throng_physics::step_bodies())?;
//!
//! let ball = add_setup(runner.world(), &BodySetup::new([Shape::sphere(0.5)]))?;
//! let start = Pose::at(vec3(0.0, 0.0, 10.0));
//! let ball = runner.world_mut().spawn(Body::new(ball, Motion::DYNAMIC).at(start));
//! runner.step(&mut ())?;
//! assert!(runner.world().get::<Pose>(ball)?.position.z < 10.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - A [`BodySetup`] holds shapes, which any number of bodies share.
//! - A body is an entity with a [`Body`] and a [`Pose`]. To change it, write to its fragments:
//!   [`step_bodies`] finds the change. A [`Joint`] is an entity too.
//! - [`PhysicsEvents`] says what the last step did.
//! - A [`CollisionWorld`] answers traces, sweeps and overlaps, and can be exported.
//! - A [`DebrisScene`] moves cosmetic bodies outside the simulation.
//! - [`fracture`] cuts solids into pieces, and [`destruction`] lets them come apart under
//!   collisions and [`fields`].

mod body;
mod channels;
mod debris;
pub mod destruction;
mod error;
mod events;
pub mod fields;
mod format;
pub mod fracture;
mod joint;
mod limits;
mod movement;
mod query;
mod settings;
mod shapes;
mod solver;
mod sort;
mod step;
mod table;
mod triggers;

pub use body::{Activity, Body, BodyFlags, Motion, Subset, Usage};
pub use channels::{Collision, CollisionChannel, Response, Responses};
pub use debris::{DebrisId, DebrisScene};
pub use error::PhysicsError;
pub use events::{Contact, JointBreak, PhysicsEvents, Refusal, Trigger};
pub use glam::Quat;
pub use joint::{Joint, JointKind};
pub use movement::{Attached, Forces, KinematicTarget, Pose, Velocity};
pub use query::{CollisionWorld, Filter, Hit, Overlap, Region, Thing, Things, Volume};
pub use settings::PhysicsSettings;
pub use shapes::{
    BodySetup, Cooker, MassProperties, Material, SetupId, Shape, add_setup, bounding_box,
    mass_properties, surfaces,
};
pub use step::{install, step_bodies};
