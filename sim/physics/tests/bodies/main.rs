//! Bodies and queries, against formulas and brute force. One binary, to keep linking short.

mod debris;
mod export;
mod harness;
mod hulls;
mod joints;
mod motion;
mod queries;
mod refusals;
mod responses;
mod restores;
mod shapes;
mod sleep;
