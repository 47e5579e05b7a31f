//! The battle's tick, in order.

use throng_crowd::Simd;
use throng_ecs::Processor;
use throng_sim::Stage;

use crate::processors::{
    apply_damage, attack, build_grid, find_targets, march, move_units, refresh_routes, sort_rows,
    track_progress,
};

pub(crate) fn stages(simd: Simd) -> [(Stage, Processor); 9] {
    [
        (Stage::Grid, Processor::new("build_grid", build_grid::run)),
        (Stage::Grid, Processor::new("refresh_routes", refresh_routes::run)),
        (Stage::Sense, Processor::new("find_targets", find_targets::run)),
        (Stage::Behaviour, Processor::new("attack", attack::run)),
        (Stage::Behaviour, Processor::new("march", march::run)),
        (Stage::Damage, Processor::new("apply_damage", apply_damage::run)),
        (Stage::Move, Processor::new("move_units", move_units::new(simd))),
        (Stage::PostSim, Processor::new("track_progress", track_progress::run)),
        (Stage::PostSim, Processor::new("sort_rows", sort_rows::run)),
    ]
}
