//! One file for each processor, with the fragments and resources that it keeps up.

pub(crate) mod afflict;
pub(crate) mod apply_damage;
pub(crate) mod attack;
pub(crate) mod build_grid;
pub(crate) mod bury;
pub(crate) mod carry_out_orders;
pub(crate) mod collect_loot;
pub(crate) mod expire;
pub(crate) mod fall;
pub(crate) mod find_targets;
pub(crate) mod fly_projectiles;
pub(crate) mod give_timed_orders;
pub(crate) mod judge;
pub(crate) mod knock_back;
pub(crate) mod lift_fog;
pub(crate) mod march;
pub(crate) mod move_units;
pub(crate) mod pitch_camps;
pub(crate) mod place_obstacles;
pub(crate) mod refresh_routes;
pub(crate) mod rouse;
pub(crate) mod send_waves;
pub(crate) mod sort_rows;
pub(crate) mod spawn;
pub(crate) mod track_progress;
