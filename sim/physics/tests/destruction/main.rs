//! Fields, fracture and destruction.

mod breaking;
mod collapse;
mod descriptions;
mod fracture;
mod harness;
mod nodes;
mod reach;
mod states;
mod targets;
