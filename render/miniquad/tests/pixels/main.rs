//! Small pictures of boxes, against the camera's own projection and against each other.

mod costs;
mod effects;
mod fields;
mod ground;
mod harness;
mod models;
mod motion;
mod rigids;
