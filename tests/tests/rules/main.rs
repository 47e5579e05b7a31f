//! The rules of a battle, each against a formula or brute force.

mod arena;
mod attacks;
mod behaviour;
mod bodies;
mod body_walls;
mod damage;
mod declared;
#[path = "../field/mod.rs"]
mod field;
mod fog;
mod movement;
mod orders;
mod own_game;
mod picking;
mod projectiles;
mod queries;
mod reinforcements;
mod routes;
mod script_effects;
mod script_hits;
mod script_language;
mod script_limits;
mod script_manual;
mod script_world;
mod scripts;
mod siege;
mod structure_targets;
mod tower_defence;
mod trigger_changes;
mod triggers;
mod victory;
