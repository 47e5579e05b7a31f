//! The rows in hecs. It has no storage outside archetypes, and no observers, links or resources.

mod changes;
mod library;
mod queries;

pub use changes::clear_stand_in;
pub use queries::{flagged_stand_in, join_stand_in, only_stand_in};
use throng_ecs_jobs::{Row, Size, Workload};

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    queries::prepare(row, size).or_else(|| changes::prepare(row, size))
}
