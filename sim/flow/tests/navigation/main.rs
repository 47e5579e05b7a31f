//! Tiled navigation against independent answers: exact Dijkstra, Euclid and brute force.

mod clearance;
mod handover;
mod rig;
mod routes;
mod schedule;
