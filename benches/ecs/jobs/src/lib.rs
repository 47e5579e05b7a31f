//! What the ECS benchmark asks of each library, and the code that times and judges it.
//!
//! A [`Row`] names a job, and a [`Size`] a world. For each pair, a [`Contender`] builds a [`Scene`] and turns it into a
//! [`Workload`]. [`run`] samples the workloads in turn, and holds Throng to each [`Target`].

mod library;
mod measure;
mod report;
mod row;
mod scene;
mod targets;
pub mod values;
mod workload;

pub use library::{Entities, Library, Links, ManyToMany, OneToMany, Parenthood, Snapshots};
pub use measure::Contender;
pub use report::run;
pub use row::{Row, Size};
pub use scene::{Counter, Scene};
pub use targets::{Rival, Target};
pub use workload::{Sample, Workload};
