//! Turns entities into arrays that a graphics back end can draw.

pub mod model;
