//! One file for each processor, with the fragments and resources that it keeps up.

pub(crate) mod apply_damage;
pub(crate) mod attack;
pub(crate) mod build_grid;
pub(crate) mod find_targets;
pub(crate) mod march;
pub(crate) mod move_units;
pub(crate) mod refresh_routes;
pub(crate) mod sort_rows;
pub(crate) mod track_progress;
