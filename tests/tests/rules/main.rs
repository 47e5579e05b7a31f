//! The rules of a battle, each against a formula or brute force.

mod attacks;
mod behaviour;
mod bodies;
mod damage;
#[path = "../field/mod.rs"]
mod field;
mod fog;
mod movement;
mod orders;
mod own_game;
mod picking;
mod projectiles;
mod queries;
mod routes;
mod siege;
mod stage;
mod victory;
